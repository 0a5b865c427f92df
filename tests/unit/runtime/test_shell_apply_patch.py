"""The files that a patch in Codex's format names."""

import os
import shlex

import pytest

from agent_kit.shell import powershell, reader

UPDATE = "*** Update File: data/orders.csv\n@@\n-1\n+2"


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def heredoc(body):
    return f"apply_patch <<'EOF'\n{patch(body)}\nEOF"


def written(command, folder, read=reader.read):
    seen = read(command, str(folder))
    assert not seen.reads_only
    return {os.path.relpath(path, folder).replace(os.sep, "/") for path in seen.writes}


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        ("*** Add File: my notes.md\n+new", {"my notes.md"}),
        (UPDATE, {"data/orders.csv"}),
        ("*** Delete File: a\n*** Delete File: b", {"a", "b"}),
        ("*** Update File: a\n*** Move to: b\n@@\n-1\n+2", {"a", "b"}),
        ("*** Add File: a\n+*** Delete File: b\n+rm c > d", {"a"}),
        ("*** Update File: a\n@@\n *** Delete File: b\n+2", {"a"}),
        ("*** Delete File:", set()),
        ("not a patch", set()),
    ],
)
def test_each_file_that_it_names_is_written(body, paths, tmp_path):
    assert written(heredoc(body), tmp_path) == paths


@pytest.mark.parametrize(
    "command",
    [
        f'apply_patch "{patch(UPDATE)}"',
        f"applypatch {shlex.quote(patch(UPDATE))}",
        f"apply_patch \"$(cat <<'EOF'\n{patch(UPDATE)}\nEOF\n)\"",
        f"cat <<EOF | apply_patch\n{patch(UPDATE)}\nEOF",
        f"bash -lc {shlex.quote(heredoc(UPDATE))}",
        "cd data && " + heredoc("*** Delete File: orders.csv"),
    ],
)
def test_each_way_to_send_it(command, tmp_path):
    (tmp_path / "data").mkdir()
    assert written(command, tmp_path) == {"data/orders.csv"}


@pytest.mark.parametrize("form", ["@'\n{}\n'@ | apply_patch", 'apply_patch @"\n{}\n"@'])
def test_from_powershell(form, tmp_path):
    assert written(form.format(patch(UPDATE)), tmp_path, powershell.read) == {"data/orders.csv"}
