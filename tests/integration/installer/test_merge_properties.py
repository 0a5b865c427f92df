"""Seeded properties: whatever the user and the template do, nothing of the user's is lost."""

import random

import pytest

from agent_starter import lock
from agent_starter.commands import carry_out
from agent_starter.lock import Lock, Origin
from agent_starter.plan.files import Choices, Transition
from agent_starter.plan.install import plan_install
from agent_starter.render import Kit


def edited(rng, lines, mark):
    lines = list(lines)
    for _ in range(rng.randint(0, 3)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randint(0, 2)] = [f"{mark}-{rng.random()}"] * rng.randint(0, 1)
    return lines


@pytest.mark.parametrize("seed", range(30))
def test_no_line_that_a_user_wrote_is_ever_lost(scratch, seed):
    rng, shop = random.Random(seed), scratch("shop")
    names = [
        "CLAUDE.md",
        "PLAN.md",
        "docs/a.md",
        ".claude/hooks/kit.py",
        ".claude/hooks/agent_kit/a.py",
    ]
    template = {name: [f"line {n}" for n in range(12)] for name in names}

    def users_lines():
        files = (content for _, content in shop.tree().values() if content is not True)
        return {line for content in files for line in content.split() if line.startswith(b"user-")}

    for version in range(6):
        for name in rng.sample(names, 2):
            old = shop.read(name).splitlines() if (shop / name).exists() else []
            shop.write({name: rng.choice(["\n", "\r\n"]).join([*edited(rng, old, "user"), ""])})
        template = {name: edited(rng, lines, "kit") for name, lines in template.items()}
        kit = Kit(
            {
                name: "\n".join([*template[name], ""]).encode()
                for name in names
                if rng.random() < 0.9
            }
        )
        settled = {
            name: rng.choice(["keep", "take", "", ""])
            for name in ("docs/a.md", names[3])
            if name in kit.files
        }
        choices = Choices(
            *(frozenset(n for n in settled if settled[n] == way) for way in ("keep", "take"))
        )
        new, before = Lock(Origin(str(version), "digest"), {}), users_lines()

        def fill(plan, kit=kit, new=new, choices=choices):
            old = lock.read(shop.path) or Lock(new.source, {})
            plan_install(plan, Transition(kit, old, new, choices))

        carry_out(shop.path, fill, dry_run=False)
        assert users_lines() == before
        assert not any(
            b"<<<<<<<" in content for _, content in shop.tree().values() if content is not True
        )
