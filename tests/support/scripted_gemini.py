"""Drive the real Gemini CLI with a scripted model: no key, no network.

Like scripted_host, it runs in a network namespace that has only loopback. A subagent takes its
turns from the same script.
"""

import http.server
import json
import os
import subprocess
import sys

from support import ROOT, TOOLS
from support.scripted_host import listen, loopback_only

GEMINI = TOOLS / "js/node_modules/.bin/gemini"
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
}


def function(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def run(project, prompt, turns):
    """Return all that the model was sent, and what the person saw."""
    files = {"settings.json": SETTINGS, "trustedFolders.json": {str(project): "TRUST_FOLDER"}}
    project.write({f"../home/.gemini/{name}": json.dumps(files[name]) for name in files})
    child = subprocess.run(
        ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, "-m", __name__],
        cwd=ROOT / "tests",
        env=project.env,
        input=json.dumps({"root": str(project), "prompt": prompt, "turns": turns}),
        capture_output=True,
        text=True,
    )
    assert not child.returncode, child.stderr
    return json.loads(child.stdout)


def serve(turns, requests):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            part = turns.pop(0) if turns else {"text": "done"}
            candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {json.dumps({'candidates': [candidate]})}\n\n".encode())

    return listen(Handler)


def _inside(job):
    loopback_only()
    requests = []
    address = f"http://127.0.0.1:{serve(job['turns'], requests)}"
    done = subprocess.run(
        [TOOLS / "bin/node", GEMINI, "-m", "gemini-2.5-pro", "--yolo", "-p", job["prompt"]],
        cwd=job["root"],
        env={**os.environ, "GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": "dummy"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )
    return "\n".join(requests), done.stdout + done.stderr


if __name__ == "__main__":
    json.dump(_inside(json.load(sys.stdin)), sys.stdout)
