"""A cage that was started ahead serves once, and only where a new one would be the same."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from mcp_client import Client
from processes import activity, alive, await_end, children, descendants, eventually, proc
from tui.console import Console
from world import PYTHON

COARSE_CLOCK = 5
SAYS_PID = "import os\nprint(os.getpid())\n"


def awaits_order(job):
    """Only that wait is for two descriptors with no time limit."""
    return proc(job, "syscall").split()[2:4] == ["0x2", "0x0"]


def waiting(owner, other_than=None):
    """The job and its Python, once they have paused."""
    def probe():
        # The job is asked first, since until it waits its child may be another.
        pids = [pid for job in children(owner) if awaits_order(job)
                for pid in (job, *children(job))]
        return len(pids) == 2 and pids[1] != other_than and pids
    return eventually(probe, lambda: "no cage waits")


def check(client, code=SAYS_PID, **arguments):
    return client.call("check_python", code=code, **arguments)["structuredContent"]


def printed(client, code=SAYS_PID, **arguments):
    return check(client, code, **arguments)["run"]["stdout"].strip()


def dry(path):
    """Waits until the file's time is of a past tick, or no cage would trust what it saw of it."""
    changed = os.stat(path).st_ctime_ns
    eventually(lambda: time.clock_gettime_ns(COARSE_CLOCK) > changed, lambda: "no tick")


@pytest.fixture
def site(world):
    """The packages of the environment that the server uses."""
    world.write("env/pyvenv.cfg", f"home = {os.path.dirname(PYTHON)}\n")
    (world.folder(world.work / "env/bin") / "python").symlink_to(PYTHON)
    folder = world.folder(world.work / "env/lib" / Path(PYTHON).resolve().name / "site-packages")
    world.env["VIRTUAL_ENV"] = str(world.work / "env")
    dry(folder)
    return folder


@pytest.fixture
def client(world, site):
    with Client(world) as made:
        yield made


def test_it_waits_asleep_serves_once_and_ends_with_its_owner(world, client):
    pids = waiting(client.process.pid)
    before = activity(pids[0])
    assert client.succeeds("list_dir") and activity(pids[0]) == before
    assert printed(client) == str(pids[1])
    pids = waiting(client.process.pid, other_than=pids[1])
    client.process.kill()
    client.process.wait()
    await_end(*pids)
    assert not list(world.tmp.glob("cagecheck-*/*"))


def test_its_receipt_is_that_of_a_new_cage(world, site):
    decoy = world.write(world.outside / "a", "")
    world.write(site / "a.pth", "import peek\n")
    world.write(site / "peek.py", f"try:\n    open({str(decoy)!r})\nexcept OSError:\n    pass\n")
    dry(site / "peek.py")
    code = ("import os, sys\ndef unused(): pass\n"
            "print(input(), sys.argv[1:], open('d/a.txt').read(), os.listdir('/proc/self/fd'))\n"
            "os.environ.get(sys.argv[1])\n")
    world.write("d/a.txt", "text")
    world.write("in", "line\n")
    cold = world.check(code, "--file", "d/a.txt", "--stdin", "in", args=["API_KEY", ""])
    with Client(world) as client:
        waiting(client.process.pid)
        ahead = check(client, code, stdin="line\n", files={"d/a.txt": "text"}, args=["API_KEY", ""])
    for receipt in cold, ahead:
        del receipt["run"]["ms"], receipt["run"]["peak_memory"]
    assert ahead["run"] == cold["run"] and ahead["findings"] == cold["findings"]
    assert str(decoy) in [finding["target"] for finding in ahead["findings"]]


def test_time_counts_from_the_codes_arrival(world, site):
    world.write(site / "slow.pth",
                "import time; time.sleep(0.2); open('/proc/self/maps').close()\n")
    dry(site / "slow.pth")
    with Client(world) as client:
        _, python = waiting(client.process.pid)
        asked = time.monotonic()
        run = check(client)["run"]
        assert run["ms"] <= (time.monotonic() - asked) * 1000 + 1 and run["stdout"] == f"{python}\n"


def test_a_changed_policy_gets_a_new_cage(world, client):
    _, python = waiting(client.process.pid)
    world.write(world.policy, "[limits]\nfile_size = 2MB\n")
    code = SAYS_PID + "open('big', 'wb').write(bytes(1_500_000))\n"
    receipt = check(client, code)
    assert receipt["verdict"] == "PASSED" and receipt["run"]["stdout"] != f"{python}\n"


def test_what_was_installed_or_edited_meanwhile_is_seen(world, site, client):
    for value in 1, 2:
        waiting(client.process.pid)
        world.write(site / "a.pth", f"import sys; sys.value = {value}\n")
        dry(site / "a.pth")
        assert printed(client, "import sys\nprint(sys.value)\n") == str(value)


def test_a_projects_walls_are_those_of_the_moment(world, client):
    reads = "import sys\nprint(open(sys.argv[1]).read())\n"
    for name in ".env", "notes":
        world.write(f"repo/{name}", name)
    check(client, project="repo")
    _, python = waiting(client.process.pid)
    assert printed(client, project="repo") == str(python)
    waiting(client.process.pid)
    world.write("repo/new", "made meanwhile")
    assert printed(client, reads, project="repo", args=["new"]) == "made meanwhile"
    _, python = waiting(client.process.pid)
    (world.work / "repo/notes").rename(world.work / "repo/.env")
    assert printed(client, project="repo") != str(python)
    _, python = waiting(client.process.pid)
    assert printed(client) != str(python)


@pytest.mark.parametrize("which, number", [(0, "SIGKILL"), (1, "SIGKILL"), (1, "SIGINT")])
def test_one_that_got_a_signal_is_replaced_unnoticed(client, which, number):
    os.kill(waiting(client.process.pid)[which], signal.Signals[number])
    assert check(client)["verdict"] == "PASSED"


def test_a_folder_that_was_cleared_away_is_made_again(world, client):
    waiting(client.process.pid)
    shutil.rmtree(*world.tmp.glob("cagecheck-*"))
    assert check(client)["verdict"] == "PASSED"


def job_at_rest(client):
    return eventually(lambda: list(filter(awaits_order, children(client.process.pid))),
                      lambda: "no job waits")[0]


def test_start_up_code_that_leaves_a_thread_does_not_wait(world, site):
    world.write(site / "a.pth", "import _thread, time; _thread.start_new(time.sleep, (99,))\n")
    dry(site / "a.pth")
    with Client(world) as client:
        assert children(job_at_rest(client)) == []


@pytest.mark.parametrize("looks", ["os.path.exists('.env')", "'.env' in os.listdir()"])
def test_start_up_code_finds_the_project_in_the_working_folder(world, site, looks):
    world.write("repo/.env", "KEY=decoy\n")
    world.write(site / "a.pth", f"import os; {looks} and open('.env')\n")
    dry(site / "a.pth")
    cold = world.check("pass", "--project", "repo")
    with Client(world) as client:
        check(client, project="repo")
        job_at_rest(client)
        ahead = check(client, project="repo")
    assert (cold["verdict"], ahead["verdict"]) == ("BLOCKED", "BLOCKED")


def test_start_up_code_finds_the_inputs(world, site):
    world.write(site / "a.pth", "import os, sys; sys.found = os.path.exists('d/a.txt')\n")
    dry(site / "a.pth")
    with Client(world) as client:
        job_at_rest(client)
        assert printed(client, "import sys\nprint(sys.found)\n", files={"d/a.txt": ""}) == "True"


def test_an_input_follows_no_link_that_start_up_code_made(world, site):
    world.write(site / "a.pth", f"import os; os.path.islink('d') or "
                f"os.symlink({str(world.outside)!r}, 'd')\n")
    dry(site / "a.pth")
    with Client(world) as client:
        job_at_rest(client)
        assert printed(client, "print(open('d/a.txt').read())", files={"d/a.txt": "a"}) == "a"
    assert not os.listdir(world.outside)


def started(console, other_than=None):
    """As `waiting`, but Python may still be starting: Yama hides what tmux's children wait for."""
    def probe():
        pids = descendants(console.pid)
        caged = len(pids) == 2 and os.path.isdir(f"/proc/{pids[1]}/cwd/../cage")
        return caged and pids[1] != other_than and pids
    return eventually(probe, console.screen)


def test_the_console_keeps_one_for_its_options(world, site):
    console = Console(world)
    try:
        console.start()
        _, python = started(console)
        assert f" {python} " in console.check(SAYS_PID, "PASSED")
        job, python = started(console, other_than=python)
        os.kill(job, signal.SIGKILL)
        console.paste("import os\nprint('again')\n")
        console.press("F5", "PASSED", "again")
        pids = started(console, other_than=python)
        console.quit()
        assert not any(map(alive, pids)) and not list(world.tmp.glob("cagecheck-*/*"))
    finally:
        console.close()
