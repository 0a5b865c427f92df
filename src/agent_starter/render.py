"""Turn a template and answers into the files of a kit, in memory."""

import os
import shutil
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from agent_starter import bundle, clients, conflict_markers, layout, text
from agent_starter.errors import Problem
from agent_starter.lock import Answers, Lock
from agent_starter.source import Template

MAX_BYTES = 20_000_000


@dataclass
class Kit:
    files: dict[str, bytes]
    executable: set[str] = field(default_factory=set)

    def add(self, path: str, data: bytes, source: Path) -> None:
        self.files[path] = data
        if os.name == "posix" and source.stat().st_mode & 0o100:
            self.executable.add(path)


def render(template: Template, answers: Answers) -> Kit:
    kit = Kit(_runtime(template))  # which is never templated
    _render_with_copier(template, answers, kit)
    kit.files |= clients.make_files(kit.files, answers.get("agents", []))
    reserved = (layout.LOCK, layout.PRIVATE, layout.LOCAL_SETTINGS, layout.GITIGNORE)
    for relative in kit.files:
        if not layout.is_safe(relative) or relative.startswith(reserved):
            raise Problem(f"The template is refused: it may not write {relative}.")
        if layout.is_runtime(relative) and conflict_markers.has_markers(kit.files[relative]):
            raise Problem(f"The template is refused: its {relative} has conflict markers.")
    if sum(map(len, kit.files.values())) > MAX_BYTES:
        raise Problem(f"The template is refused: it is larger than {MAX_BYTES // 10**6} MB.")
    return kit


def recall(lock: Lock, template: Template | None) -> Kit:
    """The kit as last rendered, without rendering. With no template, without the runtime."""
    kept = {path: entry for path, entry in lock.files.items() if not layout.is_runtime(path)}
    files = {path: text.encode(entry.base) for path, entry in kept.items()}
    if template is None:
        return Kit(files)
    # The lock keeps these only for as long as an earlier runtime is held back.
    for name in bundle.builtins(template.files.get(layout.BUNDLE)):
        path = layout.KIT + name
        if path not in template.files and f"{path}.jinja" not in template.files:
            files.pop(path, None)
    return Kit(files | _runtime(template))


def _runtime(template: Template) -> dict[str, bytes]:
    return {path: data for path, data in template.files.items() if layout.is_runtime(path)}


def _render_with_copier(template: Template, answers: Answers, kit: Kit) -> None:
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as name:
        shutil.copy(template.folder / "copier.yml", source)
        for relative in template.files.keys() - _runtime(template).keys():
            copy = Path(source, "template", relative)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(template.folder / "template" / relative, copy)
        _run_copier(Path(source), name, answers)
        for path in sorted(Path(name).rglob("*")):
            if path.is_file() and not path.is_symlink():
                kit.add(path.relative_to(name).as_posix(), path.read_bytes(), path)


def _run_copier(source: Path, destination: str, answers: Answers) -> None:
    import copier
    from copier.errors import UnsafeTemplateError
    from plumbum import local

    try:
        # With git hidden, copier treats the source as a plain folder. Otherwise it calls git for
        # every file, and crashes where git exists but fails, as on a new Mac.
        with local.env(PATH=destination), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            copier.run_copy(
                str(source),
                destination,
                dict(answers),
                settings=copier.Settings(),
                defaults=True,
                quiet=True,
            )
    except UnsafeTemplateError:
        raise Problem(
            "The template is refused: it has tasks or Jinja extensions, which would run its code "
            "on your machine. Remove them from its copier.yml."
        ) from None
    except Exception as error:  # a fork can fail in any of copier's, Jinja's and YAML's ways
        raise Problem(f"The template could not be rendered: {error}") from None
