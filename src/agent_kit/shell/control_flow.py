"""Follow the shell's conditions and loops, as far as they can be told without running them."""

from __future__ import annotations

from agent_kit.shell import UNKNOWN, has_unknown, words
from agent_kit.shell.builtin_commands import evaluate_test
from agent_kit.shell.state import fixed_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.nodes import Node
    from agent_kit.shell.state import State, Status

_MAX_LINES = 5000  # how many turns of a `while read` loop are followed


def read(node: Node, state: State) -> Status:
    """Read a `[[`, `if`, `case`, `for` or `while` command."""
    if node.kind == "[[":
        return _read_test(node, state)
    if node.kind == "if":
        _read_if(node, state)
    elif node.kind == "case":
        _read_case(node, state)
    elif node.kind == "for":
        _read_for(node, state)
    elif node.kind == "while":
        _read_while(node, state)
    return None


def _read_test(node: Node, state: State) -> Status:
    terms = [words.expand_to_text(word, state) for word in node.words[:-1]]
    if node.words:
        terms.append(words.expand_to_pattern(node.words[-1], state))
    return evaluate_test(terms, state, compares_patterns=True)


def _read_if(node: Node, state: State) -> None:
    conditions = node.children[::2]
    bodies = node.children[1::2]
    is_certain = True
    for condition, body in zip(conditions, bodies):
        status = state.read_node(condition)
        if status is None:
            is_certain = False
        if status is not False:
            _read_branch(body, is_certain, state)
        if status:
            return
    has_else = len(node.children) % 2 == 1
    if has_else:
        _read_branch(node.children[-1], is_certain, state)


def _read_case(node: Node, state: State) -> None:
    subject = words.expand_to_text(node.words[0], state)
    for branch in node.children:
        patterns = [words.expand_to_pattern(word, state) for word in branch.words]
        if has_unknown([subject, *patterns]):
            _read_branch(branch, is_certain=False, state=state)
        elif any(state.matches(subject, pattern) for pattern in patterns):
            state.read_node(branch)
            return


def _read_branch(body: Node, is_certain: bool, state: State) -> None:
    if is_certain:
        state.read_node(body)
    else:
        state.read_uncertain(lambda: state.read_node(body))


def _read_for(node: Node, state: State) -> None:
    variable, *value_words = node.words
    for value in words.expand_all(value_words, state):
        name = words.expand_to_text(variable, state)
        state.variables[name] = [value]
        if not _read_loop_body(node.children[0], state):
            break


def _read_while(node: Node, state: State) -> None:
    """Read a `while read` loop once for each line of its input, and any other loop once."""
    condition, body = node.children
    lines = [UNKNOWN]
    if _starts_with_read(condition):
        lines = state.stdin().replace("\0", "\n").splitlines()[:_MAX_LINES]
    for line in lines:
        state.stdin = fixed_output(line)
        state.read_node(condition)
        if not _read_loop_body(body, state):
            break


def _starts_with_read(condition: Node) -> bool:
    first_command = condition
    while first_command.children:
        first_command = first_command.children[0]
    return any(part.text == "read" for word in first_command.words for part in word)


def _read_loop_body(body: Node, state: State) -> bool:
    """Read one turn of a loop. Return whether the loop goes on."""
    state.read_node(body)
    goes_on = state.jump in (None, "continue")
    if state.jump in ("continue", "break"):
        state.jump = None
    return goes_on
