"""Quoting, spelling a command, finding sh and linking, as they go on Windows."""

import shutil
import sys

import pytest

from agent_kit.testing import portable, shells
from agent_kit.testing.scratch import transfer


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\a\b.py", r"C:\a\b.py"),
        ("a&b c", '"a&b c"'),
        ("C:\\my files\\", '"C:\\my files\\\\"'),
        ('say "a"', '"say ""a"""'),
    ],
)
def test_a_word_is_quoted_for_cmd_where_there_is_no_sh(monkeypatch, word, quoted):
    monkeypatch.setattr(shells, "sh", lambda: "")
    assert shells.quote(word) == quoted


@pytest.mark.parametrize("git", ["cmd", "bin", "mingw64/bin"])
def test_git_bash_is_found_from_git(monkeypatch, scratch, git):
    folder = scratch("Git").write({"bin/bash.exe": "", f"{git}/git.exe": ""})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "which", {"git": f"{folder}/{git}/git.exe"}.get)
        patch.setattr(sys, "platform", "win32")
        found = shells.sh()
    assert found == str(folder / "bin/bash.exe")


def test_a_file_is_copied_where_it_may_not_be_linked(monkeypatch, scratch):
    def refuse(*_):
        raise OSError("A required privilege is not held by the client")

    folder = scratch("a").write({".env": "A=1"})
    monkeypatch.setattr(transfer.os, "symlink", refuse)
    transfer.link(str(folder / ".env"), str(folder / "copy"))
    assert folder.read("copy") == "A=1"


def spell(command, monkeypatch, folder, system, programs=()):
    found = {program.rpartition("/")[2]: program for program in programs}
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "linux" if system == "posix" else "win32")
        patch.setattr(sys, "executable", "C:/Own/python.exe")
        patch.setattr(shells, "sh", lambda: "" if system == "cmd" else "sh")
        patch.setattr(shutil, "which", lambda name, path: found.get(name))
        return portable.adapt(command, str(folder), "")


@pytest.mark.parametrize(
    ("system", "committed", "here"),
    [
        ("bash", ".venv/bin/python3 -m pytest a/b", ".venv/Scripts/python -m pytest a/b"),
        ("bash", "cd api && A=1 ../venv/bin/pytest", "cd api && A=1 ../venv/Scripts/pytest"),
        ("bash", "vendor/bin/phpunit", "vendor/bin/phpunit"),
        ("cmd", "./gradlew test", r".\gradlew test"),
        ("cmd", ".venv/bin/pytest -k 'a or b' a/b", r'.venv\Scripts\pytest -k "a or b" a/b'),
        ("cmd", "A=src B='x y' pytest", 'set "A=src" && set "B=x y" && pytest'),
        ("posix", r".venv\Scripts\python.exe -m pytest", ".venv/bin/python -m pytest"),
        ("posix", "echo .venv/Scripts/python py", "echo .venv/Scripts/python py"),
        ("posix", "if true; then pytest; fi", "if true; then pytest; fi"),
    ],
)
def test_a_teammates_command_is_spelt_for_this_system(
    monkeypatch, tmp_path, system, committed, here
):
    assert spell(committed, monkeypatch, tmp_path, system) == here


@pytest.mark.parametrize(
    ("system", "committed", "programs", "here"),
    [
        ("bash", "python3", [".venv/Scripts/python", "C:/WindowsApps/python3"], "python"),
        ("bash", "python3", ["C:/WindowsApps/python", "C:/Windows/py"], "py"),
        ("bash", "python", ["C:/WindowsApps/python"], "C:/Own/python.exe"),
        ("posix", "python", ["/bin/python", "/bin/python3"], "python"),
        ("posix", "python", ["/bin/python3"], "python3"),
        ("posix", "py -3", ["/bin/python3"], "python3"),
    ],
)
def test_python_goes_by_the_name_that_it_has(
    monkeypatch, tmp_path, system, committed, programs, here
):
    spelt = spell(f"{committed} -m pytest", monkeypatch, tmp_path, system, programs)
    assert spelt.split() == [here, "-m", "pytest"]
