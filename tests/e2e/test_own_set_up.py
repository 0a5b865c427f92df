"""The real client, with a person's own commands, sessions and permission mode."""

import json

from support.script import Script
from support.scripted_host import tool

OWN = "---\nname: fix\ndescription: Mine\n---\nFix it my own way.\n"


def test_a_personal_fix_gets_none_of_ours_and_the_second_name_does(repo):
    repo.write({"../home/.claude/skills/fix/SKILL.md": OWN}).cli("init")
    script = Script(repo.commit())
    script.typed("/fix the total")
    script.typed("/kit-fix the tax")
    theirs, ours = map(json.dumps, script.play()[:2])
    assert "my own way" in theirs and "Asked for" not in theirs
    assert "Asked for: the tax" in ours


def test_the_off_switch_costs_no_request_and_outlasts_clear(project):
    project.write({"test_a.py": "def test_a():\n    assert 1\n"}).commit()
    script = Script(project)
    script.prompts += ["/kit off", "/clear"]
    script.typed("Break it.", script.bash("sed -i s/1/0/ test_a.py"))
    log = script.play()
    assert len(log) == 2 and not log.saw("test_a.py::test_a")
    assert "This session has tests off" in json.dumps(log.events)


def test_a_guard_that_dies_lets_no_write_through_with_permissions_bypassed(project):
    project.prepend_to_module("evaluate.py", "import os; os._exit(1)")
    project.env["IS_SANDBOX"] = "1"  # or the client refuses this mode to root
    script = Script(project)
    write = tool("Write", file_path=str(project / "data/new.csv"), content="x")
    script.typed("Write it.", write)
    log = script.play(mode="bypassPermissions")
    assert log.results()[0][0] and not (project / "data/new.csv").exists()
