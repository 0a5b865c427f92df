"""The package, installed away from the checkout, does the same job."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT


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
        packed = {name.partition("/bundled/")[2] for name in zipfile.ZipFile(source).namelist()}
        assert packed - {""} == set(checkout.git("ls-files", "template", "copier.yml").split())
    venv = scratch("venv")
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, source)
    shutil.rmtree(checkout.path)

    installed, expected = scratch("a/shop"), scratch("b/shop")
    assert installed.run(venv / "bin/agent-starter", "init").returncode == 0
    expected.cli("init")
    assert installed.tree() == expected.tree()
    assert installed.offer_write("data/x").verdict == "deny"


def test_the_package_and_the_template_have_one_version():
    version = re.search(r'(?m)^version = (".+")', (ROOT / "pyproject.toml").read_text())[1]
    assert f"_kit_version: {version}\n" in (ROOT / "copier.yml").read_text()
