"""Which writes lose a file's present content."""

import os

import pytest

from agent_kit.shell import powershell, reader


def destroyed(read, command, folder):
    (folder / "src").mkdir()
    for name in ("a", "b", "src/c"):
        (folder / name).write_text("text")
    root = os.path.realpath(folder)
    state = read(command, root)
    assert set(state.destroyed) <= set(state.writes)
    return {os.path.relpath(path, root).replace(os.sep, "/") for path in state.destroyed}


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("rm a missing", "a"),
        ("rm -rf src", "src"),
        ("rmdir src", ""),
        ("find src -type f -delete", "src/c"),
        ("echo x > a; echo x >> b; echo x > new", "a"),
        ("cp a b", "b"),
        ("cp -n a b", ""),
        ("mv a b", "b"),
        ("mv a src", ""),
        ("truncate -s 0 a; dd if=/dev/zero of=b", "a b"),
        ("echo x | tee a | tee -a b", "a"),
        ("sed -i s/x/y/ a; chmod +x b; touch a; mkdir -p src", ""),
        ("rsync -a --delete other/ src/; rsync -a --delete src/ ./", "."),
        ("""python -c 'open("a", "w"); open("b", "a")'""", "a"),
        ("""python -c 'import shutil; shutil.rmtree("src")'""", "src"),
        ("""node -e 'fs.writeFileSync("a", ""); fs.appendFileSync("b", "")'""", "a"),
    ],
)
def test_shell(command, names, tmp_path):
    assert destroyed(reader.read, command, tmp_path) == set(names.split())


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("Remove-Item -Recurse src", "src"),
        ("'x' > a; 'x' >> b", "a"),
        ("Set-Content a x; Add-Content b x", "a"),
        ("'x' | Out-File a; 'x' | Out-File -Append b", "a"),
    ],
)
def test_powershell(command, names, tmp_path):
    assert destroyed(powershell.read, command, tmp_path) == set(names.split())
