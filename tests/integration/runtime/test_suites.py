"""Several suites: an edit is covered only by one that owns it."""

import json

import pytest

from support.day import Day
from support.wired import SILENT, call

UNITTEST = "python3 -m unittest"
APP = "def rate():\n    return 1\n"
TEST = """import os, unittest, app
class T(unittest.TestCase):
    def test_rate(self):
        print(os.path.basename(os.getcwd()), file=open(os.path.expanduser("~/runs"), "a"))
        self.assertEqual(app.rate(), 1)
"""


@pytest.fixture
def shop(project):
    for folder in ("api", "jobs"):
        project.write({f"{folder}/app.py": APP, f"{folder}/test_app.py": TEST})
    suites = [{"folder": folder, "command": UNITTEST} for folder in ("api", "jobs/")]
    project.policy(test_command="", suites=suites).commit()
    return Day(project.path, project.env).at_minute(0)


def runs(shop):
    return shop.run("sh", "-c", "cat ~/runs; rm ~/runs").stdout.split()


def test_an_edit_runs_its_own_suite_and_names_tests_from_the_root(shop):
    assert (
        "Tests (`python3 -m unittest` in api): 1 pass" in shop.edit({"api/app.py": APP + "\n"}).told
    )
    assert runs(shop) == ["api"] and shop.fire("Stop").is_clean_receipt()
    told = shop.edit({"jobs/app.py": APP.replace("1", "2")}).told
    assert told.startswith("Broken by this change:\n- jobs/test_app.py::T::test_rate")
    shop.edit({"api/app.py": APP})
    assert "do not: jobs/test_app.py::T::test_rate" in shop.fire("Stop").reason


@pytest.mark.parametrize("file", ["tool.py", "api/page.js", "api/lib/shop.ex"])
def test_what_no_suite_owns_is_said_once(shop, file):
    assert f"Nothing tests {file}." in shop.edit({file: "(", "api/app.py": APP + "\n"}).told
    assert f"Nothing tests {file}." in shop.fire("Stop").reason
    assert f"Nothing tests {file}." in shop.fire("Stop", stop_hook_active=True).shown
    shop.edit({"api/app.py": APP})
    assert shop.fire("Stop").is_clean_receipt()


def test_a_pass_of_the_agents_own_covers_only_that_suite(shop):
    shop.policy(test_scope="off").edit({"api/app.py": APP + "\n", "jobs/app.py": APP + "\n"})
    shop.bash(f"cd api && {UNITTEST}")
    assert "No test run has covered jobs/app.py." in shop.fire("Stop").reason


def test_a_run_of_the_agents_own_that_names_every_test_is_not_made_again(shop):
    shop.policy(test_scope="off", suites=[{"folder": "api", "command": UNITTEST}])
    shop.write({".claude/kit/workflows/ours.md": "## One\n- gates: runner-works\nDo it.\n"})
    shop.type("/ours")
    command = f"cd api && {UNITTEST} -v 2>&1"
    output = shop.run("sh", "-c", command).stdout
    shop.fire(
        "PostToolBatch", tool_calls=[{**call("Bash", command=command), "tool_response": output}]
    )
    shop.kit("check")
    assert runs(shop) == ["api"]


def test_a_fix_says_what_it_did_not_reach_and_a_refactoring_there_is_not_proved(shop):
    web = {"folder": "web", "command": "npm test"}
    shop.write({"web/package.json": '{"scripts": {"test": "jest"}}'})  # which is not installed
    shop.policy(suites=[{"folder": "api", "command": UNITTEST}, web]).commit().type("/fix it")
    shop.write({"api/app.py": APP.replace("1", "2"), "api/test_app.py": TEST.replace("1)", "2)")})
    said = shop.write({"tool.py": "("}).kit("check")
    assert "api/test_app.py::T::test_rate fails on the old code" in said
    assert "Nothing else broke" not in said and "Not checked. Nothing tests tool.py." in said
    assert "Not run, as none of its code changed: `npm test` in web" in said
    shop.stop()
    shop.commit().type("/refactor it")
    assert "Could not tell. Nothing tests tool.py." in shop.write({"tool.py": "(("}).fails()


def test_an_edit_that_is_committed_at_once_is_tested(shop):
    assert "Broken" in shop.bash("sed -i s/1/2/ api/app.py && git commit -qam rate").told


def test_a_text_that_code_reads_is_tested_and_other_prose_is_not(shop):
    reads = "def rate():\n    return int(open('prompts/' + 'system' + '.txt').read())\n"
    assert shop.edit({"api/prompts/system.txt": "1"}) == SILENT
    shop.edit({"api/app.py": reads})
    assert shop.edit({"api/README.md": "Hello\n", "api/ideas.txt": "More\n"}) == SILENT
    assert "Broken by this change" in shop.edit({"api/prompts/system.txt": "2"}).told


def test_a_snapshot_that_the_agents_run_rewrites_ends_the_old_failure(shop):
    check = '[ "$1" = -u ] && cp app.py tests/app.snap; python3 app.py && cmp app.py tests/app.snap'
    shop.write({"app.py": APP, "tests/app.snap": APP, "check.sh": check})
    shop.policy(test_command="sh check.sh", suites=[]).commit()
    assert "Broken" in shop.edit({"app.py": APP + "\n"}).told
    assert "Now passing" in shop.bash("sh check.sh -u").told
    reply = shop.fire("Stop")
    assert not reply.verdict and "the test command passes" in reply.shown
    assert "Behaviour changed" in reply.shown


def test_after_one_time_out_no_edit_waits_until_a_whole_run_fits(shop):
    command = "echo run >> ~/runs; [ -e ~/quick ] || sleep 60"
    shop.policy(test_command=command, suites=[], test_timeout_seconds=1)
    assert "were stopped after" in shop.edit({"a.py": ""}).told
    assert "took too long last time" in shop.edit({"b.py": ""}).told and runs(shop) == ["run"]
    shop.write({"../home/quick": ""}).policy(test_timeout_seconds=40).kit("test")
    assert "passed" in shop.edit({"c.py": ""}).told


def test_the_control_says_what_can_be_proved_in_each_suite(shop):
    shop.replace(
        "jobs/test_app.py", "app.rate(), 1", "os.path.isdir('../.git/agent-starter'), True"
    )
    report = json.loads(shop.kit("test", "--control", "--json"))
    assert [row["can_prove"] for row in report["suites"]] == ["by-test", "real-tree-only"]


def test_a_suite_that_is_seen_to_use_anothers_files_runs_too(shop):
    shop.write({"jobs/app.py": "exec(open('../api/app.py').read())\n"}).commit()
    shop.replace("api/test_app.py", "1)", "2)")
    assert (
        "- jobs/test_app.py::T::test_rate" in shop.edit({"api/app.py": APP.replace("1", "2")}).told
    )
