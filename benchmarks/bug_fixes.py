"""Tell a commit's tests from its fix, and choose bug fixes by a rule that never runs the kit."""

import re
from collections import Counter
from pathlib import PurePosixPath

from checkouts import Checkout
from replay import Change, git, read_commit, write

TEST_PATH = re.compile(
    r"(^|/)(tests?|spec|__tests__|__snapshots__|testdata)/"
    r"|(^|/)(test_[^/]*|tests|conftest)\.py$|_test\.\w+$|\.(test|spec)\.\w+$"
)
DEPENDENCY_PATH = re.compile(
    r"(^|/)(requirements[^/]*\.txt|go\.(mod|sum)|package-lock\.json|pnpm-lock\.yaml|[^/]*\.lock)$"
)
SAYS_FIX = re.compile(r"\b(bug)?fix(es|ed)?\b", re.IGNORECASE)
# Product code is a file of one of these kinds that is not a test. Each has code that does nothing.
IDLE_CODE = {
    ".py": b"\n_LOOKED_AT = 1\n",
    ".rb": b"\ndef looked_at; end\n",
    ".go": b"\nvar _ = 1\n",
    ".rs": b"\nconst _: u8 = 1;\n",
    ".php": b"\nif (false) {\n    echo 1;\n}\n",
    **dict.fromkeys([".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx"], b"\n;void 0\n"),
    ".html": b"<template></template>\n",
}


def is_test(change: Change) -> bool:
    return bool(TEST_PATH.search(change.path))


def is_product_code(change: Change) -> bool:
    return PurePosixPath(change.path).suffix in IDLE_CODE and not is_test(change)


def choose(checkout: Checkout, count: int) -> None:
    """Print the latest `count` commits that meet the rule, and why the others were dropped.

    The rule: it is not a merge, its subject says "fix", and it changes product code and test
    files but no list of dependencies. The suite passes on the commit and on its parent, and
    fails on the parent with the commit's tests.
    """
    chosen = []
    dropped = Counter()
    log = git(checkout.clone, "log", "--no-merges", "--min-parents=1", "--format=%H %s")
    for line in log.decode(errors="replace").splitlines():
        commit, _, subject = line.partition(" ")
        if not SAYS_FIX.search(subject):
            continue
        reason = reason_to_drop(checkout, commit)
        print(f"{commit[:10]} {reason or 'chosen'}: {subject}", flush=True)
        if reason:
            dropped[reason] += 1
            continue
        chosen.append(commit)
        if len(chosen) == count:
            break
    print(f"{checkout.repository.name}: chose {' '.join(chosen)}; dropped {dict(dropped)}\n")


def reason_to_drop(checkout: Checkout, commit: str) -> str | None:
    changes = read_commit(checkout.clone, commit)
    tests = [change for change in changes if is_test(change)]
    if not tests:
        return "changes no test file"
    if not any(is_product_code(change) for change in changes):
        return "changes no product code"
    if any(DEPENDENCY_PATH.search(change.path) for change in changes):
        return "changes dependencies"
    checkout.reset(f"{commit}^")
    if checkout.install().status:
        return "does not install"
    if checkout.run_suite().status:
        return "the parent's suite fails"
    for change in tests:
        write(checkout.project.path, change)
    if not checkout.run_suite().status:
        return "its tests pass without the fix"
    for change in changes:
        write(checkout.project.path, change)
    if checkout.run_suite().status:
        return "its suite fails"
    return None
