"""Run Python with the arguments that python.sh left, and keep its output off the console."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    arguments = Path("C:/arguments").read_text(encoding="utf-8").split("\0")[:-1]
    with Path("C:/output").open("wb") as output:
        command = [sys.executable, "-u", *arguments]
        sys.exit(subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output))
