"""A new client is one class and one line of the registry."""

import json

import pytest

from agent_kit import events
from agent_kit.clients import Call, Event, registry


class Telegraph:
    """Its payload is a shell command, and its reply a word."""

    offers_write = True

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


@pytest.mark.parametrize("name", registry.CLIENTS)
def test_every_client_refuses_its_own_sample_and_guards_its_settings(kit, name):
    client = registry.CLIENTS[name]
    reply = events.handle(client.sample_write(str(kit), str(kit / "data/a")).encode(), name)
    assert json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert {kit.offer_write(file).verdict for file in client.settings_files} == {"ask"}
