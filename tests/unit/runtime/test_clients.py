"""A new client is one class and one line of the registry."""

import json

import pytest

from agent_kit import events
from agent_kit.clients import Call, Event, registry


class Telegraph:
    """Its payload is a shell command, and its reply a word."""

    offers_write = True
    takes_ask_for_yes = False

    def read(self, data):
        event = Event("before_tool", ".", "s1")
        event.calls = [Call("1", data.decode())]
        return [event]

    def reply(self, decision):
        return decision.verdict.upper()


@pytest.mark.parametrize(
    ("command", "reply"),
    [(b"echo x > data/a.csv", "DENY"), (b"git push", "ASK"), (b"ls", ""), (b"\xff", "ASK")],
)
def test_a_registered_client_gets_the_guard(kit, monkeypatch, command, reply):
    monkeypatch.setitem(registry.CLIENTS, "telegraph", Telegraph)
    assert events.handle(command, "telegraph") == reply


@pytest.mark.parametrize("file", registry.SETTINGS_FILES)
def test_a_change_to_any_clients_settings_is_put_to_the_person(kit, file):
    assert kit.offer_write(file).verdict == "ask"


def test_the_default_clients_sample_is_refused(kit):
    sample = registry.DEFAULT.sample_write(str(kit), str(kit / "data/a"))
    reply = json.loads(events.handle(sample.encode()))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
