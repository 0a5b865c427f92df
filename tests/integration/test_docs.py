"""Every command that the README and the manual show is run, and their links and samples hold."""

import json
import os
import re
import sys

import pytest

from support import ROOT, TOOLS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The first is this suite. The others need an address, which test_bootstrap serves.
RUN_ELSEWHERE = ("scripts/check.sh", "ADDRESS/")
NETWORK = re.compile(r"CERT|CA_BUNDLE|CAINFO|PROXY|^(UV|PIP)_", re.IGNORECASE)
# The stand-in client builds nothing, so these have to say that they made no progress.
NEEDS_A_PERSON = ("loop --benchmark", "loop --attempts")


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
        )
    ]


@pytest.fixture
def world(scratch, repo):
    """A small Python project, with all that the pages name."""
    home = scratch("home")
    home.write({"bin/claude": "#!/bin/sh\n"})
    (home / "bin/claude").chmod(0o755)
    fork = scratch("fork").fill_with_template().commit()
    fork.git("branch", "stable")
    home.git("config", "--global", f"url.{fork}.insteadOf", "git@example.com:team/kit.git")
    test = "def test_total():\n    assert sum([1, 2]) == 3\n"
    repo.write({"tests/acceptance/test_total.py": test, "AGENTS.md": "Ours.\n"}).commit()
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.env.update({name: value for name, value in os.environ.items() if NETWORK.search(name)})
    repo.env["PATH"] = os.pathsep.join([f"{home}/bin", repo.env["PATH"], str(TOOLS / "bin")])
    return repo


def run(world, line):
    if "bootstrap." in line:
        world.env["UV_CACHE_DIR"] = str(TOOLS / "uv-cache")
        world.env["UV_PYTHON"] = sys.executable
        line = re.sub(r"\S*(bootstrap\.\w+)", rf"{ROOT}/\1", line)
    elif "agent-starter init" not in line:
        for folder in (".", *re.findall(r"\.\./(?:shop|billing)", line)):
            world.cli("init", folder)
    if "--attempts" in line:
        world.append("PLAN.md", "- [ ] 1. More\n  - Tests: tests/test_more.py\n  - Paths: a.py\n")
    elif "through PLAN.md" in line:
        world.append("PLAN.md", "- [x] 0. Done\n")
    done = world.commit().run("sh", "-c", line)
    assert done.returncode == any(words in line for words in NEEDS_A_PERSON), (line, done)
    assert "Traceback" not in done.stderr
    return done.stdout


@pytest.mark.parametrize("text", blocks("sh"))
def test_commands_run(world, text):
    for line in text.splitlines():
        if not any(words in line for words in RUN_ELSEWHERE):
            run(world, line)


@pytest.mark.parametrize("text", blocks("console"))
def test_output_is_as_shown(world, text):
    """`...` stands for whatever differs between runs."""
    for line, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", text):
        output = run(world, line).replace(str(world), "~/shop")
        assert re.fullmatch(re.escape(shown.strip()).replace(r"\.\.\.", ".*"), output.strip(), re.S)


@pytest.mark.parametrize("text", blocks("json"))
def test_policies_are_valid(project, text):
    assert "The policy is valid" in project.policy(**json.loads(text)).kit("verify")


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], anchor


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])
