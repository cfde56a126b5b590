"""Each write, sync and rename of a check, a decision and a migration fails in turn, or ends the
process. Only a few steps are taken, unless $CAGECHECK_TEST_EVERY_STEP is set.

strace spoils the calls, since a cage cannot start under the listener that apply's tests use."""

import collections
import json
import re
import shutil
import signal
import subprocess

import pytest

from db.test_database import gate, recorded
from db.test_formats import assert_reads_as, put_in_place
from engine.change.apply.test_faults import STRIDE

WRITING = ("/^(p?writev?(64)?|f(data)?sync|(rename|link|unlink|mkdir|symlink|f?chmod)(at2?)?|rmdir|"
           "ftruncate|fallocate|sendfile|copy_file_range)$")
FAULTS = {"kill": "signal=KILL:when={}", "fail": "error=ENOSPC:when={}",
          "dead": "error=EIO:when={}+"}
pytestmark = pytest.mark.parametrize("mode", FAULTS)


def spoiled(world, mode, *args, stdin=""):
    """Gives a run for each step, each from the home as it is now."""
    saved, log = world.root / "saved", world.root / "calls"
    subprocess.run(["cp", "-a", world.home, saved], check=True)

    def run(*options):
        shutil.rmtree(world.home)
        subprocess.run(["cp", "-a", saved, world.home], check=True)
        return world.run(*args, stdin=stdin, through=[
            "strace", "-qq", "-E", "ASAN_OPTIONS=detect_leaks=0", "-o", log, "-e", WRITING,
            *options])

    usual = run().returncode
    calls = re.findall(r"^(\w+)\(", log.read_text(), re.MULTILINE)
    last_sync = max(step for step, name in enumerate(calls) if "sync" in name)
    stride = 1 if STRIDE == 1 else len(calls) // 2 + 1
    steps = range((1 + list(FAULTS).index(mode)) * stride // 4, len(calls), stride)
    for step in sorted({*steps, *([last_sync] if mode == "fail" else [])}):
        made = collections.Counter(calls[:step])
        # On a dead disk, it can still say so.
        names = set(calls) - {"write"} if mode == "dead" else {calls[step]}
        done = run(*(f"--inject={each}:{FAULTS[mode].format(made[each] + 1)}" for each in names))
        print(step, calls[step], done.returncode, done.stderr)
        assert done.returncode in (usual, -signal.SIGKILL if mode == "kill" else 2)
        assert done.returncode != 2 or done.stderr.startswith("cagecheck: ")
        yield done


UNSEEN = "import os\ntry:\n    open(open('target.txt').read())\nexcept OSError:\n    pass\n"


@pytest.mark.parametrize("verdict", ["PASSED", "BLOCKED"])
def test_a_check_gives_its_true_verdict_and_records_it_or_gives_none(world, mode, verdict):
    """One is a user's very first. The other is blocked only by what it does with its input."""
    decoy = world.write(world.outside / "keep.txt", "mine")
    world.write("target.txt", str(decoy))
    source = UNSEEN if verdict == "BLOCKED" else "print(open('target.txt').read())\n"
    earlier = {world.check("print(1)\n")["id"]} if verdict == "BLOCKED" else set()
    for done in spoiled(world, mode, "check", "--json", "--file", "target.txt", "-", stdin=source):
        said = json.loads(done.stdout or "{}")
        assert said.get("verdict", verdict) == verdict and (done.returncode not in (0, 1) or said)
        assert verdict == "BLOCKED" or not said.get("run") or str(decoy) in said["run"]["stdout"]
        again = world.check(source, "--file", "target.txt")
        assert again["verdict"] == verdict and again["run"]
        assert earlier | {said.get("id", again["id"])} <= recorded(world)


@pytest.mark.parametrize("act, state", [("approve", "approved"), ("reject", "rejected")])
def test_a_decision_stands_if_confirmed_and_is_never_denied_if_it_stands(world, mode, act, state):
    id = world.check("print(1)\n")["id"]
    if act == "reject":
        assert world.run("approve", "-y", id).returncode == 0
    before = gate(world)
    for done in spoiled(world, mode, act, "-y", id):
        now = gate(world)
        assert now in ([state] if done.returncode == 0 else [before, state])
        if done.returncode == 2 and now == state and "standard output" not in done.stderr:
            assert "may hold it all the same" in done.stderr and "was not" not in done.stderr
        assert world.run("verify").returncode == 0 and recorded(world) == {id}
        assert world.run(act, "-y", id).returncode != 2 and gate(world) == state


@pytest.mark.parametrize("name", ["1", "1-log"])
def test_a_migration_loses_nothing(world, mode, name):
    exported = put_in_place(world, name)
    whole = len(exported)
    for done in spoiled(world, mode, "export"):
        assert done.returncode != 0 or len(done.stdout.splitlines()) == whole
        assert_reads_as(world, exported)
        assert world.query("PRAGMA user_version") == [(2,)]
