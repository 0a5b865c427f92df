from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, snapshot
from agent_kit.journal.snapshot import CONTENT, SIZE
from agent_kit.project import Project

SETTINGS = ".claude/settings.json"
SMALL = "data/orders.csv"
LARGE = "data/draft.csv"


def test_the_budget_goes_to_the_kit_and_then_to_small_files(tmp_path, monkeypatch):
    for name, text in {SETTINGS: "{}" * 50, SMALL: "id\n1\n", LARGE: "uncommitted\n"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    guarded = Guarded(str(tmp_path), {"protected": ["data/"], "allowed": [], "locked": []})
    project = Project(str(tmp_path), str(tmp_path))
    monkeypatch.setattr(snapshot, "COPY_SECONDS", 0)
    records = snapshot.take(project, guarded, {})
    assert records[SETTINGS][CONTENT] and not records[SMALL][CONTENT]

    monkeypatch.setattr(snapshot, "COPY_SECONDS", 60)
    monkeypatch.setattr(copies, "MAX_TOTAL", records[SETTINGS][SIZE] + 8)
    later = snapshot.take(project, guarded, records)
    assert later[SMALL][CONTENT] and not later[LARGE][CONTENT]
    assert all(snapshot.is_same(records[name], later[name]) for name in records)


def test_a_record_equals_its_form_in_json():
    assert snapshot.is_same((0o100644, 5, 1, 2, ""), [0o100644, 5, 1, 3, ""])
    assert not snapshot.is_same((0o100644, 5, 1, 2, "a"), [0o100644, 5, 1, 2, "b"])
