"""The `skip` rule denies only what switches off a test that existed."""

import json

import pytest

from agent_kit import builtin
from agent_kit.rules import texts
from agent_kit.rules.rule import Rule

FIELDS = json.loads(builtin.original("packs/tests.json"))["rules"][0]
# For each file: a test, with places for its name, a mark and its body, then some marks.
STYLES = {
    "test_a.py": (
        "MARK\ndef test_NAME():\n    BODY\n\n",
        ["@pytest.mark.skip", "@pytest.mark.skipif(\n    WIN,\n    reason='x',\n)"],
    ),
    "test_b.py": (
        "def test_NAME(\n    self,\n):\n    MARK\n    BODY\n\n",
        ["self.skipTest('x')", "if WIN:\n        pytest.skip('x')"],
    ),
    "a.test.js": ("itMARK('NAME', () => {\n  BODY\n})\n", [".skip", ".skipIf(isWindows())"]),
    "b.test.ts": ("test(\n  'NAME',MARK\n  async () => {\n    BODY\n  }\n)\n", [" { skip: win },"]),
    "c.spec.js": ("it('NAME', function () {\n  MARK\n  BODY\n})\n", ["if (win) this.skip()"]),
    "a_test.go": (
        "func TestNAME(t *testing.T) {\n\tMARK\n\tBODY\n}\n",
        ['t.Skip("x")', 'if testing.Short() {\n\t\tt.Skipf("x")\n\t}'],
    ),
    "b_test.go": (
        '\t\t{"NAME", func(t *testing.T) {\n\t\t\tMARK\n\t\t\tBODY\n\t\t}},\n',
        ['t.Skip("x")'],
    ),
    "lib.rs": (
        "#[test]\nMARK\nfn NAME() {\n    BODY\n}\n",
        ['#[ignore = "x"]', "#[cfg_attr(miri, ignore)]"],
    ),
    "ATest.java": (
        "  @Test\n  MARK\n  void NAME() {\n    BODY\n  }\n",
        ['@Disabled("x")', "@DisabledOnOs(WINDOWS)"],
    ),
    "ATest.kt": ("  MARK\n  @Test fun `NAME up`() {\n    BODY\n  }\n", ["@Ignore"]),
    "ATests.cs": ("  [FactMARK]\n  public void NAME()\n  {\n    BODY\n  }\n", ['(Skip = "x")']),
}
A = "def test_a():\n    assert total(cart) == 1\n"
B = "def test_b():\n    assert not refunds\n"
SKIP = "@pytest.mark.skip\n"
ON_WINDOWS = "@pytest.mark.skipif(WIN, reason='forks')\n"
IN_LOOP = "    for _ in missing:\n        pytest.skip()\n"
GUARDED = "    if WIN:\n        pytest.skip('x')\n"
CLASS = "class TestCart:\n    def test_a(self):\n        pass\n"
CASES = "@pytest.mark.parametrize('n', [1, {}])\n" + A
MARKED = "pytest.param({}, marks=pytest.mark.xfail)"
HELPER = "def needs_git():\n    pytest.skip('no git')\n"
IT = "it('adds', () => { expect(add(1, 2)).toBe(3) })\n"
OTHER_IT = "it('rounds', () => { assert(isRound()) })\n"
VITEST = "import { it } from 'vitest'\n"


def denied(name, before, after, **fields):
    hits = texts.judge([Rule({**FIELDS, **fields})], texts.Text(name, before, after))
    return [int(hit.place.rpartition(":")[2]) for hit in hits]


def focused(test):
    return test.replace("it(", "it.only(")


@pytest.mark.parametrize(
    ("name", "mark"), [(name, mark) for name, (_, marks) in STYLES.items() for mark in marks]
)
def test_in_each_language(name, mark):
    def test(title, mark="", body="check(total(cart), 1)"):
        return STYLES[name][0].replace("NAME", title).replace("MARK", mark).replace("BODY", body)

    other = test("Rounds", body="verify(is_round)")
    old = test("Adds") + other
    skipped = test("Adds", mark) + other
    assert len(denied(name, old, skipped)) == 1
    assert denied(name, "\ufeff" + old.replace("\n", "\r\n"), other + test("Renamed", mark))
    assert denied(name, skipped, test("Adds") + test("Rounds", mark, "verify(is_round)"))
    assert not denied(name, old, test("New", mark) + old)
    assert not denied(name, old, test("Adds") + test("New", mark, "print(receipt)"))
    assert not denied(name, "", skipped)
    assert not denied(name, skipped, other + test("Renamed", mark.replace("x", "y")))


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        (A, A + "pytestmark = [\n    pytest.mark.skip,\n]\n", [4]),
        ("import os\n", "pytestmark = pytest.mark.skip\n" + A, []),
        (CLASS, SKIP + CLASS, [1]),
        (A, A + SKIP + CLASS, []),
        (CLASS, CLASS + "    def setUp(self):\n        self.skipTest('x')\n", [5]),
        (A, A + SKIP + A, [3]),
        (A, A + HELPER + B + "    needs_git()\n", []),
        (A, HELPER + A + "    needs_git()\n", [2]),
        (HELPER + A, HELPER + A + "    needs_git()\n", []),
        (ON_WINDOWS + A, "@pytest.mark.skipif(\n    os.name == 'nt', reason='x'\n)\n" + A, []),
        (ON_WINDOWS + A, "pytestmark = " + ON_WINDOWS[1:] + A, []),
        (ON_WINDOWS + A + B, "pytestmark = " + ON_WINDOWS[1:] + A + B, [1]),
        (ON_WINDOWS + A, SKIP + A, [1]),
        (ON_WINDOWS + A, ON_WINDOWS.replace("WIN", "True") + A, [1]),
        (ON_WINDOWS + A, ON_WINDOWS.replace("WIN", "WIN or CI") + A, [1]),
        (ON_WINDOWS + A, ON_WINDOWS + ON_WINDOWS.replace("WIN", "MAC") + A, [2]),
        (SKIP + A, ON_WINDOWS + A, []),
        (A + IN_LOOP, ON_WINDOWS + A + IN_LOOP, [1]),
        (A + GUARDED, A + GUARDED.replace("x", "y") + GUARDED.replace("WIN", "MAC"), [6]),
        (CASES.format(2), CASES.format(MARKED.format(2)), [1]),
        (CASES.format(2), CASES.format("2, " + MARKED.format("'b'")), []),
        (A, A + '    run("""\n@pytest.mark.skip\ndef test_a(): ...\n""")\n', []),
        (A + SKIP + B, "# kit-allow: skip - needs a printer\n" + SKIP + A + SKIP + B, []),
        (A, "@pytest.mark.skip(\n    reason='x'\n)  # kit-allow: skip - needs a printer\n" + A, []),
    ],
)
def test_what_a_skip_reaches(before, after, lines):
    assert denied("test_a.py", before, after) == lines


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        (IT, IT + focused(OTHER_IT), [2]),
        (VITEST + IT, VITEST + IT + focused(OTHER_IT), [3]),
        ("", VITEST + focused(IT), []),
        ("", focused(IT), [1]),  # Mocha would run no other file
        (focused(IT), focused(IT).replace("'", '"') + OTHER_IT, []),
        (IT, f"describe.skip('cart', () => {{\n  {IT}}})\n", [1]),
        (IT, f"{IT}describe.skip('cart', () => {{\n  {OTHER_IT}}})\n", []),
        (IT, "test.skip(({ isMobile }) => isMobile, 'x')\n" + IT, [1]),
        ("x" + IT, IT.replace("it(", "it.skip("), []),
    ],
)
def test_a_focus_or_a_group(before, after, lines):
    assert denied("a.test.js", before, after) == lines


def test_a_method_that_becomes_a_test_did_not_run_before():
    method = "public void adds() {}\n"
    assert denied("ATest.java", method, "@Test\n@Ignore\n" + method) == []


def test_a_rust_condition_that_gains_a_choice():
    test = "#[test]\n#[cfg_attr(miri, ignore)]\nfn adds() {}\n"
    assert denied("lib.rs", test, test.replace("miri", "any(miri, windows)")) == [2]


def test_a_team_can_have_it_stricter():
    after = A + ON_WINDOWS + B + SKIP + CLASS
    assert denied("test_a.py", A, after, except_conditional=True) == [6]
    assert denied("test_a.py", A, ON_WINDOWS + A, except_conditional=True) == [1]
    assert denied("test_a.py", A, after, except_conditional=False) == [3, 6]
    assert denied("test_a.py", A, after, existing_tests=False) == [3, 6]


def test_no_rule_blames_an_older_line_for_its_waived_twin():
    after = "# kit-allow: skip - needs a printer\n" + SKIP + A + SKIP + B
    assert denied("test_a.py", A + SKIP + B, after, existing_tests=False) == []
    assert denied("test_a.py", A + B, after, existing_tests=False) == [5]
