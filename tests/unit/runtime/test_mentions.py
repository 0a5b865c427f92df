"""The paths that a demo's or a benchmark's command names."""

import pytest

from agent_kit.workflow.mentions import arguments, names_file


@pytest.mark.parametrize(
    ("command", "as_written"),
    [
        ("app ./data/in.csv", "./data/in.csv"),
        ("app 'data/in.csv' --all", "'data/in.csv'"),
        ("app <data/in.csv", "data/in.csv"),
        ("cat data/in.csv|app", "data/in.csv"),
        ('app --input="data/in.csv"', '"data/in.csv"'),
        ("app --set=input=data/in.csv", "data/in.csv"),
        ("(app data/in.csv)", "data/in.csv"),
    ],
)
def test_an_argument_is_found_as_it_is_written(command, as_written):
    found = [item.as_written for item in arguments(command) if item.path == "data/in.csv"]
    assert found == [as_written]


@pytest.mark.parametrize(
    "command",
    [
        "python3 m.py ./in.dat",
        "python3 - <<'E'\nrun('in.dat')\nE",
        "python3 -c \"run('in.dat', '../../x')\"",
        "& python m.py in.dat",
    ],
)
def test_a_file_is_named_wherever_it_stands(command):
    assert names_file(command, "in.dat") and not names_file(command, "in")


def test_a_name_with_spaces_is_named():
    assert names_file("app 'big input.dat'", "big input.dat")
