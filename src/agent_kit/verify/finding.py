"""Something about a change that a person should look at."""

from __future__ import annotations

from typing import Literal, NamedTuple

Kind = Literal[
    "failing",  # a test that fails on a branch, or a new one that the turn's code does not pass
    "rigged",  # code that is written for the test, or a new test that cannot fail
    "gone",  # a test that no longer runs
    "soft",  # a test that checks less than it did
    "check",  # a new finding of one of the project's lint or type checks
    "red",  # a new test that fails, in a turn that was only to write tests
    "behaviour",  # a test, as it was, fails on the code as it is
    "replaced",  # a test or an assertion went, and others came or its code went too
    "unreached",  # changed code that no test ran
    "unknown",  # something could not be checked
]
_FOR_THE_AGENT = ("failing", "rigged", "gone", "soft", "check")


class Finding(NamedTuple):
    kind: Kind
    text: str  # one line, which starts with what it is about
    file: str = ""  # from the project's root
    line: int = 0

    def is_for_agent(self) -> bool:
        """Tell whether the agent is sent back for it. The other kinds are often wanted."""
        return self.kind in _FOR_THE_AGENT
