# The sh half of the hook command: find the kit, and start it. Its lines are joined by spaces, so
# each ends as it would on one line. Teammates' settings and a client's trust depend on the result.
# shellcheck shell=sh disable=SC1091,SC2015,SC2164,SC3013
cd "${CLAUDE_PROJECT_DIR:-.}" || exit 0;
d=$PWD;

# Go up to the folder that has the kit.
up() {
  until [ -f .claude/hooks/kit.py ]; do
    [ . -ef .. ] && return 1;
    cd ..;
  done;
};

# A worktree with no kit uses the main checkout's. A branch with none has nothing to run.
up || {
  cd "$d" &&
    g=$(git rev-parse --git-common-dir) &&
    cd -P "$g/../$(git rev-parse --show-prefix)" &&
    up;
} 2>/dev/null || exit 0;

# `command` keeps a missing file from exiting with 2, which would drop the person's prompt.
set -- .claude/hooks/kit.py hook;
command . ./.claude/hooks/agent_kit/python.sh;
exit 1
