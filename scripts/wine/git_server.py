"""Run the host's git for git_client.c, on loopback inside python.sh's network namespace."""

import fcntl
import os
import re
import socket
import socketserver
import struct
import subprocess
from pathlib import Path

PORT = 47811
PREFIX = os.environ["WINEPREFIX"]
DRIVES = {letter: os.path.realpath(f"{PREFIX}/dosdevices/{letter}:") for letter in "cd"}
PRINTS_CONTENT = {"cat-file", "show", "archive", "merge-file"}
SET_INTERFACE_FLAGS, UP_AND_RUNNING = 0x8914, 0x41


def to_host(word: str) -> str:
    path = re.fullmatch(r"(--?[\w-]+=|)([cCdDzZ]):([\\/].*)", word, re.DOTALL)
    if not path:
        return word
    return path[1] + DRIVES.get(path[2].lower(), "") + path[3].replace("\\", "/")


def to_windows(output: bytes) -> bytes:
    for letter, folder in DRIVES.items():
        output = output.replace(folder.encode(), f"{letter.upper()}:".encode())
    return output


def translate_alternates(objects: Path) -> None:
    """Rewrite the list of folders that git borrows objects from, and the lists in those."""
    file = objects / "info/alternates"
    if not file.exists():
        return
    as_written = file.read_text().splitlines()
    folders = [to_host(line) for line in as_written]
    if folders != as_written:
        file.write_text("".join(f"{folder}\n" for folder in folders))
    for folder in folders:
        translate_alternates(objects / folder)


def reads_input(arguments: list[str]) -> bool:
    return any(re.fullmatch(r"-|apply|--(stdin|batch|index-info).*|.*=-", w) for w in arguments)


class Call(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def receive(self) -> bytes:
        return self.rfile.read(struct.unpack("i", self.rfile.read(4))[0])

    def receive_text(self) -> str:
        return self.receive().decode("utf-16-le")

    def send(self, data: bytes) -> None:
        self.wfile.write(struct.pack("i", len(data)) + data)

    def handle(self) -> None:
        cwd = to_host(self.receive_text())
        count = struct.unpack("i", self.receive())[0]
        arguments = [to_host(self.receive_text()) for _ in range(count)]
        env = {name: os.environ[name] for name in ("PATH", "HOME")}
        env["GIT_CONFIG_GLOBAL"] = f"{PREFIX}/gitconfig"
        env["GIT_CEILING_DIRECTORIES"] = os.path.dirname(PREFIX)  # which is inside this checkout
        for setting in iter(self.receive_text, ""):
            name, _, value = setting.partition("=")
            env[name] = to_host(value)
        translate_alternates(Path(cwd, env.get("GIT_OBJECT_DIRECTORY", ".git/objects")))
        self.send(b"y" if reads_input(arguments) else b"")
        feed = b"".join(iter(self.receive, b""))
        done = subprocess.run(
            ["git", *arguments], cwd=cwd, env=env, input=feed, capture_output=True
        )
        self.send(done.stdout if PRINTS_CONTENT & set(arguments) else to_windows(done.stdout))
        self.send(to_windows(done.stderr))
        self.send(struct.pack("i", done.returncode))


if __name__ == "__main__":
    # A new namespace starts with loopback down.
    fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", UP_AND_RUNNING))
    socketserver.ThreadingTCPServer(("127.0.0.1", PORT), Call).serve_forever()
