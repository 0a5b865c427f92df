"""What init protects, and whether the agreement speaks of calling a model."""

import pytest

from agent_starter import detect
from agent_starter.detect import inputs
from agent_starter.detect.tree import Tree

READS = {"app.py": "rows = open('data/orders.csv')\n"}
ORDERS = {"data/orders.csv": "id\n"}


@pytest.mark.parametrize(
    ("files", "protected"),
    [
        (READS, []),
        ({**READS, **ORDERS}, ["data/"]),
        ({**READS, "data/tickets.json": "[]"}, ["data/"]),
        ({**READS, **ORDERS, ".gitignore": "data/\n"}, ["data/"]),
        ({**ORDERS, "a.py": "read('data/orders.csv').to_csv('build/x.csv')"}, ["data/"]),
        ({**READS, "data/.gitkeep": ""}, []),
        ({**READS, "data/app.sqlite3": ""}, []),
        ({**READS, "data/monthly_report.csv": ""}, []),
        ({**READS, **ORDERS, "data/__init__.py": ""}, []),
        ({"package.json": "{}", "data/menu.json": "{}"}, []),
        ({"site.go": "", "data/authors.yaml": ""}, []),
        ({**ORDERS, "a.py": "with open('data/orders.csv', 'w') as file: pass"}, []),
        ({**ORDERS, "a.js": "fs.writeFileSync(path.join('data', name), text)"}, []),
        ({**ORDERS, "get.sh": "python3 scrape.py > data/orders.csv"}, []),
        (
            {"a.py": "save('data/processed/a')", "data/raw/a.csv": "", "data/processed/a.csv": ""},
            ["data/raw/"],
        ),
    ],
)
def test_data_is_protected_only_where_it_holds_inputs(scratch, files, protected):
    tree = Tree(scratch("shop").write(files).path)
    assert inputs.protected_paths(tree, has_code=True) == protected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "An idea.", ".git/HEAD": ""}, True),
        ({"pyproject.toml": 'dependencies = ["click"]'}, False),
        ({"pyproject.toml": 'dependencies = ["anthropic>=1"]'}, True),
        ({"go.mod": "", "web/package.json": '{"dependencies": {"@ai-sdk/google": "1"}}'}, True),
    ],
)
def test_only_a_project_that_may_call_a_model_is_told_how_to(scratch, files, expected):
    assert detect.may_call_model(Tree(scratch("shop").write(files).path)) == expected
