import os

import pytest

from support import ROOT, TOOLS

UGLY, TIDY = "x=[1,\n  2]\n", "x = [1, 2]\n"
RUFF = {"ruff.toml": "[format]\n"}


@pytest.fixture
def equipped(project, tmp_path):
    """Every formatter is on the path."""
    folders = [ROOT / ".venv/bin", TOOLS / "bin", TOOLS / "js/node_modules/.bin"]
    project.env["PATH"] = os.pathsep.join([project.env["PATH"], *map(str, folders)])
    return project.policy(test_command="true")


@pytest.mark.parametrize(
    ("settings", "file", "before", "after"),
    [
        (RUFF, "a.py", UGLY, TIDY),
        ({"pyproject.toml": "[tool.black]\n"}, "a.py", UGLY, TIDY),
        ({".prettierrc": "{}"}, "a.js", UGLY, "x = [1, 2];\n"),
        ({"go.mod": "module a\n"}, "a.go", "package   a\n", "package a\n"),
        ({"rustfmt.toml": ""}, "a.rs", "fn  a( ){}\n", "fn a() {}\n"),
    ],
    ids=["ruff", "black", "prettier", "gofmt", "rustfmt"],
)
def test_a_formatter_runs_only_once_it_is_configured(equipped, settings, file, before, after):
    equipped.offer_write(file)  # so that the file is known to be the agent's own
    assert "Formatted" not in equipped.edit({file: before}).told
    assert equipped.read(file) == before
    equipped.write({**settings, f"other/{file}": before})
    assert f"Formatted {file}." in equipped.edit({file: before + "\n"}).told
    assert (equipped.read(file), equipped.read(f"other/{file}")) == (after, before)
    assert not equipped.fire("Stop").verdict


def test_protected_and_locked_files_are_left_alone(equipped):
    equipped.write({**RUFF, "test_a.py": UGLY}).kit("lock", "test_a.py")
    equipped.edit({"data/load.py": UGLY, "test_a.py": UGLY, "a.py": UGLY})
    files = ("data/load.py", "test_a.py", "a.py")
    assert [equipped.read(file) for file in files] == [UGLY, UGLY, TIDY]


def test_a_shell_edit_is_formatted_but_not_what_a_generator_wrote(equipped):
    equipped.write({**RUFF, "ugly.in": UGLY, "make.sh": "cp ugly.in made.py\n"})
    equipped.bash("cp ugly.in mine.py && sh make.sh")
    assert (equipped.read("mine.py"), equipped.read("made.py")) == (TIDY, UGLY)


def test_a_file_in_another_style_is_not_rewritten(equipped):
    equipped.write({"ruff.toml": "[lint]\n", "own.py": UGLY, "tidy.py": TIDY}).commit()
    equipped.edit({"own.py": UGLY + "y=1\n", "tidy.py": TIDY + "y=1\n"})
    assert equipped.read("own.py") == UGLY + "y=1\n"
    assert equipped.read("tidy.py") == TIDY + "y = 1\n"


def test_a_syntax_error_or_a_missing_formatter_changes_nothing(project):
    files = {"a.py": "x = (\n", "a.js": UGLY}
    reply = project.policy(test_command="true").write({**RUFF, "biome.json": "{}"}).edit(files)
    assert "Formatted" not in reply.told and not reply.shown
    assert {file: project.read(file) for file in files} == files


def test_a_script_stays_executable(equipped):
    equipped.write({**RUFF, "run.py": ""})
    (equipped / "run.py").chmod(0o755)
    equipped.edit({"run.py": UGLY})
    assert equipped.read("run.py") == TIDY and os.access(equipped / "run.py", os.X_OK)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('{"sandbox": {"enabled": true}}', "The sandbox is on"),
        ('{"permissions": {"deny": ["Bash(ruff:*)"]}}', "The deny rule Bash(ruff:*)"),
    ],
)
def test_the_persons_settings_hold_a_formatter_back_and_that_is_said_once(
    equipped, settings, cause
):
    equipped.write({**RUFF, "../home/.claude/settings.json": settings})
    assert f"Not formatted. {cause}" in equipped.edit({"a.py": UGLY}).told
    assert "Not formatted" not in equipped.edit({"b.py": UGLY}).told
    assert (equipped.read("a.py"), equipped.read("b.py")) == (UGLY, UGLY)


def test_black_obeys_its_excludes_and_pre_commits_arguments(equipped):
    hooks = "repos:\n- repo: a\n  hooks:\n  - id: black\n    args: [-S]\n    exclude: ^old/\n"
    settings = '[tool.black]\nextend-exclude = "gen"\n'
    equipped.write({".pre-commit-config.yaml": hooks, "pyproject.toml": settings}).commit()
    files = dict.fromkeys(["a.py", "old/a.py", "gen/a.py"], "x='a'\n")
    equipped.edit(files)
    assert list(map(equipped.read, files)) == ["x = 'a'\n", "x='a'\n", "x='a'\n"]


def test_the_persons_uncommitted_file_in_another_style_is_left_alone(equipped):
    equipped.write({**RUFF, "mine.py": UGLY}).offer_write("mine.py")
    equipped.edit({"mine.py": UGLY + "y=1\n"})
    assert equipped.read("mine.py") == UGLY + "y=1\n"


def test_ruff_obeys_the_exclude_of_its_format_table(equipped):
    equipped.write({"ruff.toml": '[format]\nexclude = ["gen/*.py"]\n'})
    equipped.edit({"a.py": UGLY, "gen/a.py": UGLY})
    assert (equipped.read("a.py"), equipped.read("gen/a.py")) == (TIDY, UGLY)
