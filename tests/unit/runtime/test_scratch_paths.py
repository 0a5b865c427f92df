"""Paths into the project are turned to lead to a scratch copy."""

import json

import pytest

from agent_kit.project import Project
from agent_kit.testing.scratch import kinds, node
from agent_kit.testing.scratch.places import Places
from support import posix_only


@pytest.fixture
def shop(scratch):
    return scratch("shop")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("db=sqlite:///ROOT/a.db", "db=sqlite:////copy/a.db"),
        ("cc -IROOT/include ROOT", "cc -I/copy/include /copy"),
        ("ROOT-old /elsewhereROOT", "ROOT-old /elsewhereROOT"),
        ("\0ROOT", "\0ROOT"),
    ],
)
def test_a_file_that_names_the_project(shop, text, expected):
    places = Places(Project(str(shop), str(shop)), "/copy")
    content = places.redirect_content(text.replace("ROOT", str(shop)).encode())
    assert content.decode() == expected.replace("ROOT", str(shop))


@posix_only
def test_a_route_is_not_taken_for_a_path_in_a_project_at_the_top_of_the_disk(shop):
    places = Places(Project(str(shop), str(shop)), "/copy")
    places.note("/usr", "/copy")
    assert places.redirect_content(b"/usr/login /usr /usr/bin") == b"/usr/login /usr /copy/bin"


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("./packages/tax/", "./packages/tax/"),
        ("../cache/ms.zip/ms/", "../../cache/ms.zip/ms/"),
        ("./.yarn/__virtual__/a-1/2/cache/a.zip/", "./.yarn/__virtual__/a-1/3/cache/a.zip/"),
        ("./.yarn/__virtual__/a-1/1/packages/a/", "./.yarn/__virtual__/a-1/1/packages/a/"),
    ],
)
def test_yarn_still_finds_packages_outside_the_project(shop, scratch, location, expected):
    copy = scratch("tmp/copy").write({".pnp.data.json": json.dumps({"packageLocation": location})})
    node.repoint_pnp_file(f"{copy}/.pnp.data.json", f"{shop}/.pnp.data.json", str(shop))
    assert copy.json(".pnp.data.json") == {"packageLocation": expected}


def test_only_settings_and_data_are_sure_to_hold_no_new_code():
    built = ["app", "lib/a.jar", "dist/a.json", "a.tsbuildinfo", "gen/a.py"]
    others = [".env.test", "config.yaml", "local_settings.py", "db.sqlite3"]
    assert [name for name in built + others if kinds.may_be_built(name)] == built
