"""The command that CI and pre-commit run. Its docstring is its help."""

from __future__ import annotations

import argparse
import json
import os
import sys

from agent_kit import git
from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.project import LOCKS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.verify.branch import BranchReport


class Verdict:
    def __init__(self, summary: str) -> None:
        self.summary = summary  # of what is well
        self.faults: list[str] = []
        self.notes: list[str] = []
        self.branch: BranchReport | None = None


def verify(project: Project, arguments: argparse.Namespace) -> bool:
    """check the locked tests, the policy and the rules, for CI and pre-commit"""
    if arguments.tests and (arguments.staged or not arguments.base):
        raise KitError("--tests compares the working tree with a commit: verify --base REF --tests")
    locked_files = locks.require(project)
    verdict = Verdict(f"The policy is valid. Locked files: {len(locked_files)}, all unchanged.")
    verdict.faults += _lock_faults(project, locked_files)
    config = Config(project)
    if config.error:
        verdict.faults.append(config.error)
    if arguments.base or arguments.staged:
        base = _fork_point(project, arguments.base or "HEAD")
        _judge_diff(project, config, base, arguments.staged, verdict)
        if arguments.tests:
            _judge_tests(project, config, base, verdict)
    elif not config.error:
        verdict.faults += _pack_faults(project, config)
    _print(project, verdict, arguments)
    return not verdict.faults


def _judge_diff(
    project: Project, config: Config, base: str, staged: bool, verdict: Verdict
) -> None:
    from agent_kit.rules.verify import check_diff
    from agent_kit.verify import changed_inputs, lifted_locks

    rules = check_diff(project, config.rules, base, staged)
    for report in (rules, lifted_locks.check(project, base, staged)):
        verdict.faults += report.faults
        verdict.notes += report.notes
    verdict.notes += changed_inputs.describe(project, config, base, staged)
    verdict.summary += " The diff breaks no rule."


def _judge_tests(project: Project, config: Config, base: str, verdict: Verdict) -> None:
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.verify import branch, branch_formats, receipt

    report = branch.report_on(ProjectTests(project, config), base)
    verdict.branch = report
    verdict.faults += receipt.describe([*report.failures, *report.unaccepted()], most=None)
    verdict.notes += branch_formats.lines(report)
    verdict.summary = f"{report.receipt.summary()} {verdict.summary}".strip()


def _print(project: Project, verdict: Verdict, arguments: argparse.Namespace) -> None:
    report = verdict.branch
    faults = verdict.faults
    if arguments.json:
        summary = faults[-1] if faults else verdict.summary  # doctor shows one line
        fields = {"ok": not faults, "faults": faults, "notes": verdict.notes, "summary": summary}
        if report:
            from agent_kit.verify import branch_formats

            fields["receipt"] = branch_formats.as_json(report)
        print(json.dumps(fields, indent=2))
        return
    closing = verdict.summary
    if faults:
        closing = report.closing() if report else ""
    if arguments.markdown:
        from agent_kit.verify import branch_formats

        print(branch_formats.as_markdown(faults, verdict.notes, closing))
    else:
        print("\n".join(filter(None, [*verdict.notes, *faults, closing])))
    if report and os.environ.get("GITHUB_ACTIONS") == "true":
        from agent_kit.verify import branch_formats

        # GitHub reads both streams, and the Markdown may be on its way to a file.
        for annotation in branch_formats.as_annotations(report, project.prefix):
            print(annotation, file=sys.stderr)


def _fork_point(project: Project, base: str) -> str:
    """Return where this branch left `base`, so that only its own work is judged."""
    if base == "HEAD" and not git.resolve(project.root, base):
        return git.run(project.root, "mktree").strip()  # before the first commit
    merge_base = git.ask_line(project.root, "merge-base", "--end-of-options", base, "HEAD")
    return merge_base or base.strip()


def _lock_faults(project: Project, locked_files: dict[str, str]) -> list[str]:
    faults = []
    for path, damage in locks.broken(project, locked_files).items():
        faults.append(
            f"{path} is locked, but {damage}. Restore it from git, "
            f"or have a person type /unlock {path} and commit {LOCKS}."
        )
    if LOCKS in watch.unresolved(WATCH.load(project)):
        faults.append(
            f"A command changed {LOCKS}. Run `{project.command('restore')}`, "
            "or have a person type /unlock."
        )
    return faults


def _pack_faults(project: Project, config: Config) -> list[str]:
    """Name a chosen pack that cannot be used. It may have broken since guard.json was checked."""
    from agent_kit.rules import packs

    try:
        packs.load_rules(project, config.rules)
    except KitError as error:
        return [str(error)]
    return []
