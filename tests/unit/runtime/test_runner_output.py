"""Reading what runners print and write, from captured runs. No runner is started."""

import json
import re

import pytest

from agent_kit.testing import process, shells
from agent_kit.testing.results import WHOLE, Result
from agent_kit.testing.suite import Suite

PYTEST = """collected 3 items

test_shop.py::test_total FAILED                                          [ 33%]
test_shop.py::test_tax[a b] PASSED                                       [ 66%]
test_shop.py::test_later SKIPPED (not yet)                               [100%]

=================================== FAILURES ===================================
__________________________________ test_total __________________________________

    def test_total():
>       assert total() == 71
E       assert 0 == 71

test_shop.py:4: AssertionError
=========================== short test summary info ============================
FAILED test_shop.py::test_total - assert 0 == 71
==================== 1 failed, 1 passed, 1 skipped in 0.02s ====================
"""
UNITTEST = f"""test_a (shop.tests.A.test_a) ... ok
test_a (shop.tests.A.test_a) ... ERROR
test_b (shop.tests.A.test_b)
It has a docstring. ... skipped 'later'

{"=" * 70}
ERROR: test_a (shop.tests.A.test_a)
{"-" * 70}
Traceback (most recent call last):
  File "shop/tests.py", line 9, in test_a
    money.tax()
AttributeError: module 'shop.money' has no attribute 'tax'

{"-" * 70}
Ran 3 tests in 0.001s

FAILED (errors=1, skipped=1)
"""
GO = """=== RUN   TestTotal
    a_test.go:5: got 0
--- FAIL: TestTotal (0.00s)
=== RUN   TestSub
=== RUN   TestSub/x
--- PASS: TestSub (0.00s)
    --- PASS: TestSub/x (0.00s)
FAIL
FAIL\tshop/a\t0.002s
"""
CARGO = """    Finished `test` profile [unoptimized + debuginfo] target(s) in 0.01s
     Running unittests src/lib.rs (target/debug/deps/a-1)

running 1 test
test p::tests::t ... ok

test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

     Running unittests src/lib.rs (target/debug/deps/b-2)

running 1 test
test p::tests::t ... FAILED

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s
"""
BATS = """1..3
not ok 1 total
# (in test file a.bats, line 2)
#   `[ "$output" = 71 ]' failed
ok 2 total
not ok 3 tax
# (in test file a.bats, line 5)
#   `tax' failed with status 127
"""
FILES = {
    "test_shop.py": "",
    "shop/tests.py": "",
    "go.mod": "module shop\n",
    "a/a_test.go": "func TestTotal(t *testing.T) {}\nfunc TestSub(t *testing.T) {}\n",
    "a/src/lib.rs": "",
    "a/src/p.rs": "",
    "b/src/lib.rs": "",
    "target/debug/deps/a-1.d": "a-1: a/src/lib.rs a/src/p.rs\n\na/src/lib.rs:\na/src/p.rs:\n",
    "target/debug/deps/b-2.d": "b-2: b/src/lib.rs\n\nb/src/lib.rs:\n",
}


@pytest.fixture
def root(scratch):
    return scratch("shop").write(FILES)


@pytest.fixture
def run(root, monkeypatch):
    """Run a command that prints and ends as told. `run.calls` has commands and variables."""

    def run(command, output, status=1, report=None, only=None):
        def pretend(command, cwd, env, seconds):
            run.calls.append((command, env))
            if report:
                report(command)
            return status, output

        monkeypatch.setattr(process, "run", pretend)
        suite = Suite(command, str(root))
        if only:
            return suite.run_only(*only, 10)
        return suite.run(None, 10)

    run.calls = []
    return run


def summary(results):
    return {test: result.failure or result.status for test, result in results.items()}


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        (
            "pytest",
            PYTEST,
            {
                "test_shop.py::test_total": "behaviour",
                "test_shop.py::test_tax[a b]": "passed",
                "test_shop.py::test_later": "skipped",
            },
        ),
        (
            "python3 manage.py test",
            UNITTEST,
            {
                "shop/tests.py::A::test_a": "passed",
                "shop/tests.py::A::test_a (2)": "missing",
                "shop/tests.py::A::test_b": "skipped",
            },
        ),
        (
            "go test -v ./...",
            GO,
            {
                "shop/a::TestTotal": "behaviour",
                "shop/a::TestSub": "passed",
                "shop/a::TestSub/x": "passed",
            },
        ),
        (
            "cargo test --no-fail-fast",
            CARGO,
            {"a/src/lib.rs::p::tests::t": "passed", "b/src/lib.rs::p::tests::t": "behaviour"},
        ),
        ("bats .", BATS, {"total": "behaviour", "total (2)": "passed", "tax": "missing"}),
    ],
)
def test_plain_output_is_believed_only_when_it_is_whole(root, run, command, output, expected):
    suite = Suite(command, str(root))
    assert summary(suite.results_in_output(output)) == expected
    lines = output.splitlines(keepends=True)
    assert suite.results_in_output("".join(lines[4:])) is None
    assert suite.results_in_output("".join(lines[:4])) is None
    assert Suite(f"{command} && ./check", str(root)).results_in_output(output) is None
    assert summary(run("make test", output).results) == expected


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cargo test", CARGO),
        ("go test -v -failfast", GO),
        ("python3 -m unittest -vf", UNITTEST),
        ("pytest", PYTEST.replace("\n====", "\n!!! stopping after 1 failures !!!\n====", 1)),
    ],
)
def test_a_run_that_may_have_stopped_at_a_failure_is_not_believed(root, command, output):
    assert Suite(command, str(root)).results_in_output(output) is None


def test_go_has_no_totals_so_its_output_is_compared_with_the_files(root):
    without_first_test = GO[GO.index("=== RUN   TestSub") :]
    assert Suite("go test -v ./...", str(root)).results_in_output(without_first_test) is None


def test_a_rust_test_is_in_the_file_of_its_module(run):
    result = run("cargo test", CARGO).results["a/src/lib.rs::p::tests::t"]
    assert (result.file, result.is_inline) == ("a/src/p.rs", True)


def test_bats_detail(run):
    assert '[ "$output" = 71 ]' in run("bats .", BATS).results["total"].detail


@pytest.mark.parametrize(
    ("error", "failure"),
    [
        ("src/a.zig:3:5: error: use of undeclared identifier 'tax'", "load"),
        ("** (CompileError) lib/a.ex:3: undefined function tax/0", "load"),
        ("Cart.cs(3,5): error CS0103: The name 'tax' does not exist", "load"),
        ("  1) test total (ShopTest)", "behaviour"),
        ("Assertion failed: total() == 71", "behaviour"),
    ],
)
def test_an_unknown_runner_shows_its_error_without_colours(run, error, failure):
    output = "0 errors so far\n" + f"\x1b[31m{error}\x1b[0m\n" + "cleaning up\n" * 40
    result = run("./check", output).results[WHOLE]
    assert result.detail.startswith(error) and result.failure == failure


def test_junit_classes_have_their_files_and_namesakes_their_own_ids(root, run):
    case = (
        '<testsuite><testcase classname="app.CartTest$Inner" name="total">{}</testcase></testsuite>'
    )
    root.write({f"{name}/src/test/java/app/CartTest.java": "" for name in ("api", "web")})
    reports = {"api/target/a.xml": case.format("<failure/>"), "web/target/a.xml": case.format("")}
    results = run("mvn test", "", report=lambda _: root.write(reports)).results
    assert [(test, result.status, result.file[:3]) for test, result in results.items()] == [
        ("app.CartTest$Inner::total", "failed", "api"),
        ("app.CartTest$Inner::total (2)", "passed", "web"),
    ]


def test_phpunit(root, run):
    root.write({"tests/ShopTest.php": ""})
    file = root / "tests/ShopTest.php"
    report = f"""<testsuites><testcase name="testCart" classname="Tests.ShopTest" file="{file}">
<error type="Error">Tests\\ShopTest::testCart\nError: Class "Cart" not found\n\n{file}:10</error>
</testcase></testsuites>"""

    def write_report(command):
        with open(re.search(r"--log-junit (\S+)", command)[1], "w") as written:
            written.write(report)

    result = run("phpunit", "", report=write_report).results["Tests.ShopTest::testCart"]
    assert (result.file, result.failure) == ("tests/ShopTest.php", "missing")
    assert result.detail == 'tests/ShopTest.php:10: Error: Class "Cart" not found'


@pytest.mark.parametrize(
    ("command", "test", "file", "narrowed"),
    [
        (
            "go test ./...",
            "shop/a::TestSub/x",
            "a/a_test.go",
            "go test '-run=^(TestSub)$' -count=1 -json -failfast=false ./a",
        ),
        (
            "cargo test",
            "src/lib.rs::p::t (2)",
            "src/p.rs",
            "cargo test --lib --no-fail-fast -- --exact p::t",
        ),
        ("cargo test p::", "tests/gone.rs::t", "tests/gone.rs", "cargo test --no-fail-fast p::"),
        (
            "python3 -m unittest -k fast",
            "shop/tests.py::A::test_a",
            "shop/tests.py",
            "python3 -m unittest -k fast -v -b",
        ),
    ],
)
def test_a_narrowed_command(root, run, command, test, file, narrowed):
    root.write({"Cargo.toml": "[package]", "src/lib.rs": "mod p;"})
    run(command, "", only=({test: Result("failed", file)}, []))
    if not shells.sh():
        narrowed = narrowed.replace("'", '"')  # as cmd.exe quotes
    assert run.calls[0][0] == narrowed


def test_a_run_is_told_to_write_no_snapshot(run, monkeypatch):
    monkeypatch.setenv("UPDATE_SNAPSHOT", "1")
    run("go test -update ./...", "")
    command, env = run.calls[0]
    assert "-update" not in command and "UPDATE_SNAPSHOT" not in env and env["CI"] == "true"


@pytest.mark.parametrize(
    ("command", "script", "languages"),
    [
        ("uv run pytest && cargo test", "", {"python", "rust"}),
        ("./gradlew check", "", {"jvm"}),
        ("mix test", "", {"elixir"}),
        ("flutter test", "", {"dart"}),
        ("zig build test", "", {"zig"}),
        ("make test", "", set()),
        ("npm test", "node run.js", {"javascript"}),
        ("npm test --workspaces", "", {"javascript"}),
        ("npm test", "pytest", {"python"}),
        ("npm test", "make test", set()),
    ],
)
def test_the_languages_of_a_command(root, command, script, languages):
    root.write({"package.json": json.dumps({"scripts": {"test": script}})})
    assert Suite(command, str(root)).languages() == languages


def test_a_result_is_stored_and_copied_with_all_its_fields():
    result = Result("failed", "a.rs", "why", 0.5, "behaviour", True)
    assert vars(Result.from_row(json.loads(json.dumps(result.to_row())))) == vars(result)
    assert vars(result.replace(file="b.rs")) == {**vars(result), "file": "b.rs"}
    assert vars(Result.from_row(["passed", "a.py"])) == vars(Result("passed", "a.py"))


TURBO_LINES = [
    "@shop/tax:test: src/a.ts",
    "@shop/tax:test:   1:2  error  'rate' is never used",
    "@shop/cart:test: > mocha",
    "@shop/ui:test: b.ts(3,4): error TS2304: no such name",
    "@shop/tax#test: command (/shop/tax) /bin/npm run test exited (1)",
    "@shop/ui#test: command (/shop/ui) /bin/npm run test exited (2)",
]
PNPM_LINES = [
    "packages/tax test:   1:2  error  'rate' is never used",
    "packages/cart test: > mocha",
    "packages/ui test: b.ts(3,4): error TS2304: no such name",
    "packages/tax test: Failed",
    "packages/ui test: Failed",
]


@pytest.mark.parametrize("lines", [TURBO_LINES, PNPM_LINES])
def test_each_failed_package_is_quoted_however_their_lines_mix(run, lines):
    detail = run("npm test", "\n".join(lines)).results[WHOLE].detail
    assert re.search(r"tax.test: 1:2  error  'rate' is never used", detail)
    assert re.search(r"ui.test: b\.ts\(3,4\): error TS2304", detail)
    assert "mocha" not in detail
    ui_first = sorted(lines, key=lambda line: "/ui" not in line)
    assert run("npm test", "\n".join(ui_first)).results[WHOLE].detail == detail
