"""Where things are: the project's root, its other worktrees, and the kit's state."""

from __future__ import annotations

import os

ENTRY = ".claude/hooks/kit.py"
POLICY = ".claude/guard.json"
LOCKS = ".claude/test-locks.json"
SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
AGREEMENTS = (".claude/rules/agent-starter.md", "CLAUDE.md")  # it is the first that exists
PRIVATE = ".claude/agent-starter.local"
_NOT_PYTHON3 = ".claude/hooks/agent_kit/__pycache__/not-python3"  # python.sh writes it
PLUGIN_MARKER = ".claude/hooks/agent_kit/as-plugin"

# The folder that holds the .claude of the kit that is running. kit.py gives each bundled module
# the path that it would have if the bundle were unpacked in .claude/hooks.
KIT_HOME = os.path.realpath(os.path.abspath(os.path.join(__file__, "../../../..")))
# In a plugin that folder is no project: the kit serves whichever one the session is in.
PLUGIN = os.path.exists(f"{KIT_HOME}/{PLUGIN_MARKER}")
# The files that may wire the hooks.
WIRING = (*SETTINGS, f"{KIT_HOME}/hooks/hooks.json") if PLUGIN else SETTINGS
_PLUGIN_FOLDERS = (".claude", ".claude-plugin", "hooks", "skills", "agents")


class Project:
    """The project as seen from `cwd`: in a linked worktree, that worktree's copy of it.

    root          the project's folder in the worktree that holds `cwd`
    home          the folder that the kit is installed in; with the plugin, the main checkout
    kit           the folder that holds the running kit's .claude
    prefix        the project's folder from the top of its repository, or "."
    git_dir       that worktree's git folder; empty if there is no repository
    common_dir    the git folder that all worktrees share
    state         the folder for this worktree's state
    shared_state  the folder for the state that all worktrees share
    known_objects what git has said of objects, which never change, by the command's arguments
    """

    def __init__(self, cwd: str, home: str = "") -> None:
        self.home = home or _default_home(cwd)
        self.kit = KIT_HOME if PLUGIN else self.home
        self.root = self.home
        self.prefix = "."
        self.git_dir = ""
        self.common_dir = ""
        self.state = os.path.join(_folder_without_git(self.home), "state")
        self.shared_state = self.state
        self.known_objects: dict[tuple[str, ...], str] = {}
        if checkout := find_checkout(self.home):
            self._locate_worktree(checkout, cwd)
            self._locate_state()

    def _locate_worktree(self, checkout: Checkout, cwd: str) -> None:
        self.prefix = os.path.relpath(self.home, checkout.top)
        self.git_dir = checkout.git_dir
        self.common_dir = checkout.common_dir
        if cwd == self.home:
            return
        worktree = find_checkout(os.path.realpath(cwd))
        if worktree and worktree.common_dir == self.common_dir:
            self.root = self._root_in(worktree.top)
            self.git_dir = worktree.git_dir

    def _locate_state(self) -> None:
        name = self._state_name()
        if not os.path.isdir(self.shared_state):  # state from before `git init` stays where it is
            self.shared_state = os.path.join(self.common_dir, name)
        if self.git_dir == self.common_dir:
            self.state = self.shared_state
        else:
            self.state = os.path.join(self.git_dir, name)

    def _state_name(self) -> str:
        if self.prefix == ".":
            return "agent-starter"
        return f"agent-starter/in/{self.prefix}"

    def _root_in(self, top: str) -> str:
        return os.path.normpath(os.path.join(top, self.prefix))

    def top(self) -> str:
        """Return the top folder of this worktree."""
        return self.root.removesuffix(os.sep + self.prefix)

    def shared(self) -> Project:
        """Return the same project, with the state that all its worktrees share."""
        return self._with_state(self.shared_state)

    def with_each_state(self) -> list[Project]:
        """Return the same project with each worktree's state in turn, this worktree's first."""
        linked = [os.path.join(folder, self._state_name()) for folder in self._linked_git_dirs()]
        states = dict.fromkeys([self.state, self.shared_state, *linked])
        return [self._with_state(state) for state in states]

    def _with_state(self, state: str) -> Project:
        copy = object.__new__(Project)
        vars(copy).update(vars(self), state=state)
        return copy

    def _linked_git_dirs(self) -> list[str]:
        folder = os.path.join(self.common_dir, "worktrees")
        if not self.common_dir or not os.path.isdir(folder):
            return []
        return [os.path.join(folder, name) for name in os.listdir(folder)]

    def has_critique(self) -> bool:
        return os.path.exists(os.path.join(self.state, "critique.json"))

    def has_workflow(self) -> bool:
        """Tell whether any worktree has one. `open_runs` knows which is in force in this one."""
        return any(os.path.exists(f"{each.state}/flow.json") for each in self.with_each_state())

    def may_run_code(self) -> bool:
        """Tell whether hooks may run tests and formatters. A plugin meets fresh clones too."""
        if not PLUGIN or self.has_workflow():
            return True
        return any(os.path.exists(os.path.join(root, POLICY)) for root in (self.root, self.home))

    def path(self, relative: str) -> str:
        return os.path.join(self.root, relative)

    def relative(self, path: str) -> str:
        """Return a path from the root, with forward slashes. It starts with .. if it is outside."""
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.join(os.path.realpath(folder), name)
        return relative_path(real, self.root)

    def names_of(self, paths: tuple[str, ...]) -> list[str]:
        """Return the names in the project of these paths, and of where they lead."""
        spellings = [*paths, *map(os.path.realpath, paths)]
        names = dict.fromkeys(self.relative(path) for path in spellings)
        return [name for name in names if name.partition("/")[0] not in ("..", ".git")]

    def kit_file(self, relative: str) -> str:
        """Find a kit file: in this worktree, else in the main checkout, else in the plugin."""
        for root in (self.root, self.home):
            path = os.path.join(root, relative)
            if root == self.kit or os.path.exists(path):
                return path
        return os.path.join(self.kit, relative)

    def kit_folders(self) -> set[str]:
        """Return the kit's folders that have no fixed place in the working tree."""
        folders = {self.state, self.shared_state}
        if PLUGIN:
            folders.update(os.path.join(KIT_HOME, name) for name in _PLUGIN_FOLDERS)
        return folders

    def command(self, arguments: str) -> str:
        """Return a command line that calls the kit from any folder."""
        import shlex

        return f"{shlex.join(self.command_words())} {arguments}"

    def command_words(self, *arguments: str) -> list[str]:
        python = "python3"
        if os.name == "nt":  # where python3 is mostly the Store's stub
            from shutil import which

            python = "py" if which("py") else "python"
        elif os.path.isfile(file := f"{self.kit}/{_NOT_PYTHON3}"):
            with open(file, "rb") as opened:
                python = os.fsdecode(opened.readline()).strip() or python
        return [python, os.path.join(self.kit, ENTRY).replace(os.sep, "/"), *arguments]

    def roots(self) -> list[str]:
        """Return the project's root in every worktree, this one first."""
        tops = []
        if os.path.basename(self.common_dir) == ".git":
            tops.append(os.path.dirname(self.common_dir))
        for folder in self._linked_git_dirs():
            if dot_git := _read_pointer(os.path.join(folder, "gitdir")):
                tops.append(os.path.dirname(dot_git))
        return list(dict.fromkeys([self.root, self.home, *map(self._root_in, tops)]))


class Checkout:
    """A git worktree."""

    def __init__(self, top: str, git_dir: str) -> None:
        self.top = top
        self.git_dir = git_dir
        self.common_dir = _read_pointer(os.path.join(git_dir, "commondir")) or git_dir


def find_checkout(folder: str) -> Checkout | None:
    """Find the checkout around a folder, on the disk: starting git would double a hook's time."""
    for top in folder_and_parents(folder):
        git_dir = os.path.join(top, ".git")
        if not os.path.isdir(git_dir):
            git_dir = _read_pointer(git_dir)
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return Checkout(top, git_dir)
    return None


def _read_pointer(file: str) -> str:
    """Return the path that one of git's one-line files points to. Empty if there is no file."""
    try:
        with open(file, "rb") as opened:
            target = os.fsdecode(opened.readline()).removeprefix("gitdir:").strip()
    except OSError:
        return ""
    return os.path.realpath(os.path.join(os.path.dirname(file), target))


def absolute(cwd: str, name: str) -> str:
    """Join a name to a folder. On Windows, Git Bash writes C:/repo as /c/repo."""
    if os.sep != "/":
        start = name[:6].replace(os.sep, "/")
        drive = start[1:2]
        if start[:1] == "/" and drive.isalpha() and start[2:3] in ("", "/"):
            name = f"{drive.upper()}:/{name[3:]}"
        elif start[:4] in ("//?/", "//./") and start.endswith(":"):  # the form for long paths
            name = name[4:]
    return os.path.join(cwd, name)


def relative_path(path: str, folder: str) -> str:
    """Return a path from a folder, with forward slashes. It starts with .. if it is outside."""
    try:
        relative = os.path.relpath(path, folder)
    except ValueError:  # no way leads to another drive, or to a device such as nul
        relative = f"../{path}"
    return relative.replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def folder_and_parents(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def personal_folder() -> str:
    """Return where Claude Code keeps the person's own settings, for every project."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def private_folder(root: str) -> str:
    """Return where files for this machine go. A plugin keeps them out of the working tree."""
    if PLUGIN and (checkout := find_checkout(root)):
        return os.path.join(checkout.git_dir, "agent-starter")
    return _folder_without_git(root)


def _folder_without_git(root: str) -> str:
    """Return the kit's own folder for a project, where git's folder cannot be used."""
    if not PLUGIN:
        return os.path.join(root, PRIVATE)
    from zlib import crc32

    states = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    name = f"{os.path.basename(root)[:40]}-{crc32(os.fsencode(root)):08x}"
    return os.path.join(os.path.realpath(states), "agent-starter", name)


def session_folder(cwd: str) -> str:
    """Return where the client was started. Only hooks are told; commands look for state."""
    if folder := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.realpath(folder)
    start = os.path.realpath(cwd)
    checkout = find_checkout(start)
    for folder in folder_and_parents(start):
        if (checkout and folder == checkout.top) or os.path.isdir(_folder_without_git(folder)):
            return folder
    return start


def _default_home(cwd: str) -> str:
    if not PLUGIN:
        return KIT_HOME
    folder = session_folder(cwd)
    checkout = find_checkout(folder)
    if not checkout:
        return folder
    if os.path.basename(checkout.common_dir) == ".git":
        return os.path.dirname(checkout.common_dir)
    return checkout.top
