"""TAP in a command's output, as tape, node-tap, `ava --tap` and bats print it."""

from __future__ import annotations

import re

from agent_kit.testing.results import Result, add_repeat, add_test
from agent_kit.testing.runners import failures

# An outcome and its description, or else a comment; and then the indented lines below it.
_ENTRY = r"(?m)^(?:(ok|not ok) \d+(?: -)? *(.*)|# (.*))\n((?:[ \t]+.*\n)*)"
_YAML_MARKS = r"(?m)^ *(?:---|operator:.*)$| [|>]-?\n"
_UNKNOWN_NAME = r"(?m)^ +(?:name: ReferenceError$|message: .* is not a function\W*$)"
_BATS_DETAIL = r"# \((?:in test file|from function) .*\n(?:#.*\n)*"


def is_complete(output: str) -> bool:
    """Tell whether the output has as many outcomes as its plan announces."""
    planned = sum(int(count) for count in re.findall(r"(?m)^1\.\.(\d+)", output))
    return 0 < planned == len(re.findall(r"(?m)^(?:not )?ok \d", output))


def read(output: str, root: str) -> dict[str, Result]:
    if not re.search(r"(?m)^1\.\.\d", output):  # with no plan, the run was cut short
        return {}
    output = output.replace("\r\n", "\n") + "\n"
    # tape gives a test's name in a comment, and then a line for each assertion.
    is_named_by_comment = re.search(r"(?m)^TAP version 13\n# (?!Subtest)", output)
    results: dict[str, Result] = {}
    title = ""
    title_counts: dict[str, int] = {}
    for entry in re.finditer(_ENTRY, output):
        if entry[3]:
            title = _unique_title(entry[3], title_counts)
        if not entry[1]:
            continue
        description = entry[2].partition(" # ")[0]
        if not is_named_by_comment:
            add_test(results, description, _result(entry, root))
        else:
            add_repeat(results, title, _result(entry, root))
    return results


def _result(entry: re.Match[str], root: str) -> Result:
    description, _, directive = entry[2].partition(" # ")
    if directive.lower().startswith(("skip", "todo")):
        return Result("skipped")
    if entry[1] == "ok":
        return Result("passed")
    comments = re.compile(_BATS_DETAIL).match(entry.string, entry.end())
    if not comments:
        detail = _summarize(description, entry[4], root)
        if re.search(_UNKNOWN_NAME, entry[4]):
            return Result("failed", detail=detail, failure="missing")
        return Result("failed", detail=detail, failure="behaviour")
    detail = failures.summarize(re.sub(r"(?m)^#", "", comments[0]))
    if re.search(r"(?m)^# +`.*' failed with status 127$", comments[0]):  # no such command
        return Result("failed", detail=detail, failure="missing")
    return Result("failed", detail=detail, failure="behaviour")


def _unique_title(comment: str, title_counts: dict[str, int]) -> str:
    # A test's own comments look like titles, and their figures differ from run to run.
    title = re.sub(r"\b\d[\d.]*", "N", comment)
    title_counts[title] = title_counts.get(title, 0) + 1
    if title_counts[title] > 1:
        return f"{title} ({title_counts[title]})"
    return title


def _summarize(description: str, diagnostics: str, root: str) -> str:
    facts = re.sub(_YAML_MARKS, "", diagnostics)
    message = f"{description}\n{facts}"
    if frame := re.search(rf"{re.escape(root)}.((?!node_modules)[^\s:]+:\d+)", diagnostics):
        return failures.summarize(message, frame[1])
    return failures.summarize(message)
