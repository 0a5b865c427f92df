"""Work out a project's name, stacks, test suites and checks from its files."""

import json
import re
from pathlib import Path

from agent_starter import clients, json_text, layout
from agent_starter.detect import checks, inputs, suites, toml_text
from agent_starter.detect.source_files import has_code
from agent_starter.detect.tree import ROOT, Tree
from agent_starter.errors import Problem
from agent_starter.lock import Answers, CheckSetting, SuiteSetting

_MAX_STACKS = 4
_MAX_NAME_LENGTH = 60
_NAME_PATTERNS = {
    "pyproject.toml": r"""(?ms)^\[(?:project|tool\.poetry)\].*?^name\s*=\s*["'](.+?)["']""",
    "Cargo.toml": r"""(?ms)^\[package\].*?^name\s*=\s*["'](.+?)["']""",
    "go.mod": r"(?m)^module\s+(?:\S*?/)*?([^\s/]+)(?:/v\d+)?\s*$",
}
_PACK_FOR_STACK = {"Python": "python", "Node": "web", ".NET": "dotnet"}
_DOCKER_FILES = (
    "Dockerfile",
    "compose.yaml",
    "compose.yml",
    "docker-compose.yml",
    "docker-compose.yaml",
)
# A table of a manifest that already says what is published, or that nothing is.
_CHOOSES_FILES = re.compile(r"(?m)^\s*(?:(?:only-)?include *=|publish *= *false)|\.claude")
_HATCH_TABLES = ("tool.hatch.build", "tool.hatch.build.targets.sdist")
_MANIFESTS = (
    r"pyproject\.toml|requirements[^/\n]*\.txt|setup\.(?:py|cfg)|Pipfile|package\.json|go\.mod"
    r"|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|[^/\n]*\.csproj"
)
_MODEL_LIBRARY = re.compile(
    r"""(?ix) anthropic | openai | claude[-_]agent | langchain | langgraph | llama[-_]?(?:index|cpp)
    | litellm | ollama | gen(?:erative)?[-_]?ai | vertexai | mistralai | \bcohere\b | \bgroq\b
    | bedrock-?runtime | @ai-sdk/ | pydantic[-_]ai | semantic[-_.]?kernel | \btransformers\b"""
)


def answers(target: Path, stacks: bytes) -> Answers:
    """Return the answers that the project's files give.

    `stacks` is the template's table. As in the runtime, the project's own is used instead.
    """
    table = f"The template's {layout.STACKS}"
    if (target / layout.STACKS).is_file():
        table = layout.STACKS
        stacks = (target / layout.STACKS).read_bytes()
    tree = Tree(target)
    try:
        found = suites.find(tree, json.loads(stacks))
    except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
        raise Problem(f"{table} cannot be used ({error}). Fix it there.") from None

    stack_names = list(dict.fromkeys(suite.stack for suite in found))[:_MAX_STACKS]
    detected = Answers(project_name=_name(tree), stack=", ".join(stack_names), test_command="")
    if [suite.folder for suite in found] == [ROOT]:
        detected["test_command"] = found[0].command
    else:
        detected["suites"] = [
            SuiteSetting(folder=suite.folder, command=suite.command) for suite in found
        ]
    if found_checks := checks.find(tree, " ".join(suite.command for suite in found)):
        detected["checks"] = found_checks
    detected["protected"] = inputs.protected_paths(tree, has_code=has_code(target))
    detected["calls_model"] = may_call_model(tree)
    return detected


def may_call_model(tree: Tree) -> bool:
    """Tell whether the project depends on a model's library, or has yet to be written."""
    if not has_code(tree.root):
        return True
    return bool(_MODEL_LIBRARY.search(tree.read(ROOT, *tree.files_matching(_MANIFESTS))))


def checks_for(target: Path, policy: json_text.Object) -> list[CheckSetting]:
    """Return the checks that would suit a policy that has none."""
    return checks.find(Tree(target), json.dumps([policy.get("test_command"), policy.get("suites")]))


def packs(target: Path, stack: str) -> list[str]:
    """Return the optional packs of rules that suit this project."""
    names = [pack for name, pack in _PACK_FOR_STACK.items() if name in stack]
    if any((target / name).exists() for name in _DOCKER_FILES):
        names.append("docker")
    return names


def packaging(target: Path) -> str:
    """Return how to keep the kit out of the project's package, if its tool packs all it finds."""
    names = [".claude"]
    for client in clients.CLIENTS:
        names += client.TOP_LEVEL
    names += [layout.AGREEMENT, *layout.DOCUMENTS]
    exclude = f"exclude = {json.dumps(['/' + name for name in dict.fromkeys(names)])}"

    tree = Tree(target)
    pyproject = tree.read(ROOT, "pyproject.toml")
    hatch = "".join(toml_text.section(pyproject, table) for table in _HATCH_TABLES)
    is_published = "hatchling" in pyproject and "Private :: " not in pyproject
    if is_published and not _CHOOSES_FILES.search(hatch):
        return f"add {exclude} under [tool.hatch.build.targets.sdist] in pyproject.toml"
    cargo = toml_text.section(tree.read(ROOT, "Cargo.toml"), "package")
    if cargo and not _CHOOSES_FILES.search(cargo):
        return f"add {exclude} under [package] in Cargo.toml"
    package = tree.read_json(ROOT, "package.json")
    if "version" in package and "files" not in package and not package.get("private"):
        return 'list what you publish under "files" in package.json'
    return ""


def _name(tree: Tree) -> str:
    """Return the project's name as one short line: it goes into the agent's standing context."""
    name = _declared_name(tree) or tree.root.name
    printable = name.encode(errors="replace").decode()
    return " ".join(printable.split())[:_MAX_NAME_LENGTH]


def _declared_name(tree: Tree) -> str:
    for file, pattern in _NAME_PATTERNS.items():
        if match := re.search(pattern, tree.read(ROOT, file)):
            return match[1]
    return str(tree.read_json(ROOT, "package.json").get("name") or "")
