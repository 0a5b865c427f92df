import pytest

from agent_starter.conflict_markers import has_markers, split_sides

MERGE = b"a\n<<<<<<< HEAD\nb\n=======\nc\nd\n>>>>>>> topic\ne\n"
DIFF3 = MERGE.replace(b"=======", b"||||||| base\nold\n=======")
WIDE = b"a\n<<<<<<<<< HEAD\nb\n=========\nc\nd\n>>>>>>>>> topic\ne\n"


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("data", [MERGE, DIFF3, WIDE])
def test_each_style_gives_both_sides_in_the_files_line_endings(data, newline):
    data = data.replace(b"\n", newline)
    assert has_markers(data)
    expected = [side.replace(b"\n", newline) for side in (b"a\nb\ne\n", b"a\nc\nd\ne\n")]
    assert split_sides(data) == expected


@pytest.mark.parametrize("data", [None, b"", b"Title\n=======\n", b"  <<<<<<< HEAD\n", b"<< a\n"])
def test_text_that_only_looks_like_a_marker(data):
    assert not has_markers(data)


@pytest.mark.parametrize(
    "data",
    [
        b"<<<<<<< HEAD\n",
        b">>>>>>> topic\n",
        MERGE.replace(b"b\n", b"Title\n=======\n"),
        MERGE.replace(b"b\n", MERGE),
    ],
)
def test_markers_that_do_not_pair_up_are_not_guessed_at(data):
    assert has_markers(data)
    with pytest.raises(ValueError):
        split_sides(data)
