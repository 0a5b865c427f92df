"""The command that every hook runs, made from hook.sh and hook.ps1."""

from pathlib import Path


def for_sh() -> str:
    return _one_line("hook.sh")


def for_powershell() -> str:
    return _one_line("hook.ps1")


def for_any_shell() -> str:
    """Return one line that is valid in both languages, since the client picks the shell.

    To sh the opening is an empty expansion and `#>` starts a comment. To PowerShell the opening is
    a variable's name, and `<#` to `#>` is a comment.
    """
    return f"${{9+'}} <#'}} {for_sh()} #>; {for_powershell()}"


def for_client(command: str, client_name: str) -> str:
    """Return the command with the word that tells the runtime whose payload it reads."""
    return command.replace("kit.py hook", f"kit.py hook {client_name}")


def _one_line(name: str) -> str:
    script = Path(__file__).with_name(name).read_text(encoding="utf-8")
    lines = [line.strip() for line in script.splitlines()]
    return " ".join(line for line in lines if line and not line.startswith("#"))
