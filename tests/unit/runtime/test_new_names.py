from agent_kit.testing import new_names

OLD = "import os\n\nRATE = 1\n\n\ndef tax(n):\n    return 0\n"


def test_only_definitions_with_a_new_name_are_added():
    new = (
        "import os\nfrom functools import cache\n\nRATE = 2\nLIMIT: int = 9\nregister(tax)\n"
        "@cache\ndef tenth(n):\n    return n // 10\n\n\ndef tax(n):\n    return tenth(n)\n"
    )
    names = {}
    exec(new_names.add_to(OLD, new), names)
    assert (names["RATE"], names["LIMIT"], names["tax"](50), names["tenth"](50)) == (1, 9, 0, 5)


def test_a_block_in_braces_comes_whole_and_no_new_name_changes_nothing():
    old = "export function tax(n) {\n  return 0\n}\n"
    added = "export const tenth = (n) => {\n  return n / 10\n}\n"
    assert new_names.add_to(old, added + old.replace("0", "tenth(n)")) == f"{old}\n{added}"
    assert new_names.add_to(OLD, "import sys\n" + OLD.replace("0", "1")) == OLD
