import json
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

# Each word is in one place. None starts like another, since the search index shares such starts.
WORDS = {"source": "qzsourceword", "output": "xkoutputword", "input": "jvinputword",
         "argument": "wyargumentword", "finding": "zhfindingword"}
SOURCE = ("# qzsourceword\nprint('xkoutput' + 'word')\n" + "filler = 1\n" * 2000
          + "raise ValueError('zhfinding' + 'word')\n")


def check(world):
    world.write("in.txt", WORDS["input"])
    return world.check(SOURCE, "--file", "in.txt", args=[WORDS["argument"]])["id"]


def on_disk(world):
    stored = b"".join(path.read_bytes() for path in world.db.parent.rglob("*") if path.is_file())
    return {place for place, word in WORDS.items() if word[2:].encode() in stored}


def others(world, count):
    names = [world.write(f"{n}.py", f"import os\nos.system('other{n}')\n") for n in range(count)]
    world.run("check", *names)


def test_no_copy_is_left_in_the_file_the_index_or_the_journal(world):
    first = check(world)
    others(world, 40)
    second = check(world)
    others(world, 5)
    assert on_disk(world) == set(WORDS)
    # A connection stays open, like a console's.
    with closing(sqlite3.connect(world.db)) as idle:
        idle.execute("SELECT count(*) FROM chain").fetchall()
        done = world.run("forget", first, "--yes")
        assert done.returncode == 0 and "all 2 checks" in done.stdout
        assert on_disk(world) == set()
    assert world.query("SELECT count(*) FROM chain WHERE kind = 'erasure'") == [(2,)]
    assert world.run("verify").returncode == 0
    assert world.db.stat().st_mode & 0o777 == 0o600
    assert not world.run("log", "--json", "--search", WORDS["source"]).stdout
    assert len(world.run("log", "--json", "--search", "other39").stdout.splitlines()) == 1
    receipt = json.loads(world.run("show", second, "--json").stdout)
    assert (receipt["erased"], receipt["source"], receipt["verdict"]) == (True, None, "HELD")


def test_what_was_erased_leaves_the_queue_and_cannot_be_used(world):
    id = check(world)
    world.run("forget", id, "-y")
    assert not world.run("log", "--json", "--queue").stdout
    for command, status in ((["approve", "-y", "--note", "x"], 1), (["release", "-o", "a"], 1),
                            (["replay"], 2)):
        done = world.run(*command, id)
        assert done.returncode == status and "erased" in done.stderr
    assert "erased already" in world.run("forget", id, "-y").stdout
    assert world.query("SELECT count(*) FROM chain") == [(2,)]


def test_an_approval_outlasts_its_source(world):
    id = world.check("print(1)\n")["id"]
    world.run("approve", id, "-y")
    world.run("forget", id, "-y")
    assert world.run("gate", world.write("a.py", "print(1)\n")).returncode == 0


def test_it_asks_first(world, terminal):
    id = check(world)
    done = world.run("forget", id)
    assert done.returncode == 2 and "--yes" in done.stderr
    assert terminal("forget", id, answers=[("[y/N] ", "\n")])[0] == 1
    assert on_disk(world) == set(WORDS)
    assert terminal("forget", id, answers=[("[y/N] ", "y\n")])[0] == 0
    assert on_disk(world) == set()


def test_the_consoles_copies_go_too_and_other_drafts_stay(world):
    id, data = check(world), world.db.parent
    world.write(data / "drafts/1.py", SOURCE + "print('edited')\n")
    world.write(data / "drafts/2.py", "".join(f"    {line}\n" for line in SOURCE.splitlines()))
    kept = world.write(data / "drafts/3.py", "print('mine')\n")
    world.write(data / "copied.py", SOURCE)
    world.write(data / "copied.txt", WORDS["finding"])
    world.run("forget", id, "-y")
    assert on_disk(world) == set() and kept.exists()


def test_checks_that_run_meanwhile_are_all_recorded(world):
    id = check(world)
    names = [world.write("a.py", "import os\nos.system('x')\n")] * 150
    with subprocess.Popen([world.binary, "check", "--json", *names], stdout=subprocess.PIPE,
                          **world.as_user()) as busy:
        busy.stdout.readline()
        forgetting = subprocess.Popen([world.binary, "forget", id, "-y"], **world.as_user())
        busy.stdout.read()
    assert (forgetting.wait(), busy.returncode) == (0, 1) and on_disk(world) == set()
    assert json.loads(world.run("verify", "--json").stdout)["records"] == 152


def test_it_gets_its_turn_among_writers_that_never_pause(world):
    id = check(world)
    names = [world.write("a.py", "import os\nos.system('x')\n")] * 5000
    writers = [subprocess.Popen([world.binary, "check", "--json", *names], stdout=subprocess.PIPE,
                                **world.as_user()) for _ in range(3)]
    readers = [threading.Thread(target=writer.stdout.read) for writer in writers]
    try:
        for writer, reader in zip(writers, readers):
            assert "verdict" in json.loads(writer.stdout.readline())
            reader.start()
        assert [world.run("forget", id, "-y").returncode for _ in range(3)] == [0, 0, 0]
        assert world.run("verify").returncode == 0
        assert [writer.poll() for writer in writers] == [None] * 3
    finally:
        for writer in writers:
            writer.terminate()
            writer.wait()
    assert world.run("verify").returncode == 0 and on_disk(world) == set()


def shown(world, id):
    return json.loads(world.run("show", id, "--json").stdout)


def test_the_notes_of_its_decisions_go_and_the_decisions_stay(world):
    id, other = check(world), world.check("print(1)\n")["id"]
    world.run("reject", id, "-y", "--note", "not " + WORDS["source"])
    world.run("approve", check(world), "-y", "--note", "it prints " + WORDS["output"])
    world.run("approve", other, "-y", "--note", "harmless")
    assert "2 decisions' notes" in world.run("forget", id, "-y").stdout
    assert on_disk(world) == set() and shown(world, other)["decision"]["note"] == "harmless"
    assert (shown(world, id)["decision"]["state"], shown(world, id)["decision"]["note"]) == (
        "approved", None)
    assert world.run("reject", id, "-y", "--note", WORDS["finding"]).returncode == 0
    assert on_disk(world) == {"finding"}
    assert world.run("forget", id, "-y").returncode == 0
    assert on_disk(world) == set() and world.run("verify").returncode == 0


HELPER = "# qzsourceword\ndef greeting(name='you'):\n    return f'good morning, {name}'\n"
SHOUTER = "print('xkoutput' + 'word')\ndef f(x):\n    return eval(x + 'qzsourceword')\n"
READER = "import socket, sys\nprint(sys.stdin.read() or open('given').read())\n"
NOTEBOOK = json.dumps({"nbformat": 4, "metadata": {}, "cells": [
    {"cell_type": "code", "source": HELPER.splitlines(True), "outputs": [], "metadata": {}}]})


@pytest.mark.parametrize("flag, copy", [
    ("--file", HELPER), ("--stdin", HELPER), ("--file", NOTEBOOK),
    ("--file", "\ufeff" + HELPER.replace("\n", "\r\n")),
    ("--file", f"Here it is:\n\n```python\n{HELPER}```\n"),
    ("--file", "import os\n" + HELPER.replace(":\n", ":\n    os.getpid()\n") + "greeting()\n"),
    ("--file", HELPER.replace("you", "MASKED_SECRET")),
    ("--file", json.dumps({"rows": [{"reply": json.dumps({"code": HELPER})}]}))],
    ids=["file", "stdin", "notebook", "windows", "answer", "added to", "masked", "escaped"])
def test_a_copy_that_another_check_had_as_input_goes_too(world, flag, copy):
    id = world.check(HELPER)["id"]
    world.write("given", copy)
    world.write("rows.csv", "a,b\n")
    holder = world.check(READER, flag, "given", "--file", "rows.csv")
    assert "qzsourceword" in holder["run"]["stdout"]
    assert "1 other check" in world.run("forget", id, "-y").stdout
    assert on_disk(world) == set() and world.run("verify").returncode == 0
    left = shown(world, holder["id"])
    assert (left["erased"], left["trimmed"], left["source"]) == (False, True, READER)
    assert left["inputs"]["files"][-1] == holder["inputs"]["files"][-1]
    assert holder["id"] in world.run("log", "--json", "--search", "socket").stdout
    assert not world.run("log", "--json", "--queue").stdout
    for command, status in ((["approve", "-y", "--note", "x"], 1), (["replay"], 2)):
        done = world.run(*command, holder["id"])
        assert done.returncode == status and "erased" in done.stderr


@pytest.mark.parametrize("source, flags, args", [
    ("import z\n", ["--project", "."], []),
    ("print(open('z.py').read())\n", ["--project", "."], []),
    ("pass\n", [], ["--code=" + SHOUTER.strip()])], ids=["module", "output", "argument"])
def test_what_another_check_had_of_it_in_any_other_way_goes_too(world, source, flags, args):
    id = world.check(world.write("z.py", SHOUTER).read_text())["id"]
    holder = world.check(source, *flags, args=args)["id"]
    other = world.check("print('another')\n")["id"]
    world.run("reject", holder, "-y", "--note", WORDS["finding"])
    world.run("reject", other, "-y", "--note", SHOUTER)
    said = world.run("forget", id, "-y").stdout
    assert "1 other check" in said and "2 decisions' notes" in said
    assert on_disk(world) == set() and world.run("verify").returncode == 0
    assert shown(world, holder)["trimmed"] and not shown(world, other)["trimmed"]
    assert "other check" not in world.run("forget", id, "-y").stdout


def test_a_command_that_had_it_on_its_line_is_erased(world):
    id = world.check(HELPER)["id"]
    world.run("run", "--", "true", HELPER)
    assert "1 other check" in world.run("forget", id, "-y").stdout
    assert on_disk(world) == set() and world.run("verify").returncode == 0


def test_a_check_can_lose_two_inputs_in_turn_and_keep_its_approval(world):
    main, failing = "import a, b\n", "raise ValueError('zhfinding' + 'word')  # xkoutputword\n"
    ids = [world.check(source)["id"] for source in (HELPER, failing)]
    holder = world.check(main, "--file", world.write("a.py", HELPER),
                         "--file", world.write("b.py", failing))["id"]
    world.run("approve", holder, "-y", "--note", "expected")
    for id in ids:
        assert world.run("forget", id, "-y").returncode == world.run("verify").returncode == 0
    assert on_disk(world) == set()
    assert world.run("release", holder, "-o", "main.py").returncode == 0
    assert world.run("forget", holder, "-y").returncode == world.run("verify").returncode == 0


def test_a_copy_that_is_given_after_the_erasure_goes_when_it_is_forgotten_again(world):
    id = world.check(HELPER)["id"]
    world.run("forget", id, "-y")
    world.check("import a\n", "--file", world.write("a.py", HELPER))
    assert on_disk(world) == {"source"}
    assert world.run("forget", id, "-y").returncode == 0 and on_disk(world) == set()


@pytest.mark.parametrize("source, unrelated", [
    ("import os\n", "import os\nprint(os.sep)\n"), ("print(1)\n", "MASKED_TOKEN\n"),
    (HELPER, HELPER.replace("morning", "evening"))])
def test_an_input_that_is_only_like_it_stays(world, source, unrelated):
    id = world.check(source)["id"]
    other = world.check("print(2)\n", "--file", world.write("given", unrelated))
    world.run("forget", id, "-y")
    assert shown(world, other["id"]) == other
