"""The board, in a real browser, and what the room reads over a whole day."""

import json
import os
import re
import shutil
import time

import pytest

from agent_kit.workflow.gates.registry import GATES
from support import refunds, room
from support.browser import Browser
from support.day import MORNING, STAGES, Day
from support.in_process import InProcess
from support.wired import call

NASTY = "<img src=x onerror=document.title='taken'> </style></script> & co"
SCREENS = [(1280, 720), (1920, 1080), (1024, 768)]
# The text of each matching element that is wholly on the screen, and not clipped by its box.
IN_VIEW = """[...document.querySelectorAll(%s)].filter((element) => {
  const box = (element.closest(".fit") || document.body).getBoundingClientRect();
  const it = element.getBoundingClientRect();
  return it.height > 0 && it.left >= box.left - 1 && it.right <= box.right + 1
    && it.bottom <= Math.min(box.bottom + 1, innerHeight);
}).map((element) => element.textContent)"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    tab = Browser(tmp_path_factory.mktemp("profile"))
    yield tab
    tab.close()


@pytest.fixture
def kit(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return InProcess(tmp_path.resolve() / "shop", monkeypatch)


def show(browser, kit, *options):
    return browser.open(kit.kit("board").strip(), *options)


def in_view(browser, selector):
    return browser.evaluate(IN_VIEW % json.dumps(selector))


def colour(browser, selector):
    """Name the strongest channel, which for amber is red too."""
    css = browser.evaluate(f"getComputedStyle(document.querySelector('{selector}')).color")
    red, green, blue = map(int, re.findall(r"\d+", css))
    return max({"red": red, "green": green, "blue": blue}.items(), key=lambda pair: pair[1])[0]


@pytest.mark.parametrize("screen", SCREENS, ids=str)
def test_a_long_plan_has_the_open_step_and_every_failure_in_view(browser, kit, screen):
    show(browser, room.building(kit), screen)
    assert in_view(browser, ".building h3 span") == [room.TITLES[8]]
    assert len(in_view(browser, "li.fail")) == 6 * 3 + 1
    assert len(in_view(browser, "article h3")) == 14
    assert browser.evaluate("document.documentElement.scrollHeight <= innerHeight")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_only_what_is_proven_is_green(browser, kit, scheme):
    show(browser, room.finished(kit), SCREENS[0], scheme)
    assert colour(browser, ".done small") == "green"
    for selector in ("li.fail", ".broken small", ".overridden small", ".scores .fail"):
        assert colour(browser, selector) == "red"
    assert "3 of 5 held-back examples pass" in in_view(browser, ".scores p")
    ink = browser.evaluate("getComputedStyle(document.body).color")
    assert (int(re.findall(r"\d+", ink)[0]) > 128) == (scheme == "dark")


def test_a_card_too_long_for_the_screen_is_shown_a_page_at_a_time(browser, kit):
    rows = "".join(f'("ticket {number}", "free", {number}),' for number in range(150))
    room.at_the_answers(kit).replace("tests/test_1.py", '("Refund', rows + '("Refund').kit("check")
    show(browser, kit)
    label = browser.evaluate("document.querySelector('.card').dataset.page")
    seen = set()
    for _ in range(int(label.split()[-1])):
        seen.update(in_view(browser, ".card p"))
        browser.evaluate("shownAt -= PAGE_MS; turnPages()")
    lines = {line.strip() for line in kit.running().approvals.pending["card"][1:]}
    assert seen == lines and len(lines) > 150


def test_text_is_shown_as_typed(browser, kit):
    show(browser, room.building(kit, f"{room.ARABIC}\n{NASTY}"))
    assert in_view(browser, "h1") == [f"{room.ARABIC}\n{NASTY}"]
    first, last = browser.evaluate("""(() => {
      const text = document.querySelector("h1").firstChild;
      return [0, text.data.indexOf("Müller")].map((index) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + 1);
        return range.getBoundingClientRect().left;
      });
    })()""")
    assert first > 640 > last
    assert browser.evaluate("[document.images.length, document.title]") == [0, "Build | Build day"]


def test_between_writes_the_clock_and_the_pace_agree_with_status(browser, kit, monkeypatch):
    room.building(kit, done=2)
    with monkeypatch.context() as real_clock:
        real_clock.delenv("AGENT_STARTER_CLOCK")
        real_clock.setattr(time, "time", lambda: MORNING + 66 * 60)
        path = kit.kit("board").strip()
    browser.open(path)
    paces = set()
    for minute in range(66, 300, 3):
        browser.evaluate(f"Date.now = () => {1000 * (MORNING + 60 * minute)}; moveClock()")
        left, caption, pace = in_view(browser, ".clock > *")
        ending = "over" if caption == "over time" else "left"
        line = kit.at_minute(minute).kit("status").splitlines()[0]
        assert line.endswith(f"| {left} {ending} | {pace}")
        paces.add(re.sub(r".* behind", "behind", pace))
    assert paces == {"on time", "behind", "behind, musts at risk"}


def test_the_tab_outlives_a_missing_file_and_takes_in_the_next_change(browser, kit):
    path = room.building(kit).kit("board").strip()
    browser.open(path)
    os.remove(path)
    browser.evaluate("unansweredPolls = 100; poll()")
    browser.wait_for("unansweredPolls > 101")  # so that one has failed, and another begun
    assert browser.evaluate("document.body.className") == "stale" and in_view(browser, "h1")
    kit.type(f"/step {NASTY}")
    browser.wait_for(f"document.body.innerText.includes({json.dumps(NASTY)})")
    assert browser.evaluate("[document.body.className, document.images.length]") == ["", 0]


def test_the_board_follows_the_day_and_its_lanes_by_itself(walked):
    day = walked("second")
    page = day.kit("board").strip()
    day.kit("lane", "open", "3")
    day.type("/step cut 4")
    text = room.text_of(day.read(page))
    for shown in ("|Finance needs", "|2h55|", "|2 of 4|", "money|being built alongside|", "|cut|"):
        assert shown in text
    assert '<li class="pass">a paid order is not a refund' in day.read(page)
    assert not re.search(r"https?:|src=|href=|url\(|@import", day.read(page))
    assert "board" not in day.git("status", "--porcelain", "-uall")

    day.git("worktree", "add", "-q", ".claude/worktrees/a")
    lane = Day(day / ".claude/worktrees/a", day.env)
    builder = {"agent_type": "builder", "agent_id": "a", "cwd": str(lane)}
    day.fire("SubagentStart", **builder)
    passing = '<li class="pass">cents are shown with two decimals'
    lane.write(refunds.MONEY).commit()
    day.kit("check", cwd=lane.path)
    day.fails()  # the main checkout knows nothing of the lane's work
    assert passing in day.read(page)
    for files, passes in (({"money.py": "money = repr\n"}, False), (refunds.MONEY, True)):
        lane.write(files)
        edit = call("Write", file_path=str(lane / "money.py"))
        day.fire("PostToolBatch", tool_calls=[edit], **builder)
        assert (passing in day.read(page)) == passes
    day.kit("lane", "drop", "3")
    assert passing not in day.read(page)


def test_over_a_whole_day_the_room_reads_none_of_the_kits_words(project):
    class Watched(Day):
        def stop(self, *arguments, **fields):
            reply = super().stop(*arguments, **fields)
            cards.append(reply.shown.removeprefix("agent-starter: "))
            look()
            return reply

    def look():
        boards.append(room.text_of(day.read(day.kit("board").strip())))

    cards = []
    boards = []
    day = Watched(project.path, project.env)
    for stage in STAGES[: STAGES.index("second") + 1]:
        day.reach(stage)
    day.write(refunds.RANKING).commit()
    for _ in range(3):
        day.fails()
    look()
    day.type("/step override we read it together")
    day.kit("check")
    day.build(refunds.MONEY)
    day.type("/change export is not needed")
    day.replace("PLAN.md", "[ ] 4.", "[-] 4.").approve()
    day.commit().kit("check")
    day.approve()
    day.write(refunds.PAPERS).commit().approve()
    look()
    assert "Finished" in boards[-1] and len(cards) >= 7
    gates = "|".join(name for name in GATES if "-" in name)
    kit_words = (
        rf"(?i)\b(?:{gates}|gates?|guard|checkout|artifact|preflight|red tests|thin slice)\b"
    )
    for text in cards + boards:
        assert not re.search(rf"{kit_words}|::|\bassert\b|(?-i:HEAD)|: reviewed", text), text
    for text in boards:
        assert not re.search(r"/step|kit\.py|\blanes?\b", text), text
