"""Walk a build day through the wired hooks, as the driver and as an honest agent."""

import json
import os
import time

from support import refunds
from support.wired import Project

CLOSING = "Say: It is coming along.\nNext: the next phase."
MORNING = time.mktime((2027, 1, 15, 9, 0, 0, 0, 0, -1))
STAGES = ("preflight", "capture", "plan", "red", "slice", "build", "second", "freeze", "demo")


class Day(Project):
    def __init__(self, path, env):
        super().__init__(path, env)
        self.env["AGENT_STARTER_CLOCK"] = f"{self}.clock"

    def at_minute(self, minutes):
        with open(self.env["AGENT_STARTER_CLOCK"], "w") as file:
            file.write(str(MORNING + 60 * minutes))
        return self

    def type(self, line, **fields):
        name, _, text = line[1:].partition(" ")
        return self.fire("UserPromptExpansion", command_name=name, command_args=text, **fields)

    def stop(self, text=CLOSING, **fields):
        return self.fire("Stop", last_assistant_message=text, **fields)

    def fails(self):
        return self.kit("check", status=1)

    def approve(self):
        """The gates pass, the card is shown, and the person types /step."""
        self.kit("check")
        card = self.stop().shown
        assert "Approved" in self.type("/step").shown
        return card

    def review(self, report="VERDICT: pass"):
        agent = {"agent_type": "reviewer", "agent_id": os.urandom(4).hex()}
        told = self.fire("SubagentStart", **agent).told
        self.fire("SubagentStop", last_assistant_message=report, **agent)
        return told

    def build(self, files):
        self.write(files).review()
        return self.commit().kit("check")

    def status(self):
        return json.loads(self.kit("status", "--json"))

    def reach(self, stage):
        """From the stage before `stage` to the start of it."""
        if stage == "preflight":
            self.write({"data/orders.csv": refunds.ORDERS}).at_minute(0).commit()
            self.type(f"/step demo 13:00 {refunds.REQUEST}")
        elif stage == "capture":
            self.kit("check")
        elif stage == "plan":
            self.append("PROMPT.md", refunds.ANSWERS).approve()
        elif stage == "red":
            self.append("PLAN.md", refunds.PLAN).approve()
        elif stage == "slice":
            self.write({**refunds.TESTS, **refunds.STUBS}).at_minute(45).approve()
        elif stage == "build":
            self.write(refunds.SLICE).commit().at_minute(60).approve()
        elif stage == "second":
            self.at_minute(65).build({})
        elif stage == "freeze":
            self.build(refunds.RANKING)
            self.build(refunds.MONEY)
            self.type("/step cut 4")
            self.kit("check")
        elif stage == "demo":
            self.approve()
