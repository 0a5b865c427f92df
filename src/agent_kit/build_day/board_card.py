"""The board at a stop: the whole of the card that waits for approval."""

from __future__ import annotations

from agent_kit.build_day.board_markup import Html, fitted, tag
from agent_kit.secrets.display import Masker
from agent_kit.workflow import differences, plain_words
from agent_kit.workflow.answers.check import ARROW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.decisions import Card

_INDENT = "  "


def render(card: Card, masker: Masker) -> Html:
    """Lay out a card by its indents: headings and remarks, their items, and an item's details."""
    blocks: list[list[Html]] = []  # each stays together in a column
    is_output = False
    # Masked whole, since a secret may span lines.
    for line in masker.mask("\n".join(card["card"])).split("\n"):
        if not line.startswith(_INDENT):
            is_output = line.startswith("$ ")
            blocks.append([_top_line(line)])
        elif is_output:
            blocks.append([tag("pre", line.removeprefix(_INDENT))])
        elif line.startswith(2 * _INDENT) and blocks:
            blocks[-1].append(_item("detail", line.removeprefix(2 * _INDENT)))
        else:
            blocks.append([_item("item", line.removeprefix(_INDENT))])
    decision = plain_words.without_commands(card["decision"])
    heading = tag("h2", tag("small", "You decide"), decision[:1].upper() + decision[1:])
    body = fitted("card", *(tag("div", *block) for block in blocks))
    return tag('main class="stop"', heading, body)


def _top_line(line: str) -> Html:
    if line.startswith("$ "):
        return tag('pre class="command"', line)
    if line.endswith(":"):
        return tag("h3", line.removesuffix(":"))
    return tag('p class="remark"', plain_words.without_commands(line))


def _item(style: str, line: str) -> Html:
    for label in (differences.WAS, differences.NOW):
        if line.startswith(label):
            word = label.rstrip(": ")
            text = tag("p", *_with_answer(line.removeprefix(label)))
            return tag(f'div class="{style} change {word}"', tag("small", word), text)
    if line.endswith(":"):
        style += " label"
    return tag(f'p class="{style}"', *_with_answer(line))


def _with_answer(line: str) -> list[str]:
    """Set an expected answer apart from its input, each in its own direction of writing."""
    subject, arrow, answer = line.rpartition(ARROW)
    if not arrow:
        return [line]
    return [tag("bdi", subject), arrow, tag("b", tag("bdi", answer))]
