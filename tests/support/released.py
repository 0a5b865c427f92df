"""The released version, for tests of what happens to a kit that it installed."""

import io
import subprocess
import tarfile
from pathlib import Path

from support import ROOT

RELEASED = "3f429db"
# The runtime's tests also run on a Python that is too old for the installer.
INSTALLER_PYTHON = ROOT / ".venv/bin/python"


def released_checkout(folder):
    """Extract the released installer and template into `folder`, and return it as a Path."""
    folder = Path(str(folder))
    command = ["git", "archive", RELEASED, "src", "template", "copier.yml"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"Run git fetch --unshallow: {archive.stderr.decode()}"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return folder


def run_released(checkout, project, *arguments, status=0):
    """Run that checkout's installer in `project`, a Folder, and return what it prints."""
    command = ["env", f"PYTHONPATH={checkout}/src", INSTALLER_PYTHON, "-m", "agent_starter"]
    done = project.run(*command, *arguments)
    output = done.stdout + done.stderr
    assert done.returncode == status and "Traceback" not in output, output
    return output
