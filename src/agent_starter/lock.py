"""The committed record of what was installed, from where, and each file's pristine text."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from agent_starter import json_text, layout
from agent_starter.errors import Problem

FORMAT = 1


@dataclass(frozen=True)
class Origin:
    """Which template a kit came from."""

    version: str
    digest: str  # of the template's files
    url: str = ""  # empty for the bundled template; a folder is named relative to the target
    branch: str = ""
    commit: str = ""
    tag: str = ""

    def __str__(self) -> str:
        return f"{self.tag or self.version} ({(self.commit or self.digest)[:7]})"


@dataclass(frozen=True)
class Entry:
    sha256: str
    base: str = ""  # the template's text, which is the merge base; none for the runtime
    state: str = ""  # "theirs": the user had this file first; "conflict": an update is waiting
    had: dict[str, Any] = field(default_factory=dict)  # settings of ours that they already had


@dataclass
class Lock:
    source: Origin
    answers: dict[str, Any]
    local: bool = False
    files: dict[str, Entry] = field(default_factory=dict)

    @property
    def runtime(self) -> dict[str, Entry]:
        return {path: entry for path, entry in self.files.items() if layout.is_runtime(path)}

    @property
    def is_plugin(self) -> bool:
        return layout.PLUGIN_MARKER in self.files

    def is_settled_on(self, origin: Origin) -> bool:
        """Whether that template is the one installed, with no conflict waiting."""
        waiting = any(entry.state == "conflict" for entry in self.files.values())
        return origin.digest == self.source.digest and not waiting

    def dump(self) -> bytes:
        def filled(record: Any) -> dict[str, Any]:
            return {key: value for key, value in asdict(record).items() if value}

        record = {
            "format": FORMAT,
            "source": filled(self.source),
            "answers": self.answers,
            "local": self.local,
            "files": {path: filled(entry) for path, entry in sorted(self.files.items())},
        }
        return json_text.dump(record)


def read(target: Path) -> Lock | None:
    path = target / layout.LOCK
    if not path.is_file():
        return None
    data = path.read_bytes()
    if b"\n<<<<<<< " in b"\n" + data:
        raise Problem(
            f"{layout.LOCK} has merge conflict markers. Take the side with the newer kit "
            f"(git checkout --ours or --theirs {layout.LOCK}), then run agent-starter update."
        )
    try:
        return _parse(json_text.parse(data))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Problem(
            f"{layout.LOCK} is damaged ({error}). Restore it from git, or move it away and run "
            "agent-starter init: files that you edited are then treated as your own."
        ) from None


def _parse(record: dict[str, Any]) -> Lock:
    if record["format"] > FORMAT:
        raise Problem(
            f"{layout.LOCK} has format {record['format']}, from a newer agent-starter. "
            "Upgrade by running the bootstrap script again."
        )
    files = {path: Entry(**entry) for path, entry in record["files"].items()}
    lock = Lock(Origin(**record["source"]), dict(record["answers"]), record["local"], files)
    if unsafe := [path for path in files if not layout.is_safe(path)]:
        raise ValueError(f"it names {unsafe[0]}")
    texts = [*asdict(lock.source).values(), *(entry.base for entry in files.values())]
    if not all(isinstance(value, str) for value in texts):
        raise ValueError("a value has the wrong type")
    return lock


def require(target: Path, remedy: str = "Run agent-starter init first.") -> Lock:
    if lock := read(target):
        return lock
    above = next((folder for folder in target.parents if (folder / layout.LOCK).is_file()), None)
    if above:
        remedy = f"Run this in {above}, which has one."
    raise Problem(f"No kit is installed in {target}. {remedy}")
