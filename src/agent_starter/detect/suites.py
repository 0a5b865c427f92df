"""Find all of a project's test suites."""

from agent_starter.detect import ci, languages, node, python, scripts, shell
from agent_starter.detect.survey import Survey
from agent_starter.detect.table import Row, Suite, Table
from agent_starter.detect.tree import ROOT, Tree, outermost_first

_FINDERS = (
    python.find,
    languages.find_go,
    languages.find_rust,
    languages.find_jvm,
    languages.find_dotnet,
    languages.find_ruby,
    languages.find_php,
    languages.find_elixir,
    languages.find_dart,
    languages.find_zig,
    node.find,
)


def find(tree: Tree, rows: list[Row]) -> list[Suite]:
    """Return at least one suite. If there is no way to run tests yet, its command is empty."""
    survey = Survey(tree, Table(tree, rows), ci.Hints(tree))
    row = survey.table.first_row(ROOT) or Row(stack="", test="", language="none")
    usual = Suite(ROOT, row["test"], row["stack"])
    # A table with no languages is from a template that may not know of suites.
    if "language" not in row or not any("language" in row for row in rows):
        return [usual]

    suites = []
    for finder in _FINDERS:
        suites += finder(survey)
    if suites:
        return sorted(suites, key=lambda suite: outermost_first(suite.folder))
    if _is_unsafe(tree, usual.command):
        return [Suite(ROOT, "", usual.stack)]
    return [usual]


def _is_unsafe(tree: Tree, command_text: str) -> bool:
    package_scripts = scripts.read_scripts(tree, ROOT)
    for command in ci.follow(tree, shell.split(command_text, ROOT)):
        names = scripts.called_scripts(command, ROOT, package_scripts)
        called = [scripts.Script(tree, ROOT, package_scripts, name) for name in names]
        if command.is_unsafe or any(script.is_unsafe for script in called):
            return True
    return False
