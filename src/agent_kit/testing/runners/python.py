"""What Python's test runners share."""

from __future__ import annotations

import re

from agent_kit.testing.runners.protocol import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast

    from agent_kit.testing.runners.traces import ErrorType


class PythonRunner(Runner):
    no_tests_status = 5
    # Not every test*.py: testing.py, testutils.py and a package's test.py are often the product's.
    test_files = (
        r"/test(?:s?_[^/]*|s|[A-Z\d][^/]*)\.py",
        r"_tests?\.py",
        r"/(?<=^/)test\.py",  # only at the top
        r"/tests/(?:.*/)?test[^/]*\.py",
    )
    support_files: tuple[str, ...] = (r"/conftest\.py",)
    config_files: tuple[str, ...] = (
        r"/pyproject\.toml",
        r"/setup\.(?:py|cfg)",
        r"/tox\.ini",
        r"/requirements[^/]*\.txt",
    )
    file_endings = (".py",)

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        return [f"{file}::{name}" for name in _test_names(text)]

    @staticmethod
    def is_empty_test(title: str, text: str) -> bool:
        """Tell whether the test's body uses no name at all."""
        import ast

        module = _parse(text)
        if module is None:
            return False
        name = title.partition("[")[0]
        statements = []
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                statements += node.body
        if not statements:
            return False
        nodes = (node for statement in statements for node in ast.walk(statement))
        return not any(isinstance(node, ast.Name) for node in nodes)


def error_type(error_line: str, trace: str) -> ErrorType:
    """Return the type of an exception, from the `Type: message` that Python prints for it."""
    name, _, message = error_line.partition(":")
    if name in ("SyntaxError", "IndentationError", "TabError") and _is_compiling(trace):
        return "syntax"  # and not from `ast.parse`, which a product may call
    if name in ("ImportError", "ModuleNotFoundError", "NameError"):
        return "unknown_name"
    # Python words the first for a module, and mock.patch the second.
    if name == "AttributeError" and message.startswith((" module ", " <module ")):
        return "unknown_name"
    return "other"


def _is_compiling(trace: str) -> bool:
    """Tell whether a trace ends in a source file that was being compiled, and not run."""
    return bool(re.search(r'(?m)File ".+\.py", line \d+$', trace))


def _parse(text: str) -> ast.Module | None:
    import ast

    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):  # the project's Python may be newer than the kit's
        return None


def _test_names(text: str) -> list[str]:
    import ast

    module = _parse(text)
    if module is None:
        return re.findall(r"(?m)^(?:async )?def (test_\w+)", text)
    names = _test_functions(module.body)
    for node in module.body:
        if not isinstance(node, ast.ClassDef):
            continue
        bases = " ".join(ast.unparse(base) for base in node.bases)
        if node.name.startswith("Test") or "TestCase" in bases:
            names += [f"{node.name}::{method}" for method in _test_functions(node.body)]
    return names


def _test_functions(body: list[ast.stmt]) -> list[str]:
    import ast

    names = []
    for node in body:
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            continue
        is_fixture = any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
        if node.name.startswith("test") and not is_fixture:
            names.append(node.name)
    return names
