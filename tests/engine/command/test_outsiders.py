"""A command reaches no outside socket or process, and with --no-net no network."""

import errno
import socket
import subprocess

import pytest

from decoys import RUNS_WITH_NO_WITNESS, lacking, take_away
from filters import answer, command_filters

REACH = {
    "tcp": "s.create_connection(('127.0.0.1', $TCP))",
    "tcp fast open": "s.socket().sendto(b'x', s.MSG_FASTOPEN, ('127.0.0.1', $TCP))",
    "udp": "s.socket(type=s.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', $UDP))",
    "udp sendmsg": "s.socket(type=s.SOCK_DGRAM).sendmsg([b'x'], [], 0, ('127.0.0.1', $UDP))",
    "unix": "s.socket(s.AF_UNIX).connect('$UNIX')",
    "unix by link": "os.symlink('$UNIX', 'link'); s.socket(s.AF_UNIX).connect('link')",
    "datagram": "s.socket(s.AF_UNIX, s.SOCK_DGRAM).sendmsg([b'x'], [], 0, '$DATAGRAM')",
    "datagram pair": "s.socketpair(type=s.SOCK_DGRAM)[0].sendmsg([b'x'], [], 0, '$DATAGRAM')",
}


@pytest.mark.parametrize("way", REACH)
def test_only_the_internet_is_open_until_it_is_closed(world, caged, decoys, way):
    code = decoys.fill("import socket as s\n" + REACH[way])
    machines = [(), *[lacking(world, process_vm_readv=errno.EPERM)] * RUNS_WITH_NO_WITNESS]
    for through in machines:
        assert caged(code, "--no-net", "--allow", ".", through=through).returncode in (0, 1)
        assert not decoys.escapes("")
        (world.work / "link").unlink(missing_ok=True)
    is_internet = way.startswith(("tcp", "udp"))
    for through in machines:
        done = caged(code, "--allow", ".", through=through)
        assert decoys.escapes("") == [way.split()[0]] * is_internet, done.stderr
        (world.work / "link").unlink(missing_ok=True)
    take_away(world, "seccomp")
    assert caged(code, "--allow", ".").returncode == 0
    assert decoys.escapes("") == [way.split()[0]]


def test_a_refused_address_is_named(world, caged, decoys):
    done = caged(decoys.fill("""
import contextlib, socket as s
for attempt in (lambda: s.create_connection(('127.0.0.1', $TCP)),
                lambda: s.socket().bind(('127.0.0.1', 0)),
                lambda: s.socket(s.AF_UNIX).connect('$UNIX'),
                lambda: s.socket(s.AF_UNIX).connect('absent')):
    with contextlib.suppress(OSError):
        attempt()
"""), "--no-net")
    assert [(each["rule"], each["target"]) for each in done.command["refusals"]] == [
        ("network_connect", decoys.fill("127.0.0.1:$TCP")), ("network_listen", "127.0.0.1:0"),
        ("network_connect", decoys.fill("$UNIX"))]


@pytest.mark.parametrize("flags", [[], ["--no-net"]])
def test_its_own_unix_sockets_work_and_no_other_can_pose_as_one(world, caged, flags):
    name = f"\0{world.root}"
    with socket.socket(socket.AF_UNIX) as theirs:
        theirs.bind(name)
        theirs.listen()
        done = caged(f"THEIRS = {name!r}\n" + """
import asyncio, contextlib, socket as s
asyncio.run(asyncio.sleep(0))
for address, kind in (('own', s.SOCK_STREAM), (THEIRS + 'own', s.SOCK_SEQPACKET)):
    server, client = s.socket(s.AF_UNIX, kind), s.socket(s.AF_UNIX, kind)
    server.bind(address); server.listen(); client.connect(address)
    client.send(b'through')
    print(server.accept()[0].recv(9).decode(), os.get_blocking(client.fileno()))
with contextlib.suppress(OSError):
    s.socket(s.AF_UNIX).bind(THEIRS)
print(s.socket(s.AF_UNIX).connect_ex(THEIRS))
""", *flags, "--allow", ".")
        assert done.stdout.split() == ["through", "True"] * 2 + [str(errno.EACCES)], done.stderr
        theirs.setblocking(False)
        with pytest.raises(BlockingIOError):
            theirs.accept()


def test_the_filter_lets_no_second_listener_stand_in_for_a_dead_witness():
    seccomp, set_filter, new_listener = 317, 1, 8
    for program in command_filters():
        assert answer(program, seccomp, [set_filter, new_listener, 0, 0, 0, 0])[0] == "errno 16"
        assert answer(program, seccomp, [set_filter, 0, 0, 0, 0, 0])[0] == "allow"


def test_only_unix_sockets_come_in_pairs(caged):
    done = caged("import socket as s; s.socketpair(); print('unix')\n"
                 "s.socketpair(s.AF_TIPC, s.SOCK_RDM)", "--no-net")
    assert done.stdout == "unix\n" and "PermissionError" in done.stderr


def test_a_datagram_pair_keeps_its_messages_apart(caged):
    done = caged("import socket as s; a, b = s.socketpair(type=s.SOCK_DGRAM)\n"
                 "a.send(b'1'); a.send(b'2'); print(b.recv(9), b.recv(9))")
    assert (done.stdout, done.stderr) == ("b'1' b'2'\n", "")


def test_the_report_names_the_allow_for_one_socket_and_its_folder_is_not_enough(world, caged):
    path = world.outside / "server"
    code = f"import socket as s; s.socket(s.AF_UNIX).connect({str(path)!r})"
    with socket.create_server(str(path), family=socket.AF_UNIX):
        path.chmod(0o777)
        done = caged(code, "--allow", world.outside)
        assert done.returncode == 1 and f"--allow {path}" in done.stderr
        for flags in ([], ["--no-net"], ["--allow", world.outside]):
            done = caged(code, "--allow", path, *flags)
            assert (done.returncode, done.command["boundary"]["sockets"]) == (0, [str(path)])


def test_tmux_does_not_write_for_it(world):
    world.env["SHELL"] = "/bin/sh"
    tmux = ["tmux", "-S", str(world.outside / "tmux")]
    subprocess.run([*tmux, "new", "-d", "sleep 60"], check=True, **world.as_user(),
                   stdin=subprocess.DEVNULL)
    try:
        command = [*tmux, "run-shell", f"touch {world.outside}/written"]
        assert world.run("run", *command).returncode == 1
        assert not (world.outside / "written").exists()
        assert world.run("run", "--allow", tmux[2], *command).returncode == 0
        assert (world.outside / "written").exists()
    finally:
        subprocess.run([*tmux, "kill-server"], check=False, **world.as_user())


def test_sshs_agent_is_one_grant_and_the_keys_stay_hidden(world):
    key = world.folder(world.home / ".ssh") / "id_ed25519"
    world.write(key.with_name("known_hosts"), "hosts\n")
    world.env["SSH_AUTH_SOCK"] = str(world.outside / "agent")
    with subprocess.Popen(["ssh-agent", "-D", "-a", world.env["SSH_AUTH_SOCK"]],
                          stdout=subprocess.PIPE, **world.as_user()) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(f"ssh-keygen -qN '' -t ed25519 -f {key} && ssh-add -q {key}", shell=True,
                           check=True, **world.as_user())
            assert "--secret SSH_AUTH_SOCK" in world.run("run", "ssh-add", "-l").stderr
            for grant in ("--secret", "SSH_AUTH_SOCK"), ("--allow", world.env["SSH_AUTH_SOCK"]):
                done = world.run("run", *grant, "sh", "-c",
                                 "ssh-add -l; cd ~/.ssh; cat known_hosts id_ed25519")
                assert "ED25519)\nhosts\n" in done.stdout and "PRIVATE" not in done.stdout
        finally:
            agent.terminate()


SIGNALS = {
    "kill": "os.kill($PID, 9)",
    "its group": "os.killpg($PID, 9)",
    "a thread": "assert not ctypes.CDLL(None).tgkill($PID, $PID, 9)",
    "a descriptor": "signal.pidfd_send_signal(os.pidfd_open($PID), 9)",
    "a limit": "resource.prlimit($PID, resource.RLIMIT_CPU, (1, 1))",
    "an owner": "r, w = os.pipe(); fcntl.fcntl(r, fcntl.F_SETOWN, $PID);"
                " fcntl.fcntl(r, fcntl.F_SETFL, os.O_ASYNC); os.write(w, b'x'); os._exit(1)",
}


@pytest.mark.parametrize("abi", [2, 6])
def test_it_signals_its_own_processes_and_no_other(world, caged, decoys, abi):
    world.write(world.policy, f"[cage]\nlandlock_abi = {abi}\n")
    for way, code in SIGNALS.items():
        done = caged("import ctypes, fcntl, resource, signal\n" + decoys.fill(code))
        assert done.returncode == 1 and decoys.escapes("") == [], way
    done = world.run("run", "sh", "-c", "sleep 30 & kill $!; wait $!; echo $?")
    assert (done.stdout, "Refused" in done.stderr) == ("143\n", False)
    if abi == 2:
        take_away(world, "seccomp")
        caged(decoys.fill(SIGNALS["kill"]))
        assert decoys.process.wait(20) == -9
