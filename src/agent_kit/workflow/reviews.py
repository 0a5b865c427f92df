"""Hand the reviewer its diff, and record its verdict against the tree that it was given."""

from __future__ import annotations

import os

from agent_kit import builtin, git, review_lines, source, store
from agent_kit.files import write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import snapshots, trees
from agent_kit.project import Project
from agent_kit.secrets.display import HIDDEN, Masker
from agent_kit.secrets.locations import is_secret_file
from agent_kit.workflow import report, timeline
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients import Reading
    from agent_kit.workflow.state.proof import ReviewVerdict

MAX_DIFF_FILES = 500
MAX_BLOCKERS = 10
MAX_STAND_INS = 5
_NOTHING_NEW = (
    "Nothing has changed since a review that found blockers, so another would not count. Read "
    "nothing, and say only that."
)


def brief_on_latest_change(project: Project, guarded: Guarded) -> str:
    """Brief a reviewer when no workflow says what to review. Empty if there is nothing."""
    if not project.git_dir:
        return ""
    head = trees.head(project)
    if not head:
        return ""
    tree = snapshots.current_tree(project, guarded)
    if trees.changed_code(project, head, tree):
        return _write_whole_diff(project, head, tree)
    # Everything is committed, so it is this branch's work, or else the last commit.
    for trunk in ("origin/HEAD", "main", "master"):
        fork = git.ask_line(project.root, "merge-base", "HEAD", trunk)
        if fork and fork != head:
            return _write_whole_diff(project, fork, tree)
    if parent := git.resolve(project.root, "HEAD^"):
        return _write_whole_diff(project, parent, tree)
    return ""


def begin(position: Position, agent: str) -> str:
    """Note the tree that a reviewer is given, and return its brief."""
    run = position.run
    workspace = Workspace(position)
    run.reviews.begin(agent, workspace.tree)
    lines = _what_to_look_for(position)
    base = run.baselines.reviewed_tree
    earlier = run.reviews.latest
    if earlier and _changed_since(workspace.project, earlier["tree"], workspace.tree):
        base = earlier["tree"]
        if earlier["blockers"]:
            lines.append(
                "This is a later round: judge only whether the diff fixes these, and breaks "
                "nothing."
            )
            lines += [f"- {blocker}" for blocker in earlier["blockers"]]
    elif earlier and earlier["verdict"] == "block":
        return _NOTHING_NEW
    files = workspace.changed_code(base)
    files += [file for file in workspace.changed_files(base) if _is_prose(file, files)]
    lines.append(_write_diff(position.project, base, workspace.tree, files))
    return "\n".join(lines)


def _changed_since(project: Project, earlier: str, tree: str) -> bool:
    """A blocker may be fixed in prose. NOTES.md does not count: the kit itself writes there."""
    return bool(set(trees.changed(project, earlier, tree)) - {"NOTES.md"})


def _is_prose(file: str, code: list[str]) -> bool:
    return file not in code and file not in source.KITS_DOCUMENTS


def _what_to_look_for(position: Position) -> list[str]:
    run = position.run
    lines = []
    if step := position.current_step():
        lines.append(f"The step in PLAN.md: {step}.")
    if report.is_playbook(position):
        if run.request:
            lines.append(f"Asked for: {run.request[:300]}")
        for (preview,) in run.notes.of_kind("preview"):
            lines.append(f"The person chose from the previews in {preview}. Check against that.")
        for (answer,) in run.notes.of_kind("answer"):
            lines.append(f"The person's answer at the last card: {answer[:300]}")
        for criterion, test in run.notes.of_kind("criterion"):
            lines.append(f"{test} has to prove: {criterion[:200]}")
    if run.demo.stand_ins:
        lines.append("Known stand-ins:")
        lines += [f"- {stand_in}" for stand_in in run.demo.stand_ins]
    if position.phase.lens:
        lens = builtin.lens(position.project, position.phase.lens)
        lines.append(f"Look through this lens too.\n{lens}")
    return lines


def _write_whole_diff(project: Project, base: str, tree: str) -> str:
    return _write_diff(project, base, tree, trees.changed_code(project, base, tree))


def _write_diff(project: Project, base: str, tree: str, files: list[str]) -> str:
    """Write the diff where the reviewer can read it, and return a sentence that says where."""
    files = files[:MAX_DIFF_FILES]
    if not files:
        return "No code has changed."
    secret_files = [name for name in files if is_secret_file(name)]
    files = [name for name in files if name not in secret_files]
    omission = ""
    if secret_files:
        omission = f" Left out, as they may hold secrets: {', '.join(secret_files[:10])}."
    if not files:
        return f"No other code has changed.{omission}"
    options = ("--relative", "--no-ext-diff", "--no-color")
    paths = [*files, *(trees.IN_SUBMODULES + file for file in files)]
    diff = trees.run_git(project, "--literal-pathspecs", "diff", *options, base, tree, "--", *paths)
    diff = diff.replace(trees.IN_SUBMODULES, "")
    masked_diff = Masker(project).mask_code(diff)
    if masked_diff != diff:
        omission += f" {HIDDEN} in it stands for a secret that is written in the code."
    path = store.private_file(project.root, f"review-{tree[:12]}.diff")
    for entry in os.scandir(os.path.dirname(path)):
        # Reviewers that start together share one file.
        if entry.name.startswith("review-") and entry.name.endswith(".diff") and entry.path != path:
            os.remove(entry.path)
    write_bytes(path, os.fsencode(masked_diff))
    return f"The diff to review, new files included, is {path}. Read it first.{omission}"


def end(position: Position, agent: str, reply: str, reading: Reading) -> None:
    """Record a reviewer's verdict. With no verdict line, or nothing read, it counts for nothing."""
    reviews = position.run.reviews
    tree = reviews.end(agent)
    said = review_lines.verdict(reply)
    if not tree or not said:
        return
    if reading == "nothing":
        reviews.note_unread(tree)
        timeline.add(
            position.project, position.run, "A reviewer read nothing, so it does not count"
        )
        return
    _note_stand_ins(position, reply)
    round_number = 1
    earlier = reviews.latest
    if earlier and earlier["verdict"] == "block":
        if not _changed_since(position.project, earlier["tree"], tree):
            return  # asking again until a reviewer agrees is not a fix
        round_number = earlier["round"] + 1
    blockers = [text[:300] for text in review_lines.findings(reply, "blocker")][:MAX_BLOCKERS]
    verdict: ReviewVerdict = "pass"
    if blockers or said == "block":
        verdict = "block"
    reviews.set_latest(
        {"tree": tree, "verdict": verdict, "blockers": blockers, "round": round_number},
        is_reading_unknown=reading == "unknown",
    )
    entry = f"Review: {verdict}"
    if blockers:
        entry += f". {blockers[0]}"
    timeline.add(position.project, position.run, entry)


def _note_stand_ins(position: Position, reply: str) -> None:
    """Keep what the reviewer saw to be faked, so that it is listed even if the plan omits it."""
    demo = position.run.demo
    step = position.current_step()
    masker = Masker(position.project)
    for text in review_lines.findings(reply, "now real"):
        demo.withdraw_stand_in(text.rstrip("."))
    for text in review_lines.findings(reply, "stand-in")[:MAX_STAND_INS]:
        demo.report_stand_in(step.id if step else "", masker.mask(text)[:200].rstrip("."))
    position.read_plan()
