"""A person's own commands and agents stay theirs, and the kit's get another name."""

import pytest

from support.day import Day

OWN = "---\nname: fix\ndescription: Mine\n---\nFix the issue, my way.\n"
OURS = ".claude/skills/fix/SKILL.md"
SECOND = ".claude/skills/kit-fix/SKILL.md"
LOOK = "## Look\n\n- gates: reviewed\n\nStart the `reviewer` agent.\n"


def workflow_after(repo, line, **fields):
    day = Day(repo.path, repo.env).at_minute(0)
    day.type(line, **fields)
    return day.status()["workflow"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (OURS, "projectSettings"),
        (".claude/commands/fix.md", "projectSettings"),
        (f"../home/{OURS}", "userSettings"),
        ("../home/.claude/commands/fix.md", "userSettings"),
    ],
)
def test_their_fix_starts_nothing_and_ours_is_installed_beside_it(repo, path, source):
    before = repo.write({path: OWN}).tree()
    assert "the kit's is /kit-fix" in repo.cli("init")
    assert repo.read(path) == OWN and (repo / OURS).exists() == (path == OURS)
    assert "name: kit-fix" in repo.read(SECOND) and "typed /kit-fix" in repo.read(SECOND)
    installed = repo.tree()
    repo.cli("init")
    repo.cli("update")
    assert repo.tree() == installed
    assert workflow_after(repo, "/fix it", command_source=source) is None
    assert workflow_after(repo, "/kit-fix it", command_source="projectSettings") == "fix"
    repo.cli("uninstall")
    assert repo.tree() == before


def test_a_teammate_with_no_such_command_changes_nothing(repo):
    repo.write({"../home/.claude/commands/fix.md": OWN}).cli("init")
    (repo / "../home/.claude/commands/fix.md").unlink()
    repo.commit().cli("init")
    repo.cli("update")
    assert repo.git("status", "--porcelain") == ""
    repo.cli("update", "--take", OURS)
    assert workflow_after(repo, "/fix it") == "fix"


@pytest.mark.parametrize(("path", "is_hidden"), [(OURS, False), (".claude/commands/fix.md", True)])
def test_a_clash_that_comes_later_takes_nothing_from_the_team(project, path, is_hidden):
    report = project.write({f"../home/{path}": OWN}).cli("init")
    assert (project / OURS).exists() and (project / SECOND).exists()
    assert "/kit-fix" in report and ("Yours is hidden" in report) == is_hidden


def test_messages_give_the_name_that_works_here(repo):
    repo.write({".claude/commands/step.md": OWN}).cli("init")
    day = Day(repo.path, repo.env).at_minute(0).commit()
    day.type("/fix it")
    assert "the kit's /step is typed /kit-step" in day.stop().shown


@pytest.mark.parametrize("folder", [".claude/agents", "../home/.claude/agents"])
def test_the_kits_reviewer_goes_beside_theirs_and_either_can_give_a_verdict(repo, folder):
    own = "---\nname: reviewer\ndescription: Mine\n---\nGrade the style from A to F.\n"
    assert "the kit-reviewer agent" in repo.write({f"{folder}/mine.md": own}).cli("init")
    assert "name: kit-reviewer" in repo.read(".claude/agents/kit-reviewer.md")
    assert not (repo / ".claude/agents/reviewer.md").exists()
    day = Day(repo.path, repo.env).at_minute(0)
    day.write({".claude/kit/workflows/look.md": LOOK}).commit()
    for number, name in enumerate(("reviewer", "kit-reviewer")):
        assert "`kit-reviewer`" in day.type("/look").told
        day.write({"shop.py": f"X = {number}\n"})
        agent = {"agent_type": name, "agent_id": name}
        assert "VERDICT: pass" in day.fire("SubagentStart", **agent).told
        day.fire("SubagentStop", last_assistant_message="B+\nVERDICT: pass", **agent)
        assert "finished" in day.kit("check")


def test_codex_gets_the_second_name_with_its_policy(repo):
    repo.write({".agents/skills/fix/SKILL.md": OWN}).cli("init", "--agent", "codex")
    assert (repo / ".agents/skills/kit-fix/agents/openai.yaml").exists()
    assert not (repo / ".agents/skills/fix/agents").exists()
