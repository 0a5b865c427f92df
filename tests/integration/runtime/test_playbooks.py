import shutil

import pytest

from support.day import Day
from support.wired import BUNDLE, call


@pytest.fixture
def shop(project):
    project.write({"shop.py": "X = 1\n", "test_shop.py": "def test_a():\n    assert 1\n"}).commit()
    return Day(project.path, project.env).at_minute(0)


@pytest.mark.parametrize("name", ["fix", "feature", "refactor", "perf", "harden", "ship"])
def test_each_command_starts_its_workflow_and_ends_with_a_report(shop, name):
    assert len(shop.type(f"/{name} {'the total ' * 500}").told) <= 2000
    assert shop.status()["workflow"] == name
    assert "not yet" in shop.fails() and not shop.stop("No closing lines.").verdict
    assert ": unverified" in shop.type("/step abandon").told


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("- gate: reviewed", 'line 2: "gate" is not a setting'),
        ("- gates: reveiwed", 'line 2: "gates" cannot be "reveiwed"'),
        ("- share: half", '"share" is a whole number'),
        ("- like: fix/nope", 'no phase "nope"'),
    ],
)
def test_a_faulty_workflow_file_names_the_field(shop, line, named):
    assert (
        named
        in shop.write({".claude/kit/workflows/ours.md": f"## One\n{line}\nDo it.\n"})
        .type("/ours")
        .shown
    )
    assert shop.status()["workflow"] is None


def test_a_documents_residual_risk_is_worked_out_and_compared_between_rounds(shop):
    shown = []
    for answered in (25, 75):
        shop.type("/critique README.md")
        told = shop.review(
            f"CONCERN: L=4 I=8 answered={answered}% cost\n- **CONCERN:** L=2 I=2 answered=0%"
            " name\nVERDICT: pass"
        )
        shown.append(shop.stop().shown)
    assert "toughest reader" in told and "Review README.md" in told
    assert "Residual risk: 28." in shown[0] and "Residual risk: 12. Earlier rounds: 28." in shown[1]


def test_a_critique_that_no_reviewer_made_is_unverified_and_holds_nothing_up(shop):
    assert "neither a file nor a lens" in shop.type("/critique securty").shown
    shop.type("/critique security")
    assert "No reviewer has reported on: security" in shop.stop().reason
    assert "security: unverified" in shop.stop(stop_hook_active=True).shown
    shop.type("/critique")
    shop.fire("UserPromptSubmit", prompt="Never mind.")
    assert not shop.offer_write("shop.py").verdict


@pytest.mark.parametrize("option", ["", " --fail-fast"])
def test_ci_is_followed_with_the_options_that_this_gh_has(shop, scratch, option):
    script = f'[ "$3" = --help ] && echo "--watch{option}" || echo "$@"; exit 1'
    tools = scratch("bin").write({"gh": f"#!/bin/sh\n{script}\n"})
    (tools / "gh").chmod(0o755)
    shop.env["PATH"] = f"{tools}:{shop.env['PATH']}"
    assert shop.kit("ci", status=1) == f"pr checks --watch{option}\n"


def test_the_loop_stops_where_a_person_must_decide_and_needs_a_clean_start(shop):
    shop.append("PLAN.md", "- [ ] More\n").append("shop.py", "# mine\n")
    assert "Commit these first" in shop.kit("loop", "--client", "true", status=1)
    assert shop.offer("python3 .claude/hooks/kit.py loop").verdict == "ask"
    shop.type("/step in 3h Count the orders please")
    shop.type("/step pause")
    assert "a person has to decide: it is paused" in shop.kit("loop", "--client", "true", status=1)


def case(body, name="new", top="import shop"):
    return {"test_new.py": f"{top}\ndef test_{name}():\n    {body}\n"}


def stub_client(scratch, script):
    tools = scratch("client").write({"client": f"#!/bin/sh\n{script}\n"})
    (tools / "client").chmod(0o755)
    return tools / "client"


@pytest.mark.parametrize("crash", ["def f():\n    return typo\n", "import typo\n", "def f(:\n"])
def test_a_crash_is_a_fault_and_the_person_sees_the_report_once(shop, crash):
    shop.write({"shop.py": crash}).type("/fix it crashes")
    assert "unverified" in shop.stop("Fixed.").shown
    shop.write({"shop.py": "def f():\n    return 1\n", **case("assert shop.f() == 1")}).kit("check")
    assert shop.status()["workflow"] is None and "diff to review" in shop.review()
    assert "test_new.py::test_new fails on the old code" in shop.stop().shown
    assert "Fix" not in shop.stop().shown


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_crash_in_javascript_is_told_from_a_call_to_something_new(project):
    top = "const test = require('node:test'), shop = require('./shop.js')\n"
    day = Day(project.path, project.env).at_minute(0)
    day.write({"package.json": "{}", "shop.js": "exports.f = () => typo\n"})
    day.policy(test_command="node --test").commit().type("/fix f crashes")
    day.write({"shop.js": "exports.f = exports.g = () => 1\n"})
    day.write({"shop.test.js": top + "test('works', () => { shop.g() })\n"}).fails()
    day.replace("shop.test.js", "shop.g", "shop.f").kit("check")


def test_a_test_that_only_needs_an_ignored_file_proves_nothing(shop):
    shop.write({".gitignore": "local.cfg\n", "local.cfg": ""}).commit().type("/fix it")
    shop.append("shop.py", "Z = 0\n").write(case("open('local.cfg')"))
    assert "test_new.py::test_new passes on the old code too" in shop.fails()
    shop.type("/step abandon")
    shop.type("/refactor it")
    shop.append("shop.py", "Y = 2\n").kit("check")
    (shop / "test_new.py").unlink()
    shop.type("/harden")
    assert "0 times" in shop.kit("note", "fault", "shop.py", "X = 9", "X = 2", status=1)
    shop.kit("note", "fault", "shop.py", "X = 1", "X = 2")
    assert "still survives" in shop.write(case("open('local.cfg')")).fails()
    shop.write(case("assert shop.X == 1")).kit("check")


def test_generated_source_that_git_ignores_is_in_the_old_code_too(shop):
    files = {
        ".gitignore": "_version.py\n",
        "_version.py": "",
        "shop.py": "import _version\nX = 1\n",
    }
    shop.write({**files, **case("assert shop.X")}).commit().type("/fix it")
    shop.git("add", "--force", "_version.py")
    assert "No test fails on the old code" in shop.append("shop.py", "Z = 0\n").fails()
    shop.replace("shop.py", "X = 1", "X = 2").write(case("assert shop.X == 2"))
    assert "fails on the old code and passes" in shop.kit("check")


@pytest.mark.parametrize("command", ["pytest", "make -s && pytest"])
def test_old_code_runs_with_the_generated_source_that_it_had(shop, command):
    files = {".gitignore": "calc.py\n", "Makefile": "calc.py: calc.in\n\tcp calc.in calc.py\n"}
    shop.write({**files, "calc.in": "X = 1\n", "calc.py": "X = 1\n"})
    shop.policy(test_command=command).commit().type("/fix it")
    shop.write({"calc.in": "X = 2\n", "calc.py": "X = 2\n"})
    shop.write(case("import calc; assert calc.X == 2"))
    assert "fails on the old code and passes" in shop.kit("check")


def test_a_removed_test_is_reported(shop):
    shop.write({"test_shop.py": "def test_a():\n    compile('1', 'a', 'eval')\n"}).commit()
    shop.type("/fix the total")
    (shop / "test_shop.py").unlink()
    said = shop.write({"shop.py": "X = 2\n", **case("assert shop.X == 2")}).kit("check")
    assert "Look at this. test_shop.py::test_a was removed" in said


def test_a_new_import_makes_no_proof_of_an_old_test_or_an_empty_one(shop):
    shop.write(case("assert shop.X", "old")).type("/feature add Y")
    for name in ("old", "empty", "new"):
        shop.kit("note", "criterion", name, f"test_new.py::test_{name}")
    shop.kit("check")
    shop.append("shop.py", "Y = 2\n").append(
        "test_new.py",
        "from shop import Y\ndef test_empty():\n    'To do.'\ndef test_new():\n    assert Y == 2\n",
    )
    said = shop.fails()
    assert '"old"' in said and '"empty"' in said and '"new"' not in said
    assert "test_new.py::test_new has to prove: new" in shop.review()


def test_a_benchmarks_input_is_locked_and_a_workbench_is_not(shop):
    shop.write({"rows.txt": "1\n2\n", "workbench.py": ""}).type("/perf it")
    shop.kit("note", "benchmark", "cat rows.txt")
    shop.approve()
    said = shop.write({"rows.txt": "1\n", "workbench.py": "X = 1\n"}).fails()
    assert "locked, and rows.txt changed" in said


def test_ship_searches_pushed_commits_and_claims_no_checks_that_never_ran(shop, scratch):
    remote = scratch("remote")
    remote.git("init", "-q", "--bare")
    shop.append("CLAUDE.md", "- Checks: none found\n").commit()
    shop.git("remote", "add", "origin", remote)
    shop.git("checkout", "-qb", "work")
    shop.write({"keys.py": "KEY = 'AK" + "IAZ7Q2M4N8P3R5T6VW'\n"}).commit()
    shop.git("push", "-q", "origin", "main", "work")
    shop.type("/ship")
    assert "keys.py:1" in shop.fails()
    shop.git("reset", "-q", "--hard", "main")
    parts = (f"## {name}\nOne small change here.\n" for name in ("Summary", "Rollout", "Rollback"))
    assert "checks pass: unverified" in shop.write({"PR.md": "".join(parts)}).kit("check")


@pytest.mark.parametrize(
    ("typed", "report", "shown"),
    [
        ("", "1. BLOCKER: shop.py:1 wrong\nVERDICT: block", "BLOCKER (correctness) shop.py:1"),
        ("", "It loses orders.\nVERDICT: block", "It loses orders."),
        ("README.md", "Hard to say.\nVERDICT: pass", "Residual risk: unverified"),
    ],
)
def test_a_report_in_another_form_is_no_clean_bill(shop, typed, report, shown):
    shop.type(f"/critique {typed}")
    shop.review(report)
    assert shown in shop.stop().shown


def test_the_loop_takes_over_no_playbook_and_leaves_no_permission_behind(shop):
    shop.append("PLAN.md", "- [ ] More\n").type("/fix it")
    assert "Another workflow" in shop.kit("loop", "--client", "true", status=1)
    shop.type("/step abandon")
    assert "none of the kit's hooks" in shop.kit("loop", "--client", "true", status=1)
    assert shop.offer("git commit -m more").verdict != "allow"


def test_undoing_an_experiment_leaves_what_the_person_staged(shop, scratch):
    client = stub_client(
        scratch,
        "echo 'X = 2' > shop.py; touch new.py; git add new.py; git commit -qm try shop.py new.py",
    )
    shop.write({"draft.md": "Mine.\n"}).git("add", "draft.md")
    shop.kit("loop", "--client", client, "--benchmark", "true", "--passes", "1", status=1)
    assert shop.read("shop.py") == "X = 1\n" and shop.git("status", "--porcelain") == "A  draft.md"


def test_an_attempt_is_one_commit_even_if_the_client_commits(shop, scratch):
    shop.append("PLAN.md", "- [ ] More\n  - Tests: test_more.py\n  - Paths: shop.py\n").commit()
    client = stub_client(scratch, "echo 'X = 2' > shop.py; git commit -qam try")
    shop.kit("loop", "--client", client, "--attempts", "2", status=1)
    branch = shop.git("branch", "--list", "attempt-*-1", "--format=%(refname)")
    assert shop.git("rev-list", "--count", f"HEAD..{branch}") == "1"


def test_an_interrupted_loop_says_so_and_takes_its_permission_back(shop, scratch):
    client = stub_client(scratch, 'kill -INT "$LOOP"; sleep 60')
    shop.append("PLAN.md", "- [ ] More\n")
    start = f"LOOP=$$ exec python3 .claude/hooks/kit.py loop --client '{client}'"
    # A suite that was started in the background passes on "ignore interrupts".
    done = shop.run("env", "--default-signal=INT", "sh", "-c", start)
    assert "interrupted" in done.stdout and not done.stderr
    assert shop.offer("git commit -m more").verdict != "allow"


def test_a_client_that_cannot_start_is_named_and_leaves_no_workflow(shop, scratch):
    client = stub_client(scratch, "echo 'Invalid API key'; exit 1")
    said = shop.append("PLAN.md", "- [ ] More\n").kit("loop", "--client", client, status=1)
    assert "Invalid API key" in said and "no progress" not in said
    assert shop.status()["workflow"] is None


def test_a_critique_takes_plain_words_and_shows_a_score_off_the_scale(shop):
    shop.write({"lib/cart.py": "X = 1\n"}).commit()
    assert "Start 1 " in shop.type("/critique all the error handling in cart.py").told
    told = shop.review()
    assert "the error handling" in told and "Review lib/cart.py" in told
    shop.stop()
    shop.type("/critique README.md")
    shop.review("CONCERN: L=2 I=2 answered=0% name\nCONCERN: L=9 I=10 cost\nVERDICT: pass")
    shown = shop.stop().shown
    assert "L=9 I=10 cost" in shown and "at least 4" in shown


@pytest.mark.parametrize("is_typed_command", [True, False])
def test_the_reviewer_hears_which_preview_was_chosen(shop, is_typed_command):
    preview = shop.path.with_name("options.html")
    preview.write_text("<p>A or B</p>")
    shop.type("/feature ui a basket")
    shop.kit("note", "preview", preview)
    shop.kit("check")
    shop.stop()
    if is_typed_command:
        shop.type("/step B, with the total on top")
    else:
        shop.fire("UserPromptSubmit", prompt="B, with the total on top")
    shop.approve()
    told = shop.append("shop.py", "Y = 2\n").review()
    assert "options.html" in told and "B, with the total on top" in told


def test_onboarding_waits_for_no_server(shop):
    facts = ("Ship", "Conventions", "Owners", "Change goes in")
    shop.append("CLAUDE.md", "".join(f"- {name}: none found\n" for name in facts))
    shop.append("CLAUDE.md", "- Run: `./go`\n").type("/onboard")
    assert "(keeps running)" in shop.fails()
    said = shop.replace("CLAUDE.md", "`./go`", "`./go` (keeps running)").kit("check")
    assert "was not seen to succeed" in said


def test_in_auto_mode_the_verdict_is_read_from_the_handback(shop):
    shop.write({".claude/kit/workflows/look.md": "## Look\n- gates: reviewed\nLook.\n"})
    shop.commit().type("/look")
    agent = {"agent_type": "reviewer", "agent_id": "a1", "permission_mode": "auto"}
    shop.append("shop.py", "Y = 2\n").fire("SubagentStart", **agent)
    handback = call("SubagentHandback", message="BLOCKER: shop.py:2 wrong\nVERDICT: block")
    assert not shop.fire("PreToolUse", **handback, **agent).verdict
    shop.fire("SubagentStop", last_assistant_message="I have reported.", **agent)
    assert "shop.py:2 wrong" in shop.fails()


def test_a_guard_that_breaks_lets_no_write_through_where_asking_is_a_yes(shop):
    shop.prepend_to_module("evaluate.py", "raise RuntimeError")
    assert shop.offer_write("shop.py").verdict == "ask"
    assert shop.offer_write("shop.py", permission_mode="bypassPermissions").verdict == "deny"
    shop.write({BUNDLE: ""})
    assert shop.offer_write("shop.py", permission_mode="bypassPermissions").verdict == "deny"
