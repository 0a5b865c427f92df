"""Gates on a benchmark. The kit times it itself, on the old code and the new, turn about."""

from __future__ import annotations

import re
import time

from agent_kit.errors import KitError
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, failed, passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.scratch import ScratchCopy
    from agent_kit.workflow.evidence import Evidence

ROUNDS = 7
MIN_WINS = 45  # of the 49 pairs of runs; noise alone gets there 3 times in 1,000
MIN_GAIN = 0.05
MAX_SECONDS = 300  # for one run
_PROGRAM_SUFFIXES = (".py", ".js", ".ts", ".go", ".rs", ".rb")


def benchmark_noted(evidence: Evidence) -> GateResult:
    command = _benchmark(evidence)
    changed = evidence.code_changed_in_run()
    if others := [file for file in changed if not _is_part_of_benchmark(evidence, file)]:
        return failed(
            "The baseline is the code as it was. Until the benchmark is agreed, put back "
            f"{listed(others)}."
        )
    return passed(f"The kit will time `{command}`, {ROUNDS} times on the old code and on the new.")


def idea_noted(evidence: Evidence) -> GateResult:
    notes = evidence.run.notes
    if len(notes.of_kind("tried")) > len(notes.of_kind("inherited")):
        return passed()
    return failed(f"Note your hypothesis first: `{evidence.project.command('note tried IDEA')}`.")


def faster(evidence: Evidence) -> GateResult:
    from statistics import median

    command = _benchmark(evidence)
    changed_files = evidence.changed_files(evidence.base)  # inputs too
    if parts := [file for file in changed_files if _is_part_of_benchmark(evidence, file)]:
        return failed(f"The benchmark is locked, and {listed(parts)} changed. Put that back.")
    changed_code = evidence.changed_code(evidence.base)
    if not changed_code:
        return failed("No code has changed yet.")
    old, new = _time_in_turn(evidence, command)
    figures = (
        f"`{command}`: {median(old):.3f} s before ({min(old):.3f} to {max(old):.3f}), "
        f"{median(new):.3f} s now ({min(new):.3f} to {max(new):.3f}), {ROUNDS} runs each."
    )
    wins = sum(after < before for after in new for before in old)
    if wins < MIN_WINS or median(new) > median(old) * (1 - MIN_GAIN):
        return failed(f"No gain beyond the noise. {figures} Undo it, and profile again.")
    shown = [f"{median(old) / median(new):.2f}x. {figures}"]
    if named := [file for file in changed_code if _is_named(evidence, file)]:
        shown.append(f"The command names {listed(named)}, which changed too.")
    return passed(*shown)


def _benchmark(evidence: Evidence) -> str:
    if notes := evidence.run.notes.of_kind("benchmark"):
        return notes[0][0]
    command = evidence.project.command("note benchmark COMMAND")
    raise KitError(f"No benchmark is noted. Run `{command}`.")


def _is_named(evidence: Evidence, file: str) -> bool:
    from agent_kit.workflow.mentions import names_file

    return names_file(_benchmark(evidence), file)


def _is_part_of_benchmark(evidence: Evidence, file: str) -> bool:
    """Tell whether a file belongs to the benchmark, and not to the code that it measures."""
    if re.search(r"(?<![A-Za-z])bench|Bench", file) and not file.endswith(".md"):
        return True
    if not _is_named(evidence, file):
        return False
    start_tree = evidence.run.baselines.start_tree
    is_projects_program = file.endswith(_PROGRAM_SUFFIXES) and evidence.has_file(start_tree, file)
    return not is_projects_program


def _time_in_turn(evidence: Evidence, command: str) -> tuple[list[float], list[float]]:
    """Return the seconds of each run on the old code, and of each on the new."""
    old = []
    new = []
    old_copy = evidence.whole_copy(evidence.base)
    new_copy = evidence.whole_copy(evidence.tree)
    with old_copy, new_copy:
        for _ in range(ROUNDS + 1):
            old.append(_time_once(evidence, command, old_copy))
            new.append(_time_once(evidence, command, new_copy))
    return old[1:], new[1:]  # the first round only warms the caches


def _time_once(evidence: Evidence, command: str, copy: ScratchCopy) -> float:
    run = evidence.prepare_command(command, copy)
    started = time.perf_counter()
    exit_status, output = run(MAX_SECONDS)
    if exit_status != 0:
        fault = f"`{command}` failed or took over {MAX_SECONDS} s, in a scratch copy."
        raise KitError(f"{fault}\n{output[-400:]}")
    seconds = time.perf_counter() - started
    if leaks := copy.leaks():
        raise KitError(
            f"Could not tell: in a scratch copy, `{command}` loads the real {listed(leaks, 3)}. "
            "Have it find the code from its own folder."
        )
    return seconds
