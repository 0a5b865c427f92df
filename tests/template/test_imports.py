"""The runtime uses only the public standard library, and neither program imports the other."""

import ast
import sys

from support import ROOT


def imported(folder):
    names = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    return names


def test_the_runtime_needs_nothing_installed():
    tops = {name.partition(".")[0] for name in imported(ROOT / "template")}
    public = {name for name in sys.stdlib_module_names if not name.startswith("_")}
    assert tops - public == {"agent_kit", "__future__"}


def test_the_installer_never_imports_the_runtime():
    assert not any(name.startswith("agent_kit") for name in imported(ROOT / "src"))


def test_the_shell_reader_knows_no_policy():
    own = {
        name
        for name in imported(ROOT / "template/.claude/hooks/agent_kit/shell")
        if "agent_kit." in name
    }
    assert all(name.startswith("agent_kit.shell") for name in own)
