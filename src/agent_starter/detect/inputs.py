"""Tell whether `data/` holds inputs. In most repositories it holds source or outputs instead."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from agent_starter import layout
from agent_starter.detect.source_files import is_code
from agent_starter.detect.tree import ROOT, Tree, join

_FOLDER = layout.DEFAULT_PROTECTED.rstrip("/")
_MAX_FILES = 2000  # that are looked at, in data/ and in the code
_MAX_LINE = 300  # characters; a minified file is one line
_RECORDS = re.compile(
    r"""(?ix) .+ \. (?:
        [ct]sv | xls[xm]? | ods | parquet | feather | arrow | avro | jsonl | ndjson | pdf | docx?
        | eml | mbox | wav | mp[34] | flac | jpe?g | tiff? | h(?:df)?5 | np[yz] | nc | mat | sav
        | dta | rds | geojson | shp | fast[aq] | zip
    ) (?: \.gz )?"""
)
# These are as often a program's own tables and pages, which developers edit.
_RECORDS_OR_SOURCE = re.compile(r"(?i).+\.(?:json|txt|xml|dat)")
_EDITS_ITS_DATA = ("package.json", "hugo.toml", "hugo.yaml", "config.toml", "meson.build")
_OUTPUT = re.compile(
    r"""(?ix) \. (?: db | sqlite3? | log | pid | pkl | pickle | rdb ) $
    | (?<![a-z]) (?:
        out(?:put)?s? | results? | reports? | exports? | caches? | te?mp | logs? | uploads
        | generated | processed | interim | derived | build
    ) (?![a-z])"""
)
_INPUT_FOLDERS = ("raw", "input", "inputs", "external", "original")
_NAMES_FOLDER = rf"""(?:(?<![\w/-])(?:\./)?{_FOLDER}/|["']{_FOLDER}["']\s*[,/)])"""
# What comes before the folder's name in a line that writes there, or else after it.
_WRITES = re.compile(
    rf"""(?ix) (?:
        (?: write | \.to_[a-z]+ | \bsave | \.Create | mkdir | makedirs ) \w* [(\s] [^"'`]* ["'`]?
        | \s (?: >>? | -o ) \s* | (?<![a-z]) (?: out(?:put)? | dest ) \w* \s* = .*
    ) {_NAMES_FOLDER}
    | {_NAMES_FOLDER} .* (?: ,\s* (?:mode=)? ["'][wax]b?\+?["'] | \)\.(?:write|mkdir) )"""
)


def protected_paths(tree: Tree, *, has_code: bool) -> list[str]:
    if not has_code:
        return [layout.DEFAULT_PROTECTED]
    paths = list(islice(_files_in(tree.root / _FOLDER), _MAX_FILES))
    if not paths:
        return []
    writes = _writing_lines(tree)
    if not writes and _are_inputs(tree, paths):
        return [layout.DEFAULT_PROTECTED]
    protected = []
    for name in _INPUT_FOLDERS:
        inside = [path for path in paths if path.startswith(f"{name}/")]
        is_written = any(re.search(rf"\b{name}\b", line) for line in writes)
        if not is_written and _are_inputs(tree, inside):
            protected.append(f"{_FOLDER}/{name}/")
    return protected


def _files_in(folder: Path) -> Iterator[str]:
    """Ignored files count too: inputs are often too large or too private for git."""
    for top, subfolders, names in os.walk(folder):
        subfolders.sort()
        for name in names:
            yield Path(top, name).relative_to(folder).as_posix()


def _are_inputs(tree: Tree, paths: list[str]) -> bool:
    if any(is_code(path.rpartition("/")[2]) or _OUTPUT.search(path) for path in paths):
        return False
    if any(map(_RECORDS.fullmatch, paths)):
        return True
    edits_its_data = any(tree.exists(ROOT, name) for name in _EDITS_ITS_DATA)
    return not edits_its_data and any(map(_RECORDS_OR_SOURCE.fullmatch, paths))


def _writing_lines(tree: Tree) -> list[str]:
    """Return the lines of the project's code that seem to write into the folder."""
    files = (
        join(folder, name)
        for folder, names in tree.names_by_folder.items()
        for name in names
        if is_code(name) and not re.search(r"(?i)test|spec", f"{folder}/{name}")
    )
    lines: list[str] = []
    for file in islice(files, _MAX_FILES):
        source = tree.read(ROOT, file).splitlines()
        lines += [line[:_MAX_LINE] for line in source if _FOLDER in line]
    return [line for line in lines if _WRITES.search(line)]
