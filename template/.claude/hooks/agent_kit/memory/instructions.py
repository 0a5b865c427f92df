# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Tell the agent when its instructions change under it: the client reads them only at the start."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.hosts import Decision, Event
from agent_kit.project import Project

FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
MAX_READ, MAX_DIFF = 100_000, 1200


def check(event: Event, project: Project, decision: Decision) -> None:
    if event.agent:
        return
    names = list(FILES)
    for folder, _, files in os.walk(project.path(".claude/rules")):
        names += [
            project.relative(os.path.join(folder, file)) for file in files if file.endswith(".md")
        ]
    now = {name: text for name in names if (text := store.read_text(project.path(name), MAX_READ))}
    was = store.load(project, store.session(event.session)).get("instructions")
    if not store.is_news(project, event.session, "instructions", now) or was is None:
        return
    if event.kind == "start" and event.name != "resume":
        return
    from difflib import unified_diff

    own = {project.relative(path) for call in event.calls if not call.failed for path in call.paths}
    changed = sorted(name for name in {*was, *now} - own if was.get(name) != now.get(name))
    diff = "\n".join(
        line
        for name in changed
        for line in unified_diff(
            was.get(name, "").splitlines(),
            now.get(name, "").splitlines(),
            name,
            name,
            n=0,
            lineterm="",
        )
        if not line.startswith(("@@", f"--- {name}"))
    )
    if diff:
        rest = "\n[cut; read the files for the rest]" * (len(diff) > MAX_DIFF)
        decision.to_agent.append(
            f"Your instructions changed since you read them ({', '.join(changed[:5])}). "
            f"Follow the new text:\n{diff[:MAX_DIFF]}{rest}"
        )
