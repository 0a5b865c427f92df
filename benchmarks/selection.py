"""Choosing tests in a generated project of 5,000 source files and 1,000 test files.

The time is for a whole new process, as in a hook, just after an edit: median of five runs.
Target: under 300 ms, warm.
"""

import os
import random

from harness import PYTHON, Contender, megabytes, ms, race, table

from agent_kit.project import Project

SOURCES = 5000
ROUNDS = 5
CHOOSE = """
import gc, os, sys
gc.disable()
launcher = {"__name__": "kit", "__file__": ".claude/hooks/kit.py"}
exec(open(launcher["__file__"]).read(), launcher)
launcher["install_importer"]()
from agent_kit.project import Project
from agent_kit.testing import related
groups = related.rank_tests(Project(os.getcwd()), sys.argv[1:], [])
print(len(related.fit_budget(groups, {}, 20)))
"""


def run(scratch):
    project = scratch.project("large").write(generate_files()).commit()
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
        [[name, ms(case.median), megabytes(case.peak)] for name, case in cases.items()],
    )


def module(number):
    return f"app.part{number // 50}.module{number}"


def path(number):
    return f"src/{module(number).replace('.', '/')}.py"


def generate_files():
    """Return modules of about 4 kB, each importing five earlier ones. Every fifth has tests."""
    generator = random.Random(1)
    files = {"src/app/__init__.py": ""}
    for number in range(SOURCES):
        imported = generator.sample(range(number), min(number, 5))
        files[path(number)] = source_text(number, imported)
        files[f"src/app/part{number // 50}/__init__.py"] = ""
        if number % 5 == 0:
            files[f"tests/test_module{number}.py"] = tests_text(number)
    return files


def source_text(number, imported):
    text = "import json\nimport os\n"
    for other in imported:
        text += f"from {module(other)} import add_tax_{other}_0\n"
    for index in range(20):
        text += f"\n\ndef add_tax_{number}_{index}(x):\n"
        text += "    x = x + len(str(x))\n" * 8
    return text


def tests_text(number):
    text = f"import {module(number)} as m\n"
    for index in range(20):
        text += f"\n\ndef test_{index}():\n"
        text += f"    assert not m.add_tax_{number}_{index}(1)\n" * 8
    return text
