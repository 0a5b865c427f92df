"""Which settings name a database on another host. The hosts are made up."""

import pytest

from agent_kit.testing import databases

COMPOSE = "services:\n  db:\n    image: postgres\n    container_name: shop_pg\n"


def hosts(folder, text):
    (folder / ".env").write_text(text)
    (folder / "compose.yaml").write_text(COMPOSE)
    return [database.host for database in databases.on_other_hosts([str(folder)])]


@pytest.mark.parametrize(
    "text",
    [
        "DATABASE_URL=postgres://app:pw@far.invalid:5432/shop",
        'export STORE="postgresql+psycopg://app:pw@FAR.invalid/shop" # live',
        "DATABASE_URL='mysql2://app:p@ss/w#rd@far.invalid/shop'",
        "DATABASE_URL=postgres://far.invalid/shop?password=p@ss",
        "DATABASE_URL=postgres:///shop?host=far.invalid",
        "MONGO=mongodb://localhost:27017,far.invalid:27017/shop",
        "CACHE=rediss://:pw@far.invalid:6380/0",
        "SPRING_DATASOURCE_URL=jdbc:sqlserver://far.invalid:1433;password=p@ss",
        "SUPABASE_URL=https://far.invalid",
        "DB_DSN=app:pw@tcp(far.invalid:3306)/shop",
        "PG_DSN=host=far.invalid dbname=shop password=pw",
        "ConnectionStrings__Shop=Server=tcp:far.invalid,1433;Password=pw",
        "PGHOST=far.invalid",
        "DB_HOST = far.invalid:5432\r\n",
        "TEST_MYSQL_HOST=far.invalid\nREDIS_HOST=far.invalid",
        "WHERE=far.invalid\nDATABASE_URL=postgres://app:pw@${WHERE}/shop",
        "DB_HOST=${NOT_SET_ANYWHERE:-far.invalid}",
    ],
)
def test_another_host_is_found(tmp_path, text):
    assert hosts(tmp_path, text) == ["far.invalid"]


@pytest.mark.parametrize("host", ["192.0.2.7", "prod-db", "127.far.invalid", "2001:db8::7"])
def test_so_is_an_address_or_a_name_that_compose_does_not_start(tmp_path, host):
    assert hosts(tmp_path, f"DB_HOST={host}") == [host]


@pytest.mark.parametrize(
    "text",
    [
        "DATABASE_URL=postgres://app:pw@localhost/shop",
        "DATABASE_URL=postgres://app:pw@127.0.0.1:5432/shop",
        "DATABASE_URL=postgres://app:pw@[::1]:5432/shop",
        "DATABASE_URL=postgres://app@/shop",
        "DATABASE_URL=postgres:///shop?host=/var/run/postgresql",
        "DATABASE_URL=postgres://%2Fvar%2Frun/shop",
        "DATABASE_URL=sqlite:///shop.db",
        "DATABASE_URL=sqlite://shop.db",
        "DATABASE_URL=file:./dev.db",
        "DATABASE_URL=postgres://app:pw@db:5432/shop",
        "DB_HOST=shop_pg",
        "DB_HOST=host.docker.internal",
        "DB_HOST=::1",
        "DB_HOST=",
        "PGHOST=/tmp",
        "# DATABASE_URL=postgres://app:pw@far.invalid/shop",
        "DB_HOST=far.invalid\nDB_HOST=localhost",
        "API_URL=https://far.invalid\nSMTP_HOST=far.invalid\nDB_NAME=far.invalid",
        "DB_PASSWORD=host=far.invalid",
    ],
)
def test_this_machine_and_other_settings_are_not(tmp_path, text):
    assert hosts(tmp_path, text) == []


def test_an_address_that_cannot_be_read_is_asked_about_and_not_shown(tmp_path):
    text = "DATABASE_URL=postgres://app:hunter2?x=1@far.invalid/shop"
    assert hosts(tmp_path, text) == ["the host of DATABASE_URL"]


def test_the_environment_counts(monkeypatch):
    monkeypatch.setenv("PGHOST", "far.invalid")
    [database] = databases.on_other_hosts([])
    assert str(database) == "far.invalid (PGHOST in the environment)"
