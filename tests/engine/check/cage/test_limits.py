"""Each snippet ends by itself, in case the cage does not end it."""

import os
import subprocess

import pytest

from world import found

POLICY = """\
[limits]
time = 20s
memory = 64MB
file_size = 100KiB
disk = 1MB
files = 50
output = 1KiB
processes = 3
threads = 4
"""

WORKERS = ("import multiprocessing, time\n"
           "def work(size):\n    block = b'x' * size\n    time.sleep({wait})\n"
           "for _ in range({count}):\n"
           "    multiprocessing.Process(target=work, args=({size},)).start()\n")
THREADS = ("import threading, time\n"
           "for _ in range({count}): threading.Thread(target=time.sleep, args=(0.5,)).start()\n")

OVER = {
    "a passing peak": ("b'x' * 100_000_000", "memory_limit", "64 MB"),
    "a swallowed refusal": ("try: bytearray(10**11)\nexcept MemoryError: pass",
                            "memory_limit", "64 MB"),
    "a shared mapping": ("import mmap\nm = mmap.mmap(-1, 10**8)\n"
                         "for at in range(0, 10**8, 4096): m[at] = 1", "memory_limit", "64 MB"),
    "shared pages that it drops": (
        "import mmap, time\nm = mmap.mmap(-1, 2 * 10**8)\nfor at in range(0, len(m), 4096):\n"
        "    m[at] = 1; m.madvise(mmap.MADV_DONTNEED, at, 4096)\n", "memory_limit", "64 MB"),
    "shared pages that it unmaps": (
        "import ctypes as c, time\nlibc = c.CDLL(None); libc.mmap.restype = c.c_long\n"
        "for _ in range(200):\n    at = libc.mmap(None, 2**20, 3, 0x21, -1, 0)\n"
        "    c.memset(at, 1, 2**20); libc.munmap(c.c_long(at + 4096), 2**20 - 4096)\ntime.sleep(5)",
        "memory_limit", "64 MB"),
    "workers together": (WORKERS.format(count=3, size=30_000_000, wait=5), "memory_limit", "64 MB"),
    "workers after a quiet spell": (
        WORKERS.format(count=1, size=1, wait=0)
        + "[p.join() for p in multiprocessing.active_children()]; time.sleep(0.3)\n"
        + WORKERS.format(count=3, size=30_000_000, wait=5), "memory_limit", "64 MB"),
    "one byte more": ("open('a', 'wb').write(bytes(102401))", "file_limit", "100 KiB a file"),
    "an ignored signal": ("import signal\nsignal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
                          "try: open('a', 'wb').write(bytes(10**6))\nexcept OSError: pass",
                          "file_limit", "100 KiB a file"),
    "truncate": ("import os\nopen('a', 'w').close()\nos.truncate('a', 10**9)",
                 "file_limit", "100 KiB a file"),
    "disk": ("for n in range(20): open(str(n), 'wb').write(bytes(100000))",
             "file_limit", "1 MB in all"),
    "a hidden folder": ("import os\nos.mkdir('d', 0o300)\n"
                        "for n in range(20): open(f'd/{n}', 'wb').write(bytes(100000))",
                        "file_limit", "1 MB in all"),
    "nameless files": ("import tempfile, time\n"
                       "all = [tempfile.TemporaryFile() for _ in range(20)]\n"
                       "for f in all: f.write(bytes(100000))\ntime.sleep(5)",
                       "file_limit", "1 MB in all"),
    "files": ("for n in range(51): open(str(n), 'w').close()", "file_limit", "50 files"),
    "both streams": ("import sys\nprint('o' * 600)\nprint('e' * 600, file=sys.stderr)",
                     "output_limit", "1 KiB"),
    "processes": (WORKERS.format(count=4, size=1, wait=5), "process_limit", "3 processes"),
    "threads": (THREADS.format(count=5), "process_limit", "4 threads"),
}

UNDER = {
    "a full file": "open('a', 'wb').write(bytes(102400))",
    "files": "for n in range(50): open(str(n), 'w').close()",
    "one file again and again": "for n in range(1000): open('a', 'w').close()",
    "shared mappings in turn": "import mmap\nfor _ in range(30):\n"
                               "    with mmap.mmap(-1, 2 * 10**7) as m: m[::4096] = m[::4096]",
    "full output": "print('x' * 1023)",
    "threads": THREADS.format(count=4),
    "threads in turn": "import threading\nfor _ in range(40):\n"
                       "    t = threading.Thread(); t.start(); t.join()",
    "processes": WORKERS.format(count=3, size=1, wait=0.1),
    "pages that workers share": "shared = b'x' * 30_000_000\n"
                                + WORKERS.format(count=3, size=1, wait=0.2),
}


def limits(receipt):
    return [(rule, target) for rule, _, target in found(receipt, "cage")
            if rule not in ("worker_processes", "native_code")]


@pytest.mark.parametrize("name", OVER)
def test_passing_a_limit_holds(world, name):
    source, rule, target = OVER[name]
    world.write(world.policy, POLICY)
    assert limits(world.check(source)) == [(rule, target)]
    assert list(world.tmp.glob("*/*")) == []


@pytest.mark.parametrize("name", UNDER)
def test_reaching_a_limit_does_not(world, name):
    world.write(world.policy, POLICY)
    assert limits(world.check(UNDER[name])) == []


def test_the_deadline_ends_the_run_and_keeps_its_output(world):
    world.write(world.policy, "[limits]\ntime = 1500ms\n")
    receipt = world.check("import time\ndef wait():\n    time.sleep(20)\nprint('before')\nwait()\n")
    assert limits(receipt) == [("time_limit", "1500 ms")]
    assert (receipt["run"]["stdout"], receipt["run"]["never_called"]) == ("before\n", [])


@pytest.fixture
def crowded_core():
    """For `through=`: a core that four busy loops share."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    loops = [subprocess.Popen([*pin, "timeout", "50", "sh", "-c", "while :; do :; done"],
                              start_new_session=True) for _ in range(4)]
    yield pin
    for loop in loops:
        loop.terminate()
        loop.wait()


WORK = "import sys, time\nwhile time.process_time() < {}: pass\n"


@pytest.mark.parametrize("source, rules", [
    (WORK.format(0.3) + "open(sys.argv[1])\n", ["outside_read"]),
    ("import time\nfor _ in range(80): time.sleep(0.02)\n", ["time_limit"]),
], ids=["waiting does not count", "sleeping does"])
def test_load_changes_no_verdict(world, crowded_core, source, rules):
    world.write(world.policy, "[limits]\ntime = 900ms\n")
    receipt = world.check(source, args=[world.outside], through=crowded_core)
    assert [rule for rule, _ in limits(receipt)] == rules and receipt["run"]["ms"] >= 900


def test_work_counts_in_workers_that_come_and_go(world):
    world.write(world.policy, "[limits]\ntime = 500ms\n")
    receipt = world.check("import multiprocessing\nfor _ in range(400):\n"
                          "    p = multiprocessing.Process(target=sum, args=(range(10**6),))\n"
                          "    p.start(); p.join()\n")
    assert limits(receipt) == [("time_limit", "500 ms")]


def test_a_large_input_is_not_the_snippets_writing(world):
    world.write(world.policy, POLICY)
    world.write("rows.csv", b"1\n" * 1_000_000)
    receipt = world.check("open('n', 'w').write(str(len(open('rows.csv').read())))\n",
                          "--file", "rows.csv")
    assert (receipt["verdict"], receipt["run"]["files"]) == ("PASSED", ["n"])


def test_a_tree_of_any_depth_and_mode_is_cleared(world):
    receipt = world.check("import os\nfor _ in range(900):\n"
                          "    os.mkdir('d', 0o300); os.chdir('d')\n")
    assert limits(receipt) == [("file_limit", "10000 files")]
    assert list(world.tmp.glob("*/*")) == []
