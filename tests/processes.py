"""Looking at the processes that a test started, and waiting for what they do."""

import re
import time
from pathlib import Path

PATIENCE = 20


def comes_true(probe, seconds=None):
    """The first true value of `probe()`, or its last when the time is up."""
    deadline = time.monotonic() + (seconds or PATIENCE)
    while not (value := probe()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return value


def eventually(probe, describe=lambda: "it never came true"):
    """The first true value of `probe()`."""
    value = comes_true(probe)
    assert value, describe()
    return value


def proc(pid, name):
    """The text of a file of the process, or "" once it has gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def program(pid):
    return proc(pid, "comm").strip()


def state(pid):
    """Its letter in `ps`, or "" once it has gone."""
    return proc(pid, "stat").rpartition(") ")[2][:1]


def alive(pid):
    return state(pid) not in ("", "Z")


def await_end(*pids):
    eventually(lambda: not any(map(alive, pids)),
               lambda: f"still running: {[program(pid) for pid in pids if alive(pid)]}")


def children(pid):
    return [int(child) for child in proc(pid, f"task/{pid}/children").split()]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def activity(pid):
    """Its state, and counts that grow whenever it has run."""
    return re.findall(r"(?:State|ctxt_switches):\s+(\w+)", proc(pid, "status"))


def asleep_through(pid, act):
    """What `act()` gives, if the process did nothing meanwhile and had nothing to do."""
    before, result = activity(pid), act()
    return before[:1] not in (["R"], ["D"]) and activity(pid) == before and result


def wait_until_asleep(pid, seconds):
    """Waits for a stretch of that length in which the process is never woken."""
    eventually(lambda: asleep_through(pid, lambda: time.sleep(seconds) or True),
               lambda: "it keeps waking")
