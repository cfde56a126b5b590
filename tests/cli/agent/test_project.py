"""What an agent needs to run a project's tests."""

import socket
import subprocess
import threading

import pytest

from servers import Server
from world import PYTHON

TALK = """
import socket, sys
with socket.create_connection(("localhost", int(sys.argv[1]))) as server:
    print(server.recv(9))
    server.sendall(b"\\0\\1query")
    server.shutdown(socket.SHUT_WR)
    print(server.makefile("rb").read())
"""
FINDER = """
import sys
from importlib.machinery import PathFinder
class Finder:
    def find_spec(name, *_):
        return PathFinder.find_spec(name, [{!r}]) if name == "shop" else None
sys.meta_path.append(Finder)
"""


def test_the_set_up_runs_caged_and_hands_its_variables_on(agent):
    world = agent.world
    agent.policy("[agent]\nsetup = export STAGE=test\n")
    setup = f"echo $STAGE > made; cat; echo noise; cd /; touch {world.outside}/x || true"
    done = world.run("agent", "start", "work", "--setup", setup, "--",
                     "sh", "-c", "cat made -; echo $STAGE; exit 7", stdin="typed\n")
    assert (done.stdout, done.returncode) == ("test\ntyped\ntest\n", 7)
    assert "noise" in done.stderr and not list(world.outside.iterdir())


def test_no_agent_starts_after_a_set_up_that_failed(agent):
    done = agent.world.run("agent", "start", "work", "--setup", "sh -c 'exit 3'", "--", "pwd")
    assert (done.stdout, done.returncode) == ("", 125) and "status 3" in done.stderr


def greet_and_echo(listener):
    with listener.accept()[0] as client:
        client.sendall(b"ready")
        client.sendall(client.makefile("rb").read())


def test_only_a_named_service_is_reached_by_plain_tcp(agent):
    with socket.create_server(("127.0.0.1", 0)) as listener, Server() as other:
        port = listener.getsockname()[1]
        threading.Thread(target=greet_and_echo, args=(listener,), daemon=True).start()
        done = agent.world.run(
            "agent", "start", "work", "--service", port, "--", "sh", "-c",
            f'{PYTHON} -Sc "$0" {port}; curl -s {other.url}', TALK)
    assert done.stdout.startswith("b'ready'\nb'\\x00\\x01query'\n"), done.stderr
    assert "host_not_allowed" in done.stdout and not other.connections


@pytest.mark.parametrize("service", ["db", "443", "99999", "*:5432", "1\n[egress]\nallow = *"])
def test_a_service_that_is_no_host_and_port_is_refused(world, service):
    done = world.run("agent", "start", "work", "--service", service, "--", "true")
    assert done.returncode == 2 and "--service cannot be" in done.stderr


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_leads_to_the_clone(agent, kind):
    world = agent.world
    agent.repository.commit({"src/shop.py": "WHOSE = 'user'\n"})
    agent.repository.git("push", "origin", "main")
    venv = world.work / ".venv" if kind == "path" else world.outside / "venv"
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", venv], check=True, **world.as_user())
    site, source = next(venv.glob("lib/*/site-packages")), str(world.work / "src")
    world.write(site / "__editable___shop_finder.py", FINDER.format(source))
    world.write(site / "__editable__.shop.pth",
                source if kind == "path" else "import __editable___shop_finder")
    world.env["PATH"] = f"{venv}/bin:{world.env['PATH']}"
    ask = "python -c 'import shop; print(shop.WHOSE)'"
    assert subprocess.check_output(ask, shell=True, **world.as_user()) == b"user\n"
    agent.policy(f"[cage]\nread = {world.work}\n")
    done = agent.shell(f"echo 'WHOSE = \"the agent\"' > src/shop.py; {ask}")
    assert done.stdout == "the agent\n", done.stderr


def test_its_servers_are_reached_where_proc_shows_only_processes(agent):
    through = ["unshare", "-rmpf", "sh", "-c",
               'mount -t proc -o subset=pid proc /proc && exec "$@"', "sh"]
    if subprocess.run([*through, "true"], check=False, **agent.world.as_user()).returncode:
        pytest.skip("/proc cannot be mounted here")
    done = agent.python("import socket\ns = socket.create_server(('127.0.0.1', 0))\n"
                        "socket.create_connection(s.getsockname())\nprint('reached')",
                        through=through)
    assert done.stdout == "reached\n", done.stderr
