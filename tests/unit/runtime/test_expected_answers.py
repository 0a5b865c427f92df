"""What a person reads of the tests that they approve."""

import pytest

from agent_kit.workflow import differences, plain_words
from agent_kit.workflow.answers import reading


def answers(file, source):
    checks = reading.read(file, source)
    return [line.replace("\u2192", "->") for check in checks for line in check.lines]


PYTHON = {
    "a table": (
        """
@pytest.mark.parametrize("text, plan, expected", [
    ("Refund please", "enterprise", ("billing", 1)),
    pytest.param("Müller", "free", ("other", 3), id="name"),
])
def test_route(text, plan, expected):
    assert route(text, plan) == expected
""",
        [
            "route('Refund please', 'enterprise') -> ('billing', 1)",
            "route('Müller', 'free') -> ('other', 3)",
        ],
    ),
    "two tables, on a class and by name": (
        """
SIZES = [1, 2]
@pytest.mark.parametrize("size", SIZES)
class TestBox:
    @pytest.mark.parametrize(("colour",), [("red",)])
    def test_fits(self, size, colour):
        assert fits(size, colour)
""",
        ["fits(1, 'red') -> true, or not empty", "fits(2, 'red') -> true, or not empty"],
    ),
    "every assertion, after its input": (
        """
def test_threat(client):
    "A docstring."
    status, body = post(client, "I will sue")
    assert status == 200
    assert body["queue"] != "closed" and "legal" in body["tags"]
""",
        [
            "Given (status, body) = post(client, 'I will sue')",
            "status -> 200",
            "body['queue'] -> anything but 'closed'",
            "body['tags'] -> contains 'legal'",
        ],
    ),
    "a threshold in a constant": (
        "GOAL = 80\ndef test_a():\n    score = accuracy('a.csv')\n    assert GOAL <= score < 100",
        ["accuracy('a.csv') -> at least 80", "accuracy('a.csv') -> less than 100"],
    ),
    "a date in a constant": (
        "TODAY = date(2027, 1, 5)\ndef test_a():\n    assert late(TODAY) == 4",
        ["late(date(2027, 1, 5)) -> 4"],
    ),
    "a value read before an action is not shown as read after it": (
        "def test_a():\n    before = count()\n    add(1)\n    assert before == 0",
        ["Given before = count()", "Given add(1)", "before -> 0"],
    ),
    "a name that is set again": (
        "@mark.parametrize('n', [1])\ndef test_a(n):\n    n += 1\n    assert f(n) == 4",
        ["Given n += 1", "f(n) -> 4"],
    ),
    "a helper and a fixture": (
        """
@pytest.fixture
def rate():
    return 0.2
def expect(net, gross=0):
    assert vat(net) == pytest.approx(gross)
def test_a(rate):
    expect(10, gross=12)
    expect(0)
""",
        ["Given rate = 0.2", "vat(10) -> about 12", "vat(0) -> about 0"],
    ),
    "unittest, with a loop and an error": (
        """
class T(unittest.TestCase):
    def test_a(self):
        for text, number in [("1", 1), ("-2", -2)]:
            with self.subTest(text):
                self.assertEqual(parse(text), number)
        with self.assertRaises(ValueError):
            parse("x")
        self.assertCountEqual(keys(), ["a"])
""",
        [
            "parse('1') -> 1",
            "parse('-2') -> -2",
            "parse('x') -> an error (ValueError)",
            "As written: self.assertCountEqual(keys(), ['a'])",
        ],
    ),
    "cases that are not written out": (
        "@mark.parametrize('a,b', load())\ndef test_a(a, b):\n    assert f(a) == b",
        ["Given mark.parametrize('a,b', load())", "f(a) -> b"],
    ),
    "a malformed table": (
        "@mark.parametrize(5, [1])\ndef test_a(a):\n    assert f(a)",
        ["As written: @mark.parametrize(5, [1])", "As written: assert f(a)"],
    ),
    "syntax that cannot be read": (
        "def test_a(:\n    assert f(1) == 2",
        ["As written: assert f(1) == 2"],
    ),
}
JAVASCRIPT = {
    "every assertion, after its input": (
        """
import assert from "node:assert";
const GOAL = 80; // per cent; it's agreed
test("a threat (really)", async () => {
  const reply = await post("I will sue; see http://x", /[)]/)
  assert.equal(reply.status, 200, "why")
  assert.notDeepStrictEqual(
    reply.tags,
    ["closed"],
  );
  assert.ok(accuracy() >= GOAL);
  assert.throws(() => post(""), TypeError);
});
""",
        [
            'Given const reply = await post("I will sue; see http://x", /[)]/)',
            "reply.status -> 200",
            'reply.tags -> anything but ["closed"]',
            "accuracy() -> at least 80",
            'post("") -> an error (TypeError)',
        ],
    ),
    "each, with arrays and types": (
        """
describe("route", () => {
  it.each([["Müller", 1], ["b, c", 2]])("%s", (text: string, rank: number) => {
    const result = route({ text });
    expect(result).toEqual({ rank });
  });
});
""",
        ['route({ text: "Müller" }) -> { rank: 1 }', 'route({ text: "b, c" }) -> { rank: 2 }'],
    ),
    "each, with a template": (
        "test.each`\n a | sum\n ${1} | ${2}\n`('$a', ({a, sum}) => expect(f(a)).not.toBe(sum));",
        ["f(1) -> anything but 2"],
    ),
    "a loop around the tests": (
        """
const CASES = [{ text: "a", want: 1 }, { text: "b", want: 2 }];
for (const row of CASES) {
  test(`ranks ${row.text}`, () => { assert.equal(rank(row.text), row.want); });
}
CASES.forEach(({ text }) => {
  it("is long", function () { expect(pad(text)).to.have.lengthOf(3); });
});
""",
        [
            'rank("a") -> 1',
            'rank("b") -> 2',
            'pad("a") -> has length 3',
            'pad("b") -> has length 3',
        ],
    ),
    "what is not understood": (
        "test.each(load())('a', (row) => { expect(f(row)).rejects.toBe(1); });",
        ["For each (row) in (load()):", "As written: expect(f(row)).rejects.toBe(1)"],
    ),
}


def without_brackets(lines):
    """Pythons differ on whether an assigned tuple has them."""
    return [line.replace("(status, body)", "status, body") for line in lines]


@pytest.mark.parametrize(("source", "expected"), PYTHON.values(), ids=list(PYTHON))
def test_python(source, expected):
    assert without_brackets(answers("test_a.py", source)) == without_brackets(expected)


@pytest.mark.parametrize(("source", "expected"), JAVASCRIPT.values(), ids=list(JAVASCRIPT))
def test_javascript(source, expected):
    assert answers("a.test.ts", source) == expected


def test_another_language_is_shown_as_written():
    source = 'import "testing"\nfunc TestAdds(t *testing.T) {\n got := Add(1, 2)\n if got != 3 {\n}'
    [check] = reading.read("a_test.go", source)
    assert check.name == "TestAdds"
    assert check.lines == ["As written: got := Add(1, 2)", "As written: if got != 3 {"]


@pytest.mark.parametrize("file", ["test_a.py", "a.test.js"])
def test_a_file_cut_off_anywhere_is_still_read(file):
    for source, _ in [*PYTHON.values(), *JAVASCRIPT.values()]:
        for end in range(0, len(source), 7):
            assert all(isinstance(line, str) for line in answers(file, source[:end]))


@pytest.mark.parametrize(
    ("test_id", "name"),
    [
        (r"t/test_a.py::test_finds[M\xfcller]", "finds (Müller)"),
        (r"t/test_a.py::T::test_finds[\u0645-a::b]", "finds (\u0645-a::b)"),
        ("t/test_a.py::test_Müller_pays_VAT", "Müller pays VAT"),
        ("t/test_a.py::test_routes[Refund please-expected0]", "routes (Refund please)"),
        ("t/test_a.py::test_routes[rows0-expected0]", "routes (case 1)"),
        ("t/test_a.py::test_routes[user7--1]", "routes (user7--1)"),
        ("a.test.js::Müller gets [1, 2]", "Müller gets [1, 2]"),
        ("a_test.go::TestAddsUp", "adds up"),
        ("tests.T.test_adds_up", "adds up"),
    ],
)
def test_a_checks_name_is_as_typed(test_id, name):
    assert plain_words.check_names([test_id]) == {test_id: name}


@pytest.mark.parametrize("title", ["'rejects ' + value", "'rejects ' + 'a ' + value"])
def test_a_title_that_is_put_together_reads_as_one(title):
    source = f"for (const value of ['42', 7]) it({title}, () => {{ assert.ok(bad(value)) }})"
    titles = [check.name.replace(" a ", " ") for check in reading.read("a.test.js", source)]
    assert titles == ["rejects 42", "rejects 7"]


def test_a_changed_answer_stands_beside_its_own_earlier_form():
    lines = differences.was_and_now(["fee(30) → 1500"], ["fee(19) → 950", "fee(30) → 1000"])
    assert lines == ["now: fee(19) → 950", "was: fee(30) → 1500", "now: fee(30) → 1000"]
