"""The second layer: it tells, keeps copies, and never changes a file by itself."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_kit.journal import copies
from support.wired import SILENT, call

ORDERS = "data/orders.csv"
DRAFT = "data/raw/draft.csv"


@pytest.fixture
def shop(project):
    project.policy(test_scope="off").commit().write({DRAFT: "uncommitted\n"})
    return project


def script(shop, text, **more):
    """Run shell text from a file, where the first layer does not look."""
    return shop.write({"../script.sh": text}).bash("sh ../script.sh", **more)


def inputs(shop):
    return {path: state for path, state in shop.tree().items() if path.startswith("data")}


@pytest.mark.parametrize(
    "text",
    [
        f"echo x >> {DRAFT}; exit 3",
        f"cp -p {DRAFT} t; echo UNCOMMITTED > {DRAFT}; touch -r t {DRAFT}",
        "rm -r data",
        f"chmod 600 {ORDERS}; mkdir -p data/a/b; touch data/a/b/c",
        f"rm {ORDERS}; mkdir {ORDERS}; touch {ORDERS}/a",
        "mv data/raw elsewhere; ln -s ../elsewhere data/raw",
        f"rm {ORDERS}; mkfifo {ORDERS}",
        f"echo x >> {ORDERS}; git commit -qam mine; git checkout -qb other",
        "git stash -uq",
    ],
)
def test_a_change_is_told_left_in_place_and_restored_on_request(shop, text):
    before = inputs(shop)
    reply = script(shop, text)
    assert "kit.py restore" in reply.told
    assert "/unlock" in reply.shown
    assert shop.bash("python3 -c pass") == SILENT
    assert "Guarded files are changed" in shop.fire("Stop").reason
    assert "restored" in shop.kit("restore")
    assert inputs(shop) == before
    assert shop.kit("restore") == "Nothing to restore.\n"


def test_restore_goes_back_past_several_changes_and_keeps_what_it_displaces(shop):
    script(shop, f"echo one > {DRAFT}")
    script(shop, f"echo two > {DRAFT}")
    kept = shop.kit("restore").split()[-1]
    assert (shop.read(DRAFT), shop.read(kept)) == ("uncommitted\n", "two\n")


@pytest.mark.parametrize(
    "text",
    [
        f"touch {DRAFT}",
        f"cp {DRAFT} t; mv t {DRAFT}",
        "mkdir data/__pycache__; touch data/__pycache__/a",
        "git add -A; git commit -qm all",
    ],
)
def test_what_leaves_the_content_alone_is_no_news(shop, text):
    assert script(shop, text) == SILENT


def test_a_persons_save_is_mentioned_once_and_never_part_of_a_bare_restore(shop):
    shop.fire("SessionStart", source="startup")
    shop.write({DRAFT: "saved by hand\n", "data/new.csv": "new\n"})
    told = shop.bash("python3 -c pass").told
    assert f"between commands, by a person or a background job: {DRAFT} (changed)." in told
    assert shop.bash("python3 -c pass") == SILENT == shop.fire("Stop")

    script(shop, "rm data/new.csv")
    shop.kit("restore")
    assert (shop.read(DRAFT), shop.read("data/new.csv")) == ("saved by hand\n", "new\n")
    shop.kit("restore", DRAFT)
    assert shop.read(DRAFT) == "uncommitted\n"


def test_a_persons_save_after_the_agents_change_is_not_undone(shop):
    script(shop, f"echo x > {DRAFT}")
    shop.write({DRAFT: "mended by hand\n"}).kit("restore")
    assert shop.read(DRAFT) == "mended by hand\n"


def test_unlock_accepts_a_change(shop):
    script(shop, f"echo x > {DRAFT}")
    assert f"Accepted the change to {DRAFT}" in shop.unlock().told
    assert shop.fire("Stop") == SILENT
    assert "Nothing" in shop.kit("restore")
    assert shop.offer_write(DRAFT).verdict == "deny"


@pytest.mark.parametrize(
    "command", ["git checkout -q other", "git merge -q other", "git rebase -q other"]
)
def test_what_git_brings_is_mentioned_and_blocks_nothing(shop, command):
    shop.commit().git("checkout", "-qb", "other")
    shop.write({ORDERS: "newer\n", "data/more/a.csv": "1"}).commit().git("checkout", "-q", "main")
    shop.write({"other.md": "x"}).commit()
    assert "git brought" in shop.bash(command).told
    assert shop.fire("Stop") == SILENT
    assert "Nothing" in shop.kit("restore")


def test_a_merge_that_stops_at_a_conflict_and_is_aborted_blocks_nothing(shop):
    shop.commit().git("checkout", "-qb", "other")
    shop.write({ORDERS: "newer\n", "a.md": "1"}).commit().git("checkout", "-q", "main")
    shop.write({"a.md": "2"}).commit()
    for command in ("git merge other", "git merge --abort"):
        assert "git brought" in shop.bash(command).told
        assert shop.fire("Stop") == SILENT


def test_an_uncommitted_input_that_a_forced_checkout_destroys_comes_back(shop):
    shop.git("checkout", "-qb", "other")
    shop.write({ORDERS: "newer\n"}).git("commit", "-qam", "newer")
    shop.write({ORDERS: "only here\n"})
    assert "restore" in script(shop, "git checkout -qf main").told
    shop.kit("restore")
    assert shop.read(ORDERS) == "only here\n"


def test_overlapping_commands_report_a_change_once(shop):
    first = call("Bash", command="./a")
    second = call("Bash", command="./b")
    shop.fire("PreToolUse", **first)
    shop.write({DRAFT: "x"})
    replies = [
        shop.fire("PreToolUse", **second),
        shop.fire("PostToolUse", **second),
        shop.fire("PostToolUse", **first),
    ]
    assert ["while that ran" in reply.told for reply in replies] == [False, True, False]
    shop.kit("restore")
    assert shop.read(DRAFT) == "uncommitted\n"


def test_twenty_at_once(shop):
    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(shop.bash, ["python3 -c pass"] * 20)) == {SILENT}
    assert shop.json(".git/agent-starter/watch.json")["running"] == {}


def test_a_background_job_is_mentioned_when_it_reports_back(shop):
    use = call("Bash", command="./job", run_in_background=True)
    assert shop.fire("PreToolUse", **use) + shop.fire("PostToolUse", **use) == SILENT
    shop.write({"data/result.csv": "x"})
    assert (
        "data/result.csv (created)"
        in shop.fire("UserPromptSubmit", prompt="<task-notification>").told
    )


def test_a_command_that_never_ran_is_not_blamed_for_a_later_save(shop):
    use = call("Bash", command="./declined")
    shop.fire("PreToolUse", **use)
    shop.fire("PostToolBatch", tool_calls=[use])
    assert "between commands" in shop.write({DRAFT: "by hand"}).bash("python3 -c pass").told


def test_a_test_that_the_kit_runs_is_watched_like_a_command(shop):
    clobber = f"def test_a():\n    open('{DRAFT}', 'w')\n"
    assert f"{DRAFT} (changed)" in shop.policy(test_scope="all").edit({"test_a.py": clobber}).told
    shop.kit("restore")
    assert shop.read(DRAFT) == "uncommitted\n"


def test_a_command_that_only_reads_is_not_watched(shop):
    assert (
        shop.bash(f"cat {DRAFT} | wc -l", during=lambda: shop.write({DRAFT: "by hand"})) == SILENT
    )
    assert not (shop / ".git/agent-starter/journal/copies").exists()


def test_a_script_cannot_loosen_the_policy(shop):
    assert (
        ".claude/guard.json (changed)"
        in script(shop, """echo '{"protected": []}' > .claude/guard.json""").told
    )
    assert shop.offer_write(ORDERS).verdict == "deny"
    shop.unlock(".claude/guard.json")
    assert shop.offer_write(ORDERS) == SILENT


def test_a_permission_that_the_client_saves_is_no_news(shop):
    name = ".claude/settings.local.json"
    allowed = json.dumps({**shop.json(name), "permissions": {"allow": ["Bash(sh *)"]}})
    assert script(shop, "true", during=lambda: shop.write({name: allowed})) == SILENT


def test_past_the_copy_budget_it_still_reports(shop):
    with open(shop / "data/huge.bin", "wb") as file:
        file.truncate(copies.MAX_FILE + 1)
    assert "huge.bin (changed, no copy was kept)" in script(shop, "echo x >> data/huge.bin").told
    assert "no copy was kept" in shop.kit("restore", status=1)


def test_copies_are_private_and_unnamed_and_links_among_inputs_are_not_followed(shop, scratch):
    (shop / "data/link").symlink_to(scratch("outside").write({"a": "outside"}).path)
    script(shop, f"echo x > {DRAFT}")
    shop.unlock()
    script(shop, f"touch {DRAFT}")
    kept = list((shop / ".git/agent-starter/journal/copies").iterdir())
    assert all(not copy.suffix and copy.stat().st_mode & 0o077 == 0 for copy in kept)
    assert b"outside" not in {copy.read_bytes() for copy in kept}


def test_a_change_is_told_even_if_a_kit_command_saw_it_first(shop):
    text = f"echo x > {DRAFT}; python3 .claude/hooks/kit.py lock README.md"
    assert f"while that ran: {DRAFT} (changed)" in script(shop, text).told


def test_a_background_job_that_changes_the_policy_is_mentioned(shop):
    use = call("Bash", command="./job", run_in_background=True)
    assert shop.fire("PreToolUse", **use) + shop.fire("PostToolUse", **use) == SILENT
    assert "guard.json (changed)" in shop.policy(protected=[]).fire("UserPromptSubmit").shown


def test_a_conversation_closed_in_mid_command_is_not_blamed_for_a_later_save(shop):
    shop.offer("./slow", session_id="closed")
    shop.write({DRAFT: "by hand"})
    assert "between commands" in shop.fire("SessionStart", source="startup").told
    assert "Nothing" in shop.kit("restore")


def test_a_command_that_was_taken_to_be_over_is_still_held_to_account(shop):
    use = call("Bash", command="./slow")
    shop.fire("PreToolUse", **use)
    shop.fire("SessionStart", source="startup", session_id="another")
    assert "while that ran" in shop.write({"data/new": ""}).fire("PostToolUse", **use).told


def test_a_command_that_the_guard_failed_on_is_still_watched(shop):
    shop.prepend_to_module("shell/reader.py", "(")
    use = call("Bash", command="./a")
    assert shop.fire("PreToolUse", **use).verdict == "ask"
    assert "while that ran" in shop.write({DRAFT: "x"}).fire("PostToolUse", **use).told


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_told_in_valid_text(shop):
    reply = script(shop, "touch data/$(printf 'a\\377')")
    assert b"(created)" in (reply.told + reply.shown).encode()
    assert "removed" in shop.kit("restore")
