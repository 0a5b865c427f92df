"""Keep the kit out of the project's own packages and lint runs, by lines in their ignore files."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from agent_starter import git, json_text, layout, merge, text
from agent_starter.detect import file_sweepers
from agent_starter.detect.file_sweepers import IgnoreFile
from agent_starter.detect.tree import ROOT, Tree
from agent_starter.lock import Lock
from agent_starter.plan import private_files
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition
from agent_starter.plan.ignore_rules import BLOCK_NAME, Block, plan_block, plan_block_removal

_UNCOMMITTED = (
    layout.LOCAL_SETTINGS,
    f"{layout.PRIVATE}/",
    f"{layout.RUNTIME_CACHE}/",
    ".claude/worktrees/",
)
_REASONS = {
    "uncommitted": "keeps the kit's uncommitted files out of your packages",
    "all": "keeps that tool away from the kit's files",
}
# From version 2, Biome takes a folder's settings from a file in it.
_BIOME_2_SETTINGS = b'{ "root": false, "files": { "includes": ["!**"] } }\n'


def add_own_settings(plan: Plan, transition: Transition) -> None:
    """Add the files to the kit that turn a tool away with no change to the project's own."""
    if file_sweepers.biome_version(Tree(plan.target)) < 2:
        return
    files = dict(transition.kit.files)
    for folder in _folders(transition.kit.files):
        files[f"{folder}/biome.json"] = _BIOME_2_SETTINGS
    transition.kit = replace(transition.kit, files=files)


def _folders(paths: Iterable[str]) -> list[str]:
    return sorted({_place_of(path).rstrip("/") for path in paths if "/" in path})


def _place_of(path: str) -> str:
    """Return a file at the top, or else its outermost folder that is only for agents."""
    depth = 2 if path.startswith(".github/") else 1
    *folders, name = path.split("/", depth)
    return "/".join([*folders, ""]) or name


def plan_exclusions(plan: Plan, transition: Transition) -> None:
    """Lines that the user has since taken out stay out."""
    lock = transition.new
    lock.ignore_files = list(transition.old.ignore_files)
    tree = Tree(plan.target)
    for file in file_sweepers.ignore_files(tree, is_local=lock.local):
        disk = plan.read(file.path) or b""
        has_block = text.with_block(disk, BLOCK_NAME, []) != disk
        paths = [path for path in _paths_for(file, lock) if not _is_named(file, path, disk)]
        if not paths or (file.path in lock.ignore_files and not has_block):
            continue
        block = Block(file.path, BLOCK_NAME, [*file.heading, *(_line(file, p) for p in paths)])
        if file == file_sweepers.CODESPELL and not has_block and _leave_codespell(plan, tree):
            continue
        if not has_block and (cause := _why_left_alone(plan, file.path, lock)):
            plan.leave(file.path, "skipped", f"{cause}; add these: {', '.join(block.lines)}")
            continue
        plan_block(plan, block, _REASONS[file.hides])
        lock.ignore_files = sorted({*lock.ignore_files, file.path})
    if file_sweepers.biome_version(tree) == 1:
        _plan_biome_1(plan, lock)


def _leave_codespell(plan: Plan, tree: Tree) -> bool:
    """Say what to add, if the project has its own list of what codespell skips."""
    if not file_sweepers.has_own_codespell_skip(tree):
        return False
    path = file_sweepers.CODESPELL.path
    if "*.claude/*" not in tree.read(ROOT, path, "pyproject.toml", "setup.cfg"):
        reason = 'you have your own settings for codespell; add *.claude/* to their "skip"'
        plan.leave(path, "skipped", reason)
    return True


def _paths_for(file: IgnoreFile, lock: Lock) -> list[str]:
    """Return what a tool has to leave out. A folder ends in a slash."""
    if file.hides == "uncommitted" and not lock.local:
        return list(_UNCOMMITTED)
    return sorted({_place_of(path) for path, entry in lock.files.items() if not entry.is_users})


def _line(file: IgnoreFile, path: str) -> str:
    if path.endswith("/"):
        return file.folder_line.format(path.rstrip("/"))
    return file.line.format(path)


def _is_named(file: IgnoreFile, path: str, disk: bytes) -> bool:
    """Tell whether the user's own lines leave out a path, or a folder above it."""
    lines = text.decode(text.plain(text.with_block(disk, BLOCK_NAME, []))).splitlines()
    verbs = ("prune ", "exclude ") if file == file_sweepers.MANIFEST else ()
    names = set()
    for line in lines:
        pattern = line.split()[-1] if line.startswith(verbs) else line.strip()
        names.add(pattern.removeprefix("**/").removesuffix("/**").strip("/"))
    place = PurePosixPath(path)
    return any(name in names for name in (place.name, str(place), *map(str, place.parents[:-1])))


def _why_left_alone(plan: Plan, path: str, lock: Lock) -> str:
    if obstacle := plan.obstacle(path):
        return obstacle
    exists = plan.read(path) is not None
    if exists and lock.local:
        return "--local changes no file of yours"
    if exists and b"\0" in (plan.read(path) or b""):
        return "it is not saved as UTF-8"
    if not exists and path == file_sweepers.GIT.path:
        location = git.locate(plan.target)
        if location and location.prefix:
            return "a new one would hide the repository's from the build"
    return ""


def _plan_biome_1(plan: Plan, lock: Lock) -> None:
    path = next((name for name in file_sweepers.BIOME_SETTINGS if plan.read(name)), "biome.json")
    disk = plan.read(path)
    if path in lock.ignore_files or b".claude" in (disk or b""):
        return
    patterns = _biome_1_patterns(lock)
    cause = _why_left_alone(plan, path, lock)
    try:
        settings = json_text.parse(disk or b"")
        ignored = settings.setdefault("files", {}).setdefault("ignore", [])
        # In two steps, so that a new list goes on one line, as Biome itself wants it.
        data = json_text.rewrite(disk or b"{}\n", settings, default_indent="\t")
        ignored.extend(patterns)
        data = json_text.rewrite(data, settings)
    except (ValueError, AttributeError):
        cause = "it has comments, or is not plain JSON"
    if cause:
        plan.leave(path, "skipped", f'{cause}; add "{patterns[0]}" to "ignore" under "files"')
        return
    plan.write(path, "extended", data, _REASONS["all"])
    lock.ignore_files = sorted({*lock.ignore_files, path})


def _biome_1_patterns(lock: Lock) -> list[str]:
    return [f"./{folder}/**" for folder in _folders(lock.files)]


def plan_exclusions_removal(plan: Plan, lock: Lock) -> None:
    for file in file_sweepers.IGNORE_FILES:
        if not plan.obstacle(file.path):
            plan_block_removal(plan, Block(file.path, BLOCK_NAME, []))
    for path in set(file_sweepers.BIOME_SETTINGS).intersection(lock.ignore_files):
        _plan_biome_1_removal(plan, path, _biome_1_patterns(lock))


def _plan_biome_1_removal(plan: Plan, path: str, patterns: list[str]) -> None:
    disk = plan.read(path) or b""
    settings = plan.result_json(path)
    if not settings:
        return
    data = private_files.recover_original(plan, path, disk)
    if data is None:
        remaining = merge.minus(settings, {"files": {"ignore": patterns}})
        data = json_text.rewrite(disk, remaining) if remaining else None
    plan.write(path, "updated" if data else "removed", data, "our lines are taken out")
