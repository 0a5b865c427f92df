import os

import pytest

from agent_kit import files, store
from agent_kit.testing import imports, related
from support.ranking import project_in, rank


@pytest.fixture
def folder(scratch):
    return scratch("shop")


@pytest.mark.parametrize(
    "line",
    [
        "import shop.tax",
        "import os, shop.tax as t  # note",
        "import os; import shop.tax",
        "try: import shop.tax\nexcept ImportError: pass",
        "from shop import tax",
        "from shop import cart, \\\n    tax",
        "from shop import (\n    cart,  # the (old) basket\n    tax as t,\n)",
        "from shop.tax import *",
        "from src.shop.tax import rate",
        "def test():\n    from shop.tax import rate",
        "importlib.import_module('shop.tax')",
        "patch('shop.tax.rate')",
        "\ufeffimport os\r\nfrom shop import cart, \\\r\n    tax\r\n",
    ],
)
def test_python_imports_in_a_src_layout(folder, line):
    other = "from shop import cart  # not tax\nimport shop.taxi"
    folder.write({"src/shop/tax.py": "", "tests/test_a.py": line, "tests/test_b.py": other})
    assert rank(folder, "src/shop/tax.py") == [["tests/test_a.py"]]


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("cart.py", "from . import tax"),
        ("cart.py", "from .tax import rate"),
        ("cart/__init__.py", "from ..tax import rate"),
        ("__init__.py", "from .tax import rate"),
    ],
)
def test_relative_imports(folder, file, line):
    folder.write({"src/shop/tax.py": "", f"src/shop/{file}": line})
    folder.write({"src/other/tax.py": "", "tests/test_a.py": "import shop.cart"})
    assert rank(folder, "src/shop/tax.py") == [["tests/test_a.py"]]
    assert rank(folder, "src/other/tax.py") == []


def test_importing_a_module_runs_its_packages(folder):
    folder.write({"shop/__init__.py": "", "test_a.py": "from shop.deep.tax import rate"})
    assert rank(folder, "shop/__init__.py") == [["test_a.py"]]


def test_a_cycle_and_a_deleted_module(folder):
    folder.write({"a.py": "import b, gone", "b.py": "import a", "test_x.py": "import b"})
    assert rank(folder, "gone.py") == [["test_x.py"]]


@pytest.mark.parametrize(
    ("changed", "reached"),
    [
        ("tests/api/conftest.py", ["tests/api/test_a.py"]),
        ("shop/fixtures.py", ["tests/api/test_a.py"]),
        ("conftest.py", ["tests/api/test_a.py", "tests/api2/test_b.py"]),
        ("pyproject.toml", ["tests/api/test_a.py", "tests/api2/test_b.py"]),
        ("requirements-dev.txt", ["tests/api/test_a.py", "tests/api2/test_b.py"]),
    ],
)
def test_settings_reach_every_test_below_them(folder, changed, reached):
    folder.write({changed: "", "tests/api/test_a.py": "", "tests/api2/test_b.py": ""})
    folder.write({"tests/api/conftest.py": "import shop.fixtures"})
    assert rank(folder, changed) == [reached]


@pytest.mark.parametrize(
    ("changed", "line"),
    [
        ("src/tax.js", "const t = require('../src/tax')"),
        ("src/tax.ts", "import {\n  rate,\n} from '../src/tax.js'"),
        ("src/tax.mjs", "await import(\n  '../src/tax.mjs'\n)"),
        ("src/tax.tsx", "import '../src/tax'"),
        ("src/tax/index.js", "export * from '../src/tax/'"),
        ("src/tax.json", "require('../src/tax.json')"),
        ("index.js", "require('..')"),
    ],
)
def test_javascript_imports(folder, changed, line):
    folder.write({changed: "", "lib/cart.js": line, "test/a.js": "require('../lib/cart')"})
    folder.write({"test/b.js": "require('tax'); require('./src/tax')"})
    assert rank(folder, changed) == [["test/a.js"]]


@pytest.mark.parametrize(
    "test", ["test_tax.py", "tax_test.py", "tax.test.ts", "tax-spec.js", "test-tax.js"]
)
def test_names_match(folder, test):
    folder.write({f"checks/{test}": "", "checks/test_taxi.py": ""})
    for changed in ("shop/tax.py", "shop/_tax.py", "shop/tax/__init__.py", "shop/tax/index.ts"):
        assert rank(folder, changed) == [[f"checks/{test}"]]


def test_a_data_file_reaches_the_tests_of_the_code_that_names_it(folder):
    folder.write({"shop/rates.yaml": "", "shop/tax.py": "load('shop/rates.yaml')"})
    folder.write({"test_a.py": "import shop.tax", "test_b.py": "open('rates.yaml')"})
    folder.write(
        {"tax.js": "read('rates.yaml')", "test/c.js": "require('../tax')", "test_d.py": ""}
    )
    assert rank(folder, "shop/rates.yaml") == [["test_b.py"], ["test/c.js", "test_a.py"]]


def test_without_git(scratch):
    folder = scratch("plain").write({"tax.py": "", "tests/test_a.py": "import tax"})
    assert rank(folder, "tax.py") == [["tests/test_a.py"]]


def test_only_changed_files_are_read_for_imports_again(folder, monkeypatch):
    project, read = project_in(folder), []
    folder.write({"a.py": "import x", "b.py": "import x", "c.py": "import x"})
    files = ["a.py", "b.py", "c.py"]
    assert imports.importers(project, files) == {"x": files}
    folder.write({"a.py": "import other"})
    os.remove(folder / "c.py")
    original = imports.read_text
    monkeypatch.setattr(imports, "read_text", lambda path: read.append(path) or original(path))
    assert imports.importers(project, files) == {"other": ["a.py"], "x": ["b.py"]}
    assert read == [project.path("a.py")]
    assert sorted(imports.IMPORTS.load(project)) == ["a.py", "b.py"]


@pytest.mark.parametrize("damage", [b"{", b"[]", b'{"a.py": 1}'])
def test_a_damaged_cache_is_rebuilt(folder, damage):
    project = project_in(folder.write({"a.py": "import x"}))
    files.write_bytes(store.state_path(project, "imports.json"), damage)
    assert imports.importers(project, ["a.py"]) == {"x": ["a.py"]}


@pytest.mark.parametrize(
    ("budget", "chosen"),
    [
        (100, ["first", "quick", "slow", "last"]),
        (8, ["first", "quick", "last"]),
        (7, ["first", "quick"]),
        (0, ["first"]),
    ],
)
def test_the_budget_goes_by_rank_and_then_by_speed(budget, chosen):
    seconds = {"first": 5, "slow": 10, "quick": 2}
    assert (
        related.fit_budget([[], ["first"], ["slow", "quick"], ["last"]], seconds, budget) == chosen
    )


def test_nothing_related_chooses_nothing():
    assert related.fit_budget([[], []], {}, 20) == []
