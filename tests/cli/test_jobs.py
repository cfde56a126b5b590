"""`-j`: the order of results, and the life and death of workers."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from processes import await_end, children, eventually

SLEEPER = "import time\ntime.sleep({})\n"
ONE_CORE = ("taskset", "-c", str(min(os.sched_getaffinity(0))))


@contextmanager
def started(world, *args, through=()):
    with subprocess.Popen([*through, world.binary, *args], stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.PIPE, **world.as_user()) as process:
        try:
            yield process
        finally:
            process.kill()


def family(process):
    """The workers and what they have caged, once something is."""
    eventually(lambda: any(map(children, children(process.pid))))
    workers = children(process.pid)
    return workers, [pid for worker in workers for pid in children(worker)]


@pytest.mark.parametrize("form", [[], ["--json"], ["--sarif"]])
def test_a_scan_prints_the_same_with_any_number_of_workers(world, snippets, form):
    for number in range(60):
        padding = "x = 1\n" * (20000 if number % 20 == 0 else 0)
        world.write(f"{number:02}.py", padding + list(snippets.values())[number % 3])
    runs = [world.run("scan", *form, "-j", jobs, ".") for jobs in (1, 2, 17, 10 ** 30)]
    assert len({(done.returncode, done.stdout, done.stderr) for done in runs}) == 1
    assert "60 files: 20 BLOCKED, 20 HELD, 20 CLEAR" in runs[0].stdout + runs[0].stderr


@pytest.mark.parametrize("namespaces", ["auto", "off"])
def test_checks_keep_their_order_and_the_chain_stays_whole(world, namespaces):
    world.write(world.policy, f"[cage]\nnamespaces = {namespaces}\n")
    for number in range(12):
        world.write(f"{number:02}.py", SLEEPER.format(0 if number else 0.3) + f"print({number})\n")
    done = world.run("check", "--json", "-j4", ".", "-", stdin="print(12)\n")
    receipts = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["run"]["stdout"] for each in receipts] == [f"{n}\n" for n in range(13)]
    assert sorted(world.run("log", "--json").stdout.splitlines()) == sorted(
        done.stdout.splitlines())
    assert (done.returncode, world.run("verify").returncode) == (0, 0)


def test_a_batch_asks_a_shim_only_once(world):
    asked = world.outside / "asked"
    shim = world.write(world.outside / "python3",
                       f'#!/bin/sh\necho >>{asked}\nexec /usr/bin/python3 "$@"\n')
    shim.chmod(0o755)
    for name in "abc":
        world.write(f"{name}.py", "print(1)\n")
    assert "3 PASSED" in world.run("check", "--python", shim, ".").stdout
    assert asked.read_text() == "\n"


def test_runs_never_outnumber_the_cores(world):
    for number in range(4):
        world.write(f"{number}.py", SLEEPER.format(0.1))
    with started(world, "check", "-j", "64", ".", through=ONE_CORE) as process:
        workers = set()
        # Of its children, such as git, only a worker has one of its own.
        eventually(lambda: workers.update(filter(children, children(process.pid)))
                   or process.poll() is not None)
        assert (len(workers), process.returncode) == (1, 0)


@pytest.mark.parametrize("form", ["--json", "--sarif"])
def test_a_worker_that_dies_fails_its_file_and_no_other(world, form):
    world.write("a.py", SLEEPER.format(60))
    world.write("b.py", "print(1)\n")
    with started(world, "check", form, "-j1", ".") as process:
        workers, caged = family(process)
        os.kill(workers[0], signal.SIGKILL)
        out, err = process.communicate(timeout=30)
    assert process.returncode == 2 and "2 files: 1 not checked, 1 PASSED" in err
    assert "a.py: no verdict" in err and "signal 9" in out
    await_end(*caged)


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_nothing_outlives_the_command(world, send, number):
    world.write(world.policy, "[limits]\ntime = 60s\n")
    for name in "abc":
        world.write(f"{name}.py", SLEEPER.format(60))
    with started(world, "check", ".", through=("env", "--default-signal=INT")) as process:
        workers, caged = family(process)
        send(process.pid, number)
        assert process.communicate(timeout=30)[0] == "" and process.returncode == -number
    await_end(*workers, *caged)


def test_a_closed_pipe_ends_the_batch(world):
    for number in range(40):
        world.write(f"{number:02}.py", SLEEPER.format(1 if number else 0))
    with started(world, "check", "--json", "-j2", ".") as process:
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (2, "")
    assert len(world.run("log", "--json").stdout.splitlines()) < 5


def test_only_a_terminal_gets_a_bar_and_it_is_erased(world, terminal, snippets):
    world.write("a.py", SLEEPER.format(0.6))
    world.write("b.py", snippets["BLOCKED"])
    status, shown = terminal("check", "-j1", ".", columns=30)
    assert status == 1 and "\r[" + "." * 23 + "] 0/2" in shown
    assert "\r\x1b[K\x1b[1;31mBLOCKED" in shown
    assert "0/2" not in shown.rpartition("\r\x1b[K")[2]
    assert world.run("check", ".").stderr == ""


@pytest.mark.parametrize("args, says", [
    *((["-j", bad], "--jobs takes a number") for bad in ("0", "-1", "two", "2x", "")),
    (["--json", "--sarif"], "not both")])
def test_bad_options_are_refused(world, args, says):
    done = world.run("scan", *args, ".")
    assert (done.returncode, done.stdout) == (2, "") and says in done.stderr
