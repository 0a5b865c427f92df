"""The installer beside stock copier, on this template from a git address: median of three runs.

Targets: `init` no slower than copier, an update 2x faster, an update with nothing to do 5x faster,
and none slower in a large repository. The update merges a change into a file the user edited.
"""

from importlib.metadata import version

from harness import Contender, many_files, ms, race, table

from support import CLI

ROUNDS = 3
SIZES = (0, 50_000)
EDITED = ".claude/skills/reliability/SKILL.md"
# copier cannot update without an answers file, and the template installs none.
ANSWERS = {"template/{{ _copier_conf.answers_file }}.jinja": "{{ _copier_answers|to_nice_yaml }}"}


def run(scratch):
    copier = scratch.peers(f"copier=={version('copier')}") / "copier"
    ours, theirs = fork(scratch.folder("ours"), {}), fork(scratch.folder("theirs"), ANSWERS)
    tools = {
        "ours": ([CLI, "init", "--template", ours, "--ref", "v1"], [CLI, "update", "--ref", "v2"]),
        "copier": (
            [copier, "copy", "--defaults", "--vcs-ref", "v1", theirs, "."],
            [copier, "update", "--defaults", "--vcs-ref", "v2"],
        ),
    }
    pairs = {}
    for size in SIZES:
        repo = many_files(scratch.folder(f"repo-{size}"), "records", size).commit("bare")
        for name, (install, update) in tools.items():
            for job, contender in jobs(repo, name, install, update).items():
                pairs.setdefault((job, f"{size:,}"), []).append(contender)
    pairs["--help", ""] = [Contender(repo, [program, "--help"]) for program in (CLI, copier)]
    race([contender for pair in pairs.values() for contender in pair], ROUNDS)

    peer = f"copier {version('copier')}"
    table(
        ["Job", "Files in repo", "agent-starter", peer, "Speed-up", "Our peak", "copier's peak"],
        [
            [*job, ms(we.median), ms(it.median), f"{it.median / we.median:.1f}x", we.peak, it.peak]
            for job, (we, it) in pairs.items()
        ],
    )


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
