# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""What is new in a run, measured against what earlier runs showed.

Each test is remembered as [standing, file]. The standing is passed, skipped, red (has not passed,
so it is no news), broken (passed once, or is locked and did not run), or flaky.
"""

from __future__ import annotations

import re

from agent_kit import store
from agent_kit.guard.watch import listed
from agent_kit.project import Project
from agent_kit.run_tests import related
from agent_kit.run_tests.runners import Result
from agent_kit.run_tests.suite import WHOLE

SHOWN = 3  # failures given in full; the rest are named
_NOT_RUN = (
    "It is locked, so it has to run. Look for a skip, a deselection or a changed test command."
)


def standing(known: dict[str, list[str]], name: str, result: Result) -> str:
    """How a test stood before; empty if it has not been seen."""
    if name in known:
        return known[name][0]
    if result.status != "failed":
        return ""
    # A file or package that no longer loads takes the place of its tests.
    inside = (
        was
        for each, (was, _) in known.items()
        if name == WHOLE or each.startswith((f"{name}::", f"{name}."))
    )
    return "passed" if any(was in ("passed", "broken") for was in inside) else ""


def with_locked(
    project: Project, results: dict[str, Result], known: dict[str, list[str]], locked: list[str]
) -> dict[str, Result]:
    """The results, in which a locked test that was skipped or did not run is a failure."""
    results = dict(results)
    for file in locked:
        ran = [name for name, result in results.items() if result.file == file]
        expected = [name for name in known if known[name][1] == file and name != file]
        if any(
            name == file or f"{name}.py".replace(".", "/").endswith(file.replace(".", "/"))
            for name in ran
        ):
            continue  # it failed to load, which is reported as such
        if not expected and not any(result.file for result in results.values()):
            continue  # this runner does not say where its tests are
        written = re.findall(
            r"(?m)^\s*(?:async )?(?:def (test\w*)|func (Test(?!Main\b)\w*))\(",
            store.read_text(project.path(file)),
        )
        absent = ["".join(each) for each in written if related.is_test(file)]
        absent = [
            f"{file}::{each}"
            for each in absent
            if not any(re.search(rf"\b{each}\b", n) for n in ran + expected)
        ]
        if not (ran or expected or absent) and related.is_test(file):
            absent = [file]
        for name in dict.fromkeys(ran + expected + absent):
            if name not in results or results[name].status == "skipped":
                results[name] = Result("not run", file, _NOT_RUN)
    return results


def news(
    known: dict[str, list[str]],
    results: dict[str, Result],
    flaky: set[str],
    locked: list[str],
    compared: bool,
) -> list[str]:
    """Update `known` with a run, and say what changed. `compared`: an unseen test is a new one."""
    found: dict[str, list[str]] = {
        key: [] for key in ("broke", "unknown", "new", "green", "skipped", "flaky")
    }
    for name, (was, result) in {n: (standing(known, n, r), r) for n, r in results.items()}.items():
        now, kind = result.status, ""
        if name in flaky or (was == "flaky" and now == "passed"):
            now, kind = "flaky", "flaky" * (was != "flaky")
        elif now == "passed":
            kind = "green" * (was in ("red", "broken"))
        elif now == "skipped" and was in ("passed", "broken"):
            now, kind = ("broken", "") if was == "broken" else ("skipped", "skipped")
        elif now == "not run" or (now == "failed" and was in ("passed", "broken", "flaky")):
            now, kind = "broken", "broke" * (was != "broken")
        elif now == "failed" and (was == "red" or result.file in locked):
            now = "red"
        elif now == "failed":
            now, kind = ("red", "new") if compared or was else ("broken", "unknown")
        known[name] = [now, result.file]
        if kind:
            found[kind].append(name)

    said = _failures("Broken by this change:", found["broke"], results)
    said += _failures("Failing, with no earlier run to compare with:", found["unknown"], results)
    said += _failures("New, and failing:", found["new"], results)
    for kind, text in (
        ("green", "Now passing: {}."),
        ("skipped", "Passed before and now skipped: {}. Say why, or put it back."),
        ("flaky", "Flaky, so no proof either way (it passed and failed on the same code): {}."),
    ):
        said += [text.format(listed(found[kind], 5))] if found[kind] else []
    return said


def _failures(title: str, names: list[str], results: dict[str, Result]) -> list[str]:
    lines = [title] if names else []
    for name in names[:SHOWN]:
        lines.append(f"- {name[:200]}" + " did not run" * (results[name].status == "not run"))
        lines += [f"    {line}" for line in results[name].detail.splitlines()]
    return lines + [f"- also {listed([name[:100] for name in names[SHOWN:]], 5)}"] * (
        len(names) > SHOWN
    )
