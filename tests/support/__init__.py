"""Scratch projects, and the ways that tests reach the installer and the kit."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
# The runtime's tests also run on a Python that is too old for the installer.
CLI = str(ROOT / ".venv/bin/agent-starter")
IS_WINDOWS = os.name == "nt"
PYTHON = "python3"
if IS_WINDOWS:
    PYTHON = "py" if shutil.which("py") else "python"
    CLI = shutil.which("agent-starter", path=sysconfig.get_path("scripts"))

posix_only = pytest.mark.skipif(IS_WINDOWS, reason="Windows differs here")


def environment(home):
    """Nothing of this machine's own: a scratch HOME, and this interpreter as python3."""
    folders = [os.path.dirname(sys.executable), "/usr/local/bin", "/usr/bin", "/bin"]
    of_system = {}
    if IS_WINDOWS:
        folders[1:] = os.get_exec_path()
        of_system = {
            name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP")
        }
        of_system |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
    return {
        **of_system,
        "PATH": os.pathsep.join(folders),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
        "GIT_AUTHOR_NAME": "Dev",
        "GIT_AUTHOR_EMAIL": "dev@example.invalid",
        "GIT_COMMITTER_NAME": "Dev",
        "GIT_COMMITTER_EMAIL": "dev@example.invalid",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # our own plugins would slow each run by half
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
    }
