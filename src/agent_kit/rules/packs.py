"""Load the rules in force: the chosen packs, with the team's own additions and overrides."""

from __future__ import annotations

import json
import os

from agent_kit import builtin
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.rules.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.rules.rule import RuleFields, RuleSettings

FOLDER = f"{builtin.FOLDER}/packs"


def load_rules(project: Project, settings: RuleSettings) -> list[Rule]:
    """Return the rules that are switched on. Raise KitError if a chosen pack cannot be used."""
    by_id: dict[str, RuleFields] = {}
    has_project_packs = os.path.isdir(project.kit_file(FOLDER))
    for name in settings["packs"]:
        pack = _read_pack(project, name)
        if has_project_packs and _is_project_file(project, name):
            _require_working_rules(name, pack)
        for fields in pack:
            by_id[fields["id"]] = fields
    for override in settings["rules"]:
        by_id[override["id"]] = _merge(by_id, override)
    rules = []
    for fields in by_id.values():
        if "on" not in fields:
            continue  # an override of a rule whose pack is not chosen
        if fields.get("action") != "off" and fields.get("operation") not in settings["approved"]:
            rules.append(Rule(fields))
    return rules


def validate_settings(project: Project, settings: RuleSettings) -> None:
    """Raise ValueError if a rule that the policy chooses, defines or approves is wrong."""
    from agent_kit.rules import validate

    chosen = []
    known: dict[str, RuleFields] = {}
    try:
        for name in settings["packs"]:
            chosen += _read_pack(project, name)
        for name in _pack_names(project):
            known.update({fields["id"]: fields for fields in _read_pack(project, name)})
    except (KitError, KeyError, TypeError) as error:
        raise ValueError(str(error).rstrip(".")) from None
    team_rules = [_merge(known, override) for override in settings["rules"]]
    for fields in chosen + team_rules:
        validate.check_rule(fields)
    validate.check_approved(settings["approved"], [*known.values(), *team_rules])


def _merge(by_id: dict[str, RuleFields], override: RuleFields) -> RuleFields:
    """Return the rule of the same id with the override's fields, or else the override alone."""
    original = by_id.get(str(override.get("id")), {})
    return {**original, **override}


def _pack_names(project: Project) -> list[str]:
    return builtin.names_in(project, "packs", ".json")


def _is_project_file(project: Project, name: str) -> bool:
    """Tell whether a pack is read from the project's own file, and not from the bundle."""
    return os.path.isfile(project.kit_file(f"{FOLDER}/{name}.json"))


def _read_pack(project: Project, name: str) -> list[RuleFields]:
    text = builtin.read(project, f"packs/{name}.json")
    if not text and not _is_project_file(project, name):
        names = ", ".join(_pack_names(project))
        raise KitError(f"{FOLDER}/{name}.json does not exist; the packs are {names}.")
    if not text or text.isspace():
        raise _unreadable(name, "it is empty")
    try:
        rules = json.loads(text)["rules"]
    except (ValueError, RecursionError) as error:
        raise _unreadable(name, str(error)) from None
    except (KeyError, TypeError):
        rules = None
    if not isinstance(rules, list) or set(map(type, rules)) - {dict}:
        raise _unreadable(name, '"rules" must be a list of rules')
    return rules


def _require_working_rules(name: str, pack: list[RuleFields]) -> None:
    """Refuse a pack with a rule that could never apply, which would otherwise be silently off."""
    from agent_kit.rules import validate

    try:
        for fields in pack:
            validate.check_essentials(fields)
    except ValueError as error:
        raise _unreadable(name, str(error)) from None


def _unreadable(name: str, cause: str) -> KitError:
    message = f"{FOLDER}/{name}.json cannot be read ({cause})."
    if f"packs/{name}.json" in builtin.NAMES:
        message += " Fix it, or delete it to use the built-in pack."
    return KitError(message)
