"""A discard and its undoing, through the real client."""

import json

from support.script import Script


def test_the_person_is_told_of_a_discard_and_undo_takes_back_only_that_turn(project):
    project.policy(test_scope="off").write({"app.md": "one = 1\n"}).commit()
    project.write({"app.md": "mine = 1\r\n", "draft/idea.md": "mine"})
    script = Script(project)
    script.typed("Add a page.", script.write({"good.md": "good = 1\n"}))
    script.typed(
        "Tidy up.",
        script.write({"tidy.md": "tidy = 1\n"}),
        script.bash("git restore . && rm -r draft && false"),
    )
    log = script.play()
    notice = "That discarded work which the agent did not write: app.md, draft/idea.md."
    assert log.saw(notice) and f"agent-starter: {notice}" in json.dumps(log.events)

    assert '"Tidy up."' in project.cli("undo")
    assert project.read("app.md") == "mine = 1\r\n" and project.read("draft/idea.md") == "mine"
    assert (project / "good.md").exists() and not (project / "tidy.md").exists()
