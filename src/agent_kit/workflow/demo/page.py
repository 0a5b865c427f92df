"""The text that a reader would see on a page, without running its scripts."""

from __future__ import annotations

from html.parser import HTMLParser

from agent_kit.workflow.demo.address import Response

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
