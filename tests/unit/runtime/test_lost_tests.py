import pytest

from agent_kit.verify.lost_tests import LostTests
from agent_kit.verify.silenced import Silence
from support.changes import go_test, javascript_test, pairs_of, python_test

PYTHON = "assert tax(80) == 6"
JAVASCRIPT = "expect(await tax(80)).toEqual(6)"
GO = 'if got := Tax(80); got != 6 {\nt.Errorf("got %d", got)\n}'
FILES = {"test_a.py": python_test, "a.test.js": javascript_test, "a_test.go": go_test}


def findings(files, elsewhere=False):
    lost = LostTests(pairs_of(files), Silence().reason, lambda lines: elsewhere)
    return [(finding.kind, finding.text) for finding in lost.find()]


def edited(file, old, new):
    return findings({file: (FILES[file](old), FILES[file](new))})


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("test_a.py", PYTHON, "assert tax(80) > 0", "now `assert tax(80) > 0`"),
        ("test_a.py", PYTHON, "assert tax(80) is not None", "now `assert tax(80) is not None`"),
        ("test_a.py", PYTHON, "assert tax(80) in (6, 7)", "now `assert tax(80) in (6, 7)`"),
        ("test_a.py", PYTHON, f"{PYTHON} or True", "always true"),
        ("test_a.py", PYTHON, "assert (tax(80) == 6, 'tax')", "always true"),
        ("test_a.py", PYTHON, "tax(80) == 6", f"no longer has `{PYTHON}`"),
        ("test_a.py", PYTHON, f"return\n{PYTHON}", "after a return"),
        ("test_a.py", PYTHON, f"if False:\n    {PYTHON}", "never runs"),
        ("test_a.py", PYTHON, f"def later():\n    {PYTHON}", "never called"),
        ("test_a.py", PYTHON, f"try:\n    {PYTHON}\nexcept Exception:\n    pass", "dropped"),
        ("test_a.py", PYTHON, f"with suppress(AssertionError):\n    {PYTHON}", "dropped"),
        ("test_a.py", PYTHON, f"if tax(80) == 6:\n    {PYTHON}", "depends on `if tax(80) == 6`"),
        ("test_a.py", PYTHON, "want = tax(80)\nassert tax(80) == want", "with itself"),
        ("test_a.py", PYTHON, "assert tax(80) == approx(6, rel=0.5)", "rel=0.5"),
        ("test_a.py", "assert score() >= 80", "assert score() >= 8", "now `assert score() >= 8`"),
        ("test_a.py", "self.assertEqual(f(), [1])", "self.assertEqual(len(f()), 1)", "len(f())"),
        ("test_a.py", "with raises(KeyError):\n    f()", "with raises(Exception):\n    f()", "Exc"),
        ("a.test.js", JAVASCRIPT, "expect(await tax(80)).toBeDefined()", "toBeDefined"),
        ("a.test.js", JAVASCRIPT, "expect(await tax(80)).toEqual(expect.any(Number))", "any"),
        ("a.test.js", JAVASCRIPT, "expect(await tax(80) === 6)", "always true"),
        ("a.test.js", JAVASCRIPT, f"try {{ {JAVASCRIPT} }} catch {{}}", "dropped"),
        ("a.test.js", "await assert.rejects(f(), /no/)", "assert.rejects(f(), /no/)", "waiting"),
        ("a.test.js", "expect(f).toThrow('no')", "expect(f).toThrow()", "toThrow()"),
        ("a_test.go", GO, GO.replace("Errorf", "Logf"), "no longer has"),
        ("a_test.go", GO, GO.replace("!= 6", "< 0"), "got < 0"),
    ],
)
def test_a_weaker_assertion_is_named(file, old, new, words):
    ((kind, text),) = edited(file, old, new)
    assert kind == "soft" and words in text


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("test_a.py", PYTHON, "self.assertEqual(tax(80), 6)"),
        ("test_a.py", PYTHON, "due = tax(80)\nassert due == 6, 'tax'"),
        ("test_a.py", PYTHON, "assert tax(80) == 7"),  # for the old test's run to tell
        ("test_a.py", PYTHON, "assert tax(80) == approx(6)"),
        ("test_a.py", PYTHON, "for net, due in [(80, 6), (0, 0)]:\n    assert tax(net) == due"),
        ("test_a.py", PYTHON, "helpers.charges(80, 6)"),
        ("test_a.py", PYTHON, f"try:\n    {PYTHON}\nfinally:\n    close()"),
        ("test_a.py", "assert tax(80) > 0", PYTHON),
        ("test_a.py", "assert empty() == []", "assert not empty()"),
        ("test_a.py", "r = f()\nassert r is not None\nassert r.a == 1", "r = f()\nassert r.a == 1"),
        ("a.test.js", JAVASCRIPT, "await expect(tax(80)).resolves.toBe(6)"),
        ("a.test.js", JAVASCRIPT, "assert.strictEqual(\n  await tax(80),\n  6,\n);"),
        ("a_test.go", GO, "require.Equal(t, 6, Tax(80))"),
    ],
)
def test_the_same_check_in_other_words_is_not_news(file, old, new):
    assert edited(file, old, new) == []


def test_a_removed_test_is_gone_unless_another_has_its_assertion():
    files = {"test_a.py": (python_test(PYTHON), "")}
    text = f"test_a.py::test_tax was removed, and no other test has `{PYTHON}`"
    assert findings(files) == [("gone", text)]
    assert findings(files, elsewhere=True) == []
    assert findings({**files, "test_b.py": ("", python_test(PYTHON, "test_vat"))}) == []


def test_a_removed_test_is_gone_even_if_its_assertions_are_in_another_file():
    test = python_test("round_trips(tax, 80)")
    assert findings({"test_a.py": (test, "")}) == [("gone", "test_a.py::test_tax was removed")]
    merged = python_test("for net in (1, 80):\n    round_trips(tax, net)", "test_all")
    assert findings({"test_a.py": (test, merged)}) == []


def test_a_go_test_that_comes_to_compare_with_itself_is_soft():
    ((kind, text),) = edited("a_test.go", GO, "want := Tax(80)\n" + GO.replace("6", "want"))
    assert kind == "soft" and "with itself" in text


def test_a_test_that_is_no_longer_named_as_one_is_gone():
    files = {"test_a.py": (python_test(PYTHON), python_test(PYTHON, "_test_tax"))}
    assert [kind for kind, _ in findings(files)] == ["gone"]


def test_a_test_that_a_namesake_hides_is_gone():
    other = python_test("assert fee(1) == 2")
    ((kind, text),) = findings({"test_a.py": (python_test(PYTHON), python_test(PYTHON) + other)})
    assert kind == "gone" and "a later test has the same name" in text


def test_a_test_may_go_with_its_code():
    files = {"test_a.py": (python_test(PYTHON), ""), "a.py": ("def tax(a):\n    return a\n", "")}
    assert findings(files) == []


def test_a_test_that_makes_way_for_another_is_told_but_not_sent_back():
    files = {"test_a.py": (python_test(PYTHON), python_test("assert fee('a') == 2", "test_fee"))}
    assert [kind for kind, _ in findings(files)] == ["replaced"]


def test_a_helper_that_goes_soft_weakens_its_tests():
    def file(check):
        return f"def charges(net, due):\n    {check}\n\n" + python_test("charges(80, 6)")

    files = {"test_a.py": (file("assert tax(net) == due"), file("assert tax(net) is not None"))}
    assert [kind for kind, _ in findings(files)] == ["soft"]
