"""Get a template: the bundled one, a folder, or a git address."""

import hashlib
import json
import os
import re
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from agent_starter import build_stamp, bundle, git, layout, text
from agent_starter.errors import Misuse, Problem
from agent_starter.lock import Origin

PACKAGE = Path(__file__).resolve().parent
# A checkout has no bundled copy: it is the template.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent


@dataclass(frozen=True)
class Template:
    folder: Path
    origin: Origin
    files: dict[str, bytes]  # under template/, unrendered

    @property
    def stacks(self) -> bytes:
        """The table of stacks: the template's own file, or else the bundle's."""
        if layout.STACKS in self.files:
            return self.files[layout.STACKS]
        return bundle.builtins(self.files.get(layout.BUNDLE)).get("stacks.json", b"[]")

    @property
    def is_bundled(self) -> bool:
        return self.folder == BUNDLED

    def read_stamp(self) -> build_stamp.Stamp | None:
        return build_stamp.read(self.folder)

    def origin_for(self, target: Path) -> Origin:
        """The origin as a lock holds it: with no path of this machine."""
        if not os.path.isabs(self.origin.url):
            return self.origin
        return replace(self.origin, url=Path(os.path.relpath(self.origin.url, target)).as_posix())


def is_url(address: str) -> bool:
    return bool(re.match(r"[\w+.-]+://|[^/\\]{2,}:", address))


def without_credentials(message: str) -> str:
    """Drop passwords and tokens from URLs. An ssh user name is part of the address, and stays."""
    message = re.sub(r"(?i)(https?://[^\s?'\"]*)\?[^\s'\"]*", r"\1", message)
    message = re.sub(r"(?i)(ssh://[^\s:@/]*):\S*@", r"\1@", message)
    return re.sub(r"(?i)\b((?:https?|ftps?|file|git)://)(?:[^\s/]*|[^\s/]*:\D\S*)@", r"\1", message)


class Sources(ExitStack):
    """Opens each template once, however many targets use it, and cleans up its clones."""

    def __init__(self) -> None:
        super().__init__()
        self.opened: dict[tuple[str, str], Template] = {}

    def choose(
        self, target: Path, recorded: Origin | None, address: str | None, ref: str | None
    ) -> Template:
        """The template asked for, else the recorded one, else the bundled one."""
        if address:
            address = address.removeprefix("git+")
            if not is_url(address):
                address = os.path.abspath(os.path.expanduser(address))
        elif recorded and recorded.url:
            address, ref = recorded.url, ref or recorded.branch
            if not is_url(address):
                address = os.path.normpath(target / address)
        elif ref:
            address = _installed_from()[0]
            if not address:
                raise Misuse("--ref needs a git source. Name one with --template.")
        key = (address or "", ref or "")
        if key not in self.opened:
            self.opened[key] = self._open(*key)
        return self.opened[key]

    def _open(self, address: str, ref: str) -> Template:
        if not address:
            url, commit = _installed_from()
            return _read(BUNDLED, "The bundled template", url=url, commit=commit)
        url = without_credentials(address)
        folder, branch = Path(address), ""
        if not is_url(address) and not folder.exists():
            raise Problem(f"There is no template at {url}. Say where it is with --template.")
        # A working folder is read as it stands; a bare repository or a bundle has no files to read.
        if ref or is_url(address) or folder.is_file() or (folder / "HEAD").is_file():
            folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
            branch = _clone(address, ref, folder)
        commit = tag = ""
        if (folder / ".git").exists():
            commit = git.ask(folder, "rev-parse", "HEAD") or ""
            tag = git.ask(folder, "describe", "--tags", "--abbrev=0") or ""
        return _read(folder, url, url=url, branch=branch, commit=commit, tag=tag)


def _clone(address: str, ref: str, folder: Path) -> str:
    """Check out `ref` in `folder`. Returns it if it is a branch, which later updates follow."""
    options = ["--quiet", "--no-checkout", "--template=", "--config", "core.autocrlf=false"]
    done = git.run(folder, "clone", *options, "--", address, ".")
    url = without_credentials(address)
    if done.returncode:
        cause = text.decode(done.stderr).replace(address, url).strip().partition("\n")[0]
        raise Problem(
            f"Could not fetch {url}: {without_credentials(cause)}\n"
            "Check the address and your access, or name another with --template."
        )
    for name in (f"refs/remotes/origin/{ref}", ref or "HEAD"):
        found = git.ask(folder, "rev-parse", "--verify", "--end-of-options", name + "^{commit}")
        if found and git.ask(folder, "checkout", "--quiet", "--detach", found) is not None:
            return ref if name.startswith("refs/remotes/") else ""
    raise Problem(f"{url} has no branch, tag or commit {ref or 'HEAD'}. Name one with --ref.")


def _read(folder: Path, name: str, **place: str) -> Template:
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
    version = re.search(r"""(?m)^_kit_version:\s*["']?([^\s"']+)""", text.decode(config))
    return Template(
        folder, Origin(version[1] if version else "unversioned", digest, **place), files
    )


def _installed_from() -> tuple[str, str]:
    """The remote git address and commit that this program was installed from, if any."""
    for note in PACKAGE.parent.glob("agent_starter-*.dist-info/direct_url.json"):
        record = json.loads(note.read_bytes())
        if "vcs_info" in record and not record["url"].startswith("file:"):
            return without_credentials(record["url"]), record["vcs_info"]["commit_id"]
    return "", ""
