"""TAP in a command's output, as tape, node-tap, `ava --tap` and bats print it."""

from __future__ import annotations

import re

from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures

# An outcome and its description, or else a comment; and then the indented lines below it.
_ENTRY = r"(?m)^(?:(ok|not ok) \d+(?: -)? *(.*)|# (.*))\n((?:[ \t]+.*\n)*)"
_YAML_MARKS = r"(?m)^ *(?:---|operator:.*)$| [|>]-?\n"


def read(output: str, root: str) -> dict[str, Result]:
    if not re.search(r"(?m)^1\.\.\d", output):  # with no plan, the run was cut short
        return {}
    # tape gives a test's name in a comment, and then a line for each assertion.
    is_named_by_comment = re.search(r"(?m)^TAP version 13\r?\n# (?!Subtest)", output)
    results: dict[str, Result] = {}
    title = ""
    title_counts: dict[str, int] = {}
    for outcome, text, comment, diagnostics in re.findall(_ENTRY, output.replace("\r\n", "\n")):
        if comment:
            title = _unique_title(comment, title_counts)
        if not outcome:
            continue
        description, _, directive = text.partition(" # ")
        test_id = title if is_named_by_comment else description
        if test_id in results and results[test_id].status == "failed":
            continue
        if directive.lower().startswith(("skip", "todo")):
            results.setdefault(test_id, Result("skipped"))
        elif outcome == "ok":
            results[test_id] = Result("passed")
        else:
            results[test_id] = Result("failed", detail=_summarize(description, diagnostics, root))
    return results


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
