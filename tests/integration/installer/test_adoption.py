"""Stock `copier copy` gives a working guard, and init afterwards adopts it."""

import sys

import pytest

from agent_starter import bundle
from support.wired import BUNDLE

pytestmark = pytest.mark.slow

POLICY = ".claude/guard.json"
LOCK = ".claude/agent-starter.lock"
ANSWERS = {
    "project_name": "l'été",
    "stack": "Go, mostly",
    "test_command": "echo 'ok 1 - é'; echo 1..1",
    "protected": ["golden/", "data/"],
}
OPTIONS = [f"-d{key}={value}" for key, value in ANSWERS.items() if key != "protected"]
OPTIONS.append('-dprotected=["golden/", "data/"]')


def copier_copy(project, source, *options):
    done = project.run(sys.executable, "-m", "copier", "copy", "--defaults", *options, source, ".")
    assert done.returncode == 0, done.stderr
    assert not (project / ".copier-answers.yml").exists()
    return project


@pytest.mark.parametrize("options", [[], OPTIONS], ids=["defaults", "answers"])
@pytest.mark.parametrize("scheme", ["", "git+file://"], ids=["folder", "git"])
def test_init_adopts_what_copier_wrote(repo, scratch, scheme, options):
    fork = scratch("fork").fill_with_template()
    if scheme:
        fork.commit("v1")
    copier_copy(repo.write({"setup.py": ""}), f"{scheme}{fork}", *options)
    assert repo.offer_write("data/x").verdict == "deny"
    before = [repo.read("CLAUDE.md"), repo.read(POLICY)]

    actions = repo.actions("init")
    changed = {path: action for path, action in actions.items() if action != "unchanged"}
    added = [LOCK, ".claude/.gitignore", ".claude/settings.local.json"]
    assert changed == dict.fromkeys(added, "created")
    assert [repo.read("CLAUDE.md"), repo.read(POLICY)] == before
    assert not (repo / ".claude/rules").exists()
    assert not options or repo.json(LOCK)["answers"] == {**ANSWERS, "calls_model": True}
    repo.cli("doctor")

    repo.replace("CLAUDE.md", "Work like", "Mine. Work like").policy(allowed=["data/tmp/"])
    fork.append("template/CLAUDE.md.jinja", "\nNew.\n")
    fork.replace("template/.claude/guard.json.jinja", "300000", "400000")
    actions = repo.actions("update", "--template", fork)
    assert (actions["CLAUDE.md"], actions[POLICY]) == ("merged", "merged")
    assert repo.read("CLAUDE.md") == before[0].replace("Work like", "Mine. Work like") + "\nNew.\n"
    assert repo.json(POLICY)["context_wrap_tokens"] == 400000


def test_edits_made_in_between_stay_and_a_flag_changes_only_its_key(repo, fork):
    copier_copy(repo, fork).append("CLAUDE.md", "- Mine.\n").policy(allowed=["data/tmp/"])
    repo.write({".claude/agents/reviewer.md": "Nothing like the kit's.\n"})
    actions = repo.actions("init", "--protect", "golden/")
    assert (actions["CLAUDE.md"], actions[POLICY]) == ("unchanged", "merged")
    assert actions[".claude/agents/reviewer.md"] == "skipped"
    assert "state" not in repo.json(LOCK)["files"]["CLAUDE.md"]
    policy = repo.json(POLICY)
    assert (policy["protected"], policy["allowed"]) == (["golden/"], ["data/tmp/"])


def test_a_runtime_of_another_build_is_left_for_update(repo, fork):
    files = bundle.unpack((fork / "template" / BUNDLE).read_bytes())
    fork.write({f"template/{BUNDLE}": bundle.pack({**files, "agent_kit/extra.py": b""})})
    copier_copy(repo, fork.commit("v2"))
    assert "it is from another build; update replaces it" in repo.cli("init")
    assert "extra.py" in repo.read(BUNDLE) and repo.offer_write("data/x").verdict == "deny"
    assert repo.actions("update")[BUNDLE] == "updated"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (POLICY, '["data/"]', '["data/", "golden/"]'),
        (POLICY, '"test_command": ""', '"test_command": "make check"'),
        ("CLAUDE.md", "not chosen yet", "Zig"),
    ],
)
def test_an_edited_answer_outlives_an_update_and_uninstall(repo, fork, path, old, new):
    copier_copy(repo, fork).replace(path, old, new).cli("init", "--template", fork)
    fork.replace("template/CLAUDE.md.jinja", "Work like", "New. Work like")
    fork.replace("template/.claude/guard.json.jinja", "300000", "400000")
    assert repo.actions("update")[path] == "updated"
    assert repo.actions("uninstall")[path] == "kept"
    assert new in repo.read(path)


def test_an_unedited_copy_is_removed_whole(repo, fork):
    before = repo.tree()
    assert "These differ" not in copier_copy(repo, fork).cli("init")
    repo.cli("uninstall")
    assert repo.tree() == before


def test_an_option_that_replaces_an_adopted_value_saves_it(project):
    (project / LOCK).unlink()
    before = project.replace(POLICY, '["data/"]', '["mine/"]').read(POLICY)
    report = project.cli("init", "--protect", "golden/")
    assert project.read(report.partition("saved as ")[2].split()[0].rstrip(".")) == before


def test_the_pages_of_an_older_build_are_named(repo, fork):
    page = ".claude/kit/CARD.md"
    copier_copy(repo, fork).append("PLAN.md", "Mine.\n")
    report = repo.cli("init", "--template", fork.append(f"template/{page}", "New.\n"))
    assert f"another build wrote them: {page}. " in report and "--take PATH" in report
    repo.cli("update", "--take", page)
    assert repo.read(page).endswith("New.\n")
