"""kit.py runs the bundle: from a cache when it can, with tracebacks that lead to the source."""

import os
import re
import shutil

import pytest

from support import ROOT
from support.wired import BUNDLE, SILENT

CACHE = ".claude/hooks/agent_kit/__pycache__"


def assert_guard_works(project):
    assert project.offer("rm data/orders.csv").verdict == "deny"
    assert project.offer("git push --force").verdict == "deny"  # by a bundled pack
    assert project.offer("ls") == SILENT


def test_a_traceback_gives_the_sources_file_and_line(project):
    reply = project.fire("PreToolUse", tool_name="Write", tool_input={"file_path": 7})
    log = project.read(re.search(r"the traceback is in (.+?)\)", reply.shown)[1])
    frames = re.findall(r'File "(agent_kit/.+)", line (\d+), in .*\n +(.+)', log)
    assert len(frames) > 2
    for file, number, code in frames:
        source = (ROOT / "src" / file).read_text(encoding="utf-8").splitlines()
        assert source[int(number) - 1].strip() == code


def test_a_module_that_cannot_load_is_logged_too(project):
    reply = project.prepend_to_module("events.py", "1 / 0").offer_write("a.py")
    assert reply.verdict == "ask" and "errors.log" in reply.shown
    assert 'File "agent_kit/events.py", line 1' in project.read(".git/agent-starter/errors.log")


def test_the_cache_is_built_as_needed_and_then_the_bundle_is_not_read(project):
    shutil.rmtree(project / CACHE)
    assert_guard_works(project)
    status = (project / BUNDLE).stat()
    project.write({BUNDLE: b"?" * status.st_size})
    os.utime(project / BUNDLE, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_guard_works(project)
    assert project.git("ls-files", "--others", "--exclude-standard") == ""


def test_a_change_to_the_bundle_is_used_at_once_even_at_the_same_size(project):
    assert "Read it freely" in project.offer_write("data/x").reason
    project.replace(BUNDLE, "Read it freely", "Read it gladly")
    assert "Read it gladly" in project.offer_write("data/x").reason


@pytest.mark.parametrize("rubbish", [b"", b"\0\1", b"N", b"{0"])
def test_a_damaged_cache_is_rebuilt(project, rubbish):
    for file in (project / CACHE).iterdir():
        file.write_bytes(rubbish)
    assert_guard_works(project)


def test_it_works_where_no_cache_can_be_written(project):
    shutil.rmtree(project / CACHE)
    assert_guard_works(project.write({CACHE: "root may write anywhere, but not below a file"}))


def test_it_works_as_windows_checks_it_out(project):
    project.write({BUNDLE: "\ufeff" + project.read(BUNDLE).replace("\n", "\r\n")})
    assert_guard_works(project)
    pack = (ROOT / "src/agent_kit/builtin/packs/web.json").read_text(encoding="utf-8")
    assert project.kit("builtin", "web") == pack


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace("\n==> ", "\n<<<<<<< HEAD\n==> ", 1), "update heals them"),
        (lambda text: text[: len(text) // 10], "doctor"),
        (lambda text: "", "doctor"),
    ],
)
def test_a_broken_bundle_stops_writes_and_says_so(project, damage, cause):
    reply = project.write({BUNDLE: damage(project.read(BUNDLE))}).offer_write("a.py")
    assert reply.verdict == "ask" and cause in reply.shown
    assert not project.fire("UserPromptSubmit").verdict
    assert "back from git" in project.kit("status", status=1)
