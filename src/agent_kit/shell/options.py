"""Split a program's arguments into options and operands."""

from __future__ import annotations


class Arguments:
    """`valued` names the options that take a value, and `glued` those whose value is optional and
    attached, as in `-i.bak`. With `ordered`, options end at the first operand."""

    def __init__(
        self, argv: list[str], valued: str = "", glued: str = "", ordered: bool = False
    ) -> None:
        self.name = argv[0]
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes, attached = valued.split(), glued.split()
        rest = iter(argv[1:])
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word[:1] != "-" or word == "-":
                self.operands += [word, *rest] if ordered else [word]
            elif word[1] == "-" or word in takes:
                option, equals, value = word.partition("=")
                if option in takes and not equals:
                    value = next(rest, "")
                self.options.append((option, value))
            else:
                for index in range(1, len(word)):
                    option = "-" + word[index]
                    if option in takes or option in attached:
                        value = word[index + 1 :]
                        if not value and option in takes:
                            value = next(rest, "")
                        self.options.append((option, value))
                        break
                    self.options.append((option, ""))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for option, value in self.options if option in wanted]

    def value(self, names: str, default: str = "") -> str:
        return [default, *self.values(names)][-1]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def has_only(self, names: str) -> bool:
        return {option for option, _ in self.options} <= set(names.split())
