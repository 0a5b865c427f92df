"""The built-in files, and a project's own that are used instead."""

import pytest

from agent_kit import builtin
from agent_kit.commands import run
from support import ROOT

FOLDER = ROOT / "src/agent_kit/builtin"


def test_every_built_in_file_is_listed():
    files = [path for path in FOLDER.rglob("*.*") if path.suffix not in (".py", ".pyc")]
    assert sorted(path.relative_to(FOLDER).as_posix() for path in files) == list(builtin.NAMES)


@pytest.mark.parametrize(
    "name", ["packs/web.json", "web", "Packs\\Web", ".claude/kit/packs/web.json"]
)
def test_a_built_in_is_printed_exactly_even_beside_a_projects_own(kit, capsysbinary, name):
    kit.write({".claude/kit/packs/web.json": ""})
    assert run(["builtin", name]) == 0
    assert capsysbinary.readouterr().out == (FOLDER / "packs/web.json").read_bytes()


def test_the_list_marks_a_projects_own_and_a_wrong_name_gets_the_choices(kit):
    listing = kit.write({".claude/kit/stacks.json": "[]"}).kit("builtin")
    assert "stacks.json  (yours is used instead)\n" in listing and "board.css\n" in listing
    assert "lenses/tests.md or packs/tests.json" in kit.kit("builtin", "tests", status=1)
    assert "They are: board.css" in kit.kit("builtin", "../project.py", status=1)


def test_a_projects_lens_replaces_the_built_in_and_its_others_are_added(kit):
    kit.write({".claude/kit/lenses/security.md": "\ufeffMind the keys.\r\n"})
    kit.write({".claude/kit/lenses/tone.md": "Mind the tone."})
    assert "Start 6 `reviewer`" in kit.type("/critique all").told
    briefs = [kit.fire("SubagentStart", agent_type="reviewer", agent_id=n).told for n in "abcdef"]
    lenses = [brief.splitlines()[1] for brief in briefs]
    assert "Mind the keys." in lenses and "Mind the tone." in lenses
    assert builtin.original("lenses/correctness.md").splitlines()[0] in lenses


def test_a_projects_style_is_used_on_the_board(kit):
    assert builtin.original("board.css") in kit.read(kit.kit("board").strip())
    page = kit.read(kit.write({".claude/kit/board.css": "b{color:red}"}).kit("board").strip())
    assert "<style>b{color:red}</style>" in page
