import json
import shutil

import pytest

SHOP = "def total(prices):\n    return sum(prices)\n"
WRONG = SHOP.replace("sum(prices)", "sum(prices) + 1")
TEST = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
RED = "import shop\n\n\ndef test_tax():\n    assert shop.tax(10) == 2\n"


@pytest.fixture
def shop(project):
    project.policy(test_command="python3 -m pytest")
    return project.write({"shop.py": SHOP, "test_shop.py": TEST}).commit()


def run_all(project, root=""):
    code = (
        "import json, os, sys; sys.path.insert(0, '.claude/hooks')\n"
        "from agent_kit.project import Project\n"
        "from agent_kit.run_tests.whole import run_all\n"
        "print(json.dumps(run_all(Project(os.getcwd()), sys.argv[1]).results))"
    )
    done = project.run("python3", "-c", code, root)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_run_all_judges_a_copy_and_not_the_project(shop, tmp_path):
    shop.write({"test_tax.py": RED}).kit("lock", "test_tax.py")
    copy = shutil.copytree(shop.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    (copy / "conftest.py").write_text("collect_ignore = ['test_tax.py']\n")
    shop.write({"shop.py": WRONG})
    results = run_all(shop, copy)
    assert results["test_shop.py::test_total"][:2] == ["passed", "test_shop.py"]
    assert results["test_tax.py::test_tax"][:3] == [
        "failed",
        "test_tax.py",
        "It is locked, and did not run.",
    ]
    assert "assert 4 == 3" in run_all(shop)["test_shop.py::test_total"][2]
