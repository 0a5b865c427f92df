"""Gates on the ground to build on: git, the guard, the test runner and the project's commands."""

from __future__ import annotations

import os
import re
import subprocess

from agent_kit.clients import registry
from agent_kit.files import read_bytes
from agent_kit.flow import papers
from agent_kit.flow.evidence import Evidence
from agent_kit.project import ENTRY, WIRING
from agent_kit.testing import shells
from agent_kit.wording import listed

FACTS = ("run", "tests", "ship", "conventions", "owners", "change goes in")
MAX_FACTS = 1000  # characters; they are in every conversation


def in_git(evidence: Evidence) -> list[str]:
    run = evidence.run
    if not run.first:  # the day began in a folder that was not a repository yet
        run.first = run.base = run.reviewed = evidence.tree
        evidence.shown.append(
            "The repository is new, and the client notices that only when it starts. Restart it "
            "before Build if you want lanes; /step carries on from the same place."
        )
    return []


def guard_works(evidence: Evidence) -> list[str]:
    project = evidence.project
    wiring = [registry.DEFAULT.hook_settings(read_bytes(project.kit_file(name))) for name in WIRING]
    calls = [command for settings in wiring for command in settings.guard_commands()]
    tops = [
        top for top in evidence.guarded.tops() if top and evidence.guarded.rule(f"{top}/sample")
    ]
    sample = f"{tops[0]}/sample" if tops else ENTRY
    if calls and not any(settings.disables_all for settings in wiring):
        done = subprocess.run(
            shells.for_hook(calls[0]),
            input=registry.DEFAULT.sample_write(project.root, project.path(sample)).encode(),
            env={
                **os.environ,
                "CLAUDE_PROJECT_DIR": project.home,
                "CLAUDE_PLUGIN_ROOT": project.kit,
            },
            capture_output=True,
        )
        if b'"deny"' in done.stdout:
            evidence.shown.append(f"The guard refused a sample write to {sample}.")
            return []
    return [
        f"The wired guard did not refuse a write to {sample}. Ask the person to run agent-starter "
        "doctor."
    ]


def runner_works(evidence: Evidence) -> list[str]:
    tests = evidence.at_start
    failing = [name for name, (status, _) in tests.items() if status == "failed"]
    evidence.shown.append(
        f"The test runner works: {len(tests)} tests." if tests else "There are no tests yet."
    )
    if failing:
        evidence.shown.append(f"Failing before we start: {listed(failing, 5)}.")
    return []


def facts_proven(evidence: Evidence) -> list[str]:
    file, facts = papers.facts(evidence.project)
    missing = [name for name in FACTS if len(facts.get(name, "")) < 4]
    if missing:
        lines = ", ".join(f'"- {name.capitalize()}:"' for name in missing)
        return [
            f'Under "Project facts" in {file}, fill in {lines}. Write "none found" where that '
            "is so."
        ]
    if sum(map(len, facts.values())) > MAX_FACTS:
        return [f"Cut the project facts to {MAX_FACTS:,} characters; move the rest to NOTES.md."]
    evidence.shown += [f"{name.capitalize()}: {facts[name]}" for name in FACTS]
    return _not_run(evidence, facts["run"]) + runner_works(evidence)


def checks_ran(evidence: Evidence) -> list[str]:
    file, facts = papers.facts(evidence.project)
    if "checks" not in facts:
        return [
            f'Add "- Checks:" to the project facts in {file}, with the commands that their CI runs '
            "in backticks."
        ]
    if "`" in facts["checks"]:
        evidence.shown.append(f"Seen to succeed on this code: {facts['checks']}")
        if files := evidence.changed_code(evidence.head):
            evidence.shown.append(f"A push would leave out, as not committed: {listed(files)}.")
    return _not_run(evidence, facts["checks"], on=evidence.tree)


def _not_run(evidence: Evidence, fact: str, on: str = "") -> list[str]:
    """The agent runs these itself, under the person's permissions, and the hook sees the result."""
    commands = re.findall(r"`([^`]+)`", fact)
    if not commands and not fact.lower().startswith("none"):
        return [f"Put the command in backticks: {fact[:100]}"]
    missing = []
    for command in commands:
        tree = evidence.run.ran.get(papers.fingerprint(command))
        if tree is None or (on and evidence.changed_code(tree)):
            missing.append(
                f"`{command}` has not been seen to succeed. Run it as written, on its own."
            )
    return missing
