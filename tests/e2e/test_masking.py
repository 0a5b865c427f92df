"""The real client hands the model the masked output, and not the secret."""

import json
import sys

from support.made_up import ENV, KEY
from support.scripted_host import ALLOW, run, tool

SERVER = """
import json, sys

RESULTS = {
    "initialize": {
        "protocolVersion": "2024-11-05",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "show", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": open("run.log").read()}]},
}
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = RESULTS.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def results_of(project, turns, **options):
    project.write({".gitignore": ".env\n", ".env": ENV, "run.log": f"port 3000, using {KEY}\n"})
    log = run(project, "go", turns, env={"PATH": project.env["PATH"]}, **options)
    assert not log.saw(KEY)
    return [text for _, text in log.results()]


def test_a_secret_is_masked_in_what_bash_read_and_grep_return(project):
    turns = [
        tool("Bash", command="cat run.log"),
        tool("Read", file_path=str(project / "run.log")),
        tool("Grep", pattern="using", output_mode="content"),
    ]
    results = results_of(project, turns, args=("--tools", "Bash,Read,Grep"), allow=(*ALLOW, "Grep"))
    assert ["port 3000, using [kit-masked:" in text for text in results] == [True] * 3


def test_a_secret_is_masked_in_what_an_mcp_tool_returns(project):
    servers = {"mcpServers": {"notes": {"command": sys.executable, "args": ["-c", SERVER]}}}
    options = {"args": ("--mcp-config", json.dumps(servers)), "allow": ("mcp__notes__show",)}
    (result,) = results_of(project, [tool("mcp__notes__show")], **options)
    assert "port 3000, using [kit-masked:" in result
