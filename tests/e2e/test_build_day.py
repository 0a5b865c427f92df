"""Whole days through the real client, with a scripted model and an injected clock."""

import json

import pytest

from support import TOOLS, refunds
from support.day import Day
from support.released import released_checkout, run_released
from support.script import Script
from support.scripted_host import run, tool


def builder(s, files):
    return s.agent("builder", *s.shell_write(files), s.commit, s.check, "Ready.")


START = f"/step demo 13:00 {refunds.REQUEST}"


def morning(s):
    """From the scope to the middle of Build: two lanes are open, and one of them is built."""
    s.typed("/step", s.shell_write({"PLAN.md": refunds.PLAN}, ">>"), s.check)
    s.typed("/step", s.write({**refunds.STUBS, **refunds.TESTS}), s.minute(45), s.check)
    s.typed(
        "/step",
        s.write({"report.py": refunds.SLICE["report.py"]}),
        s.shell_write({"totals.py": refunds.TOTALS}),
        s.commit,
        s.check,
    )
    s.typed(
        "/step",
        s.minute(65),
        s.review,
        s.check,
        s.commit,
        s.bash(f"{s.kit} lane open 2 3"),
        builder(s, refunds.RANKING),
    )


def afternoon(s):
    """The other lane, both merges, a change, a cut, the freeze and the demo."""
    s.typed("/step", builder(s, refunds.MONEY), s.minute(90))
    for lane in "23":
        s.typed("/step", s.bash(f"{s.kit} lane merge {lane}"), s.review, s.check)
    s.typed(
        "/change partial refunds count too",
        s.bash("sed -i '/totals.py, report.py/a\\  - Change: partials count' PLAN.md"),
        s.check,
    )
    s.typed(
        "/step",
        s.shell_write({"tests/test_totals.py": refunds.PARTIAL_TEST}, ">>"),
        s.check,
    )
    s.typed(
        "/step",
        s.shell_write(
            {"totals.py": refunds.TOTALS.replace('"refunded",', '"refunded", "partial"')}
        ),
        s.review,
        s.commit,
        s.minute(170),
        s.check,
    )
    s.typed("/step cut 4", s.check, s.check)
    s.typed("/step", s.shell_write(refunds.PAPERS), s.commit, s.check)
    s.typed("/step")


def assert_finished(day, log):
    assert [text for error, text in log.results() if error] == []
    assert log.saw("Build day: finished") and log.saw("5 of 5 acceptance checks pass.")
    assert log.saw("Lanes open: 2, 3") and log.saw("Recommended: /step cut 4")
    assert (
        day.run("python3", "report.py", "data/orders.csv").stdout
        == "carol 80.00\nalice 42.50\nbob 15.25\n"
    )
    assert day.status()["workflow"] is None and day.git("status", "--porcelain", "-uno") == ""
    assert day.git("log", "--merges", "--format=%s").count("Merge step") == 2


def test_from_an_empty_folder_and_a_csv_to_a_refund_report(scratch):
    folder = scratch("shop").write({"data/orders.csv": refunds.ORDERS})
    folder.cli("init")
    day = Day(folder.path, folder.env).at_minute(0)
    s = Script(day)
    s.typed(START, s.check, s.shell_write({"PROMPT.md": refunds.ANSWERS}, ">>"), s.check)
    morning(s)
    s.typed("/clear")
    afternoon(s)
    log = s.play()
    assert_finished(day, log)
    assert json.dumps(log.events).count("You decide:") >= 6


@pytest.mark.slow
def test_a_day_in_batches_spends_no_request_on_a_setting_a_merge_or_the_freeze(scratch):
    folder = scratch("shop").write({"data/orders.csv": refunds.ORDERS})
    folder.cli("init")
    day = Day(folder.path, folder.env).at_minute(0)
    s = Script(day)
    stop = s.bash(f"{s.kit} check --stop")
    commit = s.bash(f'{s.kit} check --commit "Work"')

    def typed(prompt, *batches):
        s.prompts.append(prompt)
        s.turns += batches

    def lane(files):
        return s.agent("builder", [*s.shell_write(files), commit], "Ready.")

    typed(START, s.check, [*s.shell_write({"PROMPT.md": refunds.ANSWERS}, ">>"), stop])
    typed("/step mode team")
    typed("/step allow")
    typed(
        "/step", [*s.shell_write({"PLAN.md": refunds.PLAN.replace("[ ] 4", "[-] 4")}, ">>"), stop]
    )
    typed("/step", [*s.write({**refunds.STUBS, **refunds.TESTS}), stop])
    typed("/step", [*s.write(refunds.SLICE), s.bash(f'{s.kit} check --commit "Slice" --stop')])
    typed(
        "/step",
        [s.review, commit],
        [s.bash(f"{s.kit} lane open 2 3"), lane(refunds.RANKING)],
        lane(refunds.MONEY),  # on its own, so that the script knows which lane it gets
        [s.bash(f"{s.kit} lane merge 2 3"), s.review, s.check, s.review, stop],
    )
    typed(
        "/step", [*s.shell_write(refunds.PAPERS), s.bash(f'{s.kit} check --commit "Docs" --stop')]
    )
    typed("/step", "Done.")
    log = s.play()

    assert [text for error, text in log.results() if error] == []
    assert log.saw("Build day: finished") and log.saw("4 of 4 acceptance checks pass.")
    assert len(log) == len(s.turns) + sum(map(len, s.side.values()))
    assert day.git("status", "--porcelain", "-uno") == ""


@pytest.mark.slow
def test_a_day_begun_on_the_released_kit_is_finished_after_an_update(scratch, tmp_path):
    folder = scratch("shop").write({"data/orders.csv": refunds.ORDERS})
    run_released(released_checkout(tmp_path / "released"), folder, "init")
    day = Day(folder.commit().path, folder.env).at_minute(0)
    s = Script(day)
    s.typed(START, s.check)
    s.typed("/step", s.shell_write({"PROMPT.md": refunds.ANSWERS}, ">>"), s.check)
    morning(s)
    assert [text for error, text in s.play().results() if error] == []
    before = day.status()
    assert before["phase"] == "build" and list(before["lanes"]) == ["2", "3"]

    day.cli("update")
    day.commit()
    assert not (day / ".claude/hooks/agent_kit/events.py").exists()
    assert day.status() == before

    s = Script(day)
    afternoon(s)
    log = s.play()
    assert_finished(day, log)
    assert "failed (" not in json.dumps(log.events)


NODE_TEST = """\
const { test } = require("node:test");
const assert = require("node:assert");
const { %s } = require("../%s.js");
test("%s", () => assert.equal(%s));
"""
NODE_FACTS = """\
- Run: `node cli.js data/prices.json`
- Ship: npm publish from a tag
- Conventions: CommonJS, no dependencies
- Owners: none found
- Change goes in: vat.js
"""
NODE_PLAN = """
- [ ] 1. Add VAT to the total (must, 15 min)
  - Tests: test/vat.test.js
  - Paths: vat.js, cli.js

Demo: `node cli.js data/prices.json`
"""


@pytest.mark.slow
def test_a_short_day_in_an_existing_node_repository(scratch):
    cli = 'console.log(%s(require("./sum.js").sum(require("./" + process.argv[2]))));\n'
    folder = scratch("till").write(
        {
            "package.json": '{"name": "till", "scripts": {"test": "node --test"}}',
            "data/prices.json": "[40, 60]",
            "sum.js": "exports.sum = (xs) => xs.reduce((a, b) => a + b, 0);\n",
            "cli.js": cli % "",
            "test/sum.test.js": NODE_TEST % ("sum", "sum", "adds", "sum([1, 2]), 3"),
        }
    )
    folder.env["PATH"] += f":{TOOLS}/bin"
    folder.commit().cli("init")
    day = Day(folder.commit().path, folder.env).at_minute(0)
    s = Script(day)
    commit = s.bash(f'{s.kit} check --commit "Add VAT"')
    walkthrough = "The till has to show prices with VAT, as the law here wants of every shop. Run "
    walkthrough += "`node cli.js data/prices.json` and see the total with VAT, which is 125.\n"

    s.typed(
        "/step in 90m The till has to show prices with VAT",
        s.check,
        s.agent("explorer", tool("Glob", pattern="*.js"), NODE_FACTS),
        s.shell_write({"CLAUDE.md": NODE_FACTS}, ">>"),
        s.bash("node cli.js data/prices.json"),
        s.check,
        s.shell_write({"PROMPT.md": refunds.ANSWERS}, ">>"),
        s.check,
        s.shell_write({"PLAN.md": NODE_PLAN}, ">>"),
        s.check,
    )
    red = {
        "vat.js": "exports.vat = (x) => x;\n",
        "test/vat.test.js": NODE_TEST % ("vat", "vat", "adds a quarter", "vat(8), 10"),
    }
    s.typed("/step", s.write(red), s.bash(f"{s.kit} check --stop"))
    s.turns.pop()  # the card ends that turn, so the model gives no last reply
    s.typed(
        "/step",
        s.shell_write(
            {
                "vat.js": "exports.vat = (x) => x * 1.25;\n",
                "cli.js": cli % 'require("./vat.js").vat',
            }
        ),
        commit,
    )
    s.typed("/step", s.review, commit, s.check)
    s.typed("/step", s.shell_write({**refunds.PAPERS, "DEMO.md": walkthrough}), commit)
    s.typed("/step")
    log = s.play()

    assert [text for error, text in log.results() if error] == []
    assert log.saw("Build day: Onboard") and log.saw("Proven: 1. Add VAT to the total.")
    assert day.status()["workflow"] is None and day.git("status", "--porcelain") == ""
    assert day.git("branch", "--show-current") == "build-day-2027-01-15"


def test_the_check_needs_no_permission_and_the_reviewer_can_read_its_diff(project):
    project.append("PLAN.md", refunds.PLAN)
    s = Script(project)
    s.typed("/next", s.check, s.write({"totals.py": "answer = 42\n"}))
    private = project / ".claude/agent-starter.local"
    s.typed("Review it.", s.review)
    log = run(project, s.prompts, s.turns, side=s.side, env=project.env, allow=("Write", "Agent"))
    assert not log.results()[0][0] and "Step 1." in log.results()[0][1]
    (diff,) = private.glob("review-*.diff")
    assert log.saw(f"is {diff}. Read it first.") and "+answer = 42" in diff.read_text()
    log = run(project, "go", [tool("Read", file_path=str(diff))], env=project.env, allow=())
    assert "+answer = 42" in log.results()[0][1]
