"""A folder stands for its scripts too, and what a result leaves out is counted."""

import json

import pytest

from repository import Repository

BAD = "import os\nos.system('id')\n"
SCRIPTS = {
    "bin/tool": "#!/usr/bin/env python3\n", "app.wsgi": "#! /usr/bin/python3.11 -u\r\n",
    "tool-1.2": "#!/usr/bin/env -S uv --quiet run --script\n", ".hidden": "#!/usr/bin/pypy3\n",
    "relay": "#!/bin/sh\n'''exec' /opt/env/bin/python \"$0\" \"$@\"\n'''\n",
    "by-pdm": "#!/usr/bin/env -S pdm run\n", "by-hatch": "#!/usr/bin/env -Shatch run\n",
    "by-shell": "#!/bin/sh -c 'exec poetry run $0'\n", "by-pip-run": "#!/usr/bin/env pip-run\n",
    "runs.txt": "#!/usr/bin/python3\n"}
OTHERS = {"shell": "#!/opt/python/bin/bash\n", "notes.md": "#!/usr/bin/python3\n", "plain": "",
          "tool.j2": "#!/usr/bin/python3\n", "calls": "#!/bin/sh\nexec python3 -m tool\n",
          "in-pdm": "#!/usr/bin/env -S pdm run bash\n"}


@pytest.mark.parametrize("command", [["scan"], ["scan", "--since", "HEAD"], ["check"]])
def test_a_folder_gives_what_is_python_by_its_first_line(world, command):
    Repository(world, {"bin/tool": SCRIPTS["bin/tool"]}).edit(
        {name: start + BAD for name, start in (SCRIPTS | OTHERS).items()})
    (world.work / "runs.txt").chmod(0o755)
    (world.work / "gone").symlink_to("nothing")
    done = world.run(*command, "--json", ".")
    assert {each["name"]: each["verdict"] for each in map(json.loads, done.stdout.splitlines())
            } == dict.fromkeys(SCRIPTS, "BLOCKED") | dict.fromkeys(
                ["shell", "calls", "in-pdm"] if command[0] == "scan" else [], "CLEAR")


def test_what_a_script_had_is_not_new_under_another_name(world):
    script = SCRIPTS["bin/tool"] + BAD
    Repository(world, {"old": script}).edit({"old": None, "new": script})
    done = world.run("scan", "--since", "HEAD", ".")
    assert done.returncode == 0 and "1 file: 1 CLEAR" in done.stdout


def test_a_program_that_cannot_be_read_is_an_error(world):
    world.write("a.py", "")
    world.write("private", BAD).chmod(0)
    world.write("program", BAD).chmod(0o100)
    done = world.run("scan", ".")
    assert done.returncode == 2 and "program" in done.stderr and "private" not in done.stderr


@pytest.mark.parametrize("since", [[], ["--since", "HEAD"]])
def test_findings_that_are_left_out_are_counted(world, since):
    Repository(world, {"a.py": ""}).edit(
        {"a.py": "import os\n" + "".join(f"os.system('p{n}')\n" for n in range(130))})
    assert json.loads(world.run("scan", *since, "--json", ".").stdout)["findings_omitted"] == 30
    log = json.loads(world.run("scan", *since, "--sarif", ".").stdout)
    invocation, = log["runs"][0]["invocations"]
    note, = invocation["toolExecutionNotifications"]
    assert invocation["executionSuccessful"] and note["properties"] == {"findingsOmitted": 30}


def test_a_script_named_as_standard_input_is_read_from_its_folder(world):
    world.write("-", "#!/usr/bin/python3\nimport os\nos.system('id')\n")
    done = world.run("scan", "--json", ".")
    assert done.returncode == 1 and json.loads(done.stdout)["name"] == "./-"
