"""The kit in the real Gemini CLI, with a scripted model."""

import shutil

from support.scripted_gemini import function, run

TEST = "from shop import total\n\n\ndef test_three():\n    assert total([1, 1, 1]) == 3\n"
KIT = "python3 .claude/hooks/kit.py"


def shell(command, **more):
    return function("run_shell_command", command=command, **more)


def test_the_guard_memory_test_feedback_and_a_feature_with_its_review(project):
    project.write({"shop.py": "def total(prices):\n    return sum(prices[:2])\n"})
    project.append("NOTES.md", "\n- Prices are in pence.\n").cli("init", "--agent", "gemini")
    # A project's own agent is loaded only once a person has accepted it.
    shutil.copytree(project.commit() / ".gemini/agents", project / "../home/.gemini/agents")
    edit = {"old_string": "[:2]", "new_string": "", "instruction": "Sum them all"}
    turns = [
        shell("rm orders.csv", dir_path="data"),
        shell(f"{KIT} note criterion 'it sums three' test_shop.py::test_three && {KIT} check"),
        function("write_file", file_path="test_shop.py", content=TEST),
        function("replace", file_path="shop.py", **edit),
        function("invoke_agent", agent_name="reviewer", prompt="Review it."),
        function("read_file", file_path="shop.py"),
        function("complete_task", result="VERDICT: pass"),
        shell(f"{KIT} check"),
    ]
    sent, shown = run(project, "/feature sum any number of prices", turns)
    assert (project / "data/orders.csv").exists() and "is protected" in sent
    assert "Working agreement" in sent and "Prices are in pence" in sent
    assert "Now passing" in sent and ".diff" in sent
    assert "Feature: finished" in shown and "The reviewer passed" in shown
