"""Quoting, finding sh and linking, as they go on Windows."""

import shutil
import sys

import pytest

from agent_kit.testing import shells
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
    assert found == f"{folder}/bin/bash.exe"


def test_a_file_is_copied_where_it_may_not_be_linked(monkeypatch, scratch):
    def refuse(*_):
        raise OSError("A required privilege is not held by the client")

    folder = scratch("a").write({".env": "A=1"})
    monkeypatch.setattr(transfer.os, "symlink", refuse)
    transfer.link(str(folder / ".env"), str(folder / "copy"))
    assert folder.read("copy") == "A=1"
