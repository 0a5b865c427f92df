"""Which secret files a search by grep or ripgrep would open, and which lines it would print."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from agent_kit import git
from agent_kit.clients import Search
from agent_kit.project import relative_path
from agent_kit.secrets.filters import NotUnderstood, compile_pattern
from agent_kit.shell import first_or, parse_number
from agent_kit.shell.options import Arguments

GREPS = ("grep", "egrep", "fgrep", "ggrep")
PROGRAMS = (*GREPS, "rg", "ag", "git-grep")
_VALUED = "-e --regexp -f --file -A -B -C -m --max-count --after-context --before-context --context"
_GREP_VALUED = f"{_VALUED} --include --exclude --exclude-dir -d"
_RG_VALUED = f"{_VALUED} -g --glob --iglob -t --type -T --type-not -r --replace -j -M --max-depth"
_QUIET = "-q --quiet --silent -l --files-with-matches --files-without-match -c --count --files"


class Grep:
    """One call of a search program."""

    def __init__(self, program: str, argv: list[str]) -> None:
        self.program = program
        self.is_ripgrep = program in ("rg", "ag")
        self.arguments = Arguments(argv, _RG_VALUED if self.is_ripgrep else _GREP_VALUED)
        self.patterns = self.arguments.values("-e --regexp")
        self.paths = self.arguments.operands
        if not self.arguments.has("-e --regexp -f --file"):
            self.patterns = [first_or(self.paths, "")]
            self.paths = self.paths[1:]

    @classmethod
    def for_tool(cls, search: Search) -> Grep:
        """Return the call that a client's own search tool makes."""
        argv = ["rg", "--hidden", "-e", search.pattern]
        argv += ["-B", str(search.lines_before), "-A", str(search.lines_after)]
        argv += [f"--glob={glob}" for glob in search.globs]
        if search.file_type:
            argv.append(f"--type={search.file_type}")
        if search.ignores_case:
            argv.append("-i")
        return cls("rg", [*argv, "--", search.path])

    def prints_lines(self) -> bool:
        lists_others = self.arguments.has("-L") and not self.is_ripgrep
        return not self.arguments.has(_QUIET) and not lists_others

    def is_recursive(self) -> bool:
        if self.program not in GREPS:
            return True
        return self.arguments.has("-r -R --recursive --dereference-recursive")

    def reaches(self, path: str, top: str) -> bool:
        """Tell whether a search of the folder `top` opens a file below it."""
        parts = relative_path(path, top).split("/")
        if self.program == "git-grep":
            return bool(git.paths(top, "ls-files", "--", path))
        if self.is_ripgrep:
            return self._ripgrep_reaches(path, parts)
        excluded_folders = self.arguments.values("--exclude-dir")
        if any(_matches_any(folder, excluded_folders) for folder in parts[:-1]):
            return False
        return self.includes(parts[-1])

    def includes(self, name: str) -> bool:
        """Tell whether a file's name passes --include and --exclude."""
        if _matches_any(name, self.arguments.values("--exclude")):
            return False
        return _matches_any(name, self.arguments.values("--include") or ["*"])

    def _ripgrep_reaches(self, path: str, parts: list[str]) -> bool:
        arguments = self.arguments
        globs = arguments.values("-g --glob --iglob")
        exclusions = [glob[1:] for glob in globs if glob.startswith("!")]
        inclusions = [glob for glob in globs if not glob.startswith("!")]
        relative = "/".join(parts)
        if any(_matches_any(name, exclusions) for name in [*parts, relative]):
            return False
        unrestricted = len(arguments.values("-u --unrestricted"))
        sees_hidden = arguments.has("--hidden -.") or unrestricted > 1
        if not sees_hidden and any(folder.startswith(".") for folder in parts[:-1]):
            return False
        if inclusions:  # a glob takes in a file that is hidden or ignored
            return _matches_any(parts[-1], inclusions) or _matches_any(relative, inclusions)
        if types := arguments.values("-t --type"):
            if path.rpartition(".")[2].replace("yml", "yaml") not in types:
                return False
        elif parts[-1].startswith(".") and not sees_hidden:
            return False
        if unrestricted or arguments.has("--no-ignore --no-ignore-vcs"):
            return True
        return not is_ignored(path)

    def printed(self, lines: list[str]) -> list[str]:
        """Return what it prints of a file's lines. Raise NotUnderstood if that cannot be told."""
        arguments = self.arguments
        pattern = self._compile()
        is_inverted = arguments.has("-v --invert-match")
        indexes = [
            index for index, line in enumerate(lines) if bool(pattern.search(line)) != is_inverted
        ]
        indexes = indexes[: self._number("-m --max-count") or None]
        if arguments.has("-o --only-matching"):
            return [match[0] for index in indexes for match in pattern.finditer(lines[index])]
        context = self._number("-C --context -1 -2 -3 -4 -5 -6 -7 -8 -9")
        before = self._number("-B --before-context") or context
        after = self._number("-A --after-context") or context
        printed = []
        for index in indexes:
            printed += lines[max(0, index - before) : index + after + 1]
        return printed

    def _number(self, options: str) -> int:
        for option, value in self.arguments.options:
            if option in options.split():
                return parse_number(value or option[1:], max_digits=9) or 0
        return 0

    def _compile(self) -> re.Pattern[str]:
        arguments = self.arguments
        if arguments.has("-f --file"):
            raise NotUnderstood
        is_fixed = self.program == "fgrep" or arguments.has("-F --fixed-strings")
        is_extended = self.program == "egrep" or arguments.has("-E -P --extended-regexp")
        is_basic = not (is_fixed or is_extended or self.is_ripgrep)
        ignores_case = arguments.has("-i --ignore-case -S --smart-case")
        sources = []
        for pattern in self.patterns:
            if is_fixed:
                pattern = re.escape(pattern)
            sources.append(compile_pattern(pattern, is_basic).pattern)
        source = "|".join(sources)
        if arguments.has("-w --word-regexp"):
            source = rf"\b(?:{source})\b"
        return compile_pattern(source, is_basic=False, ignores_case=ignores_case)


def is_ignored(path: str) -> bool:
    """Tell whether git ignores a file. One that is tracked is not ignored."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return git.ask(folder, "check-ignore", "--quiet", "--", path) is not None


def _matches_any(name: str, globs: list[str]) -> bool:
    for glob in globs:
        glob = glob.removeprefix("./").removeprefix("**/").rstrip("/")
        start, _, rest = glob.partition("{")
        choices, _, end = rest.partition("}")
        if any(fnmatchcase(name, start + choice + end) for choice in choices.split(",")):
            return True
    return False
