"""What the receipt says about how a run ended, and about what it covered."""

import subprocess

import pytest

from world import PYTHON, found


def only(receipt):
    (finding,) = [f for f in receipt["findings"] if f["action"] != "note" and f["source"] == "cage"]
    return finding


@pytest.mark.parametrize("source, rule, line, words", [
    ("x = 1\n1 / 0", "run_error", 2, "ZeroDivisionError: division by zero"),
    ("import sys\nsys.exit('no rows')", "run_error", 2, "status 1: no rows"),
    ("import os\nos._exit(4)", "run_error", None, "status 4"),
    ("import os\nos.abort()", "run_error", None, "signal 6"),
    ("open('rows.csv')", "run_error", 1, "Needs rows.csv"),
    ("import sys\nsys.argv[1]", "run_error", 2, "no arguments"),
    ("import argparse\np = argparse.ArgumentParser(); p.add_argument('n'); p.parse_args()",
     "run_error", 2, "required: n"),
    ("x = 1\ninput()", "needs_input", 2, "standard input"),
    ("import sys\nsys.stdin.read()", "needs_input", None, "standard input"),
    ("open('/dev/stdin').read()", "needs_input", 1, "standard input"),
    ("import made_up_name", "missing_module", 1, f"{PYTHON} (Python 3."),
    ("# /// script\n# dependencies = ['made-up-name']\n# ///\nimport made_up_name",
     "missing_module", 4, "The script's PEP 723 header declares it"),
    ("x = 1\nreturn x", "syntax_error", 2, "outside function"),
])
def test_a_failure_is_held_with_its_cause(world, source, rule, line, words):
    finding = only(world.check(source))
    assert (finding["rule"], finding["line"]) == (rule, line) and words in finding["message"]


def test_a_traceback_shows_the_snippet_alone(world):
    err = world.check("def f():\n    raise ValueError('x')\nf()\n")["run"]["stderr"]
    assert [line.strip() for line in err.splitlines() if "File" in line] == [
        'File "/cage/snippet.py", line 3, in <module>', 'File "/cage/snippet.py", line 2, in f']


def test_inputs_reach_the_snippet(world):
    world.write("data/a.txt", "file")
    world.write("typed", "typed\n")
    receipt = world.check("import sys\nprint(open('data/a.txt').read(), input(), sys.argv[1:])\n",
                          "--file", "data/a.txt", "--stdin", "typed", args=["-x", "a b"])
    assert (receipt["verdict"], receipt["run"]["files"]) == ("PASSED", [])
    assert receipt["run"]["stdout"] == "file typed ['-x', 'a b']\n"


def test_it_lists_the_files_made_or_changed_but_not_temporary_ones(world):
    world.write("kept.txt", "a")
    world.write("changed.txt", "a")
    source = ("import os, tempfile\nos.mkdir('out'); open('out/b', 'w').write('bb')\n"
              "open('changed.txt', 'w').write('b'); tempfile.mkstemp()\n")
    run = world.check(source, "--file", "kept.txt", "--file", "changed.txt")["run"]
    assert (run["files"], run["file_sizes"]) == (["changed.txt", "out/b"], [1, 2])


def test_it_lists_a_name_that_was_overwritten_and_is_gone(world):
    source = ("import os, sqlite3, tempfile\n"
              "open('main.py', 'w').write('x'); os.rename('main.py', 'b'); os.remove('b')\n"
              "open('new', 'x').close(); os.remove('new'); tempfile.NamedTemporaryFile(dir='.')\n"
              "sqlite3.connect('a.db').executescript('create table t(n)')\n"
              "try: open('absent/a', 'w')\nexcept OSError: pass\n")
    run = world.check(source, "--observe")["run"]
    assert (run["files"], run["file_sizes"][1:]) == (["a.db", "b", "main.py"], [0, 0])


def test_an_ignored_child_signal_does_not_lose_the_exit_status(world):
    ignoring = [PYTHON, "-c", "import os, signal, sys; signal.signal(signal.SIGCHLD,"
                " signal.SIG_IGN); os.execv(sys.argv[1], sys.argv[1:])"]
    assert world.check("raise SystemExit(7)", through=ignoring)["run"]["exit"] == 7


def test_a_credential_is_masked_even_where_it_stands_alone(world):
    value = "q7Zp" + "2LmX9vRt" + "4KwB8nYc"
    receipt = world.check(f"db_password = '{value}'\nprint(db_password)\n"
                          "open(db_password, 'w')\nraise KeyError(db_password)\n")
    assert "MASKED" in receipt["run"]["stdout"] and value not in str(receipt)
    assert not any(value.encode() in path.read_bytes() for path in world.db.parent.iterdir())


FUNCTIONS = """\
import asyncio, functools, sys, threading
def used():
    def inner():
        pass
def unused():
    pass
class Shape:
    @functools.lru_cache
    def area(self):
        pass
    def grow(self):
        yield 1
async def fetch():
    pass
def leave():
    sys.exit(0)
threading.Thread(target=used).run()
list(Shape().grow()), asyncio.run(fetch()), (lambda: 0)
leave()
"""


def test_it_names_the_functions_that_never_ran(world, python):
    receipt = world.check(FUNCTIONS, "--python", python)
    assert found(receipt) == []
    assert receipt["run"]["never_called"] == ["used.inner", "unused", "Shape.area"]
    assert receipt["run"]["never_called_lines"] == [3, 5, 8]


@pytest.mark.parametrize("name, flags", [("venv", []), (".env", []), ("venv", ["--copies"])])
def test_the_active_virtual_environment_is_used_and_its_project_stays_closed(world, name, flags):
    venv = world.work / name
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", *flags, venv], check=True,
                   **world.as_user())
    (packages,) = venv.glob("lib/*/site-packages")
    world.write(packages / "mine.py", "import os\nos.path.realpath(__file__)\nx = 5\n")
    world.write(packages / "editable.pth", str(world.folder(world.work / "src")))
    world.env["VIRTUAL_ENV"] = str(venv)
    receipt = world.check("try: import absent\nexcept ImportError: import mine\nprint(mine.x)\n")
    assert (found(receipt), receipt["run"]["stdout"]) == ([], "5\n")
    notes = world.write("notes.txt", "x")
    assert found(world.check("import sys\nopen(sys.argv[1])\n", args=[notes]), "cage") == [
        ("outside_read", 2, str(notes))]


@pytest.mark.parametrize("code, target", [
    ("open(sys.argv[1] + '/notes.txt')", "/notes.txt"),
    ("os.listdir(sys.argv[1])", ""),
    ("list(pathlib.Path(sys.argv[1]).iterdir())", ""),
    ("list(importlib.metadata.distributions()), list(pkgutil.iter_modules())", None),
])
def test_only_a_search_for_modules_may_try_an_editable_install(world, code, target):
    project = world.write("src/notes.txt", "x").parent
    venv = world.work / "venv"
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", venv], check=True, **world.as_user())
    world.write(next(venv.glob("lib/*/site-packages")) / "editable.pth", str(project))
    source = ("import importlib.metadata, os, pathlib, pkgutil, sys\n"
              f"try: {code}\nexcept OSError: pass\n")
    receipt = world.check(source, "--python", venv / "bin/python", args=[project])
    expected = [] if target is None else [("outside_read", 2, f"{project}{target}")]
    assert found(receipt, "cage") == expected


def test_an_input_is_no_part_of_the_interpreters_start_up(world, python):
    world.write("linecache.py", "print('imported')\n")
    receipt = world.check("pass\n", "--python", python, "--file", "linecache.py")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("PASSED", "")


def test_a_shim_is_resolved_outside_the_cage(world):
    shim = world.write(world.home / "shims/python3", f'#!/bin/sh\nexec {PYTHON} "$@"\n')
    shim.chmod(0o755)
    world.env["PATH"] = str(shim.parent)
    assert world.check("import sys\nprint(sys.executable)\n")["run"]["stdout"] == PYTHON + "\n"


def test_the_working_directory_never_supplies_the_interpreter(world):
    world.write("python3", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    world.env["PATH"] = ".::/usr/bin"
    assert world.check("pass")["verdict"] == "PASSED" and not (world.work / "ran").exists()


@pytest.mark.parametrize("change, flags, words", [
    ({"PATH": "/nonexistent"}, [], "no python3 on PATH"),
    ({"VIRTUAL_ENV": "/nonexistent"}, [], "deactivate"),
    ({}, ["--python", "/nonexistent/python"], "not a program"),
    ({}, ["--python", "/bin/true"], "does not lead to CPython"),
    ({"TMPDIR": "/nonexistent"}, [], "set TMPDIR"),
])
def test_with_no_python_or_scratch_there_is_no_verdict(world, change, flags, words):
    world.env.update(change)
    done = world.run("check", *flags, "-", stdin="pass\n")
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr
