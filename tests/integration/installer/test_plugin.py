"""The plugin: its folder, and its hooks as fired through the commands in hooks.json."""

import json
import re
import subprocess

import pytest

from support import ROOT, TOOLS
from support.plugged import Plugged
from support.wired import SILENT, call

MANIFEST = ".claude-plugin/plugin.json"
REVIEWER = {"agent_type": "agent-starter:reviewer", "agent_id": "r1"}
SHOP = {
    "shop.py": "def total(prices):\n    return sum(prices)\n",
    "test_shop.py": "from shop import total\n\nopen('tests-ran', 'w').close()\n\n\n"
    "def test_total():\n    assert total([2, 3]) == 5\n",
    "pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff.format]\n",
}
BROKEN = {"shop.py": "def total(prices):\n    return max( prices )\n"}


@pytest.fixture
def shop(repo, plugin):
    return Plugged(repo.write(SHOP).commit(), plugin)


def printed_command(text, verb):
    return re.search(rf"`(python3 [^`]+ {verb})`", text)[1]


def test_its_hooks_skills_and_agents_are_the_templates(plugin):
    def outline(file):
        hooks = json.loads(file.read_bytes())["hooks"]
        return {
            event: [(g.get("matcher"), [h["timeout"] for h in g["hooks"]]) for g in groups]
            for event, groups in hooks.items()
        }

    template = ROOT / "template/.claude"
    assert outline(plugin / "hooks/hooks.json") == outline(template / "settings.json")
    for file in [*template.glob("skills/*/*"), *template.glob("agents/*")]:
        text = plugin.read(file.relative_to(template))
        assert re.sub(r'"\$\{CLAUDE_PLUGIN_ROOT}/(.+?)"', r"\1", text) == file.read_text()
        assert " .claude/hooks/" not in text
    assert not list(plugin.path.glob("*.md")) and not (plugin / ".claude/settings.json").exists()


def test_a_rerun_updates_it_keeps_edits_and_changes_the_version(scratch, fork):
    folder = scratch("plugin").write({"agents/explorer.md": "mine\n"})
    arguments = ("plugin", ".", "--template", str(fork))
    assert folder.actions(*arguments, "--dry-run")[MANIFEST] == "created"
    assert not (folder / MANIFEST).exists()
    said = folder.cli(*arguments)
    assert "agents/explorer.md: you have your own" in said
    assert f"claude plugin marketplace add {folder}" in said
    versions = [folder.json(MANIFEST)["version"]]
    assert "Nothing changed" in folder.cli("plugin", ".")

    folder.replace("agents/reviewer.md", "Leave style", "Leave layout")
    assert "claude plugin update" in folder.cli("plugin", ".")
    versions.append(folder.json(MANIFEST)["version"])

    fork.append("template/.claude/agents/reviewer.md", "\nBe brief.\n")
    (fork / "template/.claude/agents/builder.md").unlink()
    actions = folder.actions("update")
    assert (actions["agents/reviewer.md"], actions["agents/builder.md"]) == ("merged", "removed")
    assert re.search("(?s)Leave layout.*Be brief", folder.read("agents/reviewer.md"))
    assert len({*versions, folder.json(MANIFEST)["version"]}) == 3

    assert "was refused" in folder.cli("doctor")
    assert "holds the plugin" in folder.cli("init", status=2)
    assert "claude plugin marketplace remove" in folder.cli("uninstall")
    assert set(folder.tree()) == {"agents", "agents/explorer.md", "agents/reviewer.md"}
    assert folder.read("agents/explorer.md") == "mine\n"


def test_a_folder_with_a_kit_is_refused(project):
    before = project.tree()
    assert "has a kit installed" in project.cli("plugin", ".", status=2)
    assert project.tree() == before
    (project / ".claude/agent-starter.lock").unlink()
    assert "has a kit installed" in project.cli("plugin", ".", status=2)


def test_another_plugins_manifest_stays_and_needs_a_person(scratch):
    folder = scratch("other").write({MANIFEST: '{"name": "other"}'})
    assert "will not work" in folder.cli("plugin", ".", status=1)
    assert folder.json(MANIFEST) == {"name": "other"}


@pytest.mark.parametrize("git", [True, False])
def test_a_session_is_guarded_and_leaves_the_working_tree_alone(scratch, plugin, git):
    shop = Plugged(scratch("shop"), plugin)
    shop.write({**SHOP, "data/a.csv": "1\n", "NOTES.md": "# Notes\n", "src/a.py": ""})
    shop.write({"spoil.sh": "echo 2 >> data/a.csv\n"})
    if git:
        shop.commit()
    before = shop.write(BROKEN).tree()

    assert "`agent-starter:reviewer`" in shop.fire("SessionStart", source="startup").told
    assert shop.fire("UserPromptSubmit", prompt="go") == SILENT
    assert {shop.offer_write("data/b.csv").verdict for _ in range(3)} == {"deny"}
    assert shop.offer("git push --force origin main").verdict in ("deny", "ask")
    assert shop.edit(BROKEN) == SILENT  # neither tested nor formatted
    restore = printed_command(shop.bash("sh spoil.sh").told, "restore")
    assert shop.run("sh", "-c", restore, cwd="src").returncode == 0
    shop.fire("SubagentStart", **REVIEWER)
    shop.fire("SubagentStop", last_assistant_message="BLOCKER: it is no sum", **REVIEWER)
    assert shop.fire("Stop") == SILENT
    recalled = shop.fire("SessionStart", source="clear").told
    assert "it is no sum" in recalled and "data/ is protected" in recalled

    assert shop.tree() == before
    assert (shop / "../home/.local/state/agent-starter").exists() != git


def test_a_repositorys_policy_is_followed_and_turns_the_tests_on(shop):
    shop.write({".claude/guard.json": '{"protected": ["golden/"]}'})
    assert [shop.offer_write(name).verdict for name in ("golden/a", "data/a")] == ["deny", ""]
    assert "test_shop.py::test_total" in shop.edit(BROKEN).told


def test_a_workflow_runs_by_the_commands_that_it_prints(shop):
    assert shop.fire("UserPromptExpansion", command_name="fix") == SILENT  # the user's own
    check = printed_command(shop.type("fix", "totals are wrong").told, "check")
    assert shop.offer(check).verdict == "allow"
    assert not (shop / ".claude").exists()
    assert "test_shop.py::test_total" in shop.edit(BROKEN).told
    done = shop.run("sh", "-c", check)
    assert done.returncode == 1 and "No test fails on the old code" in done.stdout


def test_a_day_proves_the_guard_and_keeps_its_board_out_of_the_tree(shop):
    started = shop.type("step", "demo in 3h Add refunds")
    assert "Add refunds" in shop.read("PROMPT.md")
    done = shop.run("sh", "-c", printed_command(started.told, "check"))
    assert "did not refuse" not in done.stdout and not done.stderr
    assert (shop / ".git/agent-starter/board.html").exists() and not (shop / ".claude").exists()


def test_the_reviewer_may_read_its_diff_and_no_more(shop):
    told = shop.write(BROKEN).fire("SubagentStart", **REVIEWER).told
    diff = re.search(r"is (\S+\.diff)", told)[1]
    assert "max( prices )" in shop.read(diff) and "/.git/" in diff
    paths = (diff, str(shop / ".git/config"), str(shop / "../review-1.diff"))
    verdicts = [shop.fire("PreToolUse", **call("Read", file_path=path)).verdict for path in paths]
    assert verdicts == ["allow", "", ""]


def test_its_own_files_are_guarded_and_a_settings_change_is_let_through(shop, plugin):
    for name in ("hooks/hooks.json", ".claude/hooks/agent_kit/bundle.txt", "skills/step/SKILL.md"):
        assert shop.offer_write(plugin / name).verdict == "deny"
    assert shop.offer_write(".claude/hooks/kit.py").verdict == "deny"
    settings = ".claude/settings.local.json"
    for text, verdict in (("{}", ""), ('{"disableAllHooks": true}', "block")):
        shop.write({settings: text})
        assert shop.fire("ConfigChange", file_path=str(shop / settings)).verdict == verdict


def test_a_subfolder_and_a_worktree_belong_to_their_repository(shop, scratch, plugin):
    inside = Plugged(scratch("repo/src"), plugin)
    assert inside.offer("rm ../data/orders.csv").verdict == "deny"
    shop.git("worktree", "add", "-q", "../lane")
    lane = Plugged(scratch("lane"), plugin)
    for path in ("data/orders.csv", "../repo/data/orders.csv"):
        assert lane.offer(f"rm {path}").verdict == "deny"


def test_it_stands_back_wherever_the_repositorys_own_kit_is_found(repo, scratch, plugin):
    repo.write({"src/a.py": ""}).commit().cli("init", "--local")
    repo.git("worktree", "add", "-q", "../lane")
    for name in ("repo", "repo/src", "lane", "lane/src"):
        there = Plugged(scratch(name), plugin)
        assert there.fire("SessionStart", source="startup") == SILENT
        assert there.offer("git push --force") == SILENT
    assert not list(repo.path.glob(".git/**/agent-starter"))
    done = repo.run("python3", plugin / ".claude/hooks/kit.py", "status")
    assert done.returncode == 1 and "has its own kit" in done.stderr


@pytest.mark.skipif(not (TOOLS / "bin/pwsh").exists(), reason="needs PowerShell")
def test_the_command_works_in_powershell(shop):
    done = subprocess.run(
        [TOOLS / "bin/pwsh", "-NoProfile", "-Command", *shop.commands("PreToolUse", "Write")],
        input=shop.payload("PreToolUse", **call("Write", file_path=str(shop / "data/a"))),
        cwd=shop.path,
        env={**shop.env, "CLAUDE_PROJECT_DIR": str(shop)},
        capture_output=True,
        text=True,
    )
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_the_cli_finds_the_plugin_that_ran_here_or_that_is_installed(shop, plugin, scratch):
    assert "needs a kit" in shop.cli("status", status=1)
    shop.fire("UserPromptExpansion", command_name="agent-starter:fix", command_args="the total")
    assert "Fix" in shop.cli("status")
    listing = {"plugins": {"agent-starter@agent-starter": [{"installPath": str(plugin)}]}}
    scratch("home").write({".claude/plugins/installed_plugins.json": json.dumps(listing)})
    assert "No workflow" in scratch("other").commit().cli("status")
