"""`scan --since`: what counts as a new finding."""

import json

import pytest

from repository import Repository

OLD = """\
import subprocess

def status():
    return subprocess.run(['git', 'status'])

def run(command):
    return subprocess.run(command, check=True)
"""
STATUS, RUN = OLD.split("\n\n")[1:]
HEAD = "import subprocess\n"


def new(world, *paths, ref="HEAD"):
    done = world.run("scan", "--json", "--since", ref, "--", *(paths or ["."]))
    results = [json.loads(line) for line in done.stdout.splitlines()]
    found = [(each["name"].removeprefix("./"), f["rule"], f["line"])
             for each in results for f in each["findings"]]
    assert done.returncode != 2 and bool(done.returncode) == bool(found), done.stderr
    return found


@pytest.mark.parametrize("files", [
    {},
    {"a.py": "# a comment\n\n\n" + OLD + "print(1)\n"},
    {"a.py": f"{HEAD}\n{RUN}\n{STATUS}\n"},
    {"a.py": OLD.replace("\n", "\r\n")},
    {"a.py": OLD.replace("'", '"').replace(
        "(command, check=True)", "(\n        command,  # why\n        check=True,\n    )")},
    {"a.py": OLD.replace("['git', 'status'])", "['git', 'status'], text=True)")},
    {"a.py": OLD.replace("    return subprocess.run(c", "    if command:\n        return "
                         "subprocess.run(c")},
    {"a.py": None, "lib/b.py": OLD},
    {"a.py": f"{HEAD}{STATUS}\n", "b.py": HEAD + RUN},
    {"a.py": OLD.replace("command", "words")},
    {"a.py": OLD.replace("def run", "def go").replace("subprocess.", "").replace(
        HEAD, "from subprocess import run\n")},
], ids="untouched shifted swapped crlf reformatted argument indented renamed split variable "
       "import".split())
@pytest.mark.parametrize("step", ["edit", "stage"])
def test_a_finding_that_only_moved_is_not_new(world, files, step):
    getattr(Repository(world, {"a.py": OLD}), step)(files)
    assert new(world) == []
    assert world.run("scan", ".").returncode == 1


@pytest.mark.parametrize("files, expected", [
    ({"a.py": OLD.replace("'status'", "'push'")}, [("a.py", "subprocess", 4)]),
    ({"a.py": OLD.replace("run(command, c", "run(command, shell=True, c")},
     [("a.py", "subprocess", 7)]),
    ({"a.py": OLD.replace("\n\n", "\nsubprocess.run(['git',  'status'])\n", 1)},
     [("a.py", "subprocess", 2)]),
    ({"a.py": OLD + "import socket\n"}, [("a.py", "network_import", 8)]),
    ({"b.py": HEAD + RUN}, [("b.py", "subprocess", 3)]),
    ({"a.py": HEAD, "b.py": HEAD + RUN, "c.py": HEAD + RUN}, [("c.py", "subprocess", 3)]),
], ids="target statement twin rule copied moved-twice".split())
def test_anything_else_is(world, files, expected):
    Repository(world, {"a.py": OLD}).edit(files)
    assert new(world) == expected


def test_a_value_that_changes_elsewhere_makes_an_untouched_line_new(world):
    source = "import os\nTOOL = 'ls'\nos.system(TOOL)\n"
    Repository(world, {"a.py": source}).edit({"a.py": source.replace("'ls'", "'curl'")})
    assert new(world) == [("a.py", "subprocess", 3)]


@pytest.mark.parametrize("call", [
    "subprocess.run(b, check=False)", "subprocess.run(a, shell=False)",
    "subprocess.run(a, check=True)", "subprocess.Popen(a, check=False)",
    "subprocess.run(a.other, check=False)"])
def test_another_value_keyword_or_call_is_no_rename(world, call):
    start = HEAD + "def f(a, b):\n    "
    Repository(world, {"a.py": start + "subprocess.run(a, check=False)\n"}).edit(
        {"a.py": start + call + "\n"})
    assert new(world) == [("a.py", "subprocess", 3)]


def test_more_of_a_network_package_that_the_file_has_is_not_new(world):
    old, more = "import urllib3.util\n", "from urllib3.exceptions import HTTPError\n"
    Repository(world, {"a.py": old}).edit({"a.py": old + more + "import ssl\n", "b.py": more})
    assert new(world) == [("a.py", "network_import", 3), ("b.py", "network_import", 1)]


def test_a_file_stands_in_its_place_in_the_repository(world):
    script = "from pathlib import Path\nopen(Path(__file__).resolve().parent.parent / 'a.csv')\n"
    repository = Repository(world, {"old/a.py": script.replace("open(", "Path.unlink(")})
    repository.stage({"scripts/a.py": script, "old/a.py": "\n" + script.replace(
        "open(", "Path.unlink(")})
    assert new(world) == []
    assert world.run("scan", "scripts").returncode == world.run("gate", "--staged").returncode == 0
    repository.stage({"top.py": script, "scripts/b.py": script + "import socket\n"})
    assert new(world) == [("scripts/b.py", "network_import", 3), ("top.py", "outside_read", 2)]
    gated = map(json.loads, world.run("gate", "--staged", "--json").stdout.splitlines())
    held, = (each for each in gated if each["state"] == "undecided")
    assert world.run("replay", held["receipt"]).returncode == 0


def test_another_secret_in_the_same_place_is_new(world, token):
    Repository(world, {"a.py": f"x = 1  # {token}\n"}).edit({"a.py": f"\nx = 1  # {token}\n"})
    assert new(world) == []
    world.write("a.py", f"x = 1  # {token[:-3]}Zq8\n")
    assert new(world) == [("a.py", "hardcoded_secret", 1)]


@pytest.mark.parametrize("source, rule", [
    ("print 'old'\n", "syntax_error"),
    ("import os\n" + "".join(f"os.system('t{n}')\n" for n in range(120)), "unscanned")])
def test_what_could_hide_a_new_finding_is_held_once_it_is_edited(world, source, rule):
    Repository(world, {"a.py": source})
    assert new(world) == []
    world.write("a.py", source + "os.system('new')\n")
    assert rule in [each for _, each, _ in new(world)]


def test_a_file_that_git_was_told_to_overlook_is_still_compared(world):
    repository = Repository(world, {"a.py": OLD})
    repository.git("update-index", "--assume-unchanged", "a.py")
    world.write("a.py", OLD + "subprocess.run('id')\n")
    assert new(world, "a.py") == [("a.py", "subprocess", 8)]


def test_odd_names_other_folders_and_older_commits(world):
    names = ["with space.py", "-dash.py", "new\nline.py", "sub/:(glob)*.py"]
    repository = Repository(world, dict.fromkeys(names, OLD))
    repository.git("tag", "-a", "-m", "first", "v1")
    repository.commit(dict.fromkeys(names, OLD + "import socket\n"))
    assert new(world) == []
    assert sorted(new(world, *names, ref="v1")) == [(n, "network_import", 8) for n in sorted(names)]
    repository_path, world.work = world.work, world.outside
    assert len(new(world, repository_path / "sub", ref="HEAD~1")) == 1


@pytest.mark.parametrize("ref, path, says", [
    ("nowhere", "a.py", "no commit 'nowhere'"), ("--all", "a.py", "no commit '--all'"),
    ("HEAD:a.py", "a.py", "no commit"), ("HEAD", "../outside", "no git repository"),
    ("HEAD", "-", "standard input")])
def test_what_cannot_be_compared_is_named(world, ref, path, says):
    Repository(world, {"a.py": "print(1)\n"})
    world.write(world.outside / "b.py", "print(1)\n")
    done = world.run("scan", f"--since={ref}", path, stdin="print(1)\n")
    assert done.returncode == 2 and says in done.stderr


def test_a_repositorys_file_monitor_is_not_started(world):
    repository = Repository(world, {"a.py": OLD})
    world.write(world.outside / "monitor", f"#!/bin/sh\ntouch {world.outside}/ran\n").chmod(0o755)
    repository.git("config", "core.fsmonitor", world.outside / "monitor")
    assert new(world) == [] and not (world.outside / "ran").exists()
    repository.git("status")
    assert (world.outside / "ran").exists()
