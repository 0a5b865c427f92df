"""Fire a project's hooks as the client would: through the commands in its settings.json."""

import json
import os
import re
import shlex
import subprocess
from typing import NamedTuple

from agent_kit.testing import shells
from support import PYTHON
from support.folder import Folder

BUNDLE = ".claude/hooks/agent_kit/bundle.txt"
WARM_CACHE = """
import runpy, sys
runpy.run_path(".claude/hooks/kit.py")["install_importer"]()
importer = sys.meta_path[0]
for file in importer.files():
    module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    importer.load(module if file.endswith(".py") else file)
"""


class Reply(NamedTuple):
    verdict: str = ""  # deny, ask or block
    reason: str = ""
    told: str = ""  # to the agent
    shown: str = ""  # to the person

    @classmethod
    def parse(cls, output, event):
        answer = json.loads(output or "{}")
        specific = answer.get("hookSpecificOutput", {})
        assert specific.get("hookEventName", event) == event
        return cls(
            specific.get("permissionDecision") or answer.get("decision", ""),
            specific.get("permissionDecisionReason") or answer.get("reason", ""),
            specific.get("additionalContext", ""),
            answer.get("systemMessage", ""),
        )

    def is_clean_receipt(self):
        """Tell whether a stop says only, in one line, that all is well."""
        is_one_line = re.fullmatch(r"agent-starter: Checked: [^\n:]+\.", self.shown)
        return bool(is_one_line) and "fail" not in self.shown and self == Reply(shown=self.shown)

    def __add__(self, other):
        return Reply(*(mine + theirs for mine, theirs in zip(self, other)))


SILENT = Reply()


class Project(Folder):
    wiring = ".claude/settings.json"

    def policy(self, **values):
        merged = {**self.json(".claude/guard.json"), **values}
        return self.write({".claude/guard.json": json.dumps(merged)})

    def kit(self, *args, status=0, cwd="."):
        done = self.run(PYTHON, self / ".claude/hooks/kit.py", *args, cwd=cwd)
        assert done.returncode == status and "Traceback" not in done.stderr, (
            done.stdout + done.stderr
        )
        return done.stdout + done.stderr

    def kit_py(self):
        """The command line that calls the kit, as the kit gives it to the agent."""
        return shlex.join([PYTHON, (self / ".claude/hooks/kit.py").as_posix()])

    def warm_cache(self):
        """Compile the whole bundle, as the first few hooks would."""
        done = self.run(PYTHON, "-I", "-S", "-c", WARM_CACHE)
        assert done.returncode == 0, done.stderr
        return self

    def prepend_to_module(self, file, text):
        """Put `text` at the top of one file in the bundle, such as "guard/paths.py"."""
        heading = f"==> agent_kit/{file} <==\n"
        return self.replace(BUNDLE, heading, f"{heading}{text}\n")

    def commands(self, event, subject=""):
        groups = self.json(self.wiring)["hooks"].get(event, [])
        groups = [g for g in groups if re.fullmatch(g.get("matcher", ".*"), subject)]
        return [handler["command"] for group in groups for handler in group["hooks"]]

    def payload(self, event, **fields):
        common = {"session_id": "s1", "transcript_path": f"{self}.jsonl", "cwd": str(self)}
        return json.dumps({**common, "hook_event_name": event, **fields})

    def fire(self, event, started_in=None, shell=None, raw=None, **fields):
        reply = SILENT
        for command in self.commands(
            event, fields.get("tool_name") or fields.get("command_name", "")
        ):
            done = subprocess.run(
                [shell, "-c", command] if shell else shells.for_hook(command),
                input=self.payload(event, **fields) if raw is None else raw,
                cwd=fields.get("cwd", self.path),
                env={**self.env, "CLAUDE_PROJECT_DIR": str(started_in or self)},
                capture_output=True,
                encoding="utf-8",
                timeout=200,
            )
            assert (done.returncode, done.stderr) == (0, "")
            reply += Reply.parse(done.stdout, event)
        return reply

    def offer_write(self, name, **fields):
        return self.fire("PreToolUse", **call("Write", file_path=str(self / name)), **fields)

    def offer(self, command, **fields):
        return self.fire("PreToolUse", **call("Bash", command=command), **fields)

    def edit(self, files):
        """One batch of Write calls. Returns the reply after it."""
        self.write(files)
        calls = [call("Write", file_path=str(self / name)) for name in files]
        return self.fire("PostToolBatch", tool_calls=calls)

    def bash(self, command, during=None):
        """One Bash call with all its hooks. It does not run if it is refused."""
        use = call("Bash", command=command)
        before = self.fire("PreToolUse", **use)
        if before.verdict in ("deny", "ask"):
            return before
        status = self.run("bash", "-c", command).returncode
        if during:
            during()
        after = self.fire("PostToolUseFailure" if status else "PostToolUse", **use)
        response = f"Exit code {status}" if status else ""
        return (
            before
            + after
            + self.fire("PostToolBatch", tool_calls=[{**use, "tool_response": response}])
        )

    def unlock(self, text="", **fields):
        return self.fire("UserPromptExpansion", command_name="unlock", command_args=text, **fields)


def call(tool, **given):
    return {"tool_name": tool, "tool_input": given, "tool_use_id": os.urandom(6).hex()}
