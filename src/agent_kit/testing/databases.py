"""Find the databases on other hosts that the environment or a .env file names."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text

# Those that frameworks load for a test run.
ENV_FILES = (".env", ".env.local", ".env.test", ".env.test.local", ".env.testing")
COMPOSE_FOLDERS = (".", "docker", ".devcontainer")

# A URL's scheme, or a word of a variable's name, starts with one of these.
_ENGINES = (
    *("postgres", "postgis", "pgsql", "mysql", "mariadb", "mongo", "redis", "valkey", "mssql"),
    *("sqlserver", "oracle", "cockroach", "clickhouse", "cassandra", "neo4j", "couchdb", "libsql"),
    *("snowflake", "redshift", "supabase", "elasticsearch", "opensearch", "influx", "prisma"),
)
_DATABASE_WORDS = ("db", "database", "datasource", "pg", "sql", "rds", "connectionstrings")
_HOST_WORDS = ("host", "hosts", "hostname", "server", "addr", "address", "endpoint")
_HOST_VARIABLES = ("pghost", "pghostaddr", "dbhost")
_SECRET_WORDS = ("password", "pass", "pwd", "secret", "key", "token")
_FILE_SCHEMES = ("sqlite", "file", "duckdb", "unix", "spatialite")
_THIS_MACHINE = ("localhost", "0.0.0.0", "::1", "::", "host.docker.internal", ".")

_ASSIGNMENT = r"(?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(.*)"
_REFERENCE = r"\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)"
_HOST_OPTION = r"(?i)(?:^|[\s;?&:])(?:host|hostaddr|server|data source)\s*=\s*(?:tcp:)?([^\s;&]+)"
_HOST_AND_PORT = r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d*)?(?:\\\w+)?"


class Database:
    """Where a database is, and the setting that says so. It never holds a password."""

    def __init__(self, host: str, variable: str, source: str) -> None:
        self.host = host
        self.variable = variable
        self.source = source

    def __str__(self) -> str:
        return f"{self.host} ({self.variable} in {self.source})"


def on_other_hosts(folders: list[str]) -> list[Database]:
    """Return one database for each other host that the environment or the folders' files name."""
    sources = {"the environment": dict(os.environ)}
    for folder in folders:
        for name in ENV_FILES:
            path = os.path.normpath(os.path.join(folder, name))
            sources[path] = _read_variables(path)
    by_host: dict[str, Database] = {}
    for source, variables in sources.items():
        for variable, value in variables.items():
            for host in _hosts_in(variable, value):
                if not _is_local(host, folders):
                    by_host.setdefault(host, Database(host, variable, source))
    return list(by_host.values())


def _read_variables(path: str) -> dict[str, str]:
    """Return what a .env file sets, with its references to other variables filled in."""
    text = read_text(path)
    if not text:
        return {}
    variables: dict[str, str] = {}

    def value_of(reference: re.Match[str]) -> str:
        name = reference[1] or reference[3]
        return variables.get(name) or os.environ.get(name) or reference[2] or ""

    for name, value in re.findall(_ASSIGNMENT, text):
        if value.startswith(("'", '"')):
            value = value[1:].partition(value[0])[0]
        else:
            value = value.partition(" #")[0].strip()
        if "$" in value:
            value = re.sub(_REFERENCE, value_of, value)
        variables[name] = value
    return variables


def _hosts_in(variable: str, value: str) -> list[str]:
    """Return the database hosts in one setting: a URL, a connection string or a host variable."""
    words = variable.lower().replace(".", "_").split("_")
    scheme, is_url, location = value.partition("://")
    scheme = scheme.lower().removeprefix("jdbc:")
    is_database_url = bool(is_url) and scheme.startswith(_ENGINES)
    if not is_database_url and not _is_about_a_database(words):
        return []
    if not is_database_url and words[-1] in _SECRET_WORDS:
        return []
    if is_url and any(name in scheme for name in _FILE_SCHEMES):
        return []
    addresses = re.findall(_HOST_OPTION, value)
    if is_url and not addresses:
        return _hosts_in_url(location, variable)
    addresses += re.findall(r"@tcp\(([^)]+)\)", value)  # as Go's MySQL driver has it
    is_host_variable = words[-1] in _HOST_WORDS or words[-1] in _HOST_VARIABLES
    if not addresses and is_host_variable:
        addresses = [value]
    return [host for address in addresses for host in _hosts_in_address(address)]


def _is_about_a_database(words: list[str]) -> bool:
    return any(
        word in _DATABASE_WORDS or word in _HOST_VARIABLES or word.startswith(_ENGINES)
        for word in words
    )


def _hosts_in_url(location: str, variable: str) -> list[str]:
    """Return the hosts in what follows `://`. A password may hold any sign, so it goes first."""
    without_options = re.split(r"[?;]\w+=", location)[0]
    address = without_options.rpartition("@")[2].partition("/")[0]
    if not address or address.lower().startswith(("%2f", ":", "(localdb)")):
        return []  # the default host, or a socket
    return _hosts_in_address(address) or [f"the host of {variable}"]


def _hosts_in_address(address: str) -> list[str]:
    """Return the hosts in `a:5432,b:5432`, without their ports. A socket's path has none."""
    hosts = []
    for part in address.lower().split(","):
        match = re.fullmatch(_HOST_AND_PORT, part.strip())
        if match and not part.isdigit():  # SQL Server puts its port after a comma
            hosts.append(match[1] or match[2])
        elif re.fullmatch(r"[\da-f]*(?::[\da-f]*){2,}", part):
            hosts.append(part)
    return hosts


def _is_local(host: str, folders: list[str]) -> bool:
    if host in _THIS_MACHINE or host.endswith(".localhost"):
        return True
    if host.startswith("127.") and host.replace(".", "").isdigit():
        return True
    return "." not in host and any(_is_compose_service(host, folder) for folder in folders)


def _is_compose_service(host: str, folder: str) -> bool:
    """Tell whether a Compose file in the folder starts a container by this name."""
    name = re.escape(host)
    definition = rf"""(?mi)^ +(?:{name}:|(?:container_name|hostname): *["']?{name}["']?)(?!\S)"""
    for subfolder in COMPOSE_FOLDERS:
        for path in _compose_files(os.path.join(folder, subfolder)):
            if re.search(definition, read_text(path)):
                return True
    return False


def _compose_files(folder: str) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    names = [name for name in names if "compose" in name and name.endswith((".yml", ".yaml"))]
    return [os.path.join(folder, name) for name in names]
