"""Get a template: the bundled one, a folder, or a git address."""

import hashlib
import json
import os
import re
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from agent_starter import build_stamp, bundle, git, layout, text
from agent_starter.errors import Misuse, Problem
from agent_starter.lock import Origin

PACKAGE = Path(__file__).resolve().parent
BUNDLED = PACKAGE / "bundled"
if not BUNDLED.is_dir():  # a checkout has no bundled copy: it is the template
    BUNDLED = PACKAGE.parent.parent


@dataclass(frozen=True)
class Template:
    folder: Path
    origin: Origin
    files: dict[str, bytes]  # under template/, unrendered

    @property
    def stacks(self) -> bytes:
        """Return the table of stacks: the template's own file, or else the bundle's."""
        if layout.STACKS in self.files:
            return self.files[layout.STACKS]
        return bundle.builtins(self.files.get(layout.BUNDLE)).get("stacks.json", b"[]")

    @property
    def is_bundled(self) -> bool:
        return self.folder == BUNDLED

    def read_stamp(self) -> build_stamp.Stamp | None:
        return build_stamp.read(self.folder)

    def origin_for(self, target: Path) -> Origin:
        """Return the origin as a lock holds it: a folder is relative, unless on another drive."""
        if not os.path.isabs(self.origin.url):
            return self.origin
        return replace(self.origin, url=layout.path_from(target, self.origin.url))


class Request(NamedTuple):
    address: str = ""  # empty for the bundled template
    ref: str = ""


class Provenance(NamedTuple):
    """What git says of a template. The fields are Origin's."""

    url: str = ""
    branch: str = ""
    commit: str = ""
    tag: str = ""


class Sources(ExitStack):
    """Opens each template once, however many targets use it, and cleans up its clones."""

    def __init__(self) -> None:
        super().__init__()
        self._opened: dict[Request, Template] = {}

    def choose(
        self, target: Path, recorded: Origin | None, address: str | None, ref: str | None
    ) -> Template:
        """Return the template asked for, else the recorded one, else the bundled one."""
        request = _resolve(target, recorded, address or "", ref or "")
        if request not in self._opened:
            self._opened[request] = self._open(request.address, request.ref)
        return self._opened[request]

    def _open(self, address: str, ref: str) -> Template:
        if not address:
            return _read(BUNDLED, "The bundled template", _installed_from())
        url = _without_credentials(address)
        folder = Path(address)
        if not _is_url(address) and not folder.exists():
            raise Problem(f"There is no template at {url}. Say where it is with --template.")
        branch = ""
        # A working folder is read as it stands; a bare repository or a bundle has no files to read.
        if ref or _is_url(address) or folder.is_file() or (folder / "HEAD").is_file():
            folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
            _clone(address, folder)
            branch = _check_out(ref, folder, url)
        if not (folder / ".git").exists():
            return _read(folder, url, Provenance(url))
        commit = git.ask(folder, "rev-parse", "HEAD") or ""
        tag = git.ask(folder, "describe", "--tags", "--abbrev=0") or ""
        return _read(folder, url, Provenance(url, branch, commit, tag))


def _resolve(target: Path, recorded: Origin | None, address: str, ref: str) -> Request:
    if address:
        address = address.removeprefix("git+")
        if not _is_url(address):
            address = os.path.abspath(os.path.expanduser(address))
        return Request(address, ref)
    if recorded and recorded.url:
        address = recorded.url
        if not _is_url(address):
            address = os.path.normpath(target / address)
        return Request(address, ref or recorded.branch)
    if not ref:
        return Request()
    address = _installed_from().url
    if not address:
        raise Misuse("--ref needs a git source. Name one with --template.")
    return Request(address, ref)


def _is_url(address: str) -> bool:
    return bool(re.match(r"[\w+.-]+://|[^/\\]{2,}:", address))


def _without_credentials(message: str) -> str:
    """Drop passwords and tokens from URLs. An ssh user name is part of the address, and stays."""
    message = re.sub(r"(?i)(https?://[^\s?'\"]*)\?[^\s'\"]*", r"\1", message)
    message = re.sub(r"(?i)(ssh://[^\s:@/]*):\S*@", r"\1@", message)
    return re.sub(r"(?i)\b((?:https?|ftps?|file|git)://)(?:[^\s/]*|[^\s/]*:\D\S*)@", r"\1", message)


def _clone(address: str, folder: Path) -> None:
    options = ["--quiet", "--no-checkout", "--template=", "--config", "core.autocrlf=false"]
    result = git.run(folder, "clone", *options, "--", address, ".")
    if result.returncode:
        url = _without_credentials(address)
        cause = text.decode(result.stderr).replace(address, url).strip().partition("\n")[0]
        raise Problem(
            f"Could not fetch {url}: {_without_credentials(cause)}\n"
            "Check the address and your access, or name another with --template."
        )


def _check_out(ref: str, clone: Path, url: str) -> str:
    """Check out `ref`. Return it if it is a branch, which later updates follow."""
    if _detach_at(f"refs/remotes/origin/{ref}", clone):
        return ref
    if _detach_at(ref or "HEAD", clone):
        return ""
    raise Problem(f"{url} has no branch, tag or commit {ref or 'HEAD'}. Name one with --ref.")


def _detach_at(name: str, clone: Path) -> bool:
    commit = git.ask(clone, "rev-parse", "--verify", "--end-of-options", name + "^{commit}")
    if not commit:
        return False
    return git.ask(clone, "checkout", "--quiet", "--detach", commit) is not None


def _read(folder: Path, name: str, provenance: Provenance) -> Template:
    root = folder / "template"
    if not (folder / "copier.yml").is_file() or not root.is_dir():
        raise Problem(f"{name} is not a kit template: it needs copier.yml and template/.")
    files = {}
    for path in sorted([root, *root.rglob("*")]):
        if path.is_symlink() and not path.resolve().is_relative_to(folder.resolve()):
            raise Problem(f"{name} is refused: {path.relative_to(folder)} links outside it.")
        if path.is_file() and layout.CACHES.isdisjoint(path.relative_to(root).parts):
            files[path.relative_to(root).as_posix()] = path.read_bytes()
    config = (folder / "copier.yml").read_bytes()
    listing = sorted((path, text.fingerprint(data)) for path, data in files.items())
    digest = hashlib.sha256(text.plain(config) + json.dumps(listing).encode()).hexdigest()
    return Template(folder, Origin(_version(config), digest, **provenance._asdict()), files)


def _version(config: bytes) -> str:
    if match := re.search(r"""(?m)^_kit_version:\s*["']?([^\s"']+)""", text.decode(config)):
        return match[1]
    return "unversioned"


def _installed_from() -> Provenance:
    """Return the remote git address and commit that this program was installed from, if any."""
    for file in PACKAGE.parent.glob("agent_starter-*.dist-info/direct_url.json"):
        record = json.loads(file.read_bytes())
        if "vcs_info" in record and not record["url"].startswith("file:"):
            url = _without_credentials(record["url"])
            return Provenance(url, commit=record["vcs_info"]["commit_id"])
    return Provenance()
