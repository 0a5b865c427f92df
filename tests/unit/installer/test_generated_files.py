"""The template's generated files match their sources."""

import pytest

import build_template
from agent_starter import bundle

GENERATED = build_template.generated()


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_a_generated_file_is_fresh(path):
    is_fresh = path.read_bytes() == GENERATED[path]
    assert is_fresh, "Run: python scripts/build_template.py"


def test_the_bundle_gives_back_every_file_whatever_its_line_endings():
    files = build_template.runtime_files()
    packed = bundle.pack(files)
    assert bundle.unpack(packed) == files
    assert bundle.unpack(packed.replace(b"\n", b"\r\n")) == files


def test_the_checksum_tells_an_edited_bundle_from_a_built_one():
    packed = bundle.pack({"a.py": b"x = 1\n"})
    assert bundle.is_unedited(packed)
    assert bundle.is_unedited(packed.replace(b"\n", b"\r\n"))
    assert not bundle.is_unedited(packed.replace(b"x = 1", b"x = 2"))
    assert not bundle.is_unedited(b"")


def test_a_file_that_would_pass_for_two_is_refused():
    with pytest.raises(ValueError, match=r"a\.md"):
        bundle.pack({"a.md": b"one\n==> b.py <==\n"})


def test_a_bundle_that_is_cut_short_is_told_from_an_edited_one():
    packed = bundle.pack({"a.py": b"x = 1\n", "b.py": b"y = (2)\n"})
    assert not bundle.is_cut_short(packed.replace(b"y = (2)", b"y = 3"))
    assert bundle.is_cut_short(packed[:-2])
    assert bundle.is_cut_short(packed.partition(b"==> b.py")[0])
