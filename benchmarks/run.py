"""Run the benchmarks and print Markdown: .venv/bin/python benchmarks/run.py [NAME...]

Run scripts/check.sh once first, to make .venv. It needs Linux and GNU time. Everything else,
peers included, goes into a scratch folder with its own HOME. Compare ratios within a run; times
differ between machines.
"""

import argparse
import importlib
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path += [str(ROOT / "tests"), str(ROOT / "src")]
NAMES = (
    "peers",
    "interfaces",
    "journal",
    "watch",
    "guard",
    "rules",
    "selection",
    "faults",
    "suites",
    "done",
)


def main():
    from harness import Scratch

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(NAMES)}")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}\n")
    for name in names:
        subject, started = importlib.import_module(name), time.monotonic()
        print(f"## {name}\n\n{subject.__doc__.strip()}\n", flush=True)
        with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
            subject.run(Scratch(folder))
        print(f"({name} took {time.monotonic() - started:.0f} s)\n", file=sys.stderr)


if __name__ == "__main__":
    main()
