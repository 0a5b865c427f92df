"""Run the held-back examples. Nothing of what they hold, or of what they cause, is ever raised."""

from __future__ import annotations

import contextlib
import json
import os
import posixpath
import re
import shutil
import tempfile

from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.testing import shells, test_files
from agent_kit.workflow import mentions
from agent_kit.workflow.demo import page, running
from agent_kit.workflow.demo.address import Address, NoAnswer, Request, Response
from agent_kit.workflow.evidence import Evidence

_REQUEST_LINE = r"(?:(?P<method>[A-Z]+) +)?(?:https?://[^/\s]+)?(?P<path>/.*?)(?: HTTP/[\d.]+)?"
_HEADER = r"([A-Za-z][\w-]*): *(.*)"
_STATUS_LINE = r"(?i)\s*HTTP(?:/[\d.]+)? (\d{3})\b.*\n?"


class NotRun(KitError):
    """Some held-back tests have no verdict. The message names none of them."""


def first_input(evidence: Evidence) -> str:
    """Return the demo command's first path to a protected file or folder, as it is written."""
    for argument in mentions.arguments(evidence.position.plan.demo):
        path = argument.path
        if evidence.is_input(path) and os.path.exists(evidence.project.path(path)):
            return argument.as_written
    return ""


def run_all(evidence: Evidence, path: str) -> dict[str, bool]:
    """Return whether each example in a file or folder passes, by its name."""
    files = [path]
    if not os.path.isfile(path):
        files = [os.path.join(path, name) for name in sorted(os.listdir(path))]
    outcomes = {}
    for file in files:
        if file.endswith(".expected"):
            outcomes[os.path.basename(file)] = _passes(evidence, file, files)
    if tests := [file for file in files if test_files.is_test(os.path.basename(file))]:
        outcomes.update(_run_test_files(evidence, tests))
    if not outcomes:
        raise KitError(
            f"There are no examples in {path}: it takes test files, or inputs that each have a "
            "NAME.expected. For a server, an input may be a NAME.request."
        )
    return outcomes


def _passes(evidence: Evidence, expected_file: str, files: list[str]) -> bool:
    """Tell whether the demo gives what is expected for the input beside `expected_file`."""
    stem = expected_file.removesuffix(".expected")
    others = [file for file in files if file != expected_file]
    inputs = [file for file in others if stem in (file, os.path.splitext(file)[0])]
    expected = read_text(expected_file).removeprefix("\ufeff")
    if not inputs or not expected.strip():
        raise KitError(
            "Each NAME.expected needs some text in it, and an input beside it. Ask the person to "
            "look at their held-back examples."
        )
    try:
        if inputs[0].endswith(".request") and evidence.position.plan.demo_address:
            return _answers_request(evidence, _read_request(inputs[0]), expected)
        return _handles_input(evidence, inputs[0], expected)
    except (running.DemoFailed, NoAnswer):
        return False


def _answers_request(evidence: Evidence, request: Request, expected: str) -> bool:
    plan = evidence.position.plan
    address = Address(plan.demo_address)
    with running.serve(evidence.admit(plan.demo, evidence.head_copy), address):
        return is_expected(address.fetch(request), expected)


def _handles_input(evidence: Evidence, input_path: str, expected: str) -> bool:
    plan = evidence.position.plan
    argument = first_input(evidence)
    if not argument:
        raise KitError(
            "The demo command names no protected input to swap a held-back one for. Have it take "
            "one. For a server, the person can instead write each as NAME.request, which starts "
            "with a line such as POST /api/tickets."
        )
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, os.path.basename(input_path))  # the demo may write to its input
        if os.path.isdir(input_path):
            shutil.copytree(input_path, copy)
        else:
            shutil.copy(input_path, copy)
        text = plan.demo.replace(argument, shells.quote(copy))
        # A checkout of its own, or a database that an earlier run filled could answer for it.
        with evidence.clean_copy(evidence.head) as checkout:
            command = evidence.admit(text, checkout)
            if plan.demo_address:
                with running.serve(command, Address(plan.demo_address)) as server:
                    return is_expected(server.page, expected)
            output = running.run_to_end(command, plan.demo_status)
    printed = [line.split() for line in output.splitlines()]
    return all(line.split() in printed for line in expected.splitlines() if line.strip())


def _read_request(file: str) -> Request:
    """Read a line such as `POST /api/tickets`, then any headers, then the body."""
    first_line, *lines = read_text(file).removeprefix("\ufeff").strip().splitlines() or [""]
    match = re.fullmatch(_REQUEST_LINE, first_line.strip())
    if not match:
        raise KitError(
            "Each NAME.request has to start with a line such as GET /tickets/7. Ask the person to "
            "look at their held-back examples."
        )
    request = Request(match["path"], match["method"] or "GET")
    while lines and (header := re.fullmatch(_HEADER, lines[0])):
        request.headers[header[1].title()] = header[2]
        del lines[0]
    if body := "\n".join(lines).strip():
        request.body = body.encode()
        request.headers.setdefault("Content-Type", _content_type_of(body))
    return request


def _content_type_of(body: str) -> str:
    if _parse_json(body) is not None:
        return "application/json"
    if re.match(r"[\w.-]+=", body):
        return "application/x-www-form-urlencoded"
    return "text/plain; charset=utf-8"


def is_expected(response: Response, expected: str) -> bool:
    """Tell whether a response has the expected JSON values, or else each expected line."""
    if status_line := re.match(_STATUS_LINE, expected):
        if response.status != int(status_line[1]):
            return False
        expected = expected[status_line.end() :]
    elif not response.is_success:
        return False
    expected_json = _parse_json(expected)
    if expected_json is not None:
        return _has_values(_parse_json(response.body), expected_json)
    text = " ".join(page.text_of(response).split())
    return all(_has_phrase(text, line) for line in expected.splitlines() if line.strip())


def _parse_json(text: str) -> object:
    """Return the object or the list that a text is. None for anything else."""
    if text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return json.loads(text)
    return None


def _has_values(actual: object, expected: object) -> bool:
    """Compare JSON values. An object may have more keys than are expected, such as an id."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return all(key in actual and _has_values(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(_has_values, actual, expected))
    return actual == expected and isinstance(actual, bool) == isinstance(expected, bool)


def _has_phrase(text: str, line: str) -> bool:
    """Look for whole words and whole numbers: 7.25 is not in 17.25, in -7.25 or in 7.255."""
    phrase = re.escape(" ".join(line.split()))
    return bool(re.search(rf"(?<![\w-])(?<!\d[.,]){phrase}(?![\w-]|[.,]\d)", text))


def _run_test_files(evidence: Evidence, files: list[str]) -> dict[str, bool]:
    """Run test files beside the acceptance tests, in a checkout of their own."""
    plan = evidence.position.plan
    folder = ""
    if acceptance_files := evidence.run.acceptance.files:
        folder = os.path.dirname(acceptance_files[0])
    copies = [posixpath.join(folder, os.path.basename(file)) for file in files]
    with evidence.clean_copy(evidence.head) as checkout, contextlib.ExitStack() as stack:
        if plan.demo_address and _name_the_server(files, Address(plan.demo_address)):
            command = evidence.admit(plan.demo, checkout)
            stack.enter_context(running.serve(command, Address(plan.demo_address)))
        for file, copy in zip(files, copies):
            shutil.copyfile(file, os.path.join(checkout.root, copy))
        results = evidence.suites.in_copy(checkout)
    held_back = {test: result for test, result in results.items() if result.file in copies}
    if unreported := set(copies) - {result.file for result in held_back.values()}:
        raise NotRun(
            f"No test suite reported a test from {len(unreported)} of the {len(copies)} held-back "
            f"test files, which were copied to {folder or '.'}/. Each has to be a file that the "
            "project's test command loads from there and reports by name."
        )
    if skipped := sum(result.status == "skipped" for result in held_back.values()):
        raise NotRun(f"The test suite skipped {skipped} of the {len(held_back)} held-back tests.")
    return {test: result.status == "passed" for test, result in held_back.items()}


def _name_the_server(files: list[str], address: Address) -> bool:
    """Tell whether tests call the demo's address. Others may want its port for themselves."""
    return any(re.search(rf":{address.port}\b", read_text(file)) for file in files)
