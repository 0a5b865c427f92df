"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import gc
import io
import sys
from collections.abc import Callable
from typing import Any

import click

from agent_starter import clients
from agent_starter.errors import Problem

INSTALLER_COMMANDS = ("init", "doctor", "diff", "update", "uninstall", "plugin", "completion")

# Each command of kit.py and its summary, under its heading in the help.
RUNTIME_COMMANDS = {
    "Guard and tests": {
        "test": "Run the whole suite, and record the result.",
        "lint": "Run the lint and type checks, and list what is new.",
        "lock": "Lock test files.",
        "verify": "Check the locked tests and the policy, for CI.",
        "explain": "Show what the guard makes of a shell command.",
        "refusals": "List the latest refusals on this machine.",
        "undo": "Take back what the agent changed in its last turn.",
        "restore": "Undo what commands did to guarded files.",
        "builtin": "Print a built-in pack, lens or table, to start your own from.",
    },
    "Workflows": {
        "status": "Show where the running workflow stands.",
        "check": "Run the current phase's gates.",
        "approve": "At a terminal: approve the waiting card, or unlock a test.",
        "note": "Put something on record for the running playbook's gates.",
        "park": "Move unfinished code to a branch.",
        "ci": "Follow this branch's CI.",
        "lane": "Open, merge, drop or list lanes.",
        "board": "Open the build day's page for the room.",
        "demo": "Run the last good commit's demo, and leave it up.",
        "loop": "Work through the plan unattended.",
    },
}

AGENT_NAMES = [client.NAME for client in clients.CLIENTS]
AGENT_DESCRIPTIONS = ", or ".join(client.DESCRIPTION for client in clients.CLIENTS)

FOLDER = click.Path(file_okay=False)
folder = click.argument("folder", default=".", metavar="[DIR]", type=FOLDER)
dry_run = click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")
as_json = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
template = click.option("--template", metavar="PATH_OR_GIT_URL", help="Use a team's fork.")
ref = click.option("--ref", metavar="REF", help="A branch, tag or commit of the template.")


class SectionedGroup(click.Group):
    """Lists the commands under headings, in the order in which a person meets them."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {"Install and update": INSTALLER_COMMANDS, **RUNTIME_COMMANDS}
        width = max(len(name) for name in self.commands)
        for heading, names in sections.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(80)) for name in names
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  agent-starter {line}" for line in lines)


def finish(command: Callable[[], int], as_json: bool = False) -> None:
    """Exit with the command's status, and report an expected failure in a sentence."""
    try:
        sys.exit(command())
    except BrokenPipeError:
        raise  # click ends quietly
    except (Problem, OSError) as error:
        from agent_starter import report

        failure = report.as_problem(error)
        if as_json:
            report.print_json({"files": [], "problems": [str(failure)]})
        click.echo(f"Error: {failure}", err=True)
        sys.exit(failure.status)


@click.group(
    cls=SectionedGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=examples("init", "doctor", "diff", "update"),
)
@click.version_option(package_name="agent-starter", prog_name="agent-starter")
def cli() -> None:
    """Run a coding agent like a newly hired engineer, with guardrails enforced by code.

    Exit status: 0 done, 1 something needs a person, 2 misuse.
    """


@cli.command(
    epilog=examples(
        "init",
        "init ../shop --protect data/ --protect 'tests/golden/*.json'",
        "init --test-command 'make check' --dry-run",
        f"init --agent {AGENT_NAMES[0]}",
        "init --local",
    )
)
@folder
@click.option("--test-command", metavar="COMMAND", help="How to run the tests. Default: detected.")
@click.option(
    "--protect",
    metavar="PATH",
    multiple=True,
    help="A path or glob that the agent may not change. Default: detected. Repeatable.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice([clients.DEFAULT, *AGENT_NAMES], case_sensitive=False),
    help=f"Also set up {AGENT_DESCRIPTIONS}. Repeatable.",
)
@click.option(
    "--local", is_flag=True, help="Keep the kit out of git, in someone else's repository."
)
@template
@ref
@dry_run
@as_json
def init(folder: str, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Install the kit, overwriting nothing."""
    from agent_starter.commands import init

    chosen = init.Options(**options)
    finish(lambda: init.run(folder, chosen, dry_run=dry_run, as_json=as_json), as_json)


@cli.command(
    epilog=examples(
        "update",
        "update ../shop ../billing --template git@example.com:team/kit.git --ref v2",
        "update --take CLAUDE.md",
        "update --check",
    )
)
@click.argument("folders", nargs=-1, metavar="[DIR...]", type=FOLDER)
@template
@ref
@click.option(
    "--keep", metavar="PATH", multiple=True, type=click.Path(), help="Settle a conflict your way."
)
@click.option(
    "--take",
    metavar="PATH",
    multiple=True,
    type=click.Path(),
    help="Take the template's version; yours is backed up.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if an update is waiting.")
@dry_run
@as_json
def update(
    folders: tuple[str, ...], check: bool, dry_run: bool, as_json: bool, **options: Any
) -> None:
    """Pull template changes, keeping your edits."""
    from agent_starter.commands import update

    chosen = update.Options(**options)
    finish(
        lambda: update.run(folders, chosen, check=check, dry_run=dry_run, as_json=as_json), as_json
    )


@cli.command(epilog=examples("diff", "diff --mine"))
@folder
@click.option("--mine", is_flag=True, help="Show what you changed in the kit instead.")
@template
@ref
def diff(folder: str, mine: bool, **options: Any) -> None:
    """Show what update would change."""
    from agent_starter.commands import diff, update

    finish(lambda: diff.run(folder, update.Options(**options), mine=mine))


@cli.command(epilog=examples("doctor", "doctor ../shop --json"))
@folder
@as_json
def doctor(folder: str, as_json: bool) -> None:
    """Prove that the kit works, by running its hooks."""
    from agent_starter.commands import doctor

    finish(lambda: doctor.run(folder, as_json=as_json), as_json)


@cli.command(epilog=examples("uninstall --dry-run", "uninstall"))
@folder
@dry_run
@as_json
def uninstall(folder: str, dry_run: bool, as_json: bool) -> None:
    """Remove what is the kit's and unedited, and list the rest."""
    from agent_starter.commands import uninstall

    finish(lambda: uninstall.run(folder, dry_run=dry_run, as_json=as_json), as_json)


@cli.command(epilog=examples("plugin ~/agent-starter-plugin"))
@click.argument("folder", metavar="DIR", type=FOLDER)
@template
@ref
@dry_run
@as_json
def plugin(folder: str, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Write a Claude Code plugin, for every repository on a machine."""
    from agent_starter.commands import plugin

    finish(lambda: plugin.run(folder, dry_run=dry_run, as_json=as_json, **options), as_json)


@cli.command(epilog=examples("completion bash >> ~/.bashrc", "completion zsh >> ~/.zshrc"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that sets up tab completion."""
    from click.shell_completion import shell_complete

    shell_complete(cli, {}, "agent-starter", "_AGENT_STARTER_COMPLETE", f"{shell}_source")


def forward(name: str, summary: str) -> None:
    """Add a command of the runtime's: a repository's state is read by the kit that it carries."""

    @cli.command(
        name,
        short_help=summary,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True},
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        from agent_starter.commands import forward

        finish(lambda: forward.run(name, arguments, summary))


for runtime_commands in RUNTIME_COMMANDS.values():
    for command_name, command_summary in runtime_commands.items():
        forward(command_name, command_summary)


def main() -> None:
    # A run is short and mostly imports; collecting garbage during them costs a tenth of it.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="agent-starter")
    finally:
        gc.freeze()
