"""The board: one self-contained page for the room. Each change to the day writes it afresh."""

from __future__ import annotations

from agent_kit import builtin, store
from agent_kit.build_day import board_card, board_clock, board_panels, board_steps
from agent_kit.build_day.board_markup import Html, fitted, tag, without_secrets
from agent_kit.files import write_bytes
from agent_kit.project import Project
from agent_kit.secrets.display import Masker
from agent_kit.workflow import plain_words, prompt_file
from agent_kit.workflow.position import Position

_HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width">'
    '<noscript><meta http-equiv="refresh" content="5"></noscript>'
)
# A project's own board.js may be from before the script fetched the changes.
_RELOAD = Html("setTimeout(() => window.followsChanges || location.reload(), 5000)")


def write(project: Project, position: Position | None) -> str:
    """Write the page, and return its path."""
    masker = Masker(project)
    title = "Build day"
    content = tag('div id="board"', tag('h1 class="idle"', "No build day is running."))
    if position:
        content = tag('div id="board"', *_sections(position, masker))
        if not position.run.ended:
            title = f"{plain_words.phase_name(position.phase.title)} | {title}"
    style = tag("style", Html(builtin.read(project, "board.css")))
    script = tag("script", Html(builtin.read(project, "board.js")))
    body = tag("body", without_secrets(content, masker), script, tag("script", _RELOAD))
    page = _HEAD + tag("title", title) + style + body
    path = store.private_file(project.home, "board.html")
    write_bytes(path, page.encode(errors="replace"), 0o666)
    return path


def _sections(position: Position, masker: Masker) -> list[Html]:
    run = position.run
    request = run.request or prompt_file.request(position.project) or position.main_workflow.title
    header = tag("header", fitted("request", tag("h1", request)), board_clock.countdown(position))
    if card := run.approvals.pending:
        main = board_card.render(card, masker)
    else:
        main = tag("main", board_steps.render(position), board_panels.render(position))
    return [header, board_clock.phases(position), main]
