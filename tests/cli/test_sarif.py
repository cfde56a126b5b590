"""`--sarif`: what GitHub code scanning needs."""

import json
import subprocess

import pytest

CALL = "os.system('ls')"
BAD = f"import os\n{CALL}\n"


def run_of(world, *args, command="scan", **options):
    done = world.run(command, "--sarif", *args, **options)
    log = json.loads(done.stdout)
    assert log["version"] == "2.1.0" and log["$schema"].endswith("sarif-schema-2.1.0.json")
    run, = log["runs"]
    assert run["invocations"][0]["executionSuccessful"] == (done.returncode != 2)
    return run


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


def places(world, *args, **options):
    return [place(result) for result in run_of(world, *args, **options)["results"]]


def fingerprints(world):
    return [result["partialFingerprints"]["primaryLocationLineHash"]
            for result in run_of(world, ".")["results"]]


@pytest.mark.parametrize("command", ["scan", "check"])
def test_rules_and_results_are_complete(world, snippets, command):
    for name, source in snippets.items():
        world.write(f"{name}.py", source)
    run = run_of(world, ".", command=command)
    driver = run["tool"]["driver"]
    assert driver["name"] == "CageCheck"
    assert all(rule["id"] and rule[key]["text"] for rule in driver["rules"]
               for key in ("shortDescription", "fullDescription", "help"))
    assert [(each["ruleId"], each["level"], *place(each)) for each in run["results"]] == [
        ("secret_path_read", "error", "BLOCKED.py", 2), ("network_import", "warning", "HELD.py", 1)]
    assert all(driver["rules"][each["ruleIndex"]]["id"] == each["ruleId"]
               for each in run["results"])
    assert "/home/dev/.aws/credentials" in run["results"][0]["message"]["text"]
    assert ("receipt" in run["results"][0]["properties"]) == (command == "check")


def test_uris_start_at_the_root_and_are_encoded(world):
    world.write("repo/src/a b#%:é\udcff.py", BAD)
    encoded = "src/a%20b%23%25%3A%C3%A9%FF.py"
    assert places(world, "repo/src") == [(f"repo/{encoded}", 2)]
    subprocess.run(["git", "init", "-q", "repo"], check=True, **world.as_user())
    assert places(world, world.work / "repo/src") == [(encoded, 2)]
    for operand in (".", "../src", "a b#%:é\udcff.py"):
        assert places(world, operand, through=("env", "-C", "repo/src")) == [(encoded, 2)]
    assert places(world, "-", stdin=BAD) == [("stdin", 2)]


def github_hash(rest):
    """Of a file from the start of a line on."""
    units = memoryview(rest.replace(" ", "").replace("\t", "").replace("\r\n", "\n")
                       .encode("utf-16-le")).cast("H")
    window = [*units, 0xffff, *[0] * 100][:100]
    return f"{sum(unit * 37 ** (99 - at) for at, unit in enumerate(window)) % 2 ** 64:x}"


def test_fingerprints_are_githubs_own_and_tell_twins_apart(world):
    assert github_hash("") == "c129715d7a2bc9a3"
    twin, last = f"{CALL}  # {'x' * 100}\n", f"{CALL}\t# \u00e9\U0001f600\r\nx = 1"
    world.write("a.py", f"import os\n{twin}if os.sep:\r\n    {twin}{last}")
    assert fingerprints(world) == [f"{github_hash(twin)}:1", f"{github_hash(twin)}:2",
                                   f"{github_hash(last)}:1"]


NOTEBOOK = {"metadata": {"source": [CALL]}, "cells": [
    {"source": ["import os\n", CALL], "cell_type": "markdown"},
    {"cell_type": "code", "outputs": [{"text": ["}] \"", CALL], "source": CALL}],
     "source": ["%matplotlib inline\n", "import os\n", "print('é')"]},
    {"cell_type": "code", "source": ["\n", f"{CALL} \n", "x = 1"]}]}


@pytest.mark.parametrize("name, content", [
    ("a.ipynb", json.dumps(NOTEBOOK, indent=1)),
    ("a.ipynb", json.dumps(NOTEBOOK, indent=1, sort_keys=True).replace("\n", "\r\n")),
    ("a.ipynb", json.dumps(NOTEBOOK)),
    ("a.md", f"It calls {CALL}\n\n```python\nimport os\n\n{CALL} \n```\nSo we call {CALL}\n"),
    ("a.md", f"```python\nimport os\n```\nThen call {CALL}\n\n```python\n{CALL} \n```\n"),
    ("a.txt", f">>> import os\n>>> print(1)\n1\n>>> {CALL} \n0\n"),
    ("a.txt", f"\n\n    import os\n\n    {CALL} \n"),
    ("a.py", f"\ufeffimport os\r\n\x0c\r\n{CALL} \r\n")])
def test_lines_are_those_of_the_file_on_disk(world, name, content):
    world.write(name, content)
    line = content[:content.index(f"{CALL} ")].count("\n") + 1
    assert places(world, name) == [(name, line)]


def test_a_finding_in_an_input_or_without_a_line_has_a_place(world):
    world.write("a.py", "print(1)\n")
    world.write("util.py", BAD)
    world.write(world.outside / "util.py", "\n" + BAD)
    world.write("loud.py", "print('x' * 70000)\n")
    assert places(world, "a.py", "--file", "util.py", command="check") == [("util.py", 2)]
    assert places(world, "a.py", "--file", "../outside/util.py", command="check") == [("a.py", 1)]
    assert places(world, "loud.py", command="check") == [("loud.py", 1)]


@pytest.mark.parametrize("args, uri, says, results", [
    (["."], "b.py", "Permission denied", 1), (["absent.py"], "absent.py", "No such file", 0),
    (["a.py", "--policy", "./absent.ini"], "a.py", "absent.ini", 0)])
def test_what_could_not_be_checked_fails_the_run(world, args, uri, says, results):
    world.write("a.py", BAD)
    world.write("b.py", BAD).chmod(0)
    run = run_of(world, *args)
    failure, = run["invocations"][0]["toolExecutionNotifications"]
    assert place(failure)[0] == uri and says in failure["message"]["text"]
    assert len(run["results"]) == results and not run["invocations"][0]["executionSuccessful"]


def test_a_message_holds_no_secret_link_or_placeholder(world, token):
    world.write("a.py", f"import os\nos.system('{token} [x](1) {{0}}')\n")
    run = run_of(world, "a.py")
    assert token not in json.dumps(run)
    assert "\\[x\\](1) {{0}}" in run["results"][0]["message"]["text"]
