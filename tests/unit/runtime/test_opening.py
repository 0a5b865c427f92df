"""The demo time and the modes as people type them, and the request that goes with them."""

import random
import time

import pytest

from agent_kit.build_day import clock, opening
from agent_kit.errors import KitError
from support.day import MORNING

# It is 09:00 on Friday the 15th.
TIMES = {
    "demo 16:30": "15 16:30",
    "Demo at 4.30 P.M.,": "15 16:30",
    "demo 4:30": "15 16:30",
    "demo 4:30 PM": "15 16:30",
    "demo 4 pm": "15 16:00",
    "demo 16:30h": "15 16:30",
    "demo 16h": "15 16:00",
    "demo at 4 o'clock": "15 16:00",
    "demo noon": "15 12:00",
    "demo 08:00": "16 08:00",
    "demo 14:00 tomorrow": "16 14:00",
    "demo tomorrow at 2": "16 14:00",
    "demo tomorrow 10:00": "16 10:00",
    "demo Monday 9:30am": "18 09:30",
    "demo 14:00 on Monday.": "18 14:00",
    "4:30pm:": "15 16:30",
    "in 3h": "15 12:00",
    "in 90 minutes": "15 10:30",
    "in 2h30": "15 11:30",
    "in .5h": "15 09:30",
    "in 1/2 h": "15 09:30",
    "in an hour and a half": "15 10:30",
    "in 2 hours and 30 minutes": "15 11:30",
    "demo in 2 hours 15 min": "15 11:15",
}
REQUESTS = [
    "In dark mode new users see nothing",
    "12 shops need a report",
    "5M users are waiting",
    "15 minute slots overlap",
    "30 more rows, 2,000 in all",
    "30 minutes of logs vanish",
    "Mode new users see is blank",
    "and then some",
    "Tomorrow we launch",
    "Monday orders are late",
    "today's totals are wrong",
    "new orders are late",
    "ship the  report\n\n  - as CSV, mode team by mode",
    "Our demo 3 crashed. Demo 4 did not",
    ".env is missing",
    "-5 degrees shows as 5",
    "Müller: طلب جديد",
    "am I right that totals are wrong",
    "Am I the only one",
    "PM wants a report",
    "pm said totals are wrong",
    "tomorrow is too late for refunds",
]


@pytest.fixture(autouse=True)
def morning(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: MORNING)


def read(typed):
    parsed = opening.read(typed)
    when = time.strftime("%d %H:%M", time.localtime(parsed.demo_at)) if parsed.demo_at else None
    return when, parsed.request, parsed.modes


@pytest.mark.parametrize(("typed", "when"), TIMES.items())
def test_a_time_takes_no_word_of_the_request(typed, when):
    for request in ["", *REQUESTS]:
        assert read(f"{typed} {request}".strip()) == (when, request, [])


def test_settings_in_any_order_leave_any_request_as_it_was():
    chance = random.Random(17)
    modes = {"": [], "mode team": ["team"], "modes: new and ship,": ["new", "ship"]}
    for _ in range(1000):
        typed_time = chance.choice(list(TIMES))
        typed_modes = chance.choice(list(modes))
        settings = chance.sample([typed_time, typed_modes], 2)
        request = chance.choice([" ", ". ", "\n"]).join(chance.sample(REQUESTS, 3))
        typed = " ".join(part for part in [*settings, request] if part)
        assert read(typed) == (TIMES[typed_time], request, modes[typed_modes]), typed


@pytest.mark.parametrize(
    ("typed", "when", "request_"),
    [
        ("4:30pm", "15 16:30", ""),
        ("14:00 tomorrow", "16 14:00", ""),
        ("demo 16", "15 16:00", ""),
        ("in 2h 30", "15 11:30", ""),
        ("demo 16:30 PM dashboards are slow", "15 16:30", "PM dashboards are slow"),
        ("demo 4:30 PM dashboards are slow", "15 16:30", "PM dashboards are slow"),
        ("demo 10:30 PM totals are wrong", "15 22:30", "PM totals are wrong"),
        ("demo 4 am I right", "15 16:00", "am I right"),
        ("demo 8:30 am I need totals", "16 08:30", "I need totals"),
        ("demo 8 am I'd like totals", "16 08:00", "I'd like totals"),
        ("demo 10:30 pm can you add totals", "15 22:30", "can you add totals"),
        ("demo 14:00 tomorrow we launch", "16 14:00", "tomorrow we launch"),
        ("demo 14:00 tomorrow, we launch", "16 14:00", "we launch"),
        ("demo 16:30 today I saw no totals", "15 16:30", "today I saw no totals"),
        ("Orders after 5pm are late. demo 12pm", "15 12:00", "Orders after 5pm are late."),
        ("In 2 hours it expires, demo 16:30", "15 16:30", "In 2 hours it expires"),
        ("in 3h Fix it. Demo at 5pm", "15 12:00", "Fix it. Demo at 5pm"),
    ],
)
def test_a_time_that_stands_apart(typed, when, request_):
    assert read(typed) == (when, request_, [])


@pytest.mark.parametrize(
    ("typed", "when"),
    [
        ("We need a demo at 3pm of the refunds", "15 15:00"),
        ("16:30 trains are late", "15 16:30"),
        ("4pm Totals for finance", "15 16:00"),
        ("3 teams need a report by 5pm", None),
        ("9am meetings clash", None),
        ("12.50 is charged twice", None),
        ("Noon deliveries are late", None),
        ("Demo 3 reports for 2", None),
        ("In 3 months we move", None),
    ],
)
def test_a_time_that_is_part_of_a_sentence_stays_in_it(typed, when):
    assert read(typed) == (when, typed, [])


def test_any_words_are_read_or_refused_and_the_request_is_one_stretch_of_them():
    chance = random.Random(17)
    words = " ".join([*TIMES, *REQUESTS, "mode a half two ½ 1/2 0 99999 h m midnight tonight"])
    for _ in range(5000):
        start = chance.choice(["", "demo ", "in "])
        typed = start + " ".join(chance.choices(words.split(), k=chance.randint(1, 6)))
        try:
            assert opening.read(typed).request in typed
        except KitError as error:
            assert "is not a time" in str(error)


@pytest.mark.parametrize("typed", ["demo 25:00", "demo 4:75", "demo 16pm", "in 0h", "08:00 today"])
def test_an_impossible_time_is_named(typed):
    with pytest.raises(KitError, match="is not a time"):
        opening.read(typed)


def test_the_day_keeps_the_request_as_typed(kit):
    kit.type("/step demo 16:30 In dark mode new users see nothing")
    assert kit.running().request == "In dark mode new users see nothing"
    assert "> In dark mode new users see nothing" in kit.read("PROMPT.md")
    assert "Nothing is approved yet" in kit.type("/step dark mode ship").told
    assert "It ends with a pull request." in kit.type("/step mode ship").shown
