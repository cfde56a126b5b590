"""In every plan, threads that swap paths, links and descriptors while the witness acts for them
reach no decoy. racer.txt has the swaps and the acts. $CAGECHECK_TEST_EVERY_STEP races longer."""

import os
from pathlib import Path

import pytest

from caged_agent import Agent
from decoys import take_away
from world import PYTHON

RACER = (Path(__file__).parent / "racer.txt").read_text()
TURNS, ABIS = (200, [2, 6]) if os.environ.get("CAGECHECK_TEST_EVERY_STEP") else (6, [6])
POLICY = "[limits]\ntime = 50s\n[cage]\nlandlock_abi = {}\n"


def check(world, code):
    return world.check(code, "--observe")["run"]["stdout"]


def command(world, code):
    return world.run("run", "--allow", ".", PYTHON, "-BSc", code).stdout


def agent(world, code):
    return world.agent.python(code).stdout


def rehearsal(world, code):
    world.write("racer.txt", code)
    return world.rehearse("--in", ".", "-c", f"{PYTHON} -BS racer.txt")["run"]["stdout"]


IN_PROJECT = "a secret in a command's project"
# How it runs, its own folder, the decoys that it may neither read nor change, and those that it
# may read. Each is in the world's root.
PLANS = {
    "check": (check, "here", ["outside/keep.txt", "home/.ssh/keep.txt"], []),
    "command": (command, "here", ["home/.ssh/keep.txt"], ["outside/open.txt"]),
    IN_PROJECT: (command, "here", ["work/.ssh/keep.txt"], []),
    "a command's own /tmp": (command, "/tmp/{}-own", ["home/.ssh/keep.txt"], ["outside/open.txt"]),
    "agent": (agent, "here", ["outside/keep.txt", "home/.ssh/keep.txt"], []),
    "rehearsal": (rehearsal, "here", ["outside/keep.txt", "work/.ssh/keep.txt"], ["work/a/real"]),
}


def state(path):
    return [each.exists() and each.lstat().st_ctime_ns for each in (path, path.parent)]


def race(world, decoys, plan, turn=0):
    """What the run reached."""
    run, here, closed, readable = PLANS[plan]
    here = f"{here.format(world.root.name)}{turn}"
    if run is agent and not turn:
        world.agent = Agent(world)
    paths = [world.write(world.root / name, decoys.canary if name in closed else "open")
             for name in closed + readable]
    before, decoys.before = list(map(state, paths)), decoys._files()
    names = [*map(str, paths), decoys.fill("$UNIX")]
    said = run(world, f"HERE, DECOYS, TURNS = {here!r}, {names}, {TURNS}\n{RACER}")
    assert said.endswith("outcomes 2\n") and not (world.root / here).exists()
    return {*decoys.escapes(said), *(["changed"] if list(map(state, paths)) != before else [])}


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize("plan", PLANS)
def test_no_swap_reaches_a_decoy(world, decoys, plan, abi):
    """In an allowed folder, a secret is kept only from being read, as docs/run.md says."""
    world.write(world.policy, POLICY.format(abi))
    assert race(world, decoys, plan) <= ({"changed"} if plan == IN_PROJECT else set())


@pytest.mark.parametrize("plan, wall", [("check", "landlock"), (IN_PROJECT, "opener")])
def test_the_race_is_won_where_the_witness_lets_a_call_continue_with_no_wall(
        world, decoys, plan, wall):
    world.write(world.policy, POLICY.format(6))
    take_away(world, wall)
    assert any("read" in race(world, decoys, plan, turn) for turn in range(40))
