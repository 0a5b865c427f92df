"""A repository's ignore rules must not silently keep part of the kit from a clone."""

import pytest

from support.released import run_released
from support.wired import BUNDLE


def test_the_runtime_reaches_a_clone_whatever_suffixes_are_ignored(repo, released, scratch):
    run_released(released, repo.write({".gitignore": "*.txt\n*.sh\n*.ps1\n"}), "init")
    repo.commit()
    assert "git ignores" not in repo.cli("update", "--dry-run") + repo.cli("update")
    repo.commit().git("clone", "-q", ".", "../clone")
    clone = scratch("clone")
    assert (clone / BUNDLE).exists() and clone.offer_write("data/x").verdict == "deny"


@pytest.mark.parametrize(
    ("rule", "path"),
    [
        ("*.lock", ".claude/agent-starter.lock"),
        ("*.json", ".claude/settings.json"),
        ("*.md", ".claude/agents/builder.md"),
        ("agent_kit/", BUNDLE),
    ],
)
def test_a_file_that_git_still_ignores_is_named_until_it_is_added(repo, rule, path):
    repo.write({".gitignore": rule})
    for command in ("init", "update", "doctor"):
        assert path in repo.cli(command).partition("git ignores ")[2].partition("\n")[0]
    repo.git("add", "-f", ".")
    assert "git ignores" not in repo.cli("update")


def test_a_local_kit_is_ignored_on_purpose(repo):
    assert "git ignores" not in repo.cli("init", "--local") + repo.cli("update")
    assert repo.git("status", "--porcelain") == ""
