"""Whose work is in a file. The kit asks before it takes any work away by itself."""

from __future__ import annotations

from agent_kit import git, source
from agent_kit.journal import checkpoint, copies, history, records, sweep
from agent_kit.journal.state import WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Actor, Entry
    from agent_kit.journal.records import Change, Record

    Changes = list[tuple[Actor, Change]]


def changed_only_by_agent(project: Project, commit: str, names: list[str]) -> list[str]:
    """Return the files whose whole difference from a commit was seen to be the agent's doing."""
    latest = _catch_up(project)
    if not latest:
        return []
    entries = history.read(project)
    changes: dict[str, Changes] = {}
    for entry in entries:
        for name, change in entry["files"].items():
            changes.setdefault(name, []).append((entry["by"], change))
    others_versions = _others_versions(entries)
    return [
        name
        for name in names
        if latest.owners.get(name) != "other"
        and _leads_back(project, commit, name, changes.get(name, []), others_versions)
    ]


class Writers:
    """Who has written to the project's files since a time, as far as the journal saw."""

    def __init__(self, project: Project, since: float) -> None:
        self._latest: dict[str, Actor] = {}
        self._agent_wrote_at: dict[str, float] = {}
        for entry in history.read(project):
            if entry["at"] < since or entry["by"] == "git":
                continue
            for name in entry["files"]:
                self._latest[name] = entry["by"]
                if entry["by"] != "other":
                    self._agent_wrote_at[name] = entry["at"]

    def is_someone_elses(self, name: str, committed_at: float = 0) -> bool:
        """Tell whether someone else wrote a file last, and the agent has not since a commit."""
        is_agents_too = self._agent_wrote_at.get(name, -1) >= committed_at
        return self._latest.get(name) == "other" and not is_agents_too

    def has_seen_agent(self) -> bool:
        """Tell whether the agent was seen to write anything but a plan or a note."""
        return not set(self._agent_wrote_at).issubset(source.KITS_DOCUMENTS)


def ignored_files_of_others(project: Project) -> list[str]:
    """Return the files that git ignores, and that someone else was seen to write."""
    latest = _catch_up(project)
    if not latest:
        return []
    authors = history.authors_since(project, 0)
    return [name for name in sorted(latest.ignored) if "other" in authors.get(name, ())]


def _catch_up(project: Project) -> checkpoint.Checkpoint | None:
    with WATCH.locked(project) as state:
        sweep.catch_up(project, state)
        return checkpoint.load(project)


def _others_versions(entries: list[Entry]) -> set[str]:
    """Return the copies of what someone else wrote. The agent may move it, or bring it back."""
    agents_versions: set[str] = set()
    others_versions = set()
    for entry in entries:
        for before, _ in entry["files"].values():
            if before and before[records.SIZE] and records.copy_of(before) not in agents_versions:
                others_versions.add(records.copy_of(before))
        if entry["by"] == "agent":
            agents_versions.update(records.copy_of(after) for _, after in entry["files"].values())
    return others_versions - {""}


def _leads_back(
    project: Project, commit: str, name: str, changes: Changes, others_versions: set[str]
) -> bool:
    """Follow a file's changes backwards. Tell whether the agent's alone reach the commit's."""
    for author, (before, after) in reversed(changes):
        if author not in ("agent", "undo"):
            return False
        is_others = records.copy_of(after) in others_versions
        if is_others and not _is_in_commit(project, commit, after):
            return False
        if _is_as_committed(project, commit, name, before):
            return True
    return False


def _is_as_committed(project: Project, commit: str, name: str, record: Record | None) -> bool:
    blob = git.resolve(project.root, f"{commit}:./{name}")
    if not record or not blob:
        return not record and not blob
    if not records.is_file(record):  # a link, whose blob is its target
        return records.blob_id(record[records.CONTENT].encode(errors="replace"), blob) == blob
    return _blob_of(project, name, record) == blob


def _is_in_commit(project: Project, commit: str, record: Record | None) -> bool:
    """Tell whether a commit has this content under any name, so that it cannot be lost."""
    blob = _blob_of(project, "", record)
    return bool(blob) and blob in git.run(project.root, "ls-tree", "-r", commit)


def _blob_of(project: Project, name: str, record: Record | None) -> str:
    """Return the id that git would give to a file's content. Empty if no copy of it is left."""
    if digest := records.copy_of(record):
        copy = copies.path(project, digest)
        return git.ask_line(project.root, "hash-object", f"--path={name or digest}", copy)
    return records.blob_of(record)
