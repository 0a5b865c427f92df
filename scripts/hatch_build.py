"""The build hook that stamps an sdist and a wheel, so that an older build is a downgrade."""

import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StampHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # it runs from the checkout, which asks git
            return
        sys.path.insert(0, str(Path(self.root, "src")))
        from agent_starter import build_stamp

        # A wheel is usually built from the sdist, and then takes over the sdist's stamp.
        stamp = Path(self.scratch.name, build_stamp.STAMP_FILE)
        stamp.write_bytes(build_stamp.for_build(Path(self.root)).dump())
        packed_name = build_stamp.STAMP_FILE
        if self.target_name == "wheel":
            packed_name = f"agent_starter/bundled/{packed_name}"
        build_data["force_include"][str(stamp)] = packed_name

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
