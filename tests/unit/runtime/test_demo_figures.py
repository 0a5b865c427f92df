"""Measurements, the figures in a walkthrough, and held-back answers, without running anything."""

from types import SimpleNamespace

import pytest

from agent_kit.errors import KitError
from agent_kit.plan import Plan
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.workflow.demo import address, examples, figures, measure, page


def step_with(line):
    step = Step("2", 7, "Triage")
    step.measure = line
    return step


def response(body, status=200, content_type="text/html"):
    return SimpleNamespace(
        body=body, status=status, content_type=content_type, is_success=status < 300
    )


@pytest.mark.parametrize(
    ("line", "command", "url"),
    [
        ("`python3 app.py` at http://127.0.0.1:8765/", "python3 app.py", "http://127.0.0.1:8765/"),
        ("`npm start` at `http://localhost:3000/a?b`.", "npm start", "http://localhost:3000/a?b"),
        ("`npm start` at localhost:3000", "npm start", "http://localhost:3000"),
        ("npm start at <http://[::1]:3000/>", "npm start", "http://[::1]:3000/"),
        ("`curl http://127.0.0.1:1/`", "curl http://127.0.0.1:1/", ""),
    ],
)
def test_a_demo_line_may_give_an_address(kit, line, command, url):
    plan = Plan(Project(str(kit.write({"PLAN.md": f"Demo: {line}\n"}))))
    assert (plan.demo, plan.demo_address) == (command, url)


@pytest.mark.parametrize("host", ["127.0.0.1:80", "localhost:3000", "[::1]:3000"])
def test_a_loopback_address_is_taken(host):
    assert address.faults_in(f"http://{host}/") == []


@pytest.mark.parametrize(
    "url",
    [
        "http://shop.invalid/",
        "http://0.0.0.0:80/",
        "http://127.0.0.1.invalid/",
        "http://127.0.0.1@shop.invalid/",
        "http://127.0.0.1:99999/",
        "https://127.0.0.1/",
    ],
)
def test_any_other_address_is_refused_unasked(url):
    assert "has to be plain http on this machine" in address.faults_in(url)[0]


@pytest.mark.parametrize(
    ("line", "output", "value", "is_met"),
    [
        ("accuracy at least 80% by `e`", "40 tickets\naccuracy: 85% (34 of 40)", "85%", True),
        ("accuracy >= 80% by `e`", "Accuracy = 79.9 %", "79.9 %", False),
        ("accuracy >= 80% by `e`", "baseline accuracy: 99%\naccuracy 32/40", "32/40", True),
        ("accuracy above 80%, with `e`", "accuracy: 32 of 40", "32 of 40", False),
        ("`e` f1 \u2265 0.8", '{"n": 40, "f1": 0.81}', "0.81", True),
        ("p95 latency under 200 ms by `e`", "p95_latency: 0.3 s", "0.3 s", False),
        ("latency at most 2 s: `e`", "latency: 1,500ms", "1,500ms", True),
        ("cost at most $0.05 by `e`", "cost: $0.04", "$0.04", True),
        ("misses below 3 by `e`", "misses: 3 tickets", "3 tickets", False),
    ],
)
def test_a_figure_is_held_to_its_threshold(line, output, value, is_met):
    parsed = measure.Measure(step_with(line))
    measurement = parsed.read(output)
    assert (parsed.command, measurement["value"], measurement["is_met"]) == ("e", value, is_met)
    assert f"{measurement['name']} {measurement['threshold']}" in line


@pytest.mark.parametrize(
    ("threshold", "output", "cause"),
    [
        ("at least 80%", "85%", "printed no figure"),
        ("at least 80%", "rate: nan", "printed no figure"),
        ("at least 80%", "rate: 8,5%", "printed no figure"),
        ("at least 80%", "rate: 60%\nrate: 90%", "printed 60% and also 90%"),
        ("at most 5%", "rate: 0.4", "cannot be compared"),
        ("at least 0.8", "rate: 40%", "cannot be compared"),
        ("at most 200 ms", "rate: 3", "cannot be compared"),
        ("at most 200 ms", "rate: 3 MB", "cannot be compared"),
    ],
)
def test_a_figure_in_doubt_is_never_guessed(threshold, output, cause):
    with pytest.raises(KitError, match=f"{cause}.*Have it print"):
        measure.Measure(step_with(f"rate {threshold} by `e`")).read(output)


@pytest.mark.parametrize("line", ["accuracy at least 80%", "accuracy 80% by `e`", "`e`", "good"])
def test_a_measure_that_cannot_be_read_is_named(line):
    assert measure.faults_in(step_with(line))[0].startswith("PLAN.md line 7: write step 2's")


def unsupported(text):
    page_lines = ["40 tickets", "billing 40%", "Total 1,042.50", "Correct", "34 of 40"]
    results = [*page_lines, "accuracy: 85.4%", "latency: 1200 ms", "7 of 7 acceptance checks pass"]
    sources = figures.Sources(
        results, "Today 30% of tickets go astray. It must get 90% of them right"
    )
    sources.thresholds = ["at least 80%"]
    sources.measured_names = ["accuracy", "latency"]
    return [(item.line, item.figure) for item in figures.find_unsupported(text, sources)]


@pytest.mark.parametrize(
    "text",
    [
        "Open http://127.0.0.1:8765/ or 127.0.0.1:8765, on port 8765, with Python 3.12 at 16:30.",
        "1. We built 3 of 4 steps in 2 hours on 2027-01-15, with flask 3.0.1.",
        "It gets 85% right, and 40% are about billing.",
        "Accuracy is 85.4% against a target of 80%.",
        "34 of 40 are right. 7 of 7 checks pass.",
        "The total is $1042.50. Latency is 1.2 s.",
        "Some 30% end up with another team.",
        "> It must get 90% of them right",
        "They asked for 90% right.",
    ],
)
def test_what_is_no_figure_or_is_in_the_evidence_passes(text):
    assert unsupported(text) == []


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("It gets 40% right.", "40%"),
        ("It is right for\n40 percent of them.", "40 percent"),
        ("It gets forty percent right.", "forty percent"),
        ("It gets 90% right.", "90%"),
        ("| accuracy | **80%** |", "80%"),
        ("It is 100% correct.", "100%"),
        ("Accuracy is 0.95.", "0.95"),
        ("38 out of 40 are right.", "38 out of 40"),
        ("8/8 checks pass.", "8/8"),
        ("It answers in 40 ms.", "40 ms"),
        ("It saves $500.", "$500"),
        ("The total is 1,043.50.", "1043.5"),
    ],
)
def test_a_figure_with_no_evidence_is_named_with_its_line(text, figure):
    assert unsupported(f"# Demo\n\n{text}") == [(3 + text.count("\n"), figure)]


def test_a_pages_text_is_what_a_reader_sees():
    html = """<title>Triage</title><style>p {}</style><script>let a = "<p>99%</p>"</script>
        <table><tr><td>M&uuml;ller</td>\n<td><b>7</b>.25</td></tr></table><pre>a\nb</pre>"""
    assert page.text_of(response(html)) == "Triage\nM\u00fcller 7.25\na\nb"


@pytest.mark.parametrize(
    ("body", "status", "expected", "passes"),
    [
        ('{"id": 1, "team": "billing"}', 200, '{"team": "billing"}', True),
        ('{"team": "sales", "also": "billing"}', 200, '{"team": "billing"}', False),
        ('{"urgent": 1}', 200, '{"urgent": true}', False),
        ("[1, 2]", 200, "[1]", False),
        ("<td>zed</td><td>7.25</td>", 200, "zed   7.25\r\n", True),
        ("<p>17.25, -7.25 or 7.255</p>", 200, "7.25", False),
        ("<p>non-urgent</p>", 200, "urgent", False),
        ("no billing", 500, "billing", False),
        ("no text", 400, "HTTP 400\nno text", True),
        ("no text", 200, "HTTP 400", False),
    ],
)
def test_a_servers_answer_to_a_held_back_example(body, status, expected, passes):
    assert examples.is_expected(response(body, status), expected) == passes
