"""Import agent_kit from bundle.txt, and cache each module once it is compiled.

kit.py runs this by hand, before anything of agent_kit can be imported. The bundle is a header,
and then each file under a line `==> PATH <==`.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

else:
    ModuleSpec = type(os.__spec__)  # importing importlib would slow every hook


class BundleImporter:
    """Both a finder and a loader, in the terms of importlib."""

    def __init__(self, folder: str, stamp: "tuple[int, int]") -> None:
        self.folder = folder
        self.hooks_folder = os.path.dirname(folder)
        self.stamp = stamp
        self._files: dict[str, str] = {}

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name.partition(".")[0] != "agent_kit":
            return None
        loaded = self.load(name)
        if loaded is None:
            return None
        file, code = loaded
        loader: Any = self
        origin = f"{self.hooks_folder}/{file}"  # where it would be if the bundle were unpacked
        is_package = file.endswith("/__init__.py")
        return ModuleSpec(name, loader, origin=origin, loader_state=code, is_package=is_package)

    def create_module(self, spec: ModuleSpec) -> None:
        return None  # the default module will do

    def exec_module(self, module: "ModuleType") -> None:
        spec: Any = module.__spec__
        module.__file__ = spec.origin
        exec(spec.loader_state, vars(module))

    def get_source(self, name: str) -> str:
        """Give a traceback the lines of a module."""
        return self.files().get(self._file_of(name), "")

    def get_data(self, path: str) -> bytes:
        _, content = self.load(path.removeprefix(f"{self.hooks_folder}/"))
        return bytes(content)

    def files(self) -> "dict[str, str]":
        """Return the text of every bundled file, by its path."""
        if self._files:
            return self._files
        with open(f"{self.folder}/bundle.txt", encoding="utf-8") as bundle:
            text = bundle.read()
        if "\n<<<<<<< " in f"\n{text}":
            raise ImportError("bundle.txt has merge conflicts; agent-starter update heals them")
        for section in text.split("\n==> ")[1:]:
            file, _, content = section.partition(" <==\n")
            self._files[file] = content
        return self._files

    def load(self, name: str) -> "Any":
        """Return a module's file and code, or a data file's path and bytes, or else None."""
        cache = f"{self.folder}/__pycache__/{name.replace('/', '.')}.{sys.hexversion}"
        try:
            with open(cache, "rb", buffering=0) as cached:
                return marshal.loads(cached.read())[self.stamp]
        except (OSError, EOFError, ValueError, TypeError, LookupError):
            pass  # it is missing, damaged or out of date
        file = self._file_of(name)
        if not file:
            return None
        text = self.files()[file]
        content = _compile(file, text) if file.endswith(".py") else text.encode()
        _save(cache, marshal.dumps({self.stamp: (file, content)}))
        return file, content

    def _file_of(self, name: str) -> str:
        stem = name.replace(".", "/")
        for file in (name, f"{stem}.py", f"{stem}/__init__.py"):
            if file in self.files():
                return file
        return ""


def _compile(file: str, text: str) -> "CodeType":
    """Compile a module under its path in the source, so that a traceback gives the real line.

    What only the type checker needs is left out, since every hook would pay to load it.
    """
    import __future__

    text = text.replace("\nfrom __future__ import annotations\n", "\n\n")
    text = text.replace("\nif TYPE_CHECKING:\n", "\nif False:\n")
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(text, file, "exec", flags, dont_inherit=True, optimize=0)
    return code


def _save(path: str, data: bytes) -> None:
    draft = f"{path}.{os.getpid()}"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:  # a read-only checkout compiles each time
        if os.path.exists(draft):
            os.remove(draft)


def install(folder: str, stamp: "tuple[int, int]") -> None:
    """`stamp` is the bundle's size and time, which a cached file has to match."""
    importer = BundleImporter(folder, stamp)
    sys.meta_path.insert(0, importer)
    importer.load("agent_kit.importer")  # so that kit.py finds it compiled next time
