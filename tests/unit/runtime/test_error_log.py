"""An unexpected error leaves a traceback in a bounded log, and the message names that file."""

import json

import pytest

from agent_kit import error_log
from agent_kit.errors import KitError
from agent_kit.guard import calls
from agent_kit.workflow.state import storage

LOG = ".git/agent-starter/errors.log"


def raising(error):
    def broken(*args):
        raise error

    return broken


def test_a_hook_names_the_log_and_asks_about_a_write(kit, monkeypatch):
    monkeypatch.setattr(calls, "judge", raising(KeyError("oops")))
    reply = kit.offer_write("a.py")
    assert reply.verdict == "ask"
    assert f"KeyError: 'oops'; the traceback is in {kit / LOG})" in reply.shown
    assert "evaluate.py" in kit.read(LOG) and "raise error" in kit.read(LOG)


def test_a_command_names_the_log_and_prints_no_traceback(kit, monkeypatch):
    monkeypatch.setattr(storage, "load_running", raising(ZeroDivisionError("oops")))
    output = kit.kit("status", status=1)
    assert str(kit / LOG) in output and "Traceback" not in output
    assert json.loads(kit.kit("status", "--json", status=1))["error"]["kind"] == "unexpected"
    assert kit.read(LOG).count("ZeroDivisionError: oops") == 2


@pytest.mark.parametrize("error", [KitError("Do this instead."), OSError(28, "No space")])
def test_an_expected_error_is_not_logged(kit, monkeypatch, error):
    monkeypatch.setattr(calls, "judge", raising(error))
    assert str(error) in kit.offer_write("a.py").shown
    assert not (kit / LOG).exists()


def test_the_log_keeps_whole_recent_entries_within_its_limit(kit):
    for number in range(120):
        message = error_log.describe(ValueError(f"number {number} " + "x" * 100_000), "test")
    log = kit.read(LOG)
    assert len(message) < 500 and len(log) <= error_log.MAX_BYTES
    assert log.startswith("--- ") and "number 119 " in log and "number 0 " not in log


def test_a_log_that_cannot_be_written_is_not_named(kit):
    kit.write({f"{LOG}/in-the-way": ""})
    assert error_log.describe(ValueError("oops"), "test") == "ValueError: oops"
