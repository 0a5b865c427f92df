"""The checks that run git, Python, and the runtime's own commands."""

import re
from pathlib import Path

from agent_starter import git, hook_shell, json_text, layout
from agent_starter.checks import Check
from agent_starter.hook_shell import Result

_KIT = f"python3 {layout.ENTRY}"
_MISUSE = 2  # how a runtime from before --json answers that option
_UPDATE = "For a runtime that says more, run: agent-starter update"


def check_git(target: Path) -> Check:
    version = git.ask(target, "--version")
    if version is None:
        remedy = "Install git: merges and test selection use it."
        return Check("git", "failed", "it does not run", remedy)
    if git.ask(target, "rev-parse", "--git-dir") is None:
        return Check("git", "warning", "this is not a repository", "Run git init, to have history.")
    return Check("git", "ok", version)


def check_python(target: Path) -> Check:
    probe = "import sys; print(sys.version.split()[0], sys.executable, sep=' at ')"
    result = hook_shell.with_kit_python(target, "-c", probe)
    if result.status == 0 and re.match(r"3\.\d+\S* at ", result.output):
        return Check("python", "ok", result.output)
    detail = "the hooks find no Python 3.9 or later"
    return Check("python", "failed", detail, "Install it, or put it on PATH.")


def check_policy(target: Path) -> Check:
    remedy = f"Put that right, then check with: {_KIT} verify"
    result = hook_shell.with_kit_python(target, layout.ENTRY, "verify", "--json")
    if result.status == _MISUSE:
        status = hook_shell.with_kit_python(target, layout.ENTRY, "verify").status
        if status == 0:
            return Check("policy", "ok", "kit.py verify passes")
        remedy = f"See why with: {_KIT} verify. {_UPDATE}"
        return Check("policy", "failed", "kit.py verify does not pass", remedy)

    reply = result.parse_json()
    if "ok" not in reply:
        return _failure("policy", result, remedy)
    if reply["ok"]:
        return Check("policy", "ok", reply["summary"])
    return Check("policy", "failed", hook_shell.last_line(reply["summary"]), remedy)


def check_tests(target: Path) -> Check:
    result = hook_shell.with_kit_python(target, layout.ENTRY, "test", "--json")
    is_json = result.status != _MISUSE
    if not is_json:
        result = hook_shell.with_kit_python(target, layout.ENTRY, "test")
    if result.status is None:
        detail = f"they started, and were stopped after {hook_shell.SECONDS} s"
        return Check("tests", "warning", detail, f"Run them whole with: {_KIT} test")
    if not is_json:
        detail = f"kit.py test exits {result.status}, and this runtime tells doctor no more"
        return Check("tests", "warning", detail, f"See the result with: {_KIT} test. {_UPDATE}")

    reply = result.parse_json()
    if "outcome" not in reply:
        return _failure("tests", result, f"Put that right, then check with: {_KIT} test")
    return _describe_tests(reply)


def _describe_tests(reply: json_text.Object) -> Check:
    # The summary is only shown, without the label and the advice that doctor gives itself.
    summary = hook_shell.last_line(reply["summary"]).removeprefix("Tests: ").partition(". `")[0]
    outcome = reply["outcome"]
    if outcome == "passed" and reply["by_id"]:
        return Check("tests", "ok", summary)
    if outcome == "passed":
        detail = "they pass, but name no single test, and the playbooks need that"
        remedy = f"Have test_command in {layout.POLICY} print TAP or write JUnit XML."
        return Check("tests", "warning", detail, remedy)
    if outcome == "no-tests":
        remedy = f"If there are, set test_command in {layout.POLICY}."
        return Check("tests", "warning", "there are none yet", remedy)
    if outcome == "failing":
        detail = f"they run, but not all pass: {summary}"
        return Check("tests", "warning", detail, f"See which with: {_KIT} test")
    remedy = f"Install what it needs, or correct test_command in {layout.POLICY}."
    return Check("tests", "failed", summary, remedy)


def _failure(name: str, result: Result, remedy: str) -> Check:
    """Describe a command that ended in an error, or that did not answer in JSON at all."""
    error = result.parse_json().get("error")
    if not isinstance(error, dict):
        return Check(name, "failed", result.last_line or "the runtime gave no answer", remedy)
    if error["kind"] == "disk-full":
        return Check("disk", "failed", "it is full, so the kit saves nothing", "Free some space.")
    return Check(name, "failed", hook_shell.last_line(error["message"]), remedy)
