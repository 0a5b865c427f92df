"""The text that a reader would see on a page, without running its scripts."""

from __future__ import annotations

import re
from html.parser import HTMLParser

from agent_kit.workflow.demo.address import Address, NoAnswer, Request, Response

MAX_NAMED_PAGES = 10
_UNSEEN = {"script", "style", "template", "noscript"}
_WITHIN_A_LINE = {"a", "b", "i", "u", "em", "strong", "span", "code", "small", "mark", "sup", "sub"}
_CELLS = {"td", "th"}


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen_tag = ""
        self._is_preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNSEEN and not self._unseen_tag:
            self._unseen_tag = tag
        if tag == "pre":
            self._is_preformatted = True
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen_tag:
            self._unseen_tag = ""
        if tag == "pre":
            self._is_preformatted = False
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen_tag:
            return
        if not self._is_preformatted:
            data = data.replace("\n", " ")
        self.pieces.append(data)

    def _separate(self, tag: str) -> None:
        if tag in _CELLS:
            self.pieces.append(" ")
        elif tag not in _WITHIN_A_LINE:
            self.pieces.append("\n")


def text_of(response: Response) -> str:
    is_html = "html" in response.content_type or response.body.lstrip().startswith("<")
    if response.content_type.startswith(("image/", "audio/", "video/", "application/pdf")):
        return ""
    if not is_html:
        return response.body
    reader = _TextReader()
    reader.feed(response.body)
    reader.close()
    lines = [" ".join(line.split()) for line in "".join(reader.pieces).split("\n")]
    return "\n".join(line for line in lines if line)


def texts_named_in(document: str, address: Address) -> list[str]:
    """Return the text of the server's other pages that a document gives the address or path of."""
    named = re.findall(rf"(?::{address.port}|(?<![^\s`(]))(/[\w?][^\s`)>*\"]*)", document)
    paths = dict.fromkeys(path.rstrip(".,;:") for path in named if path != address.path)
    texts = []
    for path in list(paths)[:MAX_NAMED_PAGES]:
        try:
            response = address.fetch(Request(path))
        except NoAnswer:
            continue  # so its figures stay unsupported
        if response.is_success:
            texts.append(text_of(response))
    return texts
