"""Seeded properties of merging JSON by key, and of writing the result back."""

import json
import random

from agent_starter import json_text, merge


def value(rng, depth=0):
    kind = rng.randrange(4 if depth else 1) if depth < 4 else 3
    if kind == 0:
        return {
            rng.choice(["a", "b", "c", "é", '"}', ""]): value(rng, depth + 1)
            for _ in range(rng.randint(0, 4))
        }
    if kind == 1:
        return [value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    return rng.choice([2, 3.5, None, True, "x", "], {", "\\"])


def saved(rng, data):
    separators = rng.choice([(",", ":"), (", ", ": "), (" , ", " : ")])
    text = json.dumps(
        data,
        indent=rng.choice([None, 0, 2, "\t"]),
        separators=separators,
        ensure_ascii=rng.random() < 0.5,
    )
    text = rng.choice(["", "\ufeff", "\n"]) + text + rng.choice(["", "\n", " \n\n"])
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode()


def test_extending_json_only_inserts_and_any_merge_can_be_written():
    rng = random.Random(1)
    for _ in range(2000):
        base, mine, new = value(rng), value(rng), value(rng)
        data = saved(rng, mine)
        assert json_text.rewrite(data, mine) == data

        rest = iter(json_text.rewrite(data, merge.values({}, mine, new)[0]))
        assert all(byte in rest for byte in data)

        merged = merge.values(base, mine, new)[0]
        assert json.loads(json_text.rewrite(data, merged)) == merged
        assert all(merged[key] == mine[key] for key in mine if key not in base and key not in new)
