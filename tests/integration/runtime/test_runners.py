"""Each runner for real, through the same story: break, fail to build, mend, skip a locked test."""

import json
import os
import re
import sys
from typing import NamedTuple

import pytest

from support import TOOLS

PYTHON = "def total(a, b):\n    return a + b\n"
PYTEST = """import pytest
from shop import total

@pytest.mark.parametrize("a", [1])
def test_total(a):
    assert total(a, 2) == 3

def test_old():
    assert False
"""
UNITTEST = """import unittest
from shop import total

class Shop(unittest.TestCase):
    def test_total(self):
        "A docstring changes how the test is listed."
        self.assertEqual(total(1, 2), 3)

    def test_old(self):
        self.fail()
"""
JS = "exports.total = (a, b) => a + b;\n"
JS_TESTS = """
describe("shop", () => {
  test("total", () => {
    expect(total(1, 2)).toBe(3);
  });
  test("old", () => { throw new Error("old"); });
});
"""
JEST = 'const { total } = require("./shop");' + JS_TESTS
VITEST = (
    'import { describe, expect, test } from "vitest"; import { total } from "./shop";' + JS_TESTS
)
NODE = (
    'const { describe, test } = require("node:test"), assert = require("node:assert"); '
    + JEST.replace("expect(total(1, 2)).toBe(3)", "assert.strictEqual(total(1, 2), 3)")
)
MOCHA = (
    NODE.replace('const { describe, test } = require("node:test"),', "const")
    .replace("test(", "it(")
    .replace("./shop", "../shop")
)
TAPE = """const test = require("tape"), { total } = require("./shop");
test("adds up", (t) => {
  t.ok(total);
  t.equal(total(1, 2), 3);
  t.end();
});
test("old", (t) => { t.fail(); t.end(); });
"""
GO = """package shop

import "testing"

func TestTotal(t *testing.T) {
\tif got := Total(1, 2); got != 3 {
\t\tt.Errorf("got %d", got)
\t}
}

func TestOld(t *testing.T) { t.Fatal("old") }
"""
RUST = """#[test]
fn total() {
    assert_eq!(shop::total(1, 2), 3);
}

#[test]
fn old() {
    panic!("old");
}
"""
JUNIT = """import sys
from shop import total

got = total(1, 2)
fault = "" if got == 3 else f'<failure message="got {got}">at T.total(ShopTest.java:7)</failure>'
with open("report.xml", "w") as report:
    report.write(f'''<testsuite>
    <testcase classname="app.ShopTest" name="total">{fault}</testcase>
    <testcase classname="app.ShopTest" name="old"><error message="old"/></testcase>
    </testsuite>''')
sys.exit(1)
"""


class Stack(NamedTuple):
    command: str
    files: dict  # the source, then its tests, then the rest
    test: str
    failure: list
    build_error: str
    skip: tuple


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": script}})}


def with_pytest(command, files):
    return Stack(
        command,
        {"shop.py": PYTHON, "test_shop.py": PYTEST, **files},
        "test_shop.py::test_total[1]",
        ["test_shop.py:6", "assert -1 == 3"],
        "SyntaxError",
        ("def test_total", "@pytest.mark.skip\ndef test_total"),
    )


JS_SKIP = ('test("total"', 'test.skip("total"')
STACKS = {
    "pytest": with_pytest("python3 -m pytest -x", {}),
    "make": with_pytest("make test", {"Makefile": "test:\n\tpython3 -m pytest\n"}),
    "unittest": Stack(
        "python3 -m unittest discover -f -s checks",
        {"checks/shop.py": PYTHON, "checks/test_shop.py": UNITTEST},
        "checks/test_shop.py::Shop::test_total",
        ["checks/test_shop.py:7", "-1 != 3"],
        "SyntaxError",
        ("    def test_total", "    @unittest.skip('later')\n    def test_total"),
    ),
    "jest": Stack(
        "npm test",
        {"shop.js": JS, "shop.test.js": JEST, **package("jest --bail")},
        "shop.test.js::shop total",
        ["shop.test.js:4", "Expected: 3", "Received: -1"],
        "SyntaxError",
        JS_SKIP,
    ),
    "vitest": Stack(
        "npm test",
        {
            "shop.js": "export const total = (a, b) => a + b;\n",
            "shop.test.js": VITEST,
            **package("vitest"),
        },
        "shop.test.js::shop total",
        ["shop.test.js:4", "expected -1 to be 3"],
        "syntax",
        JS_SKIP,
    ),
    "node": Stack(
        "node --test",
        {"shop.js": JS, "shop.test.js": NODE},
        "shop.test.js::shop > total",
        ["shop.test.js:4", "-1 !== 3"],
        "SyntaxError",
        JS_SKIP,
    ),
    "mocha": Stack(
        "npm test",
        {"shop.js": JS, "test/shop.js": MOCHA, **package("mocha --reporter dot --bail")},
        "shop::total",
        ["test/shop.js:4", "-1 !== 3"],
        "SyntaxError",
        ("it(", "it.skip("),
    ),
    "go": Stack(
        "go test ./...",
        {
            "shop.go": "package shop\n\nfunc Total(a, b int) int { return a + b }\n",
            "shop_test.go": GO,
            "go.mod": "module shop\n\ngo 1.21\n",
        },
        "shop::TestTotal",
        ["shop_test.go:7", "got -1"],
        "shop.go:3",
        ("\tif got", "\tt.Skip()\n\tif got"),
    ),
    "cargo": Stack(
        "cargo test -q",
        {
            "src/lib.rs": "pub fn total(a: i32, b: i32) -> i32 { a + b }\n",
            "tests/sums.rs": RUST,
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        },
        "tests/sums.rs::total",
        ["tests/sums.rs:3", "left: -1"],
        "src/lib.rs:1",
        ("#[test]", "#[test]\n#[ignore]"),
    ),
    "junit": Stack(
        "python3 ShopTest.py",
        {"shop.py": PYTHON, "ShopTest.py": JUNIT},
        "app.ShopTest::total",
        ["ShopTest.java:7", "got -1"],
        "SyntaxError",
        ('fault = ""', 'fault = "<skipped/>"'),
    ),
}


@pytest.fixture
def build(project, tmp_path):
    def build(stack):
        python, rest = project.env["PATH"].split(os.pathsep, 1)
        project.env["PATH"] = os.pathsep.join([python, str(TOOLS / "bin"), rest])
        # Compiling Go's own packages takes far longer than the tests do.
        project.env.update(GOCACHE=str(TOOLS / "go-cache"), GOPROXY="off", CARGO_NET_OFFLINE="true")
        if "package.json" in stack.files:
            (project / "node_modules").mkdir()
            for each in (TOOLS / "js/node_modules").iterdir():
                if not each.name.startswith(".vite"):
                    (project / "node_modules" / each.name).symlink_to(each)
            project.env["TMPDIR"] = str(tmp_path)
        project.policy(test_command=stack.command, test_timeout_seconds=180)
        return project.write({**stack.files, ".gitignore": "node_modules\ntarget\n"}).commit()

    return build


@pytest.mark.parametrize("stack", STACKS.values(), ids=STACKS)
def test_the_story(build, stack):
    project = build(stack)
    (source, good), (tests, text), *_ = stack.files.items()

    told = project.edit({source: good.replace("a + b", "a - b")}).told
    assert told.startswith(f"Broken by this change:\n- {stack.test}\n")
    assert all(part in told for part in stack.failure)
    assert "Tests: 1 broken, 1 red already or by design" in told
    assert "old" not in told.lower() and str(project) not in told and len(told) < 500

    told = project.edit({source: good.replace("a + b", "a + * ) b")}).told
    assert told.startswith("Broken by this change:") and stack.build_error in told
    assert "No longer there" not in told and len(told) < 800

    told = project.edit({source: good}).told
    assert told.startswith(f"Now passing: {stack.test}.\nTests: 1 pass, 1 red already")

    project.write({tests: text.replace(*stack.skip, 1)}).kit("lock", tests)
    said = project.kit("test", status=1)
    assert said.startswith(f"Did not run, which counts as failing: {stack.test}.")
    assert "Tests: 1 did not run, 1 red already" in said


@pytest.mark.parametrize("name", ["pytest", "unittest", "jest", "vitest", "node"])
def test_only_related_tests_run(build, name):
    stack = STACKS[name]
    (source, good), (tests, text), *_ = stack.files.items()
    other = {
        source.replace("shop", "cart"): good,
        tests.replace("shop", "cart"): text.replace("shop", "cart"),
    }
    project = build(stack._replace(files={**stack.files, **other})).policy(test_scope="changed")
    told = project.edit({source: good + "\n"}).told
    assert told.startswith("Tests: 1 pass, 1 red already or by design (related tests only, ")


def test_tap_is_read_from_the_output(build):
    files = {"shop.js": JS, "shop.test.js": TAPE, **package("tape shop.test.js")}
    project = build(STACKS["jest"]._replace(files=files, command="npm test"))
    told = project.edit({"shop.js": JS.replace("a + b", "a - b")}).told
    assert told.startswith("Broken by this change:\n- adds up\n    shop.test.js:4: ")
    assert re.search(r"expected: +3\s+actual: +-1", told) and "1 broken, 1 red already" in told


@pytest.mark.parametrize(
    ("scripts", "said"),
    [
        ({"test": "nyc=1 mocha"}, "Tests: 1 pass, 5 red"),
        ({"test": "mocha -g strips", "posttest": "exit 1"}, "Not passing: the test command"),
        ({"test": "mocha -g strips && sh -c 'test $# = 1' --env mocha"}, "Tests: 1 pass ("),
        ({"test": "printf 'ok 1 a\\nnot ok 2 b\\n1..2\\n'"}, "passed"),
        ({"test": "tape twins.js | cat"}, "Tests: 2 pass, 1 red"),
    ],
)
def test_what_only_looks_like_mocha_or_tap(build, scripts, said):
    coloured = """it("strips \\x1b[0m", () => {});
for (const n of "abcde") it(n, () => { throw Error("\\x1b[31m"); });"""
    twins = """const test = require("tape");
test("a", (t) => { t.fail(); t.end(); });
test("a", (t) => { t.pass(); t.comment("at " + Date.now()); t.pass(); t.end(); });"""
    files = {
        "test/a.js": coloured,
        "twins.js": twins,
        "package.json": json.dumps({"scripts": scripts}),
    }
    project = build(STACKS["mocha"]._replace(files=files))
    assert said in project.kit("test", status=said not in ("passed", "Tests: 1 pass ("))


def test_a_run_that_is_cut_short_shows_its_first_failure(project):
    check = "grep -q 3 price.conf || { echo 'not ok 1 the price'; seq 30; exit 1; }"
    project.policy(test_command="sh check.sh").write({"check.sh": check, "price.conf": "3"})
    told = project.commit().edit({"price.conf": "4"}).told
    assert "not ok 1 the price" in told


def test_a_go_panic_points_at_the_project(build):
    project = build(STACKS["go"])
    told = project.edit({"shop.go": project.read("shop.go").replace("a + b", "[]int{}[a]")}).told
    assert "shop.go:3: panic: runtime error" in told and "later tests did not run" in told


def test_a_broken_test_that_a_panic_keeps_from_running_is_not_called_gone(build):
    project = build(STACKS["go"])
    project.edit({"shop.go": project.read("shop.go").replace("a + b", "a - b")})
    crash = "func TestCrash(t *testing.T) { panic(1) }\nfunc Test"
    tests = project.read("shop_test.go").replace("func Test", crash, 1)
    told = project.edit({"shop_test.go": tests}).told
    assert "TestCrash" in told and "No longer there" not in told


def test_a_doctest_shows_what_it_expected(project):
    source = 'def one():\n    """One.\n\n    >>> one()\n    1\n    """\n    return 1\n'
    project.policy(test_command="pytest --doctest-modules").write({"shop.py": source}).commit()
    told = project.edit({"shop.py": source.replace("return 1", "return 2")}).told
    assert "Expected:\n    1\n    Got:\n    2" in told


def test_a_bare_exit_status_is_enough(project):
    check = 'test "$(cat price.conf)" = 3 || { echo "the price is wrong"; exit 1; }\n'
    project.policy(test_command="sh check.sh")
    project.write({"check.sh": check, "price.conf": "3"}).commit()
    told = project.edit({"price.conf": "4"}).told
    assert told.startswith("Broken by this change:\n- the test command\n    the price is wrong\n")
    assert "Tests: `sh check.sh` passed" in project.edit({"price.conf": "3"}).told
    assert not project.fire("Stop").verdict


def test_the_projects_own_venv_is_used_and_an_editable_install_is_seen_through(project):
    project.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    packages = next((project / ".venv/lib").glob("*/site-packages"))
    installed = os.path.dirname(os.path.dirname(pytest.__file__))
    (packages / "shop.pth").write_text(f"{installed}\n{project / 'src'}\n")
    project.policy(test_command="python -m pytest")
    files = {"src/shop.py": PYTHON, "tests/test_shop.py": PYTEST, "pyproject.toml": ""}
    project.write({**files, ".gitignore": ".venv\n"}).commit()
    told = project.edit({"src/shop.py": PYTHON.replace("+", "-")}).told
    assert told.startswith("Broken by this change:\n- tests/test_shop.py::test_total[1]\n")
    assert "1 broken, 1 red already" in told


def test_a_failing_class_setup_in_unittest_is_a_regression(build):
    text = UNITTEST.replace(
        "    def test_total",
        "    @classmethod\n    def setUpClass(cls):\n        total(1, 2)\n\n    def test_total",
    )
    project = build(STACKS["unittest"]).write({"checks/test_shop.py": text}).commit()
    told = project.edit({"checks/shop.py": PYTHON.replace("a + b", "a / 0")}).told
    assert told.startswith("Broken by this change:\n- checks/test_shop.py::Shop\n")
    assert "checks/shop.py:2" in told
