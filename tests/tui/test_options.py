"""What a HELD receipt asks for can be supplied in the console."""

import json
import os
import subprocess

import pytest

from world import PYTHON

ROWS = ["Input files", "Standard input", "Stdin from file", "Arguments", "Project", "Run tests",
        "Keep files in", "Interpreter", "Policy", "Observe", "Time", "Memory", "Output"]


def choose(console, label):
    console.press("C-x", "Reset")
    console.keys("Home", *["Down"] * ROWS.index(label))
    console.wait(f"▸ {label}")


def answer(console, text, *shown):
    console.press("Enter", "Left empty")
    console.press("C-u", ": ____")
    console.paste(text, marked="\n" in text)
    console.wait(without=[": ____"])
    return console.press("Enter", *(shown or ["Reset"]))


def supply(console, label, text):
    choose(console, label)
    answer(console, text)
    console.press("Escape", without=["Run options"])


def newest(world):
    return json.loads(world.run("log", "--json").stdout.splitlines()[0])


def test_a_missing_file_is_offered_and_read_afresh_for_each_check(world, console):
    world.write("in put/data.csv", "first")
    console.check("print(open('in put/data.csv').read())\n", "HELD")
    console.wait("Alt-I set files")
    console.press("C-x", "▸ Input files")
    console.press("Enter", r"Input files: in\ put/data.csv")
    console.press("Enter", "Reset")
    console.press("F5", "PASSED", "first", "+ files")
    world.write("in put/data.csv", "second")
    console.press("F5", "PASSED", "second")
    (world.work / "in put/data.csv").unlink()
    console.press("F5", "no verdict", "run options", "No such file")


@pytest.mark.parametrize("source, label, text, output", [
    ("print([input(), input()])", "Standard input", r"a\nb", "['a', 'b']"),
    ("print([input(), input()])", "Standard input", "a\tb\nc\\n\n", r"['a\tb', 'c\\n']"),
    ("import sys\nsys.argv[1]\nprint(sys.argv[1:])", "Arguments", "'a b' $HOME * `id` \"\"",
     "['a b', '$HOME', '*', '`id`', '']"),
    ("print('x' * 70000)", "Output", "1MB", "x" * 70000),
], ids=["typed", "pasted", "arguments", "output"])
def test_the_list_opens_on_what_the_receipt_asks_for(world, console, source, label, text, output):
    console.check(source, "HELD")
    console.press("C-x", f"▸ {label}")
    answer(console, text)
    console.press("F5", "PASSED")
    assert newest(world)["run"]["stdout"] == output + "\n"


def test_an_error_in_the_check_names_the_key_and_no_flag(world, terminal):
    python = world.work / "gone" / "python3"
    world.write(python, f'#!/bin/sh\nexec {PYTHON} "$@"\n').chmod(0o755)
    terminal.resize(200, 30)
    console = terminal.start("tui", "--python", python)
    python.unlink()
    console.paste("print(1)\n")
    console.press("F5", "no verdict", "in the run options (Ctrl-X in Check)", without=["--python"])


def test_standard_input_comes_from_a_file_that_tab_completes(world, console):
    world.write(world.home / "answers-one.txt", "from the file\n")
    world.write(world.home / "answers-two.txt", "")
    choose(console, "Stdin from file")
    console.press("Enter", "Left empty")
    console.paste("~/an")
    console.press("Tab", "~/answers-_", "answers-one.txt  answers-two.txt")
    console.press("o", "answers-o_")
    console.press("Tab", "~/answers-one.txt_")
    console.press("Enter", "Reset")
    console.check("print(input().upper())\n", "FROM THE FILE")


def test_a_longer_limit_is_recorded_replayed_and_gone_for_the_next_snippet(world, console):
    world.write(world.policy, "[limits]\ntime = 300ms\n")
    slow = "import time\ntime.sleep(0.6)\n"
    console.check(slow, "time_limit")
    console.press("C-x", "▸ Time", "(300ms)")
    answer(console, "1min")
    console.press("F5", "PASSED", "+ time 1min")
    console.keys("F9", "F9", "Tab", "C-f")
    console.wait("60 s")
    assert world.run("replay", newest(world)["id"]).returncode == 0
    assert world.policy.read_text() == "[limits]\ntime = 300ms\n"
    console.press("C-n", "Paste Python here", without=["+ time"])
    console.press("C-u", "time.sleep", "+ time 1min")
    console.press("C-r", "Paste Python here", without=["+ time"])
    console.check(slow, "time_limit")


def test_a_limit_that_the_policy_blocks_on_cannot_be_lengthened(world, console):
    supply(console, "Time", "1min")
    world.write(world.policy, "[rules]\ntime_limit = block\n")
    console.paste("print(1)\n")
    console.press("F5", "no verdict", "blocks on time_limit")
    choose(console, "Time")
    answer(console, "2min", "blocks on time_limit")


def test_observe_runs_blocked_code_and_the_block_stays(world, console):
    console.check("print('it' + ' ran')\nopen('/etc/decoy', 'w') if 0 * len(dir()) else 0\n",
                  "not dispatched")
    console.press("C-x", "▸ Observe")
    console.press("Enter", "Observe           on")
    console.press("F5", "+ observe", "F6 Approve (blocked)", without=["not dispatched"])
    receipt = newest(world)
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("BLOCKED", "it ran\n")


def test_the_interpreter_and_the_policy_stay_for_later_snippets(world, console):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", world.home / "env"], check=True,
                   **world.as_user())
    world.write(next(world.home.glob("env/lib/*/site-packages")) / "only_here.py", "")
    world.write(world.policy.with_name("firm.ini"), "[review]\napprove_held = never\n")
    console.check("import only_here\n", "missing_module")
    console.press("C-x", "▸ Interpreter")
    answer(console, "~/env/bin/python")
    console.press("F5", "PASSED")
    supply(console, "Policy", "firm")
    console.press("C-n", "· firm", "Paste Python here")
    console.check("import only_here, socket\n", "network_import")
    console.wait("F6 Approve (", without=["missing_module"])
    choose(console, "Policy")
    console.press("d", "(the default)", without=["firm"])


def test_a_bad_value_is_refused_with_its_cause_and_can_be_mended(world, console):
    world.write(".env", "A=1\n")
    os.mkfifo(world.work / "pipe")
    for label, text, cause in [
        ("Input files", "absent.csv", "No such file"), ("Input files", ".env", "credentials"),
        ("Input files", "pipe", "ordinary"), ("Arguments", "it's", "quote is left"),
        ("Stdin from file", "pipe", "ordinary"), ("Time", "soon", "its unit"),
        ("Policy", "./pipe", "ordinary"), ("Policy", "nope", "no policy named"),
        ("Interpreter", "/no/python", "not a program"), ("Memory", "1KB", "out of range"),
    ]:
        choose(console, label)
        answer(console, text, cause, f"{label}: {text}_")
        console.press("Escape", "Reset", without=[text])
        console.press("Escape", without=["Run options"])
    console.check("print(1)\n", "PASSED")


def test_a_reopened_receipt_brings_its_inputs_and_undo_brings_back_what_was_there(world, console):
    given = world.write("a b.txt", "stored")
    first = world.check("import sys\nprint(open('a b.txt').read(), input(), sys.argv[1:])\n",
                        "--file", given, "--stdin", given, args=["it's", ""])
    given.unlink()
    console.paste("mine = 1\n")
    supply(console, "Time", "9s")
    console.press("F4", "1 of 1")
    console.press("c", "Snippet", "+ files, ", "PASSED", "Verdict", without=["mine = 1"])
    again = newest(world)
    assert again["id"] != first["id"]
    assert again["run"]["stdout"] == "stored stored [\"it's\", '']\n"
    console.press("C-u", "mine = 1", "+ time 9s")


@pytest.mark.parametrize("source, label", [("from . import calc", "Project"),
                                           ("import no_such_package", "Interpreter")])
def test_the_list_opens_on_what_a_failed_import_needs(console, source, label):
    console.check(source, "HELD")
    console.press("C-x", f"▸ {label}")


def test_a_project_its_tests_and_kept_files_are_options(world, console):
    world.write("calc.py", "N = 3\n")
    world.write(world.policy, "[limits]\ntime = 40s\n")
    console.check("from calc import N\ndef test_n():\n    open('n.txt', 'w').write(str(N))\n",
                  "HELD")
    supply(console, "Project", ".")
    supply(console, "Keep files in", "out")
    choose(console, "Run tests")
    console.keys("Enter")
    console.press("F5", "PASSED", "Kept in out: n.txt. ")
    assert (world.work / "out/n.txt").read_text() == "3"
    receipt = newest(world)
    assert (receipt["project"], receipt["run"]["tests"]["passed"]) == (str(world.work), 1)


def test_a_file_keeps_its_place_in_the_project_that_the_command_line_names(world, terminal):
    world.write("shop/rates.py", "N = 7\n")
    world.write("shop/cart.py", "from .rates import N\nprint(N * 6)\n")
    console = terminal.start("tui", "--project", ".", "shop/cart.py")
    console.press("Enter")
    console.press("F5", "PASSED", "42")
    assert newest(world)["project_file"] == "shop/cart.py"
