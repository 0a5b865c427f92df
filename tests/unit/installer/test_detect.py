import pytest

from agent_kit.project import Project
from agent_kit.testing import command
from agent_starter import detect
from support import ROOT

NODE = '{"name": "shop", "scripts": {"test": "vitest"}}'
UNITTEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ""),
        ({"pyproject.toml": "", "uv.lock": ""}, "uv run pytest"),
        ({"pyproject.toml": "[tool.poetry]"}, "poetry run pytest"),
        ({"requirements.txt": "", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"setup.py": "", "Makefile": "test:\n"}, "python3 -m pytest"),
        ({"tests/test_a.py": "def test_a(): pass"}, "python3 -m pytest"),
        ({"tests/test_a.py": UNITTEST}, "python3 -m unittest discover -s tests"),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, "python3 -m unittest"),
        ({"package.json": "\ufeff" + NODE}, "npm test"),
        ({"package.json": NODE, "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": NODE, "yarn.lock": ""}, "yarn test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\""}}'}, ""),
        ({"go.mod": ""}, "go test ./..."),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"pom.xml": ""}, "mvn test"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw test"),
        ({"build.gradle.kts": "", "gradlew": ""}, "./gradlew test"),
        ({"Shop.sln": ""}, "dotnet test"),
        ({"Makefile": "all:\r\ntest: all\r\n"}, "make test"),
        ({"Makefile": "all:\n"}, ""),
        ({"Makefile": "test:\n\ttrue\n\t./deploy.sh\n"}, ""),
        ({"package.json": '{"scripts": {"test": "node a.js && npm publish"}}'}, ""),
        ({"manage.py": "import django"}, "python3 manage.py test"),
        ({"manage.py": "import django", "uv.lock": ""}, "uv run python manage.py test"),
        ({"playwright.config.ts": ""}, "npx --no-install playwright test"),
        ({"Gemfile": "gem 'rspec'", "spec/a_spec.rb": ""}, "bundle exec rspec"),
        ({"Gemfile": "", "Rakefile": "Minitest::TestTask.create"}, "bundle exec rake test"),
        ({"bin/rails": "", "config/application.rb": "", "test/a_test.rb": ""}, "bin/rails test"),
        ({"phpunit.xml.dist": ""}, "vendor/bin/phpunit"),
        ({"mix.exs": ""}, "mix test"),
        ({"pubspec.yaml": "    sdk: flutter"}, "flutter test"),
        ({"pubspec.yaml": ""}, "dart test"),
        ({"build.zig": 'b.step("test", "")'}, "zig build test"),
    ],
)
def test_the_installer_and_the_runtime_find_the_same_command(scratch, files, expected):
    stacks = (ROOT / "src/agent_kit/builtin/stacks.json").read_bytes()
    folder = scratch("shop").write({**files, ".claude/kit/stacks.json": stacks})
    assert detect.answers(folder.path, stacks)["test_command"] == expected
    assert command.find(Project(str(folder), str(folder)), "") == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": '[build-system]\r\n[project]\r\nname = "till"\r\n'}, "till"),
        ({"Cargo.toml": '[package]\nname="till"\n[[bin]]\nname = "x"'}, "till"),
        ({"go.mod": "module example.com/team/till/v2\n"}, "till"),
        ({"package.json": '{"author": {"name": "x"}, "name": "a\\nb"}'}, "a b"),
        ({"package.json": "{broken"}, "shop"),
    ],
)
def test_the_name(scratch, files, expected):
    assert detect.answers(scratch("shop").write(files).path, b"[]")["project_name"] == expected


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"pyproject.toml": 'requires = ["hatchling"]'}, "[tool.hatch.build.targets.sdist]"),
        ({"pyproject.toml": 'requires = ["hatchling"]\n[tool.hatch.build]\ninclude = []'}, None),
        ({"pyproject.toml": '"hatchling"\n[tool.pyright]\ninclude = ["src"]'}, "sdist"),
        ({"pyproject.toml": 'requires = ["flit_core"]'}, None),
        ({"Cargo.toml": "[package]\nname = 'a'"}, '"/.claude"'),
        ({"Cargo.toml": "[package]\npublish = false"}, None),
        ({"package.json": '{"version": "1", "testling": {"files": []}}'}, '"files"'),
        ({"package.json": '{"version": "1", "private": true}'}, None),
    ],
)
def test_a_package_that_would_take_the_kit_along_is_noticed(scratch, files, advice):
    said = detect.packaging(scratch("shop").write(files).path)
    assert advice in said if advice else not said
