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

from harness import succeeded, table

from agent_kit.project import Project
from agent_kit.testing import related, test_files
from agent_kit.testing.results import WHOLE
from agent_kit.testing.selection import QUICK_SECONDS
from agent_kit.testing.suite import Suite

PROJECTS = {"jinja2==3.1.6": "src/jinja2", "sqlparse==0.5.3": "sqlparse"}
NEEDS = ("pytest==8.4.2", "markupsafe", "trio", "pip", "flit_core<4", "hatchling")
CAUGHT, SEED = 40, 1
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


def run(scratch):
    tools = scratch.peers(*NEEDS)
    folders = [unpack(scratch, tools, requirement) for requirement in PROJECTS]
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(inject, folders, PROJECTS.values(), repeat(tools)))
    rows = [
        row for folder, each in zip(folders, found, strict=True) for row in score(folder, *each)
    ]
    table(["Project", "Budget", "Caught", "Suite time", "Unranked: caught", "Suite time"], rows)


def unpack(scratch, tools, requirement):
    name = requirement.replace("==", "-")
    options = ["--quiet", "--no-deps", "--no-binary", ":all:", "--no-build-isolation"]
    scratch.fetch(tools / "pip", "download", *options, requirement)
    with tarfile.open(scratch.path / f"{name}.tar.gz") as archive:
        archive.extractall(scratch.path, filter="data")
    return scratch.folder(name).write({".gitignore": "__pycache__/\n.pytest_cache/\n"}).commit()


def mutate(node):
    """Put one fault into a node. False if it is of no kind that takes one."""
    if isinstance(node, ast.Compare) and type(node.ops[0]) in OPPOSITE:
        node.ops[0] = OPPOSITE[type(node.ops[0])]()
    elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in OPPOSITE:
        node.op = OPPOSITE[type(node.op)]()
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        node.value = not node.value if isinstance(node.value, bool) else node.value + 1
    elif isinstance(node, ast.If | ast.IfExp):
        node.test = ast.UnaryOp(ast.Not(), node.test)
    elif isinstance(node, ast.Return) and node.value:
        node.value = None
    else:
        return False
    return True


def sites(text):
    """The nodes inside functions. A fault outside them mostly fails every test, on import."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef
    bodies = [node.body for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]
    parts = [part for body in bodies for part in body if not isinstance(part, kinds)]
    return list({node: (part, node) for part in parts for node in ast.walk(part)}.values())


@contextmanager
def faulty(folder, file, index):
    """The project with one statement rewritten, as an edit would leave it."""
    text = folder.read(file)
    statement, node = sites(text)[index]
    mutate(node)
    lines = text.split("\n")
    start = lines[statement.lineno - 1][: statement.col_offset]
    new = start + ast.unparse(statement).replace("\n", "\n" + " " * len(start))
    lines[statement.lineno - 1 : statement.end_lineno] = [new]
    ast.parse("\n".join(lines))  # a syntax error would be too easy to catch
    folder.write({file: "\n".join(lines)})
    try:
        yield
    finally:
        folder.write({file: text})


def inject(folder, package, tools):
    """Each test file's seconds, and each caught fault with the test files that it fails."""
    folder.env["PYTHONPATH"] = str((folder / package).parent)
    succeeded(folder.run(tools / "python", "-m", "pytest"))  # it is green, and now compiled
    # A fault can make a loop fill the memory.
    suite = Suite(f"ulimit -v 2000000; {tools}/python -m pytest --tb=no", str(folder))
    suite.env = {**folder.env, "PYTHONDONTWRITEBYTECODE": "1"}
    runs = [suite.run(None, 120) for _ in range(3)]
    spent = {
        file: statistics.median(
            sum(result.seconds for result in run.results.values() if result.file == file)
            for run in runs
        )
        for file in sorted({result.file for result in runs[0].results.values()})
    }

    files = folder.git("ls-files", f"{package}/*.py").split("\n")
    faults = [
        (file, index)
        for file in files
        if not test_files.is_test(file)
        for index, (_, node) in enumerate(sites(folder.read(file)))
        if mutate(node)
    ]
    random.Random(SEED).shuffle(faults)
    caught = {}
    for fault in faults:
        with faulty(folder, *fault):
            results = suite.run(None, 5 + 3 * runs[0].seconds).results
        failed = {result.file for result in results.values() if result.status == "failed"}
        if failed:
            caught[fault] = set(spent) if WHOLE in results else failed  # as when conftest breaks
        if len(caught) == CAUGHT:
            break
    return spent, caught


def score(folder, seconds, caught):
    project, total, ranked = Project(str(folder), str(folder)), sum(seconds.values()), []
    for file, index in caught:
        with faulty(folder, file, index):
            ranked.append(related.rank_tests(project, [file], []))

    def figures(rankings, budget):
        chosen = [related.fit_budget(groups, seconds, budget) for groups in rankings]
        pairs = zip(chosen, caught.values(), strict=True)
        hits = sum(not failed.isdisjoint(files) for files, failed in pairs)
        took = statistics.mean(sum(seconds.get(file, 0) for file in files) for files in chosen)
        return f"{hits} of {len(caught)} ({hits / len(caught):.0%})", f"{took / total:.0%}"

    unranked = [[list(seconds)]] * len(caught)
    budgets = {f"{QUICK_SECONDS} s": QUICK_SECONDS, "50%": total / 2, "25%": total / 4}
    return [
        [folder.path.name, label, *figures(ranked, budget), *figures(unranked, budget)]
        for label, budget in budgets.items()
    ]
