"""What real runners report: how each test failed, namesakes, and runs of only some tests.

Each project has options that would stop at the first failure or write a snapshot.
"""

import importlib.util
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from agent_kit.testing import process
from agent_kit.testing.results import WHOLE, Result, ids_with_status
from agent_kit.testing.suite import Suite
from support import TOOLS

MODULES = TOOLS / "js/node_modules"
PYTHON = {
    "shop.py": "def total(): return 0\ndef ok(code): return False\ndef crash(): return nowhere\n",
    "broken.py": "import nowhere\n",
    "test_broken_product.py": "import broken\n",
    "garbled.py": "def (\n",
    "test_garbled_product.py": "import garbled\n",
    "test_missing_name.py": "from shop import tax\n",
    "pytest.ini": "[pytest]\naddopts = --sw --lf -x --tb=no\n",
    "tests/helpers.py": "",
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
def test_passes():
    import os, tests.helpers
    assert "PYTHONPATH" not in os.environ
""",
}


JS_TESTS = """
test("twin", () => { assert.equal(shop.total(), 71); });
test("twin", () => {});
test("crash", () => { shop.crash(); });
test("missing", () => { shop.tax(); });
test("todo", () => { throw new Error("todo"); });
"""
JS_SHOP = "exports.total = () => 0;\nexports.crash = () => nowhere;\n"
REQUIRES = 'const assert = require("assert"), shop = require("./shop");'
SNAPSHOT = 'test("snapshot", () => { expect("0").toMatchSnapshot(); });'
RUBY_SHOP = "module Shop\n  def self.total; 0; end\n  def self.crash; nowhere; end\nend\n"
RUBY_TESTS = """require "shop"
describe "shop" do
  it("twin") { CHECK }
  it("twin") {}
  it("crash") { Shop.crash }
  it("missing") { Shop.tax }
  it("todo") { raise "todo" }
end
"""
KINDS = {
    "twin": "behaviour",
    "twin (2)": "",
    "crash": "behaviour",
    "missing": "missing",
    "todo": "placeholder",
}


def kinds(run, prefix=""):
    return {
        test.rpartition("::")[2].removeprefix(prefix): result.failure
        for test, result in run.results.items()
    }


def needs(is_installed):
    return pytest.mark.skipif(not is_installed, reason="its runner is not installed")


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.fixture
def suite_of(scratch, monkeypatch):
    monkeypatch.setenv("PATH", f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def suite_of(command, files):
        root = scratch("shop").write(files)
        if "package.json" in files:
            (root / "node_modules").mkdir()
            for module in MODULES.iterdir():
                if not module.name.startswith(".vite"):
                    (root / "node_modules" / module.name).symlink_to(module)
        return Suite(command, str(root))

    return suite_of


def run_only(suite, run, name):
    """Run one test again, together with one that is not there."""
    tests = {test: result for test, result in run.results.items() if test.endswith(name)}
    file = next(iter(tests.values())).file
    return suite.run_only({**tests, f"{file}::gone": Result("passed", file)}, [], 120)


def test_pytest(suite_of):
    suite = suite_of(f"{sys.executable} -m pytest", PYTHON)
    run = suite.run(None, 60)
    assert kinds(run_only(suite, run, "test_stub")) == {"test_stub": "behaviour"}
    assert kinds(run) == {
        "test_broken_product.py": "behaviour",
        "test_garbled_product.py": "behaviour",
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


def test_only_some_tests_run_where_pytest_wraps_its_hooks_as_version_7_does(suite_of):
    conftest = """class Wrapping:
    def __init__(self, hooks):
        self.hooks = hooks

    def __getattr__(self, name):
        hook = getattr(self.hooks, name)
        if name == "pytest_ignore_collect":
            return lambda **arguments: hook(**arguments)
        return hook

def pytest_configure(config):
    config.hook = Wrapping(config.hook)
"""
    files = {"conftest.py": conftest, "test_a.py": "def test_a(): ...", "test_b.py": "def ("}
    run = suite_of(f"{sys.executable} -m pytest", files).run_only({}, ["test_a.py"], 60)
    assert kinds(run) == {"test_a": ""}


def test_the_tests_are_not_told_to_leave_colours_out(suite_of, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    test = "import os\ndef test_a(): assert 'NO_COLOR' not in os.environ"
    run = suite_of(f"{sys.executable} -m pytest", {"test_a.py": test}).run(None, 60)
    assert kinds(run) == {"test_a": ""}


def test_an_interrupt_ends_a_server_in_a_process_group_of_its_own(suite_of):
    server = """import fcntl, os, signal, sys
lock = open("port", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
os.kill(int(sys.argv[1]), signal.SIGTERM)
signal.alarm(100)
signal.pause()
"""
    runner = f"""import subprocess, sys
subprocess.run([sys.executable, "server.py", "{os.getpid()}"], start_new_session=True)
"""
    suite = suite_of(f"{sys.executable} runner.py", {"server.py": server, "runner.py": runner})
    with pytest.raises(SystemExit):
        suite.run(None, 60)
    take_lock = "import fcntl; fcntl.flock(open('port'), fcntl.LOCK_EX)"
    assert process.run([sys.executable, "-c", take_lock], suite.root, suite.env, 60) == (0, "")


def test_a_chain_of_pytest_runs_in_a_subfolder_goes_past_a_red_test(suite_of):
    files = {"api/test_a.py": "def test_a(): 1 / 0", "api/test_b.py": "def test_b(): ..."}
    pytest_of = f"PYTHONPATH=. {sys.executable} -m pytest"
    run = suite_of(f"cd api && {pytest_of} test_a.py && {pytest_of} test_b.py", files).run(None, 60)
    statuses = {test: result.status for test, result in run.results.items()}
    assert statuses == {"api/test_a.py::test_a": "failed", "api/test_b.py::test_b": "passed"}


@pytest.mark.parametrize(
    ("script", "header"),
    [
        ("NODE_OPTIONS=--no-warnings jest -iu --bail 1 --onlyChanged", REQUIRES),
        (
            "vitest -u --bail 1",
            'import { assert, expect, test } from "vitest"; import shop from "./shop";',
        ),
    ],
)
def test_jest_and_vitest(suite_of, script, header):
    files = {"shop.js": JS_SHOP, "a.test.js": header + JS_TESTS + SNAPSHOT}
    suite = suite_of("npm test", {**files, "package.json": package(test=script)})
    run = suite.run(None, 120)
    assert kinds(run) == {**KINDS, "snapshot": "behaviour"}
    assert not os.path.exists(f"{suite.root}/__snapshots__")
    assert kinds(run_only(suite, run, "twin (2)")) == {"twin": "behaviour", "twin (2)": ""}


def test_an_error_outside_vitests_tests_reads_the_same_beside_a_red_test(suite_of):
    tests = """import { expect, test } from "vitest";
test("total", () => { expect(TOTAL).toBe(1); });
test("leaves a rejection", async () => {
  Promise.reject(new Error("stray"));
  await new Promise((resolve) => setTimeout(resolve));
});
"""
    files = {"package.json": package(test="vitest"), "a.test.js": tests.replace("TOTAL", "0")}
    suite = suite_of("npm test", files)
    beside_red = suite.run(None, 120).results
    Path(suite.root, "a.test.js").write_text(tests.replace("TOTAL", "1"))
    alone = suite.run(None, 120).results
    assert ids_with_status(beside_red, "failed") == {"a.test.js::total", WHOLE}
    assert ids_with_status(alone, "failed") == {WHOLE}
    assert "Error: stray" in alone[WHOLE].detail
    assert alone[WHOLE].detail == beside_red[WHOLE].detail


def test_mochas_settings_may_read_its_arguments(suite_of):
    settings = """const named = process.argv.slice(2).filter((word) => !word.startsWith("-"));
module.exports = { spec: named.length ? named : ["a.test.js"] };
"""
    files = {
        "package.json": package(test="mocha"),
        ".mocharc.cjs": settings,
        "a.test.js": f"{REQUIRES} const test = it;{JS_TESTS}",
        "shop.js": JS_SHOP,
    }
    suite = suite_of("npm test", files)
    run = suite.run(None, 120)
    assert kinds(run) == KINDS
    assert kinds(run_only(suite, run, "crash")) == {"crash": "behaviour"}


def test_workspaces_with_mocha_node_and_a_build_that_fails(suite_of):
    files = {
        "package.json": json.dumps({"workspaces": ["*"]}),
        "a/package.json": package(test="mocha -b a.test.js"),
        "a/a.test.js": f"{REQUIRES} const test = it;{JS_TESTS}",
        "b/package.json": package(test="node --test"),
        "b/a.test.js": f'{REQUIRES} const test = require("node:test");{JS_TESTS}',
        "c/package.json": package(test="echo 'a.ts(1,2): error TS2304: no' && exit 2"),
        "a/shop.js": JS_SHOP,
        "b/shop.js": JS_SHOP,
    }
    results = suite_of("npm test --workspaces", files).run(None, 120).results
    assert "error TS2304" in results.pop(WHOLE).detail
    assert {test: result.failure for test, result in results.items()} == {
        f"{folder}/a.test.js::{name}": kind for folder in "ab" for name, kind in KINDS.items()
    }


@needs((MODULES / "@playwright/test").exists())
def test_playwright(suite_of):
    header = f'{REQUIRES} const {{ test, expect }} = require("@playwright/test");'
    tests = JS_TESTS.replace('test("twin", () => {});', "")  # it refuses namesakes
    files = {"shop.js": JS_SHOP, "a.spec.js": header + tests + SNAPSHOT}
    suite = suite_of("npm test", {**files, "package.json": package(test="playwright test -x -u")})
    assert {**kinds(suite.run(None, 120)), "twin (2)": ""} == {**KINDS, "snapshot": "behaviour"}
    assert not os.path.exists(f"{suite.root}/a.spec.js-snapshots")


@needs(shutil.which("rspec"))
def test_rspec(suite_of):
    tests = RUBY_TESTS.replace("CHECK", "expect(Shop.total).to eq(71)")
    files = {"lib/shop.rb": RUBY_SHOP, "spec/shop_spec.rb": tests, ".rspec": "--fail-fast"}
    suite = suite_of("rspec --order rand", files)
    run = suite.run(None, 60)
    assert kinds(run, "shop ") == KINDS
    assert kinds(run_only(suite, run, "crash")) == {"shop crash": "behaviour"}


@needs(shutil.which("rake"))
def test_minitest(suite_of):
    tests = RUBY_TESTS.replace("CHECK", "assert_equal 71, Shop.total")
    files = {
        "lib/shop.rb": RUBY_SHOP,
        "test/test_shop.rb": f'require "minitest/autorun"\n{tests}',
        "Rakefile": 'require "rake/testtask"\nRake::TestTask.new\n',
    }
    suite = suite_of("rake test", files)
    run = suite.run(None, 60)
    assert kinds(run) == KINDS
    assert kinds(run_only(suite, run, "crash")) == {"crash": "behaviour"}


@needs(shutil.which("rake"))
def test_test_unit(suite_of):
    tests = """require "test/unit"
        require "shop"
        class ShopTest < Test::Unit::TestCase
          def test_stub = assert_equal(71, Shop.total)
          def test_crash = Shop.crash
          def test_missing = Shop.tax
          def test_left_out = omit
          def test_fine = assert(true)
        end"""
    rakefile = 'require "rake/testtask"\nRake::TestTask.new\n'
    files = {"lib/shop.rb": RUBY_SHOP, "test/test_shop.rb": tests, "Rakefile": rakefile}
    suite = suite_of("rake test", files)
    run = suite.run(None, 60)
    outcomes = {
        test.rpartition("::test_")[2]: result.failure or result.status
        for test, result in run.results.items()
    }
    failures = {"stub": "behaviour", "crash": "behaviour", "missing": "missing"}
    assert outcomes == {**failures, "left_out": "skipped", "fine": "passed"}
    assert len(run_only(suite, run, "crash").results) == 1


def test_a_command_that_cannot_start_is_quoted_by_its_cause(suite_of):
    script = "echo 'No gem x (Bundler::GemNotFound)'; seq 200 | sed 's/^/from a.rb:/'; exit 1"
    run = suite_of("sh run.sh", {"run.sh": script}).run(None, 60)
    assert run.unchecked.endswith("could not start (No gem x (Bundler::GemNotFound))")


@needs(shutil.which("phpunit"))
def test_phpunit(suite_of):
    files = {
        "shop.php": "<?php function total() { return 0; } function crash() { nowhere(); }",
        "phpunit.xml": '<phpunit bootstrap="shop.php" stopOnFailure="true"/>',
        "tests/ShopTest.php": """<?php class ShopTest extends PHPUnit\\Framework\\TestCase {
            function testStub() { $this->assertSame(71, total()); }
            function testCrash() { crash(); }
            function testMissing() { tax(); }
            function testTodo() { $this->fail("todo"); }
        }""",
    }
    suite = suite_of("phpunit tests", files)
    run = suite.run(None, 60)
    assert list(kinds(run).values()) == ["behaviour", "behaviour", "missing", "placeholder"]
    assert kinds(run_only(suite, run, "testCrash")) == {"testCrash": "behaviour"}


@needs(importlib.util.find_spec("django"))
def test_django(suite_of):
    files = {
        "settings.py": 'SECRET_KEY = "x"',
        "shop/__init__.py": "def total(): return 0",
        "shop/tests.py": """import django.test, shop
class Shop(django.test.SimpleTestCase):
    def test_stub(self):
        self.assertEqual(shop.total(), 71)
    def test_todo(self):
        self.fail("todo")
""",
    }
    suite = suite_of(f"{sys.executable} -m django test --settings settings --failfast", files)
    run = suite.run(None, 60)
    assert kinds(run) == {"test_stub": "behaviour", "test_todo": "placeholder"}
    assert list(run_only(suite, run, "test_stub").results) == ["shop/tests.py::Shop::test_stub"]
