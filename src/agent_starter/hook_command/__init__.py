"""The command that every hook runs, made from hook.sh and hook.ps1."""

from pathlib import Path


def for_sh() -> str:
    return _one_line("hook.sh")


def for_powershell() -> str:
    return _one_line("hook.ps1")


def for_any_shell() -> str:
    return _in_both_languages(for_sh(), for_powershell())


def from_the_root() -> str:
    """Return a command with no variables, for a client that fills those in before the shell can."""
    sh = "set -- .claude/hooks/kit.py hook; command . ./.claude/hooks/agent_kit/python.sh; exit 1"
    script = "[scriptblock]::Create((gc -Raw -Lit .claude/hooks/agent_kit/python.ps1))"
    return _in_both_languages(sh, f"&({script}) .claude/hooks/kit.py hook; exit 1")


def for_each_shell(wired: str, client_name: str) -> tuple[str, str]:
    """Return a client's command for sh and for PowerShell. A fork's own serves whole as both."""
    halves = (for_sh(), for_powershell()) if wired == for_any_shell() else (wired, wired)
    return for_client(halves[0], client_name), for_client(halves[1], client_name)


def _in_both_languages(sh: str, powershell: str) -> str:
    """Return one line that is valid in both languages, since the client picks the shell.

    To sh the opening is an empty expansion and `#>` starts a comment. To PowerShell the opening is
    a variable's name, and `<#` to `#>` is a comment.
    """
    return f"${{9+'}} <#'}} {sh} #>; {powershell}"


def for_client(command: str, client_name: str) -> str:
    """Return the command with the word that tells the runtime whose payload it reads."""
    return command.replace("kit.py hook", f"kit.py hook {client_name}")


def _one_line(name: str) -> str:
    script = Path(__file__).with_name(name).read_text(encoding="utf-8")
    lines = [line.strip() for line in script.splitlines()]
    return " ".join(line for line in lines if line and not line.startswith("#"))
