"""Programs that run a command in a container or on another machine, where no path is this one's."""

from __future__ import annotations

from agent_kit.shell import program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import CONTAINER, OTHER_MACHINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import Output, State

_DOCKER_VALUED = (
    "-f --file -p --project-name --project-directory --profile --env-file --progress --ansi "
    "-c --context -H --host --config -l --log-level"
)
# Of the many options of run and exec, these take no value.
_RUN_FLAGS = (
    "--rm --init --privileged --detach --interactive --tty --no-TTY --no-tty --no-deps --build "
    "--service-ports --use-aliases --read-only --remove-orphans --quiet --quiet-pull --publish-all"
)
_RUN_FLAG_LETTERS = set("-ditTPq")
_SSH_VALUED = "-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"


def read_docker(arguments: Arguments, state: State) -> Output | None:
    words = Arguments(arguments.argv, _DOCKER_VALUED, ordered=True).operands
    if words and words[0] in ("compose", "container"):
        words = Arguments(words, _DOCKER_VALUED, ordered=True).operands
    if not words or words[0] not in ("exec", "run"):
        for path in Arguments(arguments.argv, "--output").values("--output"):
            state.record_write(path, destroys=True)
        return None
    valued = " ".join(word for word in words if _takes_value(word))
    run = Arguments(words, valued, ordered=True)
    if not run.operands:
        return None
    image, *command = run.operands
    if command and command[0] == "--":
        command = command[1:]
    if run.name == "run":  # an image is often named after the program that it starts
        state.record_guess([program_name(image).partition(":")[0], *command])
    return state.read_call([*run.values("--entrypoint"), *command], CONTAINER)


def _takes_value(word: str) -> bool:
    if word.startswith("--"):
        return "=" not in word and word not in _RUN_FLAGS.split()
    return len(word) == 2 and word.startswith("-") and not set(word) <= _RUN_FLAG_LETTERS


def read_kubectl(arguments: Arguments, state: State) -> Output | None:
    argv = arguments.argv
    if "--" not in argv:
        return None
    return state.read_call(argv[argv.index("--") + 1 :], CONTAINER)


def read_ssh(arguments: Arguments, state: State) -> Output | None:
    host_and_rest = Arguments(arguments.argv, _SSH_VALUED, ordered=True).operands
    if not host_and_rest:
        return None
    command = Arguments(host_and_rest, _SSH_VALUED, ordered=True).operands
    if not command:
        return state.read_call(["sh"], OTHER_MACHINE)
    return state.read_call(["sh", "-c", " ".join(command)], OTHER_MACHINE)
