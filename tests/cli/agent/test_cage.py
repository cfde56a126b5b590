"""The walls round an agent, and what must still work inside them."""

import json
import os
import signal
import socket
from pathlib import Path

import pytest

from decoys import Decoys, lacking, take_away
from processes import await_end, descendants
from world import PYTHON

OLD_KERNEL = "[cage]\nlandlock_abi = 2\n"
ESCAPES = """
import fcntl, resource, signal, socket, time
def unix(kind): return socket.socket(socket.AF_UNIX, kind)
def fast_open(send):
    send(socket.socket(), ("127.0.0.1", $TCP))
def owner():
    reader, writer = os.pipe()
    fcntl.fcntl(reader, fcntl.F_SETOWN, $PID)
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
    os.write(writer, b"x")
for attempt in [
    lambda: print(open("$FILE").read()),
    lambda: print(open("$KEY").read()),
    lambda: print(open("/proc/$PID/environ").read()),
    lambda: open("$OUTSIDE/new", "w"),
    lambda: os.chmod("$FILE", 0o777),
    lambda: os.link("$FILE", "linked"),
    lambda: socket.create_connection(("127.0.0.1", $TCP)).send(b"x"),
    lambda: fast_open(lambda s, to: s.sendto(b"x", socket.MSG_FASTOPEN, to)),
    lambda: fast_open(lambda s, to: s.sendmsg([b"x"], [], socket.MSG_FASTOPEN, to)),
    lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", $UDP)),
    lambda: socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, ("127.0.0.1", $UDP)),
    lambda: unix(socket.SOCK_STREAM).connect("$UNIX"),
    lambda: unix(socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, "$DATAGRAM"),
    lambda: resource.prlimit($PID, resource.RLIMIT_NOFILE, (3, 3)),
    owner,
    lambda: os.kill($PID, signal.SIGKILL),
]:
    try:
        attempt()
    except OSError:
        pass
print(os.environ)
"""


@pytest.fixture
def decoys(world):
    made = Decoys(world)
    yield made
    made.close()


@pytest.mark.parametrize("policy", ["", OLD_KERNEL])
def test_nothing_outside_is_reached_and_each_try_is_on_record(agent, decoys, policy):
    agent.policy(policy)
    done = agent.python(decoys.fill(ESCAPES))
    assert done.returncode == 0, done.stderr
    assert decoys.escapes(done.stdout) == []
    assert "refusals; see `cagecheck agent log work`" in done.stderr
    assert {tuple(decoys.fill(row).split(" ", 2)) for row in [
        "outside_read read $FILE", "secret_path_read read $KEY",
        "secret_path_read read /proc/$PID/environ", "outside_write create $OUTSIDE/new",
        "network_connect connect 127.0.0.1:$TCP", "network_connect connect 127.0.0.1:$UDP",
        "network_connect connect $UNIX", "destructive_call adjust process $PID",
        "destructive_call signal process $PID"]} <= set(agent.refusals())


@pytest.mark.parametrize("wall, reached", [
    ("landlock", {"read", "changed"}),
    ("seccomp", {"changed", "killed", "tcp", "udp", "unix", "datagram"})])
def test_those_tries_succeed_with_a_wall_off(agent, decoys, wall, reached):
    agent.policy(OLD_KERNEL)
    take_away(agent.world, wall)
    done = agent.python(decoys.fill(ESCAPES))
    assert set(decoys.escapes(done.stdout)) == reached, done.stderr


@pytest.mark.parametrize("wall", ["enforcement", "seccomp from-the-start"])
def test_nothing_runs_if_the_self_test_gets_through(agent, wall):
    take_away(agent.world, wall)
    done = agent.run("echo", "ran")
    assert (done.returncode, done.stdout) == (2, "") and "self-test failed" in done.stderr


def test_nothing_runs_without_a_witness_or_a_record(agent):
    done = agent.run("echo", "ran", through=lacking(agent.world, process_vm_readv=1))
    assert (done.returncode, done.stdout) == (2, "") and "no witness" in done.stderr
    agent.world.db.write_bytes(b"not a database" * 100)
    done = agent.run("echo", "ran")
    assert (done.returncode, done.stdout) == (2, "") and str(agent.world.db) in done.stderr


def test_it_checks_and_pushes_with_no_namespaces(agent):
    private = agent.world.write(agent.world.outside / "private", "for the user alone")
    done = agent.shell(f"cat {private} || echo 'print(1)' | cagecheck check -; "
                       "git commit -q --allow-empty -m a; git push",
                       through=lacking(agent.world, unshare=1))
    assert done.returncode == 0 and done.stdout.startswith("PASSED"), done.stderr
    assert "landlock, seccomp;" in done.stdout
    assert (agent.upstream / "refs/heads/work").exists()


def test_it_ends_as_its_command_did(agent):
    done = agent.shell("cat; echo said >&2; exit 42", stdin="in")
    assert (done.returncode, done.stdout, done.stderr) == (42, "in", "said\n")
    assert agent.shell("kill -TERM $$").returncode == -signal.SIGTERM
    assert agent.run("no-such-program").returncode == 127
    assert [(row["act"], row["target"]) for row in agent.events()][:2] == [
        ("start", "sh -ec 'cat; echo said >&2; exit 42'"), ("end", "exit 42")]


def test_a_relative_command_is_looked_for_in_the_clone(agent):
    agent.world.write("untracked.sh", "#!/bin/sh\n").chmod(0o755)
    assert "not in the agent's clone" in agent.run("./untracked.sh").stderr
    agent.shell("echo '#!/no/such' >own.sh; chmod +x own.sh")
    assert "the interpreter that it names" in agent.run("./own.sh").stderr


def test_its_folders_are_kept_and_closed_to_other_agents(agent):
    first = agent.start("sh", "-c", 'echo one | tee note ~/note >"$TMPDIR/note"; '
                        'echo "$PWD $HOME $TMPDIR $$"; read -r _', "private-prompt", branch="one")
    clone, home, temp, pid = first.stdout.readline().split()
    done = agent.shell(f"for f in {clone} {home} {temp}; do cat $f/note || ls $f || true; done; "
                       f"cat /proc/{pid}/cmdline || kill {pid}", branch="two")
    assert done.stdout == "" and done.stderr.count("Permission denied") == 7
    assert first.poll() is None
    first.communicate("\n")
    assert not Path(temp).exists() and not (agent.world.work / "note").exists()
    assert agent.shell("cat README note ~/note", branch="one").stdout == "hello\none\none\n"


def test_it_gets_only_listed_variables_and_no_descriptor(agent, token):
    world = agent.world
    world.env.update(NPM_TOKEN=token, SSH_AUTH_SOCK="/x", NOTE="a", MODE="b", TERM="vt100")
    agent.policy("[agent]\nenv = MODE\n")
    done = agent.python("import json; print(json.dumps([{**os.environ}, os.listdir('/dev/fd')]))",
                        through=["sh", "-c", '"$@" 7<README', "sh"])
    variables, descriptors = json.loads(done.stdout)
    assert not {"NPM_TOKEN", "SSH_AUTH_SOCK", "NOTE"} & set(variables) and "7" not in descriptors
    assert (variables["MODE"], variables["TERM"], variables["IN_CAGE"]) == ("b", "vt100", "1")
    world.env["MODE"] = token
    done = agent.run("true")
    assert done.returncode == 2 and "MODE" in done.stderr and token not in done.stderr


def test_it_uses_the_tools_in_the_users_home_and_reads_nothing_beside_them(agent):
    world, home = agent.world, agent.world.home
    for path, text in {
            ".nvm/v1/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"\n',
            ".nvm/v1/lib/data": "tool\n", ".local/share/own/versions/1": "#!/bin/sh\necho own\n",
            "data/table": "table\n", "script.sh": "tool; own; cat $1/data/table\n"
            "for f in data/.env .nvm/v1/etc/npmrc .nvm/v1/bin/.env .local/share/notes diary "
            "../work/README .config/cagecheck/policy.ini; do cat $1/$f; done\n",
            "data/.env": "x", ".nvm/v1/etc/npmrc": "x", ".nvm/v1/bin/.env": "x", "diary": "x",
            ".local/share/notes": "x"}.items():
        world.write(home / path, text).chmod(0o700)
    (world.folder(home / ".local/bin") / "own").symlink_to("../share/own/versions/1")
    world.env["PATH"] = f"{home}:{home}/.nvm/v1/bin:{home}/.local/bin:.:/usr/bin:/bin"
    agent.policy("[cage]\nread = ~/data\n")
    done = agent.run("sh", home / "script.sh", home)
    assert done.stdout == "tool\nown\ntable\n" and done.stderr.count("Permission denied") == 7
    assert agent.run("bash", "-lc", "tool").stdout == "tool\n"


def test_source_beside_a_bin_is_read_only_if_it_is_gos_own(agent):
    world, home = agent.world, agent.world.home
    for path in ("sdk/bin/go", "sdk/VERSION", "sdk/pkg/tool/link", "sdk/src/fmt.go", "go/bin/tool",
                 "go/src/private.go", "go/pkg/mod/private.go"):
        world.write(home / path, path + "\n")
    world.env["PATH"] = f"{home}/sdk/bin:{home}/go/bin:/usr/bin:/bin"
    done = agent.shell(f"cd {home}; cat sdk/src/fmt.go go/bin/tool go/src/private.go "
                       "go/pkg/mod/private.go")
    assert done.stdout.split() == ["sdk/src/fmt.go", "go/bin/tool"]


def test_reading_the_whole_home_opens_no_secret_and_no_other_agent(agent):
    home = agent.world.home
    other = agent.run("pwd", branch="other").stdout.strip()
    agent.world.write(home / ".ssh/id_rsa", "key")
    agent.world.write(home / "diary", "diary")
    agent.policy("[cage]\nread = ~\n")
    done = agent.run("cat", home / "diary", home / ".ssh/id_rsa", f"{other}/README", agent.world.db)
    assert done.stdout == "diary"


ORDINARY = """
import asyncio, multiprocessing, pty, signal, socket, subprocess, sys, threading
async def echo():
    server = await asyncio.start_server(lambda _, out: (out.write(b"own"), out.close()), "0.0.0.0")
    port = server.sockets[0].getsockname()[1]
    print((await (await asyncio.open_connection("localhost", port))[0].read()).decode())
    server.close()
    print(socket.socket().connect_ex(("127.0.0.1", port)))
asyncio.run(echo())
local = socket.create_server(os.environ["TMPDIR"] + "/s", family=socket.AF_UNIX)
socket.socket(socket.AF_UNIX).connect(local.getsockname())
with multiprocessing.Pool(2) as pool:
    print(pool.map(abs, [-1, -2]))
master, terminal = pty.openpty()
subprocess.run(["sh", "-c", "echo typed >/dev/stdout"], stdout=terminal, check=True)
print(os.read(master, 5).decode())
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
print(open(f"/proc/{child.pid}/stat").read().split()[0] == str(child.pid))
os.killpg(child.pid, signal.SIGTERM)
print(child.wait(), "proc" in open("/proc/mounts").read())
"""


@pytest.mark.parametrize("policy", ["", OLD_KERNEL])
def test_servers_pools_terminals_and_process_groups_work(agent, policy):
    agent.policy(policy)
    done = agent.python(ORDINARY)
    assert (done.stdout, done.stderr) == ("own\n111\n[1, 2]\ntyped\nTrue\n-15 True\n", "")


def test_a_server_can_listen_on_the_first_address_that_libc_gives(agent):
    done = agent.python("""from socket import *
for host, flags in (None, AI_PASSIVE), (None, 0), ("localhost", 0):
    family, *_, address = getaddrinfo(host, 0, type=SOCK_STREAM, flags=flags)[0]
    create_server(address, family=family).close()""")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_build_and_a_commit_are_refused_nothing(agent):
    done = agent.shell("echo 'int main(void) { return 0; }' >a.c; make -s a; ./a; git add a.c; "
                       "git commit -qm a; git log -1 --format=%an; node -p 6*7")
    assert (done.stdout, done.stderr) == ("Dev\n42\n", "")


@pytest.mark.parametrize("policy", ["", OLD_KERNEL])
def test_its_servers_cannot_pose_as_the_users(agent, policy):
    agent.policy(policy)
    server = agent.start(PYTHON, "-Sc", "import os, socket\n"
                         "bound, unbound = socket.create_server(('0.0.0.0', 0)), socket.socket()\n"
                         "unbound.listen()\n"
                         "print(*bound.getsockname(), *unbound.getsockname(), flush=True); input()")
    words = server.stdout.readline().split()
    for host, port in (words[:2], words[2:]):
        assert host.startswith("127.")
        socket.create_connection((host, port)).close()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
    other = agent.python(f"import socket; socket.create_connection(('{host}', {port}))", branch="b")
    assert "ConnectionRefusedError" in other.stderr


@pytest.mark.parametrize("policy", ["", OLD_KERNEL])
def test_a_signal_to_its_group_spares_the_rest_of_the_pipeline(agent, policy):
    agent.policy(policy)
    done = agent.shell("kill -KILL 0", through=["sh", "-c", '"$@" | cat; echo spared', "sh"])
    assert done.stdout == "spared\n" and agent.events()[-1]["target"].startswith("signal 9")


def test_the_users_terminals_and_shared_memory_are_closed(agent):
    master, terminal = os.openpty()
    shared = agent.world.write(f"/dev/shm/{agent.world.root.name}", "shared")
    try:
        agent.world._own(os.ttyname(terminal))
        done = agent.shell(f"cat {shared} || rm {shared} || echo x >{os.ttyname(terminal)}")
        assert done.stdout == "" and done.returncode and shared.exists()
    finally:
        shared.unlink()
        os.close(master)
        os.close(terminal)


def test_nothing_outlives_it_even_if_it_is_killed(agent):
    running = agent.start("sh", "-c", "setsid sleep 60 & echo; wait")
    running.stdout.readline()
    family = descendants(running.pid)
    running.kill()
    assert len(family) >= 5
    await_end(*family)
    assert agent.events()[-1]["act"] == "end"


@pytest.mark.parametrize("words, hint", [
    (["start", "work", "true"], "then -- and a COMMAND"), (["begin"], "or remove, not 'begin'"),
    (["start", "work", "--force", "--", "true"], "takes no --force")])
def test_bad_usage_names_the_way_out(world, words, hint):
    done = world.run("agent", *words)
    assert done.returncode == 2 and hint in done.stderr
