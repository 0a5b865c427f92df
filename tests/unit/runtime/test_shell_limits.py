"""The limits on a command's size, its nesting, and the work of reading it."""

import os

import pytest

from agent_kit import shell
from agent_kit.shell import reader, state


@pytest.fixture
def root(tmp_path):
    return str(tmp_path.resolve())


def written(command, root):
    return {os.path.relpath(path, root) for path in reader.read(command, root).writes}


def test_the_size_limit(root):
    command = "cat > a <<'E'\n".ljust(shell.MAX_LENGTH, "x")
    assert written(command, root) == {"a"}
    with pytest.raises(shell.TooBig):
        reader.read(command + "x", root)


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("( ", " )"), ("{ ", "; }"), ("echo $(", ")"), ("if :; then ", "; fi"), ("nice ", "")],
)
def test_the_nesting_limit(opener, closer, root):
    assert written(opener * 10 + "rm a" + closer * 10, root) == {"a"}
    with pytest.raises(shell.TooBig):
        reader.read(opener * 100 + "rm a" + closer * 100, root)


@pytest.mark.parametrize(
    "command",
    [
        "f() { f; f; }; f",
        "echo " + "{a,b}" * 50,
        "a=x; " + "a=$a$a; " * 60,
        "a=(x); " + 'a=("${a[@]}" "${a[@]}"); ' * 60,
        "for a in {1..200}; do for b in {1..200}; do for c in {1..200}; do :; done; done; done",
        "python3 -c \"a = 'x'\n" + "a = a + a\n" * 60 + '"',
        "true && " * 3000 + "true",
    ],
    ids=lambda command: command[:20],
)
def test_endless_work_is_left_to_the_watch(command, root, monkeypatch):
    monkeypatch.setattr(state, "MAX_STEPS", 20_000)
    monkeypatch.setattr(state, "MAX_SECONDS", float("inf"))
    seen = reader.read("rm a\n" + command, root)
    assert not seen.reads_only and os.path.join(root, "a") in seen.writes
