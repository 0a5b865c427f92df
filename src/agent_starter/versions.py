"""Tell which of two templates is newer, and refuse to go back."""

import time
from pathlib import Path

from agent_starter import build_stamp, git, layout, text
from agent_starter.build_stamp import Stamp
from agent_starter.errors import Problem
from agent_starter.lock import Lock
from agent_starter.source import BUNDLED, PACKAGE, Template


def next_lock(old: Lock, template: Template, target: Path) -> Lock:
    """Return the lock, still without its files, for moving from `old` to a template."""
    new = Lock(template.origin_for(target), old.answers, old.local)
    if new.source.digest == old.source.digest and new.source.has_same_address(old.source):
        # A commit or a build that left the template alone is no update.
        new.source = old.source
        new.build = old.build
    else:
        new.build = template.read_stamp()
    for side in old.sides or [old]:
        _refuse_downgrade(side, new, template)
    return new


def is_older(first: Lock, second: Lock) -> bool:
    """Tell whether the first lock is from an older template, as far as the two locks say."""
    if first.source.version != second.source.version:
        return _is_lower(first.source.version, second.source.version)
    if first.build and second.build:
        return first.build.time < second.build.time
    return _is_lower(first.source.tag, second.source.tag)


def has_newer_installer(template: Template) -> bool:
    """Tell whether a template comes with an installer that differs from this one, and is later."""
    theirs = template.folder / "src/agent_starter"
    if template.is_bundled or not theirs.is_dir():
        return False
    ours = build_stamp.read(BUNDLED)
    stamp = template.read_stamp()
    if not ours or not stamp or stamp.time <= ours.time:
        return False
    return _modules(theirs) != _modules(PACKAGE)


def _modules(package: Path) -> dict[Path, bytes]:
    files = {file.relative_to(package): file for file in package.rglob("*.py")}
    own = [name for name in files if name.parts[0] != BUNDLED.name]
    return {name: text.plain(files[name].read_bytes()) for name in own}


def _refuse_downgrade(old: Lock, new: Lock, template: Template) -> None:
    if old.source.digest == new.source.digest:
        return
    is_behind = _is_ancestor(new, old, template.folder)
    is_ahead = _is_ancestor(old, new, template.folder)
    # Another fork numbers its tags in its own way.
    has_lower_tag = old.source.url == new.source.url and _is_lower(new.source.tag, old.source.tag)
    # History outranks tags: a fork that lost its newest tag is described by an older one.
    is_earlier = (is_behind or has_lower_tag) and not is_ahead
    if is_earlier or _is_lower(new.source.version, old.source.version):
        raise Problem(
            f"Refusing a downgrade: the kit here is {old.source}, and the template is "
            f"{new.source}. Name a newer one with --template or --ref, or upgrade agent-starter."
        )

    # Two builds of one commit differ by uncommitted edits, which history cannot order.
    if is_ahead and not is_behind:
        return
    is_same_source = old.source.has_same_address(new.source)
    if template.is_bundled and not old.source.url:
        is_same_source = True  # however this copy of agent-starter was installed
    if not is_same_source or old.source.version != new.source.version:
        return
    if old.build and new.build and new.build.time < old.build.time:
        remedy = "Name a newer one with --template or --ref."
        if template.is_bundled:
            remedy = "Upgrade agent-starter: run the bootstrap script again, from a newer source."
        raise Problem(
            f"Refusing a downgrade: the kit here is {old.source}, of {_date(old.build)}, and the "
            f"template is {new.source}, of {_date(new.build)}. {remedy} To take this one all the "
            f'same, delete "build" from {layout.LOCK}.'
        )


def _is_lower(first: str, second: str) -> bool:
    """Compare two version numbers or tags. Anything else is not lower."""
    from packaging.version import InvalidVersion, Version

    try:
        return Version(first) < Version(second)
    except InvalidVersion:
        return False


def _is_ancestor(first: Lock, second: Lock, checkout: Path) -> bool:
    """Tell whether the checkout has the first lock's commit at or before the second's."""
    commits = [_commit(first), _commit(second)]
    if not all(commits):
        return False
    question = ("merge-base", "--is-ancestor", "--end-of-options", *commits)
    return git.ask(checkout, *question) is not None


def _commit(lock: Lock) -> str:
    if lock.build and not lock.source.commit:
        return lock.build.commit
    return lock.source.commit


def _date(stamp: Stamp) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(stamp.time))
    except (OverflowError, OSError, ValueError):
        return f"second {stamp.time}"
