"""Gates on the documents: the request, the notes and the pull request."""

from __future__ import annotations

from agent_kit import documents
from agent_kit.files import read_text
from agent_kit.journal import trees
from agent_kit.memory import notes_file
from agent_kit.workflow import prompt_file
from agent_kit.workflow.gates import GateResult, failed, passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

QUESTIONS = ("user", "input", "done", "costliest mistake")
_NOTES = {
    "NOTES.md": "what works, what is open and what comes next, outside its Lessons",
    "DECISIONS.md": "the day's choices: proposed, chosen, why",
}


def request_captured(evidence: Evidence) -> GateResult:
    typed = evidence.run.request
    quotation = prompt_file.quote(typed)
    document = "".join(documents.lines(evidence.project.path(prompt_file.FILE)))
    if _without_spaces(quotation) not in _without_spaces(document):
        return failed(
            'PROMPT.md no longer has the request as it was typed. Put it back under "The '
            f'request":\n{quotation[:600]}'
        )
    if not typed and documents.count_words(prompt_file.request(evidence.project)) < 4:
        return failed(
            "PROMPT.md has no request. Ask the person to type /step and the problem, or copy their "
            'words under "The request".'
        )
    return passed()


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def questions_answered(evidence: Evidence) -> GateResult:
    answers = documents.fields(documents.lines(evidence.project.path(prompt_file.FILE)))
    missing = [
        f'PROMPT.md needs "- {name.capitalize()}: ..." with an answer, or with your best guess and '
        '"(assumed)".'
        for name in QUESTIONS
        if not documents.count_words(answers.get(name, ""))
    ]
    return GateResult(missing)


def notes_written(evidence: Evidence) -> GateResult:
    missing = []
    for file, subject in _NOTES.items():
        if not _has_new_notes(evidence, file):
            missing.append(f"Add to {file} {subject}.")
    return GateResult(missing)


def _has_new_notes(evidence: Evidence, file: str) -> bool:
    notes = notes_file.written_lines(read_text(evidence.project.path(file)))
    if documents.count_words(" ".join(notes)) < 6:
        return False
    if not evidence.has_file(evidence.tree, file):
        return True  # git ignores it, so there is nothing to compare with
    start_tree = evidence.run.baselines.start_tree
    if not evidence.has_file(start_tree, file):
        return True
    at_start = trees.read_blob(evidence.project, f"{start_tree}:./{file}")
    return notes != notes_file.written_lines(at_start.removeprefix("\ufeff"))


def pr_written(evidence: Evidence) -> GateResult:
    lines = documents.lines(evidence.project.path("PR.md"))
    missing = [
        f'PR.md needs a heading "{name.capitalize()}" with a sentence under it.'
        for name in ("summary", "rollout", "rollback")
        if documents.count_words(" ".join(documents.section(lines, name))) < 2
    ]
    shown = ["PR.md has the summary, the rollout and the rollback. Nothing is pushed."]
    return GateResult(missing, shown)
