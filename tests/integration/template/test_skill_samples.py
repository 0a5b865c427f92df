"""Run the code samples in the reference skills, exactly as they are printed.

A sample is named by the heading above it, and a test asks for it with @uses. The Dockerfile and the
Kubernetes manifest are only read and checked against each other: nothing is built or deployed.
"""

import asyncio
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

SKILLS = Path(__file__).parents[3] / "template" / ".claude" / "skills"
NAMES = ["sql-and-schema", "async-concurrency", "reliability", "team-repo"]
TEXTS = {name: (SKILLS / name / "SKILL.md").read_text(encoding="utf-8") for name in NAMES}
HEADING_OR_FENCE = re.compile(
    r"^#+ (?P<heading>[^\n]+)"
    r"|(?P<fence>`{3,}|~{3,})[^\n]*\n(?P<code>.*?)(?:^[ >]*(?P=fence)|\Z)",
    re.MULTILINE | re.DOTALL,
)


def find_samples(text):
    heading = ""
    for match in HEADING_OR_FENCE.finditer(text):
        if match["heading"]:
            heading = match["heading"]
        else:
            yield heading, match["code"]


SAMPLES = [sample for text in TEXTS.values() for sample in find_samples(text)]
USED = set()


def uses(**headings):
    """Pass a test the sample under each heading, as the argument of that name."""
    USED.update(headings.values())
    samples = [dict(SAMPLES)[heading] for heading in headings.values()]
    return pytest.mark.parametrize(list(headings), [samples], ids=["sample"])


def load(code):
    names = {}
    exec(code, names)
    return SimpleNamespace(**names)


def test_every_sample_has_a_test():
    assert sorted(heading for heading, _ in SAMPLES) == sorted(USED), (
        "Give each fenced sample a heading of its own and a test that @uses it."
    )


@pytest.mark.parametrize(
    "added", ["```\nx\n```", "~~~sh\nx\n~~~", "- a\n\n  ```sh\n  x\n  ```", "> ```\n> x\n> ```"]
)
def test_a_sample_is_found_however_it_is_fenced(added):
    text = f"## One\n\n```sh\n# comment\n```\n\n{added}\n"
    assert [heading for heading, _ in find_samples(text)] == ["One", "One"]


@pytest.mark.parametrize("name", NAMES)
def test_skill_is_cheap_to_list_and_safe_to_load(name):
    front = yaml.safe_load(TEXTS[name].split("---\n")[1])
    assert list(front) == ["name", "description"]
    assert front["name"] == name
    assert len(front["description"]) <= 150
    assert not re.search(r"\$ARGUMENTS|\$\d|\$\{CLAUDE|!`", TEXTS[name])
    assert not re.search(r"[ \t]$", TEXTS[name], re.MULTILINE)


@pytest.mark.parametrize(("width", "quotes"), [(20, "single"), (320, "double")])
def test_a_users_ruff_leaves_the_skills_alone(width, quotes):
    options = [f"--line-length={width}", f"--config=format.quote-style='{quotes}'"]
    files = [SKILLS / name / "SKILL.md" for name in NAMES]
    ruff = [sys.executable, "-m", "ruff", "format", "--check", "--isolated", "--no-cache"]
    subprocess.run([*ruff, *options, *files], check=True)


# sql-and-schema

SCHEMA = "Put the rules in the schema"


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def order(key, cents, version=1):
    return {
        "id": key,
        "customer": "c1",
        "cents": cents,
        "placed_at": "2024-01-05",
        "version": version,
    }


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@uses(code="Work on a copy")
@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_reading_sees_every_commit_and_leaves_the_input_alone(code, journal, tmp_path):
    live, data = tmp_path / "live", tmp_path / "data"
    live.mkdir()
    with closing(sqlite3.connect(live / "shop #1.db")) as writer:
        writer.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE t AS SELECT 7 AS n")
        shutil.copytree(live, data)  # Before closing, while the commit is still in the -wal file.
    before = contents(data)

    with load(code).read_copy(data / "shop #1.db") as copy:
        assert copy.execute("SELECT n FROM t").fetchall() == [(7,)]
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            copy.execute("DELETE FROM t")
    with pytest.raises(FileNotFoundError), load(code).read_copy(data / "typo.db"):
        pass
    assert contents(data) == before


@uses(schema=SCHEMA)
@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (("r1", "o1", 5), "UNIQUE"),
        ((None, "o1", 5), "NOT NULL"),
        (("r2", "missing", 5), "FOREIGN KEY"),
        (("r2", "o1", 0), "CHECK"),
        (("r2", "o1", 1.5), "cannot store REAL"),
    ],
)
def test_schema_refuses_bad_rows(schema, row, reason, db):
    db.executescript(schema)
    db.execute("INSERT INTO orders VALUES ('o1', 'c1', 100, '2024-01-05', 1)")
    db.execute("INSERT INTO refunds VALUES ('r1', 'o1', 5)")
    with pytest.raises(sqlite3.IntegrityError, match=reason):
        db.execute("INSERT INTO refunds VALUES (?, ?, ?)", row)


@uses(schema=SCHEMA, query="Aggregate before you join")
def test_totals_count_each_order_once(schema, query, db):
    db.executescript(schema)
    orders = [("o1", "c1", 100), ("o2", "c1", 100), ("o3", "c2", 50)]
    db.executemany("INSERT INTO orders VALUES (?, ?, ?, '2024-01-05', 1)", orders)
    db.execute("INSERT INTO refunds VALUES ('r1', 'o1', 10), ('r2', 'o1', 10)")
    assert db.execute(query).fetchall() == [("c1", 180), ("c2", 50)]


@uses(schema=SCHEMA, code="Make writes safe to repeat")
def test_loading_survives_repeats_old_files_and_bad_batches(schema, code, db):
    db.executescript(schema)
    load_orders = load(code).load_orders
    for row in [order("o1", 100), order("o1", 90, 2), order("o1", 90, 2), order("o1", 100)]:
        load_orders(db, [row])
    with pytest.raises(sqlite3.IntegrityError):
        load_orders(db, [order("o2", 5), order("o3", -1)])
    assert db.execute("SELECT id, cents, version FROM orders").fetchall() == [("o1", 90, 2)]


@uses(schema=SCHEMA, code="Index for a query you have")
def test_index_serves_the_filter_and_the_sort(schema, code, db):
    db.executescript(schema)
    create, explain, _ = code.split(";")
    before = str(db.execute(explain).fetchall())
    db.execute(create)
    after = str(db.execute(explain + " -- Not from the statement cache.").fetchall())
    assert "SCAN" in before and "TEMP B-TREE" in before
    assert "orders_by_customer (customer=? AND placed_at>? AND placed_at<?)" in after
    assert "TEMP B-TREE" not in after


# async-concurrency

POOL = "Give every task an owner and a limit"
GRAPH = "Run a graph"
needs_311 = pytest.mark.skipif(sys.version_info < (3, 11), reason="the samples need Python 3.11")


def run_async(coroutine):
    async def guarded():
        async with asyncio.timeout(30):
            result = await coroutine
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return result

    return asyncio.run(guarded())


@needs_311
@uses(code=POOL, check="Prove it without a stopwatch")
def test_limit_check_passes_the_pool_and_fails_an_unlimited_one(code, check):
    async def unlimited(items, handle, limit):
        await asyncio.gather(*map(handle, items))

    run_async(load(check).check_limit(load(code).for_each))
    with pytest.raises(AssertionError):
        run_async(load(check).check_limit(unlimited))


@needs_311
@uses(code=POOL)
def test_pool_stops_reading_and_cleans_up_after_a_failure(code):
    items, ended = iter(range(100)), []

    async def handle(item):
        try:
            if item == 2:
                raise KeyError(item)
            await asyncio.Event().wait()
        finally:
            ended.append(item)

    with pytest.RaisesGroup(KeyError):
        run_async(load(code).for_each(items, handle, limit=3))
    assert sorted(ended) == [0, 1, 2]
    assert next(items) == 3


@needs_311
@uses(code=GRAPH)
def test_graph_passes_results_on_and_skips_only_dependents(code):
    needs = {"d": "bc", "c": "a", "b": "a", "a": "", "x": "", "y": "ax", "z": "y"}
    error, active, started = KeyError("x"), set(), []

    async def run(name, inputs):
        started.append(name)
        assert not active
        active.add(name)
        await asyncio.sleep(0)
        active.remove(name)
        if name == "x":
            raise error
        return 1 + sum(inputs.values())

    assert run_async(load(code).run_graph(needs, run, limit=1, seconds=None)) == {
        "a": ("ok", 1),
        "b": ("ok", 2),
        "c": ("ok", 2),
        "d": ("ok", 5),
        "x": ("failed", error),
        "y": ("skipped", "x"),
        "z": ("skipped", "y"),
    }
    assert sorted(started) == list("abcdx")


@needs_311
@uses(code=GRAPH)
@pytest.mark.parametrize(
    ("needs", "limit", "reason"),
    [({"a": "b", "b": "a"}, 1, "cycle"), ({"a": "b"}, 1, "unknown"), ({"a": ""}, 0, "limit")],
)
def test_graph_refuses_what_could_never_finish(code, needs, limit, reason):
    with pytest.raises(ValueError, match=reason):
        run_async(load(code).run_graph(needs, None, limit=limit, seconds=None))


@needs_311
@uses(code=GRAPH)
def test_graph_timeout_frees_the_slot_and_leaves_out_queueing(code):
    async def scenario():
        loop = asyncio.get_running_loop()
        now = loop.time()
        loop.time = lambda: now

        async def run(name, inputs):
            nonlocal now
            await asyncio.sleep(0)  # Let the other task join the queue.
            now += 2 if name == "slow" else 0
            for _ in range(10):
                await asyncio.sleep(0)

        return await load(code).run_graph({"slow": "", "queued": ""}, run, limit=1, seconds=1)

    results = run_async(scenario())
    assert isinstance(results["slow"][1], TimeoutError)
    assert results["queued"] == ("ok", None)


@needs_311
@uses(code=GRAPH)
def test_graph_does_not_wait_for_a_level_and_cleans_up_when_cancelled(code):
    ended = {}

    async def scenario():
        async def run(name, inputs):
            if name == "c":
                graph.cancel()
            try:
                if name != "b":
                    await asyncio.Event().wait()
            finally:
                await asyncio.sleep(0)
                ended[name] = asyncio.current_task()

        needs = {"a": "", "b": "", "c": "b", "d": "a"}
        graph = asyncio.create_task(load(code).run_graph(needs, run, limit=2, seconds=None))
        await asyncio.wait([graph])
        assert graph.cancelled()

    run_async(scenario())
    assert sorted(ended) == ["a", "b", "c"]
    assert ended["a"].cancelled()
    assert ended["a"].cancelling() == 1  # By its group, and not again through "d".


@needs_311
@uses(code="Let cancellation through")
def test_command_returns_its_output_or_is_ended(code, monkeypatch):
    children, start = [], asyncio.create_subprocess_exec

    async def record(*args, **options):
        children.append(await start(*args, **options))
        return children[-1]

    def python(program, seconds):
        return run_async(load(code).run_command(sys.executable, "-c", program, seconds=seconds))

    monkeypatch.setattr(asyncio, "create_subprocess_exec", record)
    assert python("print(end='hi'); raise SystemExit(3)", None) == (3, b"hi")
    with pytest.raises(TimeoutError):
        python("import time; time.sleep(60)", 0)
    assert children[-1].returncode not in (None, 0)


# reliability

ONCE = "Make a repeat harmless"
RETRY = "Retry only what can get better"
HEALTH = "Separate alive from ready"


def pay(db, request):
    return {"payment": db.execute("INSERT INTO paid VALUES (:cents)", request).lastrowid}


@uses(code=ONCE)
def test_a_key_takes_effect_once_even_after_a_crash(code, db):
    sample = load(code)
    db.executescript(f"{sample.SCHEMA}; CREATE TABLE paid (cents)")

    def crash(db, request):
        pay(db, request)
        raise OSError

    with pytest.raises(OSError):
        sample.once(db, "k", {"cents": 5}, crash)
    assert [sample.once(db, "k", {"cents": 5}, pay) for _ in range(2)] == [{"payment": 1}] * 2
    with pytest.raises(ValueError, match="different request"):
        sample.once(db, "k", {"cents": 6}, pay)
    assert db.execute("SELECT cents FROM paid").fetchall() == [(5,)]


@uses(code=ONCE)
def test_a_duplicate_cannot_overtake_a_request_in_progress(code, tmp_path):
    sample = load(code)

    def interrupted(db, request):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            sample.once(second, "k", request, pay)
        return pay(db, request)

    with (
        closing(sqlite3.connect(tmp_path / "db")) as first,
        closing(sqlite3.connect(tmp_path / "db", timeout=0)) as second,
    ):
        first.executescript(f"{sample.SCHEMA}; CREATE TABLE paid (cents)")
        assert sample.once(first, "k", {"cents": 5}, interrupted) == {"payment": 1}
        assert sample.once(second, "k", {"cents": 5}, pay) == {"payment": 1}
        assert second.execute("SELECT cents FROM paid").fetchall() == [(5,)]


@uses(code=RETRY)
@pytest.mark.parametrize(
    ("replies", "pauses", "times_left"),
    [
        ([0, 0, "ok"], [0.5, 1], [20, 19.5, 18.5]),
        ([0, 0, 0, 0], [0.5, 1, 2], [20, 19.5, 18.5, 16.5]),
        ([7, "ok"], [7.5], [20, 12.5]),
        ([7, 15], [7.5], [20, 12.5]),
        (["permanent"], [], [20]),
    ],
)
def test_retry_backs_off_within_its_limits(code, replies, pauses, times_left, monkeypatch):
    """A number in replies is a transient failure that asks for that long a wait."""
    sample, slept, given = load(code), [], []
    monkeypatch.setattr(sample.random, "uniform", max)
    special = {"ok": "ok", "permanent": PermissionError()}
    outcomes = [special.get(reply) or sample.Transient("busy", reply) for reply in replies]

    def call(seconds):
        outcome = outcomes[len(given)]
        given.append(seconds)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    try:
        result = sample.retry(call, clock=lambda: sum(slept), sleep=slept.append)
    except (sample.Transient, PermissionError) as error:
        result = error
    assert (result, slept, given) == (outcomes[-1], pauses, times_left)


@uses(code=HEALTH)
@pytest.mark.parametrize(
    ("stopping", "can_serve", "ready"),
    [
        (False, lambda: True, 200),
        (True, lambda: True, 503),
        (False, lambda: False, 503),
        (False, lambda: 1 / 0, 503),
    ],
)
def test_only_readiness_follows_dependencies_and_shutdown(code, stopping, can_serve, ready):
    status = load(code).health_status
    paths = ["/livez", "/readyz", "/other"]
    assert [status(p, stopping=stopping, can_serve=can_serve) for p in paths] == [200, ready, 404]


@uses(dockerfile="Package it")
def test_dockerfile_on_paper(dockerfile):
    steps = [line.split(" ", 1) for line in dockerfile.splitlines()]
    layers = [verb for verb, _ in steps if verb in ("FROM", "COPY", "RUN")]
    assert layers == ["FROM", "COPY", "RUN", "COPY"]
    assert [rest.split()[0] for verb, rest in steps if verb == "COPY"] == [
        "requirements.txt",
        "app/",
    ]
    assert re.fullmatch(r"python:3\.\d+-slim", dict(steps)["FROM"])
    assert int(dict(steps)["USER"]) > 0  # runAsNonRoot cannot verify a user given by name.
    assert json.loads(dict(steps)["CMD"]) == ["python", "-m", "app"]


@uses(manifest="Kubernetes on paper", dockerfile="Package it", health=HEALTH, retry=RETRY)
def test_manifest_agrees_with_the_other_samples(manifest, dockerfile, health, retry):
    spec = yaml.safe_load(manifest)["spec"]
    pod = spec["template"]["spec"]
    (container,) = pod["containers"]
    (port,) = container["ports"]
    assert spec["selector"]["matchLabels"] == spec["template"]["metadata"]["labels"]
    assert f"EXPOSE {port['containerPort']}\n" in dockerfile

    status = load(health).health_status
    for probe, in_an_outage in {"startup": 200, "liveness": 200, "readiness": 503}.items():
        request = container[f"{probe}Probe"]["httpGet"]
        assert request["port"] == port["name"]
        assert status(request["path"], stopping=False, can_serve=lambda: False) == in_an_outage

    _, pause = container["lifecycle"]["preStop"]["exec"]["command"]
    budget = load(retry).retry.__kwdefaults__["budget"]
    assert pod["terminationGracePeriodSeconds"] > int(pause) + budget


# team-repo


@pytest.fixture
def team(tmp_path):
    """Our clone and the team's repository, each as a function that runs a script there."""
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "GIT_CONFIG_NOSYSTEM": "1",
        "base": "origin/main",
        "branch": "refund-limit",
        "area": "src",
    }
    (tmp_path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")

    def shell_in(name):
        (tmp_path / name).mkdir()

        def run(script, status=0):
            done = subprocess.run(
                ["sh", "-ec", script], cwd=tmp_path / name, env=env, capture_output=True, text=True
            )
            assert done.returncode == status, done.stderr
            return done.stdout

        return run

    theirs, ours = shell_in("theirs"), shell_in("our clone")
    theirs("""
        git init -b main; mkdir src tests .github
        touch CONTRIBUTING.md .github/CODEOWNERS .github/PULL_REQUEST_TEMPLATE.md tests/old.py
        echo original > src/refunds.py
        git add .; git commit -m 'Add refunds'
    """)
    ours("git clone ../theirs .")
    return ours, theirs


@uses(script="Look before you change anything")
def test_survey_shows_changes_style_authors_and_rules(script, team):
    ours, _ = team
    ours("echo unfinished > src/refunds.py")
    assert [line.strip() for line in ours(script).splitlines()] == [
        "## main...origin/main",
        "M src/refunds.py",
        "Add refunds",
        "1\tTest",
        ".github/CODEOWNERS",
        ".github/PULL_REQUEST_TEMPLATE.md",
        "CONTRIBUTING.md",
    ]


@uses(script="Start your own branch")
def test_branch_starts_from_their_latest_with_no_upstream(script, team):
    ours, theirs = team
    theirs("git commit --allow-empty -m Later")
    ours(script)
    assert ours("git rev-parse HEAD") == theirs("git rev-parse HEAD")
    assert ours("git status --short --branch") == "## refund-limit\n"


@uses(script="Commit only your own work")
def test_commit_leaves_what_someone_else_staged(script, team):
    ours, _ = team
    ours("echo unfinished > CONTRIBUTING.md; git add CONTRIBUTING.md")
    ours("echo ours | tee src/refunds.py tests/test_refunds.py")
    ours(script)
    assert ours("git show --name-only --format=") == "src/refunds.py\ntests/test_refunds.py\n"
    assert ours("git status --short") == "M  CONTRIBUTING.md\n"


@uses(script="Find out whose failure it is")
def test_copy_holds_the_commit_we_branched_from(script, team):
    ours, theirs = team
    theirs("echo theirs > src/refunds.py; git commit -am Theirs")
    ours("git fetch; echo ours > src/refunds.py; git commit -am Ours; echo more > src/refunds.py")
    assert Path(ours(script).strip(), "src/refunds.py").read_text() == "original\n"
    assert ours("cat src/refunds.py") == "more\n"


@uses(script="Check the merge early")
@pytest.mark.parametrize(("their_file", "status"), [("tests/old.py", 0), ("src/refunds.py", 1)])
def test_trial_merge_finds_a_conflict_and_changes_nothing(script, their_file, status, team):
    ours, theirs = team
    theirs(f"echo theirs > {their_file}; git commit -am Theirs")
    ours("echo ours > src/refunds.py; git commit -am Ours")
    output = ours(script, status)
    assert re.findall(r"^[AMD]\t(.*)", output, re.MULTILINE) == ["src/refunds.py"]
    assert ("Merge conflict in src/refunds.py" in output) == bool(status)
    assert ours("git status --short; git log -1 --format=%s") == "Ours\n"
