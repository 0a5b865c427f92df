"""A conversation for the real client: what the driver types, and what the model does."""

from support.day import CLOSING, MORNING
from support.scripted_host import run, tool


class Script:
    """The driver's commands and the agent's turns, in the order that they happen."""

    def __init__(self, day):
        self.day, self.prompts, self.turns, self.side = day, [], [], {}
        self.kit = f"python3 {day}/.claude/hooks/kit.py"

    def typed(self, prompt, *turns):
        self.prompts.append(prompt)
        for turn in turns:
            self.turns += turn if isinstance(turn, list) else [turn]
        self.turns += [] if prompt == "/clear" else [CLOSING]

    def bash(self, command):
        return tool("Bash", command=command)

    def shell_write(self, files, how=">"):
        return [self.bash(f"cat {how} {name} <<'END'\n{text}END") for name, text in files.items()]

    def write(self, files):
        return [
            tool("Write", file_path=str(self.day / name), content=text)
            for name, text in files.items()
        ]

    def minute(self, minutes):
        return self.bash(f"echo {MORNING + 60 * minutes} > {self.day}.clock")

    @property
    def check(self):
        return self.bash(f"{self.kit} check")

    @property
    def commit(self):
        return self.bash("git add -A && git commit -qm work --allow-empty")

    def agent(self, kind, *turns):
        marker = f"SIDE{len(self.side):02}"
        self.side[marker] = list(turns)
        return tool(
            "Agent", description=kind, prompt=marker, subagent_type=kind, run_in_background=False
        )

    @property
    def review(self):
        return self.reviewer("VERDICT: pass")

    def reviewer(self, report):
        """A review counts only if the reviewer has read something."""
        read = tool("Read", file_path=".claude/agents/reviewer.md")
        return self.agent("reviewer", read, report)

    def play(self, **more):
        return run(
            self.day,
            self.prompts,
            self.turns,
            side=self.side,
            env=self.day.env,
            home=self.day.env["HOME"],
            timeout=400,
            **more,
        )
