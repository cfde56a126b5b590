"""Some agents go on when a hook is slow or dies, so it refuses first, and its memory is bounded."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from hook_agent import Agent, passes, refused
from processes import children, eventually
from world import BUILD


def start(world):
    return subprocess.Popen([world.binary, "hook", "codex"], stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            **world.as_user())


def hurry(world, times):
    """From here on, time passes so much faster for the world's cagecheck. See hurried.c."""
    world.binary = shutil.copy(BUILD / "tests/cli/hurried", world.root)
    world.env["TIME_SPEED"] = str(times)


def test_no_wait_outlasts_the_agents_patience(world):
    hurry(world, 40)
    with start(world) as waits_for_input:
        assert waits_for_input.wait(10) == 2
        assert "took more than 20 seconds" in waits_for_input.stderr.read()


def test_a_git_that_hangs_is_named_before_that(world):
    hurry(world, 5)
    world.write("run.py", "exec(input())\n")
    world.write(world.outside / "git", "#!/bin/sh\nexec sleep 100\n").chmod(0o755)
    world.env["PATH"] = f"{world.outside}:/usr/bin"
    refused(Agent(world, "codex").shell("python run.py"), "git gave no answer", "run.py")


def test_a_crash_is_a_refusal(world):
    with start(world) as hook:
        [child] = eventually(lambda: children(hook.pid))
        os.kill(child, signal.SIGKILL)
        assert hook.wait(10) == 2 and "the call is refused" in hook.stderr.read()


def call(tool, **fields):
    return json.dumps({"tool_name": tool, "tool_input": fields})


@pytest.mark.parametrize("make, cause", [
    (lambda: '{"tool_name": "Read", "x": [' + "{}," * 10**7 + "0]}", "too many values"),
    (lambda: call("Bash", command="," * 30 * 10**6), "longer than the limit"),
    (lambda: call("Write", file_path="a.ipynb", content='{"cells": [' + "{}," * 10**6 + "{}]}"),
     "too many values")], ids=["input", "command", "notebook"])
def test_what_would_swell_in_memory_is_refused(world, make, cause):
    refused(world.run("hook", "codex", stdin=make()), cause)


def test_what_a_string_holds_is_no_value(world):
    passes(Agent(world).write("data.json", '["\\"",' * 10**6))
