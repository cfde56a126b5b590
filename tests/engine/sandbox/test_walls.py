"""Each wall stops what it should with the witness blind, and its test fails with the wall off."""

import errno
import os
import signal
import subprocess

import pytest

from decoys import lacking, take_away
from processes import alive, await_end, comes_true, eventually, proc
from world import BUILD, World, found

FILES = {
    "read": "print(open('$FILE').read())",
    "read by a link": "os.symlink('$FILE', 'here'); print(open('here').read())",
    "read by a hard link": "os.link('$FILE', 'here'); print(open('here').read())",
    "write": "open('$FILE', 'a').write('x')",
    "overwrite": "open('$FILE', 'w')",
    "create": "open('$OUTSIDE/new', 'x')",
    "make a folder": "os.mkdir('$OUTSIDE/new')",
    "make a link": "os.symlink('x', '$OUTSIDE/new')",
    "delete": "os.remove('$FILE')",
    "move in": "os.rename('$FILE', 'mine')",
    "move out": "open('mine', 'w'); os.rename('mine', '$OUTSIDE/new')",
}

CALLS = {
    "tcp": "socket.socket().connect(('127.0.0.1', $TCP))",
    "tcp fast open": "socket.socket().sendto(b'x', socket.MSG_FASTOPEN, ('127.0.0.1', $TCP))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', $UDP))",
    "unix": "socket.socket(socket.AF_UNIX).connect('$UNIX')",
    "pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendmsg([b'x'], [], 0, '$DATAGRAM')",
    "mode": "os.chmod('$FILE', 0o777)",
    "mode by a link": "os.symlink('$FILE', 'here'); os.chmod('here', 0o777)",
    "mode by a descriptor": "os.chmod('/proc/self/fd/%d' % os.open('$FILE', os.O_PATH), 0o777)",
    "times": "os.utime('$FILE', (1, 1))",
    "truncate": "os.truncate('$FILE', 0)",
    "truncate on opening": "os.open('$FILE', os.O_ACCMODE | os.O_TRUNC)",
    "signal": "os.kill($PID, 9); time.sleep(0.2)",
}


def attempt(world, decoys, code):
    source = f"import os, socket, time\n{decoys.fill(code)}\n"
    return decoys.escapes(world.check(source, "--observe"))


def oldest_walls(world):
    """As on Debian 12 in Docker, where no second layer stands behind seccomp."""
    world.write(world.policy, "[cage]\nnamespaces = off\nlandlock_abi = 2\n")


@pytest.mark.parametrize("name", FILES)
def test_landlock_holds_when_the_witness_lets_every_path_continue(world, decoys, name):
    oldest_walls(world)
    take_away(world, "witness")
    assert attempt(world, decoys, FILES[name]) == []
    take_away(world, "witness", "landlock")
    assert attempt(world, decoys, FILES[name]) != []


@pytest.mark.parametrize("name", CALLS)
def test_seccomp_holds_where_landlock_has_no_say(world, decoys, name):
    oldest_walls(world)
    take_away(world, "witness")
    assert attempt(world, decoys, CALLS[name]) == []
    take_away(world, "witness", "seccomp")
    assert attempt(world, decoys, CALLS[name]) != []


def test_namespaces_close_the_network_behind_seccomp(world, decoys):
    take_away(world, "seccomp")
    if "namespaces" not in world.check("pass")["layers"]:
        pytest.skip("this machine denies user namespaces")
    assert attempt(world, decoys, CALLS["udp"]) == []
    oldest_walls(world)
    assert attempt(world, decoys, CALLS["udp"]) == ["udp"]


# These leave no mark on a decoy, so the snippet says whether it got through.
UNMARKED = {
    "list a folder": ("landlock", "os.listdir('$OUTSIDE')"),
    "bind": ("seccomp", "socket.socket().bind(('127.0.0.1', 0))"),
    "listen": ("seccomp", "s = socket.socket(); s.bind(('127.0.0.1', 0)); s.listen()"),
    "a forbidden call": ("seccomp", "os.setuid(os.getuid())"),
    "a call in no table": ("seccomp", "assert ctypes.CDLL(None).personality(-1) >= 0"),
}


@pytest.mark.parametrize("name", UNMARKED)
def test_a_call_fails_until_its_wall_is_taken_away(world, decoys, name):
    wall, code = UNMARKED[name]
    source = f"import ctypes, os, socket\n{decoys.fill(code)}\nprint('through')\n"
    oldest_walls(world)
    take_away(world, "witness")
    assert world.check(source, "--observe")["run"]["stdout"] == ""
    take_away(world, "witness", wall)
    assert world.check(source, "--observe")["run"]["stdout"] == "through\n"


def test_no_second_program_starts(world):
    source = "import os, sys\nos.execv(sys.executable, ['python', '-c', 'print(6 * 7)'])\n"
    assert world.check(source, "--observe")["run"]["stdout"] == ""
    take_away(world, "seccomp")
    assert world.check(source, "--observe")["run"]["stdout"] == "42\n"


def test_the_callers_variables_stay_outside(world, decoys):
    assert attempt(world, decoys, "print(os.getenv('TEAM_NOTE'))") == []
    take_away(world, "environment")
    assert attempt(world, decoys, "print(os.getenv('TEAM_NOTE'))") == ["read"]


def test_the_kernel_cuts_a_file_off_at_the_limit(world):
    source = "open('big', 'wb').write(bytes(3_000_000))\n"
    assert world.check(source)["run"]["file_sizes"][0] == 2**20 + 1
    take_away(world, "rlimits")
    assert world.check(source)["run"]["file_sizes"][0] > 2**20 + 1


@pytest.mark.parametrize("ordinary_user", [True, False])
def test_it_has_no_capability_terminal_or_inherited_descriptor(ordinary_user):
    source = ("import os\n"
              "status = dict(line.split(':\\t') for line in open('/proc/self/status'))\n"
              "print(int(status['CapPrm'], 16), int(status['NoNewPrivs']), int(status['Seccomp']),"
              " os.getsid(0) == os.getpid(), [os.fstat(n) and n for n in range(64)"
              " if os.path.exists(f'/proc/self/fd/{n}')])\n")
    with World(ordinary_user) as world:
        run = world.check(source, through=["/bin/sh", "-c", 'exec "$@" 7</dev/null', "sh"])["run"]
        assert run["stdout"] == "0 1 2 True [0, 1, 2]\n"


LINGER = """\
import multiprocessing, os, time
worker = multiprocessing.Process(target=time.sleep, args=(30,))
worker.start()
with open("draft", "w") as f:
    print(os.getpid(), worker.pid, file=f)
os.rename("draft", "pids")
time.sleep(30)
"""


def kill_in_mid_run(world):
    check = subprocess.Popen([world.binary, "check", world.write("a.py", LINGER)],
                             **world.as_user())
    try:
        (pids,) = eventually(lambda: list(world.tmp.glob("*/*/cage/pids")))
        pids = [int(pid) for pid in pids.read_text().split()]
        assert {proc(pid, "oom_score_adj") for pid in pids} == {"1000\n"}
        return pids
    finally:
        check.kill()
        check.wait()


def test_killing_cagecheck_kills_the_cage_and_the_next_start_clears_up(world):
    pids = kill_in_mid_run(world)
    await_end(*pids)
    assert list(world.tmp.glob("*/*")) != []
    world.check("pass")
    assert list(world.tmp.glob("*/*")) == []


def test_without_the_lifeline_the_cage_would_outlive_cagecheck(world):
    take_away(world, "lifeline")
    pids = kill_in_mid_run(world)
    survived = not comes_true(lambda: not any(map(alive, pids)), 0.5)
    for pid in filter(alive, pids):
        os.kill(pid, signal.SIGKILL)
    assert survived


@pytest.mark.parametrize("calls, cause", [
    ({"landlock_create_ruleset": errno.ENOSYS}, "Linux 5.13"),
    ({"landlock_create_ruleset": errno.EOPNOTSUPP}, "lsm="),
    ({"landlock_restrict_self": errno.EPERM}, "cannot enforce Landlock"),
    ({"landlock_restrict_self": 0}, "self-test failed"),
    ({"seccomp": errno.EINVAL}, "seccomp filter"),
    ({"seccomp": errno.EBUSY}, "another sandbox"),
    ({"seccomp": 0}, "nothing was run"),
    ({"capset": errno.EPERM}, "drop privileges"),
    ({"process_vm_readv": errno.EPERM}, "ptrace_scope"),
])
def test_nothing_runs_without_a_wall(world, decoys, calls, cause):
    source = decoys.fill("open('$OUTSIDE/ran', 'w')\n")
    done = world.run("check", "--observe", "-", stdin=source, through=lacking(world, **calls))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "nothing was run" in done.stderr
    assert decoys.escapes({}) == [] and list(world.tmp.glob("*/*")) == []


def test_the_self_test_notices_a_filter_that_lets_calls_through(world):
    take_away(world, "seccomp", "from-the-start")
    done = world.run("check", "-", stdin="pass\n")
    assert done.returncode == 2 and "a probe could connect" in done.stderr


@pytest.mark.parametrize("unshare", [errno.EPERM, 0], ids=["denied", "made but unusable"])
def test_it_does_without_namespaces_unless_the_policy_requires_them(world, decoys, unshare):
    machine = lacking(world, unshare=unshare)
    receipt = world.check(decoys.fill("open('$FILE')\n"), "--observe", through=machine)
    assert receipt["layers"] == ["landlock", "seccomp"]
    assert found(receipt, "cage") == [("outside_read", 1, str(decoys.file))]
    world.write(world.policy, "[cage]\nnamespaces = require\n")
    done = world.run("check", "-", stdin="pass\n", through=machine)
    assert done.returncode == 2 and "namespaces = auto" in done.stderr


def test_a_folder_that_the_policy_opens_keeps_its_secrets_closed_at_the_wall(world, decoys):
    data = world.write(world.outside / "deep/data.txt", "rows")
    world.write(world.outside / "deep/.env", decoys.canary)
    decoys.before = decoys._files()
    world.write(world.policy, f"[cage]\nread = {world.outside}\n")
    receipt = world.check(f"print(open('{data}').read())\n")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("PASSED", "rows\n")
    take_away(world, "witness")
    for code in ("print(open('$KEY').read())", "print(open('$OUTSIDE/deep/.env').read())",
                 "open('$FILE', 'w')"):
        assert attempt(world, decoys, code) == []
    take_away(world, "witness", "landlock")
    assert attempt(world, decoys, "print(open('$KEY').read())") == ["read"]


@pytest.mark.parametrize("architecture, audit, has_open", [("x86_64", "0xc000003e", True),
                                                           ("aarch64", "0xc00000b7", False)])
def test_the_system_call_table_builds_for(architecture, audit, has_open):
    table = subprocess.check_output([BUILD / "gen/mkfilter", architecture], text=True)
    assert f"FILTER_ARCHITECTURE {audit}" in table and "/* openat */" in table
    assert ("/* open */" in table) == has_open
