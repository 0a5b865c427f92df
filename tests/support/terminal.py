"""Run a command as a person at a terminal would."""

import contextlib
import os
import pty
import subprocess

from support import CLI


def at_terminal(project, *args, answer="y", status=0):
    ours, theirs = pty.openpty()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    child = subprocess.Popen([CLI, *args], cwd=project.path, env=project.env, **ends)
    os.close(theirs)
    os.write(ours, f"{answer}\n".encode())
    output = b""
    with contextlib.suppress(OSError):  # how Linux ends a terminal's output
        while chunk := os.read(ours, 4096):
            output += chunk
    os.close(ours)
    assert child.wait() == status and b"Traceback" not in output, output
    return output.decode().replace("\r\n", "\n")
