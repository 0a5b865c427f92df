"""Which of a project's tools take in every file that they find, and so would take in the kit's."""

import re
from typing import Literal, NamedTuple

from agent_starter.detect import toml_text
from agent_starter.detect.tree import ROOT, Tree


class IgnoreFile(NamedTuple):
    path: str
    # A package must not get what is uncommitted. A linter must not get any of the kit.
    hides: Literal["uncommitted", "all"]
    line: str = "/{}"  # with a place for the path
    folder_line: str = "/{}/"
    heading: tuple[str, ...] = ()


GIT = IgnoreFile(".gitignore", "uncommitted")
# Hatchling reads this too, and not git's info/exclude.
MERCURIAL = IgnoreFile(".hgignore", "uncommitted", heading=("syntax: glob",))
MANIFEST = IgnoreFile("MANIFEST.in", "all", "exclude {}", "prune {}")
DOCKER = IgnoreFile(".dockerignore", "uncommitted", "{}", "{}")
VS_CODE = IgnoreFile(".vscodeignore", "all", "{}", "{}/**")
PRETTIER = IgnoreFile(".prettierignore", "all")
MARKDOWNLINT = IgnoreFile(".markdownlintignore", "all")
CODESPELL = IgnoreFile(".codespellrc", "all", "  {},", "  *{}/*,", ("[codespell]", "skip ="))
IGNORE_FILES = (GIT, MERCURIAL, MANIFEST, DOCKER, VS_CODE, PRETTIER, MARKDOWNLINT, CODESPELL)
BIOME_SETTINGS = ("biome.json", "biome.jsonc")

# These build backends read no .gitignore but the one at the top.
_READS_ONE_GITIGNORE = r"hatchling|scikit[-_]build[-_]core"
_INCLUDES_EVERYTHING = r"(?m)^\s*(?:global-include\s|(?:graft|recursive-include)\s+[.*]/?(?:\s|$))"
_COPIES_EVERYTHING = r"(?im)^\s*(?:COPY|ADD)\s+(?:--(?!from)\S+\s+)*\[?\"?\./?[\s\"]"
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", ".pre-commit-config.yaml")


def ignore_files(tree: Tree, *, is_local: bool) -> list[IgnoreFile]:
    """Return the ignore files of the tools that this project uses."""
    names = sorted(entry.name for entry in tree.root.glob("*"))
    dockerfiles = [name for name in names if re.match(r"Dockerfile|Containerfile", name)]
    has_backend = bool(re.search(_READS_ONE_GITIGNORE, tree.read(ROOT, "pyproject.toml")))
    is_used = {
        GIT: has_backend and not is_local,
        MERCURIAL: has_backend and is_local,
        MANIFEST: MANIFEST.path in names and _is_manifest_broad(tree),
        DOCKER: bool(re.search(_COPIES_EVERYTHING, tree.read(ROOT, *dockerfiles))),
        CODESPELL: "codespell" in tree.read(ROOT, CODESPELL.path, *_PYTHON_SETTINGS),
        VS_CODE: VS_CODE.path in names,
        PRETTIER: _has_prettier_style(tree, names),
        MARKDOWNLINT: any(re.match(r"\.markdownlint(?!-cli2)", name) for name in names),
    }
    return [file for file in IGNORE_FILES if is_used[file]]


def has_own_codespell_skip(tree: Tree) -> bool:
    """Tell whether a list of ours would replace the project's, or clash with its file."""
    tables = toml_text.section(tree.read(ROOT, "pyproject.toml"), "tool.codespell")
    tables += toml_text.section(tree.read(ROOT, "setup.cfg"), "codespell")
    return tree.exists(ROOT, CODESPELL.path) or bool(re.search(r"(?m)^skip\b", tables))


def _is_manifest_broad(tree: Tree) -> bool:
    """check-manifest wants every committed file to be either packed or named as left out."""
    if re.search(_INCLUDES_EVERYTHING, tree.read(ROOT, MANIFEST.path)):
        return True
    return "check-manifest" in tree.read(ROOT, *_PYTHON_SETTINGS)


def _has_prettier_style(tree: Tree, names: list[str]) -> bool:
    """At its defaults, Prettier passes the kit's files."""
    if "prettier" in tree.read_json(ROOT, "package.json"):
        return True
    if any(re.match(r"\.prettierrc|prettier\.config\.", name) for name in names):
        return True
    is_used = "prettier" in tree.read(ROOT, "package.json", ".pre-commit-config.yaml")
    return is_used and ".editorconfig" in names


def biome_version(tree: Tree) -> int:
    """Return the major version of the Biome that the project uses. Zero if it uses none."""
    settings = tree.read(ROOT, *BIOME_SETTINGS)
    pinned = re.search(r'"@biomejs/biome"\s*:\s*"[\^~=v]*(\d*)', tree.read(ROOT, "package.json"))
    if pinned and pinned[1]:
        return int(pinned[1])
    if schema := re.search(r"/schemas/(\d+)\.", settings):
        return int(schema[1])
    if not pinned and not settings.strip():
        return 0
    return 1 if re.search(r'"(?:ignore|include)"\s*:', settings) else 2
