"""Commands that the repository's own kit carries out."""

import contextlib
import signal
import subprocess
import sys
from pathlib import Path

from agent_starter import git, json_text, layout, plugin_files
from agent_starter.errors import Problem

STOPPING_SECONDS = 8


def run(name: str, arguments: tuple[str, ...], summary: str) -> int:
    folder = Path.cwd()
    entry = _find_entry(folder)
    if entry is None and (location := git.locate(folder)):  # a worktree may use the main checkout's
        entry = _find_entry(location.common_dir.parent / location.prefix)
        entry = entry or _plugin_last_used(location)
    entry = entry or _installed_plugin()
    if entry is None:
        raise Problem(f"{summary} That needs a kit, and {folder} has none. Run agent-starter init.")
    with subprocess.Popen([sys.executable, "-I", "-S", entry, name, *arguments]) as kit:
        return _wait(kit)


def _wait(kit: "subprocess.Popen[bytes]") -> int:
    """Wait for the kit to end. It is never killed, since it has to stop what it started."""
    previous_handler = signal.signal(signal.SIGTERM, lambda *_: kit.terminate())
    try:
        return kit.wait()
    except KeyboardInterrupt:
        return _wait_after_interrupt(kit)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _wait_after_interrupt(kit: "subprocess.Popen[bytes]") -> int:
    """Ctrl-C at a terminal has reached the kit too. From an editor or a script it may not have."""
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # an impatient second one
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return kit.wait(STOPPING_SECONDS)
        kit.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            return kit.wait(STOPPING_SECONDS)
        kit.terminate()
        raise KeyboardInterrupt
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def _find_entry(start: Path) -> Path | None:
    """Return the kit.py of a folder, or of the nearest one above it that has a kit."""
    for folder in (start, *start.parents):
        if (folder / layout.ENTRY).is_file():
            return folder / layout.ENTRY
    return None


def _plugin_last_used(location: git.Location) -> Path | None:
    """Return the kit.py of the plugin that last ran in this repository, which notes its place."""
    try:
        record = json_text.parse((location.common_dir / "agent-starter/plugin.json").read_bytes())
        return _plugin_entry(record["folder"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _installed_plugin() -> Path | None:
    name = plugin_files.NAME
    try:
        listing = (layout.personal_folder() / "plugins/installed_plugins.json").read_bytes()
        installs = json_text.parse(listing)["plugins"][f"{name}@{name}"]
        return _plugin_entry(installs[0]["installPath"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _plugin_entry(folder: str) -> Path | None:
    if Path(folder, layout.PLUGIN_MARKER).is_file():
        return Path(folder, layout.ENTRY)
    return None
