"""Read a command once more, to work out what it would print of the secret files. Nothing runs.

The shell reader already follows text through pipes, variables, substitutions and redirections.
This adds what the programs that print files do to it. Any other program is taken to print nothing,
and the masking of output stands behind that guess.
"""

from __future__ import annotations

import os
import re

from agent_kit import git
from agent_kit.project import Project, is_within
from agent_kit.secrets import filters, locations, searches, values
from agent_kit.secrets.filters import NotUnderstood
from agent_kit.secrets.programs import PRINTERS, files_opened_inline, files_shown_by_git
from agent_kit.shell import UNKNOWN, first_or, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.reader import Reader
from agent_kit.shell.state import fixed_output, unknown_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.nodes import Redirection
    from agent_kit.shell.state import Status

TELLING_LENGTH = 16  # this much of either end of a secret is as bad as all of it
_SCREENS = ("/dev/stdout", "/dev/stderr", "/dev/tty")
_UNSEEN_VALUE = "n0t-0n-d1sk"  # stands for what a missing file may hold once the command runs
_ORDINARY_SETTINGS = (".env", ".npmrc", ".yarnrc")  # agents check whether a project has these
_SILENCING_OPTIONS = {"diff": "-q --brief", "sort": "-o --output", "iconv": "-o --output"}
_CUT_OPTIONS = "-d -f -c -b --delimiter --fields --characters --bytes"


class PrintReader(Reader):
    """A reader that notes the secrets of each secret file that a command opens."""

    def __init__(self, cwd: str, project: Project, is_secret: Callable[[str], bool]) -> None:
        super().__init__(cwd)
        self.may_create_files = False
        self._project = project
        self._is_secret = is_secret
        self._secrets: dict[str, list[str]] = {}  # by file
        self._before_append: dict[str, str] = {}
        self._input_at_start = self.stdin

    def files_revealed_by(self, command: str) -> list[str]:
        """List the files of which a shell command would print a secret."""
        printed = self.in_subshell(lambda: self.read_source(command))()
        for screen in _SCREENS:
            printed += self.written_texts.get(self.normalize(screen), unknown_output)()
        return self.files_revealed_in(printed)

    def files_copied_for_git(self) -> list[str]:
        """List the files of which the command just read leaves a secret where git can take it."""
        copied = ""
        for path, text in list(self.written_texts.items()):
            if self._may_be_committed(os.path.realpath(self.final_path(path))):
                copied += text()
        return self.files_revealed_in(copied)

    def _may_be_committed(self, path: str) -> bool:
        if not is_within(path, self._project.root):
            return False
        if any(program_name(argv[0]) == "git" and "add" in argv[1:6] for argv in self.commands):
            return not searches.is_ignored(path)
        return bool(git.paths(self._project.root, "ls-files", "--", path))

    def files_revealed_in(self, printed: str) -> list[str]:
        return [
            path
            for path, secrets in self._secrets.items()
            if any(_is_revealed(secret, printed) for secret in secrets)
        ]

    def read_file(self, name: str) -> str:
        path = self.normalize(name)
        if path in self.written_texts:
            return self._before_append.get(path, "") + self.written_texts[path]()
        if name == "-" or not self._is_secret(path):
            return super().read_file(name)
        if os.path.exists(path):
            return self._note_secrets(path, values.read(os.path.realpath(path)))
        if os.path.basename(path).startswith(_ORDINARY_SETTINGS) and not self.may_create_files:
            return ""
        self._secrets[path] = [_UNSEEN_VALUE]
        return f"SECRET_KEY={_UNSEEN_VALUE}\n"

    def _note_secrets(self, path: str, text: str) -> str:
        secrets = values.in_text(os.path.realpath(path), text)
        self._secrets.setdefault(path, []).extend(secret.value for secret in secrets)
        return text

    def _redirect(self, redirection: Redirection) -> str:
        path = super()._redirect(redirection)
        if path and ">>" in redirection.operator:
            self._before_append[path] = self.read_file(path) + "\n"
        else:
            self._before_append.pop(path, None)
        return path

    def _read_simple(self, argv: list[str], assignments: dict[str, list[str]]) -> Status:
        if not argv and not assignments:  # as in $(< file)
            self._outputs.append(fixed_output(self.stdin()))
        if first_or(argv, "") == "export":  # of words that a substitution gave
            for word in argv[1:]:
                name, equals, value = word.partition("=")
                if equals:
                    self.variables[name] = [value]
        return super()._read_simple(argv, assignments)

    def _read_program(self, argv: list[str]) -> None:
        if not argv:
            return
        super()._read_program(argv)
        text = self.printed_by(argv)
        if text is not None:
            self._outputs[-1] = fixed_output(text)

    def printed_by(self, argv: list[str]) -> str | None:
        """Return what one program would print. None leaves that to the reader."""
        program = program_name(argv[0])
        arguments = Arguments(argv)
        if program in searches.PROGRAMS:
            return self.printed_by_search(searches.Grep(program, argv))
        if program in ("cut", "sed", "awk", "head", "tail", "jq", "yq"):
            return self._printed_by_filter(program, argv)
        if program == "git":
            return self._printed_by_git(argv)
        if program in ("tee", "tr"):
            return self.stdin()
        if arguments.has(_SILENCING_OPTIONS.get(program, "")):
            return ""
        if program in PRINTERS:
            return self._input(arguments.operands)
        if program in ("env", "printenv"):
            return self._printed_variables(program, arguments)
        if program.startswith(("python", "node", "ruby")):
            return self._printed_inline(arguments)
        if program in ("source", "."):
            for name, value in values.settings(self._input(arguments.operands[:1])):
                self.variables[name] = [value]
        elif program in ("cp", "mv", "scp"):
            return self._copy(program, Arguments(argv, "-i" if program == "scp" else ""))
        return None

    def _input(self, operands: list[str]) -> str:
        """Return the text of the operands that are files, or else the standard input."""
        names = [name for name in operands if self._is_file(name)]
        return "\n".join(self.read_file(name) for name in names or ["-"])

    def _is_file(self, name: str) -> bool:
        path = self.normalize(name)
        if name == "-" or path in self.written_texts:
            return True
        return os.path.isfile(path) or self._is_secret(path)

    def printed_by_search(self, grep: searches.Grep) -> str | None:
        if not grep.prints_lines():
            return None
        paths = grep.paths
        is_piped = self.stdin is not self._input_at_start
        if not paths and grep.is_recursive() and not (is_piped and grep.is_ripgrep):
            paths = ["."]
        printed = []
        for name in paths or ["-"]:
            if self.is_folder(name):
                printed += self._search_folder(grep, os.path.realpath(self.normalize(name)))
            elif grep.includes(os.path.basename(name)):
                lines = self.read_file(name).splitlines()
                try:
                    printed += grep.printed(lines)
                except NotUnderstood:
                    printed += lines
        return _as_text(printed)

    def _search_folder(self, grep: searches.Grep, folder: str) -> list[str]:
        printed: list[str] = []
        if not grep.is_recursive():
            return printed
        for path in filter(self._is_secret, locations.find_below(self._project, folder)):
            try:
                lines = grep.printed(self.read_file(path).splitlines())
            except NotUnderstood:
                return []  # most searches are not after a secret, and the output is masked
            if self.files_revealed_in(_as_text(lines)) and grep.reaches(path, folder):
                printed += lines
        return printed

    def _printed_by_filter(self, program: str, argv: list[str]) -> str:
        if program == "cut":
            arguments = Arguments(argv, _CUT_OPTIONS)
        elif program.endswith("sed"):
            arguments = Arguments(argv, "-e -f --expression", glued="-i")
        elif program.endswith("awk"):
            arguments = Arguments(argv, "-F -v -f")
        else:
            arguments = Arguments(argv, "-n -c" if program in ("head", "tail") else "")
        lines = self._input(arguments.operands).splitlines()
        try:
            return _as_text(_filtered(program, arguments, lines))
        except NotUnderstood:
            return _as_text(lines)

    def _printed_by_git(self, argv: list[str]) -> str | None:
        command = Arguments(argv, "-C -c", ordered=True)
        if command.has_subcommand("grep"):
            return self.printed_by_search(searches.Grep("git-grep", command.operands))
        texts = []
        for operand in files_shown_by_git(argv):
            revision, colon, name = operand.rpartition(":")
            path = self.normalize(os.path.join(*command.values("-C"), name))
            if not self._is_secret(path):
                continue
            if not colon:
                operand = f"HEAD:./{name}"
            committed = git.ask(self.cwd, "cat-file", "blob", operand)
            if committed is not None:
                texts.append(self._note_secrets(path, committed))
            if committed is None or not revision:
                texts.append(self.read_file(path))
        return _as_text(texts) or None

    def _printed_variables(self, program: str, arguments: Arguments) -> str | None:
        names = arguments.operands
        if program == "env" and names:
            return None  # it runs a command
        return _as_text(
            [f"{name}={''.join(self.get_variable(name))}" for name in names or self.variables]
        )

    def _printed_inline(self, arguments: Arguments) -> str | None:
        code = " ".join(arguments.operands)
        names = files_opened_inline(arguments)
        if names and (arguments.has("-p") or re.search(r"print|console\.|puts|stdout", code)):
            return self._input(names)
        return None

    def _copy(self, program: str, arguments: Arguments) -> str | None:
        """Follow a copy or a move to its new name. One sent to another machine counts as shown."""
        if len(arguments.operands) < 2:
            return None
        *sources, target = arguments.operands
        if program == "scp":
            return self._input(sources)
        is_kept = arguments.has("-n --no-clobber") and self.is_on_disk(target)
        if not is_kept and not self.is_folder(target):
            self.written_texts[self.normalize(target)] = fixed_output(self._input(sources))
        return None


def _filtered(program: str, arguments: Arguments, lines: list[str]) -> list[str]:
    script = first_or(arguments.operands, "")
    if UNKNOWN in script or (arguments.has("-f") and program.endswith(("sed", "awk"))):
        raise NotUnderstood
    if program == "cut":
        return filters.cut(arguments, lines)
    if program.endswith("sed"):
        if arguments.has("-i --in-place"):
            return []
        script = "\n".join(arguments.values("-e --expression")) or script
        return filters.sed(arguments, script, lines)
    if program.endswith("awk"):
        return filters.awk(arguments, script, lines)
    if program in ("jq", "yq"):
        return filters.jq(script, lines)
    return filters.head_or_tail(arguments, lines)


def _as_text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _is_revealed(secret: str, printed: str) -> bool:
    return secret[:TELLING_LENGTH] in printed or secret[-TELLING_LENGTH:] in printed
