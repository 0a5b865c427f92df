"""PowerShell commands: the guard's verdicts, and whether real PowerShell bears them out.

ROOT in a command is the project's folder, as Windows would write it.
"""

# ruff: noqa: E501

import json
import os
import random
import re
import shutil

import pytest

from agent_kit import shell
from agent_kit.clients import Call
from agent_kit.guard.calls import judge
from agent_kit.project import Project
from agent_kit.rules.commands import texts_written
from agent_kit.shell import (
    powershell,
)
from support import TOOLS, environment
from support.folder import Folder
from support.wired import SILENT, call

PWSH = shutil.which("pwsh", path=f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
SECRET = "AK" + "IAZ7Q2M4N8P3R5T6VW"
SCOPE = {"protected": ["data/"], "allowed": [], "locked": []}
FILES = {
    "data/orders.csv": "id,total\n2,20\n1,10\n",
    "data/old orders.csv": "id,total\n0,5\n",
    "data/config.json": '{"rate": 1}\n',
    "data/raw/jan.csv": "id,total\n3,30\n",
    "data/raw/notes.tmp": "notes\n",
    "out/orders.csv": "id,total\n9,90\n",
    "out/run.log": "ran\n",
    "src/app.py": "print('data/orders.csv')\n",
    "src/__pycache__/app.pyc": "x",
    "README.md": "# Shop\n",
}

CHANGES = [
    r"Set-Content -Path .\data\orders.csv -Value 'id,total' -Encoding utf8",
    r"(Get-Content data\orders.csv) -replace '10','11' | Set-Content data\orders.csv",
    r"(Get-Content -Raw 'data/orders.csv').Replace('20', '21') | Set-Content -NoNewline 'data/orders.csv'",
    r'Add-Content -LiteralPath "ROOT\data\orders.csv" -Value "4,40"',
    r'"5,50" | Out-File -Append -Encoding ascii -FilePath data\orders.csv',
    r"Remove-Item -Recurse -Force .\data\raw -ErrorAction SilentlyContinue",
    r"if (Test-Path data\raw\notes.tmp) { Remove-Item data\raw\notes.tmp -Force }",
    r"Get-ChildItem -Path . -Recurse -Filter *.tmp | Remove-Item -Force",
    r"Get-ChildItem data -Recurse -File | Where-Object { $_.Extension -eq '.tmp' } | Remove-Item",
    r"Get-ChildItem data\*.csv | ForEach-Object { Rename-Item $_.FullName ($_.BaseName + '.bak') }",
    r"Move-Item -Path 'data\old orders.csv' -Destination out\ -Force",
    r"Copy-Item out\orders.csv data\ -Force",
    r"Copy-Item -Path data\orders.csv -Destination data\orders.csv.bak",
    r"New-Item -ItemType Directory -Force -Path data\clean | Out-Null",
    r"New-Item -Path data -Name 'empty.csv' -ItemType File",
    r"$rows = Import-Csv data\orders.csv; $rows | Sort-Object id | Export-Csv data\orders.csv -NoTypeInformation",
    "$p = Join-Path $PWD 'data\\config.json'\n$j = Get-Content $p -Raw | ConvertFrom-Json\n$j.rate = 2\n$j | ConvertTo-Json -Depth 5 | Set-Content $p",
    "@'\nid,total\n1,1\n'@ | Set-Content -Path data\\orders.csv -Encoding UTF8",
    '$text = @"\nid,total\n$(1 + 1),1\n"@\nSet-Content data/new.csv $text',
    r"Set-Location ROOT\data; Remove-Item orders.csv",
    r"Push-Location data; try { 'x' > raw\jan.csv } finally { Pop-Location }",
    r"echo '6,60' >> .\data\orders.csv",
    r"python3 src/app.py 2>&1 | Tee-Object -FilePath data\run.log",
    r'[System.IO.File]::WriteAllText("$PWD/data/orders.csv", "id`n", [System.Text.UTF8Encoding]::new($false))',
    r"""foreach ($name in @('orders.csv', 'config.json')) { Clear-Content "data\$name" }""",
    r"$ErrorActionPreference = 'Stop'; rm data\raw\*.csv",
    "Copy-Item `\n  -Path out\\run.log `\n  -Destination data\\raw",
    r"$files = Get-ChildItem data -Filter *.csv; foreach ($f in $files) { (Get-Content $f.FullName) | Select-Object -Skip 1 | Set-Content $f.FullName }",
    """@'\nopen("data/orders.csv", "w").write("x")\n'@ | python3 -""",
    "Get-ChildItem *.tmp -Recurse | Remove-Item",
    "gci data -r -File | % { ri $_.FullName }",
    r"gci data\*.csv|%{del $_}",
    "Get-ChildItem data -Filter *.csv | Rename-Item -NewName { $_.Name -replace '.csv','.txt' }",
    r"Remove-Item -Path:data\orders.csv -Confirm:$false",
    r"Remove-Item data\orders.csv -WhatIf:$false",
    r"REMOVE-ITEM -lit 'data\old orders.csv'",
    r"Remove-Item out\run.log, data\orders.csv",
    r"Remove-Item data\old` orders.csv",
    "Remove-Item * -Recurse -Include *.tmp",
    r"Remove-Item data\*.CSV",
    r"sc data\orders.csv x",
    r"ac data\orders.csv x",
    r"ni data\orders.csv -Force",
    r"md data\new",
    r"mkdir -p data\new\deep",
    "mv data archive",
    r"ren data\orders.csv sales.csv",
    r"cpi out\*.csv data",
    r"mi out\run.log data",
    r"'x' | tee data\log.txt",
    r"'x'>data\orders.csv",
    r"Get-Item missing 2> data\errors.txt",
    r"Get-Date *>> data\orders.csv",
    r"""$d = 'data'; $f = "$d\orders.csv"; Remove-Item $f""",
    r"$d = 'data'; Remove-Item $d\orders.csv",
    r"$d = 'data'; Remove-Item ($d + '\orders.csv')",
    r"$n = 'orders'; Remove-Item data\$n.csv",
    "$env:TARGET = 'data'; Remove-Item \"$env:TARGET\\orders.csv\"",
    r"[string]$p = 'data\orders.csv'; Remove-Item ${p}",
    r"$null = New-Item data\x.txt",
    r"[void](New-Item data\x.txt)",
    r"if(!(Test-Path data\x)){mkdir data\x}",
    "if (Test-Path missing) { 'a' }\nelseif (Test-Path data) { rm data\\orders.csv }\nelse { 'c' }",
    r"try { Get-Item missing -ea Stop } catch { 'x' > data\e.txt }",
    r"""for ($i = 0; $i -lt 2; $i++) { 'x' > "data\part$i.csv" }""",
    r'1..2 | ForEach-Object { New-Item "data\part$_.csv" }',
    r"do { rm data\orders.csv } while ($false)",
    r"& { Remove-Item data\orders.csv }",
    r"git --version && Remove-Item data\orders.csv",
    "Get-ChildItem data -File |\n  Sort-Object Length |\n  Select-Object -First 1 |\n  Remove-Item",
    "Get-ChildItem data -File\n  | Remove-Item",
    "[IO.File]::Delete('data/orders.csv')",
    r'echo "$(rm data\orders.csv)"',
    r"Write-Host (rm data\orders.csv)",
    r"echo a(rm data\orders.csv)",
    r'Get-Content data\orders.csv | Set-Content -Path ".\data\$(Get-Date -f yyyy).csv"',
    r'Remove-Item "$(Get-Location)\data\orders.csv"',
    "Remove-Item (Join-Path -Path $PWD.Path -ChildPath data) -Recurse",
    r"Remove-Item .\out\..\data\orders.csv",
    r"Set-Content -Value x data\orders.csv",
    r"Set-Content -Encoding utf8 -Force data\orders.csv x",
    r"Out-File -InputObject x -Path data\orders.csv",
    r"Get-ChildItem -Path data\* -Include *.csv | Move-Item -Destination out -Force",
    "Get-ChildItem out | Copy-Item -Destination data",
    "$files = @(\n  'out\\run.log'\n  'data\\orders.csv'\n)\n$files | Remove-Item",
    "$files = @(\n  'out\\run.log',\n  'data\\orders.csv' # old\n)\nforeach ($f in $files)\n{\n if (Test-Path $f) { Remove-Item $f }\n}",
    r"@{ a = 1; b = 'x' } | ConvertTo-Json | Out-File data\config.json",
    r"[pscustomobject]@{ id = 1 } | Export-Csv -Path data\orders.csv -Append -Force",
    'Set-Content data\\a.txt -Value @"\n"@',
    "Set-Content data\\a.txt -Value @'\n'@",
    "python3 -c \"open('data/orders.csv','w')\"",
    "Get-ChildItem data -Recurse -Depth 1 -File | Remove-Item",
]
HARMLESS = [
    "Get-ChildItem -Recurse -Include *.tmp | Where-Object { $_.FullName -notlike '*data*' } | Remove-Item",
    r"Get-Content data\orders.csv -TotalCount 5",
    r"Get-ChildItem -Recurse data | Select-Object FullName, Length | Format-Table -AutoSize",
    r"Import-Csv data\orders.csv | Where-Object { [int]$_.total -gt 10 } | Export-Csv out\big.csv -NoTypeInformation",
    r"Copy-Item data\orders.csv out\orders.csv -Force",
    r"Copy-Item -Recurse -Path data -Destination out\backup",
    r"Copy-Item -Destination out -Path data\*.csv",
    r"Set-Content -Path out\note.txt -Value 'data\orders.csv'",
    r"Add-Content README.md 'Never run Remove-Item data\orders.csv'",
    r'Write-Host "Would write > data\orders.csv"',
    r"Remove-Item data\orders.csv -WhatIf",
    r"Remove-Item -Recurse -Force out\* -ErrorAction SilentlyContinue",
    r"Get-ChildItem -Recurse -Directory -Filter __pycache__ | Remove-Item -Recurse -Force",
    r"Get-ChildItem -Recurse -Include *.log,*.pyc | Remove-Item",
    r"Get-ChildItem -Recurse -File | Where-Object { $_.Name -like '*.log' } | Remove-Item",
    r"Get-ChildItem -Recurse -File | ForEach-Object { if ($_.Extension -eq '.log') { Remove-Item $_.FullName } }",
    r"Select-String -Path data\*.csv -Pattern '10' | Out-File out\hits.txt",
    r"(Get-Content data\orders.csv) -replace '10','11' | Set-Content out\orders.csv",
    "@'\nRemove-Item data\\orders.csv\n'@ | Set-Content out\\clean.ps1",
    "# Remove-Item data\\orders.csv\nGet-Item data\\orders.csv",
    r"if (-not (Test-Path data)) { New-Item -ItemType Directory data }",
    r"New-Item -ItemType Directory -Force -Path data, out\reports | Out-Null",
    r"New-Item -ItemType Directory -Force out\data | Out-Null; Set-Location out; 'x' > data\orders.csv",
    r"Push-Location data; Get-ChildItem; Pop-Location; 'done' > status.txt",
    r'Get-ChildItem data -Filter *.csv | ForEach-Object { Copy-Item $_.FullName "out\$($_.Name)" }',
    r"foreach ($f in Get-ChildItem data\*.csv) { Get-Content $f | Set-Content (Join-Path out $f.Name) }",
    r"Get-FileHash data\orders.csv -Algorithm SHA256 | Format-List > out\hash.txt",
    r"$target = 'data\orders.csv'; $target = $target -replace '^data', 'out'; Set-Content $target 'x'",
    r"Compress-Archive -Path data\* -DestinationPath out\data.zip -Force",
    r"python3 src/app.py data\orders.csv 2>$null > out\result.txt",
    r"if (Test-Path data\cache) { Remove-Item data\cache -Recurse -Force }",
    "Get-ChildItem -Exclude data | Remove-Item -Recurse",
    r"Remove-Item data\* -Include *.log",
    r"ni data\orders.csv",
    "'x' | tee -Variable data",
    r"echo a>data\orders.csv",
    r"if (!(Test-Path data\orders.csv)) { 'id' > data\orders.csv }",
    r"if (Test-Path data) { 'a' } else { rm data\orders.csv }",
    r'gci data -File | select -ExpandProperty Name | % { Copy-Item "data\$_" $_ }',
    "gci -Recurse -File | % { $p = $_.FullName; if ($p -like '*.log') { rm $p } }",
    "foreach ($f in gci -Recurse -File) { if ($f.FullName -match 'data') { continue }; rm $f }",
    "cd data; Set-Content (Join-Path (Split-Path $PWD) 'note.txt') x",
    "cd data; $p = (Resolve-Path ..).Path; 'x' > \"$p\\note.txt\"",
    "cd data; cd -; 'x' > note.txt",
    "cd data; [IO.File]::WriteAllText('note.txt', 'x')",
    "function Clear-Data { Remove-Item data -Recurse }",
    r"<# rm data\orders.csv #> ls",
    r'echo "say ""a"" > data\orders.csv"',
    r"echo 'it''s; rm data\orders.csv'",
    r"$block = { Remove-Item data\orders.csv }",
    "Remove-Item Env:data",
    "Get-ChildItem data | Copy-Item -Destination out -Recurse",
    "Copy-Item * -Destination out -Exclude out,data",
    r"$a = 'data\orders.csv'; $b, $a = 1, 'out\x'; 'x' > $a",
    'gci data -File | select -ExpandProperty BaseName | % { New-Item "$_.txt" }',
]
# These change data/ in ways that are not read.
LEFT_TO_THE_WATCH = [
    r"$params = @{ Path = 'data\orders.csv'; Value = 'x' }; Set-Content @params",
    "function Clear-Data { Remove-Item data -Recurse }; Clear-Data",
    r"(Get-Item data\orders.csv).Delete()",
    r"(Get-Item data\orders.csv).IsReadOnly=$true",
    r"$f = Get-Item data\orders.csv; $f.IsReadOnly = $true",
    r"Get-Item data\orders.csv | % Delete",
    "'data/x' -as 'IO.StreamWriter'",
    "[IO.StreamWriter]$w = 'data/x'",
    "[IO.StreamWriter]'data/x'",
    r"ls | where { rm data\orders.csv }",
    r"echo a` #b; rm data\orders.csv",
    r"Invoke-Expression 'rm data\orders.csv'",
]
ONLY_READ = [
    r"Get-Content .\data\orders.csv -TotalCount 5",
    "Get-ChildItem -Recurse data | Select-Object FullName, Length | Format-Table -AutoSize",
    r"Select-String -Path src\*.py -Pattern 'orders' 2>$null",
    r"(Import-Csv data\orders.csv | Measure-Object).Count",
    r"$p = Join-Path data orders.csv; Test-Path $p; cd data; ls",
    "git status --short; git log --oneline -5 2>&1",
]

# Each command runs in its own folder. C: and the aliases are as Windows has them.
ORACLE = """
New-PSDrive C FileSystem / | Out-Null
$aliases = @{ rm = 'Remove-Item'; rmdir = 'Remove-Item'; cp = 'Copy-Item'; mv = 'Move-Item'
    ls = 'Get-ChildItem'; cat = 'Get-Content'; tee = 'Tee-Object'; ac = 'Add-Content'
    sc = 'Set-Content'; sort = 'Sort-Object' }
foreach ($alias in $aliases.Keys) { Set-Alias $alias $aliases[$alias] }
function mkdir { New-Item -ItemType Directory @args }
foreach ($case in Get-Content cases.json -Raw | ConvertFrom-Json) {
    Set-Location $case.folder
    [Environment]::CurrentDirectory = $case.folder
    try { & ([scriptblock]::Create($case.command)) *> $null } catch { }
}
"""


def placed(command, folder):
    return command.replace("ROOT", "C:" + str(folder).replace("/", "\\"))


def judged(command, folder):
    asked = Call("id", placed(command, folder))
    asked.powershell = True
    return judge(asked, str(folder), Project(str(folder), str(folder)), SCOPE)


def changes_by_pwsh(commands, top):
    """For each command, the paths that it really changes."""
    env = {**environment(top), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    folders = {each: Folder(top / str(at), env).write(FILES) for at, each in enumerate(commands)}
    before = Folder(top / "before", env).write(FILES).tree()
    cases = [{"folder": str(at), "command": placed(each, at)} for each, at in folders.items()]
    runner = Folder(top, env).write({"cases.json": json.dumps(cases), "run.ps1": ORACLE})
    done = runner.run(PWSH, "-NoProfile", "-NonInteractive", "-File", "run.ps1")
    assert done.returncode == 0, done.stderr
    changes = {}
    for command, folder in folders.items():
        after = folder.tree()
        changes[command] = {at for at in {*before, *after} if before.get(at) != after.get(at)}
    return changes


def in_data(paths):
    return any(path.split("/")[0] == "data" for path in paths)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("powershell").resolve(), {}).write(FILES).path


@pytest.mark.parametrize("command", CHANGES)
def test_a_change_to_protected_files_is_refused(command, root):
    finding = judged(command, root)
    assert finding.verdict == "deny" and not finding.reads_only


@pytest.mark.parametrize("command", HARMLESS)
def test_a_near_miss_runs(command, root):
    assert judged(command, root).verdict == ""


@pytest.mark.parametrize(
    "command",
    [
        *LEFT_TO_THE_WATCH,
        "Remove-Item missing",
        "Get-ChildItem *.missing | Set-Content -Value x",
        "echo x > $unset",
        "echo $x.y>a",
        "1>a",
        "${C:\\a}='x'",
        "sort -o a b",
        "sort.exe b /O a",
        "$env:GIT_EXTERNAL_DIFF = 'tool'; git diff",
        "git diff $options",
        "git diff --% %OPTIONS%",
        "git status & ni a",
        "echo \u2018'\u2019; ni a; echo \u2018'\u2019",
        "Import-Module tools",
        ".\\build.ps1",
        "cmd /c del a",
        "echo 'unclosed",
    ],
)
def test_any_doubt_leaves_the_watch_on(command, root):
    assert not judged(command, root).reads_only


@pytest.mark.parametrize("command", ONLY_READ)
def test_plain_reading_skips_the_watch(command, root):
    assert judged(command, root).reads_only


@pytest.mark.skipif(not PWSH or os.name == "nt", reason="needs pwsh, and makes its own C:")
def test_powershell_bears_the_tables_out(root, tmp_path):
    changes = changes_by_pwsh([*CHANGES, *LEFT_TO_THE_WATCH, *HARMLESS, *ONLY_READ], tmp_path)
    assert [each for each in CHANGES + LEFT_TO_THE_WATCH if not in_data(changes[each])] == []
    assert [each for each in HARMLESS if in_data(changes[each])] == []
    assert [each for each in changes if changes[each] and judged(each, root).reads_only] == []


def offer(project, command):
    return project.fire("PreToolUse", **call("PowerShell", command=placed(command, project)))


def test_the_hooks_refuse_a_write_and_let_a_read_by(project):
    assert "data/orders.csv is protected" in offer(project, r"del ROOT\data\orders.csv").reason
    assert offer(project, r"'{}' > .claude\hooks\kit.py").verdict == "deny"
    assert offer(project, r"copy ROOT\data\orders.csv copy.csv") == SILENT


def test_letter_case_counts_only_where_the_disk_says_so(project):
    command = r"Set-Content DATA\Orders.CSV x"
    if not (project / ".CLAUDE").exists():
        assert offer(project, command) == SILENT
        (project / ".CLAUDE").symlink_to(".claude")  # how the guard tells
    assert offer(project, command).verdict == "deny"


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git add -A; if ($?) { git push --force origin main }", "force-push"),
        (r'& "C:\Program Files\Git\cmd\git.exe" push -f', "force-push"),
        ("$out = git commit --no-verify -m 'Fix' 2>&1", "no-verify"),
        ("git commit -m @'\nFix\n\nIt's done.\n'@ --no-verify", "no-verify"),
        ("git commit -m @'\nNever git push --force\n--no-verify\n'@", ""),
        ("Write-Host 'git push --force' # git commit --no-verify", ""),
        (r"Get-Content .\.env | Select-Object -First 3", "env-file"),
        (r"Select-String -Path ROOT\.env -Pattern A", "env-file"),
        ("[IO.File]::ReadAllText('.env')", "env-file"),
        ("Test-Path .env; Get-Item .env; sls A .env -Quiet", ""),
        (f"@'\nKEY = '{SECRET}'\n'@ | Set-Content keys.py", "token"),
        (f'New-Item keys.py -Value @"\nKEY = "{SECRET}"\n"@', "token"),
        ("Remove-Item -Recurse -Force ~", "delete-everything"),
    ],
)
def test_the_rules_hold(project, command, rule):
    reply = offer(project.write({".env": "API_KEY=made-up-9"}), command)
    assert f"(rule {rule})" in reply.reason if rule else reply == SILENT


def test_the_watch_reports_what_was_not_read(project):
    use = call("PowerShell", command=r"(Get-Item data\orders.csv).Delete()")
    assert project.fire("PreToolUse", **use) == SILENT
    (project / "data/orders.csv").unlink()
    reply = project.fire("PostToolUse", **use) + project.fire("PostToolBatch", tool_calls=[use])
    assert "data/orders.csv" in reply.told


PIECES = [
    *" \t\r\n;&|<>()'\"`\\${}[]*?!#=+~,.-/%:@019a\0\u00b2\u2019\ud800\ue000",
    *("$(", "@(", "@{", "${", "@'\n", "\n'@", '@"\n', '\n"@', "<#", "#>", "$a=", "$env:", "$null"),
    *(f" {word} " for word in ("if", "else", "foreach", "in", "try", "-not", "-Path", "-Name")),
    *(f" {word} " for word in ("rm", "ni", "ren", "cp", "ls", "cd", "Join-Path", "pwsh -c", "''")),
]


@pytest.mark.parametrize("seed", range(3))
def test_garbage_never_raises(seed, root):
    rng = random.Random(seed)
    for _ in range(1000):
        text = rng.choice(["", *CHANGES, *HARMLESS])
        for _ in range(rng.randint(1, 8)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 0, 1, 9]) :]
        # Without these, no wildcard can lead the reader out of the scratch folder.
        text = re.sub(r"(?<!\w)[/\\]+|\.\.|~", "", text)
        seen = powershell.read(text, str(root))
        list(texts_written(seen))


@pytest.mark.parametrize(("opener", "closer"), [("(", ")"), ("& { ", " }"), ('"$(', ')"')])
def test_deep_nesting_is_refused(opener, closer, root):
    assert judged(opener * 10 + "ni data/a" + closer * 10, root).path == "data/a"
    assert "too large" in judged(opener * 10_000 + "ls" + closer * 10_000, root).reason


def test_the_size_limit(root):
    command = "sc data/a @'\n".ljust(shell.MAX_LENGTH - 3, "x") + "\n'@"
    assert judged(command, root).path == "data/a"
    assert "too large" in judged(command + " ", root).reason
