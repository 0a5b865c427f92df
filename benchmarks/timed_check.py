"""Run `kit.py check` in this folder, and note the processor time that its controls took.

A control is whatever tests the evidence and not the change: the rerun that tells a flaky test, the
run of the new code in the copy, and the spoiling of the copy's source.
"""

import os
import runpy
import sys
from pathlib import Path

KIT = os.path.abspath(".claude/hooks/kit.py")


def processor_seconds() -> float:
    return sum(os.times()[:4])


class Stopwatch:
    def __init__(self):
        self.seconds = 0.0
        self.depth = 0

    def time(self, owner, name):
        """Count the time that a method takes, unless a timed method has called it."""
        method = getattr(owner, name)

        def timed(*arguments):
            started = processor_seconds()
            self.depth += 1
            try:
                return method(*arguments)
            finally:
                self.depth -= 1
                if not self.depth:
                    self.seconds += processor_seconds() - started

        setattr(owner, name, timed)


def main():
    results = Path(sys.argv[1])
    runpy.run_path(KIT)["install_importer"]()
    from agent_kit import cli
    from agent_kit.testing.canary import Canary
    from agent_kit.testing.control import Trial
    from agent_kit.testing.suite_runner import SuiteRunner

    stopwatch = Stopwatch()
    stopwatch.time(Trial, "_control")
    stopwatch.time(Trial, "_needs_the_other_tests")
    stopwatch.time(Trial, "_fails_outside_tests")
    stopwatch.time(Canary, "loads_own_code")
    stopwatch.time(SuiteRunner, "confirm")
    sys.argv = [KIT, "check"]
    try:
        cli.main()
    finally:
        results.write_text(f"{stopwatch.seconds:.2f}")


if __name__ == "__main__":
    main()
