"""Which suite speaks for a file."""

import pytest

from agent_kit import git
from agent_kit.testing.ownership import Ownership
from agent_kit.testing.suites import ProjectSuite
from support.ranking import project_in

RUST_TEST = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {}\n}\n"
FILES = {
    "Cargo.toml": '[dependencies]\nused = { path = "crates/used" }\n',
    **dict.fromkeys([f"crates/{name}/Cargo.toml" for name in ("used", "tested", "alone")], ""),
    "crates/tested/src/lib.rs": RUST_TEST,
    "tools/go.mod": "module tools\n",
    "packages/bare/package.json": "{}",
    "packages/own/package.json": "{}",
    "packages/own/a.test.js": "",
}


@pytest.fixture
def project(scratch, monkeypatch):
    monkeypatch.setattr(git, "ask", lambda *_: None)
    return project_in(scratch("shop").write(FILES))


@pytest.mark.parametrize(
    ("file", "owners"),
    [
        ("shop.py", ["pytest"]),
        ("shop.ts", ["jest"]),
        ("settings.yaml", ["pytest", "jest"]),
        ("shop.ex", []),
        ("web/page.css", ["vitest"]),
        ("web/page.vue", ["vitest"]),
        ("web/tool.py", ["pytest"]),
        ("website/page.js", ["jest"]),
        ("c/main.c", ["make test"]),
    ],
)
def test_the_innermost_suite_of_a_files_language_may_own_it(project, file, owners):
    pairs = [(".", "pytest"), (".", "jest"), ("./web/", "vitest"), ("c", "make test")]
    ownership = Ownership(project, [ProjectSuite(*pair) for pair in pairs])
    assert [suite.command for suite in ownership.candidates(file)] == owners


@pytest.mark.parametrize(
    ("file", "tested", "is_reached"),
    [
        ("src/tax.rs", "src/lib.rs", True),
        ("crates/used/src/lib.rs", "src/lib.rs", True),
        ("crates/alone/src/lib.rs", "src/lib.rs", False),
        ("crates/tested/src/lib.rs", "src/lib.rs", False),
        ("crates/tested/src/lib.rs", "crates/tested/src/lib.rs", True),
        ("tools/main.go", "shop_test.go", False),
        ("packages/bare/index.js", "shop.test.js", True),
        ("packages/own/index.js", "shop.test.js", False),
    ],
)
def test_a_nested_module_is_reached_only_if_its_tests_run(project, file, tested, is_reached):
    suite = ProjectSuite(".", "make test")
    assert Ownership(project, [suite]).reaches(suite, file, [tested]) == is_reached
