"""Build the board's HTML, so that a person's text is only ever text."""

from __future__ import annotations

import re

from agent_kit.secrets.display import Masker

_ESCAPES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


class Html(str):
    """Markup. Any other text is escaped on its way into a tag."""


def tag(opening: str, *children: str) -> Html:
    """Return an element. `opening` is its name and attributes, and never holds the user's text."""
    content = "".join(_escape(child) for child in children)
    return Html(f"<{opening}>{content}</{opening.split()[0]}>")


def fitted(name: str, *children: str) -> Html:
    """Return a box whose content the page's script makes fit, by its size or by turning pages."""
    return tag(f'div class="frame {name}"', tag('div class="fit"', *children))


def without_secrets(markup: Html, masker: Masker) -> Html:
    """Mask the text between tags, whichever panel put it there."""

    def mask(match: re.Match[str]) -> str:
        text = match[0].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        return _escape(masker.mask(text))

    return Html(re.sub(r"(?<=>)[^<]+", mask, markup))


def _escape(text: str) -> str:
    if isinstance(text, Html):
        return text
    return text.translate(_ESCAPES)
