"""Match a command against a phrase, such as `docker compose down -v|--volumes`.

The first term is the program. Plain terms are its next operands, in order, and `...` passes over
any number of them. `-x` is an option and `$name=value` a variable, wherever they stand. `!term`
must be absent. `a|b` is either, `*` is any text, and capitals make no difference.
"""

from __future__ import annotations

_SWITCHED_OFF = ("false", "none")
_PREVIEWS = (
    "--help|-help|--dry-run|--dryrun|-dry-run|--what-if|-whatif|--preview|--preview-only|--pretend"
    "|--generate-cli-skeleton"
)


class Words:
    """A command's arguments, sorted into options and operands without knowing the program."""

    def __init__(self, arguments: list[str], variables: dict[str, list[str]]) -> None:
        self.options = {f"${name}={' '.join(values)}".lower() for name, values in variables.items()}
        self.operands: list[str] = []
        self._possible_values: set[int] = set()  # the operands that follow an option
        self._asks_for_help = arguments[:1] == ["help"] or arguments[-1:] in (["-h"], ["help"])
        open_option = ""
        for argument in arguments:
            word = argument.lower()
            if word.startswith("-"):
                self._add_option(word)
                open_option = "" if "=" in word else word
                continue
            if open_option:
                self._possible_values.add(len(self.operands))
                self.options.add(f"{open_option}={word}")
            self.operands.append(word)
            open_option = ""

    def _add_option(self, word: str) -> None:
        name, _, value = word.partition("=")
        self.options.add(word)
        if value not in _SWITCHED_OFF:
            self.options.add(name)
        if word[1:].isalpha() and len(word) <= 5:  # as in -af
            self.options.update(f"-{letter}" for letter in word[1:])

    def fit(self, phrase: str) -> bool:
        """Return whether the arguments are as the terms after a phrase's program say."""
        ordered = []
        for term in phrase.lower().split()[1:]:
            if term.startswith("!"):
                if self._has(term[1:]):
                    return False
            elif term.startswith(("-", "$")):
                if not self._has(term):
                    return False
            else:
                ordered.append(term)
        return self._has_in_order(ordered) and not self.only_previews()

    def only_previews(self) -> bool:
        return self._asks_for_help or self._has(_PREVIEWS)

    def _has(self, term: str) -> bool:
        return any(_fits(word, term) for word in [*self.options, *self.operands])

    def _has_in_order(self, terms: list[str]) -> bool:
        positions = {0}  # where the next term may stand
        for term in terms:
            if not positions:
                return False
            if term == "...":
                positions = set(range(min(positions), len(self.operands) + 1))
                continue
            next_positions = set()
            for position, operand in enumerate(self.operands):
                if position not in positions:
                    continue
                if position in self._possible_values:
                    positions.add(position + 1)
                if _fits(operand, term):
                    next_positions.add(position + 1)
            positions = next_positions
        return bool(positions)


def _fits(word: str, term: str) -> bool:
    return any(_fits_glob(word, glob) for glob in term.split("|"))


def _fits_glob(word: str, glob: str) -> bool:
    """Match without fnmatch, which would compile a pattern for each glob."""
    if "*" not in glob:
        return word == glob
    start, *middle, end = glob.split("*")
    if not word.startswith(start):
        return False
    rest = word[len(start) :]
    for piece in middle:
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(end)
