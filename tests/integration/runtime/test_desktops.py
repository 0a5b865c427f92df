"""What a Mac or a desktop does beside the agent is not the agent's doing."""

from unicodedata import normalize

import pytest

LEFT_ABOUT = ["~$orders.xlsx", "Thumbs.db", "desktop.ini", "._orders.csv", ".~lock.orders.csv#"]


def test_a_desktops_files_are_not_blamed_on_the_agent_nor_removed(project):
    files = {f"data/{name}": "x" for name in LEFT_ABOUT}
    reply = project.bash("touch made.txt", during=lambda: project.write(files))
    assert "data/" not in reply.told + reply.shown
    project.run("python3", ".claude/hooks/kit.py", "restore")
    project.kit("undo")
    assert all((project / name).exists() for name in files) and not (project / "made.txt").exists()


@pytest.mark.parametrize(("in_policy", "on_disk"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_matches_in_either_form(project, in_policy, on_disk):
    file = normalize(on_disk, "données/été.csv")
    project.policy(protected=[normalize(in_policy, "données/")])
    project.write({file: "1\n"}).commit()
    assert project.offer_write(file).verdict == project.offer(f"rm {file}").verdict == "deny"
    project.write({"spoil.py": f"open({file!r}, 'w')"})
    assert "restore" in project.bash("python3 spoil.py").told
