"""The person's deny rules and sandbox, through the real client."""

import json
import shutil

import pytest

from support.day import Day
from support.script import Script

# It leaves a mark outside the project, where a sandbox lets nothing be written.
TEST = """import os, shop

def test_total():
    if os.access(os.environ["HOME"], os.W_OK):
        open(os.path.expanduser("~/ran"), "w")
    assert shop.TOTAL == 2
"""


@pytest.fixture
def shop(project):
    project.write({"shop.py": "TOTAL = 1\n"}).policy(test_command="python3 -m pytest").commit()
    return Day(project.path, project.env).at_minute(0)


def set_locally(shop, **settings):
    name = ".claude/settings.local.json"
    shop.write({name: json.dumps({**shop.json(name), **settings})})


def test_what_the_client_denies_the_agent_no_hook_runs(shop):
    set_locally(shop, permissions={"deny": ["Bash(pytest:*)"]})
    script = Script(shop)
    script.typed("Test it.", script.write({"test_shop.py": TEST}), script.bash("pytest"))
    assert script.play().saw("The deny rule Bash(pytest:*)")
    assert not (shop / "../home/ran").exists()


@pytest.mark.skipif(not all(map(shutil.which, ("bwrap", "socat"))), reason="needs a sandbox")
def test_with_the_sandbox_on_a_fix_is_proved_inside_it(shop):
    set_locally(shop, sandbox={"enabled": True, "enableWeakerNestedSandbox": True})
    script = Script(shop)
    edits = [*script.write({"test_shop.py": TEST}), script.bash("echo 'TOTAL = 2' > shop.py")]
    script.typed("/fix the total", edits, script.check)
    log = script.play()
    assert log.saw("The sandbox is on") and not (shop / "../home/ran").exists()
    assert log.saw("test_total fails on the old code and passes now"), log.results()
