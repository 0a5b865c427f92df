"""The kit's names for things, put into words that a stakeholder would use."""

from __future__ import annotations

import re

from agent_kit.workflow.position import Position

_PHASES = {
    "Preflight": "Setting up",
    "Onboard": "Learning the code",
    "Capture and ask": "Scope",
    "Red tests": "Expected answers",
    "Red again": "New expected answers",
    "Thin slice": "First result",
    "Freeze": "Final checks",
}
_ESCAPE = r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))"
_TEST_ID = r"[^\s:]+\.\w+::[\w:]*\w(?:\[[^\]]*\])?"
_COMMAND = r"(?<![\w/])/(?:step|change|unlock|next)\b|kit\.py"


def phase_name(title: str) -> str:
    return _PHASES.get(title, title)


def describe_place(label: str) -> str:
    """Reword a label such as "Thin slice" or "Build, step 2"."""
    title, comma, rest = label.partition(",")
    return phase_name(title) + comma + rest


def describe_proof(position: Position, gate: str) -> str:
    """Return what a gate would show, in words that can follow "without"."""
    if gate in position.gates and position.gates[gate].proof:
        return position.gates[gate].proof
    return "one of the usual proofs"


def describe_override(position: Position, gate: str, place: str, reason: str) -> str:
    proof = describe_proof(position, gate)
    return f"Accepted without {proof}, in {describe_place(place)} ({reason})"


def check_name(test_id: str) -> str:
    """Return a test's name as a sentence, with its case in brackets."""
    function, case = _split_case(test_id)
    name = _as_sentence(function)
    if case:
        return f"{name} ({_unescape(case)})"
    return name


def check_names(test_ids: list[str]) -> dict[str, str]:
    """Name some tests. Among its fellows, a case's made-up label ("expected2") can be told."""
    names = {}
    counts: dict[str, int] = {}
    for test_id in test_ids:
        function, case = _split_case(test_id)
        index = counts.get(function, 0)
        counts[function] = index + 1
        if case:
            values = re.sub(rf"(?:^|-)[a-z_]+{index}(?=-|$)", "", case)
            if values != case:
                case = values.removeprefix("-") or f"case {index + 1}"
            names[test_id] = check_name(f"{function}[{case}]")
        else:
            names[test_id] = check_name(test_id)
    return names


def _split_case(test_id: str) -> tuple[str, str]:
    """Return a parametrised test's function and its case. Any other test has no case."""
    match = re.fullmatch(r"(?s)((?:.*?::)?[\w:.]+)\[(.*)\]", test_id)
    if not match:
        return test_id, ""
    return match[1], match[2]


def _as_sentence(function: str) -> str:
    name = function.rpartition("::")[2]
    if " " in name:
        return name
    name = re.split(r"\.(?=test)", name)[-1]
    name = re.sub(r"^[Tt]est_?(?=.)", "", name)
    if "_" in name:
        return name.replace("_", " ")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    if words == name:
        return name
    return words.lower()


def _unescape(case: str) -> str:
    """Undo pytest's escaping of whatever is not ASCII."""

    def character(match: re.Match[str]) -> str:
        code = int(match[1] or match[2] or match[3], 16)
        if code > 0x10FFFF or not chr(code).isprintable():
            return match[0]
        return chr(code)

    return re.sub(_ESCAPE, character, case)


def without_test_ids(message: str) -> str:
    return re.sub(_TEST_ID, lambda match: f'"{check_name(match[0])}"', message)


def without_commands(message: str) -> str:
    """Drop the clauses of one of the kit's messages that tell the driver what to type."""
    if not re.search(_COMMAND, message):
        return message
    message = re.sub(rf" \([^()]*(?:{_COMMAND})[^()]*\)", "", message)
    clauses = re.split(r"(?<=[.?;])\s+", message)
    kept = " ".join(clause for clause in clauses if not re.search(_COMMAND, clause))
    return re.sub(r";$", ".", kept)
