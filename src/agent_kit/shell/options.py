"""Split a program's arguments into options and operands."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Arguments:
    """A program's call. Wherever several options are named, they are one string with spaces.

    valued   the options that take a value
    glued    those whose value is optional and attached, as in `-i.bak`
    ordered  options end at the first operand
    """

    def __init__(
        self, argv: list[str], valued: str = "", glued: str = "", ordered: bool = False
    ) -> None:
        self.argv = argv
        self.name = argv[0]
        self.options: list[tuple[str, str]] = []  # each with its value, or ""
        self.operands: list[str] = []
        self._valued = valued.split()
        self._glued = glued.split()
        remaining = iter(argv[1:])
        for word in remaining:
            if word == "--":
                self.operands.extend(remaining)
            elif word == "-" or not word.startswith("-"):
                self.operands.append(word)
                if ordered:
                    self.operands.extend(remaining)
            elif word.startswith("--") or word in self._valued:
                self._add_whole_option(word, remaining)
            else:
                self._add_letter_options(word, remaining)

    def _add_whole_option(self, word: str, remaining: Iterator[str]) -> None:
        option, equals, value = word.partition("=")
        if option in self._valued and not equals:
            value = next(remaining, "")
        self.options.append((option, value))

    def _add_letter_options(self, word: str, remaining: Iterator[str]) -> None:
        """Add the options of a word such as -xzf. One that takes a value takes the rest of it."""
        for index in range(1, len(word)):
            option = "-" + word[index]
            if option in self._valued or option in self._glued:
                value = word[index + 1 :]
                if not value and option in self._valued:
                    value = next(remaining, "")
                self.options.append((option, value))
                return
            self.options.append((option, ""))

    def values(self, names: str) -> list[str]:
        """Return the value of each use of these options."""
        wanted = names.split()
        return [value for option, value in self.options if option in wanted]

    def value(self, names: str, default: str = "") -> str:
        """Return the value of the last use of these options."""
        values = self.values(names)
        if values:
            return values[-1]
        return default

    def has(self, names: str) -> bool:
        """Return whether any of these options is used."""
        return bool(self.options and self.values(names))

    def has_only(self, names: str) -> bool:
        """Return whether no option but these is used."""
        allowed = names.split()
        return all(option in allowed for option, _ in self.options)

    def has_subcommand(self, name: str) -> bool:
        """Return whether this is the first operand."""
        return bool(self.operands) and self.operands[0] == name
