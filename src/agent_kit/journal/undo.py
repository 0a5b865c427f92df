"""Take back what the agent changed, and leave everyone else's work as it is."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.guard.paths import Guarded
from agent_kit.journal import history, records, running, undo_git
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.history import UNDO_SESSION
from agent_kit.journal.put_back import Restorer
from agent_kit.journal.restore import names_under
from agent_kit.journal.reversal import Reversal
from agent_kit.journal.state import WATCH
from agent_kit.journal.sweep import Sweep, scope_on_record
from agent_kit.project import Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Actor, Entry
    from agent_kit.journal.state import WatchState

UNSURE = "during a background job or an interrupted call"


class Selection:
    """What the person named: a turn or one of its steps, and paths. Zero stands for any."""

    def __init__(self, turn: int = 0, step: int = 0, paths: list[str] | None = None) -> None:
        self.turn = turn
        self.step = step
        self.paths = paths or []

    def matches(self, entry: Entry) -> bool:
        if self.turn and entry["turn"] != self.turn:
            return False
        if self.step and entry["step"] != self.step:
            return False
        return not self.paths or bool(names_under(entry["files"], self.paths))

    def authors(self) -> tuple[Actor, ...]:
        """Return whose changes to take back. The more exactly they are named, the more count."""
        if self.step:
            return ("agent", "undo", "unsure", "other", "git")
        if self.turn:
            return ("agent", "undo", "unsure")
        if self.paths:
            return ("agent", "unsure")
        return ("agent",)


class Outcome:
    def __init__(self, reversal: Reversal, restorer: Restorer) -> None:
        self.reversal = reversal
        self.restorer = restorer
        self.folders: set[str] = set()  # those of the paths that are or were folders
        self.earlier: dict[str, str] = {}  # for each file that was left, where its old version is
        self.git_lines: list[str] = []
        self.git_failures: list[str] = []
        self.unsure: list[str] = []  # paths of the same turn that may not be the agent's
        self.turn = 0  # the undo's own, if it changed a file


def undo(project: Project, selection: Selection, needed_commits: list[str]) -> Outcome:
    """Take back the selected changes, but for a move of HEAD that would lose a needed commit."""
    with WATCH.locked(project) as state:
        scope = scope_on_record(project, state)
        if not scope:
            raise KitError("Nothing to undo: the agent has not worked here yet.")
        _give_up_on_other_commands(state)
        now = Sweep(project, state, scope).run()
        entries = history.read(project)
        reversal = _choose(entries, selection, now, needed_commits)
        outcome = Outcome(reversal, Restorer(project, Guarded(project.root, scope)))
        if "unsure" not in selection.authors():
            unsure = [entry for entry in reversal.whole_turn if entry["by"] == "unsure"]
            outcome.unsure = sorted({name for entry in unsure for name in entry["files"]})
        _apply(outcome)
        if reversal.has_work():
            turn = history.begin_turn(project, state, UNDO_SESSION, _title(reversal, selection))
            sweep = Sweep(project, state, scope)
            sweep.session = UNDO_SESSION
            sweep.is_undo = True
            sweep.run()
            if not running.commands(state):
                files = reversal.files.keys() - outcome.folders
                if reversal.refs.has_work():
                    files.add("git's HEAD or branches")
                state["undone"] = sorted(files.union(state.get("undone", ())))
            if turn["steps"]:
                outcome.turn = turn["number"]
    return outcome


def _give_up_on_other_commands(state: WatchState) -> None:
    """A command that was refused or interrupted is still on record, and must not own a save."""
    calls = running.calls(state)
    others = [key for key in calls if "undo" not in calls[key].get("title", "")]
    running.give_up_on(state, [key for key in others if "edits" not in calls[key]])


def _choose(
    entries: list[Entry], selection: Selection, now: Checkpoint, needed_commits: list[str]
) -> Reversal:
    """Reverse the last turn that matches. If that is undone already, reverse the undo."""

    def reverse_last_turn(chosen: list[Entry]) -> Reversal:
        whole_turn = [entry for entry in entries if entry["turn"] == chosen[-1]["turn"]]
        return Reversal(_last_turn(chosen), whole_turn, selection.paths, now, needed_commits)

    matching = [entry for entry in entries if selection.matches(entry)]
    candidates = [entry for entry in matching if entry["by"] in selection.authors()]
    # Going past a turn that has only unsure changes would take back good work instead.
    unsure_turns = [entry["turn"] for entry in matching if entry["by"] == "unsure"]
    if not candidates or max(unsure_turns, default=0) > candidates[-1]["turn"]:
        raise KitError(_why_nothing(matching, selection, now.project))
    reversal = reverse_last_turn(candidates)
    if reversal.has_work() or selection.turn:
        return reversal
    later = matching[matching.index(candidates[-1]) :]
    if undos := [entry for entry in later if entry["by"] == "undo"]:
        return reverse_last_turn(undos)
    return reversal


def _last_turn(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry["turn"] == entries[-1]["turn"]]


def _why_nothing(matching: list[Entry], selection: Selection, project: Project) -> str:
    listing = project.command("undo --list")
    if selection.turn and not selection.paths and not matching:
        return f"Nothing to undo: there is no change of that number. `{listing}` shows them."
    if unsure := [entry for entry in matching if entry["by"] == "unsure"]:
        names = sorted({name for entry in _last_turn(unsure) for name in entry["files"]})
        undo_command = project.command(f"undo {unsure[-1]['turn']}")
        return (
            f"Nothing was undone. The last change, to {listed(names, 5)}, came {UNSURE}, so it "
            f"may be yours. `{undo_command}` takes it back, and `{listing}` shows earlier turns."
        )
    if selection.paths:
        return f"Nothing to undo: the agent has not changed that. `{listing} PATH` shows who has."
    return "Nothing to undo: the agent has changed nothing that the journal covers."


def _apply(outcome: Outcome) -> None:
    reversal = outcome.reversal
    for name, record in reversal.files.items():
        if records.is_folder(record or reversal.now.get(name)):
            outcome.folders.add(name)
    for name, record in reversal.left.items():
        outcome.earlier[name] = outcome.restorer.save_beside(name, record)
    outcome.restorer.put_back(reversal.files)
    try:
        for line in undo_git.put_back(reversal, are_files_back=not outcome.restorer.failures):
            outcome.git_lines.append(line)
    except KitError as error:
        outcome.git_failures.append(str(error))


def _title(reversal: Reversal, selection: Selection) -> str:
    first = reversal.entries[0]
    if selection.step:
        return f"undo of {history.step_name(first)}"
    return f"undo of turn {first['turn']}"
