"""The ranking of related tests where git has a say: the diff, and what is ignored."""

import os

import pytest

from agent_kit.testing import related
from support.ranking import rank


@pytest.fixture
def folder(scratch):
    return scratch("shop").commit()


def test_each_rank_in_order(folder):
    folder.write(
        {
            "PLAN.md": "- [x] tests/test_old.py\n- [ ] Tax\n  - Test: tests/test_step.py.\n",
            "shop/tax.py": "",
            "shop/cart.py": "from shop import tax",
            "shop/web.py": "from shop import cart",
            "tests/test_edited.py": "",
            "tests/test_step.py": "",
            "tests/test_failing.py": "",
            "tests/test_tax.py": "import shop.tax",
            "tests/test_direct.py": "import shop.tax",
            "tests/test_mention.py": "run('python shop/tax.py')",
            "tests/test_far.py": "import shop.cart",
            "tests/test_farther.py": "import shop.web",
            "tests/test_old.py": "import json",
        }
    )
    order = ["edited", "step", "failing", "tax", "direct", "mention", "far", "farther"]
    groups = rank(folder, "shop/tax.py", "tests/test_edited.py", failing=["tests/test_failing.py"])
    assert groups == [[f"tests/test_{name}.py"] for name in order]


@pytest.mark.parametrize(
    ("file", "text", "line"),
    [
        ("shop.py", "def refund():\n    pass\ndef add_discount():\n    OLD\n", "import shop"),
        ("shop.py", "class Discount:\n" + "    x = 1\n" * 300 + "    OLD\n", "import shop"),
        ("shop.py", "class Refund:\n    pass\nasync def discount():\n    OLD\n", "import shop"),
        ("shop.js", "export function addDiscount() {\n  OLD\n}\n", "require('./shop')"),
    ],
    ids=["function", "long class", "after a class", "javascript"],
)
def test_tests_that_speak_of_the_edited_definition_go_ahead(folder, file, text, line):
    folder.write({file: text, "test_unrelated.py": "discount"})
    a, b = (f"{name}_test{file[4:]}" for name in "ab")
    folder.write({a: f"{line}\nrefund", b: f"{line}\nDISCOUNT"}).commit()
    assert rank(folder, file) == [[a, b]]
    assert rank(folder.replace(file, "OLD", "NEW"), file) == [[b], [a]]


def test_a_rare_word_counts_for_more_than_a_common_one(folder):
    folder.write({"shop.py": "def get_discount():\n    OLD\n"})
    folder.write({f"test_{n}.py": "import shop\nget(get())" for n in range(9)})
    folder.write({"test_z.py": "import shop\ndiscount()"}).commit()
    closest, _ = rank(folder.replace("shop.py", "OLD", "NEW"), "shop.py")
    assert "test_z.py" in closest and len(closest) == related.MAX_CLOSEST


def test_ignored_and_unreadable_files_do_no_harm(folder):
    folder.write({".gitignore": "build/", "build/test_a.py": "import tax"})
    folder.write({"test_b.py": b"\xff\x00 def (\nimport tax", "test_gone.py": ""}).commit()
    os.remove(folder / "test_gone.py")
    assert rank(folder, "tax.py") == [["test_b.py"]]
