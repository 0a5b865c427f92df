"""Drive the real Claude Code client with a scripted model: no key, no network.

    log = run(repo, "go", [tool("Write", file_path=f"{repo}/a.py", content="x"), "done"])
    log.results()   # what the model was told about each tool call
    log[-1]         # the last Messages API request body; log.events: the client's stream-json

A turn is a str (reply and stop), a tool(...) call, a list of those (parallel calls) or
{"content": turn, "usage": {...}}. Once the script runs out the model says "done".
`side` maps a marker to a separate script, used for any conversation whose first message
holds the marker (put the marker in a subagent's prompt). `prompt` may be a list: the prompts
are sent one after another in one session ("/compact" and "/clear" work).

Model and client run in a fresh network namespace that has only loopback, with a fresh HOME and
a scrubbed environment. Linux only: needs `unshare` (root or user namespaces), stdlib otherwise.
The client is the one that the claude-agent-sdk package carries.
"""

import fcntl
import http.server
import importlib.util
import itertools
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading

ALLOW = ("Read", "Write", "Edit", "NotebookEdit", "Bash", "Agent", "Skill")


def client():
    package = importlib.util.find_spec("claude_agent_sdk").submodule_search_locations[0]
    return os.path.join(package, "_bundled", "claude")


def tool(name, /, **tool_input):
    return {"type": "tool_use", "name": name, "input": tool_input}


class Log(list):
    """Model request bodies, oldest first. Also .events, .stderr and .returncode."""

    def results(self):
        """Every tool result sent to the model, in order, as (is_error, text)."""
        seen = {}
        for request in self:
            for message in request["messages"]:
                for b in message["content"] if isinstance(message["content"], list) else ():
                    if b["type"] == "tool_result":
                        c = b.get("content", "")
                        text = c if isinstance(c, str) else "\n".join(p.get("text", "") for p in c)
                        seen.setdefault(b["tool_use_id"], (bool(b.get("is_error")), text))
        return list(seen.values())

    def saw(self, text):
        """Whether `text` reached the model in any request."""
        return json.dumps(text)[1:-1] in json.dumps(self)


def run(
    repo,
    prompt,
    turns,
    *,
    allow=ALLOW,
    mode="default",
    args=(),
    env=None,
    home=None,
    side=None,
    timeout=90,
    user=None,
    instead=None,
):
    """Run `claude -p` in `repo` against `turns`. Reuse `home` to test --continue or trust.

    `instead` is a command to run in its place, which starts clients of its own.
    """
    with tempfile.TemporaryDirectory(prefix="scripted-host-") as tmp:
        if user:
            os.chown(tmp, user, -1)
        argv = [
            client(),
            "-p",
            "--verbose",
            "--include-hook-events",
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
            "--permission-mode",
            mode,
            *args,
        ]
        job = {
            "argv": instead or argv + (["--allowedTools", ",".join(allow)] if allow else []),
            "repo": os.path.abspath(str(repo)),
            "home": os.path.abspath(home or tmp),
            "tmp": tmp,
            "prompts": [prompt] if isinstance(prompt, str) else prompt,
            "turns": turns,
            "side": side or {},
            "env": env or {},
            "timeout": timeout,
            "user": user,
        }
        child = subprocess.run(
            ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, "-I", __file__],
            input=json.dumps(job),
            capture_output=True,
            text=True,
            env={"PATH": os.defpath},
        )
    if child.returncode:
        raise RuntimeError("scripted host failed: " + child.stderr)
    out = json.loads(child.stdout)
    log = Log(out.pop("requests"))
    vars(log).update(out)
    return log


def loopback_only():
    """Check that this namespace has no interface up, then bring up lo (`ip link set lo up`)."""
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as s:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(s, get_flags, struct.pack("16sH22x", name.encode(), 0))
            if name != "lo" and struct.unpack("16sH22x", reply)[1] & up:
                raise RuntimeError(f"not isolated: {name} is up")
        fcntl.ioctl(s, set_flags, struct.pack("16sH22x", b"lo", 0x49))


def client_env(home, tmp, port):
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": home,
        "TMPDIR": tmp,
        "LANG": "C.UTF-8",
        "CLAUDE_CODE_TMPDIR": tmp,
        "SHELL": "/bin/bash",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "DISABLE_AUTOUPDATER": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
    }


def serve(turns, side, requests):
    """Start the scripted Messages API on loopback and return its port."""
    ids, salt = itertools.count(1), os.urandom(3).hex()

    def next_turn(body):
        last = json.dumps(body["messages"][-2:])
        if not body.get("tools") or "create a detailed summary" in last:  # titles, compaction
            return "<summary>scripted summary</summary>"
        first = json.dumps(body["messages"][0])
        script = next((s for marker, s in side.items() if marker in first), turns)
        return script.pop(0) if script else "done"

    def events(body):
        turn, usage = next_turn(body), {"input_tokens": 100, "output_tokens": 10}
        if isinstance(turn, dict) and "content" in turn:
            turn, usage = turn["content"], {**usage, **turn.get("usage", {})}
        blocks = turn if isinstance(turn, list) else [turn]
        yield (
            "message_start",
            {
                "message": {
                    "id": f"msg_{salt}{next(ids)}",
                    "type": "message",
                    "role": "assistant",
                    "model": body["model"],
                    "content": [],
                    "usage": usage,
                }
            },
        )
        for i, b in enumerate(blocks):
            if isinstance(b, str):
                start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": b}
            else:
                start = {**b, "id": f"toolu_{salt}{next(ids)}", "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(b["input"])}
            yield "content_block_start", {"index": i, "content_block": start}
            yield "content_block_delta", {"index": i, "delta": delta}
            yield "content_block_stop", {"index": i}
        stop = "end_turn" if all(isinstance(b, str) for b in blocks) else "tool_use"
        yield "message_delta", {"delta": {"stop_reason": stop}, "usage": usage}
        yield "message_stop", {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.split("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            requests.append(body)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for kind, data in events(body):
                self.wfile.write(
                    f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode()
                )

    return listen(Handler)


def listen(handler):
    """Serve quietly on loopback, and return the port."""
    handler.log_message = lambda *_: None
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


def _inside(job):
    loopback_only()
    requests, events = [], []
    env = {
        **client_env(job["home"], job["tmp"], serve(job["turns"], job["side"], requests)),
        **job["env"],
    }
    with tempfile.TemporaryFile("w+", dir=job["tmp"]) as err:
        client = subprocess.Popen(
            job["argv"],
            cwd=job["repo"],
            env=env,
            text=True,
            start_new_session=True,
            user=job["user"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=err,
        )
        timer = threading.Timer(job["timeout"], os.killpg, (client.pid, signal.SIGKILL))
        timer.daemon = True
        timer.start()
        lines = (json.loads(line) for line in client.stdout if line.startswith("{"))
        try:
            for prompt in job["prompts"]:
                print(
                    json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}),
                    file=client.stdin,
                    flush=True,
                )
                for event in lines:
                    events.append(event)
                    if event.get("type") == "result":
                        break
            client.stdin.close()
        except BrokenPipeError:
            pass
        events.extend(lines)
        client.wait()
        timer.cancel()
        err.seek(0)
        return {
            "requests": requests,
            "events": events,
            "stderr": err.read(),
            "returncode": client.returncode,
        }


if __name__ == "__main__":
    json.dump(_inside(json.load(sys.stdin)), sys.stdout)
