"""Calls that an outer filter answers are still seen, and a timer fails no watched call."""

import errno
import signal
import subprocess

import pytest

from decoys import lacking
from processes import eventually, state
from world import PYTHON, SLOWNESS, found

HEAD = "import ctypes, multiprocessing, socket, threading; libc = ctypes.CDLL(None)\n"


def blocks(receipt):
    return [(rule, target) for rule, _, target in found(receipt, "cage")
            if rule not in ("native_code", "worker_processes")]


@pytest.mark.parametrize("code", [
    "print(libc.unshare(0))",
    "print(libc.mount(0, 0, 0, 0, 0))",
    "threading.Thread(target=libc.setns, args=(-1, 0)).start()",
    "p = multiprocessing.Process(target=libc.unshare, args=(0,)); p.start(); p.join()",
    "print(libc.socket(40, 1, 0))",
], ids=str)
def test_an_outer_errno_changes_no_finding(world, code):
    plain, nested = (world.check(HEAD + code, "--observe", through=through)
                     for through in ((), lacking(world, "docker")))
    assert blocks(nested) == blocks(plain) != []
    assert nested["run"]["stdout"] == plain["run"]["stdout"]


def test_with_no_tracer_such_a_call_ends_the_run_and_blocks(world):
    receipt = world.check(HEAD + "libc.unshare(0)", "--observe",
                          through=lacking(world, "docker", ptrace=errno.EPERM))
    assert blocks(receipt) == [("forbidden_syscall", None)]


def test_ordinary_code_is_the_same_when_it_is_traced(world):
    source = ("import multiprocessing, os, signal, threading, time\n"
              "signal.signal(10, lambda *_: print('got')); os.kill(os.getpid(), 10)\n"
              "with multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1, -2]))\n"
              "threading.Thread(target=time.sleep, args=(30,), daemon=True).start()\n"
              "raise SystemExit(7)\n")
    run = world.check(source, "--observe", through=lacking(world, "docker"))["run"]
    assert (run["stdout"], run["exit"]) == ("got\n[1, 2]\n", 7)


def test_the_witness_makes_files_and_sockets_where_no_thread_can_be_unshared(world):
    world.write(".env", "TOKEN=decoy\n")
    world.folder(world.work / "in")
    code = ("import os, socket; os.chdir('in'); os.umask(0o27); open('a', 'w+'); "
            "socket.socket(socket.AF_UNIX).bind('b')")
    done = world.run("run", "--allow", ".", PYTHON, "-c", code, through=lacking(world, "docker"))
    modes = {path.name: path.stat().st_mode & 0o777 for path in (world.work / "in").iterdir()}
    assert modes == {"a": 0o640, "b": 0o750}, done.stderr


@pytest.mark.parametrize("call", ["socket", "connect"])
def test_nothing_runs_where_an_outer_filter_hides_the_network(world, call):
    done = world.run("check", "-", stdin="pass", through=lacking(world, **{call: errno.EACCES}))
    assert done.returncode == 2 and "outer seccomp filter" in done.stderr


TIMED = f"""
import ctypes, os, signal, sys, threading
libc, failed = ctypes.CDLL(None), []
signal.signal(signal.SIGALRM, lambda *_: None); signal.setitimer(0, *[{0.0002 * SLOWNESS}] * 2)
def work(name):
    for _ in range({1500 // SLOWNESS}):
        fd = libc.open(b'/dev/null', 0)
        failed.append(fd < 0 or libc.close(fd) or libc.mkdir(name, 0o700) or libc.rmdir(name))
other = threading.Thread(target=work, args=(b'b',)); other.start(); work(b'a'); other.join()
os.mkfifo('fifo')
print(sum(map(bool, failed)), libc.open(b'fifo', 0), flush=True)
signal.setitimer(0, 0)
"""


def test_a_fast_timer_fails_no_call_and_still_ends_a_wait(world):
    done = world.run("run", "--allow", ".", PYTHON, "-Sc", TIMED)
    assert done.stdout == "0 -1\n", done.stderr
    (world.work / "fifo").unlink()
    done = world.run("run", "--allow", ".", PYTHON, "-Sc", TIMED,
                     through=lacking(world, ptrace=errno.EPERM))
    assert done.stdout != "0 -1\n"


def test_a_traced_command_stops_and_goes_on(world):
    code = ("import os, signal; signal.setitimer(0, 60, 60); os.kill(os.getpid(), signal.SIGSTOP);"
            " os._exit(5)")
    with subprocess.Popen([world.binary, "run", PYTHON, "-Sc", code], **world.as_user()) as run:
        eventually(lambda: state(run.pid) == "T")
        run.send_signal(signal.SIGCONT)
        assert run.wait(30) == 5


def test_a_debugger_works_inside(world):
    assert world.run("run", "strace", "-f", "-o", "/dev/null", "sh", "-c", "true; /bin/true"
                     ).returncode == 0
