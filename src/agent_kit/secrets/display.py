"""Hide whatever looks like a secret in text that a room, a reviewer or a commit will see."""

from __future__ import annotations

import json
import re

from agent_kit import builtin
from agent_kit.clients import Decision
from agent_kit.project import Project
from agent_kit.secrets import locations, masking, samples, values

HIDDEN = "[hidden]"
_QUOTES = "\"'`"
_PRIVATE_KEY = r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(.{16,9000}?)(?=-----END|\Z)"
_URL_PASSWORD = r"://[^:/@\s]{0,100}:([^\s/\"]{1,200})@"
_LABELS = ("pass", "pw", "secret", "token", "key", "pin", "credential", "login", "bearer")
_LABELLED_VALUE = (
    r"(?i)(?:(?P<password>pass(?:word|wd|phrase|code)"
    r"|(?<![a-z])(?:pwd?|pass(?==)|pin(?=\W+(?:is )?\d{4})))"
    r"|(?<![a-z])(?:login(?=:| is)|bearer)|secret|token|(?:api|access|private|[_-])[ ]?key"
    r"|credentials?)(?![a-z])[\"']?"
    r"(?P<link>=|[ \t]*[=:][ \t]*|(?: (?:for|of|to|on)(?: \S+){1,4}?)? (?:is|was|are):? +| +)"
    r"(?=(?P<value>\"[^\"\n]+\"|'[^'\n]+'|`[^`\n]+`|\S+))"
)
# Where a password stands by its place in a command. The first group is the password.
_PASSWORD_OPTIONS = (
    r"\b(?:curl|https?|xh) [^\n|;]{0,200}?(?<= )(?:-u|--user|-a|--auth)[ =]?[\"']?[^\s:]+:(\S+)",
    r"\b(?:mysql|mariadb)\w*\b[^\n|;]{0,200}? -p(\S+)",
    r"\b(?:sshpass|mongo\w*|(?:docker|podman|az) login)\b[^\n|;]{0,200}?(?<= )-p ?(\S+)",
    r"\bredis-cli\b[^\n|;]{0,200}? -a (\S+)",
)
# Where a sentence may have one, further from its label. It counts only if it is unlike a word.
_PASSWORD_PHRASES = (
    r"(?i)\b(?:password|passphrase|creds|credentials|login)\b[^\n:.]{0,60}: *(\S+)",
    r"(?i)\b(?:creds|credentials|login|(?:log|sign)(?:ged|ed)? in)\b[^\n/]{0,60}\S */ *(\S+)",
    r"(?i)(?<![^\s(])([^\s(]+) (?:is|as) (?:the|my|our|its|their)(?: \w+)? pass(?:word|phrase)\b",
)
_CODE_WORD = r"(?i)test_[a-z]+_|[\w/.-]+\.[a-z]{2,4}(?::|\W*\Z)|(?:sha|md|argon|pbkdf|base|oauth)\d"
# What follows "the password is" in a sentence about passwords.
_ORDINARY_WORDS = """
a an the too not no never always now still also only just at in on of for to from by with as if so
and or but what when where that this it its their my our your very more less over under above below
wrong right correct incorrect invalid valid empty blank null none weak strong short long bad good ok
fine set reset sent shown kept lost hidden broken forgotten stolen given taken written known unknown
visible optional mandatory secure insecure safe unsafe public private plain plaintext clear case
same different shorter longer new old there here read made left one out being present absent unique
true false str string text min max minimum maximum must should field
"""


def mask_secrets(project: Project, text: str) -> str:
    """Return a text without the secrets in it, for display. Mask first, and shorten afterwards."""
    return Masker(project).mask(text)


def mask_decision(project: Project, decision: Decision, has_test_output: bool) -> None:
    """Mask what a hook shows the person, and any test output that it hands the agent."""
    masker = Masker(project)
    decision.to_person = [masker.mask(text) for text in decision.to_person]
    if has_test_output:
        decision.to_agent = [masker.mask_code(text) for text in decision.to_agent]


class Masker:
    """Masks many texts, having read the project's secret files once."""

    def __init__(self, project: Project) -> None:
        self._secrets = values.in_files(locations.find(project))
        self._source = samples.SourceText(project.root)
        rules = json.loads(builtin.original("packs/secrets.json"))["rules"]
        self._shapes = [rule for rule in rules if "placeholder" in rule]

    def mask(self, text: str) -> str:
        """Mask a person's words, where "the password is ..." gives one away too."""
        text = self.mask_code(text)
        if any(label in text.lower() for label in _LABELS):
            text = _hide(text, self._labelled_secrets(text))
        return _hide(text, _unlabelled_passwords(text))

    def _labelled_secrets(self, text: str) -> list[tuple[int, int]]:
        spans = []
        for match in re.finditer(_LABELLED_VALUE, text):
            value = _labelled_value(match)
            if not _is_secret(match, value):
                continue
            unquoted = value.strip(_QUOTES)
            # In a sentence, a person who gives a weak password still means it.
            is_made_up = match["link"].strip() == "=" and samples.is_made_up(unquoted)
            if not is_made_up and not self._source.has(match[0], unquoted):
                spans.append((match.start("value"), match.start("value") + len(value)))
        return spans

    def mask_code(self, text: str) -> str:
        """Mask only known values and known shapes: in code, `password = x` is no secret."""
        text = masking.mask_values(text, self._secrets, HIDDEN)
        if "PRIVATE KEY" in text:
            text = re.sub(_PRIVATE_KEY, _without_key, text)
        lowercase_text = text.lower()
        for rule in self._shapes:
            if _has_hint(rule["hints"], lowercase_text):
                text = _hide(text, self._spans(rule["pattern"], rule["placeholder"], text))
        if "://" in text:
            text = _hide(text, self._spans(_URL_PASSWORD, r"[$<{%].*", text))
        return text

    def _spans(self, pattern: str, placeholder: str, text: str) -> list[tuple[int, int]]:
        """Return where the value of each match is, unless it is a placeholder or a sample."""
        spans = []
        for match in re.finditer(pattern, text, re.MULTILINE):
            group = match.lastindex or 0
            value = match[group]
            if re.fullmatch(placeholder, value) or samples.is_made_up(value):
                continue
            if not self._source.has(text[match.start() : match.start(group)], value):
                spans.append(match.span(group))
        return spans


def _has_hint(hints: str | list[str], lowercase_text: str) -> bool:
    if isinstance(hints, str):
        hints = hints.split()
    return any(hint in lowercase_text for hint in hints)


def _without_key(match: re.Match[str]) -> str:
    return match[1] + re.sub(r"[A-Za-z0-9/][A-Za-z0-9+/=]{31,}", HIDDEN, match[2])


def _labelled_value(match: re.Match[str]) -> str:
    """Return a labelled value, without the rest of its address, string or sentence."""
    value = match["value"]
    if len(value) > 2 and value[0] in _QUOTES and value[-1] == value[0]:
        return value
    before = match.string[max(0, match.start() - 500) : match.start()].rpartition("\n")[2]
    endings = [r"[&;][\w.-]+="]
    if re.search(r"[?&#][\w.-]*\Z", before):  # a parameter of an address
        endings.append("[&#]")
    endings += [rf"{quote}(?!\w)" for quote in _QUOTES if quote in before]
    return re.split("|".join(endings), value)[0].rstrip(".,;)")


def _is_secret(match: re.Match[str], value: str) -> bool:
    """Tell whether the word after a label such as "password" is one, or just the next word."""
    value = value.rstrip(".,;:)?")
    link = match["link"].strip()
    if len(value) < 3 or value.lstrip(_QUOTES).startswith((HIDDEN, "$", "<", "(")):
        return False
    if link != "=" and _is_about_code(match):
        return False
    if link == "=":
        return not (value.isdigit() and not match["password"])
    is_unlike_a_word = _is_unlike_a_word(value)
    if not match["password"]:
        return is_unlike_a_word and len(value) >= (6 if link else 12)
    if not link:
        return is_unlike_a_word
    if is_unlike_a_word or value[0] in _QUOTES:
        return True
    word = value.lower().rstrip("!")
    return word not in _ORDINARY_WORDS.split() and not word.endswith(("ed", "ing", "ly", "able"))


def _is_unlike_a_word(value: str) -> bool:
    return bool(re.search(r"[a-zA-Z]\d|\d[a-zA-Z]{3}|\w[!@#$%^&*+]\w|\d{4}", value))


def _unlabelled_passwords(text: str) -> list[tuple[int, int]]:
    """Return where the passwords are that have no label just before them."""
    lowercase_text = text.lower()
    patterns: list[str] = []
    if " -" in text:
        patterns += _PASSWORD_OPTIONS
    if _has_hint("pass cred log sign", lowercase_text):
        patterns += _PASSWORD_PHRASES
    spans = []
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            value = match[1].rstrip(".,;)")
            if value.lstrip(_QUOTES).startswith((HIDDEN, "$", "<")):
                continue
            if pattern in _PASSWORD_OPTIONS or _looks_like_password(value):
                spans.append((match.start(1), match.start(1) + len(value)))
    return sorted(spans)


def _looks_like_password(value: str) -> bool:
    is_code = bool(re.match(_CODE_WORD, value)) or "/" in value
    has_letters = any(char.isalpha() for char in value)
    return len(value) >= 7 and has_letters and _is_unlike_a_word(value) and not is_code


def _is_about_code(match: re.Match[str]) -> bool:
    """Tell whether the label ends a test's name, or the value is a test, a file or a method."""
    before_label = match.string[max(0, match.start() - 100) : match.start()]
    if re.search(r"(?<![a-z])test_?\w*\Z", before_label):
        return True
    return bool(re.match(_CODE_WORD, match["value"]))


def _hide(text: str, spans: list[tuple[int, int]]) -> str:
    pieces = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], HIDDEN]
            position = end
    return "".join(pieces) + text[position:]
