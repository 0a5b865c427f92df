"""bootstrap.sh, bootstrap.ps1 and scripts/release.py, run as a user runs them."""

import functools
import http.server
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the scratch machine is a POSIX one")


PYTHON = os.path.realpath(sys.executable)
UV = shutil.which("uv", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
PWSH = shutil.which("pwsh", path=f"{ROOT / '.tools/bin'}:{os.environ['PATH']}")
SCRIPTS = {"dash": "bootstrap.sh", "bash": "bootstrap.sh", "pwsh": "bootstrap.ps1"}
TOOLS = "sh dash bash cat chmod curl dirname env git ln mkdir readlink realpath rm sed uname"
NETWORK = re.compile(r"CERT|CA_BUNDLE|CAINFO|PROXY|^(UV|PIP)_.*(INDEX|TLS|TIMEOUT)", re.IGNORECASE)

every_shell = pytest.mark.parametrize("shell", ["dash", "bash", "pwsh"])
both_scripts = pytest.mark.parametrize("shell", ["dash", "pwsh"])

# The stand-in package builds itself, so installing it needs no index.
PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = r"""
import zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    name, info = "agent_starter-1-py3-none-any.whl", "agent_starter-1.dist-info/"
    with zipfile.ZipFile(f"{wheel_directory}/{name}", "w") as wheel:
        wheel.write("src/agent_starter/__init__.py", "agent_starter/__init__.py")
        for file, text in {
            "METADATA": "Metadata-Version: 2.1\nName: agent-starter\nVersion: 1\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "entry_points.txt": "[console_scripts]\nagent-starter = agent_starter:main\n",
            "RECORD": "",
        }.items():
            wheel.writestr(info + file, text)
    return name
"""
RECORDER = """
import json, os, sys

def main():
    seen = {"label": LABEL, "args": sys.argv[1:], "cwd": os.getcwd(), "stdin": sys.stdin.read()}
    print(json.dumps(seen))
    sys.exit(int(os.environ.get("STATUS", 0)))
"""
# The real uv would download a Python; this one is shown the tests' own.
UV_INSTALLER = f"""
set -eu
[ -z "$(cat)" ] && [ "$UV_NO_MODIFY_PATH" = 1 ] || exit 1
mkdir -p "$UV_UNMANAGED_INSTALL"
cat > "$UV_UNMANAGED_INSTALL/uv" <<'END'
#!/bin/sh
PATH={shlex.quote(os.path.dirname(PYTHON))}:$PATH exec {shlex.quote(UV or "uv")} "$@"
END
chmod +x "$UV_UNMANAGED_INSTALL/uv"
"""


def stand_in(folder, label):
    (folder / "src/agent_starter").mkdir(parents=True, exist_ok=True)
    (folder / "src/agent_starter/__init__.py").write_text(f"LABEL = {label!r}\n{RECORDER}")
    (folder / "pyproject.toml").write_text(PYPROJECT)
    (folder / "backend.py").write_text(BACKEND)
    return folder


def copy_scripts(folder):
    """The scripts as they are before any release, and the script that releases them."""
    (folder / "scripts").mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "scripts/release.py", folder / "scripts")
    for name in set(SCRIPTS.values()):
        text = (ROOT / name).read_text(encoding="ascii")  # 5.1 would misread UTF-8
        (folder / name).write_text(re.sub(r"(stamped ?= ?)'.*'", r"\1''", text))
    return folder


def release(folder, address):
    command = [sys.executable, folder / "scripts/release.py", address]
    return subprocess.run(command, capture_output=True, text=True)


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # never write through a link to the real program
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def ps_quote(word):
    return "'" + str(word).replace("'", "''") + "'"


def recorded(result, status=0):
    assert result.returncode == status, result.stderr
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path.startswith("/private"):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="private"')
            self.end_headers()
        else:
            super().do_GET()

    def guess_type(self, path):
        return "text/plain"

    def log_message(self, *args):
        pass


class Machine:
    """A scratch home, project and web server, and a PATH with only what a test puts there."""

    def __init__(self, root, server, cache):
        self.root, self.requests = root, server.requests
        self.url = f"http://127.0.0.1:{server.server_port}"
        self.home, self.project = root / "Zoë's home", root / "mon projet é"
        self.path, self.www = root / "path", copy_scripts(root / "www")
        self.link = self.home / ".local/bin/agent-starter"
        self.data = self.home / ".local/share/agent-starter"
        for folder in (self.home, self.project, self.path):
            folder.mkdir()
        for name in TOOLS.split():
            if found := shutil.which(name):
                (self.path / name).symlink_to(found)
        (self.path / "python3").symlink_to(PYTHON)
        (self.path / "uv").symlink_to(UV)
        (self.www / "uv.sh").write_text(UV_INSTALLER)
        self.source = stand_in(root / "la source é", "source")
        self.env = {name: value for name, value in os.environ.items() if NETWORK.search(name)} | {
            "HOME": str(self.home),
            "PATH": str(self.path),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",  # or bash would fill in this machine's
            "no_proxy": "127.0.0.1",
            "AGENT_STARTER_SOURCE": str(self.source),
            "AGENT_STARTER_UV_INSTALLER": f"{self.url}/uv.sh",
            "UV_PYTHON_DOWNLOADS": "never",
            "XDG_CACHE_HOME": str(cache),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        }
        self.real_index = dict(self.env)
        # Whatever asks an index for a name shows up in self.requests.
        self.env = {name: value for name, value in self.env.items() if "INDEX" not in name}
        self.env["UV_DEFAULT_INDEX"] = self.env["PIP_INDEX_URL"] = f"{self.url}/simple"

    def without(self, *names):
        for name in names:
            (self.path / name).unlink()

    def run(self, *command):
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        return subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input="typed by the user\n",
            capture_output=True,
            encoding="utf-8",
        )

    def pwsh(self, *arguments):
        return self.run(PWSH or "pwsh", "-NoProfile", "-NonInteractive", *arguments)

    def from_file(self, shell, *args, folder=None):
        script = f"{folder or self.www}/{SCRIPTS[shell]}"
        if shell == "pwsh":
            return self.pwsh("-File", script, *args)
        return self.run(shutil.which(shell) or shell, script, *args)

    def piped(self, shell, *args):
        url = f"{self.url}/{SCRIPTS[shell]}"
        if shell != "pwsh":
            if not shutil.which(shell):
                pytest.skip(f"{shell} is not installed")
            return self.run("/bin/sh", "-c", f'curl -fsSL {url} | {shell} -s -- "$@"', "sh", *args)
        command = f"irm {url} | iex"
        if args:
            command = f"& ([scriptblock]::Create((irm {url}))) " + " ".join(map(ps_quote, args))
        return self.pwsh("-Command", f"{command}; exit $LASTEXITCODE")

    def commit(self, label):
        stand_in(self.source, label)
        git = [shutil.which("git"), "-C", self.source, "-c", "user.name=T", "-c", "user.email=t@t"]
        for step in (["init"], ["add", "."], ["commit", "-m", label], ["update-server-info"]):
            assert self.run(*git, *step).returncode == 0


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture
def machine(tmp_path, downloads):
    if not UV:
        pytest.skip("uv is not installed")
    handler = functools.partial(Handler, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield Machine(tmp_path.resolve(), server, downloads)
        finally:
            server.shutdown()
    assert not [path for path in server.requests if path.startswith("/simple")]


def add_hostile_settings(machine):
    (machine.project / "uv.toml").write_text("not toml")
    (machine.project / ".python-version").write_text("2.7\n")
    for name in ("venv", "pip", "ensurepip", "json"):
        (machine.project / f"{name}.py").write_text("raise SystemExit(99)")
    machine.env |= {
        "PYTHONPATH": str(machine.project),
        "VIRTUAL_ENV": str(machine.project / ".venv"),
        "UV_PYTHON": "2.7",
        "PIP_USER": "1",
        "PIP_TARGET": str(machine.project / "vendor"),
    }
    return sorted(machine.project.iterdir())


# Running init


@every_shell
def test_piped_script_passes_on_arguments_and_status(machine, shell):
    (machine.project / "a.csv").touch()
    args = ["dé jà", "--protect", "*.csv", "--test-command", 'pytest -k "a b" $x', "", "a b\\"]
    machine.env["STATUS"] = "3"
    result = machine.piped(shell, *args)
    assert recorded(result, status=3) == {
        "label": "source",
        "args": ["init", *args],
        "cwd": str(machine.project),
        "stdin": "",
    }
    assert result.stderr.splitlines() == [
        f"Installing agent-starter from {machine.source}",
        f"{machine.link.parent} is not on your PATH. To run agent-starter by name, paste this and "
        "open a new terminal:",
        f"""  echo 'export PATH="{machine.link.parent}:$PATH"' >> ~/.profile""",
    ]


@every_shell
def test_script_in_a_clone_installs_the_clone(machine, shell):
    del machine.env["AGENT_STARTER_SOURCE"]
    release(copy_scripts(machine.source), f"{machine.url}/outranked.git")
    machine.env["STATUS"] = "1"
    result = machine.from_file(shell, "x y", "--json", folder=f"../{machine.source.name}")
    seen = recorded(result, status=1)
    assert (seen["label"], seen["args"], seen["stdin"]) == ("source", ["init", "x y", "--json"], "")


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_cut_off_shell_script_runs_nothing(machine, shell):
    text = (machine.www / "bootstrap.sh").read_text().rstrip()
    for end in cuts(text):
        (machine.www / "bootstrap.sh").write_text(text[:end])
        result = machine.piped(shell)
        assert not result.stdout and not list(machine.home.iterdir()), end


def test_cut_off_powershell_script_runs_nothing(machine):
    ends = cuts((machine.www / "bootstrap.ps1").read_text().rstrip())
    result = machine.pwsh(
        "-Command",
        f"$text = irm {machine.url}/bootstrap.ps1; foreach ($end in {','.join(map(str, ends))}) "
        "{ try { $text.Substring(0, $end) | iex } catch { } }; 'done'",
    )
    assert (result.stdout, result.stderr) == ("done\n", "")
    assert not machine.data.exists()


def cuts(text):
    """All through the script, and everywhere near its end, where a cut is likeliest to parse."""
    closers = [found.end() for found in re.finditer(r"(?m)^ {0,4}\}", text)]
    ends = {*range(1, len(text), 199), *range(len(text) - 20, len(text)), *closers}
    return sorted(ends - {len(text)})


@pytest.mark.parametrize("status", [0, 2])
def test_iex_leaves_the_calling_shell_as_it_was(machine, status):
    machine.env["PYTHONPATH"] = "theirs"
    if status:
        machine.env["AGENT_STARTER_SOURCE"] = "missing"
    (machine.root / "caller.ps1").write_text(f"""
        Set-StrictMode -Version Latest
        function State {{
            (Get-Variable -Scope Script).Name -notmatch '^(before|LASTEXITCODE|_|PSItem)$'
            (Get-ChildItem function:).Name
            Get-ChildItem env: | ForEach-Object {{ "$($_.Name)=$($_.Value)" }}
            "$PWD $ErrorActionPreference $ProgressPreference $PSNativeCommandArgumentPassing"
        }}
        $before = State
        $report = irm {machine.url}/bootstrap.ps1 | iex
        $changed = @(Compare-Object $before (State) -PassThru) -ne 'report'
        @{{ status = $LASTEXITCODE; changed = $changed; report = $report }} | ConvertTo-Json
    """)
    seen = recorded(machine.pwsh("-File", machine.root / "caller.ps1", "for-the-caller"))
    assert (seen["status"], seen["changed"]) == (status, [])
    if not status:
        assert json.loads(seen["report"])["args"] == ["init"]


# Choosing the source


@every_shell
def test_piped_script_never_takes_the_current_folder_for_the_clone(machine, shell):
    del machine.env["AGENT_STARTER_SOURCE"]
    copy_scripts(stand_in(machine.project, "the user's folder"))
    (machine.project / shell).touch()
    result = machine.piped(shell)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Set AGENT_STARTER_SOURCE" in result.stderr
    assert not machine.data.exists()


@both_scripts
@pytest.mark.parametrize("word", ["agent-starter", "agent-starter @ nowhere://x"])
def test_a_name_is_refused(machine, shell, word):
    machine.env["AGENT_STARTER_SOURCE"] = word
    result = machine.from_file(shell)
    assert result.returncode == 2
    assert "is not a folder, wheel or git URL" in result.stderr


@both_scripts
def test_a_name_that_is_a_folder_means_the_folder_and_outranks_the_clone(machine, shell):
    stand_in(machine.project / "agent-starter", "relative")
    machine.env["AGENT_STARTER_SOURCE"] = "agent-starter"
    result = machine.from_file(shell, folder=copy_scripts(machine.source))
    assert recorded(result)["label"] == "relative"


@both_scripts
@pytest.mark.parametrize("kind", ["wheel", "wheel url", "file", "http", "ssh"])
def test_kinds_of_source(machine, shell, kind):
    wheel = "agent_starter-1-py3-none-any.whl"
    if "wheel" in kind:
        build = f"import backend; backend.build_wheel({str(machine.www)!r})"
        subprocess.run([PYTHON, "-c", build], cwd=machine.source, check=True)
    else:
        machine.commit("source")
        (machine.www / "kit.git").symlink_to(machine.source / ".git")
    # This ssh connects to nothing: it serves the repository to whoever asks for the right path.
    serve = f"exec git upload-pack {shlex.quote(str(machine.source))}"
    program(machine.path / "ssh", f'case "$*" in *git@localhost*/team/kit.git*) {serve}; esac')
    machine.env["AGENT_STARTER_SOURCE"] = {
        "wheel": str(machine.www / wheel),
        "wheel url": f"{machine.url}/{wheel}",
        "file": f"file://{machine.source}",
        "http": f"{machine.url}/kit.git",
        "ssh": "git@localhost:team/kit.git",
    }[kind]
    assert recorded(machine.from_file(shell))["label"] == "source"


@both_scripts
@pytest.mark.parametrize("credentials", ["me:s3cret", "s3cret"])
def test_credentials_are_never_printed(machine, shell, credentials):
    url = machine.url.replace("//", f"//{credentials}@")
    machine.env["AGENT_STARTER_SOURCE"] = f"{url}/private.git"
    result = machine.from_file(shell)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{machine.url}/private.git" in result.stderr
    assert "error: could not install" in result.stderr
    assert "s3cret" not in result.stderr


# The three routes


@both_scripts
@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_stamped_address_installs_and_then_upgrades(machine, shell, installer):
    if installer == "pip":
        machine.without("uv")
        program(machine.path / "python3", "echo 'Python was not found; see the Store' >&2; exit 49")
        (machine.path / "python3.12").symlink_to(PYTHON)
    del machine.env["AGENT_STARTER_SOURCE"]
    assert release(machine.www, machine.source.as_uri()).returncode == 0
    before = add_hostile_settings(machine)

    for label in ("first", "second, with the same version number"):
        machine.commit(label)
        assert recorded(machine.piped(shell))["label"] == label
    assert (machine.data / "venv/bin/pip").exists() == (installer == "pip")
    assert "/uv.sh" not in machine.requests
    assert sorted(machine.project.iterdir()) == before

    machine.env["AGENT_STARTER_SOURCE"] = f"{machine.url}/gone.git"
    assert machine.piped(shell).returncode == 1
    # The command must not depend on the name Python was found by, which may be a project's venv.
    (machine.path / "python3.12").unlink(missing_ok=True)
    del machine.env["PYTHONPATH"]
    assert recorded(machine.run(machine.link, "doctor"))["label"] == label


@both_scripts
def test_with_no_usable_python_uv_is_fetched_once(machine, shell):
    machine.without("uv")
    # One is too old, one has no ensurepip, and one fails only when it makes the venv.
    for name, flaw in {
        "python3": "sys.version_info = (3, 9, 6)",
        "python": "sys.modules['ensurepip'] = None",
        "python3.12": "sys.executable = '/usr/bin/false'",
    }.items():
        code = shlex.quote(f"import sys; {flaw}; exec(sys.argv[-1])")
        program(machine.path / name, f'exec {shlex.quote(PYTHON)} -c {code} "$@"')
    for _ in range(2):
        assert recorded(machine.piped(shell))["label"] == "source"
    assert machine.requests.count("/uv.sh") == 1
    assert sorted(path.name for path in machine.data.iterdir()) == ["uv", "venv"]


def test_git_bash_installs_where_powershell_does(machine):
    """Only simulated: uname, cygpath and uv are stand-ins that behave as they do on Windows."""
    program(machine.path / "uname", "echo MINGW64_NT-10.0")
    program(machine.path / "cygpath", 'printf %s "$2"')
    program(machine.root / "python.exe", "")
    program(machine.root / "launcher", r'echo "ran $*" # agent-starter\venv\Scripts\python.exe')
    made = f"mkdir -p venv/Scripts && cp '{machine.root}/python.exe' venv/Scripts"
    installed = f"cp '{machine.root}/launcher' venv/Scripts/agent-starter.exe"
    program(machine.path / "uv", f"case $1 in venv) {made} ;; pip) {installed} ;; esac")
    for name in ("cp", "grep"):
        (machine.path / name).symlink_to(shutil.which(name))
    machine.env["LOCALAPPDATA"] = str(machine.home / "AppData")
    copy = machine.link.with_suffix(".exe")

    assert machine.piped("bash", "shop").stdout == "ran init shop\n"
    assert (machine.home / "AppData/agent-starter/venv/Scripts/python.exe").exists()
    assert not copy.is_symlink() and "Scripts" in copy.read_text()
    copy.write_text("another program")
    assert f"Left {copy} alone" in machine.piped("bash").stderr
    assert copy.read_text() == "another program"


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not installed")
def test_wget_stands_in_for_curl(machine):
    machine.without("uv", "python3", "curl")
    (machine.path / "wget").symlink_to(shutil.which("wget"))
    assert recorded(machine.from_file("dash"))["label"] == "source"


@both_scripts
def test_failing_to_fetch_uv_names_the_remedy(machine, shell):
    machine.without("uv", "python3")
    (machine.www / "uv.sh").unlink()
    result = machine.from_file(shell)
    assert result.returncode == 1
    assert "Install uv or Python 3.10+" in result.stderr


# The command afterwards


@both_scripts
@pytest.mark.parametrize("kind", ["program", "dead link"])
def test_a_foreign_program_of_that_name_is_kept(machine, shell, kind):
    program(machine.link, "echo theirs")
    if kind == "dead link":
        machine.link.unlink()
        machine.link.symlink_to("nowhere")
    before = machine.link.lstat()
    result = machine.from_file(shell)
    assert recorded(result)["label"] == "source"
    assert f"Left {machine.link} alone" in result.stderr
    assert machine.link.lstat().st_mtime_ns == before.st_mtime_ns


@both_scripts
def test_path_is_mentioned_only_when_it_finds_something_else(machine, shell):
    machine.env["PATH"] += f":{machine.link.parent}"
    result = machine.from_file(shell)
    assert recorded(result) and "PATH" not in result.stderr

    # A venv whose Python has gone is made again.
    (machine.data / "venv/bin/python").unlink()
    program(machine.path / "agent-starter", "echo theirs")
    result = machine.from_file(shell)
    assert recorded(result) and "Your PATH finds another agent-starter" in result.stderr


# Releasing


def test_release_changes_one_line_of_each_script_and_can_be_repeated(tmp_path):
    scripts = [copy_scripts(tmp_path) / name for name in set(SCRIPTS.values())]
    before = [script.read_text() for script in scripts]
    for address in (
        "https://example.com/kit.git@v1",
        "git@example.com:team/kit.git",
        "ssh://git@example.com/kit.git",
    ):
        assert release(tmp_path, address).returncode == 0
        assert all(script.read_text().count(f"'{address}'") == 1 for script in scripts)
        assert [script.read_text().replace(address, "") for script in scripts] == before


@pytest.mark.parametrize(
    "address",
    [
        "agent-starter",
        "../kit",
        "https://s3cret@example.com/kit.git",
        "ssh://me:s3cret@example.com/kit.git",
        "https://example.com/kit.whl?token=s3cret",
        "https://example.com/it's.git",
        "https://example.com/kit.git\n",
    ],
)
def test_release_refuses_an_address_unfit_to_publish(tmp_path, address):
    before = (copy_scripts(tmp_path) / "bootstrap.sh").read_text()
    result = release(tmp_path, address)
    assert result.returncode == 2 and "s3cret" not in result.stderr
    assert (tmp_path / "bootstrap.sh").read_text() == before


def test_release_stamps_both_scripts_or_neither(tmp_path):
    (copy_scripts(tmp_path) / "bootstrap.ps1").write_text("")
    assert release(tmp_path, "https://example.com/kit.git").returncode == 1
    assert "example.com" not in (tmp_path / "bootstrap.sh").read_text()


# The real package


@both_scripts
def test_the_real_kit_is_installed(machine, shell):
    machine.env = machine.real_index
    del machine.env["AGENT_STARTER_SOURCE"]
    assert recorded(machine.from_file(shell, "--json", folder=ROOT))["files"]
    assert (machine.project / ".claude/settings.json").is_file()
    assert (machine.project / ".claude/hooks/kit.py").is_file()
    assert machine.run(machine.link, "--help").returncode == 0
