"""Scratch projects, and the ways that tests reach the installer and the kit."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
# The runtime's tests also run on a Python that is too old for the installer.
CLI = str(ROOT / ".venv/bin/agent-starter")


def environment(home):
    """Nothing of this machine's own: a scratch HOME, and this interpreter as python3."""
    folders = [os.path.dirname(sys.executable), "/usr/local/bin", "/usr/bin", "/bin"]
    return {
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
