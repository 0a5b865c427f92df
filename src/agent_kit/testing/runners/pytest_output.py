"""What pytest prints with -v or -rA."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Status

_STATUSES: dict[str, Status] = {
    "PASSED": "passed",
    "XPASS": "passed",
    "FAILED": "failed",
    "ERROR": "failed",
    "SKIPPED": "skipped",
    "XFAIL": "skipped",
}
_TOTAL_WORDS = {"xpassed": "XPASS", "xfailed": "XFAIL", "errors": "ERROR"}
_OUTCOME = "|".join(_STATUSES)
_VERBOSE_LINE = (
    rf"(?m)^(?P<id>\S+::\S.*?)(?: <- \S+)? (?P<outcome>{_OUTCOME})(?: \(.*\))? *(?:\[ *\d+%\])?$"
)
_SUMMARY_LINE = rf"(?m)^(?P<outcome>{_OUTCOME}) (?P<id>[^\s\[]+(?:\[.*?\](?= - |$))?)(?: - .*)?$"
_TOTALS = r"(?m)^(?:=+ )?(\d+ \w+(?:, \d+ \w+)*) in [\d.]+s\b"
_LEFT_TESTS_OUT = r"(?m)^(?:!+ |run-last-failure:|stepwise:|testmon:)"


class PrintedTest:
    def __init__(self, node_id: str, status: Status, trace: str) -> None:
        self.node_id = node_id
        self.status: Status = status
        self.trace = trace


def read(output: str) -> list[PrintedTest] | None:
    """Return the tests, or None unless all are named and each failure has its trace."""
    totals = re.findall(_TOTALS, output)
    if len(totals) != 1 or re.search(_LEFT_TESTS_OUT, output):
        return None
    listing = re.split(r"(?m)^=+ (?:FAILURES|ERRORS|PASSES) =+$", output)[0]
    summary = output.partition(" short test summary info ")[2]
    lines = [*re.finditer(_VERBOSE_LINE, listing), *re.finditer(_SUMMARY_LINE, summary)]
    outcomes = {line["id"]: line["outcome"] for line in lines}
    expected = []
    for count, word in re.findall(r"(\d+) (\w+)", totals[0]):
        outcome = _TOTAL_WORDS.get(word, word.upper())
        if outcome in _STATUSES:
            expected += [outcome] * int(count)
    if sorted(expected) != sorted(outcomes.values()):
        return None

    tests = []
    for node_id, outcome in outcomes.items():
        test = PrintedTest(node_id, _STATUSES[outcome], "")
        if test.status == "failed":
            test.trace = _trace_of(node_id, output)
            if not test.trace:
                return None
        tests.append(test)
    return tests


def _trace_of(node_id: str, output: str) -> str:
    """Return a failure's trace, or nothing if its heading could also be another test's."""
    name, bracket, parameters = (node_id.partition("::")[2] or node_id).partition("[")
    title = re.escape(name.replace("::", ".") + bracket + parameters)
    heading = rf"^_+ (?:ERROR (?:at \w+ of|collecting) |\[doctest\] )?{title} _+\n"
    traces = re.findall(rf"(?ms){heading}(.*?)^(?:_{{3,}} [^_]|={{3,}} |-+ Captured )", output)
    if len(traces) != 1:
        return ""
    return str(traces[0])
