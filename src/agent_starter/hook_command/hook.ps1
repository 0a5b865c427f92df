# The PowerShell half of the hook command, which does what hook.sh does. Its lines are joined by
# spaces, so each ends as it would on one line.

# Go up to the folder that has the kit, and start it. python.ps1 is loaded as text, since the
# default policy lets no script file run.
function up($d) {
    for (; $d; $d = [IO.Path]::GetDirectoryName($d)) {
        if (Test-Path -Lit $d/.claude/hooks/kit.py) {
            cd -Lit $d;
            &([scriptblock]::Create((gc -Raw -Lit .claude/hooks/agent_kit/python.ps1))) .claude/hooks/kit.py hook;
            exit 1
        }
    }
};

if (!($d = $env:CLAUDE_PROJECT_DIR)) { $d = $PWD.Path };
up $d;

# A worktree with no kit uses the main checkout's. A branch with none has nothing to run.
try {
    [Console]::OutputEncoding = [Text.Encoding]::UTF8;
    $g, $p = git -C $d rev-parse --path-format=absolute --git-common-dir --show-prefix 2>$null
} catch {};
if ($g) { up $g/../$p };
exit 0
