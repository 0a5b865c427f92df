"""Replay real commits as turns: .venv/bin/python benchmarks/stops.py SETUPS --work FOLDER

Each trial checks out a commit's parent, runs `init` with no flags, makes the commit's changes as
one batch through the wired hooks, and stops. The commits are the latest that change product code
and whose suite passes. Read each one that is sent back: the target is under 2% blocked wrongly.

stops.json has each repository's name, address and newest commit. SETUPS is as for history.py.
"""

import argparse
import json
import shlex
import sys
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from bug_fixes import is_product_code, is_test
from checkouts import Checkout, add_arguments, cpu_seconds_of_children, read_list
from harness import table
from history import median, prepare, require, time_suite
from replay import apply_batch, git, read_commit

LIST = Path(__file__).with_name("stops.json")
POLICY = ".claude/guard.json"


@dataclass
class Trial:
    repository: str
    commit: str
    subject: str
    edits_tests: bool
    denied: list[str]  # writes that the guard refused
    sent_back: str  # what the agent was told
    receipt: str
    stop_cpu_seconds: float
    suite_cpu_seconds: float


def run_trial(checkout: Checkout, commit: str, arguments: argparse.Namespace) -> Trial | None:
    """Return None if the commit does not install, or its suite fails with no kit."""
    try:
        suite = time_suite(checkout, commit)
    except SystemExit:
        return None
    project = checkout.project
    subject = git(checkout.clone, "log", "-1", "--format=%s", commit).decode().strip()
    changes = read_commit(checkout.clone, commit)
    prepare(checkout, f"{commit}^")
    require(checkout.run(shlex.join([str(arguments.installer.absolute()), "init"])), "init")
    if arguments.without_checks:
        policy = json.loads((project / POLICY).read_text())
        project.write({POLICY: json.dumps({**policy, "checks": []})})
    project.git("add", "--all")
    project.git("commit", "--quiet", "--no-verify", "--message", "Install the kit")
    project.fire("SessionStart", source="startup")
    project.fire("UserPromptSubmit", prompt=subject)
    batch = apply_batch(project, changes)
    cpu_before = cpu_seconds_of_children()
    first = project.fire("Stop")
    stop_cpu_seconds = cpu_seconds_of_children() - cpu_before
    last = project.fire("Stop", stop_hook_active=True) if first.verdict else first
    return Trial(
        repository=checkout.repository.name,
        commit=commit,
        subject=subject,
        edits_tests=any(map(is_test, changes)),
        denied=batch.denied,
        sent_back=first.reason,
        receipt=last.shown,
        stop_cpu_seconds=round(stop_cpu_seconds, 2),
        suite_cpu_seconds=suite.cpu_seconds,
    )


def trials_of(checkout: Checkout, arguments: argparse.Namespace):
    newest = checkout.repository.commits[0]
    log = git(checkout.clone, "rev-list", "--no-merges", "--min-parents=1", newest)
    for commit in log.decode().split():
        if not commit.startswith(tuple(arguments.commits)):
            continue
        if not any(map(is_product_code, read_commit(checkout.clone, commit))):
            continue
        if trial := run_trial(checkout, commit, arguments):
            yield trial
        else:
            print(f"{commit[:10]} is left out: its suite does not pass", file=sys.stderr)


def summary_row(name: str, trials: list[Trial]) -> list[str]:
    def cost(edits_tests: bool) -> str:
        own = [trial for trial in trials if trial.edits_tests == edits_tests]
        return median([trial.stop_cpu_seconds / trial.suite_cpu_seconds for trial in own], "x")

    return [
        name,
        str(len(trials)),
        str(sum(bool(trial.sent_back or trial.denied) for trial in trials)),
        str(sum("\n" not in trial.receipt for trial in trials)),
        median([trial.suite_cpu_seconds for trial in trials], " s"),
        cost(edits_tests=False),
        cost(edits_tests=True),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_arguments(parser)
    parser.add_argument("--count", type=int, default=40, help="commits for each repository")
    parser.add_argument("--without-checks", action="store_true", help="leave out lint and types")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    results = arguments.json or work / "results.json"
    trials = []
    rows = []
    for repository in read_list(LIST, arguments):
        own = []
        checkout = Checkout(repository, work, arguments.mirrors)
        for trial in islice(trials_of(checkout, arguments), arguments.count):
            own.append(trial)
            trials.append(asdict(trial))
            results.write_text(json.dumps(trials, indent=2))
        rows.append(summary_row(repository.name, own))
    costs = ["Suite", "Stop / suite", "With edited tests"]
    table(["Repository", "Commits", "Blocked", "One line", *costs], rows)
    print(f"The kit's words are in {results}.")


if __name__ == "__main__":
    main()
