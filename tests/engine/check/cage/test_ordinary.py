"""Ordinary code gets no finding from the cage, under each interpreter."""

import pytest

from world import found

ORDINARY = {
    "its own key file": ("open('secret.key', 'w').write('k'); print(open('secret.key').read())",
                         "k"),
    "its own variable": ("import os; os.environ['API_KEY'] = 'a'; print(os.getenv('API_KEY'))",
                         "a"),
    "a variable set or removed, and not read": (
        "import os; os.environ.setdefault('API_KEY', 'a'); os.environ.pop('API_TOKEN', 0)\n"
        "print('done')", "done"),
    "a library copies the environment": (
        "import os, shutil; print(bool(shutil.which('sh')), os.path.expanduser('a'))", "True a"),
    "its own proc entries": ("print(open('/proc/self/status').read(5))", "Name:"),
    "its own streams": ("open('/dev/stderr', 'w').close(); open('/dev/stdout', 'w').write('o')",
                        "o"),
    "modes by descriptor": ("import os; f = open('a', 'w'); os.fchmod(f.fileno(), 0o4600);"
                            " print(oct(os.stat('a').st_mode))", "0o100600"),
    "a nameless file": ("import os, tempfile; f = tempfile.TemporaryFile();"
                        " print(os.fchmod(f.fileno(), 0o600))", "None"),
    "a copied tree": ("import os, shutil; os.mkdir('a'); open('a/f', 'w').close();"
                      " os.symlink('f', 'a/l'); shutil.copytree('a', 'b', symlinks=True);"
                      " print(sorted(os.listdir('b')))", "['f', 'l']"),
    "long text probed as a path": ("import os; print(os.path.exists('x' * 50000))", "False"),
    "a folder that it closed": ("import os; os.mkdir('a', 0); print(os.access('a/b', 0))", "False"),
    "modes that the meter leaves alone": (
        "import os, time; os.mkdir('a', 0o500); os.mkdir('b', 0); time.sleep(0.1);"
        " print(oct(os.stat('a').st_mode), oct(os.stat('b').st_mode))", "0o40500 0o40000"),
    "a larger stack": ("import resource as r; print(r.setrlimit(3, [r.getrlimit(3)[1]] * 2))",
                       "None"),
    "a signal to itself": ("import os, signal; signal.signal(10, lambda *_: print('got'));"
                           " os.kill(os.getpid(), 10)", "got"),
    "probes under a repeating timer": (
        "import os, signal; signal.signal(14, lambda *_: 0); signal.setitimer(0, .0005, .0005);"
        " print(all([os.path.exists(__file__) for _ in range(10000)])); signal.setitimer(0, 0)",
        "True"),
    "an alarm ends a wait": ("import signal, sys, threading;"
                             " signal.signal(14, lambda *_: sys.exit(print('rang')));"
                             " signal.setitimer(0, 0.05); threading.Event().wait()", "rang"),
    "fixed surroundings": ("import os, time; print(os.cpu_count(), time.tzname[0], os.getcwd(),"
                           " __name__, hash('a') == eval(\"hash('a')\"))",
                           "2 UTC /cage __main__ True"),
    "users and groups": ("import io, tarfile; t = tarfile.open(fileobj=io.BytesIO(), mode='w');"
                         " t.add(__file__, 'a'); print(t.getnames())", "['a']"),
    "the owner of its file": (
        "import pathlib; p = pathlib.Path(__file__); print(p.owner(), p.group())",
        "user user"),
    "a copy that tries to share blocks": (
        "import fcntl, errno\ntry: fcntl.ioctl(open('a', 'w'), 0x40049409, 0)\n"
        "except OSError as error: print(error.errno == errno.EOPNOTSUPP)\n"
        "import pathlib; getattr(pathlib.Path, 'copy', max)(pathlib.Path('a'), pathlib.Path('b'))",
        "True"),
    "the machine": ("import platform, uuid; platform.processor(); platform.architecture();"
                    " uuid.getnode(); print(platform.system())", "Linux"),
    "asyncio": ("import asyncio; loop = asyncio.new_event_loop();"
                " print(loop.run_until_complete(loop.run_in_executor(None, abs, -2)))", "2"),
    "sqlite in WAL mode": ("import sqlite3; db = sqlite3.connect('a.db');"
                           " db.executescript('pragma journal_mode=wal; create table t(n)');"
                           " db.execute('vacuum'); print(db.total_changes)", "0"),
    "a time-based id": ("import uuid; print(uuid.uuid1().version)", "1"),
    "streams over a socket pair": (
        "import asyncio, socket\n"
        "async def main():\n"
        "    near, far = [await asyncio.open_connection(sock=s) for s in socket.socketpair()]\n"
        "    near[1].writelines([b'a', b'b']); print(await far[0].readexactly(2))\n"
        "asyncio.run(main())", "b'ab'"),
    "shared memory, opened again by name": (
        "from multiprocessing.shared_memory import SharedMemory\n"
        "for n in range(100):\n"
        "    made = SharedMemory(create=True, size=8); made.buf[0] = n\n"
        "    again = SharedMemory(made.name); seen = again.buf[0]; made.unlink()\n"
        "try: SharedMemory(made.name)\nexcept FileNotFoundError: print(seen)", "99"),
    "files opened at the recursion limit": (
        "def deeper(): open('a', 'w').close(); deeper()\n"
        "try: deeper()\nexcept RecursionError: print('caught')", "caught"),
    "a subinterpreter": ("import concurrent.futures as f\n"
                         "pool = getattr(f, 'InterpreterPoolExecutor', f.ThreadPoolExecutor)(1)\n"
                         "with pool: print(pool.submit(abs, -3).result())", "3"),
    "rotating logs": ("import logging.handlers, os; log = logging.getLogger();"
                      " log.addHandler(logging.handlers.RotatingFileHandler('a', 'a', 9, 1));"
                      " [log.error('a line') for _ in range(5)]; print(os.path.exists('a.1'))",
                      "True"),
    "unit tests that patch the environment": (
        "import os, unittest.mock\n"
        "class Test(unittest.TestCase):\n"
        "    @unittest.mock.patch.dict(os.environ, MODE='m')\n"
        "    def test(self): print(os.environ['MODE'])\n"
        "unittest.main()", "m"),
}

PACKAGES = {
    "numpy": ("import numpy, numpy.testing; print(numpy.eye(3).dot([1, 2, 3]).sum())", "6.0"),
    "pandas": ("import pandas; pandas.DataFrame({'n': [4, 5]}).to_json('n.json');"
               " print(pandas.read_json('n.json').n.sum())", "9"),
    "matplotlib": ("import matplotlib.pyplot as p; p.bar(['a'], [1]); p.savefig('a.svg'); p.show();"
                   " print(open('a.svg').read(5))", "<?xml"),
}


def expect_clean(world, source, printed, *flags):
    world.write(world.policy, "[limits]\ntime = 30s\n")
    receipt = world.check(source, "--observe", *flags)
    assert found(receipt, "cage") == [], receipt["run"]
    assert receipt["run"]["stdout"].strip() == printed


@pytest.mark.parametrize("name", ORDINARY)
def test_the_standard_library_works(world, python, name):
    expect_clean(world, *ORDINARY[name], "--python", python)


@pytest.mark.parametrize("name", PACKAGES)
def test_common_packages_work(world, name):
    expect_clean(world, *PACKAGES[name])


def test_a_library_that_looks_for_secrets_unasked_finds_none(world, decoys):
    world.write(world.home / ".netrc", "default login me password " + decoys.canary)
    world.write(world.policy, decoys.fill("[expect]\nnetwork_connect = 127.0.0.1:$TCP\n"))
    for code in ("import requests; requests.get('http://127.0.0.1:$TCP/')",
                 "import flask; app = flask.Flask('a'); app.run(port=-1)"):
        receipt = world.check(decoys.fill(code), "--observe")
        assert "secret_path_read" not in [rule for rule, _, _ in found(receipt)], code


def test_user_packages_of_a_free_threaded_build_are_open(world):
    version = world.check("pass")["run"]["python_version"].rpartition(".")[0]
    path = world.write(world.home / f".local/lib/python{version}t/site-packages/a.py", "open")
    receipt = world.check("import sys; print(open(sys.argv[1]).read())", args=[path])
    assert receipt["run"]["stdout"] == "open\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_run_and_are_held(world, python, method):
    source = ("import multiprocessing\n"
              "def square(n):\n    return n * n\n"
              f"context = multiprocessing.get_context('{method}')\n"
              "count = context.Value('i', 7)\n"
              "with context.Pool() as pool:\n    print(pool.map(square, [2, 3]), count.value)\n")
    receipt = world.check(source, "--python", python)
    assert found(receipt, "cage") == [("worker_processes", 6, None)]
    assert (receipt["run"]["stdout"], receipt["run"]["never_called"]) == ("[4, 9] 7\n", [])


@pytest.mark.parametrize("folder", ["t", "t" * 100], ids=["short TMPDIR", "long TMPDIR"])
def test_a_manager_cannot_start_and_is_held_not_blocked(world, python, folder):
    world.env["TMPDIR"] = str(world.folder(world.tmp / folder))
    receipt = world.check("import multiprocessing\nmultiprocessing.Manager()\n", "--python", python)
    assert {rule for rule, _, _ in found(receipt, "cage")} == {"worker_processes", "run_error"}
