import pytest

from agent_kit.workflow.gates.missing_tests import written_name


@pytest.mark.parametrize(
    ("test", "text", "name"),
    [
        ("a.py::T::test_tax[1-2]", "def test_tax(n):", "test_tax"),
        ("example.org/shop::TestTax/small", "func TestTax(t", "TestTax"),
        ("a.test.js::the shop adds up", "describe('the shop', it('adds up'", "adds up"),
        (
            "a.test.js::shop > reads a/b as a path",
            "it('reads a/b as a path'",
            "reads a/b as a path",
        ),
    ],
)
def test_a_name_is_found_as_it_is_written(test, text, name):
    assert written_name(test, text) == name
