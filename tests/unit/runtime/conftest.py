import pytest

from support.in_process import InProcess


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """A project whose hooks and commands run in this process."""
    return InProcess(tmp_path.resolve() / "shop", monkeypatch)
