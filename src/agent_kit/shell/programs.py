"""What each program writes. A new program is one row in PROGRAMS."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import spellings, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import Output, State

NONE, ALL, FIRST, SECOND = slice(0), slice(None), slice(1), slice(1, 2)


class Row:
    """
    writes    which operands are written, after any `script` operand
    outputs   options whose value is a path that is written
    when      it writes its operands only with one of these options
    unless    ...and with none of these
    script    the first operand is a script or a mode, unless one of these options gave it
    replaces  it removes or replaces a link, instead of writing through it
    removes   it removes its operands and puts nothing in their place
    tree      options that make it reach all below a folder
    valued    its other options that take a value; `glued` ones take it attached, or not at all
    reads     it writes nothing beyond what this row says
    risky     ...except with one of these options
    by        for more than a row can say: the module and function that read the rest
    """

    def __init__(
        self,
        writes: slice = NONE,
        *,
        outputs: str = "",
        when: str = "",
        unless: str = "",
        script: str = "",
        replaces: bool = False,
        removes: bool = False,
        tree: str = "",
        valued: str = "",
        glued: str = "",
        ordered: bool = False,
        reads: bool = False,
        risky: str = "",
        by: str = "",
    ) -> None:
        self.writes, self.outputs, self.when, self.unless = writes, outputs, when, unless
        self.script, self.replaces, self.tree = script, replaces, tree
        self.removes = removes
        self.reads, self.risky, self.by = reads, risky, by
        self.valued, self.glued, self.ordered = f"{valued} {outputs}", glued, ordered


def _wrapper(valued: str = "", reads: bool = True) -> Row:
    return Row(valued=valued, ordered=True, reads=reads, by="wrappers.wrapped")


_OUT = "--out --output --outfile --output-file --out-dir --outdir --output-dir"
_COPY = "-t --target-directory -S --suffix"
_CHECKS = "--check --check-only --diff"
_SED = "-e --expression -f --file"

PROGRAMS = {
    "cmp comm diff cut paste join column expand fmt fold nl rev tac more jq": Row(reads=True),
    "wc du df stat strings od hexdump zcat zgrep bzcat xzcat": Row(reads=True),
    "md5sum shasum sha1sum sha256sum sha512sum": Row(reads=True),
    "file": Row(reads=True, risky="-C --compile"),
    "rg": Row(reads=True, risky="--pre --hostname-bin"),
    "date id ps printenv seq sleep type uname wait which whoami": Row(reads=True),
    "echo printf pwd": Row(reads=True, ordered=True, by="output.printed"),
    "cat tr ls basename dirname realpath readlink": Row(reads=True, by="output.printed"),
    "head tail": Row(valued="-n -c", reads=True, by="output.printed"),
    "grep egrep fgrep": Row(
        valued="-e -f -m -A -B -C --include --exclude --exclude-dir",
        reads=True,
        by="output.printed",
    ),
    "sort": Row(
        outputs="-o --output",
        valued="-k -t -S -T",
        reads=True,
        risky="--compress-program",
        by="output.printed",
    ),
    "uniq": Row(
        SECOND,
        valued="-f -s -w --skip-fields --skip-chars --check-chars",
        reads=True,
        by="output.printed",
    ),
    "xxd": Row(SECOND, valued="-c -g -l -s -n -o -cols -len"),
    "iconv": Row(outputs="-o --output", valued="-f -t", reads=True),
    "base64 shuf tree": Row(outputs="-o --output", reads=True, risky="-R"),
    "find": Row(reads=True, by="find.read"),
    "rm": Row(ALL, replaces=True, removes=True, tree="-r -R --recursive"),
    "unlink rmdir": Row(ALL, replaces=True, removes=True),
    "trash trash-put rimraf": Row(ALL, replaces=True, removes=True, tree="always"),
    "tee": Row(ALL, reads=True, by="files.tee"),
    "sponge mkfifo": Row(ALL),
    "dos2unix unix2dos": Row(ALL, unless="-n --newfile -i --info -O", replaces=True),
    "shred": Row(ALL, valued="-n -s"),
    "touch": Row(valued="-d -r -t --date --reference", by="files.touch"),
    "truncate fallocate": Row(ALL, valued="-s -r -l -o --size --reference"),
    "chmod chown chgrp chattr": Row(by="files.change_mode"),
    "mkdir": Row(valued="-m --mode", by="files.make_folder"),
    "cp mv ln link": Row(valued=_COPY, by="files.copy"),
    "install": Row(valued=_COPY + " -m -o -g --mode --owner --group", by="files.copy"),
    "rsync scp": Row(
        valued="-e -f --exclude --include --filter --exclude-from --files-from", by="files.copy"
    ),
    "dd": Row(by="files.dd"),
    "split": Row(
        SECOND,
        valued="-a -b -C -l -n -t --lines --bytes --number --suffix-length --additional-suffix",
    ),
    "csplit": Row(outputs="-f --prefix"),
    "rename": Row(ALL, script="-e", unless="-n", replaces=True),
    "sed gsed": Row(
        ALL,
        when="-i -I --in-place",
        script=_SED,
        valued=_SED,
        glued="-i -I",
        replaces=True,
        reads=True,
        risky="-f --file --expression",
        by="inline.sed",
    ),
    "perl ruby": Row(
        ALL,
        when="-i",
        script="-e -E",
        valued="-e -E -I -r",
        glued="-i -M -F",
        ordered=True,
        replaces=True,
        by="inline.perl",
    ),
    "awk gawk mawk": Row(
        ALL, when="-i", script="-f", valued="-F -v -f -i", reads=True, by="inline.awk"
    ),
    "yq": Row(ALL, when="-i --inplace", script="--from-file"),
    "sd": Row(slice(2, None), unless="-p --preview"),
    "ed ex vi vim nvim": Row(valued="-c --cmd -u", by="inline.editor"),
    "sqlite3 duckdb": Row(by="sql.client"),
    "python pypy py": Row(valued="-c -m -W -X", ordered=True, by="wrappers.python"),
    "node nodejs bun": Row(
        valued="-e -p -pe -r --eval --print --require", ordered=True, by="javascript.read"
    ),
    "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd": Row(
        outputs="-o", valued="-S -T", by="archives.compress"
    ),
    "tar bsdtar": Row(by="archives.tar"),
    "zip": Row(FIRST, valued="-x -i -P", unless="-sf -T", by="archives.zip_moves"),
    "unzip": Row(valued="-d -x -P", by="archives.unzip"),
    "patch": Row(
        outputs="-o --output",
        valued="-p -i -d -F -r --strip --input --directory",
        by="patches.patch",
    ),
    "apply_patch applypatch": Row(by="apply_patch.read"),
    "git": Row(
        valued="-C -c --git-dir --work-tree",
        ordered=True,
        reads=True,
        risky="-c --config-env --exec-path",
        by="git.read",
    ),
    "curl": Row(outputs="-o --output --output-dir", valued="-H -d -X -u -A"),
    "wget": Row(outputs="-O -P -o --output-document --directory-prefix"),
    "openssl": Row(outputs="-out"),
    "pandoc gcc g++ cc clang go rustc": Row(outputs="-o --output"),
    "pytest": Row(outputs="--junitxml --junit-xml --html --log-file --basetemp"),
    "json.tool": Row(SECOND, valued="--indent"),
    "black isort": Row(
        ALL, unless=_CHECKS + " -c", valued="-l --config --exclude --extend-exclude --skip"
    ),
    "ruff": Row(valued="--config --exclude --extend-exclude --select --ignore", by="files.ruff"),
    "rustfmt": Row(ALL, unless=_CHECKS),
    "prettier gofmt goimports shfmt biome": Row(
        ALL, when="-w --write", valued="--config --ignore-path"
    ),
    "eslint": Row(ALL, when="--fix", valued="-c --config --ignore-pattern"),
    "autopep8 autoflake yapf clang-format": Row(ALL, when="-i --in-place", valued="--exclude"),
    "command builtin exec nohup setsid busybox": _wrapper("-a"),
    "sudo doas": _wrapper("-u -g", reads=False),
    "env": _wrapper("-u -C --unset --chdir", reads=False),
    "nice ionice stdbuf": _wrapper("-n -c -i -o -e"),
    "watch": _wrapper("-n --interval", reads=False),
    "timeout": _wrapper("-s -k --signal --kill-after"),
    "flock": _wrapper("-w -E", reads=False),
    "time": Row(
        outputs="-o --output", valued="-f", ordered=True, reads=True, by="wrappers.wrapped"
    ),
    "script": Row(valued="-c --command", by="wrappers.terminal"),
    "npx uvx bunx": Row(valued="-p --package --from --with", ordered=True, by="wrappers.wrapped"),
    "uv poetry pipenv pdm hatch pnpm yarn npm bundle": Row(ordered=True, by="wrappers.run"),
    "sh bash dash zsh ksh source .": Row(
        valued="-o -O", ordered=True, reads=True, risky="-i -l --login", by="wrappers.shell"
    ),
    "pwsh powershell": Row(by="powershell.program"),
    "xargs": Row(
        valued="-I -n -P -L -d -a -s -E", glued="-i", ordered=True, reads=True, by="wrappers.xargs"
    ),
}
_ROWS = {name: row for names, row in PROGRAMS.items() for name in names.split()}
_OTHER = Row(outputs=_OUT, by="wrappers.own_script")
_TOOL_FOLDERS = ("bin", ".bin", "Scripts")


def read(argv: list[str], state: State) -> Output:
    """Note what one call writes, and return what it prints."""
    name = program_name(argv[0])
    name = name.rstrip("0123456789.") if name.startswith(("python", "pypy")) else name
    # ./scripts/install is the project's own program, whatever it is called.
    folder = os.path.dirname(argv[0])
    own = folder and os.path.basename(folder) not in _TOOL_FOLDERS
    row = _OTHER if own else _ROWS.get(name, _OTHER)
    argv = argv if row is _OTHER else [name, *argv[1:]]
    given = Arguments(argv, row.valued, row.glued, row.ordered)
    if given.has("--help --version"):
        state.reads_only = False
        return unknown
    if folder not in ("", "/bin", "/usr/bin") or not row.reads or _in_doubt(row, argv, given):
        state.reads_only = False

    for path in given.values(row.outputs):
        state.write(path)
    if (not row.when or given.has(row.when)) and not given.has(row.unless):
        operands = [word for word in given.operands if word]
        operands = operands[1:] if row.script and not given.has(row.script) else operands
        follow = not row.replaces or given.has("--follow-symlinks")
        tree = row.tree == "always" or given.has(row.tree)
        for path in operands[row.writes]:
            may_be_missing = row.replaces and (given.has("-f --force") or path in state.unmatched)
            note = state.change if may_be_missing else state.write
            note(path, follow=follow, tree=tree, removes=row.removes)
            if tree and row.replaces and UNKNOWN not in state.path(path):
                state.deleted.append(spellings(state.path(path), follow=False)[0])
    if not row.by:
        return unknown

    module, function = row.by.split(".")

    def further() -> Output:
        found = getattr(__import__(f"agent_kit.shell.{module}", fromlist=[function]), function)
        return found(argv, given, state) or unknown

    # What a program prints matters only if it is passed on, so its module may never be loaded.
    return (lambda: further()()) if module == "output" else further()


def _in_doubt(row: Row, argv: list[str], given: Arguments) -> bool:
    """Whether a program that mostly reads may have been asked for more."""
    if not (row.outputs or row.risky or row.writes != NONE or row.by not in ("", "output.printed")):
        return False
    if any(UNKNOWN in word for word in argv) or given.has(row.risky):
        return True
    # Long options can be cut short, as in `sort --out=FILE`.
    options = {option for option, _ in given.options if option.startswith("--")}
    known = f"{row.outputs} {row.when} {row.risky}".split()
    return any(full.startswith(option) for option in options for full in known)
