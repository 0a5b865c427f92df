"""A generated project at three sizes, idle or in the middle of a build day."""

import json
from typing import NamedTuple

from harness import many_files

from support import refunds
from support.day import Day


class Size(NamedTuple):
    files: int
    inputs: int
    tests: int  # half are there already, and half are the plan's
    steps: int
    transcript: int  # bytes


SIZES = {
    "Small": Size(100, 100, 20, 4, 20_000),
    "Usual": Size(5_000, 1_000, 500, 20, 20 * 10**6),
    "Large": Size(50_000, 10_000, 5_000, 200, 200 * 10**6),
}


def source(number):
    return f"src/part{number // 100}/module{number}.py"


def bare(scratch, name, size):
    """Without the kit."""
    folder = scratch.folder(name)
    project = many_files(Day(folder.path, folder.env), "data", size.inputs)
    project.write({source(n): f"def value():\n    return {n}\n" for n in range(size.files)})
    for n in range(size.tests // 20):
        module = source(n)[:-3].replace("/", ".")
        project.write({f"tests/test_module{n}.py": _tests(module, n, 10)})
    settings = "[pytest]\ntestpaths = tests\npythonpath = .\n"
    project.write({"pytest.ini": settings, ".gitignore": "__pycache__/\nout/\n"})
    return project.at_minute(0).commit()


def _tests(module, answer, count):
    cases = (f"\n\ndef test_case_{i}():\n    assert value() == {answer}\n" for i in range(count))
    return f"from {module} import value\n" + "".join(cases)


def transcript(project, size):
    message = {"usage": {"input_tokens": 50_000}, "content": "word " * 400}
    line = json.dumps({"type": "assistant", "message": message}) + "\n"
    with open(f"{project}.jsonl", "w") as file:
        file.writelines(line for _ in range(size.transcript // len(line)))


def plan_a_day(day, size):
    """Up to the card that shows the plan."""
    day.type(f"/step demo 17:00 mode new {refunds.REQUEST}")
    day.approve()
    day.append("PROMPT.md", refunds.ANSWERS).approve()
    steps = (
        f"- [ ] {n}. Report figure {n} ({'must' if n < 3 else 'should'}, 1 min)\n"
        f"  - Tests: tests/test_step{n}.py\n  - Paths: step{n}.py\n"
        for n in range(1, size.steps + 1)
    )
    day.append("PLAN.md", f"\n{''.join(steps)}\nDemo: `python3 demo.py data/0/0.csv`\n")
    day.kit("check")


def start_building(day, size):
    """From that card to step 2, with every step's tests locked and all but the first red."""
    day.approve()
    for n in range(1, size.steps + 1):
        tests = _tests(f"step{n}", n, size.tests // 2 // size.steps)
        day.write({f"tests/test_step{n}.py": tests, f"step{n}.py": "def value():\n    return 0\n"})
    day.approve()
    demo = "import sys\n\nprint(open(sys.argv[1]).read())\n"
    day.write({"step1.py": "def value():\n    return 1\n", "demo.py": demo}).commit().approve()
    day.build({})
