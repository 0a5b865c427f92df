"""Nothing that runs in a scratch copy reaches the person's files, and snapshots stay private."""

import os

import pytest

from support.day import Day

PRIVATE_OBJECTS = ".git/agent-starter/journal/objects"
LARGE = "x" * 6_000_000
PASSES = {"test_new.py": "import shop\ndef test_new():\n    assert shop.X == 2\n"}


@pytest.fixture
def shop(project):
    project.write({"shop.py": "X = 1\n", "test_shop.py": "def test_a():\n    assert 1\n"}).commit()
    return Day(project.path, project.env).at_minute(0)


def run_in_copy(shop, command):
    """Have the kit run a command in a copy, as the demo."""
    shop.write({".claude/kit/workflows/show.md": "## Show\n\n- gates: demo-runs\n\nShow it.\n"})
    shop.write({"PLAN.md": f"Demo: `{command}`\n"}).type("/show")
    return shop.kit("check")


def test_inputs_settings_and_the_targets_of_links_are_copies(shop, scratch):
    outside = scratch("outside").write({"set/a.csv": "1", "one.txt": "2", "raw/b.csv": "3"})
    shop.write({".gitignore": ".env\nlocal/\n", "local/c.txt": "4", ".env": f"DB={shop}/local"})
    links = {
        "absolute": shop / "shop.py",
        "ignored": shop / "local",
        "relative": "../outside/one.txt",
        "raw": outside / "raw",
        "dangling": outside / "new.txt",
    }
    for name, target in links.items():
        (shop / name).symlink_to(target)
    (outside / "raw/again").symlink_to(outside / "raw")
    shop.policy(protected=["data/", "sets/"]).commit().write({"data/new/in.csv": "5"})
    (shop / "sets").symlink_to(outside / "set")
    shop.env["SHOP_DB"] = f"sqlite:///{shop}/local/c.txt"
    before = {**shop.tree(), **outside.tree()}
    files = "sets/a.csv relative raw/again/b.csv ignored/c.txt data/new/in.csv"
    others = f"absolute dangling {shop}/test_shop.py $DB/c.txt ${{SHOP_DB#sqlite:///}} .env"
    command = f'. ./.env; test "$(cat {files})" = 12345 && echo lost | tee {files} {others}'
    assert "finished" in run_in_copy(shop, command)
    after = {**shop.tree(), **outside.tree()}
    assert {name for name in before if before[name][1] != after[name][1]} <= {"PLAN.md"}
    assert not (outside / "new.txt").exists()


def test_git_in_a_copy_does_not_reach_the_real_repository(shop):
    run_in_copy(shop, "git push origin HEAD:refs/heads/pushed; git tag made; echo done")
    assert shop.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_workspace_package_and_an_editable_install_lead_to_the_copy(shop):
    files = {"packages/a/index.js": "1", "python/tax/__init__.py": ""}
    shop.write({**files, ".gitignore": "node_modules\nenv\n"}).commit()
    shop.write({"node_modules/dep/index.js": "2", "node_modules/@shop/.keep": ""})
    (shop / "node_modules/@shop/a").symlink_to("../../packages/a")
    shop.run("python3", "-m", "venv", "--without-pip", "env")
    (packages,) = (shop / "env").glob("lib/*/site-packages")
    (packages / "a.pth").write_text(f"{shop}/python\n")
    python = """env/bin/python -c 'import tax; open(tax.__file__, "w").write("lost")'"""
    run_in_copy(shop, f"{python} && cat node_modules/dep/index.js | tee node_modules/@shop/a/*.js")
    assert {name: shop.read(name) for name in files} == files


def test_past_the_size_limit_the_kit_could_not_tell(shop):
    shop.type("/fix it")
    with open(shop.write({"data/huge.bin": ""}) / "data/huge.bin", "wb") as file:
        file.truncate(2_000_000_001)
    said = shop.write({"shop.py": "X = 2\n", **PASSES}).fails()
    assert "Could not tell" in said and "data/huge.bin" in said and "in the real tree" in said


def test_a_large_file_is_stored_nowhere_and_is_whole_in_a_copy(shop):
    test = "import os\ndef test_a():\n    assert os.path.getsize('dump.bin') == 6_000_000\n"
    shop.write({"test_shop.py": test, "dump.bin": os.urandom(3_000_000).hex(), ".env": "A=1"})
    objects = shop.git("count-objects", "-v")
    shop.type("/refactor it")
    stored = [path.stat().st_size for path in (shop / PRIVATE_OBJECTS).rglob("*")]
    assert max(stored) < 100_000 and shop.git("count-objects", "-v") == objects
    shop.kit("test")  # no copy can show how the tests stood with the file as it is now
    said = shop.write({"dump.bin": LARGE}).kit("check")
    assert "Changed: dump.bin" in said and "The same 1 tests" in said


def test_snapshots_outlast_the_users_gc_and_go_once_the_report_is_shown(shop):
    shop.write({"shop.py": "X = 1  # staged\n", "pkg/new.py": ""}).git("add", "-A")
    shop.git("write-tree")
    shop.type("/fix it")
    shop.write({"shop.py": "X = 2\n", **PASSES}).git("reset", "-q")
    shop.git("gc", "-q", "--prune=now")
    shop.fire("SessionStart", source="startup")
    assert "fails on the old code and passes" in shop.kit("check")
    assert "fails on the old code" in shop.stop().shown
    assert not (shop / PRIVATE_OBJECTS).exists()


def test_a_session_removes_the_snapshots_that_no_workflow_needs(shop):
    assert "diff to review" in shop.write({"shop.py": "X = 2\n"}).review()
    assert (shop / PRIVATE_OBJECTS).exists()
    shop.fire("SessionStart", source="startup")
    assert not (shop / PRIVATE_OBJECTS).exists()


def test_a_project_in_a_subfolder_keeps_its_neighbours_safe(scratch):
    top = scratch("mono").write({"other/a.txt": "mine", "shop/README.md": "# Shop\n"})
    (top / "shop/neighbour").symlink_to(top / "other")
    top.commit()
    shop = Day(top / "shop", top.env).at_minute(0)
    shop.cli("init")
    test = "import os\ndef test_a():\n    assert os.path.getsize('dump.bin') == 6_000_000\n"
    shop.write({"shop.py": "X = 1\n", "test_shop.py": test}).commit().write({"dump.bin": LARGE})
    shop.type("/refactor it")
    assert "The same 1 tests" in shop.append("shop.py", "Y = 2\n").kit("check")
    run_in_copy(shop, "grep mine neighbour/a.txt && echo lost > neighbour/a.txt")
    assert top.read("other/a.txt") == "mine"


def test_an_injected_fault_empties_no_input(shop):
    code = "def load(mode='r'):\n    return open('data/in.csv', mode).read()\n"
    shop.write({"shop.py": code}).commit().write({"data/in.csv": "1\n"}).type("/harden")
    shop.kit("note", "fault", "shop.py", "mode='r'", "mode='w+'")
    shop.write({"test_new.py": "import shop\ndef test_new():\n    assert shop.load()\n"})
    assert "now catches it" in shop.kit("check") and shop.read("data/in.csv") == "1\n"


def test_the_run_before_an_edit_writes_through_no_link(shop):
    (shop / "output").symlink_to(shop / "out.txt")
    test = "import shop\ndef test_a():\n    assert shop.X == 1\n    open('output', 'w')\n"
    shop.write({"out.txt": "mine", "test_shop.py": test}).commit()
    assert "test_a" in shop.edit({"shop.py": "X = 2\n"}).told and shop.read("out.txt") == "mine"
