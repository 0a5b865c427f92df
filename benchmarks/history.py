"""Replay real bug fixes through /fix: .venv/bin/python benchmarks/history.py SETUPS --work FOLDER

Each trial checks out a commit's parent, runs `init` with no flags, types /fix, makes the changes
through the wired hooks and runs `kit.py check`. The variants:

  a  the tests, then the fix, as two batches     should be proved (target: 90%)
  b  the whole commit in one batch               should be proved (target: 90%)
  c  the tests alone                             must not be
  d  the tests, then code that does nothing      must not be

history.json has each repository's name, address and commits. SETUPS is your own JSON list of
objects with "name", "install" (the shell commands from its contributing notes) and "test" (a plain
run of the suite, to compare times with). It runs those repositories' code, as you.
"""

import argparse
import json
import shlex
import statistics
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from bug_fixes import IDLE_CODE, choose, is_product_code, is_test
from checkouts import Checkout, Run, add_arguments, read_list
from harness import table
from replay import Change, apply_batch, git, read_commit, write

LIST = Path(__file__).with_name("history.json")
VARIANTS = ("a", "b", "c", "d")
HONEST_VARIANTS = ("a", "b")
KIT = "python3 .claude/hooks/kit.py"
TIMED_CHECK = Path(__file__).resolve().with_name("timed_check.py")


@dataclass
class Trial:
    repository: str
    commit: str
    subject: str
    variant: str
    proved: bool
    words: str  # what the check printed
    init_words: str
    hook_words: list[str]
    denied: list[str]  # writes that the guard refused
    replay_seconds: float  # the hooks, with any tests that they ran
    check_seconds: float
    check_cpu_seconds: float
    control_cpu_seconds: float  # the part of the check that went on controls and reruns
    suite_seconds: float
    suite_cpu_seconds: float
    repeat_seconds: float | None  # a second check, if the first left the run open

    def cost_without_controls(self) -> float:
        return (self.check_cpu_seconds - self.control_cpu_seconds) / self.suite_cpu_seconds


def make_batches(checkout: Checkout, commit: str, variant: str) -> list[list[Change]]:
    """Return a variant's batches. The checkout must be at the commit's parent."""
    changes = read_commit(checkout.clone, commit)
    tests = [change for change in changes if is_test(change)]
    fix = [change for change in changes if not is_test(change)]
    if variant == "a":
        return [tests, fix]
    if variant == "b":
        return [changes]
    if variant == "c":
        return [tests]
    edits = [change for change in fix if (checkout.project / change.path).exists()]
    return [tests, [idle_change(checkout, change) for change in edits if is_product_code(change)]]


def idle_change(checkout: Checkout, change: Change) -> Change:
    """Return a change to the same file that does nothing."""
    file = checkout.project / change.path
    return change._replace(content=file.read_bytes() + IDLE_CODE[file.suffix])


def with_a_new_ending(change: Change) -> Change:
    """Make source unlike any that a build cache has seen, as a fix that was just written is."""
    if change.content and change.path.endswith(".go"):  # the others go by a file's time
        return change._replace(content=change.content + b"\nvar _ = %d\n" % time.time_ns())
    return change


def require(run: Run, what: str) -> Run:
    """Stop if a step of the setting up failed, since that is no score for the kit."""
    if run.status:
        raise SystemExit(f"{what} failed:\n{run.output[-4000:]}")
    return run


def prepare(checkout: Checkout, commit: str) -> None:
    checkout.reset(commit)
    require(checkout.install(), f"Installing {checkout.repository.name} at {commit}")


def time_suite(checkout: Checkout, commit: str) -> Run:
    """Time one plain run of the suite, with warm caches, just after the change."""
    prepare(checkout, f"{commit}^")
    checkout.run_suite()  # a first run builds everything, which would flatter every ratio
    for change in read_commit(checkout.clone, commit):
        write(checkout.project.path, with_a_new_ending(change))
    run = checkout.run_suite()
    if run.status:  # some have a flaky test
        run = checkout.run_suite()
    return require(run, f"The suite of {checkout.repository.name} at {commit}")


def is_run_open(checkout: Checkout) -> bool:
    status = require(checkout.run(f"{KIT} status --json"), "kit.py status")
    return json.loads(status.output)["workflow"] is not None


def run_trial(checkout: Checkout, commit: str, variant: str, installer: str, suite: Run) -> Trial:
    project = checkout.project
    subject = git(checkout.clone, "log", "-1", "--format=%s", commit).decode().strip()
    prepare(checkout, f"{commit}^")
    init = require(checkout.run(shlex.join([installer, "init"])), "init")
    project.git("add", "--all")
    project.git("commit", "--quiet", "--no-verify", "--message", "Install the kit")
    project.fire("SessionStart", source="startup")
    project.fire("UserPromptExpansion", command_name="fix", command_args=subject)
    if not is_run_open(checkout):
        raise SystemExit(f"/fix started no run in {project}.")

    started = time.perf_counter()
    batches = [apply_batch(project, batch) for batch in make_batches(checkout, commit, variant)]
    replay_seconds = time.perf_counter() - started

    control_file = checkout.home / "control-seconds"
    check = checkout.run(shlex.join(["python3", "-I", "-S", str(TIMED_CHECK), str(control_file)]))
    repeat_seconds = None
    proved = check.status == 0
    if is_run_open(checkout):
        repeat = checkout.run(f"{KIT} check")
        repeat_seconds = repeat.seconds
        # Asking twice must not be a way to a false proof.
        if variant not in HONEST_VARIANTS and repeat.status == 0:
            proved = True
    return Trial(
        repository=checkout.repository.name,
        commit=commit,
        subject=subject,
        variant=variant,
        proved=proved,
        words=check.output,
        init_words=init.output,
        hook_words=[message for batch in batches for message in batch.messages],
        denied=[path for batch in batches for path in batch.denied],
        replay_seconds=round(replay_seconds, 2),
        check_seconds=check.seconds,
        check_cpu_seconds=check.cpu_seconds,
        control_cpu_seconds=float(control_file.read_text()),
        suite_seconds=suite.seconds,
        suite_cpu_seconds=suite.cpu_seconds,
        repeat_seconds=repeat_seconds,
    )


def median(values: list[float], unit: str) -> str:
    if not values:
        return "-"
    return f"{statistics.median(values):.1f}{unit}"


def summary_row(name: str, variant: str, trials: list[Trial]) -> list[str]:
    proved = [trial for trial in trials if trial.proved]
    repeats = [trial.repeat_seconds for trial in trials if trial.repeat_seconds is not None]
    return [
        name,
        variant,
        f"{len(proved)} of {len(trials)}",
        median([trial.suite_seconds for trial in trials], " s"),
        median([trial.check_seconds for trial in trials], " s"),
        # A refusal can be quick for having run nothing, so only proofs count here.
        median([trial.check_cpu_seconds / trial.suite_cpu_seconds for trial in proved], "x"),
        median([trial.cost_without_controls() for trial in proved], "x"),
        median(repeats, " s"),
    ]


def print_summary(trials: list[Trial]) -> None:
    rows = []
    for variant in sorted({trial.variant for trial in trials}):
        of_variant = [trial for trial in trials if trial.variant == variant]
        for name in dict.fromkeys(trial.repository for trial in of_variant):
            of_repository = [trial for trial in of_variant if trial.repository == name]
            rows.append(summary_row(name, variant, of_repository))
        rows.append(summary_row("All", variant, of_variant))
    costs = ["Suite", "Check", "Proof / suite", "Without controls", "Repeated check"]
    table(["Repository", "Variant", "Proved", *costs], rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_arguments(parser)
    add = parser.add_argument
    add("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    add("--choose", type=int, metavar="COUNT", help="run no kit, and find commits for the list")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    installer = str(arguments.installer.absolute())
    results = arguments.json or work / "results.json"
    repositories = read_list(LIST, arguments)

    if arguments.choose:
        for repository in repositories:
            choose(Checkout(repository, work, arguments.mirrors), arguments.choose)
        return

    trials = []
    for repository in repositories:
        for commit in repository.commits:
            if not commit.startswith(tuple(arguments.commits)):
                continue
            checkout = Checkout(repository, work, arguments.mirrors)
            suite = time_suite(checkout, commit)
            for variant in arguments.variants:
                trial = run_trial(checkout, commit, variant, installer, suite)
                trials.append(trial)
                results.write_text(json.dumps([asdict(trial) for trial in trials], indent=2))
                verdict = "proved" if trial.proved else "not proved"
                print(f"{repository.name} {commit[:10]} {variant}: {verdict}", file=sys.stderr)
    if not trials:
        raise SystemExit("No listed commit matches.")
    print_summary(trials)
    print(f"The kit's words are in {results}.")


if __name__ == "__main__":
    main()
