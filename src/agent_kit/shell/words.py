"""A parsed word to the strings it stands for: variables, substitutions, braces, ~ and globs."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.state import State
    from agent_kit.shell.syntax import Part

# Quoted characters are swapped for private ones while the unquoted ones are expanded.
_ACTIVE = "*?[]{},~"
_MASKED = "".join(chr(0xE001 + index) for index in range(len(_ACTIVE)))
_MASK, _UNMASK = str.maketrans(_ACTIVE, _MASKED), str.maketrans(_MASKED, _ACTIVE)
_BREAK, _QUOTES = "\ue010", "\ue011"


def joined(word: list[Part], state: State) -> str:
    """The word as one string, as in an assignment or a heredoc."""
    return "".join(" ".join(_values(part, state)) for part in word)


def fields(word: list[Part], state: State) -> list[str]:
    pieces = []
    for part in word:
        values = _values(part, state)
        if part.quoted:
            pieces.append(_BREAK.join(value.translate(_MASK) + _QUOTES for value in values))
        elif part.kind == "text":
            pieces += values
        else:
            pieces.append(" ".join(values).translate(dict.fromkeys(b" \t\n", _BREAK)))
    found, text = [], "".join(pieces)
    state.spend(text.count(_BREAK))
    for field in filter(None, text.split(_BREAK)):
        for each in _braces(field.replace(_QUOTES, ""), state):
            found += glob(tilde(each, state), state)
    return found


def tilde(text: str, state: State) -> str:
    if text[:2] not in ("~", "~/"):
        return text
    return state.counted("".join(state.variable("HOME")[:1])) + text[1:]


def pattern(word: list[Part], state: State) -> str:
    """The word as a pattern, in which quoted characters stand for themselves."""
    texts = [(joined([part], state), part.quoted) for part in word]
    return _escaped("".join(text.translate(_MASK) if quoted else text for text, quoted in texts))


def _escaped(text: str) -> str:
    return text.translate({ord(mask): f"[{char}]" for mask, char in zip(_MASKED, _ACTIVE)})


def _values(part: Part, state: State) -> list[str]:
    if part.kind == "text":
        return [state.counted(part.text)]
    if part.kind == "arithmetic" or (part.kind == "variable" and not part.text):
        if not part.text or "$(" in part.text or "`" in part.text:
            state.reads_only = False  # it may hold a command
        return [UNKNOWN]
    if part.command:
        output = state.capture(part.command)
        return [state.pipe_file(output) if part.kind == "process" else output().rstrip("\n")]
    if part.kind == "array":
        return [field for word in part.inner for field in fields(word, state)]
    values = state.variable(part.text)
    change = joined(part.inner[0], state) if part.inner else ""
    if change.startswith(("[@]", "[*]")):
        change = change[3:]
    elif change[:1] == "[" and change[1:-1].isdecimal() and len(change) < 9:
        values, change = values[int(change[1:-1]) :][:1], ""
    elif part.text not in ("@", "*"):
        values = values[:1] or [""]
    state.spend(len(values) + sum(map(len, values)) // 100)
    return [_changed(value, change, state) for value in values] if change else values


def _changed(value: str, change: str, state: State) -> str:
    """${name:-default}, ${name%suffix} and their kin."""
    change = change[1:] if change[:2] in (":-", ":=", ":?") else change
    sign, doubled = change[0], change[:2] == change[0] * 2
    if sign in "-=?":
        return value if value not in ("", UNKNOWN) or sign == "?" else change[1:]
    rest = change[2:] if doubled else change[1:]
    if sign in "%#" and len(value) < 1000:
        state.spend(len(value) // 20)
        sizes = range(len(value) + 1)
        for size in reversed(sizes) if doubled else sizes:
            cut = size if sign == "#" else len(value) - size
            head, tail = value[:cut], value[cut:]
            if state.matches(head if sign == "#" else tail, rest):
                return tail if sign == "#" else head
        return value
    old, _, new = rest.partition("/")
    if sign == "/" and old and not set(old) & set("*?[#%\\") and len(value) < 1000:
        return state.replaced(value, old, new, -1 if doubled else 1)
    return UNKNOWN


def _braces(text: str, state: State) -> Iterator[str]:
    if "{" not in text:
        yield text
        return
    import re

    todo = [text]
    while todo:
        text = todo.pop()
        state.spend(1 + len(text) // 100)
        match = re.search(r"\{(?:([^{},]*,[^{}]*)|(\d{1,9})\.\.(\d{1,9}))\}", text)
        if not match:
            yield text
            continue
        if match[1] is not None:
            options = match[1].split(",")
        else:
            low, high = sorted((int(match[2]), int(match[3])))
            width = len(match[2]) if match[2][0] == "0" else 0
            options = [str(n).zfill(width) for n in range(low, min(high, low + 200) + 1)]
        state.spend(len(options) * len(text) // 100)
        todo += [text[: match.start()] + option + text[match.end() :] for option in options[::-1]]


def glob(text: str, state: State) -> list[str]:
    if UNKNOWN in text or len(text) > 4096 or not _is_glob(text):
        return [text.translate(_UNMASK)]
    found = [""]
    segments = text.split("/")
    for index, segment in enumerate(segments):
        slash = "/" if index + 1 < len(segments) else ""
        if not _is_glob(segment):
            found = [head + segment.translate(_UNMASK) + slash for head in found]
            continue
        deep = segment == "**" and "globstar" in state.shell_options
        fold = str.lower if "nocaseglob" in state.shell_options else str
        wanted = fold(_escaped(segment))
        hidden = segment[0] == "." or "dotglob" in state.shell_options
        heads, found = found, found[:] if deep and slash else []
        for head in heads:
            for name in state.listing(head or "."):
                path = head + name
                if (name[0] == "." and not hidden) or not state.matches(fold(name), wanted):
                    continue
                if not slash or os.path.isdir(state.path(path)):
                    found.append(path + slash)
                if deep and not os.path.islink(state.path(path)):
                    heads.append(path + "/")
    found = [path for path in found if os.path.lexists(state.path(path))]
    if not found:
        state.unmatched.add(text.translate(_UNMASK))
    return found or [text.translate(_UNMASK)]


def _is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "]" in text.partition("[")[2]
