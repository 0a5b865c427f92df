"""Put the test runner's old settings into a file that also holds the project's new ones."""

from __future__ import annotations

import json
import posixpath
import re

# Files that hold nothing but a runner's settings.
_OWN_FILES = (
    r"\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|\.rspec|phpunit.*\.xml(?:\.dist)?"
    r"|(?:jest|vitest|ava|playwright)\.(?:config|workspace|setup)\..*|\.mocharc\..*|setupTests\..*"
)
_SECTIONS = {
    "pyproject.toml": r"tool\.(?:pytest|tox)\b.*",
    "setup.cfg": r"tool:pytest|tox:.*|testenv.*",
    "Cargo.toml": r"\[test\]|profile\.test",
}
_CARGO_SWITCH = r"(?m)^(?:autotests|test|doctest|harness)\s*=\s*false.*\n?"
_PACKAGE_KEYS = ("jest", "mocha", "ava", "tap")
_TEST_SCRIPT = r"(?:pre|post)?test\b"
_VITE_TESTS = r"\btest\s*:"


def is_own(file: str) -> bool:
    return bool(re.fullmatch(_OWN_FILES, posixpath.basename(file)))


def with_old_settings(file: str, old: str, new: str, commands: list[str]) -> str | None:
    """Return a file's text with the runner set up as it was. None if that has not changed."""
    name = posixpath.basename(file)
    is_run = any(re.search(rf"(?<![\w.]){re.escape(name)}(?!\S)", text) for text in commands)
    text = new
    is_script = is_run and name.endswith(".sh")
    is_vites = name.startswith("vite.config.") and re.search(_VITE_TESTS, old + new)
    if is_own(file) or (old and (is_script or is_vites)):
        text = old
    elif name == "package.json" and old and new:
        text = _with_old_scripts(old, new)
    elif name in _SECTIONS and new:
        text = _with_old_sections(_SECTIONS[name], old, new)
    if name == "Cargo.toml" and old:
        text = re.sub(_CARGO_SWITCH, lambda line: line[0] if line[0] in old else "", text)
    return None if text == new else text


def _with_old_sections(pattern: str, old: str, new: str) -> str:
    section = re.compile(rf"(?m)^\[(?:{pattern})\].*\n?(?:(?!\[[\w\[\"]).*\n?)*")
    old_sections = [text.strip() for text in section.findall(old)]
    if old_sections == [text.strip() for text in section.findall(new)]:
        return new
    return "\n".join([section.sub("", new), *old_sections, ""])


def _with_old_scripts(old: str, new: str) -> str:
    try:
        before, after = (dict(json.loads(text.lstrip("\ufeff"))) for text in (old, new))
        old_scripts = dict(before.get("scripts", {}))
        scripts = dict(after.get("scripts", {}))
    except (ValueError, TypeError):
        return new
    package = {key: value for key, value in after.items() if key not in _PACKAGE_KEYS}
    package.update({key: before[key] for key in _PACKAGE_KEYS if key in before})
    scripts.update({key: old_scripts[key] for key in old_scripts if re.match(_TEST_SCRIPT, key)})
    if scripts:
        package["scripts"] = scripts
    return new if package == after else json.dumps(package, indent=2)
