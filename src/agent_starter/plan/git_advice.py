"""Say what git would leave out of a commit of the kit, and what to add to it after a merge."""

import os
import shlex

from agent_starter import conflict_markers, git, layout, lock, text
from agent_starter.lock import Lock
from agent_starter.plan.changes import Plan

IGNORED_REMEDY = (
    "To share them, change the rule (git check-ignore -v PATH shows it), or use git add -f."
)
_MAX_NAMED = 8


def add_ignored_note(plan: Plan) -> None:
    """Name the kit's ignored files. Call it once the plan is applied, since that changes rules."""
    installed = resulting_lock(plan)
    if installed and (notice := describe_ignored(plan, installed)):
        plan.notes.append(f"{notice}. {IGNORED_REMEDY}")


def describe_ignored(plan: Plan, installed: Lock) -> str:
    """Return a sentence that names the kit's files that git ignores. Empty if there are none."""
    if installed.local or installed.is_plugin:
        return ""
    paths = [layout.LOCK]
    for path, entry in installed.files.items():
        if not entry.is_users and path not in layout.DOCUMENTS:
            paths.append(path)
    ignored = _find_ignored(plan, paths) - _unignored_later(plan)
    if not ignored:
        return ""
    ordered = sorted(ignored, key=lambda path: (not _is_needed_by_guard(path), path))
    names = ", ".join(ordered[:_MAX_NAMED])
    if len(ordered) > _MAX_NAMED:
        names += f" and {len(ordered) - _MAX_NAMED} more (see git status --ignored)"
    if _is_needed_by_guard(ordered[0]):
        return f"git ignores {names}, so teammates will not get the guard as it is here"
    return f"git ignores {names}, so teammates will not get all of the kit"


def _is_needed_by_guard(path: str) -> bool:
    return layout.is_runtime(path) or path in (layout.SETTINGS, layout.POLICY)


def _unignored_later(plan: Plan) -> set[str]:
    """Return the files that our own ignore file would bring back, had a dry run written it."""
    rules = plan.result(layout.RUNTIME_GITIGNORE) or b""
    if rules == plan.read(layout.RUNTIME_GITIGNORE):
        return set()
    lines = text.decode(rules).splitlines()
    return {layout.RUNTIME + line.removeprefix("!") for line in lines if line.startswith("!/")}


def add_staging_note(plan: Plan) -> None:
    """Say what to add to git after a merge. Adding resolves a conflict, so name only our files."""
    if not plan.healed and not plan.writes:
        return
    installed = resulting_lock(plan)
    if installed is None or installed.local:
        return
    unmerged = _find_unmerged_runtime(plan, installed)
    if not plan.healed and not unmerged:
        return
    written = {change.path for change in plan.changes if change.writes and change.listed}
    paths = _select_addable(plan, {*plan.healed, *written, *unmerged})
    if not paths:
        return
    names = [
        layout.path_from(".", plan.target / _name_in_git(plan, path)) for path in sorted(paths)
    ]
    if _is_whole_runtime_folder(plan, paths | set(installed.runtime)):
        folder = layout.path_from(".", plan.target / _name_in_git(plan, layout.RUNTIME))
        outside = [name for name in names if not name.startswith(f"{folder}/")]
        if len(names) - len(outside) > _MAX_NAMED:
            names = [*outside, folder]
    command = shlex.join(["git", "add", *names])
    plan.notes.append(f"The healed files still need git add. Run: {command}")


def _find_unmerged_runtime(plan: Plan, installed: Lock) -> set[str]:
    """Return the runtime's files that git holds as unmerged, which it leaves with no markers."""
    if any(entry.state == "conflict" for entry in installed.runtime.values()):
        return set()  # a person has yet to choose
    paths = set()
    for line in _list_files(plan, "--unmerged", "--", layout.ENTRY, layout.RUNTIME):
        path = line.partition("\t")[2]
        if path in installed.runtime or plan.read(path) is None:
            paths.add(path)
    return paths


def _select_addable(plan: Plan, paths: set[str]) -> set[str]:
    """Return the paths that are settled, and that `git add` accepts. Outside git there are none."""
    if git.locate(plan.target) is None:
        return set()
    tracked = set(_list_files(plan, "--cached"))
    addable = set()
    for path in paths - _find_ignored(plan, sorted(paths)):
        data = plan.read(path)
        is_known = data is not None or _name_in_git(plan, path) in tracked
        if is_known and not conflict_markers.has_markers(data):
            addable.add(path)
    return addable


def _is_whole_runtime_folder(plan: Plan, paths: set[str]) -> bool:
    """Tell whether git sees no file in the runtime's folder but these."""
    options = ("--cached", "--others", "--exclude-standard")
    return paths.issuperset(_list_files(plan, *options, "--", layout.RUNTIME))


def resulting_lock(plan: Plan) -> Lock | None:
    try:
        return lock.parse(plan.result(layout.LOCK) or b"")
    except ValueError:
        return None


def _find_ignored(plan: Plan, paths: list[str]) -> set[str]:
    """Return the paths that an ignore rule covers. A file that git tracks is never one."""
    by_name = {_name_in_git(plan, path): path for path in paths}
    names = [name for name in by_name if not name.startswith("../")]
    output = git.ask(plan.target, "-c", "core.quotePath=false", "check-ignore", "--", *names)
    return {by_name[name] for name in (output or "").splitlines() if name in by_name}


def _list_files(plan: Plan, *arguments: str) -> list[str]:
    output = git.ask(plan.target, "ls-files", "-z", *arguments) or ""
    return [line for line in output.split("\0") if line]


def _name_in_git(plan: Plan, path: str) -> str:
    """Return a path with its folders' links resolved, since git refuses one that goes through."""
    folder, name = os.path.split(f"{plan.target}/{path}")
    return plan.relative(os.path.join(os.path.realpath(folder), name))
