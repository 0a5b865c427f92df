"""Run ruff's linter and formatter on all code: lint.py [--fix]

Each runtime file starts with HEADER, which keeps users' linters and formatters off it. It would
keep ours off too, so ruff is run on a copy without it.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADER = "# fmt: off\n# flake8: noqa  # isort: skip_file  # pylint: skip-file\n"
BLANKED = "# The header was here.\n# Two lines, so that line numbers hold.\n"


def ruff(folder: Path, fix: bool) -> bool:
    steps = [["format"], ["check", "--fix"]] if fix else [["check"], ["format", "--check"]]
    command = [sys.executable, "-m", "ruff", "--quiet"]
    return not sum(subprocess.call(command + step, cwd=folder) for step in steps)


def ruff_runtime(fix: bool) -> bool:
    files = [path.relative_to(ROOT) for path in (ROOT / "template").rglob("*.py")]
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name)
        shutil.copy(ROOT / "pyproject.toml", copy)
        for file in files:
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            (copy / file).write_text(BLANKED + (ROOT / file).read_text().removeprefix(HEADER))
        passed = ruff(copy, fix)
        for file in files:
            wanted = HEADER + (copy / file).read_text().removeprefix(BLANKED)
            if (ROOT / file).read_text() == wanted:
                continue
            if fix:
                (ROOT / file).write_text(wanted)
            else:
                print(f"{file}: the header is missing. Run scripts/lint.py --fix.")
                passed = False
    return passed


if __name__ == "__main__":
    fixing = "--fix" in sys.argv
    sys.exit(not all([ruff(ROOT, fixing), ruff_runtime(fixing)]))
