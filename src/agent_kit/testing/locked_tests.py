"""A locked test has to run: one that was skipped, deselected or left out is a failure."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from agent_kit.files import read_text
from agent_kit.testing import test_files
from agent_kit.testing.history import Record
from agent_kit.testing.results import NOT_RUN, Result, enclosing_ids, ids_with_status


def enforce(
    root: str, results: dict[str, Result], locked_files: list[str], records: dict[str, Record]
) -> dict[str, Result]:
    """Return the results, with a failure for each test of the locked files that did not run."""
    if not locked_files:
        return results
    results = _with_files_resolved(root, results, locked_files)
    failed_ids = ids_with_status(results, "failed")
    did_not_build = any("::" not in test_id and not results[test_id].file for test_id in failed_ids)
    runner_names_files = not results or any(result.file for result in results.values())
    reported_ids = _ids_by_file(results)
    recorded_ids = _ids_by_file(records)

    for file in locked_files:
        for test_id in reported_ids[file]:
            if results[test_id].status == "skipped":
                results[test_id] = Result("failed", file, NOT_RUN)
        if did_not_build:
            continue  # that failure is the one to report
        # Earlier runs know each parameter's id. The text knows tests that have never run.
        text = read_text(os.path.join(root, file))
        expected_ids = [test_id for test_id in recorded_ids[file] if _is_still_in(test_id, text)]
        if expected_ids or runner_names_files:
            expected_ids += test_files.visible_tests(file, text)
        for test_id in _missing_ids(expected_ids, reported_ids[file], failed_ids):
            results[test_id] = Result("failed", file, NOT_RUN)
    return results


def _missing_ids(
    expected_ids: list[str], reported_ids: list[str], failed_ids: set[str]
) -> list[str]:
    """Return one file's tests that have no result, unless their file or class failed to load."""
    accounted_for = enclosing_ids(_without_file(test_id) for test_id in reported_ids)
    missing_ids = []
    for test_id in expected_ids:
        if _without_file(test_id) in accounted_for or failed_ids & enclosing_ids([test_id]):
            continue
        missing_ids.append(test_id)
        accounted_for |= enclosing_ids([_without_file(test_id)])
    return missing_ids


def _ids_by_file(tests: dict[str, Result] | dict[str, Record]) -> dict[str, list[str]]:
    ids_by_file = defaultdict(list)
    for test_id, test in tests.items():
        ids_by_file[test.file].append(test_id)
    return ids_by_file


def _with_files_resolved(
    root: str, results: dict[str, Result], locked_files: list[str]
) -> dict[str, Result]:
    """Return the results with their locked files named from the root.

    Some runners give a file from another folder than the root, and some only a class.
    """
    reported_files = {result.file for result in results.values() if result.file}
    resolved_files = {file: _resolve(root, file, locked_files) for file in reported_files}
    files_by_class: dict[str, str] = {}
    for file in locked_files:
        stem = os.path.splitext(os.path.basename(file))[0]
        files_by_class.setdefault(stem, file)

    resolved = {}
    for test_id, result in results.items():
        if result.file:
            resolved[test_id] = result.with_file(resolved_files[result.file])
        else:
            class_name = test_id.partition("::")[0].rpartition(".")[2]
            resolved[test_id] = result.with_file(files_by_class.get(class_name, ""))
    return resolved


def _resolve(root: str, reported_file: str, locked_files: list[str]) -> str:
    if os.path.exists(f"{root}/{reported_file}"):
        return reported_file
    for file in locked_files:
        if file.endswith(f"/{reported_file}"):
            return file
    return reported_file


def _without_file(test_id: str) -> str:
    """Return the id with a placeholder for its file, which runners spell in different ways."""
    _, separator, name = test_id.partition("::")
    return f"file{separator}{name}"


def _is_still_in(test_id: str, text: str) -> bool:
    """Tell whether the test's name is in the text. It may have been renamed while unlocked."""
    name = test_id.partition("::")[2]
    without_parameters = re.split(r"[\[/]", name)[0]
    words = re.findall(r"\w+", without_parameters)
    return bool(words) and words[-1] in text
