"""What only a run can judge is held, unless the cage saw that very call made."""

import json
import subprocess

import pytest

from world import PYTHON, found

DECODED = "import json, os, sys\nNAME = json.loads('\"snippet.py\"')\n"
TOOL = "def run(*words): return Shell()\nclass Shell:\n    def go(self): pass\n"


@pytest.mark.parametrize("code, lines", [
    ("open(NAME)\nfor _ in sys.argv: os.getenv(NAME), NAME in os.environ", []),
    ("def read():\n    return open(NAME)\nread()", []),
    ("def read():\n    return open(NAME)", [4]),
    ("if sys.argv[1:]: os.environ[NAME]", [3]),
    ("print(sys.argv[1:] and open(NAME))", [3]),
    ("print([open(NAME) for _ in sys.argv[1:]])", [3]),
    ("try: open(NAME, sys.argv[1])\nexcept IndexError: pass", [3]),
    ("def read(path): open(path)\nread('snippet.py')\nif sys.argv[1:]: read(NAME)", [5]),
    ("open(NAME if sys.argv[1:] else 'snippet.py')", [3]),
    ("ALL = json.loads('[\"snippet.py\"]')\ndef read(n): open(ALL[n])\nread(0)", [4]),
    ("def read(path=NAME): open(path)\nread('snippet.py')", [3]),
    ("exec('if sys.argv[1:]: open(NAME)')", [3]),
])
def test_a_decoded_name_is_held_where_the_run_did_not_use_it(world, code, lines):
    receipt = world.check(DECODED + code + "\n")
    assert found(receipt) == [("computed_target", line, "<?>") for line in lines]


@pytest.fixture
def installed(world):
    """The flag for an interpreter that has a package called `tool`."""
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", "env"],
                   check=True, **world.as_user())
    world.write(next(world.work.glob("env/lib/*/site-packages")) / "tool.py", TOOL)
    return f"--python={world.work}/env/bin/python"


@pytest.mark.parametrize("code, lines", [
    ("import tool\nfor n in range(2):\n    tool.run(n).go()", []),
    ("import tool\ndef clean(): tool.run('rm')", [2]),
    ("import tool\nshell = tool.run()\ndef clean(): shell.go()", [3]),
    ("from tool import *\ndef clean(): run('rm')\ndef total(a): return sum(a)", [2]),
    ("import tool\nclass Mine(tool.Shell):\n    def clean(self): self.go()", [3]),
    ("import tool\ndef clean(shell: tool.Shell): shell.go()", [2]),
    ("import tool\ndef clean(all): sorted(all, key=tool.run)", [2]),
    ("def clean():\n    from tool import local\n    local['rm']('a')", [3]),
    ("def table(text):\n    import csv, numpy, yaml\n    numpy.sum(csv.reader(yaml.dump(1)))", []),
])
def test_a_call_into_an_unknown_package_is_held_unless_it_ran(world, installed, code, lines):
    receipt = world.check(code + "\n", installed)
    assert found(receipt) == [("unknown_package", line, "tool") for line in lines]


def test_calls_that_ran_in_a_test_or_in_a_supplied_module_count(world, installed):
    world.write("helper.py", "import tool\ndef a(): tool.run()\ndef b(): tool.run()\n")
    code = "import helper, tool\ndef test_it():\n    assert tool.run() and not helper.a()\n"
    receipt = world.check(code, installed, "--pytest", "--file", "helper.py")
    assert [(f["rule"], f["file"], f["line"]) for f in receipt["findings"]
            if f["action"] != "note"] == [("unknown_package", "helper.py", 3)]


def test_a_projects_own_modules_are_no_unknown_packages(world):
    for name in ("top.py", "src/shop/__init__.py", "tools/beside.py"):
        world.write(name, "def go(): pass\n")
    world.write("tools/a.py", "import top, shop, beside as b\ndef f(): top.go(), shop.go(), b.go()")
    assert world.run("check", "--project", ".", "tools/a.py").returncode == 0


def test_a_folder_that_is_only_named_like_a_package_does_not_excuse_it(world):
    for name in ("alembic/env.py", "steps/first.py"):
        world.write(name, "def go(): pass\n")
    world.write("a.py", "def f():\n    from alembic import command\n    from steps import first\n"
                        "    first.go()\n    command.upgrade()\n")
    done = world.run("check", "--json", "--project", ".", "a.py")
    assert found(json.loads(done.stdout)) == [("unknown_package", 5, "alembic")]


def test_a_scan_alone_holds_only_packages_that_are_known_to_act(world):
    code = "import plumbum, shop\nshop.total()\nplumbum.local['ls']()\n"
    assert found(world.scan(code)) == [("unknown_package", 3, "plumbum")]


def test_an_expected_key_is_reported_only_where_it_is_read(world):
    world.write(world.policy, "[expect]\nsecret_env_read = API_KEY\n")
    code = "import os, urllib.request\nos.environ['API_KEY']\nurllib.request.urlopen('data:,a')\n"
    receipt = world.check(code, "--observe")
    assert {line for rule, line, _ in found(receipt) if rule == "secret_env_read"} == {2}
