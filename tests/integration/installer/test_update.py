import json
import shutil
import subprocess

import pytest

from support import CLI

SKILL, REVIEWER = ".claude/skills/team-repo/SKILL.md", ".claude/agents/reviewer.md"
LOCK, POLICY, SETTINGS = ".claude/agent-starter.lock", ".claude/guard.json", ".claude/settings.json"
EVENTS, STORE = ".claude/hooks/agent_kit/bundle.txt", ".claude/hooks/agent_kit/python.sh"


def release(fork, *names, text="# new\n"):
    for name in names:
        fork.append(f"template/{name}", text)
    fork.commit()


def test_the_table(forked, fork):
    rows = ["base", "edited", "merged", "deleted", "gone", "gone-edited", "link"]
    fork.write({f"template/t/{row}": "a\nb\nc\n" for row in rows}).commit()
    forked.cli("update")
    forked.write(
        {f"t/{row}": "mine\na\nb\nc\n" for row in ("edited", "merged", "gone-edited", "theirs")}
    )
    forked.write({"t/equal": "new\n"})
    forked.run("rm", "t/deleted", "t/link")
    (forked / "t/link").symlink_to("../README.md")
    fork.write({f"template/t/{row}": "new\n" for row in ("absent", "theirs", "equal")})
    fork.git("rm", "-q", "template/t/gone", "template/t/gone-edited")
    release(fork, "t/base", "t/merged", "t/deleted", "t/link", text="d\n")

    actions = forked.actions("update")
    found = {
        path[2:]: (action, forked.read(path) if (forked / path).exists() else None)
        for path, action in actions.items()
        if path.startswith("t/")
    }
    assert found == {
        "absent": ("created", "new\n"),
        "theirs": ("skipped", "mine\na\nb\nc\n"),
        "equal": ("unchanged", "new\n"),
        "base": ("updated", "a\nb\nc\nd\n"),
        "edited": ("unchanged", "mine\na\nb\nc\n"),
        "merged": ("merged", "mine\na\nb\nc\nd\n"),
        "deleted": ("skipped", None),
        "gone": ("removed", None),
        "gone-edited": ("kept", "mine\na\nb\nc\n"),
        "link": ("skipped", "# Shop\n"),
    }
    release(fork, "t/theirs", "t/equal")
    later = forked.actions("update")
    assert (later["t/theirs"], later["t/equal"]) == ("skipped", "updated")


@pytest.fixture
def conflicted(forked, fork):
    forked.append(REVIEWER, "mine\n")
    release(fork, REVIEWER, SKILL, text="theirs\n")
    before = forked.read(REVIEWER)
    assert f"--keep {REVIEWER}" in forked.cli("update", status=1)
    assert forked.read(REVIEWER) == before and forked.read(SKILL).endswith("theirs\n")
    return forked


def test_a_conflict_waits_where_nothing_loads_it(conflicted):
    (waiting,) = (conflicted / ".claude/agent-starter.local/waiting").iterdir()
    assert waiting.suffix == ".new" and waiting.read_text().endswith("theirs\n")
    assert "agent-starter.local" not in conflicted.git("status", "--porcelain", "-uall")
    assert conflicted.actions("update", status=1)[REVIEWER] == "conflict"
    conflicted.cli("update", "--check", status=1)
    assert "+theirs" in conflicted.cli("diff")


def test_keep_settles_a_conflict(conflicted):
    conflicted.cli("update", "--keep", f"./{REVIEWER}")
    assert conflicted.read(REVIEWER).endswith("mine\n")
    assert not (conflicted / ".claude/agent-starter.local/waiting").exists()
    conflicted.cli("update", "--check")


def test_take_settles_a_conflict_with_a_backup_that_outlives_uninstall(conflicted):
    mine = conflicted.read(REVIEWER)
    backup = conflicted.cli("update", "--take", REVIEWER).partition("saved as ")[2].split()[0]
    assert conflicted.read(REVIEWER).endswith("theirs\n")
    assert backup in conflicted.cli("uninstall") and conflicted.read(backup) == mine


def test_settling_an_unknown_path_is_misuse(forked):
    assert "not one of the kit's files" in forked.cli("update", "--take", "README.md", status=2)


def test_json_merges_by_key_and_answers_survive(repo, fork):
    theirs = {"hooks": [{"type": "command", "command": "true"}]}
    repo.write({SETTINGS: json.dumps({"hooks": {"Stop": [theirs]}})})
    repo.cli("init", "--template", fork, "--protect", "golden/", "--test-command", "make check")
    repo.policy(allowed=["golden/tmp/"], test_scope="off")
    repo.replace(SETTINGS, '"timeout": 600', '"timeout": 45')
    fork.replace("template/.claude/guard.json.jinja", "300000", "400000")
    fork.write(
        {f"template/{SETTINGS}": fork.read(f"template/{SETTINGS}").replace("exit 1", "exit 3")}
    )

    actions = repo.actions("update")
    assert (actions[POLICY], actions[SETTINGS]) == ("merged", "merged")
    wanted = {
        "protected": ["golden/"],
        "allowed": ["golden/tmp/"],
        "test_command": "make check",
        "test_scope": "off",
        "context_wrap_tokens": 400000,
    }
    assert wanted.items() <= repo.json(POLICY).items()
    stop = repo.json(SETTINGS)["hooks"]["Stop"]
    assert stop[0] == theirs and len(stop) == 2 and stop[1]["hooks"][0]["timeout"] == 45
    assert "exit 1" not in repo.read(SETTINGS) + repo.read(".claude/settings.local.json")


@pytest.mark.parametrize(("choice", "tokens"), [("--keep", 5), ("--take", 400000)])
def test_settling_json_touches_only_the_disputed_key(forked, fork, choice, tokens):
    forked.policy(context_wrap_tokens=5, allowed=["data/tmp/"])
    fork.replace("template/.claude/guard.json.jinja", "300000", "400000").commit()
    assert "both changed context_wrap_tokens" in forked.cli("update", status=1)
    forked.cli("update", choice, POLICY)
    assert (forked.json(POLICY)["context_wrap_tokens"], forked.json(POLICY)["allowed"]) == (
        tokens,
        ["data/tmp/"],
    )


def test_the_runtime_is_replaced_whole_or_not_at_all(forked, fork):
    forked.append(STORE, "# mine\n")
    release(fork, EVENTS)
    assert forked.actions("update", status=1)[STORE] == "conflict"
    assert "# new" not in forked.read(EVENTS)
    assert "saved as" in forked.cli("update", "--take", STORE)
    assert "# new" in forked.read(EVENTS) and "# mine" not in forked.read(STORE)


def test_documents_are_written_once(forked, fork):
    before = forked.read("NOTES.md")
    forked.write({"PLAN.md": "- [ ] mine\n"})
    release(fork, "PLAN.md", "NOTES.md")
    forked.cli("update")
    assert (forked.read("PLAN.md"), forked.read("NOTES.md")) == ("- [ ] mine\n", before)


def test_an_ignored_kit_and_their_file_in_a_dropped_folder_survive(forked, fork):
    own = ".claude/skills/team-repo/ours.md"
    forked.write({".gitignore": ".claude/\n", own: "mine"}).commit()
    fork.git(
        "rm", "-rq", "template/.claude/skills/team-repo", "template/.claude/skills/reliability"
    )
    fork.commit()
    assert forked.actions("update")[SKILL] == "removed"
    assert forked.read(own) == "mine" and (forked / REVIEWER).exists()
    assert not (forked / ".claude/skills/reliability").exists()


def test_a_shallow_crlf_clone_after_the_fork_lost_its_history(forked, fork, scratch):
    forked.replace(SKILL, "\n#", "\nMine.\n\n#").commit()
    forked.git(
        "clone", "-q", "--depth=1", "-c", "core.autocrlf=true", f"file://{forked}", "../clone"
    )
    shutil.rmtree(fork / ".git")
    release(fork, SKILL, REVIEWER, EVENTS)
    clone = scratch("clone")
    actions = clone.actions("update")
    assert (actions[SKILL], actions[REVIEWER], actions[EVENTS]) == ("merged", "updated", "updated")
    for name in (SKILL, REVIEWER, EVENTS, LOCK):
        assert "\n" not in clone.read(name).replace("\r\n", "")
    assert "Mine.\r\n" in clone.read(SKILL) and clone.offer_write("data/x").verdict == "deny"


def test_a_claude_folder_linked_inside_works_and_one_linked_outside_is_left(forked, fork, scratch):
    (forked / ".claude").rename(forked / "kit")
    (forked / ".claude").symlink_to("kit")
    release(fork, SKILL)
    assert forked.actions("update")[SKILL] == "updated"
    assert (
        forked.offer_write("data/x").verdict
        == forked.offer_write("kit/hooks/kit.py").verdict
        == "deny"
    )

    outside = scratch("outside")
    (forked / "kit").rename(outside / "kit")
    (forked / "kit").symlink_to(outside / "kit")
    release(fork, SKILL)
    before = outside.tree()
    assert "leads outside" in forked.cli("update", status=1) + forked.cli("uninstall", status=1)
    assert outside.tree() == before


def test_several_folders_fetch_once_and_one_failure_holds_back_no_other(repo, fork, scratch):
    for name in ("apps/a", "../plain"):  # a monorepo subfolder, and a folder with no git
        repo.cli("init", name, "--template", f"file://{fork}")
    release(fork, SKILL)
    repo.env["GIT_TRACE"] = str(repo / "../trace")
    reports = json.loads(repo.cli("update", "apps/a", "data", "../plain", "--json", status=1))[
        "targets"
    ]
    assert [bool(report["problems"]) for report in reports] == [False, True, False]
    assert repo.read("../trace").count("built-in: git clone") == 1
    assert all(repo.read(f"{name}/{SKILL}").endswith("# new\n") for name in ("apps/a", "../plain"))


def test_check_and_the_version_change(forked, fork):
    forked.cli("update", "--check")
    fork.write({"README.md": "not part of the template"}).commit()
    forked.cli("update", "--check")
    fork.append(f"template/{SKILL}", "# new\n").commit("v2")
    before = forked.tree()
    forked.cli("update", "--check", status=1)
    assert forked.tree() == before
    assert "v1 (" in (report := forked.cli("update")) and "-> v2 (" in report


def test_a_branch_is_followed(repo, fork):
    fork.git("branch", "stable")
    repo.cli("init", "--template", fork, "--ref", "stable")
    release(fork, SKILL)
    assert "Up to date" in repo.cli("update")
    fork.git("branch", "-f", "stable")
    assert repo.actions("update")[SKILL] == "updated"
    assert "no branch, tag or commit nope" in repo.cli("update", "--ref", "nope", status=1)


def test_a_downgrade_is_refused(forked, fork):
    release(fork, SKILL)
    forked.cli("update")
    before = forked.tree()
    assert "downgrade" in forked.cli("update", "--ref", "v1", status=1)
    fork.replace("copier.yml", '_kit_version: "', '_kit_version: "0.0.').commit()
    assert "downgrade" in forked.cli("update", status=1)
    assert forked.tree() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer agent-starter"),
        (lambda text: text.replace('"PLAN.md"', '"../PLAN.md"'), "../PLAN.md"),
        (lambda text: text.replace("\n", "\n<<<<<<< HEAD\n", 1), "conflict markers"),
    ],
)
def test_a_bad_lock_stops_every_command_with_the_cause(project, damage, cause):
    before = project.write({LOCK: damage(project.read(LOCK))}).tree()
    for command in ("init", "update", "diff", "uninstall", "doctor"):
        assert cause in project.cli(command, status=1)
    assert project.tree() == before


def test_credentials_are_neither_stored_nor_printed(repo, fork):
    url = "https://dev:s3cret@git.example.invalid/kit.git"
    repo.git("config", "--global", f"url.file://{fork}.insteadOf", url)
    repo.git("config", "--global", "protocol.https.allow", "never")
    printed = repo.cli("init", "--template", url, "--json")
    printed += repo.cli("update", "--template", url + "-gone", status=1)
    assert repo.json(LOCK)["source"]["url"] == "https://git.example.invalid/kit.git"
    assert "s3cret" not in printed + repo.read(LOCK)


@pytest.mark.parametrize(
    "files",
    [
        {"copier.yml": "_subdirectory: template\n_tasks: ['touch {outside}/ran']\n"},
        {"copier.yml": "_subdirectory: template\n_jinja_extensions: [jinja2.ext.do, os]\n"},
        {"template/{{ '..' }}/escaped": "x"},
        {"template/{{ '.git' }}/hooks/pre-commit": "x"},
        {"template/a.jinja": "{{ not_an_answer }}"},
        {f"template/{SETTINGS}": "{,}"},
    ],
)
def test_a_fork_cannot_run_code_escape_or_install_rubbish(forked, fork, scratch, files):
    outside = scratch("outside")
    fork.write(
        {name: text.replace("{outside}", str(outside)) for name, text in files.items()}
    ).commit()
    before = forked.tree()
    assert "Error: The template" in forked.cli("update", status=1)
    assert forked.tree() == before and outside.tree() == {}
    assert not (forked / ".git/hooks/pre-commit").exists()


def test_a_fork_cannot_read_outside_itself(forked, fork):
    (fork / "template/stolen").symlink_to(forked / "README.md")
    fork.commit()
    assert "links outside" in forked.cli("update", status=1)


def test_two_runs_at_once(forked, fork):
    forked.replace(SKILL, "\n#", "\nMine.\n\n#")
    release(fork, SKILL, EVENTS)
    runs = [
        subprocess.Popen([CLI, "update"], cwd=forked.path, env=forked.env, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    titles = sorted(run.communicate()[0].split()[0] for run in runs)
    assert titles == [b"Up", b"Updated"] and forked.read(SKILL).count("# new") == 1


def test_with_nothing_to_do_no_renderer_is_loaded(project, plugin):
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    for folder in (project, plugin):
        done = project.run(CLI, "update", folder)
        modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "click" in modules and not {"copier", "jinja2"} & modules
        assert done.stdout.startswith("Up to date") and "bootstrap script" in done.stdout


def test_diff_shows_the_update_or_the_users_edits_and_writes_nothing(forked, fork):
    assert "nothing" in forked.cli("diff")
    release(fork, SKILL)
    before = forked.append(REVIEWER, "[red]mine[/red]\n").tree()
    pending, mine = forked.cli("diff"), forked.cli("diff", "--mine")
    assert f"+++ b/{SKILL}" in pending and "+# new" in pending and "mine" not in pending
    assert "+[red]mine[/red]" in mine and "# new" not in mine
    assert forked.tree() == before


def test_init_leaves_a_conflict_waiting(conflicted):
    assert conflicted.actions("init", status=1)[REVIEWER] == "conflict"
    assert conflicted.cli("update", status=1).startswith("Partly updated")
    conflicted.cli("update", "--take", REVIEWER)
    assert conflicted.read(REVIEWER).endswith("theirs\n")


def test_a_kept_runtime_is_updated_once_the_edit_is_undone(forked, fork):
    pristine = forked.read(STORE)
    forked.append(STORE, "# mine\n")
    release(fork, EVENTS)
    forked.cli("update", status=1)
    forked.cli("update", "--keep", STORE)
    assert forked.actions("update", "--check")[STORE] == "kept"
    assert EVENTS not in forked.cli("diff", "--mine")
    assert forked.actions("uninstall", "--dry-run")[EVENTS] == "removed"
    forked.write({STORE: pristine}).cli("update", "--check", status=1)
    forked.cli("update")
    assert forked.read(EVENTS).endswith("# new\n")


def test_a_deleted_script_comes_back_executable(repo, fork):
    (fork.write({"template/run.sh": "true\n"}) / "template/run.sh").chmod(0o755)
    repo.cli("init", "--template", fork)
    (repo / "run.sh").unlink()
    assert repo.cli("update", "--take", "run.sh").startswith("Updated")
    assert (repo / "run.sh").stat().st_mode & 0o100


def test_another_forks_lower_tag_is_no_downgrade(forked, scratch):
    other = scratch("other").fill_with_template()
    other.append(f"template/{SKILL}", "# new\n").commit("v0.5")
    assert forked.actions("update", "--template", other)[SKILL] == "updated"


@pytest.mark.parametrize(
    ("path", "share"),
    [(".claude/hooks/kit.py", 0), (".claude/hooks/kit.py", 0.5), (STORE, 0), (EVENTS, 0.97)],
)
def test_a_truncated_runtime_is_never_up_to_date(project, path, share):
    pristine = project.read(path)
    project.write({path: pristine[: int(len(pristine) * share)]})
    for command in (["update"], ["update", "--check"], ["init"]):
        report = project.cli(*command, status=1)
        assert "cut short" in report and "update --take .claude/hooks/kit.py" in report
        assert "Up to date" not in report
    project.cli("update", "--take", ".claude/hooks/kit.py")
    assert project.read(path) == pristine


def test_an_edited_runtime_that_is_whole_is_no_fault(project, plugin, scratch):
    copy = scratch("plugin")
    shutil.copytree(plugin.path, copy.path, dirs_exist_ok=True)
    for folder in (project.append(POLICY, ","), copy):
        assert "cut short" not in folder.append(EVENTS, "# mine\n").cli("update")


def test_an_edited_runtime_is_never_run(project):
    project.write({".claude/hooks/kit.py": "open('ran', 'w')\n"})
    for command in ("init", "update", "diff"):
        project.run(CLI, command)
    assert not (project / "ran").exists()
