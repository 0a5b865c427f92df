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
    assert [copy.read_text() for copy in (project / ".git/agent-starter/copies").iterdir()] == [
        "uncommitted"
    ]


def test_a_forks_setting_goes_unless_they_had_it_first(repo, fork):
    ours = {**fork.json(f"template/{SETTINGS}"), "permissions": {"allow": ["a", "b"]}}
    fork.write({f"template/{SETTINGS}": json.dumps(ours)})
    repo.write({SETTINGS: '{"permissions": {"allow": ["a"]}}'}).cli("init", "--template", fork)
    repo.append(SETTINGS, "\n").cli("uninstall")
    assert repo.json(SETTINGS) == {"permissions": {"allow": ["a"]}}
