import pytest

from agent_kit.guard.paths import KIT, TEAM, Guarded, stem


def guard(root, protected=("data/",), allowed=(), locked=()):
    scope = {"protected": list(protected), "allowed": list(allowed), "locked": list(locked)}
    return Guarded(str(root), scope)


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("data/a.csv", "protected"),
        ("data/tmp/a.csv", ""),
        ("data/__pycache__/a.pyc", ""),
        ("DATA/orders.csv", ""),
        ("data/tmp/test_a.py", "locked"),
        (".claude/hooks/kit.py", "kit"),
        (".claude/kit/packs/commands.json", "team"),
    ],
)
def test_the_kind_of_a_path(tmp_path, path, kind):
    guarded = guard(tmp_path, allowed=["data/tmp", ".claude"], locked=["data/tmp/test_a.py"])
    assert guarded.kind(path) == kind


def test_an_entry_may_be_absolute_and_is_named_as_written(tmp_path):
    entry = f"{tmp_path}\\golden"
    assert guard(tmp_path, [entry]).rule("golden/a").entry == entry


def test_files_lists_only_what_is_guarded(tmp_path):
    for name in ("data/a", "data/tmp/b", "src/c.snap", "src/d.py", "node_modules/e.snap"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    guarded = guard(tmp_path, ["data/", "**/*.snap"], allowed=["data/tmp"])
    assert {name for name, _ in guarded.files()} == {"data", "data/a", "src/c.snap"}
    assert {name for name, _ in guarded.files("src")} == {"src/c.snap"}


def test_a_stem_ends_before_the_first_wildcard():
    assert [stem(pattern) for pattern in ("./a/b/", "a/*/c", "**/c")] == ["a/b", "a", ""]


@pytest.mark.parametrize("path", [*KIT, *TEAM])
def test_the_kits_own_paths_are_guarded_on_a_disk_that_ignores_case(tmp_path, path):
    (tmp_path / ".CLAUDE").mkdir()  # how such a disk looks
    assert guard(tmp_path).kind(path.upper()) in ("kit", "team")
