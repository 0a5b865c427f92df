"""Our own template is rendered without copier, and has to come out as copier renders it."""

import pytest

from agent_starter import render
from agent_starter.source import Sources


@pytest.mark.parametrize(
    "answers",
    [
        {},
        {"project_name": "l'été {{ x }}", "stack": "Go", "test_command": 'a "b" \\ <c> & é\n'},
        {"protected": [f"fixtures/{n}/**/*.json" for n in range(9)]},
    ],
)
def test_both_ways_give_the_same_kit(tmp_path, answers):
    template = Sources().choose(tmp_path, None, None, None)
    plain, copied = (render.Kit(render._runtime(template)) for _ in range(2))
    assert render._render_plain(template, answers, plain)
    render._render_with_copier(template, answers, copied)
    assert plain == copied


@pytest.mark.parametrize(
    ("source", "text", "name", "expected"),
    [
        ("a.md.jinja", "{{ 'x/y' | basename }}", "a.md", "y"),
        ("a.md.jinja", "{{ _copier_conf is defined }}", "a.md", "True"),
        ("a.md.jinja", "{% include 'copier.yml' %}", "a.md", "_subdirectory"),
        ("{{ project_name }}.md", "b", "repo.md", "b"),
    ],
)
def test_a_fork_may_use_the_rest_of_copier(repo, fork, source, text, name, expected):
    repo.cli("init", "--template", fork.write({f"template/{source}": text}))
    assert expected in repo.read(name)
