import pytest

from support.day import Day


@pytest.fixture
def shop(project):
    project.write({"shop.py": "X = 1\n", "test_shop.py": "def test_a():\n    assert 1\n"}).commit()
    return Day(project.path, project.env).at_minute(0)


@pytest.mark.parametrize("name", ["fix", "feature", "refactor", "perf", "harden", "ship"])
def test_each_command_starts_its_workflow_for_every_worktree_and_ends_with_a_report(shop, name):
    assert len(shop.type(f"/{name} {'the total ' * 500}").told) <= 2000
    shop.git("worktree", "add", "-q", "../other")
    assert f'"workflow": "{name}"' in shop.kit("status", "--json", cwd="../other")
    assert "not yet" in shop.fails() and not shop.stop("No closing lines.").verdict
    assert "still running" in shop.type("/onboard").shown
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


def test_ci_is_followed_through_the_teams_own_tool(shop, scratch):
    tools = scratch("bin").write({"gh": '#!/bin/sh\necho "$@"; exit 1\n'})
    (tools / "gh").chmod(0o755)
    shop.env["PATH"] = f"{tools}:{shop.env['PATH']}"
    assert shop.kit("ci", status=1).startswith("pr checks --watch")


def test_the_loop_stops_where_a_person_must_decide_and_needs_a_clean_start(shop):
    shop.append("PLAN.md", "- [ ] More\n").append("shop.py", "# mine\n")
    assert "Commit these first" in shop.kit("loop", "--client", "true", status=1)
    assert shop.offer("python3 .claude/hooks/kit.py loop").verdict == "ask"
    shop.type("/step in 3h Count the orders please")
    shop.kit("check")
    assert "a person has to decide: the demo time" in shop.kit("loop", "--client", "true", status=1)
