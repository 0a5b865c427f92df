"""A scratch copy is whole, holds any snapshot, and loads only its own code."""

import json
import os
import shutil
import sys
import tempfile
import time

import pytest

from agent_kit.errors import KitError
from agent_kit.guard.paths import Guarded
from agent_kit.journal import snapshots
from agent_kit.project import Project
from agent_kit.testing import process
from agent_kit.testing.scratch import ScratchCopy, filling, project_suite
from agent_kit.workflow import pruning
from support import TOOLS
from support.folder import Folder

SITE_PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)


class Shop(Folder):
    """A real repository, and copies of it that are made in this process."""

    def project(self):
        return Project(str(self), str(self))

    def guarded(self):
        return Guarded(str(self), {"protected": ["data/"], "allowed": [], "locked": []})

    def snapshot(self):
        return snapshots.current_tree(self.project(), self.guarded())

    def whole(self, built_before=0.0):
        return ScratchCopy.whole(self.project(), self.guarded(), self.snapshot(), built_before)

    def clean(self, commit="HEAD", prepare=None):
        return ScratchCopy.clean(self.project(), self.guarded(), commit, prepare)

    def link(self, links):
        for name, target in links.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).symlink_to(target)
        return self

    def make_venv(self, packages, name=".venv"):
        assert self.run(sys.executable, "-m", "venv", "--without-pip", name).returncode == 0
        return self.write({f"{name}/{SITE_PACKAGES}/{file}": packages[file] for file in packages})


@pytest.fixture
def folder(scratch, monkeypatch):
    """Makes folders, and gives this process their environment."""
    env = scratch("tmp").env
    env["PATH"] = f"/usr/bin:/bin:{TOOLS}/bin"
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch("tmp")))
    return lambda name: Shop(scratch(name).path, env)


@pytest.fixture
def shop(folder):
    return folder("shop").write({"shop.py": "old"})


def output(suite):
    status, text = process.run(suite.command, suite.root, suite.env, 120)
    assert status == 0, text
    return text.strip()


def run(copy, command, folder="."):
    return output(copy.suite(command, folder))


def files(copy):
    tree = Folder(copy.root, {}).tree()
    return {name: content for name, (_, content) in tree.items() if content is not True}


def test_a_whole_copy_has_ignored_files_and_no_caches_or_other_worktrees(shop):
    shop.write({".gitignore": "config.yaml\n.cache/\nlane/\n", "tracked/.cache/a": "1"})
    shop.commit().git("add", "-f", "tracked")
    shop.commit().git("worktree", "add", "-q", "lane")
    shop.write({"config.yaml": "a", "new.py": "", ".cache/b": "", "__pycache__/shop.pyc": ""})
    with shop.whole() as copy:
        expected = {".gitignore", "shop.py", "tracked/.cache/a", "config.yaml", "new.py"}
        assert set(files(copy)) == expected
        assert run(copy, "git status --short --branch") == "## main\n?? new.py"
    assert not os.path.exists(copy.root)


def test_a_move_gives_the_old_files_and_leaves_the_rest_alone(shop):
    shop.write({".gitignore": "_version.py\n", ".gitattributes": "*.bat eol=crlf\n"})
    shop.write({"a.bat": "1\r\n", "same.py": "", "gone/a.py": "", "file": "", "folder/a": ""})
    shop.link({"link": "same.py"}).commit().write({"_version.py": "1"})
    old = shop.snapshot()
    with shop.whole() as copy:
        old_files = files(copy)
    shop.run("rm", "-r", "gone", "file", "folder", "link")
    shop.write({"shop.py": "new", "a.bat": "2\r\n", "_version.py": "2", "added/deep/a.py": ""})
    shop.write({"file/a": "", "folder": ""}).link({"link": "shop.py"})
    with shop.whole() as copy:
        new_files = files(copy)
        unchanged = os.stat(f"{copy.root}/same.py").st_mtime_ns
        start = time.time_ns()
        copy.move_to(old)
        assert files(copy) == old_files and not os.path.exists(f"{copy.root}/added")
        assert os.stat(f"{copy.root}/shop.py").st_mtime_ns >= start
        copy.move_to(shop.snapshot())
        assert files(copy) == new_files and not os.path.exists(f"{copy.root}/gone")
        assert os.stat(f"{copy.root}/same.py").st_mtime_ns == unchanged


@pytest.mark.parametrize("kind", [Shop.whole, Shop.clean])
def test_a_move_takes_back_what_was_written_and_what_a_run_did(shop, kind):
    shop.write({"other.py": "1", "pkg/a.py": "2"}).commit().write({"data/in.csv": "3"})
    tree = shop.snapshot()
    with kind(shop) as copy:
        before = files(copy)
        copy.write("shop.py", "fault")
        run(copy, "echo lost | tee other.py data/in.csv made.txt; rm -r pkg; ln -s data pkg")
        shop.write({"shop.py": "edited meanwhile"})
        copy.move_to(tree)
        assert files(copy) == before


def test_old_code_keeps_an_input_that_has_been_committed_since(shop):
    old = shop.commit().write({"data/in.csv": "1"}).snapshot()
    with shop.commit().whole() as copy:
        copy.move_to(old)
        assert files(copy)["data/in.csv"] == b"1"


def test_nothing_is_written_outside_the_copy(shop):
    shop.commit().write({"node_modules/dep/index.js": "mine"})
    with shop.whole() as copy, pytest.raises(KitError, match="not one of the project's own"):
        copy.write("node_modules/dep/index.js", "lost")


def test_a_large_file_that_changed_cannot_be_had_as_it_was(shop):
    old = shop.commit().write({"dump.bin": "1" * 6_000_000}).snapshot()
    with shop.write({"dump.bin": "2"}).whole() as copy, pytest.raises(KitError) as error:
        copy.move_to(old)
    assert str(error.value).startswith("Could not tell: dump.bin has changed")


def test_newer_build_output_is_left_out_unless_the_snapshot_holds_it(shop):
    shop.write({".gitignore": "build/\napp\nconfig.yaml\n_version.py\n"}).commit()
    os.utime(shop.write({"build/old.o": ""}) / "build/old.o", (1, 1))
    shop.write({"build/new.o": "", "build/a.json": "", "app": "", "config.yaml": ""})
    with shop.write({"_version.py": ""}).whole(built_before=2) as copy:
        kept = {".gitignore", "shop.py", "build/old.o", "config.yaml"}
        assert set(files(copy)) == {*kept, "_version.py"}
        copy.move_to(shop.git("rev-parse", "HEAD"))
        assert set(files(copy)) == kept


def test_over_the_limit_the_largest_ignored_files_go_first(shop, monkeypatch):
    monkeypatch.setattr(filling, "MAX_BYTES", 100_000)
    shop.write({".gitignore": "local/\n", "tracked.bin": "x" * 200_000}).commit()
    with shop.write({"local/dump": "x" * 200_000, "local/config": ""}).whole() as copy:
        assert copy.left_out == ["local/dump"]
        assert set(files(copy)) == {".gitignore", "shop.py", "tracked.bin", "local/config"}
    with pytest.raises(KitError, match=r"^Could not tell: .*new\.bin"):
        shop.write({"new.bin": "x" * 200_000}).whole()
    assert os.listdir(tempfile.gettempdir()) == []


def test_paths_in_settings_lead_to_the_copy_and_those_in_inputs_stay(shop):
    shop.write({".gitignore": "build/\n", "pytest.ini": f"a={shop}/src"}).commit()
    shop.write({"build/Makefile": f"cc -I{shop}/inc", "data/paths.json": str(shop)})
    with shop.whole() as copy:
        assert files(copy)["pytest.ini"].decode() == f"a={copy.root}/src"
        assert files(copy)["build/Makefile"].decode() == f"cc -I{copy.root}/inc"
        assert files(copy)["data/paths.json"].decode() == str(shop)


def test_a_submodule_is_in_both_kinds_of_copy_and_moves_too(shop, folder):
    library = folder("library").write({"lib.py": "1"}).commit()
    shop.commit().git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    old = shop.commit().snapshot()
    shop.write({"lib/lib.py": "2"})
    with shop.whole() as copy:
        assert run(copy, "cat lib/lib.py; git -C lib tag made") == "2"
        for tree, content in ((old, "1"), (shop.snapshot(), "2"), ("HEAD", "1")):
            copy.move_to(tree)
            assert run(copy, "cat lib/lib.py") == content
    with shop.clean() as copy:
        assert run(copy, "cat lib/lib.py; git status --short; git -C lib tag made") == "1"
    assert shop.git("-C", "lib", "tag") == ""


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone(shop, folder, option):
    shop.commit().write({"shop.py": "new"}).commit("v2")
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = folder("clone")
    clone.git("clone", "-q", option, f"file://{shop}", ".")
    clone.git("gc", "-q", "--prune=now")
    for kind in (Shop.whole, Shop.clean):
        with kind(clone) as copy:
            command = "git status --short; git remote; git describe --tags; cat shop.py"
            assert run(copy, command) == "v2\nnew"


def test_a_checkout_has_the_real_repositorys_filters(shop):
    shop.git("init", "-qb", "main")
    shop.git("config", "filter.secret.clean", "tr a-z b-za")
    shop.git("config", "filter.secret.smudge", "tr b-za a-z")
    old = shop.write({".gitattributes": "shop.py filter=secret"}).commit().snapshot()
    with shop.write({"shop.py": "new"}).whole() as whole, shop.clean() as clean:
        whole.move_to(old)
        assert files(whole)["shop.py"] == files(clean)["shop.py"] == b"old"


def test_a_clean_copy_is_prepared_before_anything_is_added(shop):
    shop.write({".gitignore": ".env\n_version.py\nconfig.yaml\n"}).commit()
    shop.write({".env": "", "_version.py": "", "config.yaml": "", "data/a": "", "new.py": ""})
    seen = []
    with shop.clean(prepare=lambda root: seen.extend(os.listdir(root))) as copy:
        assert set(seen) == {".git", ".gitignore", "shop.py"}
        assert set(files(copy)) == {".gitignore", "shop.py", ".env", "_version.py", "data/a"}


def test_a_clean_copy_of_a_snapshot(shop, folder):
    library = folder("library").write({"lib.py": "1", "gone.py": ""}).commit()
    shop.write({".gitignore": "_version.py\nconfig.yaml\n"}).commit()
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    old = shop.commit().snapshot()
    (shop / "lib/gone.py").unlink()
    work = {"new.py": b"1", "_version.py": b"2", "lib/lib.py": b"3", "dump": b"4" * 6_000_000}
    with shop.write({**work, "config.yaml": ""}).clean(shop.snapshot()) as copy:
        assert files(copy).items() >= work.items()
        assert set(files(copy)) == {".gitignore", ".gitmodules", "shop.py", *work}
        copy.move_to(old)
        assert run(copy, "cat lib/*.py; ls . lib").split() == [
            *("1.:", "lib", "shop.py"),
            *("lib:", "gone.py", "lib.py"),
        ]


FINDER = """import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "tax":
            return importlib.util.spec_from_file_location(name, "ROOT/code/tax/__init__.py")
sys.meta_path.insert(0, Finder)
"""
EDITABLE_INSTALLS = {
    "path": {"tax.pth": "ROOT/code\n"},
    "finder": {"tax.pth": "import tax_finder\n", "tax_finder.py": FINDER},
    "link": {},
}


@pytest.mark.parametrize("layout", EDITABLE_INSTALLS)
def test_an_editable_install_leads_to_the_copy(shop, layout):
    shop.write({".gitignore": ".venv/\n", "code/tax/__init__.py": "", "code/tax/rate.py": "X = 1"})
    packages = {
        name: text.replace("ROOT", str(shop)) for name, text in EDITABLE_INSTALLS[layout].items()
    }
    shop.commit().make_venv({**packages, "dependency.py": ""})
    if layout == "link":
        shop.link({f".venv/{SITE_PACKAGES}/tax": shop / "code/tax"})
    old = shop.snapshot()
    shop.write({"code/tax/rate.py": "X = 2", "code/tax/added.py": ""})
    code = "import dependency, tax.rate; print(tax.rate.X)"
    with shop.whole() as copy:
        copy.move_to(old)
        assert run(copy, f"python -c '{code}'; python -I -c '{code}'") == "1\n1"
        assert "ModuleNotFoundError" in run(copy, "! python -c 'import tax.added'")
        assert copy.leaks() == []


def test_the_projects_sitecustomize_runs_and_what_is_loaded_by_path_is_a_leak(shop, monkeypatch):
    shop.write({"hooks/sitecustomize.py": "print('mine')", "real.py": "", "code/tax.py": ""})
    script = f"""import importlib.util, sys
sys.path.append("{shop}/code")
import tax
print(tax.__file__)
sys.modules["a"] = importlib.util.module_from_spec(
    importlib.util.spec_from_file_location("a", "{shop}/real.py"))
"""
    monkeypatch.setenv("PYTHONPATH", f"{shop}/hooks")
    with shop.write({"script.py": script}).commit().whole() as copy:
        assert run(copy, "python3 script.py") == f"mine\n{copy.root}/code/tax.py"
        assert copy.leaks() == ["real.py"]


def test_a_plain_install_of_the_project_is_a_leak(shop):
    origin = json.dumps({"url": f"file://{shop}", "dir_info": {}})
    details = {"tax-1.dist-info/direct_url.json": origin, "tax-1.dist-info/RECORD": "tax.py,,"}
    with shop.commit().make_venv({"tax.py": "", **details}).whole() as copy:
        run(copy, "python -c 'import tax'")
        assert copy.leaks() == [f".venv/{SITE_PACKAGES}/tax.py"]


@pytest.mark.parametrize("kind", [Shop.whole, Shop.clean])
def test_what_a_run_installs_stays_in_the_copy(shop, kind):
    shop.write({".gitignore": ".tox/\nnode_modules/\nvendor/\n", "web/package.json": "{}"}).commit()
    shop.make_venv({"dependency.py": ""}, ".tox/py")
    shop.write({"web/node_modules/dep/a.js": "", "vendor/bundle/ruby/3/gems/rake/a.rb": ""})
    shop.write({"vendor/autoload.php": "", "web/node_modules/.cache/a": ""})
    shop.write({"web/node_modules/.prisma/client/a.js": ""})
    before = shop.tree()
    code = "import dependency, site; print(site.getsitepackages()[0])"
    with kind(shop) as copy:
        run(copy, "cat web/node_modules/dep/a.js vendor/bundle/ruby/3/gems/rake/a.rb vendor/*.php")
        run(copy, f"touch $(.tox/py/bin/python -c '{code}')/new.py web/node_modules/new")
        run(copy, "cd web/node_modules; mkdir .cache && echo new > .prisma/client/a.js")
        assert run(copy, "touch vendor/bundle/ruby/3/gems/new; git status --short") == ""
    assert shop.tree() == before


def test_poetry_is_told_of_the_environment_that_it_keeps_elsewhere(shop, folder, monkeypatch):
    shop.write({"api/poetry.lock": "", "api/src/tax.py": "X = 1"}).commit()
    tools = folder("tools").make_venv({"tax.pth": f"{shop}/api/src"}, "api-hash")
    answer = f'[ "$PWD" = {shop}/api ] && echo {tools}/api-hash'
    script = f'#!/bin/sh\n[ $1 = run ] && shift && exec "$VIRTUAL_ENV/bin/$@"\n{answer}\n'
    (tools.write({"poetry": script}) / "poetry").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    with shop.write({"api/src/tax.py": "X = 2"}).clean() as copy:
        assert run(copy, "poetry run python -c 'import tax; print(tax.X)'", "api") == "1"


def test_a_worktree_runs_its_own_code_with_the_main_checkouts_environment(shop):
    shop.write({".gitignore": ".venv/\nlane/\n", "code/tax.py": "X = 1"}).commit()
    shop.make_venv({"tax.pth": f"{shop}/code"}).git("worktree", "add", "-q", "lane")
    shop.write({"lane/code/tax.py": "X = 2"})
    lane = Project(f"{shop}/lane", str(shop))
    command = ".venv/bin/python -I -c 'import tax; print(tax.X)'"
    assert output(project_suite(lane, command)) == "2"
    assert output(project_suite(shop.project(), command)) == "1"
    guarded = Guarded(lane.root, shop.guarded().scope)
    with ScratchCopy.whole(lane, guarded, snapshots.current_tree(lane, guarded)) as copy:
        assert run(copy, command) == "2"


@pytest.mark.parametrize("kind", [Shop.whole, Shop.clean])
def test_every_route_to_a_workspace_package_leads_to_the_copy(shop, kind):
    shop.write({".gitignore": "node_modules/\n", "tax/index.js": "module.exports = 'old'"})
    shop.write({"app/package.json": "{}"}).commit()
    store = "node_modules/.pnpm"
    shop.write(
        {
            f"{store}/plugin@1/node_modules/plugin/package.json": '{"peerDependencies":{"tax":""}}',
            f"{store}/plugin@1/node_modules/plugin/index.js": "module.exports = require('tax')",
            f"{store}/tax@file+tax/node_modules/tax/index.js": "module.exports = 'installed'",
            "tax/package.json": "{}",
            "node_modules/loader/index.js": "module.exports = require('@shop/tax')",
            "node_modules/.bin/where": f"echo {shop}/tax",
        }
    ).commit()
    shop.link(
        {
            "node_modules/@shop/tax": "../../tax",
            f"{store}/plugin@1/node_modules/tax": "../../../../tax",
            "app/node_modules/plugin": f"../../{store}/plugin@1/node_modules/plugin",
            "app/node_modules/injected": f"../../{store}/tax@file+tax/node_modules/tax",
        }
    )
    with kind(shop) as copy:
        copy.write("tax/index.js", "module.exports = 'copy'")
        for name in ("@shop/tax", "plugin", "injected"):  # a test runner may resolve by itself
            assert run(copy, f"NODE_OPTIONS= node -p \"require('{name}')\"", "app") == "copy"
        assert run(copy, "node -p \"require('loader')\"", "app") == "copy"
        assert run(copy, "sh node_modules/.bin/where") == f"{copy.root}/tax"


def test_a_loader_in_its_own_thread_still_works_in_a_copy_of_a_workspace(shop):
    shop.write(
        {
            ".gitignore": "node_modules/\n",
            "tax/index.js": "module.exports = 'old'",
            "loader.mjs": "import 'path';\nexport const load = (url, how, next) => next(url, how);",
            "register.mjs": "(await import('module')).register('./loader.mjs', import.meta.url);",
            "main.mjs": "import tax from 'tax';\nconsole.log(tax);",
        }
    ).commit()
    shop.link({"node_modules/tax": "../tax"})
    with shop.whole() as copy:
        copy.write("tax/index.js", "module.exports = 'copy'")
        # The system's Node may be too old to have the hooks that a copy uses.
        assert run(copy, f"{TOOLS}/bin/node --import ./register.mjs main.mjs") == "copy"


def test_cargo_never_takes_an_earlier_copys_build_for_this_ones(shop):
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    main = 'fn main() { println!("old"); }'
    shop.write({".gitignore": "target/\n", "Cargo.toml": manifest, "src/main.rs": main})
    old = shop.commit().snapshot()
    shop.replace("src/main.rs", "old", "new")
    command = "cargo build -q --offline && target/debug/shop"
    with shop.whole() as copy:
        copy.move_to(old)
        assert run(copy, command) == "old"
    with shop.whole() as copy:
        assert (
            run(copy, f"test -d target/debug && ! test -e target/debug/shop && {command}") == "new"
        )
    pruning.prune_unless_in_use(shop.project())
    assert not (shop / "target").exists() and not (shop / ".git/agent-starter/scratch").exists()


def test_what_a_killed_process_left_is_cleared(shop):
    with shop.commit().whole() as copy:
        left = shutil.move(os.path.dirname(os.path.dirname(copy.root)), f"{shop}.left")
    shutil.move(left, os.path.dirname(os.path.dirname(copy.root)))
    pruning.prune_unless_in_use(shop.project())
    assert os.listdir(tempfile.gettempdir()) == []
