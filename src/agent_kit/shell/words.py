"""Expand a parsed word to its strings: variables, substitutions, braces, ~ and globs."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, first_or, parse_number
from agent_kit.shell.state import MAX_PATH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.shell.nodes import Part, Word
    from agent_kit.shell.state import State

# Quoted characters are swapped for private ones while the unquoted ones are expanded.
_SPECIAL_CHARS = "*?[]{},~"
_MASKED_CHARS = "\ue001\ue002\ue003\ue004\ue005\ue006\ue007\ue008"
_MASK = str.maketrans(_SPECIAL_CHARS, _MASKED_CHARS)
_UNMASK = str.maketrans(_MASKED_CHARS, _SPECIAL_CHARS)
_MASKED_TO_BRACKETS = {masked: f"[{chr(char)}]" for masked, char in _UNMASK.items()}
_FIELD_BREAK = "\ue010"
_BLANKS_TO_BREAKS = str.maketrans(" \t\n", _FIELD_BREAK * 3)
_WAS_QUOTED = "\ue011"  # keeps "" as a field of its own


def expand_to_text(word: Word, state: State) -> str:
    """Return the word as one string, as in an assignment or a heredoc."""
    return "".join(" ".join(_expand_part(part, state)) for part in word)


def expand_to_fields(word: Word, state: State) -> list[str]:
    """Return the arguments that the word becomes."""
    pieces = []
    for part in word:
        values = _expand_part(part, state)
        if part.quoted:
            masked = [value.translate(_MASK) + _WAS_QUOTED for value in values]
            pieces.append(_FIELD_BREAK.join(masked))
        elif part.kind == "text":
            pieces += values
        else:
            pieces.append(" ".join(values).translate(_BLANKS_TO_BREAKS))
    text = "".join(pieces)
    state.spend(text.count(_FIELD_BREAK))
    fields = []
    for field in text.split(_FIELD_BREAK):
        if not field:
            continue
        for choice in _expand_braces(field.replace(_WAS_QUOTED, ""), state):
            fields += expand_glob(_expand_tilde(choice, state), state)
    return fields


def expand_all(words: list[Word], state: State) -> list[str]:
    """Return the arguments that the words become."""
    fields = []
    for word in words:
        fields += expand_to_fields(word, state)
    return fields


def expand_to_pattern(word: Word, state: State) -> str:
    """Return the word as a pattern, in which quoted characters stand for themselves."""
    pieces = []
    for part in word:
        text = expand_to_text([part], state)
        if part.quoted:
            text = text.translate(_MASK)
        pieces.append(text)
    return "".join(pieces).translate(_MASKED_TO_BRACKETS)


def is_assignment(word: Word) -> bool:
    """Return whether the word has the form NAME=value or NAME+=value."""
    start = word[0]
    if start.kind != "text" or start.quoted or "=" not in start.text:
        return False
    name = start.text.partition("=")[0]
    return name.removesuffix("+").isidentifier()


def expand_assignment(word: Word, state: State) -> tuple[str, list[str]]:
    """Return the name that an assignment sets, and its new values."""
    name, _, value_start = word[0].text.partition("=")
    is_array = word[-1].kind == "array"
    if is_array:
        values = expand_all(word[-1].items, state)
    else:
        values = [_expand_tilde(value_start, state) + expand_to_text(word[1:], state)]
    if name.endswith("+"):
        name = name.removesuffix("+")
        values = state.variables.get(name, []) + values
        if not is_array:
            values = [state.pay_for("".join(values))]
    return name, values


def _expand_part(part: Part, state: State) -> list[str]:
    if part.kind == "text":
        return [state.pay_for(part.text)]
    if part.kind == "array":
        return expand_all(part.items, state)
    if part.command:
        output = state.read_subshell(part.command)
        if part.kind == "process":
            return [state.add_pipe_file(output)]
        return [output().rstrip("\n")]
    if part.kind == "variable" and part.text:
        return _expand_variable(part, state)
    # Arithmetic, or ${ } with no name.
    if not part.text or "$(" in part.text or "`" in part.text:
        state.reads_only = False  # it may hold a command
    return [UNKNOWN]


def _expand_variable(part: Part, state: State) -> list[str]:
    values = state.get_variable(part.text)
    modifier = expand_to_text(part.modifier, state)
    index = parse_number(modifier[1:-1], max_digits=6)
    if modifier.startswith(("[@]", "[*]")):
        modifier = modifier[3:]
    elif modifier.startswith("[") and index is not None:
        values = values[index : index + 1]
        modifier = ""
    elif part.text not in ("@", "*"):
        values = [first_or(values, "")]
    state.spend(len(values) + sum(map(len, values)) // 100)
    if not modifier:
        return values
    from agent_kit.shell.modifiers import apply_modifier  # few commands need it

    return [apply_modifier(value, modifier, state) for value in values]


def _expand_braces(text: str, state: State) -> Iterable[str]:
    if "{" not in text:
        return [text]
    from agent_kit.shell.braces import expand_braces  # few commands need it

    return expand_braces(text, state)


def _expand_tilde(text: str, state: State) -> str:
    if text != "~" and not text.startswith("~/"):
        return text
    home = first_or(state.get_variable("HOME"), "")
    return state.pay_for(home) + text[1:]


def expand_glob(text: str, state: State) -> list[str]:
    """Return the paths that a glob names, or the text itself if it names none."""
    unmasked = text.translate(_UNMASK)
    if UNKNOWN in text or len(text) > MAX_PATH or not _is_glob(text):
        return [unmasked]
    *folders, last_segment = text.split("/")
    paths = [""]
    for folder in folders:
        paths = _expand_segment(paths, folder, "/", state)
    paths = _expand_segment(paths, last_segment, "", state)
    paths = [path for path in paths if state.is_on_disk(path)]
    if not paths:
        state.unmatched_globs.add(unmasked)
        return [unmasked]
    return paths


def _expand_segment(prefixes: list[str], segment: str, slash: str, state: State) -> list[str]:
    """Extend each prefix by the names that fit a segment. With a slash, only folders fit."""
    if not _is_glob(segment):
        return [prefix + segment.translate(_UNMASK) + slash for prefix in prefixes]
    # In zsh, which is the agent's shell on a Mac, **/ needs no option.
    is_recursive = segment == "**" and (bool(slash) or "globstar" in state.shell_options)
    includes_hidden = segment.startswith(".") or "dotglob" in state.shell_options
    fold_case = str.lower if "nocaseglob" in state.shell_options else str
    pattern = fold_case(segment.translate(_MASKED_TO_BRACKETS))

    paths = []
    if is_recursive and slash:  # **/ also stands for no folder at all
        paths += prefixes
    to_search = list(prefixes)  # it grows as ** goes down
    for prefix in to_search:
        for name in state.list_folder(prefix or "."):
            if name.startswith(".") and not includes_hidden:
                continue
            if not state.matches(fold_case(name), pattern):
                continue
            path = prefix + name
            if not slash or os.path.isdir(state.resolve(path)):
                paths.append(path + slash)
            if is_recursive and not os.path.islink(state.resolve(path)):
                to_search.append(path + "/")
    return paths


def _is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "]" in text.partition("[")[2]
