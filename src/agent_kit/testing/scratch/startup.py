"""Write out the code that Python and Node run first in a copy, and read what it has recorded."""

from __future__ import annotations

import importlib.util
import json
import os
import zlib

from agent_kit.files import read_bytes, write_bytes
from agent_kit.testing.scratch.places import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.abc import ResourceLoader
    from typing import Any

    __loader__: ResourceLoader

_SITECUSTOMIZE = """\
import os, sys
if sys.version_info >= (3, 7):
    __import__({module!a}).run_as_sitecustomize(os.path.dirname(__file__))
"""


class Startup:
    """The start-up code for one copy, in a folder of its own."""

    def __init__(self, places: Places, folder: str) -> None:
        self._places = places
        self._folder = folder
        self._leaks_file = os.path.join(folder, "leaks")
        # A project's tests may make copies of their own.
        self.module = f"_agent_starter_{zlib.crc32(os.fsencode(folder)):08x}"
        os.makedirs(folder, exist_ok=True)

    def write_python_module(self, folder: str) -> None:
        settings = (
            f"PLACES = {self._places.pairs()!a}\n"
            f"SHARED = {self._places.shared!a}\n"
            f"LEAKS_FILE = {self._leaks_file!a}\n"
        )
        path = os.path.join(folder, f"{self.module}.py")
        write_bytes(path, (_python_source() + settings).encode())

    def add_for_python(self, env: dict[str, str]) -> None:
        self.write_python_module(self._folder)
        text = _SITECUSTOMIZE.format(module=self.module)
        write_bytes(os.path.join(self._folder, "sitecustomize.py"), text.encode())
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [self._folder, env.get("PYTHONPATH")]))

    def add_for_node(self, env: dict[str, str]) -> None:
        path = os.path.join(self._folder, "startup.cjs")
        call = f"install({json.dumps(self._places.pairs())});\n"
        source = __loader__.get_data(f"{os.path.dirname(__file__)}/node_startup.js")
        write_bytes(path, source + call.encode())
        option = f"--require {json.dumps(path, ensure_ascii=False)}"
        env["NODE_OPTIONS"] = f"{option} {env.get('NODE_OPTIONS', '')}".strip()

    def leaks(self) -> list[str]:
        """List the real files that were loaded."""
        return sorted(set(os.fsdecode(read_bytes(self._leaks_file) or b"").splitlines()))


def _python_source() -> str:
    name = "agent_kit.testing.scratch.python_startup"
    spec: Any = importlib.util.find_spec(name)
    return str(spec.loader.get_source(name))
