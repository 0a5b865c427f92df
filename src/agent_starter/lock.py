"""The committed record of what was installed, from where, and each file's pristine text.

Earlier installers must be able to read it. They reject an unknown key in "source" or in a file's
entry, and ignore one at the top level, so anything new goes there.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from agent_starter import conflict_markers, git, json_text, layout, text
from agent_starter.build_stamp import Stamp
from agent_starter.errors import Problem

FORMAT = 1

# "theirs": the user had this file first. "conflict": an update to it is waiting.
State = Literal["", "theirs", "conflict"]


class SuiteSetting(TypedDict):
    folder: str
    command: str


CheckSetting = str | SuiteSetting  # a bare command runs at the root


class Answers(TypedDict, total=False):
    """The answers to copier.yml's questions, and the clients that --agent added."""

    project_name: str
    stack: str
    test_command: str
    suites: list[SuiteSetting]
    checks: list[CheckSetting]
    protected: list[str]
    calls_model: bool
    agents: list[str]


def override(answers: Answers, overrides: Answers) -> Answers:
    """Return the answers with others in their place. A test command replaces the suites too."""
    kept = answers.copy()
    if "test_command" in overrides:
        kept.pop("suites", None)
    return kept | overrides


def is_list_of_suites(value: object) -> bool:
    if not isinstance(value, list):
        return False
    for suite in value:
        if not isinstance(suite, dict):
            return False
        if not json_text.is_list_of_strings([suite.get("folder"), suite.get("command")]):
            return False
    return True


def is_list_of_checks(value: object) -> bool:
    if not isinstance(value, list):
        return False
    return is_list_of_suites([check for check in value if not isinstance(check, str)])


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

    def has_same_address(self, other: "Origin") -> bool:
        return self.url == other.url and self.branch == other.branch


@dataclass(frozen=True)
class Entry:
    """What the lock says of one file."""

    sha256: str
    base: str = ""  # the template's text, which is the merge base; none for the runtime
    state: State = ""
    had: json_text.Object = field(default_factory=dict)  # values that the user already had

    @classmethod
    def of(cls, data: bytes, state: State = "") -> "Entry":
        """Return the entry for a file that the template renders as `data`."""
        return cls(text.fingerprint(data), text.decode(data), state)

    @property
    def is_users(self) -> bool:
        return self.state == "theirs"


@dataclass
class Lock:
    source: Origin
    answers: Answers
    local: bool = False
    files: dict[str, Entry] = field(default_factory=dict)
    build: Stamp | None = None
    # For each built-in, by name, the hash of the version that a user's copy is compared with.
    builtins: dict[str, str] = field(default_factory=dict)
    ignore_files: list[str] = field(default_factory=list)  # other tools', that were given lines
    # If the file has conflict markers: the two locks that this one combines. Never stored.
    sides: list["Lock"] = field(default_factory=list)

    @property
    def runtime(self) -> dict[str, Entry]:
        return {path: entry for path, entry in self.files.items() if layout.is_runtime(path)}

    @property
    def is_plugin(self) -> bool:
        return layout.PLUGIN_MARKER in self.files

    def is_settled_on(self, origin: Origin) -> bool:
        """Tell whether that template is the one installed, with no conflict waiting."""
        if self.sides or origin.digest != self.source.digest:
            return False
        return all(entry.state != "conflict" for entry in self.files.values())

    def entries_for(self, path: str) -> list[Entry]:
        """Return a file's entry, or after a merge its entry on each side that has one."""
        locks = self.sides or [self]
        return [lock.files[path] for lock in locks if path in lock.files]

    def dump(self) -> bytes:
        record: json_text.Object = {"format": FORMAT, "source": _filled_fields(self.source)}
        if self.build:
            record["build"] = _filled_fields(self.build)
        record["answers"] = self.answers
        record["local"] = self.local
        if self.builtins:
            record["builtins"] = dict(sorted(self.builtins.items()))
        if self.ignore_files:
            record["ignore_files"] = self.ignore_files
        record["files"] = {path: _filled_fields(self.files[path]) for path in sorted(self.files)}
        return json_text.dump(record)


def _filled_fields(record: Origin | Entry | Stamp) -> dict[str, Any]:
    return {key: value for key, value in asdict(record).items() if value not in ("", {})}


def read(target: Path) -> Lock | None:
    """Return the target's lock, or None if it has none."""
    path = target / layout.LOCK
    if not path.is_file():
        return None
    data = path.read_bytes()
    if conflict_markers.has_markers(data):
        raise Problem(f"{layout.LOCK} has merge conflict markers. {conflict_markers.REMEDY}")
    try:
        return parse(data)
    except ValueError as error:
        raise Problem(
            f"{layout.LOCK} is damaged ({error}). Restore it from git, or move it away and run "
            "agent-starter init, which adopts the files that it recognises as the kit's."
        ) from None


def require(target: Path, remedy: str = "Run agent-starter init first.") -> Lock:
    """Return the target's lock, or say what to do about its absence."""
    if lock := read(target):
        return lock
    if folder := find_kit(target):
        remedy = f"Run this in {folder}, which has one."
    raise Problem(f"No kit is installed in {target}. {remedy}")


def find_kit(start: Path) -> Path | None:
    """Return the folder whose kit serves this one: at or above it, or else in the main checkout."""
    places = [start]
    if location := git.locate(start):
        places.append(location.common_dir.parent / location.prefix)
    for place in places:
        for folder in (place, *place.parents):
            if (folder / layout.LOCK).is_file():
                return folder
    return None


def parse(data: bytes) -> Lock:
    """Return the lock in a file's content. Raises ValueError if it is damaged."""
    try:
        lock = _from_record(json_text.parse(data))
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(str(error)) from None
    for path in (*lock.files, *lock.ignore_files):
        if not layout.is_safe(str(path)):
            raise ValueError(f"it names {path}")
    strings = [*asdict(lock.source).values(), *(entry.base for entry in lock.files.values())]
    if not all(isinstance(value, str) for value in strings):
        raise ValueError("a value has the wrong type")
    return lock


def _from_record(record: json_text.Object) -> Lock:
    if record["format"] > FORMAT:
        raise Problem(
            f"{layout.LOCK} has format {record['format']}, from a newer agent-starter. "
            "Upgrade by running the bootstrap script again."
        )
    lock = Lock(
        source=Origin(**record["source"]),
        answers=cast(Answers, dict(record["answers"])),
        local=record["local"],
        files={path: Entry(**entry) for path, entry in record["files"].items()},
        builtins=dict(record.get("builtins", {})),
        ignore_files=list(record.get("ignore_files", [])),
    )
    if build := record.get("build"):
        lock.build = Stamp(build["time"], build.get("commit", ""))
    return lock
