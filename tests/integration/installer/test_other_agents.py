"""init --agent: Codex, and anything else that reads AGENTS.md."""

import json
import shlex

import pytest

from support.released import run_released

HOOKS = ".codex/hooks.json"
THEIRS = '{\r\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}\r\n}'


def test_codex_gets_hooks_the_agreement_and_the_skills(repo):
    report = repo.cli("init", "--agent", "codex")
    assert "no hook until you trust it" in report
    assert repo.read("AGENTS.md").startswith(repo.read("CLAUDE.md"))
    for skill in (repo / ".claude/skills").iterdir():
        copy = repo / ".agents/skills" / skill.name
        assert (copy / "SKILL.md").read_text() == (skill / "SKILL.md").read_text()
        is_typed = "disable-model-invocation" in (skill / "SKILL.md").read_text()
        assert (copy / "agents/openai.yaml").exists() == is_typed
    doctor = repo.cli("doctor")
    assert "guard in Codex: a sample write" in doctor and "until you trust it" in doctor


def test_another_agent_gets_agents_md_alone(repo):
    repo.cli("init", "--agent", "other")
    assert "RUNBOOK.md" in repo.read("AGENTS.md") and "kit.py verify" in repo.read("AGENTS.md")
    assert not (repo / ".codex").exists() and not (repo / ".agents").exists()


def test_it_is_suggested_and_can_be_added_later(repo):
    assert "--agent codex" not in repo.cli("init")
    assert "--agent codex" in repo.write({".codex/config.toml": ""}).cli("init")
    assert repo.actions("init", "--agent", "claude", "--agent", "Codex")[HOOKS] == "created"
    assert set(repo.actions("init").values()) == {"unchanged"}


def test_update_remembers_it_and_keeps_their_hooks(repo, fork):
    repo.write({HOOKS: THEIRS}).cli("init", "--agent", "codex", "--template", fork)
    fork.append("template/.claude/skills/fix/SKILL.md", "\nMore.\n")
    fork.replace("template/.claude/settings.json", '"timeout": 600', '"timeout": 700').commit()
    assert "trust" in repo.cli("update")
    assert repo.read(".agents/skills/fix/SKILL.md").endswith("More.\n")
    hooks = repo.json(HOOKS)["hooks"]
    assert [g["hooks"][0]["timeout"] for g in hooks["PostToolUse"]] == [700]
    assert hooks["Stop"][0]["hooks"][0]["command"] == "say done"


@pytest.mark.parametrize("local", [(), ("--local",)])
def test_nothing_of_theirs_changes_and_uninstall_gives_it_all_back(repo, local):
    own = {"AGENTS.md": "Ours.\n", ".agents/skills/fix/SKILL.md": "Ours.\n"}
    repo.write({**own, ".codex/skills/ship/SKILL.md": "Ours.\n", HOOKS: THEIRS}).commit()
    before = repo.tree()
    actions = repo.actions("init", "--agent", "codex", *local, status=len(local))
    assert actions[HOOKS] == ("skipped" if local else "extended")
    for path in (*own, ".agents/skills/fix/agents/openai.yaml", ".agents/skills/ship/SKILL.md"):
        assert actions[path] == "skipped"
    assert not local or not repo.git("status", "--short")
    repo.cli("uninstall")
    assert repo.tree() == before


def test_hooks_that_were_taken_out_stay_out_until_asked_for(repo):
    repo.write({HOOKS: THEIRS}).cli("init", "--agent", "codex")
    repo.write({HOOKS: THEIRS})
    for command in (["update"], ["init", "--protect", "x/"], ["doctor"]):
        assert "Codex" not in repo.cli(*command) and repo.read(HOOKS) == THEIRS
    assert repo.actions("init", "--agent", "codex")[HOOKS] == "updated"


def test_a_linked_hooks_file_is_named_as_a_link(repo):
    (repo.write({".codex/own.json": "{}"}) / HOOKS).symlink_to("own.json")
    assert "extended (it is a link)" in repo.cli("init", "--agent", "codex", status=1)


def test_uninstall_leaves_nothing(repo):
    before = repo.tree()
    repo.cli("init", "--agent", "codex")
    repo.cli("uninstall")
    assert repo.tree() == before


def test_skills_that_are_linked_already_are_written_once(repo):
    repo.write({".claude/skills/own/SKILL.md": "Ours.\n", ".agents/README": ""})
    (repo / ".agents/skills").symlink_to("../.claude/skills")
    before = repo.tree()
    assert repo.actions("init", "--agent", "codex")[".agents/skills/fix/SKILL.md"] == "skipped"
    repo.cli("uninstall")
    assert repo.tree() == before


def test_a_broken_hooks_file_is_named_and_left(repo):
    report = repo.write({HOOKS: "{,}"}).cli("init", "--agent", "codex", status=1)
    assert "The guard is off in Codex" in report and repo.read(HOOKS) == "{,}"
    assert "does not parse" in repo.cli("doctor", status=1)
    repo.write({HOOKS: json.dumps({"hooks": {}})}).cli("init")
    repo.cli("doctor")


def test_the_hooks_file_is_byte_for_byte_as_released(repo, scratch, released):
    """Codex ties its trust to that text."""
    earlier = scratch("earlier")
    run_released(released, earlier, "init", "--agent", "codex")
    repo.cli("init", "--agent", "codex")
    assert repo.read(HOOKS) == earlier.read(HOOKS)
    assert earlier.actions("update")[HOOKS] == "unchanged"


def test_a_command_that_a_fork_changed_serves_whole_in_both_shells(repo, fork):
    settings = "template/.claude/settings.json"
    fork.write({settings: fork.read(settings).replace("d=$PWD;", "d=$PWD; export TEAM=1;")})
    repo.cli("init", "--agent", "codex", "--template", fork)
    whole = repo.commands("Stop")[0].replace("kit.py hook", "kit.py hook codex")
    handler = repo.json(HOOKS)["hooks"]["Stop"][0]["hooks"][0]
    assert shlex.split(handler["command"]) == ["sh", "-c", whole]
    assert handler["commandWindows"] == whole
    assert "guard in Codex: a sample write" in repo.cli("doctor")


@pytest.mark.parametrize(
    ("name", "path", "theirs"),
    [
        ("copilot", ".github/hooks/agent-starter.json", ""),
        ("cursor", ".cursor/hooks.json", ""),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "a"}]}}'),
        ("gemini", ".gemini/settings.json", '{"ui": {"theme": "Dark"}}'),
    ],
)
def test_a_clients_own_files_guard_it_and_go_again(repo, name, path, theirs):
    before = repo.write({path: theirs} if theirs else {}).tree()
    repo.cli("init", "--agent", name)
    checks = json.loads(repo.cli("doctor", "--json"))["checks"]
    guards = [check["status"] for check in checks if check["name"].startswith("guard")]
    assert guards == ["ok", "ok"] and f"kit.py hook {name}" in repo.read(path)
    assert set(repo.actions("update").values()) == {"unchanged"}
    repo.cli("uninstall")
    assert repo.tree() == before
