"""Pick the secrets out of a file of settings or credentials. PORT=3000 is not one."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_bytes
from agent_kit.secrets import MASK_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_BYTES = 200_000
MIN_LENGTH = 4
MIN_RANDOM_LENGTH = 20
# A name, perhaps quoted, and then a value in quotes or else the rest of the line.
_SETTING = (
    r"""(?m)^[ \t]*[#;][^=\n]*$|"""  # a comment that is only prose
    r"""(?<![\w.-])([\w.-]{1,100})["']?[ \t]*(?:=|:(?=[ \t"]))[ \t]*"""
    r"""(?:"((?:[^"\\]|\\[\s\S]){0,9000})"|'([^']{0,9000})'|`([^`]{0,9000})`|([^{\[\n].*|))"""
)
_SECRET_WORDS = ("secret", "token", "password", "passwd", "passphrase", "credential", "apikey")
_SHORT_SECRET_WORDS = {"key", "keys", "pass", "pwd", "pw", "auth", "salt", "pepper", "pat", "pin"}
_KINDS_OF_SECRET_KEY = {"api", "apikey", "access", "private", "signing", "encryption", "master"}
# The last word of a name that is about a secret, and is not one.
_DESCRIPTIVE_WORDS = """
url uri endpoint host domain port path file dir name user username email id arn region bucket
header prefix type algorithm method mode provider backend driver issuer audience scope scopes
ttl expiry expires expiration in lifetime timeout seconds minutes hours days length size limit
rounds enabled required version sha commit hash digest model policy store helper tokens
hasher hashers scheme cipher encoding format
"""
_PLACEHOLDER_WORDS = """
your my the a an some db api app user admin root access auth real new old top super very here goes
me this it change changed replace insert put enter add set with not no for in to do use only pass
passwd password pw pwd secret token key value string random generate test testing dummy fake mock
example sample placeholder redacted default postgres mysql redis minio guest dev development local
prod production insecure unsafe please foo bar baz todo tbd fixme none null true false yes off jwt
enabled disabled sk pk live client session django 123 1234 12345 123456 12345678 abc
"""
_PLACEHOLDER_MARKS = ("your_", "your-", "changeme", "change_me", "change-me", "xxxxxx", "...")
_TEMPLATES = (".env.example", ".env.sample", ".env.template")
_PATH_STARTS = ("./", "../", "~/")


class Secret:
    """A secret value, and the name of the setting that holds it."""

    def __init__(self, name: str, value: str) -> None:
        self.name = name
        self.value = value


def read(path: str) -> str:
    """Return a file's text. Windows PowerShell saves as UTF-16."""
    data = read_bytes(path, MAX_BYTES) or b""
    encoding = "utf-8-sig"
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        encoding = "utf-16"
    return data.decode(encoding, errors="replace").replace("\r\n", "\n")


def in_files(paths: list[str]) -> list[Secret]:
    return [secret for path in paths for secret in in_text(path, read(path))]


def in_text(path: str, text: str) -> list[Secret]:
    """Return the secrets in the text of one secret file."""
    file_name = os.path.basename(path)
    if file_name.endswith((".pem", ".key")) or file_name.startswith("id_"):
        return _key_lines(file_name, text)
    if file_name.endswith("netrc"):
        passwords = re.findall(r"""\bpassword\s+(?:"([^"]*)"|(\S+))""", text)
        pairs = [("password", quoted or bare) for quoted, bare in passwords]
    elif file_name == ".pgpass":
        passwords = re.findall(r"(?m)^[^#:\n]*(?::[^:\n]*){3}:(.+)", text)
        pairs = [("password", password) for password in passwords]
    else:
        pairs = list(settings(text))
    secrets = []
    if "PRIVATE KEY" in text:
        secrets += _key_lines(file_name, text)
    # A password that repeats the user's or the database's name is a default.
    ordinary_values = {value for name, value in pairs if not _is_secret_name(name)}
    for name, value in pairs:
        parts = _secret_parts(name, value, may_be_password=value not in ordinary_values)
        secrets += [Secret(name, part) for part in parts]
    for line in text.split("\n"):
        if line.startswith("http") or looks_random(line.strip()):  # with no name before it
            secrets += [Secret(file_name, part) for part in _secret_parts("", line.strip())]
    return _without_defaults(secrets, os.path.dirname(path))


def _without_defaults(secrets: list[Secret], folder: str) -> list[Secret]:
    """Drop the passwords that everyone has from the template. A generated key is never one."""
    if not secrets:
        return []
    templates = "\n".join(read(os.path.join(folder, name)) for name in _TEMPLATES)
    defaults = set(re.split(r"""[\s=:@"']""", templates))
    return [item for item in secrets if item.value not in defaults or looks_random(item.value)]


def settings(text: str) -> Iterator[tuple[str, str]]:
    """Yield each name and value of a dotenv, INI, TOML, YAML or JSON text, in comments too."""
    for match in re.finditer(_SETTING, text):
        name, double_quoted, single_quoted, backquoted, bare = match.groups()
        if name is None:
            continue
        if bare is None:
            yield name, double_quoted or single_quoted or backquoted or ""
        else:
            yield name, bare.partition(" #")[0].partition("\t#")[0].strip()


def _secret_parts(name: str, value: str, may_be_password: bool = False) -> list[str]:
    """Return what is secret in a value: all of it, some parts, or nothing."""
    if len(value) < MIN_LENGTH or "-----BEGIN" in value:
        return []
    if "://" in value or "password=" in value.lower() or "pwd=" in value.lower():
        return _in_address(name, value)
    if _is_secret_name(name):
        if value.startswith(("{", "[")):
            return _random_words(value)
        if not may_be_password or is_placeholder(value) or _is_path(value):
            return []
        if _is_lookup_key(name, value):
            return []
        if value.isdigit() and len(value) < 6 and not name.lower().endswith(("password", "pin")):
            return []
        return [value, *_random_words(value)]
    if _is_public_name(name) or _is_path(value):
        return []
    return _random_words(value)


def _in_address(name: str, address: str) -> list[str]:
    """Return the passwords and keys in a URL or a connection string."""
    passwords = re.findall(r"(?i)(?:password|pwd|token|secret|key|sig)=([^;&\s]+)", address)
    for user, password in re.findall(r"://([^:/@\s]*):([^\s/]+)@", address):
        if password != user:
            passwords.append(password)
    if "%" in address:
        from urllib.parse import unquote

        passwords += [unquote(password) for password in passwords]
    parts = [word for word in passwords if len(word) >= MIN_LENGTH and not is_placeholder(word)]
    parts += _random_words(" ".join(re.findall(r"://([^:/@\s]+)[:@]\S*(?<=@)", address)))
    if "hook" in f"{name} {address}".lower() or _is_secret_name(name):
        path = address.partition("://")[2].partition("/")[2]
        parts += _random_words(path.replace("/", " "))
    return parts


def _key_lines(name: str, text: str) -> list[Secret]:
    """Return each line of the private keys in a text, or the whole of a bare key."""
    if "PRIVATE KEY" not in text:
        if "-----" in text or name.endswith(".pub") or len(text.split()) != 1:
            return []
        return [Secret(name, text.strip())]
    secrets = []
    for block in text.replace("\\n", "\n").split("-----BEGIN ")[1:]:
        title, _, rest = block.partition("-----")
        if "PRIVATE KEY" in title:
            words = rest.partition("-----")[0].split()
            secrets += [Secret(name, word) for word in words if len(word) >= 16]
    return secrets


def _words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1_\2", name).lower())


def _is_secret_name(name: str) -> bool:
    words = _words_of(name)
    if not words or _is_public_name(name):
        return False
    if words[-1] in _SHORT_SECRET_WORDS or words[-1].endswith("pass") or "key" in words:
        return True
    return any(word in "".join(words) for word in _SECRET_WORDS)


def _is_lookup_key(name: str, value: str) -> bool:
    """Tell whether a setting is like SORT_KEY=created_at or CACHE_KEY=shop-v2."""
    if _is_secret_name(name.lower().replace("key", "")):
        return False
    if not re.fullmatch(r"[a-z_:.-]+(?:[_:.-]v\d+)?", value):
        return False
    return _KINDS_OF_SECRET_KEY.isdisjoint(_words_of(name)) and len(value) < MIN_RANDOM_LENGTH


def _is_public_name(name: str) -> bool:
    words = _words_of(name)
    if words[-2:] == ["key", "id"]:  # half of a pair of credentials
        return False
    if "public" in words[:2] and "secret" not in words:  # as in NEXT_PUBLIC_, sent to browsers
        return True
    if "publishable" in words or words[-2:] in (["public", "key"], ["authority", "data"]):
        return True
    return bool(words) and words[-1] in _DESCRIPTIVE_WORDS.split()


def _is_path(value: str) -> bool:
    if value.startswith(_PATH_STARTS) or value.endswith((".json", ".pem", ".key")):
        return True
    return value.startswith("/") and not any(map(looks_random, [value, *value.split("/")]))


def is_placeholder(value: str) -> bool:
    """Tell whether a value only stands for a secret, as `changethis` and `${KEY}` do."""
    lowercase = value.lower()
    if value.startswith(("${", "$(", "{{", "<", MASK_START, "[hidden]", "%(", "op://")):
        return True
    if value.startswith("$") and value[1:].isidentifier() and value.isupper():
        return True
    if not lowercase.strip("x*.0-_") or any(mark in lowercase for mark in _PLACEHOLDER_MARKS):
        return True
    return _is_made_of(re.sub(r"[-_. ]", "", lowercase), _PLACEHOLDER_WORDS.split())


def _is_made_of(text: str, words: list[str]) -> bool:
    word_starts = {0}
    for position in range(len(text)):
        if position in word_starts:
            word_starts.update(
                position + len(word) for word in words if text.startswith(word, position)
            )
    return len(text) in word_starts


def _random_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[\w+/=.~-]+", text) if looks_random(word)]


def looks_random(word: str) -> bool:
    """Tell whether a word looks generated: it is long, and keeps changing its kind of character."""
    if len(word) < MIN_RANDOM_LENGTH or " " in word or "=" in word.rstrip("=") or ":" in word:
        return False
    digit_runs = len(re.findall(r"[a-zA-Z]\d+[a-zA-Z]", word))
    case_changes = len(re.findall(r"[A-Z][a-z]{1,2}(?=[A-Z\d])", word))
    return digit_runs + case_changes >= 3
