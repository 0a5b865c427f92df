"""A demo that is a real server, with measurements and stand-ins, through the kit's commands."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from agent_kit.testing.suite import Suite
from agent_kit.workflow.demo import running
from support.day import Day

SERVER = """\
import http.server, json, socketserver, subprocess, sys

class Page(http.server.BaseHTTPRequestHandler):
    def answer(self, status, text, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        if self.path == "/":
            self.answer(302, "", Location="/tickets")
        elif self.path == "/tickets":
            self.answer(200, f"<h1>Tickets</h1><p>{open(sys.argv[1]).read()}</p>")
        elif self.path == "/fees":
            self.answer(200, "<p>Late fee: $1.50</p>")
        else:
            self.answer(404, "no such page")

    def do_POST(self):
        ticket = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer(200, json.dumps({"team": "billing" if "refund" in ticket["text"] else "other"}))

worker = subprocess.Popen(["sleep", "600"], start_new_session=True)
print(worker.pid, file=open("WORKERS", "a"), flush=True)
socketserver.TCPServer(("127.0.0.1", PORT), Page).serve_forever()
"""
COMMAND = "python3 app.py data/tickets.txt"
STEP = "- [ ] 1. Triage\n  - Tests: test_app.py\n  - Paths: app.py\n"
WORKFLOW = """\
## Plan
- gates: step-planned
Plan it.

## Build
- gates: committed, measured
- then: finish-step
Build it.

## Freeze
- gates: demo-runs, measured, examples-pass
- stop: the gaps
Freeze it.

## Tell
- gates: walkthrough-true
Write it.
"""


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def app(project, port):
    app = Day(project.path, project.env).at_minute(0)
    server = SERVER.replace("PORT", str(port)).replace("WORKERS", f"{app}.workers")
    files = {
        "app.py": server,
        "test_app.py": "def test_a():\n    assert 1\n",
        "data/tickets.txt": "40 tickets, 40% billing",
        ".claude/kit/workflows/show.md": "## Show\n- gates: demo-runs\nShow it.\n",
        ".claude/kit/workflows/day.md": WORKFLOW,
        "PLAN.md": f"{STEP}\nDemo: `{COMMAND}` at http://127.0.0.1:{port}/\n",
    }
    return app.write(files).commit()


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def assert_all_stopped(app, port):
    with open(f"{app}.workers") as file:
        workers = file.read().split()
    assert workers and not any(map(is_running, workers))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", port))  # which a TIME_WAIT would refuse too


def stored(app):
    return json.loads(app.read(".git/agent-starter/flow.json"))


def test_a_server_is_measured_shown_tried_on_examples_and_handed_over(app, port):
    details = (
        f"  - Measure: accuracy at least 80% by `python3 score.py http://127.0.0.1:{port}/`\n"
        "  - Stand-in: the model, replaced by keywords\n"
    )
    score = (
        "import http.client, sys\n"
        f"server = http.client.HTTPConnection('127.0.0.1', {port})\n"
        "server.connect()\n"
        "server.close()\n"
        "print('accuracy: 60%')\n"
        f"open('{app}.scores', 'a').write('x')\n"
    )
    app.replace("PLAN.md", "Triage\n", f"Triage\n{details}").write({"score.py": score})
    app.commit().type("/day")
    app.kit("check")
    assert "accuracy is 60%, which misses the target of at least 80%" in app.fails()
    assert stored(app)["measurements"]["1"]["is_met"] is False
    app.replace("score.py", "60%", "85%").commit().kit("check")

    held_back = {
        "a.request": 'POST /triage\n\n{"text": "a refund"}',
        "a.expected": '{"team": "billing"}',
        "b.request": 'POST /triage\n{"text": "charged twice"}',
        "b.expected": '{"team": "billing"}',
        "c.txt": "7 tickets",
        "c.expected": "7 tickets",
        "test_live.py": (
            "import socket\n\n\ndef test_it_is_up():\n"
            f"    host, port = '127.0.0.1:{port}'.split(':')\n"
            "    socket.create_connection((host, int(port))).close()\n"
        ),
    }
    app.write({f"../held/{name}": text for name, text in held_back.items()})
    app.type("/step examples ../held")
    told = app.fails()
    assert "3 of 4 held-back examples pass" in told and "twice" not in told
    assert stored(app)["demo_output"] == "Tickets\n40 tickets, 40% billing"
    app.type("/step override they know")
    card = app.approve()
    assert "Stand-in, not the real thing: the model" in card and "accuracy is 85%" in card

    walkthrough = (
        f"Tickets go to the wrong team, so we sort them as they arrive. Run `{COMMAND}` and open "
        f"127.0.0.1:{port} to see the queue, where 40% are billing.\nIt gets 40% right.\n"
    )
    runs = os.path.getsize(f"{app}.scores")
    assert "DEMO.md line 2: 40% is not in" in app.write({"DEMO.md": walkthrough}).fails()
    handover = app.replace("DEMO.md", "40% right", "85% right").kit("check")
    assert "Works with a stand-in, and is not proven on the real thing: 1. Triage" in handover
    assert "Proven" not in handover and "accuracy is 85%" in handover
    assert os.path.getsize(f"{app}.scores") == runs  # a figure that varies could not be quoted
    assert_all_stopped(app, port)


def test_a_later_change_that_lowers_a_figure_is_caught_at_the_freeze(app):
    measure = "  - Measure: accuracy at least 80% by `cat score`\n"
    app.write({"PLAN.md": f"{STEP}{measure}\nDemo: `echo hi`\n", "score": "accuracy: 90%"})
    app.commit().type("/day")
    app.kit("check")
    app.kit("check")
    assert "accuracy is 70%" in app.write({"score": "accuracy: 70%"}).commit().fails()
    assert "Could not tell step 1's accuracy" in app.write({"score": "oops"}).commit().fails()
    assert stored(app)["measurements"] == {}
    app.type("/step override no time")
    app.approve()
    walkthrough = "Run `echo hi` to see it. " + "It sorts the tickets for the teams. " * 4
    handover = app.write({"DEMO.md": walkthrough}).kit("check")
    assert "not seen to meet its target: 1. Triage" in handover and "Not measured" in handover


def test_a_silent_command_that_never_ends_is_stopped_with_a_way_on(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "SILENT_SECONDS", 0)
    with pytest.raises(running.DemoFailed, match=r"print its progress.*give its address"):
        running.run_to_end(Suite("sleep 600", str(tmp_path)))


def test_another_program_at_the_address_is_no_pass(app, port):
    app.type("/show")
    with socket.create_server(("127.0.0.1", port)):
        assert "Could not tell: something already answers" in app.fails()
    assert not os.path.exists(f"{app}.workers")


def test_a_page_that_fails_or_a_server_that_ends(app, port):
    app.replace("PLAN.md", f"{port}/", f"{port}/nowhere").type("/show")
    assert "with status 404" in app.fails()
    assert_all_stopped(app, port)
    told = app.write({"app.py": "raise SystemExit('no database')"}).commit().fails()
    assert "ended with status 1.\nno database" in told
    assert "has to keep running" in app.write({"app.py": ""}).commit().fails()


def test_a_server_with_no_address_is_told_its_port(app, port):
    app.write({"PLAN.md": f"Demo: `{COMMAND}`\n"}).type("/show")
    assert f"Demo: `COMMAND` at http://127.0.0.1:{port}/" in app.fails()
    assert_all_stopped(app, port)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_demo_command_leaves_the_last_good_commit_up(app, port, ending):
    app.type("/day")
    app.kit("check")
    app.kit("check")
    app.write({"app.py": "raise SystemExit('half built')"}).commit()
    with subprocess.Popen(
        [sys.executable, "-m", "agent_starter", "demo"],
        cwd=app.path,
        env=app.env,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo:
        try:
            lines = [demo.stdout.readline() for _ in range(4)]
            assert "last good commit" in lines[0] and "The demo is up" in lines[3]
            socket.create_connection(("127.0.0.1", port)).close()
        finally:
            os.killpg(demo.pid, ending)
        last_words, _ = demo.communicate()
    if ending == signal.SIGINT:
        assert demo.returncode == 0 and "is not kept" in last_words
    assert_all_stopped(app, port)
    assert "half built" in app.kit("demo", "HEAD", status=1)


def test_the_demo_command_obeys_a_deny_rule(app):
    rules = {"permissions": {"deny": ["Bash(python3 app.py:*)"]}}
    app.write({".claude/settings.local.json": json.dumps(rules)})
    assert "so the kit never runs it" in app.kit("demo", status=1)
    assert not os.path.exists(f"{app}.workers")


def at_the_freeze(app, held_back):
    app.type("/day")
    app.kit("check")
    app.kit("check")
    app.write({f"../held/{name}": text for name, text in held_back.items()})
    app.type("/step examples ../held")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("june.test.js", "test('june', () => {})\n", "a test from 1 of the 2 held-back test files"),
        (
            "test_june.py",
            "import pytest\ndef test_it():\n    pytest.skip()\n",
            "skipped 1 of the 2",
        ),
    ],
)
def test_a_held_back_test_that_does_not_run_neither_passes_nor_fails(app, name, text, cause):
    at_the_freeze(app, {"test_may.py": "def test_it():\n    assert 1\n", name: text})
    told = app.fails()
    assert "Could not tell" in told and cause in told and "june" not in told
    assert "result" not in stored(app)["examples"]
    assert "/step examples PATH" in app.stop().shown
    (app / f"../held/{name}").unlink()
    app.type("/step examples ../held")
    assert "1 of 1 held-back examples pass" in app.kit("check")


def test_held_back_examples_run_again_only_after_another_step(app):
    at_the_freeze(app, {"test_may.py": "import os\ndef test_it():\n    os.stat('fix.py')\n"})
    assert "0 of 1 held-back examples pass. " in app.fails()
    assert "earlier version" not in app.write({"README.md": "Triage\n"}).commit().fails()
    told = app.write({"fix.py": "x = 1\n"}).commit().fails()
    assert "0 of 1 held-back examples pass on an earlier version" in told

    run = stored(app)
    run["built"].append("A step that was brought back")
    app.write({".git/agent-starter/flow.json": json.dumps(run)})
    assert "1 of 1 held-back examples pass." in app.kit("check")


def test_a_figure_may_come_from_another_page_that_the_walkthrough_names(app, port):
    app.write({".claude/kit/workflows/tell.md": "## Tell\n- gates: walkthrough-true\nTell.\n"})
    text = f"Run `{COMMAND}` to see it. " + "It sorts the tickets. " * 5 + "The fee is $1.50.\n"
    app.write({"DEMO.md": text}).commit().type("/tell")
    assert "give that page's address" in app.fails()
    app.append("DEMO.md", f"See http://127.0.0.1:{port}/fees.\n").kit("check")
