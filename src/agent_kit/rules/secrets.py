"""Look for secrets in a change, whichever packs the policy has chosen."""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.rules import packs
from agent_kit.rules.change import Change


def in_change(project: Project, commit: str) -> list[str]:
    """Describe each secret that a commit adds. With no commit, each that is uncommitted."""
    rules = packs.load_rules(project, {"packs": ["secrets"], "rules": [], "approved": []})
    base = f"{commit}^" if commit else "HEAD"
    change = Change(project.root, base, commit)
    hits = change.judge_secret_files(rules) + change.judge_new_text(rules)
    return [str(hit) for hit in hits]
