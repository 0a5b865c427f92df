import os
import signal
import subprocess
import sys
import tempfile
import traceback

import copier  # noqa: F401 (loaded once here, so that no child has to)
import pytest

from agent_starter import cli
from support import CLI, environment
from support.released import run_released
from support.wired import Project


class PreloadedProject(Project):
    """Runs the installer in a child of this process, since loading copier is most of a run."""

    def cli(self, *args, status=0):
        done = self.run_installer(*args)
        output = done.stdout + done.stderr
        assert done.returncode == status and "Traceback" not in done.stderr, output
        return output

    def run_installer(self, *args, prepare=None):
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            child = os.fork()
            if not child:
                self._become_installer(args, stdout, stderr, prepare)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(args, status, stdout.read(), stderr.read())

    def is_killed_before_write(self, number, *args):
        """Run the installer so that it dies outright at that write. False if it finishes first."""
        writes = []

        def dying(real):
            def write(*paths, **options):
                path = str(paths[-1])
                if path.startswith(str(self)) and not path.endswith("-draft"):
                    writes.append(path)
                    if len(writes) == number:
                        os.kill(os.getpid(), signal.SIGKILL)
                return real(*paths, **options)

            return write

        def prepare():
            os.replace = dying(os.replace)
            os.unlink = dying(os.unlink)

        return self.run_installer(*args, prepare=prepare).returncode == -signal.SIGKILL

    def _become_installer(self, args, stdout, stderr, prepare):
        status = 70
        try:
            signal.alarm(200)
            sys.stdout = stdout
            sys.stderr = stderr
            os.dup2(stdout.fileno(), 1)
            os.dup2(stderr.fileno(), 2)
            os.chdir(self.path)
            os.environ.clear()
            os.environ.update(self.env)
            sys.argv = [CLI, *map(str, args)]
            if prepare:
                prepare()
            cli.main()
        except SystemExit as end:
            status = end.code
        except BaseException:
            traceback.print_exc()
        finally:
            stdout.flush()
            stderr.flush()
            os._exit(status)


@pytest.fixture
def scratch(tmp_path):
    """Makes empty folders that share a scratch HOME."""
    (tmp_path / "home").mkdir()
    return lambda name: PreloadedProject(tmp_path / name, environment(tmp_path / "home"))


@pytest.fixture
def fork(scratch):
    """A team's fork of the template, tagged v1."""
    return scratch("fork").fill_with_template().commit("v1")


@pytest.fixture
def forked(repo, fork):
    """A repository whose kit came from that fork."""
    repo.cli("init", "--template", f"file://{fork}")
    return repo


@pytest.fixture
def on_released(repo, released):
    """A repository whose kit the released installer put there, committed."""
    run_released(released, repo, "init")
    return repo.commit()
