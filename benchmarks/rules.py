"""False alarms: every text file of real projects, judged as new text under the default packs.
Target: under 1 wrong denial per 10,000 lines.

A denial is right if the line focuses a test, or holds what looks like a real secret.
WRONG lists the others, and is model-labelled. The packs were tuned on the first three projects.
"""

import tarfile
from collections import Counter

from harness import table

from agent_kit.config import Config
from agent_kit.project import Project
from agent_kit.rules import packs, texts

TUNED = ("sqlalchemy==2.0.36", "httpx==0.28.1", "fastify@5.2.1")
UNSEEN = ("celery==5.4.0", "pino@9.6.0")
NEEDS = ("pip", "setuptools", "wheel", "cython", "hatchling", "hatch-fancy-pypi-readme")
WRONG = (  # by the start of the place
    "sqlalchemy==2.0.36 README",  # from here on, passwords for test databases and in examples
    "sqlalchemy==2.0.36 setup.cfg",
    "sqlalchemy==2.0.36 doc/",
    "sqlalchemy==2.0.36 lib/",
    "sqlalchemy==2.0.36 test/dialect/",
    "celery==5.4.0 docs/userguide/configuration.rst",  # the setting's name as its value
)


def run(scratch):
    tools = scratch.peers(*NEEDS)
    root = str(scratch.project("kit"))
    project = Project(root, root)
    default_rules = packs.load_rules(project, Config(project).rules)
    rules = [rule for rule in default_rules if rule.action == "deny"]
    rows = []
    denials = []
    for name in TUNED + UNSEEN:
        lines = 0
        hits = []
        for path, content in text_files(fetch(scratch, tools, name)):
            lines += content.count("\n")
            hits += texts.judge(rules, texts.Text(path, "", content))
        wrong = sum(f"{name} {hit.place}".startswith(WRONG) for hit in hits)
        counts = Counter(hit.rule.id for hit in hits)
        by_rule = ", ".join(f"{rule} {count}" for rule, count in counts.most_common()) or "none"
        rows.append(
            [name, f"{lines:,}", by_rule, rate(len(hits), lines), wrong, rate(wrong, lines)]
        )
        denials += [f"- {name} {hit.place} ({hit.rule.id})" for hit in hits]
    table(["Project", "Lines", "Denials", "Per 10,000 lines", "Wrong", "Per 10,000 lines"], rows)
    print(*denials, "", sep="\n")


def rate(count, lines):
    return f"{count * 10_000 / lines:.2f}"


def fetch(scratch, tools, name):
    """Download an npm package or a Python source distribution, and return its archive."""
    into = scratch.folder(name).path
    if "@" in name:
        scratch.fetch("npm", "pack", "--silent", "--pack-destination", into, name)
    else:
        options = ["--quiet", "--no-deps", "--no-binary", ":all:", "--no-build-isolation"]
        scratch.fetch(tools / "pip", "download", *options, "--dest", into, name)
    [archive] = into.iterdir()
    return archive


def text_files(archive):
    """Yield the path and the text of each file in an archive that is not binary."""
    with tarfile.open(archive) as members:
        for member in members:
            if not member.isfile():
                continue
            content = members.extractfile(member).read()
            if b"\0" not in content:
                yield member.name.partition("/")[2], content.decode(errors="replace")
