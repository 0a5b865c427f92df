"""Hand the reviewer its diff, and record its verdict against the tree that it was given."""

from __future__ import annotations

import os
import re

from agent_kit import critique, git, store
from agent_kit.files import write_bytes
from agent_kit.flow import report, trees
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.position import Position
from agent_kit.flow.run import log
from agent_kit.guard.paths import Guarded
from agent_kit.memory import lessons
from agent_kit.project import Project


def uncommitted(project: Project, guarded: Guarded) -> str:
    """With no workflow running, the reviewer gets the latest change."""
    if not project.git_dir or not trees.head(project):
        return ""
    tree = trees.snapshot(project, guarded)
    if trees.changed_code(project, "HEAD", tree):
        return _diff(project, "HEAD", tree)
    # Everything is committed, so it is this branch's work, or else the last commit.
    forks = (
        git.ask(project.root, "merge-base", "HEAD", name)
        for name in ("origin/HEAD", "main", "master")
    )
    bases = [fork.strip() for fork in forks if fork and fork.strip() != trees.head(project)]
    parent = (git.ask(project.root, "rev-parse", "--verify", "--quiet", "HEAD^") or "").strip()
    return _diff(project, bases[0], tree) if bases else parent and _diff(project, parent, tree)


def begin(at: Position, agent: str) -> str:
    run, evidence = at.run, Evidence(at)
    run.reviewing = {**dict(list(run.reviewing.items())[-4:]), agent: evidence.tree}
    step = at.step_in_hand()
    lines = [f"This is step {step} of PLAN.md."] if step else []
    if report.is_due(at):
        lines += [f"Asked for: {run.request[:300]}"] if run.request else []
        criteria = run.notes.get("criterion", ())
        lines += [f"{test} has to prove: {text[:200]}" for text, test in criteria]
    if name := at.phase.settings.get("lens"):
        lines.append(f"Look through this lens too.\n{critique.lens(at.project, name)}")
    earlier = run.review if run.review and evidence.changed_code(run.review["tree"]) else {}
    if earlier.get("blockers"):
        lines.append(
            "This is a later round: judge only whether the diff fixes these, and breaks nothing."
        )
        lines += [f"- {text}" for text in earlier["blockers"]]
    return "\n".join([*lines, _diff(at.project, earlier.get("tree", run.reviewed), evidence.tree)])


def _diff(project: Project, base: str, tree: str) -> str:
    files = trees.changed_code(project, base, tree)
    if not files:
        return "No code has changed."
    options = ("--relative", "--no-ext-diff", "--no-color")
    text = git.run(
        project.root, "--literal-pathspecs", "diff", *options, base, tree, "--", *files[:500]
    )
    path = store.private_file(project.root, f"review-{tree[:12]}.diff")
    for old in os.scandir(os.path.dirname(path)):
        # Reviewers that start together share one file.
        if old.name.startswith("review-") and old.name.endswith(".diff") and old.path != path:
            os.remove(old.path)
    write_bytes(path, os.fsencode(text))
    return f"The diff to review, new files included, is {path}. Read it first."


def end(at: Position, agent: str, said: str) -> None:
    run = at.run
    tree = run.reviewing.pop(agent, "")
    verdicts = re.findall(r"(?im)^\W{0,4}verdict\W{1,6}(pass|block)", said)
    if not tree or not verdicts:
        return
    same = bool(run.review) and not trees.changed_code(at.project, run.review["tree"], tree)
    if same and run.review["verdict"] == "block":
        return  # asking again until a reviewer agrees is not a fix
    blockers = [text[:300] for text in lessons.blockers(said)][:10]
    verdict = "block" if blockers else verdicts[-1].lower()
    number = run.review["round"] + 1 if run.review.get("verdict") == "block" else 1
    run.review = {"tree": tree, "verdict": verdict, "blockers": blockers, "round": number}
    log(at.project, run, f"Review: {verdict}" + "".join(f". {text}" for text in blockers[:1]))
