"""Choosing tests in a generated project of 5,000 source files and 1,000 test files.

The time is for a whole new process, as in a hook, just after an edit: median of five runs.
Target: under 300 ms, warm.
"""

import os
import random

from harness import PYTHON, Contender, megabytes, ms, race, table

from agent_kit.project import Project

SOURCES, ROUNDS = 5000, 5
CHOOSE = """
import gc, os, sys
gc.disable()
sys.path.append(".claude/hooks")
from agent_kit.project import Project
from agent_kit.testing import related
groups = related.rank_tests(Project(os.getcwd()), sys.argv[1:], [])
print(len(related.fit_budget(groups, {}, 20)))
"""


def run(scratch):
    project = scratch.project("large").write(generated()).commit()
    cache = os.path.join(Project(str(project), str(project)).state, "imports.json")

    def choose(numbers, cold=False):
        files = [path(number) for number in numbers]

        def edit():
            for file in files:
                project.append(file, "edited = True\n")
            if cold and os.path.exists(cache):
                os.remove(cache)

        argv = [PYTHON, "-I", "-S", "-c", CHOOSE, *files]
        return Contender(project, argv, prepare=edit, check=lambda output: int(output) > 0)

    cases = {
        "cold: nothing remembered": choose([0], cold=True),
        "warm: a module that few import": choose([SOURCES - 5]),
        "warm: a module that nearly all reach": choose([0]),
        "warm: 20 modules": choose(range(0, SOURCES, SOURCES // 20)),
    }
    race(cases.values(), ROUNDS)
    table(
        ["Edit", "Time", "Peak"],
        [[name, ms(c.median), megabytes(c.peak)] for name, c in cases.items()],
    )


def module(number):
    return f"app.part{number // 50}.module{number}"


def path(number):
    return f"src/{module(number).replace('.', '/')}.py"


def generated():
    """Modules of about 4 kB, each importing five earlier ones. Every fifth has a test file."""
    pick, files = random.Random(1), {"src/app/__init__.py": ""}
    for n in range(SOURCES):
        used = pick.sample(range(n), min(n, 5))
        head = "import json\nimport os\n" + "".join(
            f"from {module(u)} import add_tax_{u}_0\n" for u in used
        )
        body = "".join(
            f"\n\ndef add_tax_{n}_{i}(x):\n" + "    x = x + len(str(x))\n" * 8 for i in range(20)
        )
        files[path(n)] = head + body
        files[f"src/app/part{n // 50}/__init__.py"] = ""
        if n % 5 == 0:
            tests = (
                f"\n\ndef test_{i}():\n" + f"    assert not m.add_tax_{n}_{i}(1)\n" * 8
                for i in range(20)
            )
            files[f"tests/test_module{n}.py"] = f"import {module(n)} as m\n" + "".join(tests)
    return files
