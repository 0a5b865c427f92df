"""The checks that run git, Python, and the runtime's own commands."""

import re
from pathlib import Path

from agent_starter import git, hook_shell, json_text, layout, prerequisites
from agent_starter.checks import Check
from agent_starter.hook_shell import Result

_KIT = f"python3 {layout.ENTRY}"
_MISUSE = 2  # how a runtime from before --json answers that option
_NAME_TESTS = "Have the command print TAP or write JUnit XML."
_NONE_PASSES = (
    f"No test is seen to pass. See why with: {_KIT} test. If they do not load, install the "
    f"project, or correct the command in {layout.POLICY}."
)
_DENY_RULE = r"The deny rule .* so the kit never runs it\."
_UPDATE = "For a runtime that says more, run: agent-starter update"


def check_git(target: Path) -> Check:
    version = git.ask(target, "--version")
    if version is None:
        return Check("git", "failed", "it does not run", prerequisites.get_git())
    if refusal := git.refusal(target):
        return Check("git", "failed", *refusal)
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


def check_tests(target: Path) -> list[Check]:
    """Run each suite and its control. Older runtimes know fewer options."""
    for options in (["--json", "--control"], ["--json"], []):
        result = hook_shell.with_kit_python(target, layout.ENTRY, "test", *options)
        if result.status != _MISUSE:
            break
    if result.status is None:
        detail = f"they started, and were stopped after {hook_shell.SECONDS} s"
        return [Check("tests", "warning", detail, f"Run them whole with: {_KIT} test --control")]
    if not options:
        detail = f"kit.py test exits {result.status}, and this runtime tells doctor no more"
        return [Check("tests", "warning", detail, f"See the result with: {_KIT} test. {_UPDATE}")]

    reply = result.parse_json()
    if "outcome" not in reply:
        return [_failure("tests", result, f"Put that right, then check with: {_KIT} test")]
    suites = reply.get("suites") or [reply]
    checks = []
    for suite in suites:
        label = f"`{suite['command']}` in {suite['folder']}: " if len(suites) > 1 else ""
        checks.append(_describe_tests(suite, label))
        if "proves" in suite:
            checks.append(_describe_proof(suite, label))
    return checks


def _describe_tests(suite: json_text.Object, label: str) -> Check:
    # The summary is only shown, without the heading and the advice that doctor gives itself.
    summary = re.sub(r"^Tests(?: \(`.*?`[^)]*\))?: ", "", hook_shell.last_line(suite["summary"]))
    summary = summary.partition(". `")[0]
    outcome = suite["outcome"]
    if outcome == "passed" and not suite["by_id"] and "proves" not in suite:
        detail = f"{label}they pass, but name no single test"
        return Check("tests", "warning", detail, _NAME_TESTS)
    if outcome == "passed":
        return Check("tests", "ok", label + summary)
    if outcome == "no-tests":
        remedy = f"If there are, set test_command or suites in {layout.POLICY}."
        return Check("tests", "warning", f"{label}there are none yet", remedy)
    if outcome == "failing":
        detail = f"{label}they run, but not all pass: {summary}"
        if _has_no_passing_test(suite):
            return Check("tests", "warning", detail, _NONE_PASSES)
        return Check("tests", "warning", detail, f"See which with: {_KIT} test")
    if rule := re.search(_DENY_RULE, suite["summary"]):  # the person's choice, and no fault
        detail = f"{label}they were not run. {rule[0]}"
        remedy = "While that rule stands, no work is proved here. An ask rule would ask you first."
        return Check("tests", "warning", detail, remedy)
    remedy = f"Install what it needs, or correct the command in {layout.POLICY}."
    return Check("tests", "failed", summary, remedy)


def _describe_proof(suite: json_text.Object, label: str) -> Check:
    detail = label + suite["proves"]
    if suite["can_prove"] == "by-test":
        return Check("proof", "ok", detail)
    if suite["can_prove"] == "by-exit-status":
        return Check("proof", "warning", detail, _NAME_TESTS)
    if _has_no_passing_test(suite):
        return Check("proof", "warning", detail, "Get a test to pass, then run doctor again.")
    remedy = "Have the tests find their files from their own folder, if they do not."
    return Check("proof", "warning", detail, remedy)


def _has_no_passing_test(suite: json_text.Object) -> bool:
    return suite["outcome"] == "failing" and not re.search(r"\b\d+ pass\b", suite["summary"])


def _failure(name: str, result: Result, remedy: str) -> Check:
    """Describe a command that ended in an error, or that did not answer in JSON at all."""
    error = result.parse_json().get("error")
    if not isinstance(error, dict):
        return Check(name, "failed", result.last_line or "the runtime gave no answer", remedy)
    if error["kind"] == "disk-full":
        return Check("disk", "failed", "it is full, so the kit saves nothing", "Free some space.")
    return Check(name, "failed", hook_shell.last_line(error["message"]), remedy)
