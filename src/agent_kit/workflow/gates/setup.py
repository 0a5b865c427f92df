"""Gates on the ground to build on: git, the guard, the test runner and the project's commands."""

from __future__ import annotations

import os
import re

from agent_kit import documents
from agent_kit.files import read_bytes
from agent_kit.project import AGREEMENTS, ENTRY, WIRING, Project
from agent_kit.testing.question import Question
from agent_kit.testing.results import WHOLE
from agent_kit.wording import listed
from agent_kit.workflow import notes
from agent_kit.workflow.gates import GateResult, doubt, failed, passed, team_checks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

FACTS = ("run", "tests", "ship", "conventions", "owners", "change goes in")
MAX_FACTS = 1000  # characters; they are in every conversation
_RUN_IT = "`{}` has not been seen to succeed. Run it as written, on its own."
_SERVER = (
    r"\b(?:runserver|serve|uvicorn|gunicorn|nodemon|http\.server|phx\.server|bootRun)\b"
    r"|\b(?:flask|streamlit) run\b|\brails s(?:erver)?\b|\bcompose up\b|\s(?:dev|(?:--)?watch)\b"
)


def in_git(evidence: Evidence) -> GateResult:
    if evidence.run.baselines.start_tree:
        return passed()
    # The run began in a folder that was not a repository yet.
    result = passed(
        "The repository is newer than this conversation. To build steps side by side, restart the "
        "client first; /step carries on from the same place."
    )
    result.start_tree = evidence.tree
    return result


def guard_works(evidence: Evidence) -> GateResult:
    sample = _guarded_path(evidence)
    if _is_refused(evidence.project, sample):
        return passed(_describe_protection(evidence.project, sample))
    return failed(
        f"The wired guard did not refuse a write to {sample}. Ask the person to run agent-starter "
        "doctor."
    )


def _describe_protection(project: Project, sample: str) -> str:
    folder = os.path.dirname(sample)
    if sample.startswith(".claude/"):
        return "The guard is on: a trial write to its own files was refused."
    if os.path.isdir(project.path(folder)):
        return f"Your files are protected: a trial write to {folder}/ was refused."
    return f"There is no {folder}/ yet. Any files that you put there are protected."


def _guarded_path(evidence: Evidence) -> str:
    tops = evidence.guarded.tops()
    present = [
        top for top in tops if top != ".claude" and os.path.isdir(evidence.project.path(top))
    ]
    for top in present + tops:
        if top and evidence.guarded.rule(f"{top}/sample"):
            return f"{top}/sample"
    return ENTRY


def _is_refused(project: Project, path: str) -> bool:
    """Offer a write to the guard, through the command that the client would run."""
    import subprocess

    from agent_kit.clients.registry import DEFAULT as client
    from agent_kit.testing import shells

    files = [client.hook_settings(read_bytes(project.kit_file(name))) for name in WIRING]
    commands = [command for settings in files for command in settings.guard_commands()]
    if not commands or any(settings.disables_all for settings in files):
        return False
    process = subprocess.run(
        shells.for_hook(commands[0]),
        input=client.sample_write(project.root, project.path(path)).encode(),
        env={**os.environ, "CLAUDE_PROJECT_DIR": project.home, "CLAUDE_PLUGIN_ROOT": project.kit},
        capture_output=True,
    )
    return b'"deny"' in process.stdout


def runner_works(evidence: Evidence) -> GateResult:
    if evidence.run.is_build_day:
        evidence.require_ids()
    start = evidence.at_start(Question.whole())
    results = start.results
    if start.doubts:
        return failed(doubt.about_start(evidence, start.doubts))
    if not results:
        return _without_tests(evidence)
    if all(test.startswith(WHOLE) and results[test].status == "failed" for test in results):
        return passed("No test runs yet: the test command fails before it reaches any.")
    shown = [f"The test runner works: {len(results)} tests."]
    if failing := [test for test, result in results.items() if result.status == "failed"]:
        shown.append(f"Failing before we start: {listed(failing, 5)}.")
    return passed(*shown)


def _without_tests(evidence: Evidence) -> GateResult:
    """A day should not learn only at its first test that there is nothing to run it with."""
    if evidence.suites.tests.suites or not evidence.run.is_build_day:
        return passed("There are no tests yet.")
    from agent_kit.testing import installed_runners

    runners = installed_runners.find(evidence.project)
    if not runners:
        return failed(
            "No test runner is installed here, and a day needs one. Ask the person to install "
            "Python with pytest, Node, or the tools of their language. Then check again."
        )
    return passed(f"There are no tests yet. This machine can run them with: {', '.join(runners)}.")


def facts_proven(evidence: Evidence) -> GateResult:
    file, facts = _project_facts(evidence.project)
    if blank := [name for name in FACTS if len(facts.get(name, "")) < 4]:
        lines = ", ".join(f'"- {name.capitalize()}:"' for name in blank)
        return failed(
            f'Under "Project facts" in {file}, fill in {lines}. Write "none found" where that '
            "is so."
        )
    if sum(map(len, facts.values())) > MAX_FACTS:
        return failed(
            f"Cut the project facts to {MAX_FACTS:,} characters; move the rest to NOTES.md."
        )
    shown = [f"{name.capitalize()}: {facts[name]}" for name in FACTS]
    missing = _lacks_backticks(facts["run"])
    for command in _not_seen_to_succeed(evidence, facts["run"], on_this_code=False):
        if _keeps_running(evidence, command, facts["run"]):
            shown.append(f"`{command}` keeps running, so it was not seen to succeed.")
        else:
            missing.append(
                f"{_RUN_IT.format(command)} If it is a server or never exits, do not wait for it: "
                'add "(keeps running)" to that line.'
            )
    return GateResult(missing, shown + runner_works(evidence).shown)


def _keeps_running(evidence: Evidence, command: str, fact: str) -> bool:
    was_started = notes.fingerprint(notes.STARTED + command) in evidence.run.notes.commands
    return was_started or "keeps running" in fact.lower() or bool(re.search(_SERVER, command))


def checks_ran(evidence: Evidence) -> GateResult:
    file, facts = _project_facts(evidence.project)
    if "checks" not in facts and not evidence.config.checks:
        return failed(
            f'Add "- Checks:" to the project facts in {file}, with the commands that their CI runs '
            "in backticks."
        )
    result = team_checks.run_all(evidence)
    # The kit has run those of guard.json, and has allowed for what failed before.
    own = [f"`{check['command']}`" for check in evidence.config.checks if check["folder"] == "."]
    fact = facts.get("checks", "none")
    commands = [command for command in re.findall(r"`[^`]+`", fact) if command not in own]
    if "`" in fact:
        fact = ", ".join(commands) or "none"
    result.missing += _lacks_backticks(fact)
    result.missing += map(_RUN_IT.format, _not_seen_to_succeed(evidence, fact, on_this_code=True))
    if commands:
        result.shown.append(f"Seen to succeed on this code: {fact}")
    if result.shown and (uncommitted := evidence.changed_code(evidence.head)):
        result.shown.append(f"A push would leave out, as not committed: {listed(uncommitted)}.")
    return result


def _project_facts(project: Project) -> tuple[str, dict[str, str]]:
    """Return the file that has the project facts, and the facts."""
    existing = [name for name in AGREEMENTS if os.path.exists(project.kit_file(name))]
    file = existing[0] if existing else "CLAUDE.md"
    lines = documents.section(documents.lines(project.kit_file(file)), "project facts")
    return file, documents.fields(lines)


def _lacks_backticks(fact: str) -> list[str]:
    if re.search(r"`[^`]+`", fact) or fact.lower().startswith("none"):
        return []
    return [f"Put the command in backticks: {fact[:100]}"]


def _not_seen_to_succeed(evidence: Evidence, fact: str, *, on_this_code: bool) -> list[str]:
    """Check a fact's commands, which the agent runs itself, under the person's permissions."""
    unseen = []
    for command in re.findall(r"`([^`]+)`", fact):
        tree = evidence.run.notes.commands.get(notes.fingerprint(command))
        if tree is None or (on_this_code and evidence.changed_code(tree)):
            unseen.append(command)
    return unseen
