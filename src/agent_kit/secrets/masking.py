"""Replace the values of known secrets in what the agent is about to see."""

from __future__ import annotations

import json
import re

from agent_kit.secrets import MASK_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.secrets.values import Secret

NOTE = (
    f"{MASK_START}NAME] in this output stands for a secret, and is not what the file or the "
    "program has. Leave such lines as they are, and let programs load the value by its name."
)


def is_distinctive(value: str) -> bool:
    """Tell whether a value is unlikely to turn up in a text by chance, as a plain word would."""
    if value.isdigit():
        return len(value) >= 8
    if re.fullmatch(r"[A-Za-z][a-z]*(?:[-_ ][a-z]+)*", value):
        return len(value) >= 12
    return len(value) >= 6


def mask_values(text: str, secrets: list[Secret], mask: str = "") -> str:
    """Replace each secret with `mask`, or by default with a mask that names its setting."""
    for secret in sorted(secrets, key=lambda secret: -len(secret.value)):
        for spelling in _spellings(secret.value):
            if spelling in text:
                text = _replace(text, spelling, secret, mask or f"{MASK_START}{secret.name}]")
    return text


def _spellings(value: str) -> list[str]:
    """Return a value as it is in its file, as programs load it, and as JSON or a URL holds it."""
    if value.isalnum() and value.isascii():
        return [value]
    loaded = value.replace('\\"', '"').replace("\\$", "$").replace("\\\\", "\\")
    in_url = re.sub(r"[^\w.~-]", lambda match: f"%{ord(match[0]):02X}", loaded)
    return list(dict.fromkeys([value, loaded, json.dumps(loaded)[1:-1], in_url]))


def _replace(text: str, spelling: str, secret: Secret, mask: str) -> str:
    if is_distinctive(secret.value):
        return text.replace(spelling, mask)
    # A short or plain one is masked only after its name, or as the password of a URL.
    before = rf"""{re.escape(secret.name)}["']?[ \t]*[=: ][ \t]*["']?|://[^:/@\s]*:"""
    return re.sub(rf"({before}){re.escape(spelling)}(?!\w)", lambda match: match[1] + mask, text)


def mask_output(output: object, secrets: list[Secret]) -> object:
    """Mask each text in a tool's output, and keep its shape."""
    if isinstance(output, str):
        return mask_values(output, secrets)
    if isinstance(output, list):
        return [mask_output(item, secrets) for item in output]
    if isinstance(output, dict):
        return {key: mask_output(item, secrets) for key, item in output.items()}
    return output
