"""The template's settings beside "hooks" are defaults: the user's own values win."""

import json

import pytest

SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
OURS = {
    "statusLine": {"type": "command", "command": "sh .claude/hooks/kit.py line", "padding": 0},
    "worktree": {"baseRef": "head"},
}
NEWER = {
    "statusLine": {"type": "command", "command": "sh .claude/hooks/kit.py v2", "padding": 1},
    "worktree": {"baseRef": "other"},
}
OWN_LINE = {"type": "command", "command": "python3 .claude/hooks/kit.py status | head -1"}


def publish(fork, defaults):
    hooks = fork.json(f"template/{SETTINGS}")["hooks"]
    fork.write({f"template/{SETTINGS}": json.dumps({"hooks": hooks, **defaults}, indent=2)})


def change(repo, **values):
    repo.write({SETTINGS: json.dumps({**repo.json(SETTINGS), **values})})


def beside_hooks(repo, path=SETTINGS):
    return {key: value for key, value in repo.json(path).items() if key != "hooks"}


@pytest.mark.parametrize("arrival", ["init", "update"])
@pytest.mark.parametrize(
    ("own", "installed", "updated"),
    [
        ({"model": "m"}, {"model": "m", **OURS}, {"model": "m", **NEWER}),
        ({"statusLine": OWN_LINE, "worktree": {"baseRef": "fresh"}}, None, None),
        ({"statusLine": None, "worktree": {"baseRef": "head"}}, None, None),
        (
            {"statusLine": OWN_LINE, "worktree": {"sparsePaths": ["a"]}},
            {"statusLine": OWN_LINE, "worktree": {"sparsePaths": ["a"], "baseRef": "head"}},
            {"statusLine": OWN_LINE, "worktree": {"sparsePaths": ["a"], "baseRef": "other"}},
        ),
    ],
)
def test_theirs_win_and_ours_fill_the_gaps(repo, fork, arrival, own, installed, updated):
    publish(fork, OURS if arrival == "init" else {})
    repo.write({SETTINGS: json.dumps(own)}).cli("init", "--template", fork)
    publish(fork, OURS)
    repo.cli("update")
    assert beside_hooks(repo) == (installed or own)
    assert beside_hooks(repo, LOCAL) == {}
    publish(fork, NEWER)
    repo.cli("update")
    assert beside_hooks(repo) == (updated or own)
    repo.cli("uninstall")
    assert repo.json(SETTINGS) == own


def test_a_status_line_that_replaced_ours_stays_whole(repo, fork):
    publish(fork, OURS)
    repo.cli("init", "--template", fork)
    own = {**OWN_LINE, "padding": 0}
    change(repo, statusLine=own)
    publish(fork, NEWER)
    repo.cli("update")
    repo.cli("uninstall")
    assert repo.json(SETTINGS) == {"statusLine": own}


def test_our_status_line_with_their_padding_is_still_ours(repo, fork):
    publish(fork, OURS)
    repo.cli("init", "--template", fork)
    change(repo, statusLine={**OURS["statusLine"], "padding": 4}, model="m")
    publish(fork, NEWER)
    repo.cli("update")
    assert repo.json(SETTINGS)["statusLine"] == {**NEWER["statusLine"], "padding": 4}
    repo.cli("uninstall")
    assert repo.json(SETTINGS) == {"model": "m"}


def test_a_default_that_they_took_out_stays_out(repo, fork):
    publish(fork, OURS)
    repo.cli("init", "--template", fork)
    repo.write({SETTINGS: json.dumps({"hooks": repo.json(SETTINGS)["hooks"]})}).cli("init")
    publish(fork, NEWER)
    repo.cli("update")
    assert beside_hooks(repo) == {}


def test_a_guest_gets_the_defaults_that_the_hosts_settings_leave_open(repo, fork):
    publish(fork, OURS)
    repo.write({SETTINGS: json.dumps({"statusLine": OWN_LINE})}).commit()
    repo.write({LOCAL: '{"model": "m"}'}).cli("init", "--local", "--template", fork)
    assert beside_hooks(repo, LOCAL) == {"model": "m", "worktree": OURS["worktree"]}
    publish(fork, NEWER)
    repo.cli("update")
    assert beside_hooks(repo, LOCAL) == {"model": "m", "worktree": NEWER["worktree"]}
    assert repo.git("status", "--porcelain") == ""
    repo.cli("uninstall")
    assert repo.json(LOCAL) == {"model": "m"}


def test_their_hook_that_runs_another_kit_command_is_theirs(repo):
    group = {"hooks": [{"type": "command", "command": "python3 .claude/hooks/kit.py verify"}]}
    repo.write({SETTINGS: json.dumps({"hooks": {"Stop": [group]}})}).cli("init")
    first, second = repo.json(SETTINGS)["hooks"]["Stop"]
    assert first == group and [second] == repo.json(LOCAL)["hooks"]["Stop"]
    repo.append(SETTINGS, "\n").cli("uninstall")
    assert repo.json(SETTINGS) == {"hooks": {"Stop": [group]}}


def test_hooks_that_init_put_back_go_with_the_rest(project):
    settings = project.json(SETTINGS)
    del settings["hooks"]["Stop"]
    project.write({SETTINGS: json.dumps({**settings, "model": "m"})}).cli("init")
    assert "Stop" in project.json(SETTINGS)["hooks"]
    project.cli("uninstall")
    assert project.json(SETTINGS) == {"model": "m"}


def test_an_event_that_cannot_be_wired_is_named(repo):
    report = repo.write({SETTINGS: '{"hooks": {"Stop": {}}}'}).cli("init", status=1)
    assert '"hooks.Stop" has the wrong shape' in report and report.startswith("Partly installed")


def test_doctor_accepts_a_forks_event_that_does_not_call_the_kit(repo, fork):
    settings = fork.json(f"template/{SETTINGS}")
    settings["hooks"]["Notification"] = [{"hooks": [{"type": "command", "command": "true"}]}]
    fork.write({f"template/{SETTINGS}": json.dumps(settings)})
    repo.cli("init", "--template", fork)
    assert repo.cli("doctor").count("every hook is wired") == 2


def test_diff_does_not_show_their_local_settings(project):
    report = project.write({LOCAL: '{"env": {"KEY": "s3cret"}}'}).cli("diff")
    assert LOCAL in report and "s3cret" not in report
