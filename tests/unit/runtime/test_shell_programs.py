"""The table of programs."""

from agent_kit.shell.programs import PROGRAMS, load_handler


def test_every_handler_exists():
    for row in PROGRAMS.values():
        if row.handler:
            assert callable(load_handler(row.handler))


def test_no_program_has_two_rows():
    names = " ".join(PROGRAMS).split()
    assert len(names) == len(set(names))
