"""Seeded faults in two real projects: of those that the whole suite catches, the share that the
related tests catch, and the mean share of the suite's time that they take. Target: 95%.

Both suites fit the real budget, so the smaller budgets show how a slower suite fares. "Unranked"
spends the same budget on the quickest files. The suite runs once for each fault, and a selection
catches it if one of its files failed. Faults that hang the suite are left out.
"""

import ast
import random
import statistics
import tarfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import repeat
from typing import NamedTuple

from harness import succeeded, table

from agent_kit.project import Project
from agent_kit.testing import related, test_files
from agent_kit.testing.results import WHOLE
from agent_kit.testing.selection import QUICK_SECONDS
from agent_kit.testing.suite import Suite

PROJECTS = {"jinja2==3.1.6": "src/jinja2", "sqlparse==0.5.3": "sqlparse"}
NEEDS = ("pytest==8.4.2", "markupsafe", "trio", "pip", "flit_core<4", "hatchling")
FAULTS_PER_PROJECT = 40  # that the whole suite catches
SEED = 1
PAIRS = [
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
]
OPPOSITE = dict(PAIRS) | {other: one for one, other in PAIRS}


class Fault(NamedTuple):
    file: str
    site: int  # its index in the file's `mutation_sites`


class Measurements(NamedTuple):
    file_seconds: dict[str, float]  # what each test file takes
    failing_files: dict[Fault, set[str]]  # for each fault that the suite catches


def run(scratch):
    tools = scratch.peers(*NEEDS)
    folders = [unpack(scratch, tools, requirement) for requirement in PROJECTS]
    with ProcessPoolExecutor() as pool:
        measured = list(pool.map(measure, folders, PROJECTS.values(), repeat(tools)))
    rows = []
    for folder, measurements in zip(folders, measured, strict=True):
        rows += score(folder, measurements)
    table(["Project", "Budget", "Caught", "Suite time", "Unranked: caught", "Suite time"], rows)


def unpack(scratch, tools, requirement):
    name = requirement.replace("==", "-")
    options = ["--quiet", "--no-deps", "--no-binary", ":all:", "--no-build-isolation"]
    scratch.fetch(tools / "pip", "download", *options, requirement)
    with tarfile.open(scratch.path / f"{name}.tar.gz") as archive:
        archive.extractall(scratch.path, filter="data")
    return scratch.folder(name).write({".gitignore": "__pycache__/\n.pytest_cache/\n"}).commit()


def mutate(node):
    """Put one fault into a node. Return False if it is of no kind that takes one."""
    if isinstance(node, ast.Compare) and type(node.ops[0]) in OPPOSITE:
        node.ops[0] = OPPOSITE[type(node.ops[0])]()
    elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in OPPOSITE:
        node.op = OPPOSITE[type(node.op)]()
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        node.value = not node.value
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        node.value += 1
    elif isinstance(node, ast.If | ast.IfExp):
        node.test = ast.UnaryOp(ast.Not(), node.test)
    elif isinstance(node, ast.Return) and node.value:
        node.value = None
    else:
        return False
    return True


def mutation_sites(text):
    """Return each node inside a function, after its statement.

    A fault outside functions mostly fails every test, on import.
    """
    function_types = ast.FunctionDef | ast.AsyncFunctionDef
    statements = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, function_types):
            statements += [child for child in node.body if not isinstance(child, function_types)]
    statement_of = {node: statement for statement in statements for node in ast.walk(statement)}
    return [(statement, node) for node, statement in statement_of.items()]


@contextmanager
def injected(folder, fault):
    """Rewrite one statement of the project for a while, as an edit would leave it."""
    text = folder.read(fault.file)
    statement, node = mutation_sites(text)[fault.site]
    mutate(node)
    lines = text.split("\n")
    indent = lines[statement.lineno - 1][: statement.col_offset]
    rewritten = indent + ast.unparse(statement).replace("\n", "\n" + " " * len(indent))
    lines[statement.lineno - 1 : statement.end_lineno] = [rewritten]
    faulty_text = "\n".join(lines)
    ast.parse(faulty_text)  # a syntax error would be too easy to catch
    folder.write({fault.file: faulty_text})
    try:
        yield
    finally:
        folder.write({fault.file: text})


def possible_faults(folder, package):
    faults = []
    for file in folder.git("ls-files", f"{package}/*.py").split("\n"):
        if test_files.is_test(file):
            continue
        for site, (_, node) in enumerate(mutation_sites(folder.read(file))):
            if mutate(node):
                faults.append(Fault(file, site))
    random.Random(SEED).shuffle(faults)
    return faults


def median_file_seconds(runs):
    def seconds(run, file):
        return sum(result.seconds for result in run.results.values() if result.file == file)

    files = sorted({result.file for result in runs[0].results.values()})
    return {file: statistics.median(seconds(run, file) for run in runs) for file in files}


def measure(folder, package, tools):
    """Time the suite, and run it on one fault after another until it has caught enough."""
    folder.env["PYTHONPATH"] = str((folder / package).parent)
    succeeded(folder.run(tools / "python", "-m", "pytest"))  # it is green, and now compiled
    # A fault can make a loop fill the memory.
    suite = Suite(f"ulimit -v 2000000; {tools}/python -m pytest --tb=no", str(folder))
    suite.env = {**folder.env, "PYTHONDONTWRITEBYTECODE": "1"}
    clean_runs = [suite.run(None, 120) for _ in range(3)]
    file_seconds = median_file_seconds(clean_runs)

    failing_files = {}
    for fault in possible_faults(folder, package):
        with injected(folder, fault):
            results = suite.run(None, 5 + 3 * clean_runs[0].seconds).results
        failed = {result.file for result in results.values() if result.status == "failed"}
        if failed and WHOLE in results:  # as when conftest.py breaks
            failing_files[fault] = set(file_seconds)
        elif failed:
            failing_files[fault] = failed
        if len(failing_files) == FAULTS_PER_PROJECT:
            break
    return Measurements(file_seconds, failing_files)


def score(folder, measurements):
    """Return a row of the table for each budget."""
    project = Project(str(folder), str(folder))
    ranked = {}
    for fault in measurements.failing_files:
        with injected(folder, fault):
            ranked[fault] = related.rank_tests(project, [fault.file], [])
    unranked = {fault: [list(measurements.file_seconds)] for fault in ranked}

    total = sum(measurements.file_seconds.values())
    budgets = {f"{QUICK_SECONDS} s": QUICK_SECONDS, "50%": total / 2, "25%": total / 4}
    rows = []
    for label, budget in budgets.items():
        row = [folder.path.name, label]
        row += figures(ranked, budget, measurements)
        row += figures(unranked, budget, measurements)
        rows.append(row)
    return rows


def figures(rankings, budget, measurements):
    """Return the faults that the budget catches, and its mean share of the suite's time."""
    file_seconds = measurements.file_seconds
    caught = 0
    durations = []
    for fault, groups in rankings.items():
        files = related.fit_budget(groups, file_seconds, budget)
        if measurements.failing_files[fault].intersection(files):
            caught += 1
        durations.append(sum(file_seconds.get(file, 0) for file in files))
    share = statistics.mean(durations) / sum(file_seconds.values())
    return [f"{caught} of {len(rankings)} ({caught / len(rankings):.0%})", f"{share:.0%}"]
