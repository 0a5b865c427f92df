import shutil

import pytest

from support import environment
from support.released import released_checkout
from support.wired import Project


@pytest.fixture
def scratch(tmp_path):
    """Makes empty folders that share a scratch HOME."""
    (tmp_path / "home").mkdir()
    return lambda name: Project(tmp_path / name, environment(tmp_path / "home"))


@pytest.fixture
def repo(scratch):
    """A small repository without the kit."""
    return scratch("repo").write({"README.md": "# Shop\n", "data/orders.csv": "id\n1\n"}).commit()


@pytest.fixture(scope="session")
def installed_once(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("kit"), environment(tmp_path_factory.mktemp("home")))
    project.cli("init")
    shutil.rmtree(project / ".git")  # each test that copies the kit makes its own, or wants none
    project.warm_cache()
    return project.path


@pytest.fixture
def project(repo, installed_once):
    """That repository with the kit installed and committed."""
    shutil.copytree(installed_once, repo.path, dirs_exist_ok=True)
    return repo.commit()


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    """The plugin, in a folder whose name needs quoting."""
    folder = tmp_path_factory.mktemp("plugin") / "l'été kit"
    plugin = Project(folder, environment(tmp_path_factory.mktemp("home")))
    plugin.cli("plugin", ".")
    return plugin


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The folder of the released installer and template."""
    return released_checkout(tmp_path_factory.mktemp("released"))
