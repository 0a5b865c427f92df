"""Rules on reading. One marked `secret` is broken only if a secret value would be printed."""

from __future__ import annotations

import os

from agent_kit.clients import Call
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.rules import paths
from agent_kit.rules.rule import Hit, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.secrets.printing import PrintReader


def judge(rules: list[Rule], call: Call, finding: Finding, project: Project) -> list[Hit]:
    """Return the rules on reading that a call would break."""
    secret_rules = [rule for rule in rules if rule.fields.get("secret")]
    named_files = list(call.reads)
    may_print_others = call.search is not None
    if finding.shell:
        from agent_kit.secrets import programs

        named_files += programs.files_shown(finding.shell)
        passed_on = paths.judge(secret_rules, programs.files_passed_on(finding.shell), project)
        may_print_others = bool(passed_on) or programs.may_show_unnamed_files(finding.shell)
    hits = paths.judge(rules, named_files, project)
    hits_by_name = [hit for hit in hits if hit.rule not in secret_rules]
    if not secret_rules or (hits == hits_by_name and not may_print_others):
        return hits

    from agent_kit.secrets.printing import PrintReader
    from agent_kit.shell import TooBig, Unreadable

    def is_secret(path: str) -> bool:
        return bool(paths.judge(secret_rules, [path], project))

    try:
        revealed = _files_revealed(PrintReader(finding.cwd, project, is_secret), call, finding)
    except (TooBig, Unreadable, RecursionError):
        return hits  # too much to work out, so the names decide
    return hits_by_name + paths.judge(secret_rules, revealed, project)


def _files_revealed(reader: PrintReader, call: Call, finding: Finding) -> list[str]:
    from agent_kit.secrets.searches import Grep

    if call.search:
        return reader.files_revealed_in(reader.printed_by_search(Grep.for_tool(call.search)) or "")
    if not finding.shell:
        texts = [reader.read_file(os.path.normpath(path)) for path in call.reads]
        return reader.files_revealed_in("\n".join(texts))
    reader.may_create_files = not finding.reads_only
    if not call.powershell:
        from agent_kit.rules.commands import is_git_commit

        revealed = reader.files_revealed_by(call.command)
        if any(map(is_git_commit, finding.shell.commands)):
            # A copy that the same command makes is not yet in the diff that is judged.
            revealed += reader.files_copied_for_git()
        return revealed
    # PowerShell's pipelines are not followed, so all that any of its commands prints counts.
    printed = ""
    for argv, folder in zip(finding.shell.commands, finding.shell.command_folders):
        reader.cwd = folder
        printed += reader.printed_by(argv) or ""
    return reader.files_revealed_in(printed)
