"""The shell reader alone: what it finds, what it vouches for, and its limits."""

import json
import os
import random
import subprocess
import sys

import pytest

from agent_kit import shell
from agent_kit.shell import programs, reader, state
from support import ROOT, shop


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return os.path.realpath(shop.build(tmp_path_factory.mktemp("reader") / "shop"))


def written(command, root):
    """Paths from the root, with * for text that is not known."""
    paths = reader.read(command, root).writes
    return {os.path.relpath(path, root).replace(shell.UNKNOWN, "*") for path in paths}


WRITES = {
    "redirects": [
        ("echo x > a 2>> b &> c >| d 3<> e", "a b c d e"),
        ("echo x 2>&1 >&- >/dev/null < a", ""),
        ("echo x > >(tee a)", "a"),
        ("echo '> a' \\> b # > c", ""),
        ("cat <<'E' > a\nrm b $(rm c)\nE", "a"),
        ("cat <<E\nrm b $(rm c)\nE", "c"),
        ("[[ a > b ]]; echo $((1 > (2))); ((3 > 4))", ""),
        ("rm a\nif then", "a"),
    ],
    "words": [
        ("touch a'b'\"c\"\\d $'e\\x66'", "abcd ef"),
        ("touch {a,b}{1..2}", "a1 a2 b1 b2"),
        ("rm out/*.log '*.md'", "out/run.log *.md"),
        ('touch "$PWD/a" b-$(date)', "a b-*"),
        ("f=x/y.z; touch ${f%.z} ${f##*/} ${f/y/w} ${none_such:-d}", "x/y y.z x/w.z d"),
        ('a=(b c); a+=(d); touch "${a[@]}"', "b c d"),
        ("echo `echo \\$(rm a)`", "a"),
    ],
    "variables": [
        ("d=a; d=b true; touch $d", "a"),
        ("d=a; env d=b true; (d=c); touch $d", "a"),
        ("d=a sh -c 'touch $d'", "a"),
        ("f() { local d=b; }; d=a; f; touch $d", "a"),
        ("d=a; printf -v d b; touch $d", ""),
        ("if ./ask; then d=a; else d=b; fi; touch $d", ""),
    ],
    "folders": [
        ("cd out; touch a; cd -; touch b", "out/a b"),
        ("(cd out); cd src | cat; touch a", "a"),
        ("pushd out; popd; touch a", "a"),
        ("cd missing && touch a", ""),
        ("cd $(mktemp -d) && touch a", ""),
        ("./ask || { cd out; exit; }; touch a", "a"),
    ],
    "control": [
        ("for f in a b; do touch $f; break; done; touch c", "a c"),
        ("for f in a.csv b; do [[ $f == *.csv ]] && continue; touch $f; done", "b"),
        ("[ ab = 'a*' ] || touch a", "a"),
        ("case ab in 'a*') touch a;; a*) touch b;; esac", "b"),
        ("while read f; do rm $f; done < lists/logs.txt", "out/run.log"),
        ("f() { touch $1; return; touch b; }; f a; touch c", "a c"),
        ("f() { rm a; }", ""),
    ],
    "links": [
        ("echo x > latest.csv", "latest.csv data/orders.csv"),
        ("rm latest.csv", "latest.csv"),
        ("rm latest.csv; echo x > latest.csv", "latest.csv latest.csv*"),
        ("ln -s out o; touch o/a", "o out/a"),
        ("touch inputs/../a", "data/a"),
    ],
    "programs": [
        ("cp NOTES.md out; mv out/run.log a", "out/NOTES.md out/run.log a"),
        ("rm -f missing; rm *.missing; chmod +x *.missing; touch NOTES.md", ""),
        ("sed -i.bak -e s/a/b/ a; sed s/a/b/ b", "a"),
        ("perl tool.pl -i a", ""),
        ("sort -o a b; uniq --skip-fields 1 c d", "a d"),
        ("timeout 5 env A=1 nice -n 1 bash -c 'rm $1' _ a", "a"),
        ("tar xf vendor/flat.tar -C out", "out/2024-03.csv"),
        ("git apply patches/loader.patch", "src/data/loader.py"),
        ("git restore src", "src/util.py"),
        ("git clean -f", "data/incoming.csv"),
    ],
    "lists": [
        ("find . -name '*.tmp' ! -path './data/*' -delete", "out/scratch.tmp"),
        ("find out -type f ! -regex '.*\\(log\\|csv\\)' -delete", "out/scratch.tmp"),
        ("find -E out -iregex '.*\\.(LOG|tmp)' -delete", "out/run.log out/scratch.tmp"),
        (
            "find out -regextype posix-extended -regex '.*/[[:alpha:]]{3}.log' -delete",
            "out/run.log",
        ),
        ("find out -regex '.*(log|tmp)' -delete", ""),
        ("find -E out -regex '(.*)*x' -delete", ""),
        ("gfind -sx out -name '*.log' | gxargs grm", "out/run.log"),
        ("rm **/*.tmp", "data/raw/partial.tmp inputs/partial.tmp out/scratch.tmp"),
        ("ditto out/run.log data", "data/run.log"),
        ("ditto src/data data", "data/lookup.csv data/loader.py"),
        ("ditto -c -k data all.zip", "all.zip"),
        ("grep -rl cents src | xargs rm", "src/util.py"),
        ("ls -t out/* | head -1 | xargs rm", ""),
        ("printf '%s\\n' a b | xargs -I% touch %.x", "a.x b.x"),
    ],
    "inline": [
        ("python3 -c \"open('a'); open('b', 'w')\"", "b"),
        ("python3 -c \"p = 'a'; p += 'b'; open(p, 'w')\"", ""),
        ("python3 -c \"column.rename('data')\"", ""),
        ("python3 -c \"Path('NOTES.md').write_text('')\"", "NOTES.md"),
        ("node -e \"fs.writeFileSync(path.join('a', 'b'), 'rm(c)')\"", "a/b"),
        ("sqlite3 a 'DELETE FROM t'; sqlite3 b \"SELECT 'drop it'\"", "a"),
        ("awk '$1 > 2 {print > \"a\"}' b", "a"),
    ],
}


@pytest.mark.parametrize(
    ("command", "paths"),
    [pytest.param(*case, id=f"{kind}: {case[0]}") for kind in WRITES for case in WRITES[kind]],
)
def test_writes(command, paths, root):
    assert written(command, root) == set(paths.split())


@pytest.mark.parametrize(
    "command",
    [
        "git status && git diff HEAD -- data | head -5",
        "cd data; wc -l *.csv 2>/dev/null | sort -n",
        "sed -n '/new/p; s/were/we/' README.md",
        "awk -F, '{print $1}' data/orders.csv",
        "find . -name '*.csv' -exec cat {} +",
        "rg -l total | xargs wc -l",
        'for f in data/*; do head -1 "$f"; done',
    ],
)
def test_plain_reading_skips_the_watch(command, root):
    assert reader.read(command, root).reads_only


@pytest.mark.parametrize(
    "command",
    [
        "echo $(( $(rm a) ))",
        "(( `rm a` ))",
        "for ((i = $(rm a); ; )); do :; done",
        "echo $((cd out; rm a) )",
        "echo ${ rm a; }",
        "echo x > -",
        "echo x > /dev/../a",
        "cat < a > /dev/stdin",
        "[ -f missing ] && rm a",
        "for f in $(ls out | grep missing); do rm $f; done",
        "while read f; do rm $f; done < <(ls out | grep missing)",
        "ls out | grep missing | xargs rm",
        "find . -perm 644 -delete",
        "find . -name missing -delete",
        "find . $NOT_SET_ANYWHERE",
        "sed -n 's|a|b|w c' a",
        "sed -n '1wb' a",
        "sed '1e rm a' b",
        "sed --in-pl s/a/b/ a",
        "sed -I '' s/a/b/ a",
        'sed "$NOT_SET_ANYWHERE" a',
        "sort --out=a b",
        "sort --compress-program=./tool a",
        "awk -e '{print > 1}' a",
        "awk '@include \"inplace\"; 1' a",
        "rg --pre ./tool a",
        "xxd -ps a b",
        "base64 -o a",
        "file -C -m a",
        "flock a true",
        "env -S'rm a'",
        "git -c diff.external=./tool diff",
        "GIT_EXTERNAL_DIFF=./tool git diff",
        "git grep -O./tool a",
        "PATH=scripts cat a",
        "scripts/bin/cat a",
        "c=cat; $c a",
        'sh -c "echo $NOT_SET_ANYWHERE"',
        "cat NOTES.md | sh",
        "echo 'unclosed",
    ],
)
def test_any_doubt_leaves_the_watch_on(command, root):
    assert not reader.read(command, root).reads_only


def corpus():
    files = [ROOT / "tests/support" / name for name in ("commands.jsonl", "more_commands.jsonl")]
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_no_changing_command_is_taken_for_reading(root):
    changing = [case["command"] for case in corpus() if case["changes"]]
    assert [command for command in changing if reader.read(command, root).reads_only] == []


def test_commands_and_background_jobs_are_listed(root):
    seen = reader.read("nohup ./serve --port 1 &", root)
    assert seen.background and ["./serve", "--port", "1"] in seen.commands
    assert not reader.read("ls && ls &> a", root).background


def test_nothing_is_executed(root):
    def listing():
        return {os.path.join(folder, n) for folder, _, names in os.walk(root) for n in names}

    before = listing()
    for command in (
        "echo $(touch a) `touch b` <(touch c) $(( $(touch d) )) > e",
        "python3 -c \"open(open('f', 'w').name, 'w')\"",
        "node -e \"fs.rmSync(fs.writeFileSync('g', ''))\"",
        "find . -exec touch h \\; | xargs rm",
        "rm $(git diff --name-only --output=i) $(git diff --name-only -- --output=j)",
        "git restore --source=--output=k .; git clean -fdx; tar xf vendor/flat.tar",
        "rm $(./scripts/stats.sh)",
    ):
        reader.read(command, root)
    assert listing() == before


PIECES = [
    *" \t\n;&|<>()'\"`\\${}[]*?!#=~,.-/%:@019aew\0\u00b2\u0663\ud800\ue000\ue001\ue010",
    *("$(", "${", "$((", "))", "<<E\n", "\nE\n", "<<<", "$'", "\\x", "\\u", "[[ ", " ]]", "=()"),
    *(f" {word} " for word in ("if", "then", "fi", "for", "in", "do", "done", "case", "esac")),
    *(f" {word} " for word in ("while", "read", "cd", "HOME=", "$@", "''", "--", "[z-a]", "-n")),
    *(f" {name} " for names in programs.PROGRAMS for name in names.split()[:1]),
]


def fuzzed(rng, commands):
    """Noise, or a known command with parts cut, added or moved. Only for the reader."""
    if rng.random() < 0.2:
        return "".join(rng.choices(PIECES, k=rng.randint(1, 30)))
    text = rng.choice(commands)
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(text))
        other = rng.choice(commands)
        added = rng.choice(["", rng.choice(PIECES), other[rng.randint(0, len(other)) :]])
        text = text[:at] + added + text[at + rng.choice([0, 0, 1, 5]) :]
    return rng.choice([text, text, f"rm $({text})"])


@pytest.mark.parametrize("seed", range(3))
def test_no_text_crashes_the_reader(seed, root, monkeypatch):
    monkeypatch.setattr(state, "MAX_STEPS", 2000)
    rng, commands = random.Random(seed), [case["command"] for case in corpus()]
    for _ in range(1000):
        command = fuzzed(rng, commands)
        try:
            seen = reader.read(command, root)
        except shell.TooBig:
            continue
        assert len(seen.writes) + len(seen.commands) <= state.MAX_STEPS, command
        assert all(os.path.isabs(path) for path in seen.writes), command


@pytest.mark.parametrize(("command", "extra"), [("echo x > out/a", []), ("git status", ["git"])])
def test_a_plain_command_loads_little(command, extra, root):
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); from agent_kit.shell import reader;"
        "reader.read(*sys.argv[2:]); print(*sys.modules)"
    )
    hooks = str(ROOT / "src")
    argv = [sys.executable, "-I", "-S", "-B", "-c", code, hooks, command, root]
    loaded = set(subprocess.check_output(argv, text=True).split())
    ours = {name.split(".")[2] for name in loaded if name.startswith("agent_kit.shell.")}
    parser = {"lexer", "syntax", "nodes"}
    walker = {"reader", "state", "paths", "words", "builtin_commands", "programs", "options"}
    assert ours == {*parser, *walker, *extra}
    assert not loaded & {"ast", "subprocess", "typing", "fnmatch"}
