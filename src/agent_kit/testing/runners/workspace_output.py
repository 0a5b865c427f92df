"""Find the packages whose scripts failed, in what npm, pnpm or turbo printed for a workspace."""

from __future__ import annotations

import re

_NPM_FAILURE = r"(?m)^npm (?:error|ERR!) path (.+)$"
_PNPM_FAILURE = r"(?m)^((\S+) [\w:-]+): Failed$"
_TURBO_FAILURE = r"(?m)^(?:(\S+)#(\S+): |.*?)command \((.+?)\) .* exited \(\d"


class FailedPackage:
    def __init__(self, folder: str, prefix: str) -> None:
        self.folder = folder  # absolute, or from the workspace's root
        self.prefix = prefix  # what starts each line of its script's output; empty if not known

    def lines_in(self, output: str) -> str:
        """Return what this package's script printed. Packages that run at once mix their lines."""
        if not self.prefix:
            return ""
        return "\n".join(re.findall(rf"(?m)^{re.escape(self.prefix)}: (.*)", output))


def failed_packages(output: str) -> list[FailedPackage]:
    """Return the packages that failed, in an order that is the same on every run."""
    packages = [FailedPackage(folder, "") for folder in re.findall(_NPM_FAILURE, output)]
    for prefix, folder in set(re.findall(_PNPM_FAILURE, output)):
        packages.append(FailedPackage(folder, prefix))
    for name, task, folder in set(re.findall(_TURBO_FAILURE, output)):
        packages.append(FailedPackage(folder, f"{name}:{task}" if name else ""))
    return sorted(packages, key=lambda package: package.prefix)
