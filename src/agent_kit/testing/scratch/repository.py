"""Give a copy a git repository of its own, which only reads the objects of the real one."""

from __future__ import annotations

import glob
import os
import re
import shutil

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, read_text, write_bytes
from agent_kit.project import Checkout, find_checkout

# No remote, hook or path is among these, so nothing leads back to the real repository.
_COPIED_SETTINGS = re.compile(
    r"core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|longpaths|abbrev)"
    r"|core\.sparsecheckout(cone)?|index\.sparse|extensions\.objectformat|user\.(name|email)"
    r"|filter\..*\.(clean|smudge|process)"
)
_SHARED_FILES = ("shallow", "info/exclude", "info/attributes")
SUBMODULE_MODE = "160000"
_READ_TREE = ("read-tree", "-u", "--reset", "--no-recurse-submodules")


def checkout_at(folder: str) -> Checkout | None:
    """Return the checkout whose top is this very folder, if there is one."""
    checkout = find_checkout(folder)
    if checkout and checkout.top == folder:
        return checkout
    return None


def mirror(real: Checkout, top: str) -> None:
    """Make `top` a repository with the real one's branch and index. No file is checked out."""
    git_dir = _create(real, top, _head(real))
    git.copy_index(real.git_dir, os.path.join(git_dir, "index"))
    for shared_index in glob.glob(f"{glob.escape(real.git_dir)}/sharedindex.*"):
        shutil.copy(shared_index, git_dir)


def check_out(real: Checkout, commit: str, top: str) -> None:
    """Make `top` a repository that has a commit checked out, less its submodules."""
    git_dir = _create(real, top, _run(real, "rev-parse", "--verify", f"{commit}^{{commit}}"))
    options = options_for_checkout(real.git_dir, top)
    git.run(top, *options, *_READ_TREE, commit, index=os.path.join(git_dir, "index"))


def check_out_tree(real: Checkout, tree: str, top: str, object_folder: str) -> None:
    """Make `top` a repository in which a tree is staged, whose objects are in `object_folder`."""
    git_dir = _create(real, top, _head(real))
    borrow_objects(top, object_folder)
    arguments = [*options_for_checkout(real.git_dir, top), *_READ_TREE, tree]
    git.run(top, *arguments, index=os.path.join(git_dir, "index"), object_folder=object_folder)


def options_for_checkout(real_git_dir: str, top: str) -> list[str]:
    """Return the options with which the real repository writes files into a copy.

    Only that has the keys of its filters, and a partial clone's remote.
    """
    settings = ["-c", "core.splitIndex=false", "-c", f"core.hooksPath={top}/.git/unused-hooks"]
    return [*settings, f"--git-dir={real_git_dir}", f"--work-tree={top}"]


def run_in_copy(top: str, *args: str) -> str:
    """Run git on a copy's own repository, whatever the environment says."""
    git_dir = os.path.join(top, ".git")
    options = options_for_checkout(git_dir, top)
    return git.run(top, *options, *args, index=os.path.join(git_dir, "index"))


def reset(top: str, commit: str) -> None:
    """Make the files of a repository in a copy those of a commit."""
    run_in_copy(top, *_READ_TREE, commit)


def borrow_objects(top: str, folder: str) -> None:
    """Let a copy's repository read the objects in one more folder."""
    alternates = os.path.join(top, ".git/objects/info/alternates")
    folders = read_bytes(alternates) or b""
    line = os.fsencode(f"{folder}\n")
    if line not in folders:
        write_bytes(alternates, folders + line)


def exclude(top: str, paths: list[str]) -> None:
    """Keep links that stand for ignored folders out of `git status`: "target/" misses a link."""
    if os.path.isdir(os.path.join(top, ".git")):
        with open(os.path.join(top, ".git/info/exclude"), "ab") as file:
            for path in paths:
                file.write(os.fsencode("\n" + path[len(top) :].replace(os.sep, "/")))


def submodules(top: str) -> list[str]:
    """List the paths that a checkout's .gitmodules gives."""
    text = read_text(os.path.join(top, ".gitmodules"))
    return re.findall(r'(?m)^\s*path\s*=\s*"?(.*[^\s"])', text)


def check_out_submodules(real_tops: list[str], top: str) -> None:
    """Check out, at any depth, each submodule that one of the real worktrees has set up."""
    if not submodules(top):
        return
    for row in run_in_copy(top, "ls-files", "--stage", "-z").split("\0")[:-1]:
        details, _, name = row.partition("\t")
        mode, commit, _ = details.split()
        if mode == SUBMODULE_MODE:
            real_folders = [os.path.normpath(os.path.join(real, name)) for real in real_tops]
            _check_out_submodule(real_folders, commit, os.path.join(top, name))


def _check_out_submodule(real_folders: list[str], commit: str, top: str) -> None:
    checkouts = [checkout for checkout in map(checkout_at, real_folders) if checkout]
    for checkout in checkouts:
        if _ask(checkout, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"):
            check_out(checkout, commit, top)
            check_out_submodules(real_folders, top)
            return
    if checkouts:
        raise KitError(
            f"the submodule {checkouts[0].top} lacks the commit {commit[:12]}, which "
            "`git submodule update` would fetch"
        )


def _head(real: Checkout) -> str:
    if branch := _ask(real, "symbolic-ref", "--quiet", "HEAD"):
        return f"ref: {branch}"
    return _run(real, "rev-parse", "HEAD")


def _create(real: Checkout, top: str, head: str) -> str:
    """Write the git folder by hand: a clone would refuse a partial one, and copy a shallow one."""
    git_dir = os.path.join(top, ".git")
    for folder in ("objects/info", "refs", "info"):
        os.makedirs(os.path.join(git_dir, folder))
    texts = {
        "HEAD": head,
        "config": _config(real),
        "objects/info/alternates": os.path.join(real.common_dir, "objects"),
        "packed-refs": _run(real, "for-each-ref", "--format=%(objectname) %(refname)"),
    }
    for name, text in texts.items():
        if text:
            write_bytes(os.path.join(git_dir, name), os.fsencode(f"{text}\n"))
    originals = {name: os.path.join(real.common_dir, name) for name in _SHARED_FILES}
    originals["info/sparse-checkout"] = os.path.join(real.git_dir, "info/sparse-checkout")
    for name, original in originals.items():
        if os.path.isfile(original):
            shutil.copy(original, os.path.join(git_dir, name))
    return git_dir


def _config(real: Checkout) -> str:
    lines = ["[core]", "repositoryformatversion = 1", "[submodule]", "active = ."]
    for row in _run(real, "config", "--list", "-z").split("\0")[:-1]:
        key, has_value, value = row.partition("\n")
        if not _COPIED_SETTINGS.fullmatch(key):
            continue
        section, _, name = key.rpartition(".")
        section, _, subsection = section.partition(".")
        if subsection:
            section += f" {_quote(subsection)}"
        if has_value:
            name += f" = {_quote(value)}"
        lines += [f"[{section}]", name]
    return "\n".join(lines)


def _quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _run(real: Checkout, *args: str) -> str:
    return git.run(real.top, f"--git-dir={real.git_dir}", *args).strip()


def _ask(real: Checkout, *args: str) -> str:
    return git.run(real.top, f"--git-dir={real.git_dir}", *args, ok=(0, 1)).strip()
