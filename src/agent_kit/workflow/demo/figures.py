"""Check the figures in a walkthrough against what the kit has seen.

A figure is a percentage, an amount, a time in seconds, or a score. A plain count, a date, a version
and an address are not. A figure that is said to be an accuracy has to be one in the evidence too.
"""

from __future__ import annotations

import re

from agent_kit.workflow.demo.measure import NUMBER, UNITS, to_number

_NOT_FIGURES = (
    r"(?i)\w+://\S+|\blocalhost:\d+|\bv?\d+(?:\.\d+){2,}(?::\d+)?|\d\d?:\d\d(?::\d\d)?"
    r"|\d{4}-\d\d(?:-\d\d)?|\d+/\d+/\d+"
    r"|\b(?:version|python|node|ruby|go|java|php|rust|section|step) \d+(?:\.\d+)?(?![\d.]* ?%)"
)
_FIGURE = (
    rf"(?i)(?<![\w.])(?P<currency>[$\u00a3\u20ac])?(?P<number>{NUMBER})"
    r"(?:(?: ?/ ?|\s(?:out\s)?of\s(?:the\s)?)(?P<total>[1-9]\d*)"
    r"|\s?(?P<unit>%|(?:per\s?cent|ms|milliseconds?|s|secs?|seconds?)\b))?(?!\w|\.\d)"
)
_PERCENTAGE_IN_WORDS = r"(?i)\b(?:\w+ty(?:-\w+)?|\w+teen|ten|hundred|five|one)\sper\s?cent\b"
_END_OF_CLAUSE = r"[.,;!?](?=\s|\Z)|\b(?:and|but|while)\b|\n(?=\n|\s*(?:[-*+#|>]|\d+[.)] ))"
_TOPICS = (
    r"(?i)\b(?:right|correct\w*|accura\w+|precision|recall|f1|score[sd]?)\b",
    r"(?i)\b(?:wrong\w*|incorrect\w*|errors?|mistakes?)\b",
    r"(?i)\bpass(?:es|ed|ing)?\b",
)
_GOAL = r"(?i)\b(?:target|threshold|goal|bar|asked|wanted|wants?|needed|needs?|required|agreed)\b"
WORDS_BEFORE_A_GOAL = 5
WORDS_AFTER_A_GOAL = 2
MIN_QUOTED_WORDS = 5


class Figure:
    def __init__(self, match: re.Match[str]) -> None:
        self.start = match.start()
        self.end = match.end()
        self.number = to_number(match["number"])
        self.decimals = len(match["number"].partition(".")[2])
        self.total = int(match["total"] or 0)  # the 40 of "34 of 40"
        self.unit = "".join((match["unit"] or "").lower().split())
        self.is_money = bool(match["currency"])
        self.text = " ".join(match[0].split())
        if not (self.unit or self.total or self.is_money):
            self.text = f"{self.number:.12g}"

    def is_claim(self, has_topic: bool) -> bool:
        """Tell whether it needs evidence. Without a topic, 3 of 4 and 2.5 may be anything."""
        if self.unit or self.is_money or self.decimals > 1:
            return True
        return has_topic and bool(self.total or self.decimals)

    def follows_from(self, seen: Figure, has_topic: bool) -> bool:
        """Tell whether this is a figure that was seen, perhaps rounded or in another unit."""
        if self.total:
            return self.number == seen.number and self.total == seen.total
        value = self._convert(seen, has_topic)
        if value is None:
            return False
        return abs(value - self.number) <= 0.5 * 10.0**-self.decimals + 1e-9

    def _convert(self, seen: Figure, has_topic: bool) -> float | None:
        if not self.unit:
            if not seen.unit:
                return seen.number
            if has_topic and UNITS[seen.unit][0] == "share":
                return seen.number / 100
            return None
        quantity, size = UNITS[self.unit]
        if seen.unit:
            seen_quantity, seen_size = UNITS[seen.unit]
            if seen_quantity == quantity:
                return seen.number * seen_size / size
        elif quantity == "share" and seen.total:
            return 100 * seen.number / seen.total
        elif quantity == "share" and has_topic and seen.decimals and seen.number <= 1:
            return 100 * seen.number
        return None


class Sources:
    """Where a walkthrough's figures may come from."""

    def __init__(self, results: list[str], request: str) -> None:
        self.results = results  # lines that the kit saw printed, or wrote from its own runs
        self.request = request
        self.thresholds: list[str] = []
        self.measured_names: list[str] = []
        self.commands: list[str] = []  # their numbers are no figures


class Unsupported:
    def __init__(self, line: int, figure: str) -> None:
        self.line = line
        self.figure = figure


def find_unsupported(text: str, sources: Sources) -> list[Unsupported]:
    """Return the figures in a text for which there is no evidence."""
    for command in sources.commands:
        text = text.replace(command, " ")
    unsupported = []
    start = 0
    for boundary in re.finditer(rf"{_END_OF_CLAUSE}|\Z", text):
        clause = text[start : boundary.start()]
        if not _is_quoted_from(clause, sources.request):
            for position, figure in _unsupported_in(clause, sources).items():
                unsupported.append(Unsupported(text.count("\n", 0, start + position) + 1, figure))
        start = boundary.end()
    return unsupported


def _unsupported_in(clause: str, sources: Sources) -> dict[int, str]:
    """Return each such figure by its position in the clause."""
    names = [rf"(?i)\b{re.escape(name)}\b" for name in sources.measured_names]
    topics = [topic for topic in (*_TOPICS, *names) if re.search(topic, clause)]
    unsupported = {match.start(): match[0] for match in re.finditer(_PERCENTAGE_IN_WORDS, clause)}
    for figure in _figures(clause):
        if not figure.is_claim(bool(topics)):
            continue
        lines = _lines_about(topics, sources.results)
        if _is_goal(figure, clause):
            lines += [*sources.thresholds, sources.request]
        elif not topics:
            lines.append(sources.request)
        seen = _figures("\n".join(lines))
        if not any(figure.follows_from(other, bool(topics)) for other in seen):
            unsupported[figure.start] = figure.text
    return unsupported


def _figures(text: str) -> list[Figure]:
    text = re.sub(_NOT_FIGURES, lambda match: "_" * len(match[0]), text)
    return [Figure(match) for match in re.finditer(_FIGURE, text)]


def _lines_about(topics: list[str], lines: list[str]) -> list[str]:
    """Return the parts of lines that are on any of the topics. With no topic, return them all."""
    if not topics:
        return list(lines)
    chosen = []
    label = ""  # a page may have "Accuracy" on one line and "85%" on the next
    for line in lines:
        for part in re.split(r"[.,;]\s|\|", line):
            if any(re.search(topic, f"{label} {part}") for topic in topics):
                chosen.append(part)
            if re.search(r"\d", part):
                label = ""
            elif part.strip():
                label = part
    return chosen


def _is_goal(figure: Figure, clause: str) -> bool:
    before = clause[: figure.start].split()[-WORDS_BEFORE_A_GOAL:]
    after = clause[figure.end :].split()[:WORDS_AFTER_A_GOAL]
    return bool(re.search(_GOAL, " ".join(before + after)))


def _is_quoted_from(clause: str, request: str) -> bool:
    words = re.findall(r"[\w%]+", clause.lower())
    request_words = re.findall(r"[\w%]+", request.lower())
    return len(words) >= MIN_QUOTED_WORDS and " ".join(words) in " ".join(request_words)
