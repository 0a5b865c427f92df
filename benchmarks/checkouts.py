"""The repositories of a list file, and a checkout of each that can be put at any commit."""

import argparse
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from harness import PYTHON, succeeded

from support import CLI, ROOT, TOOLS, environment
from support.folder import Folder
from support.wired import Project

# Installs and build caches outlast a trial. Everything else that git ignores is removed.
KEPT_FOLDERS = (".venv", "node_modules", "target", "vendor")
NETWORK_SETTING = re.compile(r"CERT|CAINFO|CA_BUNDLE|PROXY|INDEX|REGISTRY", re.IGNORECASE)
TIME_LIMIT = 600


class Repository(NamedTuple):
    name: str
    address: str
    install: list[str]  # shell commands, run in the checkout before each trial
    test: str  # a plain run of the suite; the kit is never told it
    commits: list[str]


class Run(NamedTuple):
    status: int  # negative if it was stopped at the time limit
    output: str
    seconds: float
    cpu_seconds: float  # steadier than `seconds` on a busy machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("setups", type=Path, metavar="SETUPS")
    add("--work", type=Path, required=True, help="keeps checkouts and installs for the next run")
    add("--mirrors", type=Path, help="clone from OWNER/NAME[.git] in this folder")
    add("--installer", type=Path, default=CLI, help="the agent-starter program to measure")
    add("--repositories", nargs="+", metavar="NAME")
    add("--commits", nargs="+", metavar="PREFIX", default=[""])
    add("--json", type=Path, help="where the results go (default: results.json in --work)")


def read_list(list_file: Path, arguments: argparse.Namespace) -> list[Repository]:
    """Return the chosen repositories. The set-up of one that is not listed gives every field."""
    listed = {entry["name"]: entry for entry in json.loads(list_file.read_text())}
    setups = {entry["name"]: entry for entry in json.loads(arguments.setups.read_text())}
    names = arguments.repositories or list(setups)
    if unknown := [name for name in names if name not in setups]:
        raise SystemExit(f"The list has no {unknown[0]}; choose from {', '.join(setups)}.")
    return [Repository(**{**listed.get(name, {}), **setups[name]}) for name in names]


def find_source(address: str, mirrors: Path | None) -> str:
    """Return where to clone from: the address, or its mirror if there is a folder of mirrors."""
    if mirrors is None:
        return address
    owner, name = address.removesuffix(".git").split("/")[-2:]
    for layout in (f"{owner}/{name}.git", f"{owner}/{name}"):
        if (mirrors / layout).is_dir():
            return str((mirrors / layout).resolve())
    raise SystemExit(f"{mirrors} has no mirror of {address}. Clone it into {owner}/{name} there.")


def make_environment(work: Path, home: Path) -> dict[str, str]:
    """Return a scratch environment, with the caller's programs and way to package registries."""
    programs = work / "tools/bin"
    programs.mkdir(parents=True, exist_ok=True)
    for name, target in (("python3", PYTHON), ("uv", ROOT / ".venv/bin/uv")):
        (programs / name).unlink(missing_ok=True)
        (programs / name).symlink_to(target)
    env = environment(home)
    del env["npm_config_offline"]
    env |= {name: value for name, value in os.environ.items() if NETWORK_SETTING.search(name)}
    return env | {
        "PATH": os.pathsep.join([str(programs), str(TOOLS / "bin"), os.environ["PATH"]]),
        "TMPDIR": str(home / "tmp"),
        "XDG_CACHE_HOME": str(work / "cache"),
        "XDG_DATA_HOME": str(work / "data"),
        "CARGO_HOME": str(work / "data/cargo"),
        "GOPATH": str(work / "data/go"),
        "GOFLAGS": "-count=1",  # or Go would answer from an earlier trial's results
        "npm_config_prefix": str(work / "tools"),
    }


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Checkout:
    def __init__(self, repository: Repository, work: Path, mirrors: Path | None):
        self.repository = repository
        self.home = work / repository.name / "home"
        self.clone = work / repository.name / "clone.git"
        env = make_environment(work, self.home)
        self.project = Project(work / repository.name / repository.name, env)
        if not self.clone.exists():
            source = find_source(repository.address, mirrors)
            succeeded(Folder(work, env).run("git", "clone", "--bare", source, self.clone))

    def reset(self, commit: str) -> None:
        """Put the files at `commit`, with a new HOME and git folder: the kit keeps state there."""
        for folder in (self.home, self.project / ".git"):
            if folder.exists():
                shutil.rmtree(folder)
        (self.home / "tmp").mkdir(parents=True)
        (self.home / ".gitconfig").write_text("[gc]\nauto = 0\n[maintenance]\nauto = false\n")
        self.project.git("clone", "--no-checkout", self.clone, self.home / "clone")
        (self.home / "clone/.git").rename(self.project / ".git")
        # A remote branch would show the kit the fix before it is made.
        self.project.git("remote", "remove", "origin")
        self.project.git("reset", "--quiet", commit)
        # A mirror may lack its largest files. Unlike `reset --hard`, this goes on without them.
        errors = self.project.run("git", "checkout-index", "--all", "--force").stderr
        if any("unable to read" not in line for line in errors.splitlines()):
            raise SystemExit(f"Checking out {commit} in {self.project} failed:\n{errors}")
        self.project.git("clean", "-ffdx", *(f"--exclude={name}" for name in KEPT_FOLDERS))

    def install(self) -> Run:
        return self.run(" && ".join(f"({command})" for command in self.repository.install) or ":")

    def run_suite(self) -> Run:
        return self.run(self.repository.test)

    def run(self, command: str) -> Run:
        """Time a shell command in the checkout."""
        cpu_before = cpu_seconds_of_children()
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=self.project.path,
            env=self.project.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
        try:
            output, _ = process.communicate(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            output = f"Stopped after {TIME_LIMIT} s."
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        seconds = time.perf_counter() - started
        cpu_seconds = cpu_seconds_of_children() - cpu_before
        return Run(process.returncode, output, round(seconds, 2), round(cpu_seconds, 2))
