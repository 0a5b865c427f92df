import json

import pytest

SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize(
    "files",
    [
        {},
        {SETTINGS: "{}"},
        {SETTINGS: ""},
        {SETTINGS: '\ufeff{\r\n\t"hooks": {"Stop": [ ] }\r\n}', "CLAUDE.md": "x", "PLAN.md": "y"},
        {".claude/settings.local.json": '{"env": {"KEY": "s3cret"}}', ".claude/.gitignore": "tmp"},
        {".claude/.gitignore": ""},
    ],
)
@pytest.mark.parametrize("flags", [[], ["--local"]])
def test_straight_after_init_the_tree_is_byte_identical(repo, files, flags):
    (repo.write(files) / ".claude/agents").mkdir(parents=True)
    before, exclude = repo.tree(), repo.read(".git/info/exclude")
    repo.cli("init", *flags)
    assert repo.run("grep", "-rl", "s3cret", ".").stdout in ("", "./.claude/settings.local.json\n")
    repo.cli("uninstall")
    assert (repo.tree(), repo.read(".git/info/exclude")) == (before, exclude)


@pytest.mark.parametrize("git", [True, False])
def test_what_the_hooks_left_goes_too(scratch, git):
    shop = scratch("shop").write({"data/a.csv": "1"})
    before = (shop.commit() if git else shop).tree()
    shop.cli("init")
    shop.fire("SessionStart", source="startup")
    shop.bash("python3 -c pass")
    shop.cli("uninstall")
    assert shop.tree() == before and not (shop / ".git/agent-starter").exists()


def test_edits_stay_and_are_listed(project):
    settings = project.json(SETTINGS)
    theirs = {"type": "command", "command": "true"}
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = 5
    project.write({SETTINGS: json.dumps(settings), ".claude/skills/next/mine.md": "x"}).append(
        "PLAN.md", "mine"
    )
    before = project.tree()
    planned = project.actions("uninstall", "--dry-run")
    assert project.tree() == before and planned["PLAN.md"] == "kept"

    assert "kept      PLAN.md: you edited it" in project.cli("uninstall")
    assert project.json(SETTINGS) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}
    left = {path for path, (_, content) in project.tree().items() if content is not True}
    assert left == {
        "README.md",
        "data/orders.csv",
        "PLAN.md",
        SETTINGS,
        ".claude/skills/next/mine.md",
    }


def test_the_only_copy_of_a_changed_input_is_kept(project):
    project.write({"data/new.csv": "uncommitted", "bad.sh": "echo x > data/new.csv"}).bash(
        "sh bad.sh"
    )
    assert "Earlier copies" in project.cli("uninstall")
    kept = (project / ".git/agent-starter/journal/copies").iterdir()
    assert [copy.read_text() for copy in kept] == ["uncommitted"]


def test_discarded_work_can_be_undone_after_installing_again(project):
    project.write({"notes.md": "mine", "other.md": "stays"}).bash("rm notes.md")
    assert "Earlier copies" in project.cli("uninstall")
    kept = (project / ".git/agent-starter/journal/copies").iterdir()
    assert [copy.read_text() for copy in kept] == ["mine"]
    project.cli("init")
    project.fire("SessionStart", source="startup")
    project.cli("undo")
    assert project.read("notes.md") == "mine"


def test_a_forks_setting_goes_unless_they_had_it_first(repo, fork):
    ours = {**fork.json(f"template/{SETTINGS}"), "permissions": {"allow": ["a", "b"]}}
    fork.write({f"template/{SETTINGS}": json.dumps(ours)})
    repo.write({SETTINGS: '{"permissions": {"allow": ["a"]}}'}).cli("init", "--template", fork)
    repo.append(SETTINGS, "\n").cli("uninstall")
    assert repo.json(SETTINGS) == {"permissions": {"allow": ["a"]}}


def test_a_second_uninstall_does_not_suggest_installing(project):
    project.cli("uninstall")
    assert "nothing to remove" in project.cli("uninstall", status=1)


def test_init_afterwards_does_not_repeat_the_agreement(project):
    project.append("CLAUDE.md", "- Mine.\n").cli("uninstall")
    before = project.read("CLAUDE.md")
    assert project.actions("init")["CLAUDE.md"] == "skipped"
    assert project.read("CLAUDE.md") == before
    assert not (project / ".claude/rules/agent-starter.md").exists()


def test_a_guest_leaving_one_worktree_stays_hidden_in_the_other(repo):
    exclude = repo.read(".git/info/exclude")
    repo.git("worktree", "add", "-q", "../linked")
    repo.cli("init", "--local")
    repo.cli("init", "--local", "../linked")
    repo.cli("uninstall", "../linked")
    assert repo.git("status", "--porcelain") == ""
    repo.cli("uninstall")
    assert repo.read(".git/info/exclude") == exclude


def test_a_guests_ignore_rules_go_after_an_update_added_to_them(repo, fork):
    exclude = repo.read(".git/info/exclude")
    repo.cli("init", "--local", "--template", fork, "new/folder")
    assert repo.git("status", "--porcelain") == ""
    fork.write({"template/new.md": "x"})
    repo.cli("update", "new/folder")
    assert repo.git("status", "--porcelain") == ""
    repo.cli("uninstall", "new/folder")
    assert repo.read(".git/info/exclude") == exclude


def test_state_from_before_git_init_goes_too(scratch):
    shop = scratch("shop").write({"data/a.csv": "1", "app.py": ""})
    before = shop.tree()
    shop.cli("init")
    shop.bash("python3 -c pass")
    assert (shop / ".claude/agent-starter.local/state").is_dir()
    shop.commit().cli("uninstall")
    assert shop.tree() == before


def test_the_cache_goes_from_beside_a_file_of_theirs(project):
    runtime = ".claude/hooks/agent_kit"
    project.write({f"{runtime}/mine.txt": "x"}).offer("ls")
    project.cli("uninstall")
    assert [file.name for file in (project / runtime).iterdir()] == ["mine.txt"]
