"""How to get the programs that the kit works with, on this machine."""

import shutil
import sys

# Each package manager, and its command for git.
_GIT_INSTALLS = {
    "apt-get": "sudo apt-get install git",
    "dnf": "sudo dnf install git",
    "pacman": "sudo pacman -S git",
    "zypper": "sudo zypper install git",
    "apk": "sudo apk add git",
    "xcode-select": "xcode-select --install",
    "winget": "winget install Git.Git",
}


def get_git() -> str:
    for manager, command in _GIT_INSTALLS.items():
        if shutil.which(manager):
            return f"To get it, run: {command}"
    return "Install it from https://git-scm.com/downloads"


def get_client_if_missing() -> list[str]:
    if shutil.which("claude"):
        return []
    command = "curl -fsSL https://claude.ai/install.sh | bash"
    if sys.platform == "win32":
        command = "irm https://claude.ai/install.ps1 | iex"
    return [f"Claude Code is not on your PATH. To install it, run: {command}"]
