"""What the door lets the kit run, and what it says when it does not."""

import pytest

from agent_kit import project as project_module
from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.project import Project
from agent_kit.testing.door import Closed, Door


def door(kit, automatic):
    project = Project(str(kit), str(kit))
    event = Event("after_batch", str(kit), "s") if automatic else None
    return Door(project, Config(project), event)


def closed(admit, command="pytest", folder="."):
    with pytest.raises(Closed) as raised:
        admit(command, folder)
    return raised.value


def test_scope_off_stops_only_automatic_test_runs(kit):
    kit.write({".claude/guard.json": '{"test_scope": "off"}'})
    refusal = closed(door(kit, automatic=True).admit)
    assert '"test_scope" is "off"' in str(refusal)
    assert refusal.agent_can_run
    assert not refusal.tell_person
    door(kit, automatic=True).admit_tool("ruff format")
    door(kit, automatic=False).admit("pytest")


def test_the_plugin_runs_nothing_by_itself_in_a_fresh_clone(kit, monkeypatch):
    automatic = door(kit, automatic=True)
    monkeypatch.setattr(project_module, "PLUGIN", True)
    assert "no .claude/guard.json" in str(closed(automatic.admit))
    assert closed(automatic.admit_tool, "ruff format").agent_can_run
    door(kit, automatic=False).admit("pytest")
