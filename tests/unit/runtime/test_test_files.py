import pytest

from agent_kit.testing import test_files


def test_what_counts_as_a_test_or_as_settings():
    tests = ["test_a.py", "a/b_test.go", "a.spec.tsx", "test/a.mjs", "src/__tests__/a.js"]
    settings = ["tests/conftest.py", "uv.lock", "web/package.json", "vite.config.ts", ".env.test"]
    files = [*tests, *settings, "latest.py", "contest.js", "tests/helpers.py", "config.py"]
    assert list(filter(test_files.is_test, files)) == tests
    assert list(filter(test_files.is_config, files)) == settings


def test_what_belongs_to_the_tests():
    support = ["conftest.py", "tests/a.csv", "a/test/b", "a/__snapshots__/b.snap", "testdata/a"]
    others = ["myconftest.py", "contests/a.py", "tests.txt", "src/shop.py"]
    files = ["a_test.go", *support, *others]
    assert list(filter(test_files.belongs_to_tests, files)) == ["a_test.go", *support]


@pytest.mark.parametrize(
    ("file", "title", "text", "is_empty"),
    [
        ("test_a.py", "test_a", "def test_a():\n    pass", True),
        ("test_a.py", "A::test_a[1]", "class A:\n  def test_a(self, n):\n    assert 1", True),
        ("test_a.py", "test_a", "def test_a():\n    assert tax(1)", False),
        ("test_a.py", "test_made_later", "def test_a():\n    pass", False),
        ("test_a.py", "test_a", "def test_a(:\n    pass", False),
        ("a.test.js", "adds", "test('adds', async () => {})", True),
        ("a.test.js", "adds", "test('adds', () => { add() })", False),
        ("a.test.vue", "adds", "it('adds', function () {})", True),
    ],
)
def test_an_empty_test(file, title, text, is_empty):
    assert test_files.is_empty_test(file, f"{file}::{title}", text) == is_empty


@pytest.mark.parametrize(
    ("file", "text", "test_ids"),
    [
        ("test_a.py", "class TestA:\n  def test_b(self): ...", ["test_a.py::TestA::test_b"]),
        ("test_a.py", "def test_a(): future syntax", ["test_a.py::test_a"]),
        ("helpers.py", "def test_a(): ...", []),
        ("a_test.go", "func TestMain(m) {}\nfunc TestA(t) {}", ["a_test.go::TestA"]),
        ("a.test.js", "it('adds', add)", ["a.test.js"]),
        ("test/helper.js", "exports.a = 1", []),
    ],
)
def test_the_tests_that_can_be_seen_in_a_file(file, text, test_ids):
    assert test_files.visible_tests(file, text) == test_ids


def test_only_rust_keeps_its_tests_in_the_source():
    files = ["src/lib.rs", "a.py", "a.go", "a.js", "A.java", ""]
    assert list(filter(test_files.keeps_tests_in_source, files)) == ["src/lib.rs"]


@pytest.mark.parametrize(
    "file",
    [
        "shop/tests.py",
        "test.py",
        "spec/test_shop.py",
        "spec/models/shop_spec.rb",
        "test/test_shop.rb",
        "tests/Unit/ShopTest.php",
        "test/shop_test.exs",
        "crates/a/tests/sums.rs",
        "src/prices/tests.rs",
        "Shop.Tests/CartTests.cs",
        "app/src/test/java/shop/CartTest.java",
    ],
)
def test_the_tests_of_each_language(file):
    assert test_files.is_test(file)


@pytest.mark.parametrize(
    "file",
    [
        "spec/helpers.py",
        "engine/spec/spec_helper.rb",
        "test/test_helper.rb",
        "Shop.Tests/Builders.cs",
        "src/test/resources/cart.json",
        "tests/common/mod.rs",
    ],
)
def test_their_helpers(file):
    assert test_files.belongs_to_tests(file) and not test_files.is_test(file)


@pytest.mark.parametrize(
    "file",
    [
        "src/click/testing.py",
        "shop/testutils.py",
        "shop/testimonials.py",
        "src/werkzeug/test.py",
        "src/test-utils.ts",
        "src/main/java/shop/SplitTest.java",
        "app/Models/ABTest.php",
        "shop/spec/parser.py",
        "spec/openapi.yaml",
    ],
)
def test_product_files_that_only_sound_like_tests(file):
    assert not test_files.belongs_to_tests(file)


def test_the_language_of_a_file():
    files = ["a.py", "a.tsx", "a.vue", "A.kt", "A.java", "a.json", "a.sh", "a.html", "Makefile"]
    languages = ["python", "javascript", "javascript", "jvm", "jvm", "", "", "", ""]
    assert [test_files.language_of(file) for file in files] == languages
