"""Replay a repository's history through the `skip` rule, and print each denial.

    .venv/bin/python benchmarks/skip_history.py PATH_TO_A_CLONE

Each commit but a merge is judged against its parent, as `verify --base` would judge it.
"""

import json
import sys

from agent_kit import builtin, git
from agent_kit.rules import texts
from agent_kit.rules.rule import Rule

# A commit can skip a test only if it adds or removes a line with one of these.
WORDS = r"[sS]kip|xfail|expectedFailure|only|[iI]gnore|Disabled|enabled|[xf](it|test|describe)\("


def changed_files(clone, rule):
    """Yield the commit and the text, before and after, of each file that the rule may deny."""
    globs = rule.words("files")
    options = ("--no-merges", "--raw", "--no-abbrev", "--find-renames", "--diff-filter=AMR")
    log = git.run(clone, "log", *options, "--format=%h", f"-G{WORDS}", "--", *globs)
    changes = []
    commit = ""
    for line in log.splitlines():
        if line.startswith(":"):
            changes.append((commit, line.split("\t")[-1], *line.split()[2:4]))
        elif line:
            commit = line[:10]
    for start in range(0, len(changes), 200):
        batch = changes[start : start + 200]
        blobs = [blob for change in batch for blob in change[2:]]
        versions = iter(git.contents(clone, blobs, texts.MAX_TEXT))
        for commit, path, *_ in batch:
            yield commit, texts.Text(path, next(versions), next(versions))


def main(clone):
    fields = json.loads(builtin.original("packs/tests.json"))["rules"][0]
    rule = Rule(fields)
    every_new_skip = Rule({**fields, "existing_tests": False})
    new_skips = 0
    denials = 0
    for commit, text in changed_files(clone, rule):
        new_skips += len(texts.judge([every_new_skip], text))
        for hit in texts.judge([rule], text):
            denials += 1
            line = text.after.split("\n")[int(hit.place.rpartition(":")[2]) - 1]
            print(commit, hit.place, line.strip()[:100])
    print(f"{new_skips} new or changed lines with a skip, {denials} denials")


if __name__ == "__main__":
    main(sys.argv[1])
