"""Rank a scratch folder's tests in process."""

from agent_kit.project import Project
from agent_kit.testing import related


def project_in(folder):
    return Project(str(folder), str(folder))


def rank(folder, *changed, failing=()):
    """Return the groups that hold a test."""
    groups = related.rank_tests(project_in(folder), list(changed), list(failing))
    return [sorted(group) for group in groups if group]
