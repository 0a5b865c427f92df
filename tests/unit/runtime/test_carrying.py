import json

import pytest

from agent_kit.verify import carrying, runner_settings, was_now
from support.changes import outlines_of

TAX = "def tax(net):\n    return net * 0.075\n"
TEST = "from a import tax\n\ndef test_tax():\n    assert tax(80) == 6\n"


def carried(product, new_test, old_test=TEST):
    outlines = outlines_of({**product, "test_a.py": (old_test, new_test)})
    return carrying.old_text_on_new_names(outlines, outlines.pairs_of_test_files[0])


@pytest.mark.parametrize(
    ("product", "new_test"),
    [
        ({"a.py": (TAX, TAX.replace("tax", "vat"))}, TEST.replace("tax", "vat")),
        ({"a.py": (TAX, ""), "b.py": ("", TAX)}, TEST.replace("from a", "from b")),
        ({"a.py": (TAX, TAX.replace("net)", "net, rate)"))}, TEST.replace("80", "80, 0.075")),
    ],
)
def test_a_new_name_place_or_signature_is_carried(product, new_test):
    assert carried(product, new_test).split() == new_test.split()


def test_a_new_expectation_is_not_carried_with_the_name():
    product = {"a.py": (TAX, TAX.replace("tax", "vat"))}
    text = carried(product, TEST.replace("tax", "vat").replace("== 6", "== 7"))
    assert "assert vat(80) == 6" in text and "import vat" in text


def test_another_library_function_is_no_rename():
    product = {"a.py": ("def f(x):\n    return x.upper()\n", "def f(x):\n    return x.lower()\n")}
    old = "def test_f():\n    assert f(A) == A.upper()\n"
    assert carried(product, old.replace("upper", "lower"), old) == old


def test_only_the_runners_part_of_a_settings_file_is_put_back():
    old = '[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    new = old.replace("[]", '["rich"]')
    assert runner_settings.with_old_settings("pyproject.toml", old, new, []) is None
    text = runner_settings.with_old_settings("pyproject.toml", old, new.replace("-q", "-k a"), [])
    assert "rich" in text and '"-q"' in text and "-k a" not in text


def test_only_the_test_scripts_of_a_package_are_put_back():
    old = json.dumps({"scripts": {"test": "jest", "build": "a"}})
    new = {"type": "module", "scripts": {"test": "jest -t x", "build": "b"}, "jest": {}}
    text = runner_settings.with_old_settings("web/package.json", old, json.dumps(new), [])
    assert json.loads(text) == {"type": "module", "scripts": {"test": "jest", "build": "b"}}


@pytest.mark.parametrize(
    "detail",
    [
        "test_a.py:2: assert tax(80) == 6\nassert 7 == 6",
        "test_a.py:2: assert 6 == 7",
        "AssertionError: 7 != 6",
        "Expected values to be strictly equal:\n7 !== 6",
        "Expected: 6\nReceived: 7",
        "AssertionError: expected 7 to be 6 // Object.is equality",
        "a_test.go:5: Tax(80) = 7, want 6",
        "assertion `left == right` failed\n  left: 7\n right: 6",
        "Failed asserting that 7 is identical to 6.",
    ],
)
def test_each_runners_words_give_was_and_now(detail):
    assert was_now.read(detail, "assert tax(80) == 6") == ("6", "7")
