"""A client is one module and one line of registry."""

import pytest

from agent_starter import clients
from support import ROOT

INSTALLER = ROOT / "src/agent_starter"


@pytest.mark.parametrize("name", clients.HOOKS)
def test_nothing_outside_clients_names_one(name):
    sources = [path for path in INSTALLER.rglob("*") if path.suffix in (".py", ".sh", ".ps1")]
    naming = [path for path in sources if name in path.read_text(encoding="utf-8").lower()]
    assert {path.parent.name for path in naming} == {"clients"}


def test_every_client_module_is_registered():
    modules = {path.stem for path in (INSTALLER / "clients").glob("*.py")}
    registered = {client.__name__.rpartition(".")[2] for client in clients.CLIENTS}
    assert modules - {"__init__", "parts", "protocol", clients.DEFAULT} == registered
