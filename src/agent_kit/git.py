"""Calls to git, which may be missing or broken."""

from __future__ import annotations

import os

from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes

QUICK_SECONDS = 5


def run(
    folder: str,
    *args: str,
    feed: str = "",
    index: str = "",
    object_folder: str = "",
    seconds: float = 600,
    ok: tuple[int, ...] = (0,),
) -> str:
    """Run git and return what it prints. Raise KitError unless its exit status is in `ok`.

    `index` and `object_folder` are used instead of the user's own.
    """
    import subprocess  # slow to import, and most hooks never start git

    env = dict(os.environ)
    if index:
        env["GIT_INDEX_FILE"] = index
    if object_folder:
        env["GIT_OBJECT_DIRECTORY"] = object_folder
    try:
        process = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *args],
            cwd=folder,
            env=env,
            input=os.fsencode(feed),
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise KitError(f"git could not be run: {error}") from None
    if process.returncode not in ok:
        output = os.fsdecode(process.stderr or process.stdout).strip()
        raise KitError(f"git says: {output[-600:]}")
    return os.fsdecode(process.stdout)


def ask(folder: str, *args: str) -> str | None:
    """Run a quick query and return what it prints. None if git cannot answer."""
    try:
        return run(folder, *args, seconds=QUICK_SECONDS)
    except KitError:
        return None


def ask_line(folder: str, *args: str) -> str:
    """Run a quick query whose answer is one line. Empty if git cannot answer."""
    return (ask(folder, *args) or "").strip()


def resolve(folder: str, name: str) -> str:
    """Return the id of a commit such as HEAD. Empty if there is none of that name."""
    return ask_line(folder, "rev-parse", "--verify", "--quiet", name)


def contents(folder: str, names: list[str], limit: int) -> list[str]:
    """Return the text of each object, such as HEAD:./a.py. Empty where there is none."""
    return [(data or b"")[:limit].decode(errors="replace") for data in objects(folder, names)]


def objects(folder: str, names: list[str]) -> list[bytes | None]:
    """Return the bytes of each object. None where there is none."""
    request = ""
    for name in names:
        if name and "\n" not in name:
            request += f"{name}\n"
        else:
            request += "none:\n"
    output = os.fsencode(run(folder, "cat-file", "--batch", feed=request))
    bodies: list[bytes | None] = []
    offset = 0
    for _ in names:
        # Each object has a header line that ends in its size, or else in "missing".
        start = output.index(b"\n", offset) + 1
        size = output[offset : start - 1].rpartition(b" ")[2]
        if size.isdigit():
            bodies.append(output[start : start + int(size)])
            offset = start + int(size) + 1
        else:
            bodies.append(None)
            offset = start
    return bodies


def paths(folder: str, command: str, *args: str) -> list[str] | None:
    """Return the paths that a listing command prints. None if git cannot answer."""
    listing = ask(folder, command, "-z", *args)
    if listing is None:
        return None
    return listing.split("\0")[:-1]


def ignored(folder: str, names: list[str], unless_tracked: bool = False) -> set[str] | None:
    """Return the paths that an ignore rule covers. None if git cannot answer."""
    feed = "".join(f"./{name}\0" for name in names)  # a bare leading colon would be magic
    options = ["-z", "--stdin"]
    if not unless_tracked:
        options.append("--no-index")
    try:
        listing = run(folder, "check-ignore", *options, feed=feed, seconds=QUICK_SECONDS, ok=(0, 1))
    except KitError:
        return None
    return {name.removeprefix("./") for name in listing.split("\0")[:-1]}


def copy_index(git_dir: str, destination: str) -> None:
    """Copy the user's index, so that git can work on the copy and leave theirs alone."""
    index = os.path.join(git_dir, "index")
    if data := read_bytes(index):
        modified = os.stat(index).st_mtime_ns
        write_bytes(destination, data)
        # git rereads files that are as new as the index, so the copy must not look newer.
        os.utime(destination, ns=(modified, modified))
