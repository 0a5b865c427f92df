"""What each program writes. A new program is one row in PROGRAMS."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, has_unknown, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.paths import spellings
from agent_kit.shell.state import unknown_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional

    from agent_kit.shell.state import Output, State

    # Records a call's writes, and returns what it prints if that can be known.
    Handler = Callable[[Arguments, State], Optional[Output]]

# Which operands a program writes.
NONE = slice(0)
ALL = slice(None)
FIRST = slice(1)
SECOND = slice(1, 2)


class Row:
    """What is known of a program.

    writes       which operands are written, after any `script` operand
    outputs      options whose value is a path that is written
    when         it writes its operands only with one of these options
    unless       ...and with none of these
    script       the first operand is a script or a mode, unless one of these options gave it
    replaces     it removes or replaces a link, instead of writing through it
    removes      it removes its operands and puts nothing in their place
    overwrites   it replaces the whole content of its operands
    tree         options that make it reach all below a folder; `always_tree` if it needs none
    valued       its other options that take a value; `glued` and `ordered` are as for Arguments
    complete     it writes nothing beyond what this row says
    risky        ...except with one of these options
    handler      for more than a row can say: the module and function that read the rest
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
        overwrites: bool = False,
        tree: str = "",
        always_tree: bool = False,
        valued: str = "",
        glued: str = "",
        ordered: bool = False,
        complete: bool = False,
        risky: str = "",
        handler: str = "",
    ) -> None:
        self.writes = writes
        self.outputs = outputs
        self.when = when
        self.unless = unless
        self.script = script
        self.replaces = replaces
        self.removes = removes
        self.overwrites = overwrites
        self.tree = tree
        self.always_tree = always_tree
        self.valued = valued
        self.glued = glued
        self.ordered = ordered
        self.complete = complete
        self.risky = risky
        self.handler = handler


def _wrapper(valued: str = "", complete: bool = True) -> Row:
    return Row(valued=valued, ordered=True, complete=complete, handler="wrappers.read_wrapper")


_COMMON_OUTPUTS = "--out --output --outfile --output-file --out-dir --outdir --output-dir"
_COPY_OPTIONS = "-t --target-directory -S --suffix"
_CHECK_OPTIONS = "--check --check-only --diff"
_SED_SCRIPT_OPTIONS = "-e --expression -f --file"

PROGRAMS = {
    "cmp comm diff cut paste join column expand fmt fold nl rev tac more jq": Row(complete=True),
    "wc du df stat strings od hexdump zcat zgrep bzcat xzcat": Row(complete=True),
    "md5sum shasum sha1sum sha256sum sha512sum": Row(complete=True),
    "file": Row(complete=True, risky="-C --compile"),
    "rg": Row(complete=True, risky="--pre --hostname-bin"),
    "date id ps printenv seq sleep type uname wait which whoami": Row(complete=True),
    "echo printf pwd": Row(complete=True, ordered=True, handler="output.read"),
    "cat tr ls basename dirname realpath readlink": Row(complete=True, handler="output.read"),
    "head tail": Row(valued="-n -c", complete=True, handler="output.read"),
    "grep egrep fgrep": Row(
        valued="-e -f -m -A -B -C --include --exclude --exclude-dir",
        complete=True,
        handler="output.read",
    ),
    "sort": Row(
        outputs="-o --output",
        valued="-k -t -S -T",
        complete=True,
        risky="--compress-program",
        handler="output.read",
    ),
    "uniq": Row(
        SECOND,
        valued="-f -s -w --skip-fields --skip-chars --check-chars",
        complete=True,
        handler="output.read",
    ),
    "xxd": Row(SECOND, valued="-c -g -l -s -n -o -cols -len"),
    "iconv": Row(outputs="-o --output", valued="-f -t", complete=True),
    "base64 shuf tree": Row(outputs="-o --output", complete=True, risky="-R"),
    "find": Row(complete=True, handler="find.read"),
    "rm": Row(ALL, replaces=True, removes=True, tree="-r -R --recursive"),
    "unlink rmdir": Row(ALL, replaces=True, removes=True),
    "trash trash-put rimraf": Row(ALL, replaces=True, removes=True, always_tree=True),
    "tee": Row(complete=True, handler="files.read_tee"),
    "sponge": Row(handler="files.read_tee"),
    "mkfifo": Row(ALL),
    "dos2unix unix2dos": Row(ALL, unless="-n --newfile -i --info -O", replaces=True),
    "shred": Row(ALL, overwrites=True, valued="-n -s"),
    "touch": Row(valued="-d -r -t --date --reference", handler="files.read_touch"),
    "truncate": Row(ALL, overwrites=True, valued="-s -r --size --reference"),
    "fallocate": Row(ALL, valued="-l -o"),
    "chmod chown chgrp chattr": Row(handler="files.read_chmod"),
    "mkdir": Row(valued="-m --mode", handler="files.read_mkdir"),
    "cp mv ln link": Row(valued=_COPY_OPTIONS, handler="files.read_copy"),
    "install": Row(
        valued=_COPY_OPTIONS + " -m -o -g --mode --owner --group", handler="files.read_copy"
    ),
    "rsync scp": Row(
        valued="-e -f --exclude --include --filter --exclude-from --files-from",
        handler="files.read_copy",
    ),
    "ditto": Row(valued="--arch --bom", handler="files.read_ditto"),
    "dd": Row(handler="files.read_dd"),
    "split": Row(
        SECOND,
        valued="-a -b -C -l -n -t --lines --bytes --number --suffix-length --additional-suffix",
    ),
    "csplit": Row(outputs="-f --prefix"),
    "rename": Row(ALL, script="-e", unless="-n", replaces=True),
    "sed": Row(
        ALL,
        when="-i -I --in-place",
        script=_SED_SCRIPT_OPTIONS,
        valued=_SED_SCRIPT_OPTIONS,
        glued="-i -I",
        replaces=True,
        complete=True,
        risky="-f --file --expression",
        handler="inline.read_sed",
    ),
    "perl ruby": Row(
        ALL,
        when="-i",
        script="-e -E",
        valued="-e -E -I -r",
        glued="-i -M -F",
        ordered=True,
        replaces=True,
        handler="inline.read_perl",
    ),
    "awk mawk": Row(
        ALL, when="-i", script="-f", valued="-F -v -f -i", complete=True, handler="inline.read_awk"
    ),
    "yq": Row(ALL, when="-i --inplace", script="--from-file"),
    "sd": Row(slice(2, None), unless="-p --preview"),
    "ed ex vi vim nvim": Row(valued="-c --cmd -u", handler="inline.read_editor"),
    "sqlite3 duckdb": Row(handler="sql.read_client"),
    "python pypy py": Row(valued="-c -m -W -X", ordered=True, handler="wrappers.read_python"),
    "node nodejs bun": Row(
        valued="-e -p -pe -r --eval --print --require", ordered=True, handler="javascript.read"
    ),
    "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd": Row(
        outputs="-o", valued="-S -T", handler="archives.read_compressor"
    ),
    "tar bsdtar": Row(handler="archives.read_tar"),
    "zip": Row(FIRST, valued="-x -i -P", unless="-sf -T", handler="archives.read_zip"),
    "unzip": Row(valued="-d -x -P", handler="archives.read_unzip"),
    "patch": Row(
        outputs="-o --output",
        valued="-p -i -d -F -r --strip --input --directory",
        handler="patches.read",
    ),
    "apply_patch applypatch": Row(handler="apply_patch.read"),
    "git": Row(
        valued="-C -c --git-dir --work-tree",
        ordered=True,
        complete=True,
        risky="-c --config-env --exec-path",
        handler="git.read",
    ),
    "curl": Row(outputs="-o --output --output-dir", valued="-H -d -X -u -A"),
    "wget": Row(outputs="-O -P -o --output-document --directory-prefix"),
    "openssl": Row(outputs="-out"),
    "pandoc gcc g++ cc clang go rustc": Row(outputs="-o --output"),
    "pytest": Row(outputs="--junitxml --junit-xml --html --log-file --basetemp"),
    "json.tool": Row(SECOND, valued="--indent"),
    "black isort": Row(
        ALL, unless=_CHECK_OPTIONS + " -c", valued="-l --config --exclude --extend-exclude --skip"
    ),
    "ruff": Row(
        valued="--config --exclude --extend-exclude --select --ignore", handler="files.read_ruff"
    ),
    "rustfmt": Row(ALL, unless=_CHECK_OPTIONS),
    "prettier gofmt goimports shfmt biome": Row(
        ALL, when="-w --write", valued="--config --ignore-path"
    ),
    "eslint": Row(ALL, when="--fix", valued="-c --config --ignore-pattern"),
    "autopep8 autoflake yapf clang-format": Row(ALL, when="-i --in-place", valued="--exclude"),
    "command builtin exec nohup setsid busybox": _wrapper("-a"),
    "sudo doas": _wrapper("-u -g", complete=False),
    "env": _wrapper("-u -C --unset --chdir", complete=False),
    "nice ionice stdbuf": _wrapper("-n -c -i -o -e"),
    "watch": _wrapper("-n --interval", complete=False),
    "timeout": _wrapper("-s -k --signal --kill-after"),
    "flock": _wrapper("-w -E", complete=False),
    "time": Row(
        outputs="-o --output",
        valued="-f",
        ordered=True,
        complete=True,
        handler="wrappers.read_wrapper",
    ),
    "script": Row(valued="-c --command", handler="wrappers.read_script_command"),
    "npx uvx bunx": Row(
        valued="-p --package --from --with", ordered=True, handler="wrappers.read_wrapper"
    ),
    "uv poetry pipenv pdm hatch pnpm yarn npm bundle": Row(
        valued="-C --dir --cwd --prefix --filter -F --workspace",
        ordered=True,
        handler="wrappers.read_package_runner",
    ),
    "sh bash dash zsh ksh source .": Row(
        valued="-o -O",
        ordered=True,
        complete=True,
        risky="-i -l --login",
        handler="wrappers.read_shell",
    ),
    "docker podman nerdctl docker-compose podman-compose": Row(handler="remote.read_docker"),
    "kubectl oc": Row(handler="remote.read_kubectl"),
    "ssh": Row(handler="remote.read_ssh"),
    "pwsh powershell": Row(handler="powershell.read_pwsh"),
    "xargs": Row(
        valued="-I -n -P -L -d -a -s -E",
        glued="-i",
        ordered=True,
        complete=True,
        handler="wrappers.read_xargs",
    ),
}
_UNLISTED = Row(outputs=_COMMON_OUTPUTS, handler="wrappers.read_unlisted")
_TOOL_FOLDERS = ("bin", ".bin", "Scripts")
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
_ONLY_PRINTS = "output.read"


def read(argv: list[str], state: State) -> Output:
    """Record what one call writes, and return what it prints."""
    name = program_name(argv[0])
    if name.startswith(("python", "pypy")):
        name = name.rstrip("0123456789.")
    folder = os.path.dirname(argv[0])
    # ./scripts/install is the project's own program, whatever it is called.
    is_projects_own = bool(folder) and os.path.basename(folder) not in _TOOL_FOLDERS
    row = _UNLISTED
    if not is_projects_own:
        row = _find_row(name)
    if row is not _UNLISTED:
        argv = [name, *argv[1:]]

    arguments = Arguments(argv, f"{row.valued} {row.outputs}", row.glued, row.ordered)
    if arguments.has("--help --version"):
        state.reads_only = False
        return unknown_output
    if folder not in _SYSTEM_FOLDERS or not row.complete or _may_do_more(row, arguments):
        state.reads_only = False

    for path in arguments.values(row.outputs):
        state.record_write(path, destroys=True)
    for path in _written_operands(row, arguments):
        _record_operand(path, row, arguments, state)

    if not row.handler:
        return unknown_output
    if row.handler == _ONLY_PRINTS:
        # What a program prints matters only if it is passed on, so its module may never be loaded.
        return lambda: _run_handler(row, arguments, state)()
    return _run_handler(row, arguments, state)


def _find_row(name: str) -> Row:
    # A hook looks up only a few names, so a search costs less than building an index.
    for names, row in PROGRAMS.items():
        if name in names and name in names.split():
            return row
    return _UNLISTED


def load_handler(name: str) -> Handler:
    """Import a row's handler; done late because a command needs few of them, if any."""
    module_name, function_name = name.split(".")
    module = __import__(f"agent_kit.shell.{module_name}", fromlist=[function_name])
    handler: Handler = getattr(module, function_name)
    return handler


def _run_handler(row: Row, arguments: Arguments, state: State) -> Output:
    output = load_handler(row.handler)(arguments, state)
    if output is None:
        return unknown_output
    return output


def _may_do_more(row: Row, arguments: Arguments) -> bool:
    """Return whether a program that mostly reads may have been asked for more."""
    can_write = row.outputs or row.risky or row.writes != NONE
    if not can_write and row.handler in ("", _ONLY_PRINTS):
        return False
    if has_unknown(arguments.argv) or arguments.has(row.risky):
        return True
    # Long options can be cut short, as in `sort --out=FILE`.
    writing_options = f"{row.outputs} {row.when} {row.risky}".split()
    for option, _ in arguments.options:
        if option.startswith("--") and any(name.startswith(option) for name in writing_options):
            return True
    return False


def _written_operands(row: Row, arguments: Arguments) -> list[str]:
    if (row.when and not arguments.has(row.when)) or arguments.has(row.unless):
        return []
    operands = [word for word in arguments.operands if word]
    if row.script and not arguments.has(row.script):
        operands = operands[1:]
    return operands[row.writes]


def _record_operand(path: str, row: Row, arguments: Arguments, state: State) -> None:
    follow = not row.replaces or arguments.has("--follow-symlinks")
    tree = row.always_tree or arguments.has(row.tree)
    record = state.record_write
    if row.replaces and (arguments.has("-f --force") or path in state.unmatched_globs):
        record = state.record_write_if_present
    destroys = row.removes or row.overwrites
    if row.removes and not tree and state.is_folder(path):
        destroys = os.path.islink(state.resolve(path))  # a folder goes only if it is empty
    record(path, follow=follow, tree=tree, removes=row.removes, destroys=destroys)
    if tree and row.removes and UNKNOWN not in state.resolve(path):
        real_path = spellings(state.resolve(path), follow=False)[0]
        state.deleted_trees.append(real_path)
