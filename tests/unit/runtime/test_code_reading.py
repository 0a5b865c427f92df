import random

import pytest

from agent_kit.verify.code import assertions, statements, tokens
from agent_kit.verify.code.claims import Strength
from agent_kit.verify.code.outline import Outline

SOURCES = {
    "tests/test_a.py": (
        "@mark.slow\nclass TestCart:\n    def helper(self): return 1\n\n"
        "    @mark.parametrize('a', [\n        1,\n    ])\n    async def test_sum(self, a):\n"
        "        '''A } in text.'''\n        assert total(a) == 3\n",
        ["TestCart.test_sum"],
    ),
    "a.test.ts": (
        "describe.each([[1]])('cart %i', (n) => {\n  beforeEach(() => {})\n"
        "  it('sums', async (): Promise<void> => {\n    const r = /[{(]/\n"
        "    expect(total(`${{ a: 1 }.a}`)).toBe(3)\n  })\n})\n",
        ["cart %i.sums"],
    ),
    "a_test.go": (
        "package a\nfunc TestMain(m *testing.M) {}\nfunc (s *S) TestSum(t *testing.T) {\n"
        "\tfor _, c := range []struct{ a int }{{1}} {\n\t\tif got := Total(c.a); got != 3 {\n"
        '\t\t\tt.Errorf("}")\n\t\t}\n\t}\n}\n',
        ["TestSum"],
    ),
    "src/a.rs": (
        "fn total<'a>(x: &'a str) -> char { '{' }\n#[cfg(test)]\nmod tests {\n    #[test]\n"
        '    fn sums() {\n        assert_eq!(total(r#"}"#), 3);\n    }\n}\n',
        ["tests.sums"],
    ),
    "spec/a_spec.rb": (
        "describe 'cart' do\n  it 'sums' do\n    assert_equal 3, total(1)\n  end\nend\n",
        ["cart.sums"],
    ),
    "tests/ATest.php": (
        "<?php\nclass ATest extends TestCase\n{\n    public function testSum(): void\n    {\n"
        "        $this->assertSame(3, total(1));\n    }\n}\n",
        ["ATest.testSum"],
    ),
    "src/test/ATest.java": (
        "class ATest {\n    @Test\n    void sums() throws Exception {\n"
        "        assertEquals(3, total(1));\n    }\n}\n",
        ["ATest.sums"],
    ),
}


@pytest.mark.parametrize("file", SOURCES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_tests_and_their_assertions_are_found(file, saved):
    text, names = SOURCES[file]
    tests = Outline(file, saved(text)).of_kind("test")
    assert [test.full_name for test in tests] == names
    (assertion,) = assertions.of(tests[0], {})
    assert assertion.strength == Strength.EXACT
    assert tokens.words(assertion.claim.expected) == ("3",)


def test_functions_are_found_however_javascript_writes_them():
    text = (
        "export async function* a() {}\nconst b = (x: number): number => x\n"
        "exports.c = function () {}\nclass K {\n  static d(x = {}) {}\n  e = () => {}\n}\n"
        "export default { f() { return { g: 1 } }, h: async (x) => {} }\nconst i = (1 + 2) * 3\n"
    )
    functions = Outline("a.ts", text).of_kind("function")
    assert [function.full_name for function in functions] == ["a", "b", "c", "K.d", "K.e", "f", "h"]


@pytest.mark.parametrize("file", SOURCES)
def test_damaged_source_is_read_without_an_error(file):
    chance = random.Random(file)
    for _ in range(150):
        pieces = list(SOURCES[file][0])
        for _ in range(chance.randint(1, 6)):
            start = chance.randrange(len(pieces))
            pieces[start : start + chance.randint(0, 9)] = chance.choice(["", *"{}()[]:;\n'\"@=,"])
        outline = Outline(file, "".join(pieces))
        for test in outline.of_kind("test", "function"):
            assert all(item.key and item.quote() for item in assertions.of(test, {}))


@pytest.mark.parametrize("language", ["javascript", "python"])
def test_deep_nesting_is_cut_off(language):
    text = "".join(f"{' ' * depth}if (a) {{\n" for depth in range(1000))
    if language == "python":
        text = text.replace(" {", ":")
    depths = (len(list(item.ancestors())) for item in statements.read(text, language).walk())
    assert max(depths) <= statements.MAX_DEPTH + 1
