"""Where things are: the project's root, its other worktrees, and the kit's state."""

from __future__ import annotations

import os

ENTRY = ".claude/hooks/kit.py"
POLICY = ".claude/guard.json"
LOCKS = ".claude/test-locks.json"
SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
AGREEMENTS = (".claude/rules/agent-starter.md", "CLAUDE.md")  # it is the first that exists
PRIVATE = ".claude/agent-starter.local"

# The folder that holds the .claude of the kit that is running.
HOME = os.path.realpath(os.path.normpath(os.path.join(os.path.abspath(__file__), "../../../..")))
# In a plugin that folder is no project: the kit serves whichever one the session is in.
MARKER = ".claude/hooks/agent_kit/as-plugin"
PLUGIN = os.path.exists(f"{HOME}/{MARKER}")
WIRING = (*SETTINGS, f"{HOME}/hooks/hooks.json") if PLUGIN else SETTINGS
_PLUGIN_PARTS = (".claude", ".claude-plugin", "hooks", "skills", "agents") if PLUGIN else ()


class Project:
    """The project as seen from `cwd`: in a linked worktree, that worktree's copy of it."""

    def __init__(self, cwd: str, home: str = "") -> None:
        home = home or (_main_root(session_folder(cwd)) if PLUGIN else HOME)
        self.home = self.root = home
        self.kit = HOME if PLUGIN else home
        top, self.git_dir, self.common_dir = _checkout(home)
        self.prefix = os.path.relpath(home, top) if top else "."
        if top and cwd != home:
            there, git_dir, common_dir = _checkout(os.path.realpath(cwd))
            if common_dir == self.common_dir:
                self.root, self.git_dir = self._within(there), git_dir
        private = _outside(home) if PLUGIN else os.path.join(home, PRIVATE)
        self.state = self.shared_state = os.path.join(private, "state")
        if top:
            name = "agent-starter" if self.prefix == "." else f"agent-starter/in/{self.prefix}"
            # State that began before `git init` stays where it is.
            if not os.path.isdir(self.state):
                self.shared_state = os.path.join(self.common_dir, name)
            linked = self.git_dir != self.common_dir
            self.state = os.path.join(self.git_dir, name) if linked else self.shared_state

    def shared(self) -> Project:
        """The same project, with the state that all its worktrees share."""
        twin = object.__new__(Project)
        vars(twin).update(vars(self), state=self.shared_state)
        return twin

    def has_critique(self) -> bool:
        return os.path.exists(os.path.join(self.state, "critique.json"))

    def has_workflow(self) -> bool:
        return os.path.exists(os.path.join(self.shared_state, "flow.json"))

    def may_run_code(self) -> bool:
        """A plugin meets fresh clones too, so its hooks run tests and formatters only if asked."""
        policies = (os.path.join(root, POLICY) for root in (self.root, self.home))
        return not PLUGIN or self.has_workflow() or any(map(os.path.exists, policies))

    def path(self, relative: str) -> str:
        return os.path.join(self.root, relative)

    def relative(self, path: str) -> str:
        """A path from the root, with forward slashes. It starts with .. if it is outside."""
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.join(os.path.realpath(folder), name)
        return os.path.relpath(real, self.root).replace(os.sep, "/")

    def kit_file(self, relative: str) -> str:
        """A worktree that lacks the file uses the main checkout's, and that the plugin's."""
        for root in (self.root, self.home):
            own = os.path.join(root, relative)
            if root == self.kit or os.path.exists(own):
                return own
        return os.path.join(self.kit, relative)

    def kit_folders(self) -> set[str]:
        """The kit's folders that have no fixed place in the working tree."""
        parts = (os.path.join(HOME, name) for name in _PLUGIN_PARTS)
        return {self.state, self.shared_state, *parts}

    def command(self, arguments: str) -> str:
        """How to call the kit from any folder."""
        import shlex

        python = "python3"
        if os.name == "nt":  # where python3 is mostly the Store's stub
            from shutil import which

            python = "py" if which("py") else "python"
        entry = os.path.join(self.kit, ENTRY).replace(os.sep, "/")
        return f"{python} {shlex.quote(entry)} {arguments}"

    def roots(self) -> list[str]:
        """The project's root in every worktree, this one first."""
        tops = []
        if os.path.basename(self.common_dir) == ".git":
            tops.append(os.path.dirname(self.common_dir))
        linked = os.path.join(self.common_dir, "worktrees")
        for name in os.listdir(linked) if self.common_dir and os.path.isdir(linked) else ():
            if dot_git := _pointer(os.path.join(linked, name, "gitdir")):
                tops.append(os.path.dirname(dot_git))
        return list(dict.fromkeys([self.root, self.home, *map(self._within, tops)]))

    def _within(self, top: str) -> str:
        return os.path.normpath(os.path.join(top, self.prefix))


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def above(folder: str) -> list[str]:
    """A folder, and then each one that holds it."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *above(parent)]


def private_folder(root: str) -> str:
    """Where files for this machine go. A plugin keeps them out of the working tree."""
    if not PLUGIN:
        return os.path.join(root, PRIVATE)
    git_dir = _checkout(root)[1]
    return os.path.join(git_dir, "agent-starter") if git_dir else _outside(root)


def session_folder(cwd: str) -> str:
    """Where the client was started. Only hooks are told, so a command goes by where state is."""
    if told := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.realpath(told)
    folders = above(os.path.realpath(cwd))
    top = _checkout(folders[0])[0]
    return next((at for at in folders if at == top or os.path.isdir(_outside(at))), folders[0])


def _main_root(folder: str) -> str:
    top, _, common_dir = _checkout(folder)
    return os.path.dirname(common_dir) if os.path.basename(common_dir) == ".git" else top or folder


def _outside(root: str) -> str:
    """The plugin's folder for a project that has no git folder."""
    from zlib import crc32

    states = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    name = f"{os.path.basename(root)[:40]}-{crc32(os.fsencode(root)):08x}"
    return os.path.join(os.path.realpath(states), "agent-starter", name)


def _checkout(folder: str) -> tuple[str, str, str]:
    """The top of the checkout around `folder`, its git folder and the one all worktrees share.

    Read from the disk, because starting git would cost as much as the rest of a hook.
    """
    while True:
        dot_git = os.path.join(folder, ".git")
        git_dir = dot_git if os.path.isdir(dot_git) else _pointer(dot_git)
        if git_dir and os.path.exists(os.path.join(git_dir, "HEAD")):
            return folder, git_dir, _pointer(os.path.join(git_dir, "commondir")) or git_dir
        if folder == os.path.dirname(folder):
            return "", "", ""
        folder = os.path.dirname(folder)


def _pointer(file: str) -> str:
    """The path that one of git's one-line files points to."""
    try:
        with open(file, "rb") as opened:
            target = os.fsdecode(opened.readline()).removeprefix("gitdir:").strip()
    except OSError:
        return ""
    return os.path.realpath(os.path.join(os.path.dirname(file), target))
