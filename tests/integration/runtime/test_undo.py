"""Accidents in a repository with uncommitted work, through the wired hooks, and their undoing."""

import re
import shutil
import time

import pytest

from agent_kit.journal import copies, scan
from support.uncommitted import (
    APP,
    COMMITTED,
    UNCOMMITTED,
    everything,
    turn,
    with_commit,
    with_uncommitted_work,
)
from support.wired import SILENT, Project, call


@pytest.fixture
def clean(project):
    return with_commit(project)


@pytest.fixture
def dirty(clean):
    return with_uncommitted_work(clean)


def write_by_tool(project, name, text, during=None):
    use = call("Write", file_path=str(project / name), content=text)
    project.fire("PreToolUse", **use)
    project.write({name: text})
    if during:
        during()
    return project.fire("PostToolBatch", tool_calls=[use])


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("git restore .", APP),
        ("git checkout -- .", APP),
        ("git reset --hard", "src/staged.py"),
        ("git checkout --force feature", APP),
        ("git rm -rf src", APP),
        ("git clean -fd", "src/new/idea.py"),
        ("git stash && git stash clear", "a stash"),
        ("git stash drop", "a stash"),
        ("git branch -D feature", "the branch feature"),
        ("git branch -f feature main", "the branch feature"),
        ("git checkout -B feature", "the branch feature"),
        ("git clean -fdx -e .claude", ".env"),
        ("git reset --hard feature", APP),
        ("rm -rf src", "src/new/idea.py"),
        ("cp .env.example .env", ".env"),
        ("make clean", "dev.db"),
        ("sh tidy.sh", ".env"),
        ("rm -r src && ln -s dist src", APP),
        ("rm src/app.py && mkdir src/app.py && touch src/app.py/a", APP),
    ],
)
def test_a_discard_is_told_at_once_and_undone_exactly(dirty, command, lost):
    before = everything(dirty)
    reply = dirty.bash(command)
    assert not reply.verdict and everything(dirty) != before
    assert lost in reply.shown and "undo 1." in reply.told and "\n" not in reply.shown
    dirty.git("reflog", "expire", "--expire=now", "--expire-unreachable=now", "HEAD")
    if "reset" not in command and "checkout --force" not in command and "stash" not in command:
        dirty.git("gc", "-q", "--prune=1.minute.ago" if "git rm" in command else "--prune=now")
    dirty.kit("undo")
    assert everything(dirty) == before


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/one/uno/ src/app.py",
        "echo more >> src/new/idea.py",
        "mv src/new src/newer",
        "git stash -u",
        "git commit -qa --amend -m again",
        "git stash && git switch -q feature && git commit -q --amend -m again",
        "git add -A && git commit -qm work && git checkout -q feature",
        "rm -r dist src/util.py",
        "printf more >> dev.db",
        "git checkout -qb retry && git branch -D retry~ ; git branch -m feature renamed",
    ],
)
def test_what_loses_no_work_is_not_called_a_discard(dirty, command):
    assert "discarded" not in dirty.bash(command).shown


def test_a_stashed_rename_is_no_discard(dirty):
    dirty.git("mv", "Makefile", "GNUmakefile")
    assert dirty.bash("git stash") == SILENT


def test_the_agent_may_discard_its_own_work_in_silence(clean):
    turn(clean).bash("echo x > a.py; echo y >> src/app.py")
    assert "discarded" not in clean.bash("rm a.py; git restore src/app.py").shown


def test_once_the_persons_lines_are_gone_a_rewrite_is_no_discard(dirty):
    assert "discarded" in dirty.bash("echo first > src/new/idea.py").shown
    assert "discarded" not in dirty.bash("echo second > src/new/idea.py").shown


def test_a_dropped_stash_outlives_gc(dirty):
    dirty.bash("git stash clear")
    dirty.git("gc", "-q", "--prune=now")
    dirty.kit("undo")
    assert "stashed = 1" in dirty.git("stash", "show", "-p")


@pytest.mark.parametrize("command", ["git reset HEAD~", "git reset --soft HEAD~", "sh logs.sh"])
def test_what_is_undone_and_redone_without_a_notice(dirty, command):
    dirty.write({"logs.sh": "rm *.log"}).git("add", "logs.sh")
    dirty.git("commit", "-qm", "logs", "logs.sh")
    before = everything(dirty)
    assert dirty.bash(command) == SILENT
    after = everything(dirty)
    dirty.kit("undo")
    assert everything(dirty) == before != after
    dirty.kit("undo")
    assert everything(dirty) == after


def test_a_log_that_grows_is_left_to_its_program(dirty):
    dirty.bash("touch a; echo more >> run.log")
    dirty.kit("undo")
    assert dirty.read("run.log") == "resultsmore\n"


def test_a_forced_switch_that_would_take_the_kit_too_is_refused(dirty):
    assert dirty.offer("git switch -f --orphan fresh").verdict == "deny"


def test_a_stash_goes_back_to_its_place(dirty):
    for number in range(3):
        dirty.write({"src/util.py": str(number)}).git("stash", "push", "src/util.py")
    before = everything(dirty)
    assert "a stash" in dirty.bash("git stash drop 'stash@{2}'").shown
    dirty.kit("undo")
    assert everything(dirty) == before


def test_an_interrupted_discard_is_told_and_undone_and_a_save_is_not(dirty):
    dirty.bash("touch good.py")
    turn(dirty).offer("git restore .; sleep 99")
    dirty.git("restore", ".")
    assert APP in dirty.write({"essay.md": "mine"}).fire("UserPromptSubmit", prompt="Stop").shown
    dirty.kit("undo")
    assert dirty.read(APP) == UNCOMMITTED[APP]
    assert (dirty / "good.py").exists() and (dirty / "essay.md").exists()


def test_a_command_that_never_ran_owns_no_save_and_no_older_turn_goes_instead(clean):
    turn(clean).bash("touch good.py")
    turn(clean).offer("./deploy")
    assert "may be yours" in clean.write({APP: "mine"}).kit("undo", status=1)
    assert clean.read(APP) == "mine" and (clean / "good.py").exists()


def test_a_turn_that_only_commits_is_the_last_turn(clean):
    turn(clean).bash("touch good.py")
    turn(clean).bash("git add -A && git commit -qm good")
    assert "the branch main back to" in clean.kit("undo")
    assert clean.git("status", "--porcelain") == "?? good.py"


def test_a_resolution_outlives_an_aborted_merge(dirty):
    dirty.commit().run("git", "merge", "feature")
    assert APP in dirty.write({APP: "resolved\n"}).bash("git merge --abort").shown
    assert "does not begin it again" in dirty.kit("undo")
    assert dirty.git("status", "--porcelain") == f"M {APP}" and dirty.read(APP) == "resolved\n"


def test_the_rest_of_a_monorepo_is_asked_about(repo, installed_once):
    shutil.copytree(installed_once, repo / "app")
    repo.write({"lib/a.py": "1", "lib/b.py": "1", ".gitignore": "dist/\n"}).commit()
    app = Project(repo / "app", repo.env)
    repo.write({"lib/a.py": "mine", "lib/dist/a.js": "built"})
    for command in ("git reset --hard", "git restore :/", "rm -rf ../lib", "echo > ../lib/a.py"):
        assert "lib/a.py" in app.offer(command).reason
    assert app.offer("rm -r ../lib/b.py ../lib/dist; git restore .") == SILENT


def test_a_loss_past_the_limits_is_told_as_one(clean):
    clean.write({f"uploads/{number}": "x" for number in range(300)})
    shown = clean.write({"wipe.sh": "rm -r uploads"}).bash("sh wipe.sh").shown
    assert "No copy was kept of uploads/" in shown and "brings it back" not in shown


def test_only_the_last_turn_goes_and_the_undo_can_be_undone(dirty):
    write_by_tool(dirty, "first.py", "1")
    before = everything(turn(dirty, "Add the second"))
    write_by_tool(dirty, "deep/er/second.py", "2")
    dirty.bash("chmod +x src/util.py; mkdir empty; echo 3 >> first.py")
    after = everything(turn(dirty, "Thanks"))

    assert 'turn 2 "Add the second"' in dirty.cli("undo")
    assert everything(dirty) == before
    assert [
        file.read_text() for file in dirty.path.glob(".git/*/displaced/*/deep/er/second.py")
    ] == ["2"]
    dirty.kit("undo")
    assert everything(dirty) == after


def test_the_persons_later_work_stays_and_the_earlier_version_is_offered(dirty):
    dirty.bash("git restore src/app.py; echo agent > src/util.py")
    dirty.write({APP: "later\n", "notes.md": "later"})
    report = dirty.kit("undo")
    assert [dirty.read(name) for name in (APP, "notes.md")] == ["later\n", "later"]
    assert dirty.read("src/util.py") == COMMITTED["src/util.py"]
    assert dirty.read(re.search(r"As it was before: (.*)", report)[1]) == UNCOMMITTED[APP]


def test_the_persons_work_between_two_calls_stays(clean):
    turn(clean).bash("echo first >> src/app.py")
    theirs = clean.append(APP, "person\n").read(APP)
    clean.bash("echo second >> src/app.py")
    clean.kit("undo")
    assert clean.read(APP) == theirs


def test_a_save_while_an_edit_waits_for_permission_is_not_the_agents(clean):
    write_by_tool(turn(clean), "a.py", "1", during=lambda: clean.write({APP: "person"}))
    clean.bash("touch b.py")
    clean.kit("undo")
    assert clean.git("status", "--porcelain") == f"M {APP}"


def test_a_path_or_a_turn_narrows_it_and_the_list_shows_them(clean):
    turn(clean, "Make two").bash("echo 1 > a.py; echo 1 > b.py")
    turn(clean, "Make one").bash("echo 1 > c.py")
    assert re.search(
        r'2 .* "Make one"  c.py\n +1 .* "Make two"  a.py, b.py', clean.kit("undo", "--list")
    )
    assert re.search(r'1\.1 .* the agent "echo 1 > a.py', clean.kit("undo", "--list", "a.py"))
    clean.kit("undo", "../a.py", cwd="src")
    assert clean.git("ls-files", "-o", "--exclude-standard").split() == ["b.py", "c.py"]
    clean.kit("undo", "1")
    assert clean.git("ls-files", "-o", "--exclude-standard").split() == ["c.py"]
    assert "no change of that number" in clean.kit("undo", "99", status=1)
    assert "has not changed that" in clean.kit("undo", "README.md", status=1)


def test_a_change_during_a_background_job_is_checked_but_left_by_a_bare_undo(clean):
    turn(clean).bash("echo 1 > a.py; sleep 0 &")
    clean.write({APP: "job or person"})
    assert APP in clean.fire("Stop").shown or "no tests" in clean.fire("Stop").shown
    assert "background job" in clean.kit("undo") and clean.read(APP) == "job or person"
    clean.kit("undo", APP)
    assert clean.read(APP) == COMMITTED[APP]


def test_what_a_job_wrote_since_the_last_hook_is_part_of_that_turn(clean):
    turn(clean).bash("echo 1 > a.py; sleep 0 &")
    clean.write({"job.txt": "1"}).kit("undo")
    assert clean.git("status", "--porcelain") == "?? job.txt"


def test_a_plain_switch_is_gits_change(dirty):
    dirty.git("stash", "-u")
    before = everything(dirty)
    assert dirty.bash("git switch feature") == SILENT
    assert " git " in dirty.kit("undo", "--list", APP)
    assert "back to main" in dirty.kit("undo") and everything(dirty) == before


@pytest.mark.parametrize(("verb", "is_tested"), [("switch", False), ("merge", True)])
def test_what_a_merge_brings_is_tested(dirty, verb, is_tested):
    dirty.git("stash", "-u")
    dirty.policy(test_scope="all", test_command="touch ran.log").bash(f"git {verb} feature")
    assert (dirty / "ran.log").exists() == is_tested


def test_a_file_that_cannot_be_copied_is_asked_about(dirty):
    dirty.bash("touch a")
    (dirty / ".git/agent-starter/journal/copies/draft").mkdir()
    assert dirty.write({"new.md": "mine"}).offer("rm new.md").verdict == "ask"


def test_bytes_that_git_would_convert_come_back_as_they_were(clean):
    mixed = b"a\r\nb\nc\r\n"
    clean.write({".gitattributes": "*.txt text\n", "mixed.txt": mixed, "local.ini": "a"}).commit()
    clean.git("update-index", "--assume-unchanged", "local.ini")
    turn(clean.write({"local.ini": "mine"})).bash(
        "find . -name mixed.txt -o -name '*.ini' | sort | xargs -n1 unlink"
    )
    clean.kit("undo")
    assert (clean / "mixed.txt").read_bytes() == mixed and clean.read("local.ini") == "mine"


def test_a_repository_so_large_that_git_watches_it(clean):
    clean.write({f"docs/{n % 9}/{n}.md": f"{n:4}" for n in range(scan.MAX_TOUCHED)}).commit()
    clean.write(
        {"wreck.sh": "cd docs; printf xxxx > 0/0.md; rm -r 1; chmod 600 2/2.md; mv 3 three"}
    )
    time.sleep(2)  # git cannot vouch for a file in the second of its last change
    before = everything(turn(clean))
    clean.bash("sh wreck.sh; touch docs/4/4.md docs/4/new.md")
    clean.write({"docs/5/5.md": "mine"}).kit("undo")
    assert clean.read("docs/5/5.md") == "mine"
    assert everything(clean.write({"docs/5/5.md": "   5"})) == before


def test_the_agent_hears_of_the_persons_undo_and_no_password_is_stored(clean):
    turn(clean, "Log in. The password is hunter22x").bash("touch a.md")
    assert "hunter22x" not in clean.kit("undo") + clean.read(".git/agent-starter/journal/history")
    assert "a.md" in clean.fire("UserPromptSubmit", prompt="Again").told
    assert clean.fire("UserPromptSubmit", prompt="Again") == SILENT


def test_an_mcp_tool_is_a_writing_call(clean):
    use = call("mcp__files__save", command="anything", path="data/orders.csv")
    turn(clean).fire("PreToolUse", **use)
    clean.write({"data/orders.csv": "spoilt", APP: "broken"})
    assert "data/orders.csv (changed)" in clean.fire("PostToolUse", **use).told
    clean.policy(test_scope="all", test_command="echo ran > ran.log; false")
    clean.fire("PostToolBatch", tool_calls=[use])
    assert (clean / "ran.log").exists()
    clean.kit("undo")
    assert clean.read("data/orders.csv") == "id\n1\n" and clean.read(APP) == COMMITTED[APP]


def test_the_target_of_a_protected_link_is_watched(clean, scratch):
    inputs = scratch("inputs").write({"a.csv": "real"})
    (clean / "given").symlink_to(inputs.path)
    clean.policy(protected=["given/"]).write({"spoil.sh": f"cd {inputs}; echo x > a.csv; touch b"})
    assert "given/a.csv (changed), given/b (created)" in clean.commit().bash("sh spoil.sh").told
    clean.kit("restore")
    assert list(inputs.tree()) == ["a.csv"] and inputs.read("a.csv") == "real"


def test_a_large_ignored_folder_is_copied_when_a_command_is_seen_to_remove_it(clean):
    clean.write({f"uploads/{number}": str(number) for number in range(300)}).bash("touch a")
    before = everything(clean)
    assert "uploads/0" in turn(clean).bash("rm -r uploads").shown
    clean.kit("undo")
    assert everything(clean) == before


@pytest.mark.parametrize("command", ["rm big.bin", "git clean -fd", "echo > big.bin"])
def test_it_asks_first_only_where_no_copy_can_be_kept(clean, command):
    with open(clean / "big.bin", "wb") as file:
        file.truncate(copies.MAX_FILE + 1)
    reply = clean.offer(command)
    assert reply.verdict == "ask" and "big.bin" in reply.reason
    assert clean.offer("echo >> big.bin; mv big.bin other.bin") == SILENT


def test_dependencies_and_output_go_without_a_word_and_only_output_is_copied(dirty):
    dirty.write({"node_modules/a/index.js": "dependency"})
    assert dirty.bash("rm -rf node_modules dist run.log") == SILENT
    stored = {file.read_bytes() for file in dirty.path.glob(".git/agent-starter/journal/copies/*")}
    assert stored & {b"dependency", b"built", b"results"} == {b"built", b"results"}


def test_git_sees_nothing_of_it_and_a_person_can_purge_it(dirty):
    before = dirty.git("count-objects")
    dirty.bash("rm .env")
    assert dirty.git("count-objects") == before
    assert dirty.offer("python3 .claude/hooks/kit.py undo --purge").verdict == "ask"
    assert "Removed" in dirty.kit("undo", "--purge")
    state = dirty / ".git/agent-starter"
    assert not any(
        b"MODE=local" in file.read_bytes() for file in state.rglob("*") if file.is_file()
    )
    assert dirty.bash("touch a") == SILENT


def test_a_switch_in_a_reftable_repository_is_gits_change(scratch, installed_once):
    shop = scratch("shop")
    if shop.run("git", "init", "-qb", "main", "--ref-format=reftable").returncode:
        pytest.skip("reftable needs git 2.45")
    shutil.copytree(installed_once, shop.path, dirs_exist_ok=True)
    shop.write({"data/a.csv": "1"}).commit().git("switch", "-qc", "other")
    shop.write({"data/a.csv": "2"}).commit()
    assert "git brought other committed content" in shop.bash("git switch main").told
