import pytest


@pytest.fixture
def fork(scratch):
    """A team's fork of the template, tagged v1."""
    return scratch("fork").fill_with_template().commit("v1")


@pytest.fixture
def forked(repo, fork):
    """A repository whose kit came from that fork."""
    repo.cli("init", "--template", f"file://{fork}")
    return repo
