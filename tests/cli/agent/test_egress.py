"""Real clients in the cage, through the proxy, to servers on loopback."""

import shutil

import pytest

from cli.agent.pushing import TOKEN, inside, publish, refs
from servers import Authority, Server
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


def test_a_conversation_is_refused_until_its_find_is_dropped_or_named(agent, server):
    publish(agent, {"tests/sample.cfg": f"token = {TOKEN}\n"})
    script = f"""post() {{ {CLIENTS["curl"]}; echo; }}
        post {server.url} "read it: $(cat tests/sample.cfg)"
        post {server.url} "read it: $(cat tests/sample.cfg) and go on"
        post {server.url} "go on"
        sed s/token/key/ tests/sample.cfg | save copy.cfg || true; git push 2>&1 || true"""
    said = inside(agent, script)
    assert said.count("go back to before that text") == 2 and "(push_secret)" in said
    assert [request.body for request in server.requests] == [b"go on"]
    agent.policy(agent.world.policy.read_text() + f"not_secret = {agent.world.work}/tests\n")
    said = inside(agent, script)
    assert said.count("hello") == 3 and "refs/heads/work" in refs(agent)


@pytest.mark.parametrize("tool, question", [
    ("npm", "npm view --no-update-notifier pad version"),
    ("pip", "python3 -m pip index --disable-pip-version-check versions pad")])
def test_a_tool_reads_the_users_own_registry_and_cannot_publish(agent, tool, question):
    if tool == "npm" and not shutil.which(tool, path=agent.world.env["PATH"]):
        pytest.skip("npm is not installed")
    world = agent.world
    with Server(name="127.0.0.1") as registry:
        world.write(world.home / ".npmrc", f"registry={registry.url}/npm/\n")
        world.write(world.home / ".config/pip/pip.conf",
                    f"[global]\nindex-url = {registry.url}/simple\n")
        registry.routes["/npm/pad"] = lambda h: h.answer(
            b'{"name": "pad", "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": '
            b'{"name": "pad", "version": "1.2.3"}}}', Content_Type="application/json")
        registry.routes["/simple/pad/"] = lambda h: h.answer(
            b'<a href="/pad-1.2.3.tar.gz">pad</a>', Content_Type="text/html")
        agent.policy(f"[egress]\nallow = @{tool}\n")
        said = inside(agent, f"{question}; curl -s -X PUT -d x {registry.url}/npm/pad")
    assert "1.2.3" in said and "only read this registry" in said
    assert {request.method for request in registry.requests} == {"GET"}


def test_the_proxy_must_start_for_the_agent_to(agent):
    agent.policy("[egress]\ntrust = /no/such.pem\n")
    done = agent.shell("echo ran")
    assert (done.returncode, done.stdout) == (2, "") and "/no/such.pem" in done.stderr
    agent.policy("")
    (agent.world.root / "cagecheck-net").unlink()
    done = agent.shell("echo ran")
    assert (done.returncode, done.stdout) == (2, "") and "make install" in done.stderr


def test_a_large_secret_file_is_searched_too(agent, server):
    agent.world.write(agent.world.home / ".env", "# filler\n" * 600000 + f"DB_PASSWORD={OWN}\n")
    assert "secret_value" in inside(agent, f"curl -s --noproxy '' -d {OWN} {server.url}")
    assert server.requests == []


@pytest.mark.parametrize("file, shut", [
    ("home/.netrc", "home/.netrc"), ("home/.aws/credentials", "home/.aws"),
    ("home/.ssh/key", "home/.ssh"), ("work/web/.env", "work/web")])
def test_nothing_starts_while_a_place_of_secrets_cannot_be_read(agent, file, shut):
    world = agent.world
    world.write(world.root / file, f"password {OWN}\n")
    (world.root / shut).chmod(0)
    done = agent.shell("echo ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert shut[5:] in done.stderr and "Permission denied" in done.stderr
    agent.policy(f"[egress]\nnot_secret = {world.root / shut}\n")
    assert inside(agent, "echo ran") == "ran\n"


def test_nothing_is_pushed_while_a_place_of_secrets_cannot_be_read(agent):
    running = agent.start("sh", "-c", "git commit -qm a --allow-empty; echo up; read _; git push")
    assert running.stdout.readline() == "up\n"
    agent.world.write(".env", f"DB_PASSWORD={OWN}\n").chmod(0)
    said = running.communicate("\n")[1]
    assert "(unscannable)" in said and ".env cannot be searched" in said
    assert "refs/heads/work" not in refs(agent)


def test_another_users_closed_folder_stops_nothing_unless_the_policy_names_it(agent):
    if not agent.world.account:
        pytest.skip("only root can make another user's folder")
    volume = agent.world.work / "volume"
    volume.mkdir(0o700)
    assert inside(agent, "echo ran") == "ran\n"
    agent.policy(f"[secrets]\npath = {volume}\n")
    assert "volume cannot be searched" in agent.shell("true").stderr
