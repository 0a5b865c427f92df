"""Beside other tools that do the same job, taking turns: time, and peak memory.

Each has its own template: copier this one, from a git address and from a folder, and specify-cli
the one that it carries, which is 30 files to our 55. init renders with copier, and has to be no
slower than `copier copy`. The update merges a change into a file that the user edited.
A peer's bootstrap is `uv tool install` and then init, into an empty home with a warm package cache.
agentbelay runs its default policy, logs each call, and keeps no copies of files.
"""

import os
import shutil
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

from harness import PYTHON, Contender, hook, many_files, ms, race, succeeded, table

from support import CLI, ROOT
from support.folder import Folder
from support.wired import call

PEERS = (f"copier=={version('copier')}", "specify-cli==1.2.3", "agentbelay==0.1.0")
SIZES = (0, 50_000)
EDITED = ".claude/skills/reliability/SKILL.md"
# copier cannot update without an answers file, and the template installs none.
ANSWERS = {"template/{{ _copier_conf.answers_file }}.jinja": "{{ _copier_answers|to_nice_yaml }}"}
SPECIFY = "init --here --force --integration claude --script sh --ignore-agent-tools"


class Pair(NamedTuple):
    job: str
    peer_name: str
    ours: Contender
    peer: Contender


def run(scratch):
    programs = scratch.peers(*PEERS)
    rows = []
    for make_pairs, rounds in ((installing, 3), (bootstrap, 3), (hooks, 21)):
        pairs = make_pairs(scratch, programs)
        # One of ours may stand in several pairs.
        contenders = {id(side): side for pair in pairs for side in (pair.ours, pair.peer)}
        race(list(contenders.values()), rounds)
        rows += [_row(pair) for pair in pairs]
    table(["Job", "Peer", "Ours", "Theirs", "Speed-up", "Our peak, of theirs"], rows)
    print(f"The peers are {', '.join(PEERS)}.\n")


def _row(pair):
    return [
        pair.job,
        pair.peer_name,
        ms(pair.ours.median),
        ms(pair.peer.median),
        f"{pair.peer.median / pair.ours.median:.1f}x",
        f"{pair.ours.peak / pair.peer.peak:.0%}",
    ]


def installing(scratch, programs):
    copier = programs / "copier"
    specify = programs / "specify"
    our_fork = fork(scratch.folder("ours"), {})
    copiers_fork = fork(scratch.folder("theirs"), ANSWERS)
    folder = scratch.folder("plain").fill_with_template()
    init = [CLI, "init", "--template", our_fork, "--ref", "v1"]
    copy = [copier, "copy", "--defaults", "--vcs-ref", "v1", copiers_fork, "."]
    pairs = []
    for size in SIZES:
        repo = many_files(scratch.folder(f"repo-{size}"), "records", size).commit("bare")
        ours = jobs(repo, "ours", init, [CLI, "update", "--ref", "v2"])
        copiers = jobs(repo, "copier", copy, [copier, "update", "--defaults", "--vcs-ref", "v2"])
        suffix = f", {size:,} files" if size else ""
        pairs += [Pair(job + suffix, "copier", ours[job], copiers[job]) for job in ours]

        first_install = partial(Contender, repo, prepare=ours["init"].prepare)
        from_folder = first_install([CLI, "init", "--template", folder])
        copy_folder = first_install([copier, "copy", "--defaults", folder, "."])
        pairs.append(Pair(f"init from a folder{suffix}", "copier", from_folder, copy_folder))
        bundled = first_install([CLI, "init"])
        specify_init = first_install([specify, *SPECIFY.split()])
        pairs.append(Pair(f"init{suffix}", "specify-cli", bundled, specify_init))

    our_help = Contender(repo, [CLI, "--help"])
    pairs.append(Pair("--help", "copier", our_help, Contender(repo, [copier, "--help"])))
    pairs.append(Pair("--help", "specify-cli", our_help, Contender(repo, [specify, "--help"])))
    return pairs


def bootstrap(scratch, programs):
    home = scratch.path / "fresh-home"
    repo = scratch.folder("fresh").commit()
    template = scratch.folder("template").fill_with_template()
    (scratch.path / "bin/uv").symlink_to(ROOT / ".venv/bin/uv")
    env = {**os.environ, "HOME": str(home), "UV_CACHE_DIR": str(scratch.path / "cache")}
    env["PATH"] = f"{home}/.local/bin{os.pathsep}{scratch.env['PATH']}"

    def wipe():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        repo.git("clean", "-qfdx")

    def script(text):
        return Contender(Folder(repo.path, env), ["sh", "-c", text], prepare=wipe)

    cloned = script(f"sh '{ROOT}/bootstrap.sh'")
    install = f"uv tool install -q --python '{PYTHON}'"
    copier = script(f"{install} {PEERS[0]} && copier copy --defaults '{template}' .")
    specify = script(f"{install} {PEERS[1]} && specify {SPECIFY}")
    scratch.fetch(
        ROOT / ".venv/bin/uv",
        "build",
        "--quiet",
        "--wheel",
        "--out-dir",
        scratch.path / "dist",
        ROOT,
    )
    wheel = next((scratch.path / "dist").glob("*.whl"))
    built = script(f"AGENT_STARTER_SOURCE='{wheel}' sh '{ROOT}/bootstrap.sh'")
    pairs = []
    for job, ours in (("bootstrap, from a wheel", built), ("bootstrap, from a clone", cloned)):
        pairs.append(Pair(job, "copier", ours, copier))
        pairs.append(Pair(job, "specify-cli", ours, specify))
    return pairs


def hooks(scratch, programs):
    guarded = scratch.folder("peer").commit()
    succeeded(guarded.run(programs / "belay", "init"))
    project = many_files(scratch.project("shop"), "data", 100).commit()
    project.fire("SessionStart", source="startup")

    def idle():
        project.fire("UserPromptSubmit", prompt="go")

    def pair(job, expect, use):
        payload = guarded.payload("PreToolUse", **use)
        peer = Contender(guarded, [programs / "belay", "hook", "claude-code"], payload)
        return Pair(job, "agentbelay", hook(project, "PreToolUse", expect, idle, **use), peer)

    return [
        pair("PreToolUse: Write", "", call("Write", file_path="src/app.py", content="x")),
        pair("PreToolUse: read-only command", "", call("Bash", command="grep -rn id data | sort")),
        pair("PreToolUse: writing command", "", call("Bash", command="sort data/0/1.csv > out")),
        pair("PreToolUse: force push", '"deny"', call("Bash", command="git push --force")),
    ]


def fork(folder, extra):
    folder.fill_with_template().write(extra).commit("v1")
    folder.append(f"template/{EDITED}", "\nFrom the template.\n")
    folder.write({"template/.claude/skills/new/SKILL.md": "New.\n"}).commit("v2")
    return f"git+file://{folder}"


def jobs(repo, name, install, update):
    """Each job's warm-up leaves the state that the next one starts from."""

    def start(tag):
        repo.git("reset", "--quiet", "--hard", tag)
        repo.git("clean", "-qfdx")

    def installed(_):
        return (repo / EDITED).exists()

    def merged(_):
        return all(line in repo.read(EDITED) for line in ("From the user.", "From the template."))

    first = Contender(repo, install, prepare=lambda: start("bare"), check=installed)
    second = Contender(repo, update, prepare=lambda: start(f"{name}-1"), check=merged)
    third = Contender(repo, update, prepare=lambda: start(f"{name}-2"), check=merged)
    first.warm_up()
    repo.replace(EDITED, "\n# ", "\nFrom the user.\n\n# ").commit(f"{name}-1")
    second.warm_up()
    repo.commit(f"{name}-2")
    return {"init": first, "update": second, "update, nothing to do": third}
