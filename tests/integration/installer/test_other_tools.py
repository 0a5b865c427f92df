"""The project's own linters and packages are the same with the kit as without."""

import json
import tarfile

import pytest

from support import ROOT, TOOLS

HATCH = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "shop"
version = "1"

[tool.pyright]
include = ["shop"]
"""
PRIVATE = {".claude/agent-starter.local/loop.log": "x", ".claude/worktrees/one/a.py": ""}
PROJECTS = {
    ".gitignore": {"pyproject.toml": HATCH, ".gitignore": "dist/\r\n*.log"},
    ".dockerignore": {"Dockerfile": "FROM scratch\nCOPY --chown=1 . /app\n"},
    "MANIFEST.in": {"MANIFEST.in": "graft .\n"},
    ".vscodeignore": {".vscodeignore": ""},
    ".prettierignore": {".prettierrc": "{}\n"},
    ".markdownlintignore": {".markdownlint.json": "{}\n"},
    "biome.json": {"biome.json": '{\n\t"files": { "ignore": ["dist"] }\n}\n'},
}


def run_js(repo, program, *args):
    done = repo.run(TOOLS / "bin/node", TOOLS / "js/node_modules" / program, *args)
    assert done.returncode == 0, done.stdout + done.stderr


def packed(repo):
    done = repo.run(ROOT / ".venv/bin/hatchling", "build", "-t", "sdist", "-d", "../dist")
    assert done.returncode == 0, done.stderr
    with tarfile.open(repo / "../dist/shop-1.tar.gz") as archive:
        return {name.partition("/")[2] for name in archive.getnames()}


def test_an_sdist_gets_nothing_of_ours_that_is_uncommitted(repo):
    report = repo.write({"pyproject.toml": HATCH, "shop/__init__.py": ""}).cli("init")
    assert "[tool.hatch.build.targets.sdist]" in report
    repo.commit().write(PRIVATE).fire("SessionStart", source="startup")
    assert packed(repo) - {"PKG-INFO"} <= set(repo.git("ls-tree", "-r", "--name-only", "@").split())


def test_a_local_kit_stays_out_of_both_git_and_the_sdist(repo):
    before = packed(repo.write({"pyproject.toml": HATCH, "shop/__init__.py": ""}).commit())
    repo.cli("init", "--local")
    assert packed(repo) - before == {".hgignore"}
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("path", PROJECTS)
def test_lines_are_only_inserted_and_reported_and_go_on_uninstall(repo, path):
    before = repo.write(PROJECTS[path]).commit().tree()
    assert f"{path}: keeps" in repo.cli("init")
    assert ".claude" in repo.read(path)
    remaining = iter(repo.read(path))
    assert all(character in remaining for character in PROJECTS[path].get(path, ""))
    installed = repo.tree()
    repo.cli("update")
    assert repo.tree() == installed
    repo.cli("uninstall")
    assert repo.tree() == before


@pytest.mark.parametrize("path", [".gitignore", "biome.json"])
def test_a_teammate_can_uninstall_and_lines_that_were_taken_out_stay_out(repo, path):
    repo.write(PROJECTS[path]).commit().cli("init")
    with_lines = repo.read(path)
    repo.git("checkout", path)
    repo.cli("update")
    assert ".claude" not in repo.read(path)
    repo.write({path: with_lines}).commit().git("clean", "-fdx")
    repo.cli("uninstall")
    assert ".claude" not in repo.read(path) and "dist" in repo.read(path)


def test_a_file_that_already_leaves_the_kit_out_or_cannot_be_edited_is_left_alone(repo):
    files = {
        **PROJECTS[".dockerignore"],
        ".dockerignore": "**/.claude/\n",
        "biome.jsonc": '// Ours\n{"files": {"ignore": []}}',
    }
    report = repo.write(files).commit().cli("init")
    assert 'add "./.claude/**" to "ignore"' in report
    assert repo.git("diff", "--name-only") == ""


@pytest.mark.parametrize(("package", "version"), [("biome1", "1.9.4"), ("@biomejs/biome", "^2")])
@pytest.mark.parametrize("settings", ["{}\n", '{\n\t"formatter": {\n\t\t"lineWidth": 90\n\t}\n}\n'])
def test_biome_stays_clean(repo, package, version, settings):
    manifest = json.dumps({"devDependencies": {"@biomejs/biome": version}}, indent="\t")
    repo.write({"package.json": manifest + "\n", "biome.json": settings})
    run_js(repo, f"{package}/bin/biome", "check", ".")
    repo.cli("init", "--agent", "codex")
    run_js(repo, f"{package}/bin/biome", "check", ".")


def test_prettier_stays_clean_in_another_style(repo):
    style = {".prettierrc": '{ "useTabs": true, "proseWrap": "always" }\n'}
    repo.write(style).cli("init")
    run_js(repo, ".bin/prettier", "--check", ".")


def test_codespell_stays_clean_and_a_list_of_their_own_is_not_replaced(repo):
    repo.write({"pyproject.toml": '[tool.codespell]\nskip = "old"\n'})
    assert "add *.claude/*" in repo.cli("init", "--dry-run")
    repo.write({"pyproject.toml": '[tool.codespell]\nignore-words-list = "teh"\n', "a.md": "teh"})
    repo.cli("init", "--agent", "codex")
    for files in (["--check-hidden"], repo.commit().git("ls-files").split()):
        done = repo.run("codespell", "--skip", ".git", *files)
        assert done.returncode == 0, done.stdout
