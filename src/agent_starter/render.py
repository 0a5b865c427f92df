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

    def add(self, path: str, file: Path) -> None:
        self.files[path] = file.read_bytes()
        if os.name == "posix" and file.stat().st_mode & 0o100:
            self.executable.add(path)


def render(template: Template, answers: Answers) -> Kit:
    kit = Kit(_runtime(template))  # which is never templated
    _add_rendered_files(kit, template, answers)
    kit.files |= clients.make_files(kit.files, answers.get("agents", []))
    _refuse_unfit(kit)
    return kit


def recall(lock: Lock, template: Template | None) -> Kit:
    """Return the kit as last rendered, from its lock. With no template it lacks the runtime."""
    files = {}
    for path, entry in lock.files.items():
        if not layout.is_runtime(path):
            files[path] = text.encode(entry.base)
    if template is None:
        return Kit(files)
    # The lock keeps these only for as long as an earlier runtime is held back.
    for name in bundle.builtins(template.files.get(layout.BUNDLE)):
        path = layout.KIT + name
        if path not in template.files and f"{path}.jinja" not in template.files:
            files.pop(path, None)
    return Kit(files | _runtime(template))


def _refuse_unfit(kit: Kit) -> None:
    reserved = (layout.LOCK, layout.PRIVATE, layout.LOCAL_SETTINGS, layout.GITIGNORE)
    for path, data in kit.files.items():
        if not layout.is_safe(path) or path.startswith(reserved):
            raise Problem(f"The template is refused: it may not write {path}.")
        if layout.is_runtime(path) and conflict_markers.has_markers(data):
            raise Problem(f"The template is refused: its {path} has conflict markers.")
    if sum(len(data) for data in kit.files.values()) > MAX_BYTES:
        raise Problem(f"The template is refused: it is larger than {MAX_BYTES // 10**6} MB.")


def _runtime(template: Template) -> dict[str, bytes]:
    return {path: data for path, data in template.files.items() if layout.is_runtime(path)}


def _add_rendered_files(kit: Kit, template: Template, answers: Answers) -> None:
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as destination:
        shutil.copy(template.folder / "copier.yml", source)
        for path in template.files.keys() - kit.files.keys():
            copy = Path(source, "template", path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(template.folder / "template" / path, copy)
        _run_copier(source, destination, answers)
        for file in sorted(Path(destination).rglob("*")):
            if file.is_file() and not file.is_symlink():
                kit.add(file.relative_to(destination).as_posix(), file)


def _run_copier(source: str, destination: str, answers: Answers) -> None:
    """Run copier; imported late because loading it takes longer than all the rest."""
    import copier
    from copier.errors import UnsafeTemplateError
    from plumbum import local

    try:
        # With git hidden, copier treats the source as a plain folder. Otherwise it calls git for
        # every file, and crashes where git exists but fails, as on a new Mac.
        with local.env(PATH=destination), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            copier.run_copy(
                source,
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
