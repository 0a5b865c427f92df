"""Write the template's generated files: kit.py, the bundle, and the hook command in settings.json.

Run it after any change to src/agent_kit or src/agent_starter/hook_command. The results are
committed, so that a fork and stock copier need only template/. A test fails while they are stale.
"""

import json
from pathlib import Path

from agent_starter import bundle, hook_command, json_text, layout

ROOT = Path(__file__).resolve().parent.parent
TEMPLATE = ROOT / "template"
RUNTIME = ROOT / "src/agent_kit"
LAUNCHER = RUNTIME / "launcher.py"
BUNDLED_SUFFIXES = (".py", ".json", ".md", ".css", ".js", ".rb", ".sh")
# kit.py is the only Python file that a repository receives. Its own rules should not apply to it.
LINT_OFF = (
    b"# fmt: off\n"
    b"# flake8: noqa  # isort: skip_file  # pylint: skip-file\n"
    b"# ruff: noqa: PGH004, RUF100\n"
)


def generated() -> dict[Path, bytes]:
    """Return each generated file with the content that it should have."""
    return {
        TEMPLATE / layout.ENTRY: LINT_OFF + LAUNCHER.read_bytes(),
        TEMPLATE / layout.BUNDLE: bundle.pack(runtime_files()),
        TEMPLATE / layout.SETTINGS: settings(),
    }


def runtime_files() -> dict[str, bytes]:
    return {
        path.relative_to(RUNTIME.parent).as_posix(): path.read_bytes()
        for path in RUNTIME.rglob("*")
        if path.suffix in BUNDLED_SUFFIXES and path != LAUNCHER
    }


def settings() -> bytes:
    """Return settings.json with the current command in each handler that calls the kit."""
    values = json.loads((TEMPLATE / layout.SETTINGS).read_bytes())
    for groups in values["hooks"].values():
        for group in groups:
            for handler in group["hooks"]:
                if layout.calls_hook(handler.get("command", "")):
                    handler["command"] = hook_command.for_any_shell()
    return json_text.dump(values)


if __name__ == "__main__":
    for path, content in generated().items():
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)
            print(f"wrote {path.relative_to(ROOT)}")
