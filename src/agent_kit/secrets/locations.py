"""Find the files that may hold secrets. It runs after each call, so it only lists folders."""

from __future__ import annotations

import os
import time

from agent_kit.project import Project, folder_and_parents, is_within
from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Search(TypedDict, total=False):
        time: float
        paths: list[str]


LAST_SEARCH: StateFile[Search] = StateFile("secret-files", {"time": NUMBER, "paths": [str]})
QUICK_ENTRIES = 500  # a project with no more than these is searched every time
MAX_ENTRIES = 200_000
REMEMBERED_SECONDS = 300
# The rules on reading in the secrets pack name the same files. A test compares them.
NAMES = frozenset(
    (
        *(".envrc", ".flaskenv", ".npmrc", ".yarnrc.yml", ".pypirc", ".netrc", "_netrc"),
        *(".pgpass", ".my.cnf", ".git-credentials", ".vault-token", ".terraformrc", ".s3cfg"),
        *("credentials", "credentials.json", "credentials.toml", "credentials.tfrc.json"),
        *("secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml", ".secrets"),
        *("local.settings.json", "application_default_credentials.json", "service-account.json"),
        *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".env", ".dev.vars"),
    )
)
PREFIXES = (".env.", ".env-", ".env_", ".dev.vars.")
SUFFIXES = (".env", ".tfvars", ".pem", ".key", ".p12", ".pfx", ".ppk")
# Their names alone say nothing.
IN_TOOL_FOLDERS = (".docker/config.json", ".kube/config", ".config/gh/hosts.yml")
_IN_HOME = (
    *(".env", ".npmrc", ".yarnrc.yml", ".pypirc", ".netrc", "_netrc", ".pgpass", ".my.cnf"),
    *(".git-credentials", ".vault-token", ".terraformrc", ".s3cfg", ".aws/credentials"),
    *(".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json"),
    *(".config/gcloud/application_default_credentials.json", *IN_TOOL_FOLDERS),
    *(".ssh/id_rsa", ".ssh/id_ecdsa", ".ssh/id_ed25519"),
)
_TEMPLATE_WORDS = ("example", "sample", "template")
_OTHER_SUFFIXES = (".dist", ".defaults", ".schema", ".md", ".js", ".ts", ".py")
_UNSEARCHED = frozenset(
    (".git", ".claude", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox")
)


def is_secret_file(path: str) -> bool:
    """Tell whether a file is, by its name, of a kind that holds secrets."""
    path = path.replace(os.sep, "/")
    return path.endswith(IN_TOOL_FOLDERS) or _is_secret_name(path.rpartition("/")[2])


def _is_secret_name(name: str) -> bool:
    if not (name in NAMES or name.startswith(PREFIXES) or name.endswith(SUFFIXES)):
        return False
    return not name.endswith(_OTHER_SUFFIXES) and not any(word in name for word in _TEMPLATE_WORDS)


def find(project: Project, cwd: str = "") -> list[str]:
    """List the secret files of the project and of the home folder."""
    paths = _in_project(project, cwd) + _in_home()
    if project.home != project.root:  # a worktree's programs may load the main checkout's
        paths += _in_folder(project.home)
    if project.prefix != ".":  # and a monorepo's, those at its top
        top = os.path.join(project.root, os.path.relpath(".", project.prefix))
        paths += _in_folder(os.path.normpath(top))
    return list(dict.fromkeys(paths))


def find_below(project: Project, folder: str) -> list[str]:
    """List the secret files that a recursive search of a folder would reach."""
    paths = find(project, folder)
    if not is_within(folder, project.root):
        paths += _walk(folder)[0]
    return [path for path in dict.fromkeys(paths) if is_within(path, folder)]


def _in_project(project: Project, cwd: str) -> list[str]:
    last_search = LAST_SEARCH.load(project)
    if 0 <= time.time() - last_search.get("time", 0) < REMEMBERED_SECONDS:
        paths = last_search.get("paths", [])
        # A new one is most likely where the agent is working.
        for folder in {project.root, *folder_and_parents(cwd or project.root)}:
            if is_within(folder, project.root):
                paths += _in_folder(folder)
        return paths
    paths, entry_count = _walk(project.root)
    if entry_count > QUICK_ENTRIES:
        try:
            LAST_SEARCH.save(project, {"time": time.time(), "paths": paths})
        except OSError:
            return paths  # with a full disk it is only slower
    return paths


def _in_home() -> list[str]:
    home = os.path.expanduser("~")
    paths = [f"{home}/{name}" for name in _IN_HOME]
    return [os.path.normpath(path) for path in paths if os.access(path, os.R_OK)]


def _in_folder(folder: str) -> list[str]:
    return [entry.path for entry in _entries(folder) if _is_secret_name(entry.name)]


def _walk(top: str) -> tuple[list[str], int]:
    """Return the secret files below a folder, nearest first, and how many entries were seen."""
    paths = []
    entry_count = 0
    folders = [top]
    for folder in folders:
        for entry in _entries(folder):
            entry_count += 1
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _UNSEARCHED:
                    folders.append(entry.path)
            elif _is_secret_name(entry.name):
                paths.append(entry.path)
        if entry_count > MAX_ENTRIES:
            break
    return paths, entry_count


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
