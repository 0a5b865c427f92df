import pytest

from agent_kit.testing.results import Result, function_of, renamed_cases


@pytest.mark.parametrize(
    ("test_id", "function"),
    [
        ("tests/test_a.py::T::test_tax[1/2-a b]", "tests/test_a.py::T::test_tax"),
        ("example.com/shop/cart::TestTax/one", "example.com/shop/cart::TestTax"),
        ("tests/A.php::testTax with data set #1", "tests/A.php::testTax"),
        ("a.test.js::serves /cart (2)", "a.test.js::serves /cart"),
    ],
)
def test_a_case_belongs_to_its_function(test_id, function):
    assert function_of(test_id) == function


def test_cases_are_renamed_only_if_as_many_fare_alike():
    def passing(*cases):
        return {f"a.py::test[{case}]": Result("passed") for case in cases}

    assert renamed_cases(passing(1, 2), passing(1, 3)) == set(passing(2, 3))
    assert not renamed_cases(passing(1, 2), passing(3))
    assert not renamed_cases(passing(1), {"a.py::test[2]": Result("skipped")})
