"""Taking a command line apart without expanding it."""

import random

import pytest

from agent_kit.shell import MAX_LENGTH
from agent_kit.shell.split import all_words, split_commands


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("# only a comment", []),
        ("a b && c", [(["a", "b"], "&&"), (["c"], "")]),
        ("a||b|c|&d", [(["a"], "||"), (["b"], "|"), (["c"], "|"), (["d"], "")]),
        ("a; b &\nc\n\n", [(["a"], ";"), (["b"], "&"), (["c"], "\n")]),
        ("a &&\n b \\\n c", [(["a"], "&&"), (["b", "c"], "")]),
        ("a '&&' \";\" \\| ''", [(["a", "&&", ";", "|", ""], "")]),
        ("a b#c # && d\ne", [(["a", "b#c"], "\n"), (["e"], "")]),
        ("X='1 2' a *.py ~ {b,c}", [(["X=1 2", "a", "*.py", "~", "{b,c}"], "")]),
        ("time a; ! b", [(["time", "a"], ";"), (["!", "b"], "")]),
        ("a $(b; c) if", [(["a", "$(b; c)", "if"], "")]),
        ("a <<E && b\nc; d\nE\ne", [(["a"], "&&"), (["b"], "\n"), (["e"], "")]),
    ],
)
def test_commands_and_what_follows_each(text, expected):
    assert [(command.argv, command.separator) for command in split_commands(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        *("a 'b", "a &&", "a |", "&& a", "a;; b", "a & & b", "a >", "a )", "a (b)", "fi"),
        *("(a)", "a && { b; }", "((1))", "[[ a ]]", "f() { a; }", "function f { a; }"),
        *("if a; then b; fi", "for a in b; do c; done", "case a in b) c;; esac"),
        pytest.param("a " + "$(" * 100 + "b" + ")" * 100, id="too deep"),
        pytest.param("a" * (MAX_LENGTH + 1), id="too long"),
    ],
)
def test_anything_else_is_not_split(text):
    assert split_commands(text) is None


@pytest.mark.parametrize(
    ("raw", "value", "is_literal"),
    [
        ("a'b c'\"d\"\\ e", "ab cd e", True),
        ("'$a `b` c$'", "$a `b` c$", True),
        ('"\\$a"', "$a", True),
        ("tests/*.py", "tests/*.py", True),
        ('"$a/b"', "$a/b", False),
        ("${a:-b}", "${a:-b}", False),
        ('"$(a "b")"', '$(a "b")', False),
        ("`a b`", "`a b`", False),
        ("$((1 + 2))", "$((1 + 2))", False),
        ("$[1]", "$[1]", False),
        ("$'a\\tb'", "a\tb", False),
        ("<(a b)", "<(a b)", False),
        ("a=(b c)", "a=(b c)", False),
    ],
)
def test_a_word_as_written_and_as_meant(raw, value, is_literal):
    [command] = split_commands(f"run  {raw} last")
    word = command.words[1]
    assert (word.raw, word.value, word.is_literal) == (raw, value, is_literal)
    assert (word.start, word.end) == (5, 5 + len(raw))


def test_redirects_are_kept_apart_from_words():
    text = " a <in b 2>&1 >> 'my log' # c"
    [command] = split_commands(text)
    assert command.argv == ["a", "b"]
    assert text[command.start : command.end] == "a <in b 2>&1 >> 'my log'"
    assert [
        (redirect.operator, redirect.target.value, text[redirect.start : redirect.end])
        for redirect in command.redirects
    ] == [("<", "in", "<in"), ("2>&", "1", "2>&1"), (">>", "my log", ">> 'my log'")]


@pytest.mark.parametrize(("marker", "is_literal"), [("E", False), ("'E'", True)])
def test_a_heredoc_is_literal_only_if_its_marker_is_quoted(marker, is_literal):
    [command] = split_commands(f"a <<{marker}\n$(b)\nE")
    assert command.redirects[0].target.is_literal == is_literal


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a 'b c' < d | e", ["a", "b c", "d", "e"]),
        ("for f in a b; do (c $f); done > d", ["f", "a", "b", "c", "$f", "d"]),
        ("a $(b c) `d e`", ["a", "$(b c)", "b", "c", "`d e`", "d", "e"]),
        ("a b; c 'unclosed", ["a", "b", "c"]),
    ],
)
def test_all_words(text, values):
    assert [word.value for word in all_words(text)] == values


def test_any_text_gives_words_that_are_where_they_say():
    pieces = [*" \n;&|<>()'\"`\\${}#=a2", "$(", "$((", "<<E\n", "\nE\n", " if ", " a "]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        words = all_words(text)
        for command in split_commands(text) or []:
            words += command.words
        assert all(text[word.start : word.end] == word.raw for word in words), text
