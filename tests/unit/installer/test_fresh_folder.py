"""Which folders count as having code."""

import pytest

from agent_starter.plan import fresh_folder


@pytest.mark.parametrize(
    ("path", "text", "is_code"),
    [
        ("data/orders.csv", "", False),
        ("data/dump.sql", "", False),
        ("brief.docx", "", False),
        ("README", "# Shop", False),
        (".claude/hooks/kit.py", "", False),
        ("app.py", "", True),
        ("a/b/Main.JAVA", "", True),
        ("package.json", "", True),
        ("bin/run", "#!/bin/sh", True),
        ("other/.git/HEAD", "", True),
    ],
)
def test_code_is_told_from_data_and_documents(tmp_path, path, text, is_code):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(text)
    assert fresh_folder.has_code(tmp_path) == is_code
