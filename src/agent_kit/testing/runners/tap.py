"""TAP in a command's output, as tape, node-tap, `ava --tap` and bats print it."""

from __future__ import annotations

import re
from collections import Counter

from agent_kit.testing.runners import Result, brief

_LINE = r"(?m)^(?:(ok|not ok) \d+(?: -)? *(.*)|# (.*))\n((?:[ \t]+.*\n)*)"


def read(output: str, root: str) -> dict[str, Result]:
    if not re.search(r"(?m)^1\.\.\d", output):  # with no plan, the run was cut short
        return {}
    # tape gives a test's name in a comment, and then a line for each assertion.
    by_comment = re.search(r"(?m)^TAP version 13\r?\n# (?!Subtest)", output)
    found: dict[str, Result] = {}
    title, uses = "", Counter[str]()
    for outcome, text, comment, below in re.findall(_LINE, output.replace("\r\n", "\n")):
        if comment:
            # A test's own comments look like titles, and their figures differ from run to run.
            title = re.sub(r"\b\d[\d.]*", "N", comment)
            uses[title] += 1
            title += f" ({uses[title]})" if uses[title] > 1 else ""
        text, _, directive = text.partition(" # ")
        name = title if by_comment else text
        if not outcome or found.get(name, Result("")).status == "failed":
            continue
        if directive.lower().startswith(("skip", "todo")):
            found.setdefault(name, Result("skipped"))
        elif outcome == "ok":
            found[name] = Result("passed")
        else:
            place = re.search(rf"{re.escape(root)}.((?!node_modules)[^\s:]+:\d+)", below)
            facts = re.sub(r"(?m)^ *(?:---|operator:.*)$| [|>]-?\n", "", below)  # YAML's own marks
            found[name] = Result("failed", "", brief(place[1] if place else "", f"{text}\n{facts}"))
    return found
