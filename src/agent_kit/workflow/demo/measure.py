"""A step's Measure line, and the figure that its command prints.

- Measure: accuracy at least 80% by `python3 evaluate.py data/labelled.csv`
"""

from __future__ import annotations

import operator
import re

from agent_kit.errors import KitError
from agent_kit.step import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.demo import Measurement

_COMPARISONS = {
    **dict.fromkeys(("at least", "no less than", ">=", "\u2265"), operator.ge),
    **dict.fromkeys(("at most", "no more than", "within", "<=", "\u2264"), operator.le),
    **dict.fromkeys(("above", "over", "more than", ">"), operator.gt),
    **dict.fromkeys(("below", "under", "less than", "<"), operator.lt),
}
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_MEASURE = (
    rf"(?i)(?P<name>\w.*?)(?: is| of)?[ :,]*(?P<threshold>(?P<comparison>{'|'.join(_COMPARISONS)})"
    rf" *[$\u00a3\u20ac]?(?P<number>-?(?:{NUMBER})) ?(?P<unit>%|[a-z/]*))"
)
_COMMAND = r"(?i)[ ,:(]*(?:\b(?:measured )?(?:by|with|from|via|using))?[ :]*`([^`]+)`[ .)]*"
# Each unit that can be turned into another: what it measures, and its size.
UNITS = {
    **dict.fromkeys(("%", "percent"), ("share", 0.01)),
    **dict.fromkeys(("us", "\u00b5s"), ("time", 1e-6)),
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), ("time", 0.001)),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), ("time", 1.0)),
    **dict.fromkeys(("min", "minute", "minutes"), ("time", 60.0)),
    "kb": ("size", 1e3),
    "mb": ("size", 1e6),
    "gb": ("size", 1e9),
}


class Measure:
    def __init__(self, step: Step) -> None:
        command = re.search(_COMMAND, step.measure)
        match = re.fullmatch(_MEASURE, re.sub(_COMMAND, "", step.measure, count=1).strip())
        if not command or not match:
            raise KitError(
                f"PLAN.md line {step.line}: write step {step.id}'s Measure as a name, a threshold "
                "and a command, such as: accuracy at least 80% by `python3 evaluate.py`. The "
                "threshold may also be at most, above or below."
            )
        self.command = command[1].strip()
        self.name = match["name"]
        self.threshold = match["threshold"].strip()
        self._compare = _COMPARISONS[match["comparison"].lower()]
        self._limit = to_number(match["number"])
        self._unit = match["unit"].lower()

    def read(self, output: str) -> Measurement:
        """Return the figure in a command's output. Raise unless there is plainly just one."""
        name = r"[ _-]".join(map(re.escape, re.split(r"[ _-]+", self.name)))
        pattern = (
            rf"(?im)(?:^|[{{,;|])\W*{name}[\"']? *[:= ] *[\"']?(?P<value>[$\u00a3\u20ac]?"
            rf"(?P<number>-?(?:{NUMBER})(?:e-?\d+)?)(?!\d|[.,]\d)"
            rf"(?: ?/ ?(?P<total>[1-9]\d*)| of (?P<of>[1-9]\d*)| ?(?P<unit>%|[a-z\u00b5/]+))?)"
        )
        matches = list(re.finditer(pattern, output))
        values = list(dict.fromkeys(match["value"] for match in matches))
        example = f'one line such as "{self.name}: {self._limit:g}{self._unit}"'
        if not values:
            raise KitError(f"printed no figure for {self.name}. Have it print {example}.")
        if len(values) > 1:
            raise KitError(f"printed {values[0]} and also {values[1]}. Have it print {example}.")
        number = self._in_thresholds_unit(matches[0])
        if number is None:
            raise KitError(
                f'printed {values[0]}, which cannot be compared with "{self.threshold}". Have it '
                f"print {example}."
            )
        return {
            "name": self.name,
            "value": values[0],
            "threshold": self.threshold,
            "is_met": self._compare(round(number, 9), self._limit),
        }

    def _in_thresholds_unit(self, printed: re.Match[str]) -> float | None:
        """Convert a figure. None if that would be a guess: 0.9 may be 90% or 0.9%."""
        number = to_number(printed["number"])
        unit = (printed["unit"] or "").lower()
        if total := printed["total"] or printed["of"]:
            if self._unit != "%":
                return None
            return 100 * number / int(total)
        if unit in UNITS and self._unit in UNITS:
            quantity, size = UNITS[unit]
            wanted_quantity, wanted_size = UNITS[self._unit]
            if quantity == wanted_quantity:
                return number * size / wanted_size
        if unit in UNITS or self._unit in UNITS:
            return None
        if unit and self._unit and unit != self._unit:
            return None
        return number


def to_number(text: str) -> float:
    return float(text.replace(",", ""))


def faults_in(step: Step) -> list[str]:
    """Return what is wrong with a step's Measure line, if it has one."""
    try:
        if step.measure:
            Measure(step)
    except KitError as error:
        return [str(error)]
    return []
