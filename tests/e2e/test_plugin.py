"""The plugin in the real Claude Code client, with a scripted model."""

import json
import re

from support.plugged import Plugged
from support.scripted_host import client, run, tool


def drive(folder, turns, prompt="go", **more):
    env = {"PATH": folder.env["PATH"]}
    return run(folder, prompt, turns, env=env, home=folder.env["HOME"], **more)


def manage(folder, *words):
    """What `claude plugin ...` prints. It must succeed."""
    log = drive(folder, [], [], instead=["sh", "-c", '"$@" >&2', "sh", client(), "plugin", *words])
    assert log.returncode == 0, log.stderr
    return log.stderr


def refused(log):
    return [error and "is protected" in text for error, text in log.results()]


def test_it_validates_installs_guards_and_updates(repo, scratch):
    folder = scratch("plugin")
    steps = json.loads(folder.cli("plugin", ".", "--json"))["next"]
    assert "Validation passed" in manage(repo, "validate", "--strict", str(folder))
    for step in steps:
        manage(repo, *step.split()[2:])
    before = repo.tree()
    log = drive(repo, [tool("Bash", command="rm data/orders.csv")])
    assert refused(log) == [True] and repo.tree() == before
    assert log.saw("agent-starter:reviewer") and log.saw("agent-starter:sql-and-schema")

    folder.replace(".claude/guard.json", '"data/"', '"README.md"').cli("plugin", ".")
    version = folder.json(".claude-plugin/plugin.json")["version"]
    assert version in manage(repo, "update", "agent-starter@agent-starter")
    assert refused(drive(repo, [tool("Bash", command="rm README.md")])) == [True]


def test_commands_work_by_either_name_and_the_users_own_stay_theirs(repo, plugin):
    repo.write({".claude/commands/ship.md": "Ship it our way.\n"})
    prompts = ["/ship", "/agent-starter:unlock", "/fix totals are wrong"]
    log = drive(repo, [], prompts, args=["--plugin-dir", str(plugin)])
    assert log.saw("Ship it our way.") and log.saw("Nothing was unlocked.")
    assert log.saw(f'python3 "{plugin}/.claude/hooks/kit.py" lock PATH')
    assert log.saw("Reproduce the fault first")  # so /ship had started nothing


def test_the_reviewer_reads_its_diff_unasked_from_a_subfolder(repo, scratch, plugin):
    before = repo.write({"src/shop.py": "PRICE = 41\n"}).tree()
    start = {"subagent_type": "agent-starter:reviewer", "description": "Review", "prompt": "LOOK"}
    # The scripted model cannot read its note, so the path is learnt beforehand.
    told = Plugged(repo, plugin).fire("SubagentStart", agent_type="agent-starter:reviewer").told
    diff = re.search(r"is (\S+\.diff)", told)[1]
    (repo / diff).unlink()
    log = drive(
        scratch("repo/src"),
        [tool("Agent", **start, run_in_background=False)],
        side={"LOOK": [tool("Read", file_path=diff), "BLOCKER: it is 42\nVERDICT: block"]},
        allow=["Agent"],
        args=["--plugin-dir", str(plugin)],
    )
    assert log.saw(told) and log.saw("+PRICE = 41")
    assert "it is 42" in repo.read(".git/agent-starter/lessons") and repo.tree() == before


def test_it_stands_back_for_a_repositorys_own_kit(project, plugin):
    project.policy(protected=["README.md"])
    turns = [tool("Bash", command=f"rm {name}") for name in ("data/orders.csv", "README.md")]
    log = drive(project, turns, args=["--plugin-dir", str(plugin)])
    assert refused(log) == [False, True] and not log.saw("runs here as a plugin")
