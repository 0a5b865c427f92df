"""Find source whose tests load an older build of it, such as a dist/ that was not made again."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit import git, source
from agent_kit.files import read_text
from agent_kit.journal.coverage import parents
from agent_kit.project import Project
from agent_kit.testing import test_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_OUTPUT_NAMES = ("dist", "build", "lib", "out")
_TO_PARENT = r"""["'](?:\.\.?/)*"""


def describe(project: Project, files: Iterable[str]) -> dict[str, str]:
    """Return a sentence for each of the files that no test can have seen as it is."""
    sentences = {}
    built_at: dict[str, float] = {}
    for file in files:
        is_source = test_files.language_of(file) and not test_files.belongs_to_tests(file)
        if not is_source or test_files.is_config(file) or not os.path.isfile(project.path(file)):
            continue
        for output in outputs_beside(project, file):
            if output not in built_at:
                built_at[output] = _time_if_loaded(project, output)
            if 0 < built_at[output] < os.path.getmtime(project.path(file)):
                sentences[file] = (
                    f"The tests load {output}/, which is older than {file}. Build it again."
                )
    return sentences


def older_than_their_source(project: Project) -> list[str]:
    """List the ignored output folders that may be out of date, whether or not a test loads them."""
    by_folder: dict[str, list[str]] = {}
    for file in source.files(project.root):
        package, marker, _ = f"/{file}".partition("/src/")
        if marker:
            by_folder.setdefault(f"{package}/src".lstrip("/"), []).append(file)
    stale = []
    for folder, files in by_folder.items():
        for output in _outputs_of(project, [folder]):
            paths = filter(os.path.isfile, map(project.path, files))
            if 0 < _time_if_ignored(project, output) < max(map(os.path.getmtime, paths), default=0):
                stale.append(output)
    return stale


def outputs_beside(project: Project, file: str) -> list[str]:
    """List the output folders beside the `src` that has a file."""
    sources = [folder for folder in parents(file) if posixpath.basename(folder) == "src"]
    return _outputs_of(project, sources)


def _outputs_of(project: Project, sources: list[str]) -> list[str]:
    names = [folder.removesuffix("src") + name for folder in sources for name in _OUTPUT_NAMES]
    return [name for name in names if os.path.isdir(project.path(name))]


def _time_if_loaded(project: Project, output: str) -> float:
    """Return when an ignored output was last written. 0 if no test is seen to import it."""
    built_at = _time_if_ignored(project, output)
    if not built_at:
        return 0
    package, name = posixpath.split(output)
    root = project.path(package)
    imports = [rf"{_TO_PARENT}\.\.?/{name}[/\"']"]
    if re.search(rf'"main"\s*:\s*"(?:\./)?{name}/', read_text(f"{root}/package.json")):
        imports.append(rf"""(?:require\(|from\s+){_TO_PARENT}\.\./?["']""")
    tests = test_files.tests_among(source.files(root))
    if not any(re.search("|".join(imports), read_text(f"{root}/{test}")) for test in tests):
        return 0
    return built_at


def _time_if_ignored(project: Project, output: str) -> float:
    if not git.ignored(project.root, [output]):
        return 0
    walk = os.walk(project.path(output))
    paths = [os.path.join(folder, file) for folder, _, files in walk for file in files]
    return max((os.lstat(path).st_mtime for path in paths), default=0)
