"""The package, installed away from the checkout, does the same job."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT

LOCK = ".claude/agent-starter.lock"


def uv(*args):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, args)], check=True)


@pytest.fixture
def checkout(scratch):
    """A committed copy of the working tree."""
    copy = scratch("checkout")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")[:-1]:
        if (ROOT / name).exists():
            os.makedirs((copy / name).parent, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy.commit()


@pytest.mark.parametrize("route", ["wheel from the sdist", "git URL"])
def test_an_installed_package_installs_the_same_kit(checkout, scratch, route):
    source = f"git+file://{checkout}"
    if route != "git URL":
        # Neither a cache nor an ignore rule may change what is packed.
        checkout.write({"template/.claude/hooks/__pycache__/a.pyc": ""}).append(
            ".gitignore", ".claude/\n*.md\n"
        )
        uv("build", checkout)
        (source,) = (checkout / "dist").glob("*.whl")
        names = zipfile.ZipFile(source).namelist()
        packed = {name.partition("/bundled/")[2] for name in names} - {""}
        tracked = checkout.git("ls-files", "template", "copier.yml").split()
        assert packed == {*tracked, "build-stamp.json"}
        assert {re.split("[/-]", name)[0] for name in names} == {"agent_starter"}
    venv = scratch("venv")
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, source)
    seconds, commit = checkout.git("log", "-1", "--format=%ct %H").split()
    shutil.rmtree(checkout.path)

    installed, expected = scratch("a/shop"), scratch("b/shop")
    assert installed.run(venv / "bin/agent-starter", "init").returncode == 0
    expected.cli("init")
    locks = [project.json(LOCK) for project in (installed, expected)]
    assert locks[0].pop("build") == {"time": int(seconds), "commit": commit}
    del locks[1]["build"]
    assert locks[0] == locks[1]
    assert installed.tree() | {LOCK: None} == expected.tree() | {LOCK: None}
    assert installed.offer_write("data/x").verdict == "deny"

    # To this build, a kit from a later one with another template is out of reach.
    installed.replace(LOCK, f'"time": {seconds}', f'"time": {int(seconds) + 1}')
    assert installed.run(venv / "bin/agent-starter", "update").stdout.startswith("Up to date")
    installed.replace(LOCK, '"digest": "', '"digest": "0')
    refusal = installed.run(venv / "bin/agent-starter", "update")
    assert refusal.returncode == 1 and "run the bootstrap script again" in refusal.stderr


def test_the_package_and_the_template_have_one_version():
    version = re.search(r'(?m)^version = (".+")', (ROOT / "pyproject.toml").read_text())[1]
    assert f"_kit_version: {version}\n" in (ROOT / "copier.yml").read_text()
