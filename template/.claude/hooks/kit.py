# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
# ruff: noqa: PGH004, RUF100
"""Starts the kit, whose source is agent_kit/bundle.txt. Run it with --help to see what it can do.

`agent-starter update` replaces this file and the bundle together. An edit holds updates back.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any
else:
    ModuleSpec = type(os.__spec__)  # importing importlib would slow every hook

HOOKS = os.path.dirname(os.path.abspath(__file__))


class Bundle:
    """Imports agent_kit from the bundle, and caches each module once it is compiled."""

    def __init__(self) -> None:
        self.path = f"{HOOKS}/agent_kit/bundle.txt"
        status = os.stat(self.path)
        self.stamp = (status.st_size, status.st_mtime_ns)
        self.files: dict[str, str] = {}

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name.partition(".")[0] != "agent_kit":
            return None
        found = self.load(name)
        if found is None:
            return None
        loader: Any = self
        file, code = found
        is_package = file.endswith("/__init__.py")
        spec = ModuleSpec(name, loader, origin=f"{HOOKS}/{file}", is_package=is_package)
        spec.has_location = True
        spec.loader_state = code
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        spec: Any = module.__spec__
        exec(spec.loader_state, vars(module))  # nosec

    def get_source(self, name: str) -> str:
        """Give a traceback the lines of a module."""
        file = self.find(name)
        return self.files.get(file, "")

    def get_data(self, path: str) -> bytes:
        return bytes(self.load(path.removeprefix(f"{HOOKS}/"))[1])

    def find(self, name: str) -> str:
        """Return the bundled file for a module's name or a data file's path. Empty if none."""
        if not self.files:
            with open(self.path, encoding="utf-8") as bundle:
                text = bundle.read()
            if "\n<<<<<<< " in f"\n{text}":
                raise ImportError("bundle.txt has merge conflicts; agent-starter update heals them")
            for section in text.split("\n==> ")[1:]:
                file, _, content = section.partition(" <==\n")
                self.files[file] = content
        stem = name.replace(".", "/")
        for file in (name, f"{stem}.py", f"{stem}/__init__.py"):
            if file in self.files:
                return file
        return ""

    def load(self, name: str) -> "Any":
        """Return a file's name, with its code if it is Python and otherwise its bytes."""
        cache = f"{HOOKS}/agent_kit/__pycache__/{name.replace('/', '.')}.{sys.hexversion:x}"
        try:
            with open(cache, "rb") as cached:
                stamp, found = marshal.loads(cached.read())  # nosec
            if stamp == self.stamp:
                return found
        except (OSError, EOFError, ValueError, TypeError):
            pass
        file = self.find(name)
        if not file:
            return None
        content: Any = self.files[file].encode()
        if file.endswith(".py"):
            content = compile(content, file, "exec", dont_inherit=True, optimize=0)
        try:
            os.makedirs(os.path.dirname(cache), exist_ok=True)
            with open(f"{cache}.{os.getpid()}", "wb") as draft:
                marshal.dump((self.stamp, (file, content)), draft)
            os.replace(draft.name, cache)
        except OSError:
            pass  # a read-only checkout compiles each time
        return file, content


def report_broken(error: Exception) -> None:
    """Say that the runtime cannot start. The client would run a write unchecked, so stop that."""
    import json
    import re

    message = f"agent-starter: the kit is broken ({error}). Run: agent-starter doctor"
    if sys.argv[1:2] != ["hook"]:
        sys.exit(f"{message}, or get .claude/hooks back from git.")
    payload = sys.stdin.buffer.read()
    only_reads = re.search(rb'"tool_name": *"(Read|Grep|AskUserQuestion)"', payload)
    reply: dict[str, object] = {"systemMessage": message}
    if b'"PreToolUse"' in payload and not only_reads:
        reply["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            # Only the default client is known to put a question to the person.
            "permissionDecision": "deny" if sys.argv[2:] else "ask",
            "permissionDecisionReason": message,
        }
    print(json.dumps(reply))


if __name__ == "__main__":
    try:
        sys.meta_path.insert(0, Bundle())
        from agent_kit.cli import main

        main()
    except Exception as error:
        report_broken(error)
