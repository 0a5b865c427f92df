"""Find the processes that one has started, and the ports that they listen on.

Linux has both in /proc, and elsewhere ps and lsof are asked. Where neither works, nothing is found.
"""

from __future__ import annotations

import contextlib
import os
import re
import subprocess

_LISTENING = "0A"  # a socket's state in /proc/net/tcp


def descendants(pid: int) -> list[int]:
    """Return a process's children, and theirs, including those in a process group of their own."""
    children: dict[int, list[int]] = {}
    for child, parent in _parents().items():
        children.setdefault(parent, []).append(child)
    family = children.pop(pid, [])
    for member in family:  # it grows as it is read
        family.extend(children.pop(member, []))
    return family


def listening_ports(pids: list[int]) -> list[int]:
    if not _has_proc():
        selection = ",".join(map(str, pids))
        listing = _output_of("lsof", "-nP", "-a", "-p", selection, "-iTCP", "-sTCP:LISTEN", "-Fn")
        return sorted({int(port) for port in re.findall(r"(?m)^n.*:(\d+)$", listing)})
    open_files = {name for pid in pids for name in _open_files(pid)}
    ports = set()
    for line in (_read("/proc/net/tcp") + _read("/proc/net/tcp6")).splitlines():
        columns = line.split()
        if columns[3] == _LISTENING and f"socket:[{columns[9]}]" in open_files:
            ports.add(int(columns[1].rpartition(":")[2], 16))
    return sorted(ports)


def _has_proc() -> bool:
    return os.path.exists("/proc/self/stat")


def _parents() -> dict[int, int]:
    """Return the parent of each process."""
    if not _has_proc():
        listing = _output_of("ps", "-A", "-o", "pid=", "-o", "ppid=")
        return {int(pid): int(parent) for pid, parent in re.findall(r"(\d+) +(\d+)", listing)}
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        after_program_name = _read(f"/proc/{name}/stat").rpartition(")")[2].split()
        if after_program_name:
            parents[int(name)] = int(after_program_name[1])
    return parents


def _open_files(pid: int) -> list[str]:
    names = []
    with contextlib.suppress(OSError):  # it has ended
        for entry in list(os.scandir(f"/proc/{pid}/fd")):
            with contextlib.suppress(OSError):
                names.append(os.readlink(entry.path))
    return names


def _read(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _output_of(*command: str) -> str:
    try:
        finished = subprocess.run(command, capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return finished.stdout.decode(errors="replace")
