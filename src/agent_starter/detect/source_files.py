"""Tell source code from data and documents."""

import os
import re
from pathlib import Path

# SQL, JSON and saved web pages are left out: a stakeholder's data comes in those too.
_CODE_FILE = re.compile(
    r"""(?ix) .+ \. (?:
        py[iwx]? | ipynb | [cm]?[jt]sx? | vue | svelte | astro | s?css | go | rs | zig | nim
        | [ch] | [ch]pp | [ch]xx | cc | hh | cu | mm? | swift | dart | java | kts? | scala
        | groovy | gradle | clj[cs]? | cs | fsx? | vb | sln | (?:cs|fs|vb)proj | rb | php | p[lm]
        | lua | r | rmd | jl | exs? | erl | elm | gleam | hs | mli? | lisp | scm | rkt | f90
        | cob | cbl | pas | asm | sol | tf | nix | (?:ba|z|fi)?sh | psm?1 | bat | cmd
    )
    | (?:GNU)?Makefile | Dockerfile | Gemfile | Rakefile | CMakeLists\.txt | index\.html
    | package\.json | composer\.json | pyproject\.toml | Cargo\.toml | go\.mod | pom\.xml"""
)


def is_code(name: str) -> bool:
    return _CODE_FILE.fullmatch(name) is not None


def has_code(folder: Path) -> bool:
    """Look for source files and inner repositories. Hidden folders are tools', as the kit is."""
    for top, subfolders, names in os.walk(folder):
        if top != str(folder) and (".git" in subfolders or ".git" in names):
            return True
        if any(is_code(name) or _is_script(Path(top, name)) for name in names):
            return True
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
    return False


def _is_script(file: Path) -> bool:
    if "." in file.name or not os.path.isfile(file):
        return False
    try:
        with file.open("rb") as stream:
            return stream.read(2) == b"#!"
    except OSError:
        return False
