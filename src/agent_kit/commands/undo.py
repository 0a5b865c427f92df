"""The undo command. Its public docstring is the command's help."""

from __future__ import annotations

import argparse
import os
import re
import time

from agent_kit import git
from agent_kit.commands.guard import project_paths
from agent_kit.errors import KitError
from agent_kit.journal import history, purge, records, ref_changes, sweep, trees
from agent_kit.journal import undo as undoing
from agent_kit.journal.pruning import KEEP_DAYS
from agent_kit.journal.state import WATCH
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.wording import listed
from agent_kit.workflow import pruning
from agent_kit.workflow.state import storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Actor, Entry
    from agent_kit.journal.reversal import Reversal

MAX_LINES = 20
AUTHORS: dict[Actor, str] = {
    "agent": "the agent",
    "other": "someone else",
    "git": "git",
    "unsure": "unsure",
    "undo": "undo",
}


def undo(project: Project, arguments: argparse.Namespace) -> bool:
    """take back what the agent changed in its last turn, or in a named turn, step or path"""
    if arguments.purge:
        if arguments.words:
            raise KitError("--purge removes every copy, so it takes no turn or path.")
        print(purge.remove_all(project))
        pruning.prune_unless_in_use(project)
        if os.path.isdir(trees.objects_folder(project)):
            print("The open workflow's snapshots stay until it ends.")
        return True
    selection = _selection(project, arguments.words)
    if arguments.list:
        print("\n".join(_listing(project, selection)))
        return True
    outcome = undoing.undo(project, selection, _commits_of_workflow(project))
    print("\n".join(_describe(project, outcome)))
    return not outcome.restorer.failures and not outcome.git_failures


def _commits_of_workflow(project: Project) -> list[str]:
    """List the commits that the open workflow counts as done, or began from."""
    run = storage.load_running(project)
    if not run:
        return []
    commits = [run.baselines.start_commit, run.baselines.last_good_commit]
    commits += [lane["base"] for lane in run.lanes.open.values()]
    if run.lanes.merged:
        commits.append(git.ask_line(project.root, "rev-list", "-1", "--merges", "HEAD", "--"))
    return commits


def _selection(project: Project, words: list[str]) -> undoing.Selection:
    selection = undoing.Selection()
    operands = []
    for word in words:
        number = re.fullmatch(r"([1-9]\d{0,8})(?:\.([1-9]\d{0,8}))?", word)
        if not number:
            operands.append(word)
        elif selection.turn:
            raise KitError("Name one turn at a time. A file whose name is a number is ./NAME.")
        else:
            selection.turn = int(number[1])
            selection.step = int(number[2] or 0)
    selection.paths = project_paths(project, operands)
    return selection


def _describe(project: Project, outcome: undoing.Outcome) -> list[str]:
    reversal = outcome.reversal
    restorer = outcome.restorer
    first = reversal.entries[0]
    subject = f"turn {first['turn']}{_quoted(project, first['prompt'])}"
    lines = _rows("restored", [name for name in restorer.restored if name not in outcome.folders])
    lines += _rows("removed", [name for name in restorer.removed if name not in outcome.folders])
    lines += outcome.git_lines
    lines += _rows("left", [_why_left(name, path) for name, path in outcome.earlier.items()])
    lines += _rows("failed", [f"{name}: {cause}" for name, cause in restorer.failures.items()])
    lines += _rows("failed", outcome.git_failures)
    if outcome.unsure:
        lines.append(
            f"left      {listed(outcome.unsure, 3)}: changed {undoing.UNSURE}. "
            f"`undo {first['turn']}` takes that back too"
        )
    heading = f"From {subject}:" if lines else f"Nothing is left to undo from {subject}."
    footer = []
    if _has_ended_merge(reversal):
        footer.append("A merge or a rebase ended in that turn. Undo does not begin it again.")
    if outcome.turn and reversal.refs.refs_now.items() - reversal.refs.refs.items():
        footer.append(f"Commits that this took off a branch are kept for {KEEP_DAYS} days.")
    if not lines:
        footer.append(f"`{project.command('undo --list')}` shows the earlier turns.")
    if restorer.displaced:
        footer.append(f"What this displaced is in {restorer.folder}{os.sep}")
    if outcome.turn:
        footer.append(f"To take this back: {project.command(f'undo {outcome.turn}')}")
    return [heading, *(f"  {line}" for line in lines), *footer]


def _has_ended_merge(reversal: Reversal) -> bool:
    """Tell whether the turn finished or aborted a merge that was under way when it began."""
    moves = [entry["head"] for entry in reversal.entries if "head" in entry]
    if not moves:
        return False
    return bool(moves[0][0]["merging"]) and not moves[-1][1]["merging"]


def _why_left(name: str, earlier_path: str) -> str:
    reason = f"{name}: it has later work"
    if earlier_path:
        return f"{reason}. As it was before: {earlier_path}"
    return reason


def _rows(verb: str, texts: list[str]) -> list[str]:
    if len(texts) > MAX_LINES:
        texts = [*texts[:MAX_LINES], f"and {len(texts) - MAX_LINES:,} more"]
    return [f"{verb:<10}{text}" for text in texts]


def _listing(project: Project, selection: undoing.Selection) -> list[str]:
    """List the turns, newest first. For a turn or a path, list the steps."""
    with WATCH.locked(project) as state:
        sweep.catch_up(project, state)
    entries = [entry for entry in reversed(history.read(project)) if selection.matches(entry)]
    if selection.turn or selection.paths:
        return [_step_row(project, entry) for entry in entries] or ["No such change is on record."]
    turns: dict[int, list[Entry]] = {}
    for entry in entries:
        if entry["by"] in ("agent", "unsure", "undo"):
            turns.setdefault(entry["turn"], []).append(entry)
    if not turns:
        return ["The agent has changed nothing yet."]
    rows = [_turn_row(project, steps) for steps in list(turns.values())[:MAX_LINES]]
    return [*rows, "`undo TURN` takes one back. `undo --list TURN` or `--list PATH` shows steps."]


def _turn_row(project: Project, entries: list[Entry]) -> str:
    last = entries[0]
    label = _quoted(project, last["prompt"])
    return f"{last['turn']:>4}  {_when(last)} {label}  {_contents(entries)}"


def _step_row(project: Project, entry: Entry) -> str:
    author = AUTHORS[entry["by"]] + _quoted(project, entry["title"])
    return f"{history.step_name(entry):>7}  {_when(entry)}  {author}  {_contents([entry])}"


def _when(entry: Entry) -> str:
    return time.strftime("%d %b %H:%M", time.localtime(entry["at"]))


def _contents(entries: list[Entry]) -> str:
    names = set()
    for entry in entries:
        for name, (before, after) in entry["files"].items():
            if not records.is_folder(before or after):
                names.add(f"{name} (unsure)" if entry["by"] == "unsure" else name)
        names.update(map(ref_changes.describe, entry.get("refs", ())))
        if "head" in entry and "refs" not in entry:
            names.add("HEAD")
        if "stashes" in entry or "new_stashes" in entry:
            names.add("a stash")
    return listed(sorted(names), 4) or "no file"


def _quoted(project: Project, text: str) -> str:
    """Return the start of a prompt or a command, on one line."""
    words = mask_secrets(project, text).split()
    line = "".join(char for char in " ".join(words) if char.isprintable())
    if len(line) > 60:
        line = f"{line[:57]}..."
    return f' "{line}"' if line else ""
