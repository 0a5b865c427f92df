"""Install the programs that the tests need and PyPI does not have into .tools."""

import asyncio
import os
import subprocess
from pathlib import Path

import rattler

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
CONDA = [
    "python=3.9",
    "powershell=7",
    "shellcheck=0.11",
    "actionlint=1",
    "nodejs=22",
    "go-nocgo=1",
    "rust=1",
]
NPM = [
    "prettier@3.10",
    "@biomejs/biome@2.6",
    "biome1@npm:@biomejs/biome@1.9",
    "jest@30.5",
    "vitest@4.1",
    "mocha@11.8",
    "tape@5.12",
    "@playwright/test@1.66",
    "@openai/codex@0.177",
    "@github/copilot@1.0.102",
    "@google/gemini-cli@0.72",
]


async def install_conda() -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], CONDA, virtual_packages=machine)
    await rattler.install(records, TOOLS, show_progress=False)


def main() -> None:
    stamp, wanted = TOOLS / "installed.txt", " ".join(CONDA + NPM)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    asyncio.run(install_conda())
    path = f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"
    # npm crashes on the circle of Vitest's optional peers, and no tool here needs a peer installed.
    options = ["--loglevel=error", "--no-audit", "--legacy-peer-deps"]
    npm = ["npm", "install", *options, "--prefix", str(TOOLS / "js"), *NPM]
    subprocess.run(npm, check=True, env={**os.environ, "PATH": path})
    stamp.write_text(wanted)


if __name__ == "__main__":
    main()
    # rattler's threads can crash the interpreter while it shuts down.
    os._exit(0)
