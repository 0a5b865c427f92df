"""Commands from a small grammar: the reader must name exactly the files that bash changes.

Every path in the grammar is inside the scratch folder, and every write changes what it reaches.
"""

import os
import random
import shlex
import shutil
import subprocess

import pytest

from agent_kit.shell import reader

NAMES = ("a.txt", "b.txt", "c d.txt", "e's.log")
FOLDERS = (".", "sub", "sub/deep")
WRITERS = (
    "echo more >> {}",
    "printf new > {}",
    "ls missing 2> {}",
    "echo new | tee {} > /dev/null",
    "rm -f {}",
    "sed -i.bak s/old/new/ {}",
    'cp "$SOURCE" {}',
    'sort -o {} "$SOURCE"',
    "chmod 600 {}",
    "cat > {} <<'END'\nrm a.txt\nEND\n:",
)
READERS = ("cat {}", "wc -l < {}", "sed s/old/new/ {}", "echo rm {} '>' b.txt", "grep -c '>' {}")


def quoted(rng, name):
    escaped = "".join("\\" + char if char in " '" else char for char in name)
    halves = shlex.quote(name[:2]) + f'"{name[2:]}"'
    return rng.choice([shlex.quote(name), f'"{name}"', escaped, halves, f'"$PWD/{name}"'])


def action(rng):
    name, other = rng.sample(NAMES, 2)
    word, use = quoted(rng, name), rng.choice(WRITERS + READERS).format
    each = use('"$f"')
    glob = rng.choice(["*.txt", "[ab].txt", "?.txt", "*.log", "{a,b}.txt", "./*.log"])
    return rng.choice(
        [
            use(word),
            f"f={word}; {each}",
            f'f="{name}.x"; ' + use('"${f%.x}"'),
            f'f="x/y/{name}"; ' + use('"${f##*/}"'),
            f"f={word}; f={quoted(rng, other)} true; {each}",
            f"list=({quoted(rng, other)} {word}); " + use('"${list[1]}"'),
            use(f'"$(echo {word})"'),
            f"for f in {glob}; do {each}; done",
            f"for f in {word} {quoted(rng, other)}; do {each}; break; done",
            f"for f in *.txt; do [[ $f == a* ]] && continue; {each}; done",
            f"for f in *.txt *.log; do case $f in b*|*.log) {each};; esac; done",
            f"printf '%s\\n' {word} | while read -r f; do {each}; done",
            f'act() {{ local f="$1"; {each}; }}; act {word}',
            f"if [ -f {word} ]; then {use(word)}; else {use(quoted(rng, other))}; fi",
            f"{rng.choice(['env A=1', 'nice -n 1', 'command'])} rm {glob}",
            "find . -name '*.log' " + rng.choice(["-delete", "-exec rm {} +", "-print"]),
            "find . -maxdepth 1 -name '*.txt' -print0 | xargs -0 " + rng.choice(["rm", "cat"]),
        ]
    )


def command(rng):
    text = action(rng)
    for _ in range(rng.randint(0, 3)):
        text = rng.choice(
            [
                f"( {text} )",
                f"{{ {text}; }} 2> /dev/null",
                f"bash -c {shlex.quote(text)}",
                f"eval {shlex.quote(text)}",
                f"true && {{ {text}; }}",
                f"true || {{ {text}; }}",
                f"(cd /); {text}",
                f"# it's > a.txt\n{text}",
                f"echo {shlex.quote(text)}",
            ]
        )
    return rng.choice(["", "cd sub && ", "cd sub/deep; ", "cd sub; cd ..; ", "cd link\n"]) + text


def contents(root):
    files = [root / folder / name for folder in FOLDERS for name in NAMES]
    return {str(file): (file.read_text(), file.stat().st_mode) for file in files if file.exists()}


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("seed", range(4))
def test_the_reader_agrees_with_bash(seed, tmp_path, monkeypatch):
    rng, root, source = random.Random(seed), tmp_path.resolve() / "work", tmp_path / "source"
    source.write_text("copied\n")
    monkeypatch.setenv("SOURCE", str(source))
    env = {"PATH": os.defpath, "HOME": str(tmp_path), "SOURCE": str(source)}
    for _ in range(60):
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True, exist_ok=True)
            for name in NAMES:
                (root / folder / name).write_text("old\n")
                (root / folder / name).chmod(0o644)
        (root / "link").symlink_to("sub/deep")
        text, before = command(rng), contents(root)
        seen = reader.read(text, str(root))
        subprocess.run(["bash", "-c", text], cwd=root, env=env, input=b"", capture_output=True)
        after = contents(root)
        changed = {path for path in before if before[path] != after.get(path)}
        assert {os.path.realpath(path) for path in seen.writes} == changed, text
        assert not (changed and seen.reads_only), text
        shutil.rmtree(root)
