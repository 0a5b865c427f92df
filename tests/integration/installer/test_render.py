"""copier renders every template."""

import pytest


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
