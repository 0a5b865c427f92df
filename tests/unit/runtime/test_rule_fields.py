"""A rule's fields are listed for the runtime, for editors and for mypy, and the lists agree."""

import ast
import json

import pytest

from agent_kit.rules import validate
from support import ROOT

SCHEMA = json.loads((ROOT / "template/.claude/kit/guard.schema.json").read_bytes())
PACKS = sorted((ROOT / "src/agent_kit/builtin/packs").glob("*.json"))


def test_the_schema_has_the_same_fields_with_the_same_types():
    expected = {"examples": {"type": "object"}}
    for field, choices in validate.CHOICES.items():
        expected[field] = {"enum": list(choices)}
    for field in validate.TEXT_FIELDS:
        expected[field] = {"type": "string"}
    for field in validate.LIST_FIELDS:
        expected[field] = {"type": ["string", "array"], "items": {"type": "string"}}
    for field in validate.FLAG_FIELDS:
        expected[field] = {"type": "boolean"}
    assert sorted(expected) == sorted(validate.FIELDS)
    assert SCHEMA["properties"]["rules"]["items"]["properties"] == expected


def test_the_types_have_the_same_fields_and_choices():
    tree = ast.parse((ROOT / "src/agent_kit/rules/rule.py").read_bytes())
    assignments = [node for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    types = {ast.unparse(node.targets[0]): node.value for node in assignments}
    assert {key.value for key in types["RuleFields"].args[1].keys} == set(validate.FIELDS)
    assert ast.literal_eval(types["Subject"].slice) == validate.SUBJECTS
    assert ast.literal_eval(types["Action"].slice) == validate.ACTIONS


@pytest.mark.parametrize("pack", PACKS, ids=lambda path: path.stem)
def test_every_built_in_rule_is_valid(pack):
    """The hooks take that for granted."""
    for rule in json.loads(pack.read_bytes())["rules"]:
        validate.check_rule(rule)
