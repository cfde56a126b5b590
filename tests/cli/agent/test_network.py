"""Real clients, through the witness and the proxy to a server of the test's."""

import os
import signal

import pytest

from processes import await_end, descendants, program
from servers import Authority, Server
from world import PYTHON

CLIENTS = """
curl -sS "$1"; echo
curl -sS --noproxy '*' "$1"; echo
python3 -Sc 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())' "$1"
node -e 'fetch(process.argv[1]).then(answer => answer.text()).then(console.log)' "$1"
"""
ASK = """
import sys, urllib.request
while input():
    try:
        print(urllib.request.urlopen(sys.argv[1]).status, flush=True)
    except OSError:
        print("closed", flush=True)
"""


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("name", ["127.0.0.1", "api.localhost"])
def test_curl_python_and_node_reach_an_allowed_host(agent, secure, name):
    authority = Authority(agent.world.root)
    with Server(authority if secure else None, name) as server:
        agent.policy(f"[egress]\nallow = {server.host}\ntrust = {authority.file}\n")
        done = agent.run("sh", "-ec", CLIENTS, "sh", server.url)
    assert (done.stdout, done.stderr) == ("hello\n" * 4, "")


def test_a_refusal_is_readable_inside_and_on_record(agent, token):
    with Server() as allowed, Server() as other:
        agent.policy(f"[egress]\nallow = {allowed.host}\n")
        done = agent.shell(f"curl -s {other.url}; curl -s -d @- {allowed.url}", stdin=token)
    assert "host_not_allowed" in done.stdout and "secret_shape" in done.stdout
    assert (allowed.connections, other.connections) == (0, 0)
    assert [rule for rule, _, _ in agent.refusals()] == ["host_not_allowed", "secret_shape"]


@pytest.mark.parametrize("name", ["cagecheck-net", "cage-supervisor"])
def test_the_network_closes_when_its_keeper_dies(agent, name):
    with Server() as server:
        agent.policy(f"[egress]\nallow = {server.host}\n")
        running = agent.start(PYTHON, "-Sc", ASK, server.url)
        print("go", file=running.stdin, flush=True)
        assert running.stdout.readline() == "200\n"
        named = {program(pid): pid for pid in descendants(running.pid)}
        assert os.getsid(named["cagecheck-net"]) == named["cagecheck-net"]
        os.kill(named[name], signal.SIGKILL)
        await_end(named["cagecheck-net"])
        out, said = running.communicate("go\n\n")
    assert out == "closed\n" and len(server.requests) == 1
    assert ("record is not whole" in said) == (name == "cage-supervisor")
