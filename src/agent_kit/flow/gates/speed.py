"""Gates on a benchmark. The kit times it itself, on the old code and the new, turn about."""

from __future__ import annotations

import os
import posixpath
import re
import time
from statistics import median

from agent_kit.errors import KitError
from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.wording import listed

ROUNDS = 7
MIN_WINS = 45  # of the 49 pairs of runs; noise alone gets there 3 times in 1,000
MIN_GAIN = 0.05
SECONDS = 300  # for one run


def _command(evidence: Evidence) -> str:
    if notes := evidence.run.notes.get("benchmark"):
        return notes[0][0]
    raise KitError(
        f"No benchmark is noted. Run `{evidence.project.command('note benchmark COMMAND')}`."
    )


def _words(evidence: Evidence) -> set[str]:
    words = re.findall(r"[\w./-]+", _command(evidence).replace(os.sep, "/"))
    return set(map(posixpath.normpath, words))


def _is_part(evidence: Evidence, file: str) -> bool:
    """Whether a file belongs to the benchmark, and not to the code that it measures."""
    is_program = file.endswith((".py", ".js", ".ts", ".go", ".rs", ".rb")) and trees.holds(
        evidence.project, evidence.run.first, file
    )
    is_named = re.search(r"(?<![A-Za-z])bench|Bench", file) and not file.endswith(".md")
    return bool(is_named) or (file in _words(evidence) and not is_program)


def benchmark_noted(evidence: Evidence) -> list[str]:
    command = _command(evidence)
    if others := [
        f for f in evidence.changed_code(evidence.run.first) if not _is_part(evidence, f)
    ]:
        return [
            "The baseline is the code as it was. Until the benchmark is agreed, put back "
            f"{listed(others)}."
        ]
    evidence.shown.append(
        f"The kit will time `{command}`, {ROUNDS} times on the old code and on the new."
    )
    return []


def idea_noted(evidence: Evidence) -> list[str]:
    if len(evidence.run.notes.get("tried", [])) > len(evidence.run.notes.get("inherited", [])):
        return []
    return [f"Note your hypothesis first: `{evidence.project.command('note tried IDEA')}`."]


def faster(evidence: Evidence) -> list[str]:
    command, changed = _command(evidence), evidence.changed_code(evidence.base)
    touched = trees.changed(evidence.project, evidence.base, evidence.tree)  # inputs too
    if parts := [file for file in touched if _is_part(evidence, file)]:
        return [f"The benchmark is locked, and {listed(parts)} changed. Put that back."]
    if not changed:
        return ["No code has changed yet."]
    roots = [evidence.checkout(tree) for tree in (evidence.base, evidence.tree)]
    # The first round only warms the caches.
    rounds = [[_timed(evidence, command, root) for root in roots] for _ in range(ROUNDS + 1)][1:]
    old, new = zip(*rounds)
    figures = (
        f"`{command}`: {median(old):.3f} s before ({min(old):.3f} to {max(old):.3f}), "
        f"{median(new):.3f} s now ({min(new):.3f} to {max(new):.3f}), {ROUNDS} runs each."
    )
    wins = sum(after < before for after in new for before in old)
    if wins < MIN_WINS or median(new) > median(old) * (1 - MIN_GAIN):
        return [f"No gain beyond the noise. {figures} Undo it, and profile again."]
    evidence.shown.append(f"{median(old) / median(new):.2f}x. {figures}")
    if named := [file for file in changed if file in _words(evidence)]:
        evidence.shown.append(f"The command names {listed(named)}, which changed too.")
    return []


def _timed(evidence: Evidence, command: str, root: str) -> float:
    run = evidence.runner(command, root)
    started = time.perf_counter()
    status, output = run(SECONDS)
    if status != 0:
        raise KitError(
            f"`{command}` failed or took over {SECONDS} s, in a clean checkout.\n{output[-400:]}"
        )
    return time.perf_counter() - started
