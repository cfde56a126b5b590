"""What is uncommitted in the modules that code can import is scanned, and binds its approval."""

import json
import os
import shutil

import pytest

from repository import Repository

FINE = "def total():\n    return 1\n"
BAD = FINE + "def clean():\n    import os\n    os.system('rm -rf build')\n"


def check(world, name="main.py", *flags):
    done = world.run("check", "--json", "--project", ".", *flags, name)
    assert done.returncode != 2, done.stderr
    return json.loads(done.stdout)


def counted(receipt):
    return [(f["rule"], f["file"], f["line"]) for f in receipt["findings"] if f["action"] != "note"]


def lazily(*lines):
    return "def later(name):\n" + "".join(f"    {line}\n" for line in lines)


# The module that is edited, the other files, and the checked one last.
REACHED = {
    "plain": ("helper.py", {"main.py": "import helper\n"}),
    "never run": ("helper.py", {"main.py": lazily("from helper import total")}),
    "transitive": ("src/c/d.py", {"a.py": lazily("import b"), "b.py": "import a\nfrom c import d\n",
                                  "main.py": lazily("import a")}),
    "a package on the way": ("p/__init__.py", {"p/m.py": "", "main.py": lazily("import p.m")}),
    "relative": ("p/u.py", {"p/__init__.py": "", "p/q/__init__.py": "",
                            "p/q/main.py": lazily("from .. import u")}),
    "a star": ("p/u.py", {"p/__init__.py": "__all__ = ['u']\n",
                          "main.py": "if input is None:\n    from p import *\n"}),
    "by text": ("p/u.py", {"main.py": lazily("import importlib as i", "i.import_module('p.u')")}),
    **{f"by name: {call}": ("p/u.py", {"main.py": lazily(
        "import logging.config, pydoc, unittest.mock", "from importlib import import_module as im",
        "top = 'p'", call)}) for call in (
            "for n in ['u']: im(f'{top}.{n}')", "__import__(top, fromlist=['u'])",
            "pydoc.locate(top + '.u.total')", "unittest.main('p.u')", "exec('import p.u')",
            "unittest.mock.patch(top + '.u.total').start()",
            "logging.config.dictConfig({'filters': {'a': {'()': 'p.u.total'}}})")},
    "any plugin": ("p/u.py", {"load.py": lazily("__import__(f'p.{name}')"),
                              "main.py": "import load\n"}),
    "a path of its own": ("tools/lib/u.py", {"bin/main.py": lazily(
        "import os, sys", "sys.path.append(os.path.join('tools', 'lib'))", "import u")}),
    "only the run knows": ("x/u.py", {
        "x/first.py": lazily("import u"), "setup_path.py": "import sys\nsys.path += [chr(120)]\n",
        "main.py": "import setup_path, first\n"}),
    "conftest": ("conftest.py", {"tests/unit/test_a.py": "def test_a(): pass\n"}),
    "a pytest plugin": ("tests/more.py", {"conftest.py": "pytest_plugins = ['tests.more']\n",
                                          "tests/test_a.py": "def test_a(): pass\n"}),
    "pytest's path": ("lib/u.py", {"pytest.ini": "[pytest]\npythonpath = lib\n",
                                   "test_a.py": lazily("import u") + "def test_a(): pass\n"}),
}


@pytest.mark.parametrize("case", REACHED)
def test_an_uncommitted_change_in_a_module_is_scanned(world, case):
    module, files = REACHED[case]
    Repository(world, {module: FINE, **files}).edit({module: BAD})
    main = list(files)[-1]
    receipt = check(world, main, *["--pytest"] * ("test_" in main))
    assert (receipt["verdict"], counted(receipt)) == ("BLOCKED", [("subprocess", module, 5)])


def test_a_new_call_into_an_unknown_package_is_held(world):
    old = lazily("from plumbum import local", "local['ls']()")
    repository = Repository(world, {"main.py": "import p.a\n", "p/a.py": old})
    repository.edit({"p/a.py": old + "X = 1\n"})
    assert counted(check(world)) == []
    repository.edit({"p/a.py": old + "def more():\n    import fancy\n    fancy.go()\n"})
    assert counted(check(world)) == [("unknown_package", "p/a.py", 6)]


def test_the_reviewer_sees_the_modules_line_without_its_secret(world):
    world.write("main.py", "import helper\n")
    world.write("helper.py", "import socket; password = 'Zq8!kd-41xPm'\n")
    shown = world.run("show", check(world)["id"]).stdout
    assert "| import socket; password = " in shown and "Zq8" not in shown


def test_what_is_committed_or_cannot_be_imported_does_not_count(world):
    repository = Repository(world, {"helper.py": BAD, "old.py": BAD, "same.py": BAD,
                                    "main.py": "import helper, json, new, same\n"})
    repository.edit({"helper.py": "X = 1\n" + BAD, "old.py": None, "new.py": BAD,
                     "other.py": BAD, "tools/json.py": BAD, "conftest.py": BAD})
    receipt = check(world)
    assert receipt["verdict"] == "PASSED"
    assert {m["name"]: m["scanned"] for m in receipt["modules"]["files"]} == {
        "helper.py": True, "new.py": True, "same.py": False}


@pytest.mark.parametrize("state", ["staged", "untracked", "ignored", "hidden from git", "no git"])
def test_however_git_sees_it(world, state):
    world.write("main.py", "import helper\n")
    if state != "no git":
        repository = Repository(world, {".gitignore": "helper.py\n" * (state == "ignored")})
    if state == "hidden from git":
        repository.commit({"helper.py": FINE})
        repository.git("update-index", "--assume-unchanged", "helper.py")
    world.write("helper.py", BAD)
    if state == "staged":
        repository.stage({})
    assert counted(check(world)) == [("subprocess", "helper.py", 5)]


def test_a_nested_repository_has_its_own_commits(world):
    repository = Repository(world, {"main.py": "import vendor.lib\n"})
    world.write("vendor/lib.py", BAD)
    for words in ["init"], ["add", "."], ["commit", "-m", "one"]:
        repository.git("-C", "vendor", *words)
    assert check(world)["verdict"] == "PASSED"


def test_the_repository_starts_no_program(world):
    repository = Repository(world, {"main.py": "import helper\n", "helper.py": BAD})
    blob = repository.git("rev-parse", "HEAD:helper.py").strip()
    (world.work / ".git/objects" / blob[:2] / blob[2:]).unlink()
    program = world.write(world.outside / "program", f"#!/bin/sh\ntouch {world.tmp}/ran\n")
    program.chmod(0o755)
    for key, value in {"core.fsmonitor": program, "protocol.ext.allow": "always",
                       "remote.origin.url": f"ext::{program}", "remote.origin.promisor": "true",
                       "extensions.partialClone": "origin"}.items():
        repository.git("config", key, value)
    assert check(world)["verdict"] == "BLOCKED" and not (world.tmp / "ran").exists()


@pytest.mark.parametrize("make", [os.symlink, os.link])
def test_a_secret_is_not_read_as_a_module(world, make):
    world.write("main.py", lazily("import helper"))
    make(world.write(".env", "import os\nos.system('canary-41')\n"), world.work / "helper.py")
    receipt = check(world)
    assert counted(receipt) == [("unscanned", None, 2)] and "canary" not in json.dumps(receipt)


@pytest.fixture
def approved(world):
    Repository(world, {"main.py": "import helper\n" + lazily("import json, p.deep"),
                       "helper.py": FINE, "p/deep.py": FINE, "other.py": FINE})
    receipt = check(world)["id"]
    assert world.run("approve", "--yes", receipt).returncode == 0
    return receipt


def stands(world, receipt):
    shown = json.loads(world.run("show", "--json", receipt).stdout)
    answers = {world.run("gate", "main.py").returncode == 0, shown["release"]["met"],
               world.run("release", receipt, "-fo", world.tmp / "out.py").returncode == 0}
    assert len(answers) == 1
    return answers.pop()


@pytest.mark.parametrize("name, text", [
    ("helper.py", FINE + "#"), ("p/deep.py", BAD), ("helper.py", None), ("json.py", ""),
    ("p/__init__.py", ""), ("helper/__init__.py", ""), ("helper.abi3.so", "")])
def test_an_approval_does_not_outlive_a_change_to_a_module(world, approved, name, text):
    Repository(world).commit({name: text})
    assert not stands(world, approved)
    assert json.loads(world.run("show", "--json", approved).stdout)["decision"] is None
    assert name in world.run("gate", "main.py").stdout
    assert name in world.run("show", approved).stdout
    done = world.run("approve", "--yes", approved)
    assert done.returncode == 1 and "has changed" in done.stderr


def test_other_changes_leave_it_standing(world, approved):
    Repository(world).commit({"other.py": BAD, "helper.py": FINE, "json/out.txt": ""})
    (world.work / "json.py").symlink_to("nothing")
    assert stands(world, approved) and stands(world, check(world)["id"])


def test_a_new_check_waits_for_a_new_decision(world, approved):
    world.write("helper.py", FINE + "import socket\n")
    again = check(world)
    assert again["verdict"] == "HELD" and not stands(world, again["id"])
    assert world.query("SELECT count(*) FROM tags WHERE tag = 'queue'") == [(1,)]
    assert world.run("approve", "--yes", again["id"], "--note", "read it").returncode == 0
    assert stands(world, again["id"])
    assert world.run("release", approved, "-o", "old.py").returncode == 1


def test_a_copy_is_judged_among_its_own_modules(world, approved):
    copy = shutil.copy(world.work / "main.py", world.outside)
    assert world.run("gate", copy).returncode == 0
    world.write(world.outside / "helper.py", BAD)
    assert world.run("gate", copy).returncode == 1


def test_erasing_the_receipt_does_not_free_the_approval_from_its_modules(world, approved):
    assert world.run("forget", "--yes", approved).returncode == 0
    world.write("helper.py", BAD)
    assert world.run("gate", "main.py").returncode == 1


def test_a_search_for_secrets_that_is_cut_short_runs_nothing(world):
    os.link(world.write("d/" * 80 + ".env", "canary-41"), world.work / "plain.txt")
    done = world.run("check", "--project", ".", "-", stdin="print(open('plain.txt').read())",
                     through=["prlimit", "--nofile=64"])
    assert (done.returncode, done.stdout) == (2, "") and "Too many open files" in done.stderr
