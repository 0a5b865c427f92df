"""Imports point one way, the runtime needs nothing installed, and the programs share no code."""

import ast
import graphlib
import sys

import pytest

from support import ROOT

RUNTIME, INSTALLER = ROOT / "src/agent_kit", ROOT / "src/agent_starter"
# From the bottom up. A part may import only from the lines above its own.
LAYERS = """
project errors review_lines wording durations files step importer
store git
sessions open_runs own_names
documents plan_lines source shell builtin conversation last_good error_log
plan_proofs
plan clients
secrets
guard
journal
locking
rules critique plugin
config memory
testing context_budget relay policy protecting
verify
workflow done
build_day
control
off_switch
loop typed_command status_line evaluate
hook
events commands
cli
launcher
"""


def imports(package):
    """Each module, and all that it imports: inside functions and for the type checker too."""
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in package.rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                graph[module].update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module].update(name if name in files else node.module for name in names)
    return graph


def tops(package):
    return {name.partition(".")[0] for names in imports(package).values() for name in names}


def test_the_runtime_needs_nothing_installed():
    public = {name for name in sys.stdlib_module_names if not name.startswith("_")}
    assert tops(RUNTIME) - public == {"agent_kit", "__future__"}


def test_the_installer_never_imports_the_runtime():
    assert "agent_kit" not in tops(INSTALLER)


@pytest.mark.parametrize("package", [RUNTIME, INSTALLER], ids=["runtime", "installer"])
def test_there_is_no_cycle(package):
    graph = imports(package)
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)


def test_the_runtimes_parts_import_only_from_below():
    height = {part: at for at, line in enumerate(LAYERS.splitlines()) for part in line.split()}
    parts = {
        (module.split(".")[1], name.split(".")[1])
        for module, names in imports(RUNTIME).items()
        for name in names
        if name.startswith("agent_kit.")
    }
    assert [(a, b) for a, b in parts if a != b and height[a] <= height[b]] == []


def test_only_the_installers_commands_import_its_commands():
    for module, names in imports(INSTALLER).items():
        if any(".commands" in name for name in names):
            assert module.startswith(("agent_starter.commands", "agent_starter.cli"))


@pytest.mark.parametrize(
    ("package", "shared"),
    [(RUNTIME, {"registry", "protocol"}), (INSTALLER, {"protocol"})],
    ids=["runtime", "installer"],
)
def test_nothing_outside_clients_imports_a_client(package, shared):
    clients = f"{package.name}.clients"
    for module, names in imports(package).items():
        used = {name.rpartition(".")[2] for name in names if name.startswith(f"{clients}.")}
        assert module.startswith(clients) or used <= shared, module
