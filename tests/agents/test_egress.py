"""Real clients in the cage, through the proxy, to servers on loopback."""

import os
import select
import signal
from pathlib import Path

import pytest

from agents.servers import Authority, Server
from tui.console import descendants
from world import PYTHON

OWN = "plum7-" + "Harbor-Quartz-91xk"
REAL = "real4-" + "Lantern-Moss-Zq83vt"

# Each posts its second argument to its first, and prints the answer's body.
CLIENTS = {
    "curl": """curl -sS --noproxy '' -H "Authorization: Bearer $SERVICE_TOKEN" -d "$2" "$1" """,
    "urllib": PYTHON + """ -c '
import os, sys, urllib.error, urllib.request as u
token = {"Authorization": "Bearer " + os.environ["SERVICE_TOKEN"]}
try:
    answer = u.urlopen(u.Request(sys.argv[1], sys.argv[2].encode(), token))
except urllib.error.HTTPError as refusal:
    answer = refusal
print(answer.read().decode(), end="")' "$@" """,
    "fetch": """node -e '
const [, url, body] = process.argv, headers = {authorization: "Bearer " + process.env.SERVICE_TOKEN}
fetch(url, {method: "POST", body, headers}).then(async r => process.stdout.write(await r.text()))
' "$@" """,
    "https": """node -e '
const [, url, body] = process.argv, headers = {authorization: "Bearer " + process.env.SERVICE_TOKEN}
https.request(url, {method: "POST", headers}, r => r.pipe(process.stdout)).end(body)' "$@" """,
}


@pytest.fixture
def server(agent):
    authority = Authority(agent.world.outside)
    with Server(authority, "api.localhost") as made:
        agent.policy(f"[egress]\nallow = {made.host}\ntoken = SERVICE_TOKEN {made.host}\n"
                     f"trust = {authority.file}\n")
        agent.world.env.update(SERVICE_TOKEN=REAL, DB_PASSWORD=OWN)
        yield made


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_gets_its_answer_and_reads_its_refusals(agent, server, client):
    done = agent.shell(f"""post() {{ {CLIENTS[client]}; }}
        post {server.url}/a words; echo
        post {server.url}/b {OWN}
        post https://far.invalid/c words""")
    answer, leak, far = done.stdout.splitlines()
    assert answer == "hello" and "(secret_value)" in leak and "(host_not_allowed)" in far
    assert [(r.path, r.body, r.headers["Authorization"]) for r in server.requests] == [
        ("/a", b"words", "Bearer " + REAL)]
    assert agent.refusals() == [("secret_value", "request", f"POST {server.url}/b"),
                                ("host_not_allowed", "request", "POST https://far.invalid/c")]


def test_git_reads_over_https_and_shows_a_refusal(agent, server):
    server.routes["/r/info/refs"] = lambda h: h.answer(b"a" * 40 + b"\trefs/heads/there\n")
    done = agent.shell(f"env; git ls-remote {server.url}/r; git ls-remote https://far.invalid/r")
    assert "refs/heads/there" in done.stdout and REAL not in done.stdout
    assert "remote: CageCheck refused this request (host_not_allowed)" in done.stderr


@pytest.mark.parametrize("name", ["cagecheck-net", "cage-supervisor"])
def test_the_network_is_closed_when_either_process_dies(agent, server, name):
    running = agent.start("sh", "-c", f"""curl -s {server.url}; echo; read line
        curl -s {server.url} || curl -s --noproxy '' {server.url} || echo closed""")
    assert running.stdout.readline() == "hello\n"
    named = {Path(f"/proc/{pid}/comm").read_text().strip(): int(pid)
             for pid in descendants(running.pid)}
    proxy = named["cagecheck-net"]
    assert os.getsid(proxy) == proxy
    with open(os.pidfd_open(proxy)) as ended:
        os.kill(named[name], signal.SIGKILL)
        assert select.select([ended], [], [], 20)[0]
    assert "hello" not in running.communicate("\n", timeout=30)[0]
    assert len(server.requests) == 1


def test_the_proxy_must_start_for_the_agent_to(agent):
    agent.policy("[egress]\ntrust = /no/such.pem\n")
    done = agent.shell("echo ran")
    assert (done.returncode, done.stdout) == (2, "") and "/no/such.pem" in done.stderr
    agent.policy("")
    (agent.world.root / "cagecheck-net").unlink()
    done = agent.shell("echo ran")
    assert (done.returncode, done.stdout) == (2, "") and "make install" in done.stderr
