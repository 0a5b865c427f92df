"""What `uv run` needs to be told, for pytest to be installed."""

import re
from fnmatch import fnmatchcase

from agent_starter.detect import toml_text
from agent_starter.detect.tree import Tree, join


def pytest_options(tree: Tree, folder: str) -> str:
    """Return the options that bring pytest in, each after a space."""
    manifest = tree.read(folder, "pyproject.toml")
    if _installs_pytest(manifest):
        return ""
    if option := _option_for_pytest(manifest):
        return option
    globs = toml_text.arrays(manifest, "tool.uv.workspace").get("members", [])
    for member in tree.folders_with("pyproject.toml"):
        if any(fnmatchcase(member, join(folder, glob)) for glob in globs):
            member_manifest = tree.read(member, "pyproject.toml")
            if _installs_pytest(member_manifest):
                return " --all-packages"
            if option := _option_for_pytest(member_manifest):
                return f" --all-packages{option}"
    return ""


def _installs_pytest(manifest: str) -> bool:
    groups = toml_text.arrays(manifest, "dependency-groups")
    settings = toml_text.arrays(manifest, "tool.uv")
    installed = toml_text.arrays(manifest, "project").get("dependencies", [])
    installed += settings.get("dev-dependencies", [])
    installed += settings.get("default-groups", ["dev"])
    if re.search(r"""default-groups\s*=\s*["']all""", manifest):
        installed += groups
    for name in installed:  # which grows, as one group includes another
        installed += groups.pop(name, [])
    return _has_pytest(installed)


def _option_for_pytest(manifest: str) -> str:
    for option, table in (
        ("--group", "dependency-groups"),
        ("--extra", "project.optional-dependencies"),
    ):
        lists = toml_text.arrays(manifest, table)
        names = [name for name in lists if _has_pytest(lists[name])]
        if names:
            return f" {option} {min(names, key=lambda name: not name.startswith('test'))}"
    return ""


def _has_pytest(requirements: list[str]) -> bool:
    return any(requirement.startswith("pytest") for requirement in requirements)
