"""Codex's patch format, sent as a shell command."""

from support.wired import SILENT

UPDATE = "*** Update File: data/orders.csv\n@@\n-1\n+2"


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def heredoc(body):
    return f"apply_patch <<'EOF'\n{patch(body)}\nEOF"


def test_the_hooks_judge_its_paths_and_new_files(project):
    assert "data/orders.csv is protected" in project.offer(heredoc(UPDATE)).reason
    assert project.offer(heredoc("*** Add File: notes.md\n+data/orders.csv")) == SILENT
    assert project.offer(f"cat > saved.patch <<'EOF'\n{patch(UPDATE)}\nEOF") == SILENT
    secret = "AK" + "IAZ7Q2M4N8P3R5T6VW"
    assert "(rule token)" in project.offer(heredoc(f"*** Add File: a.py\n+K = '{secret}'")).reason
