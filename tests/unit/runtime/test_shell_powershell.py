"""The PowerShell reader alone: Windows paths, calls from bash, and its limit on work."""

import ntpath
import os
import time
import types

import pytest

from agent_kit import project
from agent_kit.shell import (
    builtin_commands,
    cmdlets,
    files,
    paths,
    powershell,
    powershell_paths,
    powershell_values,
    reader,
    state,
)


@pytest.fixture
def root(tmp_path):
    for name in ("data", "out"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "orders.csv").write_text("id\n")
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (r"Set-Content data\a.csv x", r"C:\shop\data\a.csv"),
        (r"'x' > C:\shop\data/a.csv", r"C:\shop\data\a.csv"),
        (r"'x' | Out-File 'D:\My Data\a.csv'", r"D:\My Data\a.csv"),
        (r"ni \shop\out\..\a.csv", r"C:\shop\a.csv"),
        (r"Copy-Item a \\server\share\a", r"\\server\share\a"),
        (r"cd D:\other; Add-Content .\a x", r"D:\other\a"),
        (r'Clear-Content "$PWD\a"', r"C:\shop\a"),
        (r"Set-Content HKCU:\Software\a x", None),
    ],
)
def test_paths_by_windows_rules(command, path, monkeypatch):
    """Only the arithmetic on paths is as on Windows: there is no disk behind them."""
    arithmetic = types.SimpleNamespace(**{**vars(ntpath), "realpath": ntpath.normpath})
    windows = types.SimpleNamespace(**{**vars(os), "name": "nt", "sep": "\\", "path": arithmetic})
    modules = (builtin_commands, cmdlets, files, paths, powershell_paths, powershell_values, state)
    for module in (project, *modules):
        monkeypatch.setattr(module, "os", windows)
    seen = powershell.read("./first.ps1; " + command, r"C:\shop")
    assert list(seen.writes) == ([path] if path else [])


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        (r"pwsh -NoProfile -Command 'Remove-Item data\orders.csv'", True),
        ('cd data && powershell.exe -c "& { del orders.csv }"', True),
        ("pwsh -Command - <<'E'\ndel data/orders.csv\nE", True),
        ("pwsh -c 'cd data'; rm -f orders.csv", False),
        ("pwsh -File run.ps1 -c 'del data/orders.csv'", False),
        ("pwsh -WorkingDirectory out -c 'del data/orders.csv'", False),
    ],
)
def test_powershell_started_from_bash(command, writes, root):
    seen = reader.read(command, str(root))
    assert (str(root / "data/orders.csv") in seen.writes) == writes and not seen.reads_only


@pytest.mark.parametrize(
    "command",
    [
        *(
            piece * 200_000
            for piece in (" ", "${", "<#", "@'\n", "a,", "$a=", "'", "1", "a|", ".a")
        ),
        "$a = 'x'; " + '$a = "$a$a"; ' * 60,
        "$a = 1, 2; " + "$a = $a, $a; " * 60,
        "$a = 1,2,3,4,5,6,7,8,9; " + "$a | % { " * 12 + "ls" + " }" * 12,
        "$a" + ".a" * 200_000 + "-()",
    ],
    ids=lambda command: command[:20],
)
def test_endless_work_ends_quickly(command, root, monkeypatch):
    monkeypatch.setattr(state, "MAX_STEPS", 20_000)
    started = time.process_time()
    powershell.read(command, str(root))
    assert time.process_time() - started < 2
