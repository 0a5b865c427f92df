"""Drive the real Codex CLI with a scripted model: no key, no network.

    log = run(project, ["go"], [patch("*** Add File: a.py", "+x"), shell("ls"), "done"])

Like scripted_host, it runs in a network namespace that has only loopback. Each prompt is one
`codex exec`, which resumes the one before. Commands run in Codex's own sandbox.
"""

import http.server
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ROOT
from support.scripted_host import listen, loopback_only

CODEX = ROOT / ".tools/js/node_modules/.bin/codex"
CONFIG = """model = "gpt-5.5"
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects.{root}]
trust_level = "trusted"
"""


def function(name, **arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def shell(command, **more):
    return function("exec_command", cmd=command, login=False, **more)


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


class Log(list):
    """The requests that the model got, oldest first. Also .output, which the person saw."""

    def results(self):
        items = (item for request in self for item in request["input"])
        outputs = {i["call_id"]: i["output"] for i in items if i["type"].endswith("call_output")}
        return list(map(str, outputs.values()))

    def saw(self, text):
        return json.dumps(text)[1:-1] in json.dumps(self)


def run(project, prompts, turns, *, cwd=".", trust_hooks=True, side=None, args=(), tokens=110):
    # Codex will not set up its sandbox for a home in the system's temporary folder.
    with tempfile.TemporaryDirectory(prefix="codex-home-", dir=ROOT / ".tools") as home:
        job = {"root": str(project), "cwd": str(project / cwd), "prompts": prompts, "args": args}
        job.update(turns=turns, side=side or {}, trust_hooks=trust_hooks, tokens=tokens)
        path = f"{project.env['PATH']}{os.pathsep}{ROOT / '.tools/bin'}"
        child = subprocess.run(
            ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, "-m", __name__],
            cwd=ROOT / "tests",
            env={"PATH": path, "HOME": home, "LANG": "C.UTF-8", "MOCK_KEY": "dummy"},
            input=json.dumps(job),
            capture_output=True,
            text=True,
        )
    assert not child.returncode, child.stderr
    requests, output = json.loads(child.stdout)
    log = Log(requests)
    log.output = output
    return log


def serve(turns, side, requests, tokens):
    """Start the scripted Responses API on loopback and return its port."""
    ids = itertools.count(1)

    def next_item(body):
        said = json.dumps([item for item in body["input"] if item.get("role") == "user"])
        script = next((script for marker, script in side.items() if marker in said), turns)
        turn = script.pop(0) if script else "done"
        if isinstance(turn, dict):
            return {**turn, "call_id": f"call{next(ids)}"}
        content = [{"type": "output_text", "text": turn}]
        return {"type": "message", "role": "assistant", "content": content}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            usage = {"input_tokens": tokens - 10, "output_tokens": 10, "total_tokens": tokens}
            for event in (
                {"type": "response.created", "response": {"id": "r"}},
                {"type": "response.output_item.done", "item": next_item(requests[-1])},
                {"type": "response.completed", "response": {"id": "r", "usage": usage}},
            ):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    return listen(Handler)


def hook_trust(root):
    """What Codex stores when a person trusts the project's hooks: a hash of each."""
    calls = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [root]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([CODEX, "app-server"], cwd=root, **pipes) as server:
        print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
        listing = next(row for row in map(json.loads, server.stdout) if row.get("id") == 2)
    return "".join(
        f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
        for hook in listing["result"]["data"][0]["hooks"]
    )


def _inside(job):
    loopback_only()
    requests, output = [], ""
    config = Path.home() / ".codex/config.toml"
    config.parent.mkdir()
    port = serve(job["turns"], job["side"], requests, job["tokens"])
    config.write_text(CONFIG.format(port=port, root=json.dumps(job["root"])))
    if job["trust_hooks"]:
        config.write_text(config.read_text() + hook_trust(job["root"]))
    for index, prompt in enumerate(job["prompts"]):
        resume = ["resume", "--last"] if index else []
        done = subprocess.run(
            [CODEX, "exec", "--sandbox", "workspace-write", *job["args"], *resume, prompt],
            cwd=job["cwd"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=150,
        )
        output += done.stderr + done.stdout
    return requests, output


if __name__ == "__main__":
    json.dump(_inside(json.load(sys.stdin)), sys.stdout)
