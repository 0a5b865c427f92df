"""The board, in a real browser."""

import os
import re
import shutil
import struct

import pytest

from support.day import Day

NASTY = "<img src=x onerror=document.title='taken'> </style></script> & co"


def browse(day, *options):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    quiet = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-sync"
    quiet += " --disable-component-update --disable-quic" + (
        " --no-sandbox" if os.geteuid() == 0 else ""
    )
    page = "file://" + day.kit("board").strip()
    return day.run(
        "chromium", *quiet.split(), f"--user-data-dir={day}/../browser", *options, page
    ).stdout


def test_the_board_follows_the_day_by_itself(walked):
    day = walked("second")
    page = day.kit("board").strip()
    day.kit("lane", "open", "3")
    day.type("/step cut 4")
    text = re.sub(r"(<[^>]*>)+", "|", day.read(page))
    for shown in (
        "|Finance needs to see",
        "|2h55|",
        "|2 of 4|",
        "|Lanes|Show amounts as money (builder)|",
        "|Cut|Export",
    ):
        assert shown in text
    assert '<li class="pass">a paid order is not a refund' in day.read(page)
    assert not re.search(r"https?:|src=|href=|url\(|@import", day.read(page))
    assert "board" not in day.git("status", "--porcelain", "-uall")


def test_users_text_stays_text_and_the_clock_runs_in_the_browser(project):
    day = Day(project.path, project.env)
    del day.env["AGENT_STARTER_CLOCK"]
    day.append("PLAN.md", f"- [ ] 1. {NASTY}\n").type(f"/step in 3h {NASTY}")
    dom = browse(day, "--dump-dom")
    assert dom.count("&lt;img src=x") == 2 and "<img" not in dom and "<title>Preflight" in dom
    assert re.search(r'data-ends="\d+">(3h00|2h59)<', dom)


def test_light_and_dark_both_render(walked):
    day = walked("second")
    pictures = []
    for scheme in (0, 1):
        browse(
            day,
            "--window-size=1280,720",
            f"--blink-settings=preferredColorScheme={scheme}",
            f"--screenshot={day}/../shot.png",
        )
        pictures.append((day / "../shot.png").read_bytes())
    assert pictures[0] != pictures[1] and struct.unpack(">I", pictures[0][16:20]) == (1280,)
