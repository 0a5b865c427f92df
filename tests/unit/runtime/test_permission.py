"""The commands that a running workflow lets through with no prompt. None is run."""

import pytest

ROUTINE = [
    "KIT note tried 'the (cache) is <stale>; or not'",
    "KIT note tried one && KIT check",
]
ONCE_ALLOWED = [
    "git add -A && git commit -m 'One; two'",
    "git commit -m 'Add totals (#12)\n\nThey cost $5.'",
    "git commit -m \"$(cat <<'EOF'\nAdd `total` (#12)\n\nIt costs $5.\nEOF\n)\"",
    "git commit -F - <<'EOF'\nAdd totals\nEOF",
    "make test",
    "make test 2>&1 | tail -20",
    "KIT lane merge 2",
]
NEVER = [
    "{} <(touch marker)",
    "{} >(touch marker)",
    "{} =(touch marker)",
    "{} x=(New-Item marker)",
    "{} (touch marker)",
    "{} $(touch marker)",
    "{} `touch marker`",
    "{} > marker",
    "{} < marker",
    "{} <<< marker",
    "{}; touch marker",
    "{} & touch marker",
    "{} &",
    "{} | sh",
    "{} || touch marker",
    "{} && touch marker",
    "{}\ntouch marker",
    "({})",
    "GIT_EDITOR=./marker {}",
    "{} 'unclosed",
    '{} "$(cat <<EOF\n$(touch marker)\nEOF\n)"',
    "{} \"$(cat <<'EOF'\nOne\nEOF\ntouch marker\nEOF\n)\"",
    "{} | tee marker",
]


@pytest.fixture
def verdict(kit):
    kit.write({".claude/guard.json": '{"test_command": "make test"}'}).type("/fix it")

    def verdict(command):
        return kit.offer(command.replace("KIT", kit.kit_py())).verdict

    return verdict


def test_notes_and_checks_are_routine_and_the_rest_once_the_person_allows_it(kit, verdict):
    assert {verdict(command) for command in ROUTINE} == {"allow"}
    assert {verdict(command) for command in ONCE_ALLOWED} == {""}
    kit.type("/step allow")
    assert {verdict(command) for command in ROUTINE + ONCE_ALLOWED} == {"allow"}
    assert verdict("make test deploy") == verdict("make test-and-deploy") == ""


@pytest.mark.parametrize("form", NEVER)
def test_no_other_command_rides_along(kit, verdict, form):
    kit.type("/step allow")
    for command in ("KIT note tried x", "KIT check", "git add .", "make test"):
        assert verdict(form.format(command)) != "allow"


@pytest.mark.parametrize(
    ("command", "is_routine"),
    [
        ("pytest -q", True),
        ("python3 -m pytest tests/test_a.py::test_b -x", True),
        ("pytest --basetemp=/elsewhere", False),
        ("pytest ../elsewhere", False),
        ("cd .. && pytest", False),
        ("CI=1 pytest", True),
        ("git --no-pager log --oneline -5", True),
        ("pytest --pastebin=all", False),
        ("git commit --amend -m x", False),
        ("git add -Af", False),
        ("PGHOST=live pytest", False),
        ("./mvnw test deploy", False),
        ("python3 tests/anything.py", False),
    ],
)
def test_a_test_run_is_known_by_what_it_does(kit, verdict, command, is_routine):
    kit.policy(test_command="python3 -m pytest").type("/step allow")
    assert (verdict(command) == "allow") == is_routine
