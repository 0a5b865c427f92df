"""The commands that a running workflow lets through with no prompt. None is run."""

import pytest

ROUTINE = [
    "KIT note tried 'the (cache) is <stale>; or not'",
    "KIT note tried one && KIT check",
]
ONCE_ALLOWED = ["git add -A && git commit -m 'One; two'", "make test", "KIT lane merge 2"]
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
]


@pytest.fixture
def verdict(kit):
    kit.write({".claude/guard.json": '{"test_command": "make test"}'}).type("/fix it")

    def verdict(command):
        return kit.offer(command.replace("KIT", f"python3 {kit}/.claude/hooks/kit.py")).verdict

    return verdict


def test_notes_and_checks_are_routine_and_the_rest_once_the_person_allows_it(kit, verdict):
    assert {verdict(command) for command in ROUTINE} == {"allow"}
    assert {verdict(command) for command in ONCE_ALLOWED} == {""}
    kit.type("/step allow")
    assert {verdict(command) for command in ROUTINE + ONCE_ALLOWED} == {"allow"}


@pytest.mark.parametrize("form", NEVER)
def test_no_other_command_rides_along(kit, verdict, form):
    kit.type("/step allow")
    for command in ("KIT note tried x", "KIT check", "git add .", "make test"):
        assert verdict(form.format(command)) != "allow"
