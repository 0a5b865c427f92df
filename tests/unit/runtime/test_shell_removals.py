"""Telling a plain removal from a write that puts content in a place."""

import pytest

from agent_kit.shell import powershell, reader


@pytest.fixture
def root(tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/a").write_text("a")
    (tmp_path / "b").write_text("b")
    return tmp_path.resolve()


def removes_only(command, root, read=reader.read):
    state = read(command, str(root))
    [path] = [path for path in state.writes if path.startswith(str(root / "cache"))]
    return state.removes_only(path)


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf cache",
        "rmdir cache",
        "unlink cache/a",
        "find . -name a -delete",
        "find . -name cache -exec rm -r {} +",
        "find . -name cache | xargs rm -rf",
        "mv cache/a c",
        "tar cf c.tar --remove-files cache",
        "python3 -c \"import shutil; shutil.rmtree('cache')\"",
        "python3 -c \"import os; os.remove('cache/a')\"",
        "python3 -c \"Path('cache/a').unlink()\"",
        "node -e \"fs.rmSync('cache')\"",
        "apply_patch '*** Delete File: cache/a'",
    ],
)
def test_a_removal(command, root):
    assert removes_only(command, root)


@pytest.mark.parametrize(
    "command",
    [
        "echo x > cache/a",
        "rm cache/a; echo x > cache/a",
        "echo x > cache/a; rm cache/a",
        "rm -r cache; echo x > cache",
        "mv b cache/a",
        "ln -sf ../b cache/a",
        "sed -i s/a/b/ cache/a",
        "gunzip cache/a",
        "chmod -R 777 cache",
    ],
)
def test_anything_more_is_not_one(command, root):
    assert not removes_only(command, root)


def test_in_powershell(root):
    assert removes_only("Remove-Item -Recurse cache", root, powershell.read)
    assert not removes_only("Clear-Content cache/a", root, powershell.read)


def test_a_path_that_is_not_written_is_not_removed(root):
    assert not reader.read("rm b", str(root)).removes_only(str(root / "cache"))
