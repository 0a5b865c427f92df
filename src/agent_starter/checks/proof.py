"""End an install by proving the wired guard, and leave no trace of that."""

import shutil
from pathlib import Path

from agent_starter import git, layout
from agent_starter.checks import guard, programs
from agent_starter.plan.changes import Plan


def why_unguarded(target: Path) -> str:
    """Return the cause and its remedy, if a sample write is not refused."""
    traces = [target / layout.RUNTIME_CACHE, target / layout.PRIVATE]
    if location := git.locate(target):
        traces += [location.git_dir / "agent-starter", location.common_dir / "agent-starter"]
    traces += [target / layout.PRIVATE / "state"]
    new_traces = [path for path in traces if not path.exists()]
    try:
        cause = guard.why_write_is_not_refused(Plan(target))
        if not cause:
            return ""
        python = programs.check_python(target)
        if python.status == "failed":
            return f"{python.detail}. {python.remedy}"
        return f"a sample write was not refused ({cause}). Run agent-starter doctor."
    finally:
        for path in new_traces:
            shutil.rmtree(path, ignore_errors=True)
