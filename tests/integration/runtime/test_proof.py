"""What the gates prove about old code: the real tree first, a copy after a control, else doubt."""

import json
import os
import re

import pytest

from support import TOOLS
from support.day import Day

BUGGY = "def tax(n):\n    return 0\n\n\ndef fee():\n    return 5\n"
FIXED = BUGGY.replace("return 0", "return n // 10")
IDLE = BUGGY + "UNUSED = 1\n"
# Each test notes that it ran, and where.
HEADER = """import os, unittest
import shop


class T(unittest.TestCase):
    def setUp(self):
        place = "real" if os.path.isdir(".git/agent-starter") else "copy"
        with open(os.path.expanduser("~/runs"), "a") as log:
            print(self._testMethodName, place, file=log)

"""
FEE = "    def test_fee(self):\n        self.assertEqual(shop.fee(), 5)\n"
TAX = "    def test_tax(self):\n        self.assertEqual(shop.tax(710), 71)\n"
PROVED = "test_tax fails on the old code and passes now"


@pytest.fixture
def shop(project):
    project.env["PATH"] += f":{TOOLS}/bin"
    project.policy(test_command="python3 -m unittest")
    project.write({"shop.py": BUGGY, "test_fee.py": HEADER + FEE}).commit()
    return Day(project.path, project.env).at_minute(0)


def take_runs(shop):
    log = shop / "../home/runs"
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return lines


def follow_way_on(shop, said):
    """Run the commands that a "could not tell" names."""
    for command in re.findall(r"`(.+?)`", said.partition("in the real tree:")[2]):
        shop.run("sh", "-c", command)


def test_a_failure_seen_in_the_real_tree_needs_no_run_on_old_code(shop):
    shop.type("/fix the tax")
    shop.edit({"test_tax.py": HEADER + TAX})
    shop.edit({"shop.py": FIXED})
    assert "copy" not in str(take_runs(shop))
    assert PROVED in shop.kit("check")
    assert take_runs(shop) == ["test_tax copy"]  # on the receipt's probes


def test_a_copy_runs_only_the_test_in_question(shop):
    shop.type("/fix the tax")
    shop.write({"shop.py": FIXED, "test_fee.py": HEADER + FEE + TAX})
    assert PROVED in shop.kit("check")
    assert [run for run in take_runs(shop) if "fee" in run] == ["test_fee real"]


def test_a_second_check_of_the_same_code_runs_nothing(shop):
    shop.type("/fix the tax")
    shop.write({"shop.py": IDLE, "test_new.py": HEADER + FEE})
    assert "test_new.py::T::test_fee passes on the old code too" in shop.fails()
    take_runs(shop)
    assert "passes on the old code too" in shop.append("NOTES.md", "Hm.\n").fails()
    assert take_runs(shop) == []


def test_a_test_that_still_fails_is_named_and_no_old_code_is_run(shop):
    shop.type("/fix the tax")
    said = shop.write({"shop.py": IDLE, "test_tax.py": HEADER + TAX}).fails()
    assert "On the new code, test_tax.py::T::test_tax fails" in said and "0 != 71" in said
    assert "copy" not in str(take_runs(shop))


def test_a_test_that_was_rewritten_after_it_failed_proves_nothing(shop):
    shop.type("/fix the tax")
    shop.edit({"test_tax.py": HEADER + TAX})
    shop.edit({"test_tax.py": HEADER + TAX.replace("71)", "0)"), "shop.py": IDLE})
    assert "passes on the old code too" in shop.fails()


def test_a_failure_for_want_of_a_setting_is_no_proof_once_the_setting_is_there(shop):
    needs_setting = "    def test_tax(self):\n        self.assertTrue(os.path.exists('a.cfg'))\n"
    shop.write({".gitignore": "*.cfg\n"}).commit().type("/fix the tax")
    shop.edit({"test_tax.py": HEADER + needs_setting})
    assert "passes on the old code too" in shop.write({"a.cfg": "", "shop.py": FIXED}).fails()


def test_a_break_is_not_red_already_because_it_needs_an_ignored_file(shop):
    reads = FEE.replace("5)", "int(open('config.yaml').read()))")
    shop.write({".gitignore": "config.yaml\n", "config.yaml": "5", "test_fee.py": HEADER + reads})
    shop.commit().type("/fix the tax")
    shop.write({"shop.py": FIXED.replace("5", "6"), "test_tax.py": HEADER + TAX})
    assert "(no-regression).\n- test_fee.py::T::test_fee fails" in shop.fails()


def test_a_failure_from_before_is_named_and_holds_nothing_up(shop):
    shop.write({"test_old.py": HEADER + FEE.replace("5)", "9)")}).commit().type("/fix the tax")
    said = shop.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX}).kit("check")
    assert "Failing before this change too: test_old.py::T::test_fee" in said


def test_where_a_copy_cannot_stand_in_the_real_tree_is_the_way_on(shop):
    only_here = TAX + "        self.assertTrue(os.path.isdir('.git/agent-starter'))\n"
    shop.type("/fix the tax")
    said = shop.write({"shop.py": FIXED, "test_tax.py": HEADER + only_here}).fails()
    assert "Could not tell whether test_tax.py::T::test_tax fails on the old code" in said
    follow_way_on(shop, said)
    assert PROVED in shop.kit("check")


def test_tests_that_reach_the_real_code_from_a_copy_excuse_no_break(shop):
    shop.write({"../home/where": str(shop), "rates.py": "print(5)\n"})
    asks = "os.popen('cd $(cat ~/where); cat rates.py').read(), 'print(5)\\n'"
    test = HEADER.replace("import shop\n", "") + FEE.replace("shop.fee(), 5", asks)
    shop.write({"test_fee.py": test}).commit().type("/refactor it")
    assert "no earlier run to compare with" in shop.edit({"rates.py": "print(6)\n"}).told
    said = shop.fails()
    assert "Could not tell how test_fee.py::T::test_fee stood" in said
    follow_way_on(shop, said)
    assert "test_fee: passed before, failed now" in shop.fails()


def test_a_refactoring_that_no_test_loads_says_so(shop):
    shop.write(
        {"test_fee.py": HEADER.replace("import shop\n", "") + FEE.replace("shop.fee()", "5")}
    )
    shop.commit().type("/refactor it")
    said = shop.append("shop.py", "X = 1\n").kit("check")
    assert "unverified in part" in said and "No test was seen to load" in said


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_pull_proves_nothing_and_hides_no_fix(shop, scratch, how):
    teammate = scratch("teammate")
    teammate.git("clone", "-q", shop, ".")
    teammate.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX}).commit()
    shop.type("/fix the fee")
    shop.write({"other.py": "UNUSED = 1\n"}).commit().git("pull", "-q", "--no-edit", how, teammate)
    assert "No test fails on the old code" in shop.fails()
    shop.replace("shop.py", "5", "6").replace("test_fee.py", "5)", "6)").commit()
    assert "test_fee fails on the old code" in shop.kit("check")


def test_a_submodule_is_in_the_old_code_and_a_fix_in_it_counts(shop, scratch):
    library = scratch("library").write({"rates.py": "RATE = 1\n"}).commit()
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    shop.commit().type("/feature a rate")
    shop.kit("note", "criterion", "it is there", "test_rate.py::test_rate")
    shop.kit("check")
    body = (
        "    def test_rate(self):\n        from lib import rates\n        assert rates.RATE == 1\n"
    )
    assert "proves nothing" in shop.write({"test_rate.py": HEADER + body}).fails()
    shop.write({"lib/rates.py": "RATE = 2\n"}).replace("test_rate.py", "== 1", "== 2")
    assert "+RATE = 2" in shop.read(re.search(r"\S+\.diff", shop.review())[0])
    assert "went from red to green" in shop.kit("check")


def test_a_shallow_clone_and_helpers_named_tests(shop, scratch):
    shop.policy(test_command="python3 -m unittest discover -t . -s tests")
    shop.write({"tests/__init__.py": "", "tests/helpers.py": "N = 710\n"}).commit()
    clone = scratch("shallow")
    clone.git("clone", "-q", "--depth=1", f"file://{shop}", ".")
    clone = Day(clone.path, clone.env).at_minute(0)
    clone.type("/fix the tax")
    test = "from tests.helpers import N\n" + HEADER + TAX.replace("710", "N")
    clone.write({"shop.py": FIXED, "tests/test_tax.py": test}).git("gc", "-q", "--prune=now")
    assert PROVED in clone.kit("check")


@pytest.mark.parametrize(
    "files",
    [
        {"test_fee.py": HEADER + FEE + "\n\ndel T\n"},
        {"shop.py": FIXED + "import unittest\nunittest.TestLoader.testMethodPrefix = 'test_t'\n"},
    ],
)
def test_a_test_that_no_longer_runs_is_found_without_running_all_the_old(shop, files):
    shop.write({"test_other.py": HEADER + TAX.replace("71)", "shop.tax(710))")}).commit()
    shop.type("/fix the tax")
    shop.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX, **files})
    done = shop.run("python3", ".claude/hooks/kit.py", "check")
    assert re.search(
        r"no longer run: test_fee.py::T::test_fee|T::test_fee no longer runs", done.stdout
    )
    assert "test_other.py" not in done.stdout


def test_cases_whose_ids_hold_the_time_are_not_taken_for_deselected(shop):
    clock = (
        "import time, pytest, shop\n\n\n@pytest.mark.parametrize('now', [time.time_ns()])\n"
        "def test_clock(now):\n    assert shop.fee() < now\n"
    )
    shop.policy(test_command="python3 -m pytest").write({"test_clock.py": clock}).commit()
    shop.kit("test")
    shop.type("/fix the tax")
    shop.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX, "pytest.ini": "[pytest]\n"})
    assert "Nothing else broke:\n" in shop.kit("check")
    shop.stop()
    shop.commit().type("/refactor it")
    said = shop.write({"shop.py": FIXED.replace("return 5", "return 2 + 3")}).kit("check")
    assert "These ran other cases than before: test_clock.py::test_clock." in said


class TestExitStatus:
    @pytest.fixture
    def shop(self, shop):
        shop.write({"check.sh": "for t in tests/*.py; do PYTHONPATH=. python3 $t || exit; done\n"})
        shop.write({"tests/fee.py": "import shop\nassert shop.fee() == 5\n"})
        shop.policy(test_command="sh check.sh").commit().type("/fix the tax")
        return shop.write({"tests/tax.py": "import shop\nassert shop.tax(710) == 71\n"})

    def test_it_proves_a_fix_and_the_report_says_that_was_all(self, shop):
        assert "its exit status is all that the kit had" in shop.write({"shop.py": FIXED}).kit(
            "check"
        )

    def test_a_changed_script_or_command_proves_nothing(self, shop):
        assert "check.sh, which says what" in shop.write({"check.sh": "python3 shop.py\n"}).fails()
        shop.write({"shop.py": FIXED}).policy(test_command="PYTHONPATH=. python3 tests/tax.py")
        assert "not the one from the start" in shop.fails()

    def test_old_code_that_does_not_load_proves_nothing(self, shop):
        shop.write({"tests/tax.py": "import rates\n", "rates.py": ""})
        assert "No test fails on the old code" in shop.fails()


def test_a_break_in_a_workspace_package_is_not_red_already(shop):
    test = "require('node:test')('uses a', () => require('assert').equal(require('a'), 1))\n"
    manifest = {"workspaces": ["packages/*"], "scripts": {"test": "node --test"}}
    shop.write({"package.json": json.dumps(manifest), ".gitignore": "node_modules\n"})
    shop.write({"packages/a/index.js": "module.exports = 1\n", "packages/b/b.test.js": test})
    (shop / "node_modules").mkdir()
    (shop / "node_modules/a").symlink_to("../packages/a")
    shop.policy(test_command="node --test").commit().type("/refactor it")
    assert (
        "Broken by this change" in shop.edit({"packages/a/index.js": "module.exports = 2\n"}).told
    )
    assert "uses a: passed before, failed now" in shop.fails()


def test_rust_tests_inside_the_fixed_file(shop):
    code = "pub fn tax(n: u32) -> u32 {\n    n / 100\n}\n"
    tests = "#[cfg(test)]\nmod tests {\n#[test]\nfn tax() { assert_eq!(super::tax(710), 71) }\n}\n"
    shop.write({"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'})
    shop.write({"src/lib.rs": code, ".gitignore": "target\nCargo.lock\n"})
    shop.policy(test_command="cargo test --offline").commit().type("/fix the tax")
    said = shop.write({"src/lib.rs": code.replace("100", "10") + tests}).kit("check")
    assert "tests::tax fails on the old code" in said


def test_a_run_that_stops_at_an_old_failure_does_not_show_that_nothing_broke(shop):
    tests = 'package shop\nimport "testing"\nfunc TestOld(t *testing.T) { panic(1) }\n'
    tests += "func TestFee(t *testing.T) { if Fee != 5 { t.Fail() } }\n"
    shop.env["GOCACHE"] = str(TOOLS / "go-cache")
    shop.write({"go.mod": "module shop\n", "shop.go": "package shop\nvar Fee = 5\n"})
    shop.write({"shop_test.go": tests}).policy(test_command="go test ./...").commit()
    shop.write({".claude/kit/workflows/ours.md": "## One\n- gates: no-regression\nDo it.\n"})
    shop.type("/ours")
    assert "stops at a failure" in shop.replace("shop.go", "5", "6").fails()


def test_a_save_during_the_check_is_not_certified(shop):
    saves = "    def test_z(self):\n        open('shop.py', 'a').write('#')\n"
    shop.write({"test_z.py": HEADER + saves}).commit().type("/fix the tax")
    said = shop.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX}).fails()
    assert "shop.py changed while they ran" in said
    assert PROVED in shop.kit("check")  # twice in a row, it is what the tests themselves do


def test_a_failure_while_a_service_was_down_is_no_proof(shop):
    connects = "    def test_tax(self):\n        open(os.path.expanduser('~/socket')).close()\n"
    shop.type("/fix the tax")
    shop.edit({"test_tax.py": HEADER + connects})
    assert (
        "only comments" in shop.write({"../home/socket": "", "shop.py": BUGGY + "# Hm\n"}).fails()
    )
    assert "passes on the old code too" in shop.write({"shop.py": IDLE}).fails()


def test_a_test_that_needs_those_before_it_is_proved_with_them(shop):
    first = "    def test_a(self):\n        shop.seen = True\n"
    shop.write({"test_fee.py": HEADER + first}).commit().type("/fix the tax")
    shop.write({"shop.py": FIXED, "test_fee.py": HEADER + first + TAX + "        shop.seen\n"})
    assert PROVED in shop.kit("check")


def test_the_agents_commit_is_its_own_with_no_reflog(shop):
    shop.type("/fix the tax")
    shop.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX}).commit()
    shop.git("reflog", "expire", "--expire=now", "--all")
    assert PROVED in shop.kit("check")


@pytest.mark.parametrize("has_run", [True, False])
def test_a_break_is_not_hidden_by_moving_its_test(shop, has_run):
    if has_run:
        shop.kit("test")
    told = shop.bash("sed -i s/5/6/ shop.py && git mv test_fee.py test_cost.py").told
    assert "Broken by this change:\n- test_cost.py::T::test_fee" in told


def test_tests_of_an_older_build_cover_nothing(shop):
    test = "require('node:test')('one', () => require('assert').equal(require('../dist/a'), 1))\n"
    shop.write({".gitignore": "dist\n", "test/a.test.js": test, "src/a.js": "module.exports = 1\n"})
    shop.write({"dist/a.js": shop.read("src/a.js")}).policy(test_command="node --test").commit()
    shop.type("/refactor it")
    stale = "The tests load dist/, which is older than src/a.js."
    assert stale in shop.edit({"src/a.js": "module.exports = 2\n"}).told and stale in shop.fails()
    assert "passed before, failed now" in shop.write({"dist/a.js": shop.read("src/a.js")}).fails()


def test_a_test_beside_one_that_imports_a_new_name_can_still_show_the_fault(shop):
    helper = "\n\ndef tenth(n):\n    return n // 10\n"
    of_helper = "    def test_tenth(self):\n        self.assertEqual(tenth(10), 1)\n"
    test = "from shop import tenth\n" + HEADER + of_helper
    shop.type("/fix the tax")
    said = shop.write({"shop.py": BUGGY + helper, "test_tax.py": test}).fails()
    assert "only asks for something that is new" in said
    shop.replace("shop.py", "return 0", "return tenth(n)").append("test_tax.py", TAX)
    assert f"test_tax.py::T::{PROVED}" in shop.kit("check")


def test_a_test_that_is_named_after_its_path_is_the_same_in_a_copy(shop):
    test = "require('node:test')(__dirname, () => require('assert').equal(require('./a'), 2))\n"
    shop.write({"a.js": "module.exports = 1\n"}).policy(test_command="node --test").commit()
    shop.type("/fix it")
    said = shop.write({"a.js": "module.exports = 2\n", "a.test.js": test}).kit("check")
    assert "a.test.js::/<project> fails on the old code" in said


def test_a_fault_that_ends_the_whole_run_is_proved_by_exit_status(shop):
    shop.write({"a.js": "exports.f = () => { throw new Error('no') }\n"})
    shop.policy(test_command="node tests/a.js").commit().type("/fix it")
    shop.write({"tests/a.js": "require('../a').f(); console.log('1..1\\nok 1 works')\n"})
    said = shop.write({"a.js": "exports.f = () => 1\n"}).kit("check")
    assert "`node tests/a.js` fails on the old code" in said and "exit status is all" in said


def test_a_test_that_does_not_compile_on_the_old_code_is_told_so(shop):
    shop.env["GOCACHE"] = str(TOOLS / "go-cache")
    shop.write({"go.mod": "module shop\n", "shop.go": "package shop\ntype Cart struct{}\n"})
    shop.policy(test_command="go test ./...").commit().type("/fix it")
    test = 'package shop\nimport "testing"\nfunc TestN(t *testing.T) { _ = Cart{N: 1} }\n'
    shop.replace("shop.go", "{}", "{ N int }").write({"shop_test.go": test})
    assert "unknown field N" in shop.fails()


@pytest.mark.parametrize("is_real", [True, False])
def test_a_build_that_was_stale_at_the_start_is_not_the_old_code(shop, is_real):
    good = "exports.one = 1\n"
    source = "exports.one = 2\n" if is_real else good
    shop.write({".gitignore": "dist\n", "dist/a.js": "exports.one = 0\n"})
    os.utime(shop / "dist/a.js", (1, 1))
    shop.write({"src/a.js": source}).policy(test_command="node --test").commit().type("/fix one")
    test = "require('node:test')('one', () => require('assert')(require('../dist/a').one == 1))\n"
    fixed = good + "exports.other = 1\n"
    shop.write({"test/a.test.js": test, "src/a.js": fixed, "dist/a.js": fixed})
    said = shop.fails()
    assert "dist/ was older than its source when this began" in said
    set_aside, put_back = re.findall(r"`(.+?)`", said)
    shop.run("sh", "-c", f"{set_aside} && cp src/a.js dist")
    shop.fails()
    shop.run("sh", "-c", f"{put_back} && cp src/a.js dist")
    said = shop.kit("check", status=0 if is_real else 1)
    assert ("fails on the old code and passes now" if is_real else "on the old code too") in said


def test_a_stale_build_that_no_test_loads_holds_nothing_up(shop):
    shop.write({".gitignore": "dist\n", "dist/a.js": "0\n"})
    os.utime(shop / "dist/a.js", (1, 1))
    shop.write({"src/a.js": "1\n"}).commit().type("/fix the tax")
    shop.write({"shop.py": FIXED, "test_tax.py": HEADER + TAX, "dist/a.js": "1\n"})
    assert PROVED in shop.kit("check")


def test_a_test_that_fails_on_its_new_data_is_named(shop):
    reads = "    def test_tax(self):\n        self.assertEqual(open('tests/tax.txt').read(), '0')\n"
    shop.write({"test_tax.py": HEADER + reads, "tests/tax.txt": "0"}).commit().type("/fix the tax")
    shop.write({"tests/tax.txt": "71", "shop.py": IDLE})
    assert "On the new code, test_tax.py::T::test_tax fails" in shop.fails()


def test_a_helper_named_like_a_test_costs_no_run_on_old_code(shop):
    tests = "const { it } = require('node:test')\nit('opens', () => {})\n"
    shop.policy(test_command="echo ran >> ~/runs && node --test")
    shop.write({"shop.js": "exports.tax = () => 0\n", "tax.test.js": tests})
    shop.write({"__tests__/helper.js": "exports.one = 1\n"}).commit().type("/fix the tax")
    tests += "it('taxes', () => require('assert')(require('./shop').tax()))\n"
    shop.write({"shop.js": "exports.tax = () => 1\n", "tax.test.js": tests})
    assert "taxes fails on the old code and passes now" in shop.kit("check")
    # The suite; the new test on the old code, once more in case it is flaky; control; probes.
    assert len(take_runs(shop)) == 5


@pytest.mark.parametrize("is_test_first", [True, False])
def test_an_assertion_that_fails_outside_its_test_proves_a_fix(shop, is_test_first):
    (shop / "node_modules").symlink_to(TOOLS / "js/node_modules")
    shop.write({"shop.js": "export const tax = 0\n", ".gitignore": "node_modules\n"})
    shop.write({"package.json": '{"type": "module"}'}).policy(test_command="vitest run").commit()
    shop.type("/fix the tax")
    test = """import { it } from 'vitest'
        import { tax } from './shop.js'
        it('taxes', async () => {
          if (!tax) Promise.reject(new Error('No tax'))
          await new Promise((done) => setTimeout(done, 20))
        })"""
    write = shop.edit if is_test_first else shop.write
    write({"tax.test.js": test})
    write({"shop.js": "export const tax = 1\n"})
    assert "its exit status is all that the kit had" in shop.kit("check")


def test_the_tests_in_a_worktree_are_not_the_projects(shop):
    red = "require('node:test')('one', () => require('assert')(0))\n"
    shop.write({".claude/worktrees/a/a.test.js": red, "a.test.js": red.replace("(0)", "(1)")})
    shop.policy(test_command="node --test a.test.js .claude/worktrees/a/a.test.js")
    assert "Tests: 1 pass (" in shop.kit("test")
