"""Let Cargo build a copy in a folder that outlives it, so that dependencies are built once."""

from __future__ import annotations

import glob
import os

from agent_kit.project import is_within
from agent_kit.testing.scratch import moving, repository, transfer


class CargoBuilds:
    """The build folder of one copy. It stays unused if the copy has no Cargo.toml."""

    def __init__(self, state: str, top: str, mover: moving.Mover) -> None:
        self._folder = os.path.join(state, "cargo")
        paths = mover.paths()
        crates = [os.path.dirname(path) for path in paths if path.endswith(f"{os.sep}Cargo.toml")]
        if not crates:
            return
        os.makedirs(self._folder, exist_ok=True)
        # Cargo goes by times, and the last build in this folder may have been of other code.
        for path in paths:
            if path.endswith(".rs") and os.path.isfile(path) and not os.path.islink(path):
                moving.touch(path)
                mover.note(path)
        # A command may go on to run target/debug/NAME.
        links = [os.path.join(crate, "target") for crate in crates if _is_root(crate, crates)]
        links = [link for link in links if not os.path.lexists(link)]
        for link in links:
            transfer.link(self._folder, link)
            mover.note(link)
        repository.exclude(top, links)
        self.remove_programs()

    def variables(self) -> dict[str, str]:
        return {"CARGO_TARGET_DIR": self._folder, "CARGO_BUILD_BUILD_DIR": self._folder}

    def remove_programs(self) -> None:
        """Remove the programs of other code, which a command could run without building them."""
        for profile in ("*", "*/*"):
            for lock in glob.glob(f"{glob.escape(self._folder)}/{profile}/.cargo-lock"):
                folder = glob.escape(os.path.dirname(lock))
                for path in glob.glob(f"{folder}/*") + glob.glob(f"{folder}/examples/*"):
                    if os.path.isfile(path):
                        os.remove(path)


def _is_root(crate: str, crates: list[str]) -> bool:
    if os.path.exists(os.path.join(crate, "Cargo.lock")):
        return True
    return not any(other != crate and is_within(crate, other) for other in crates)
