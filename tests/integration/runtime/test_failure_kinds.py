"""How a test failed, as each real runner reports it."""

import sys

from agent_kit.testing.suite import Suite

PYTHON = {
    "shop.py": "def total(): return 0\ndef ok(code): return False\ndef crash(): return nowhere\n",
    "broken.py": "import nowhere\n",
    "test_broken_product.py": "import broken\n",
    "test_missing_name.py": "from shop import tax\n",
    "test_syntax.py": "def (\n",
    "test_raises.py": "1 / 0\n",
    "test_shop.py": """import pytest, shop
def test_stub():
    assert shop.total() == 71
def test_falsy():
    assert shop.ok("A")
def test_message():
    assert shop.ok("A"), "ImportError: No module named x"
def test_crash():
    shop.crash()
def test_conditional():
    if not shop.total():
        pytest.fail("no total")
def test_after_return():
    if shop.total():
        return
    assert False
def test_attribute():
    shop.tax()
def test_import():
    import tax
def test_fixture(db): ...
def test_false():
    assert False
def test_todo():
    pytest.fail("todo")
def test_passes(): ...
""",
}


def kinds(run):
    return {test.rpartition("::")[2]: result.failure for test, result in run.results.items()}


def test_pytest(scratch):
    root = scratch("shop").write(PYTHON)
    run = Suite(f"{sys.executable} -m pytest", str(root)).run(None, 60)
    assert kinds(run) == {
        "test_broken_product.py": "behaviour",
        "test_missing_name.py": "missing",
        "test_syntax.py": "load",
        "test_raises.py": "load",
        "test_stub": "behaviour",
        "test_falsy": "behaviour",
        "test_message": "behaviour",
        "test_crash": "behaviour",
        "test_conditional": "behaviour",
        "test_after_return": "behaviour",
        "test_attribute": "missing",
        "test_import": "missing",
        "test_fixture": "missing",
        "test_false": "placeholder",
        "test_todo": "placeholder",
        "test_passes": "",
    }
