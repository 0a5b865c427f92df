"""Apply what follows a variable's name in ${ }."""

from __future__ import annotations

from agent_kit.shell import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

_MAX_MODIFIED = 1000  # the length of value at which ${name%suffix} is no longer worked out


def apply_modifier(value: str, modifier: str, state: State) -> str:
    """Work out ${name:-default}, ${name%suffix} and their kin."""
    if modifier.startswith((":-", ":=", ":?")):
        modifier = modifier[1:]
    operator = modifier[0]
    operand = modifier[1:]
    if operator == "?":
        return value
    if operator in "-=":
        return operand if value in ("", UNKNOWN) else value
    if len(value) >= _MAX_MODIFIED:
        return UNKNOWN

    is_greedy = operand.startswith(operator)  # as in ##, %% and //
    operand = operand.removeprefix(operator)
    if operator in "#%":
        return _trim(value, operand, state, from_start=operator == "#", is_greedy=is_greedy)
    old, _, new = operand.partition("/")
    if operator != "/" or not old or any(char in old for char in "*?[#%\\"):
        return UNKNOWN
    if is_greedy:
        return state.replace(value, old, new)
    return state.replace(value, old, new, count=1)


def _trim(value: str, pattern: str, state: State, *, from_start: bool, is_greedy: bool) -> str:
    """Remove the shortest or longest start or end of a value that fits a pattern."""
    state.spend(len(value) // 20)
    sizes = list(range(len(value) + 1))
    if is_greedy:
        sizes.reverse()
    for size in sizes:
        if from_start:
            removed = value[:size]
            kept = value[size:]
        else:
            removed = value[len(value) - size :]
            kept = value[: len(value) - size]
        if state.matches(removed, pattern):
            return kept
    return value
