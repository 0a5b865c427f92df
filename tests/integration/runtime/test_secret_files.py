"""Secrets and git: what is ignored, what is tracked, and what a reviewer is given."""

import re
from pathlib import Path

import pytest

from support.made_up import ENV, KEY, PASSWORD, made_up
from support.wired import SILENT, call

TOKEN = made_up("ghp_<a36>")


@pytest.fixture
def shop(project):
    project.write({".gitignore": ".env\n", ".env.development": "PORT=3000\n"}).commit()
    return project.write({".env": ENV})


def offer_text(project, name, text):
    return project.fire("PreToolUse", **call("Write", file_path=str(project / name), content=text))


def test_a_tracked_file_of_settings_is_free_until_it_gains_a_secret(shop):
    commands = ["git diff -- .env.development", "git commit -am port"]
    shop.write({".env.development": "PORT=4000\n"})
    assert [shop.offer(command).verdict for command in commands] == ["", ""]
    shop.write({".env.development": f"SMTP_PASSWORD={PASSWORD}\n"})
    assert [shop.offer(command).verdict for command in commands] == ["deny", "deny"]


def test_a_search_that_skips_ignored_files_runs(shop):
    assert shop.offer("rg --hidden KEY; git grep KEY") == SILENT
    assert shop.offer("rg --hidden --no-ignore KEY").verdict == "deny"


def test_a_key_may_be_written_only_where_git_ignores_it(shop):
    assert offer_text(shop, ".env", f"GITHUB_TOKEN={TOKEN}\n") == SILENT
    assert shop.offer(f"echo GITHUB_TOKEN={TOKEN} >> .env").verdict == ""
    assert offer_text(shop, ".env.development", f"GITHUB_TOKEN={TOKEN}\n").verdict == "deny"
    example = "SECRET_KEY=changethis\nURL=postgres://app:" + "changethis@db/shop\n"
    assert offer_text(shop, ".env.example", example) == SILENT


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("grep -v PORT .env > .env.tmp && mv .env.tmp .env", ""),
        ("grep -v PORT .env > .env.tmp", "deny"),
        (f"echo {TOKEN} > .env && mv .env notes.txt", "deny"),
        (f"echo A=1 > new && mv new .env && echo {TOKEN} > new", "deny"),
    ],
    ids=["into .env", "left behind", "out of .env", "written again"],
)
def test_a_text_is_judged_where_it_is_moved_to(shop, command, verdict):
    assert shop.append(".env", f"GITHUB_TOKEN={TOKEN}\n").offer(command).verdict == verdict


def test_a_copy_of_a_secret_with_no_shape_is_not_committed(shop):
    reply = shop.write({"db.py": f"\nLOGIN = '{PASSWORD}'\n"}).offer("git add . && git commit -m x")
    assert reply.reason.startswith("db.py:2: This looks like a real secret")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("cp .env .env.example", "deny"),
        ("grep DATABASE .env > notes.txt", "deny"),
        ("sed 's/=.*/=/' .env > .env.example", ""),
        ("grep -v PORT .env > .env.tmp && mv .env.tmp .env", ""),
        ("cp .env ../saved.env", ""),
        ("mv .env old.txt", "deny"),
        ("mv .env .env.off && npm test; mv .env.off .env", ""),
    ],
)
def test_a_secret_is_not_copied_and_committed_in_one_command(shop, command, verdict):
    assert shop.offer(f"{command} && git add -A && git commit -m x").verdict == verdict


def test_a_commit_with_no_add_takes_only_a_tracked_copy(shop):
    assert shop.offer("cp .env .env.bak && git commit -am x").verdict == ""
    assert shop.offer("cp .env README.md && git commit -am x").verdict == "deny"


def test_a_plain_value_in_the_projects_own_tests_is_not_hidden(project):
    shown = ["https://bob:" + "orange@a.com/x", "/x?token=banana&page=2"]
    hidden = ["/x?token=k9Xq2mZ7", "/y?token=pineapple-tart"]
    project.write({".env": "TOKEN=pineapple-tart\n", "test_a.py": f"A = {shown + hidden}\n"})
    typed = " ".join([*shown, *hidden, "password=orange"])
    project.fire("UserPromptExpansion", command_name="step", command_args=f"in 3h Log {typed}")
    masked = " ".join([*shown, "/x?token=[hidden]", "/y?token=[hidden]", "password=[hidden]"])
    assert masked in project.read("PROMPT.md")


def test_the_reviewer_gets_no_secret_and_is_told_what_is_left_out(project):
    project.commit().write({".env": ENV, "app.py": f"a = '{KEY}'\nb = '{TOKEN}'\npassword = c\n"})
    brief = project.fire("SubagentStart", agent_id="r1", agent_type="reviewer").told
    assert "may hold secrets: .env." in brief
    diff = Path(re.search(r" is (/.*\.diff)\.", brief)[1]).read_text()
    assert "+a = '[hidden]'\n+b = '[hidden]'\n+password = c\n" in diff
    assert "PORT" not in diff
