import pytest

from agent_kit.testing.comments import is_same_code


@pytest.mark.parametrize(
    ("file", "old", "new", "is_same"),
    [
        ("a.py", "x = 1\n", "# Why\nx = (1)  # so\n", True),
        ("a.py", 'x = """\n"""\n', 'x = """\n# Heading\n"""\n', False),
        ("a.py", "x = (\n", "x = (\n\n", False),
        ("a.ts", "let x\n", "// Why\n\nlet x\n", True),
        ("a.ts", "let x\n", "// @ts-nocheck\nlet x\n", False),
        ("a.go", "package a\n", "//go:build linux\npackage a\n", False),
        ("a.rs", "fn a() {}\n", "#[inline]\nfn a() {}\n", False),
        ("a.rb", "x = 1\n", "# frozen_string_literal: true\nx = 1\n", False),
        ("a.txt", "Be brief.\n", "# Rules\nBe brief.\n", False),
    ],
)
def test_only_comments_have_changed(file, old, new, is_same):
    assert is_same_code(file, old, new) == is_same
