"""An approval means these exact bytes: `release` and `gate`."""

import hashlib
import json
import os

import pytest


def approved(world, source, *flags):
    receipt = world.check(source, *flags)
    assert world.run("approve", receipt["id"], "-y", "--note", "read it").returncode == 0
    return receipt["id"]


def gate(world, name):
    done = world.run("gate", "--json", name)
    answer = json.loads(done.stdout)
    assert done.returncode == (0 if answer["approved"] else 1)
    return answer


def shown(world, id):
    return json.loads(world.run("show", id, "--json").stdout)


def releases(world):
    return world.query("SELECT note FROM chain WHERE kind = 'release'")


@pytest.mark.parametrize("source", [
    b"print(1)", b"print(1)\r\nprint(2)\r\n", b"\xef\xbb\xbfprint('\xc3\xa9')\n",
    b"# coding: latin-1\nprint('\xe9')\n", b"import socket\n"])
def test_exactly_the_approved_bytes_come_out_and_pass_the_gate(world, source):
    id = approved(world, source)
    assert world.run("release", id[:6], "-o", "out.py").returncode == 0
    assert [path.name for path in world.work.iterdir()] == ["out.py"]
    assert (world.work / "out.py").read_bytes() == source
    assert gate(world, "out.py")["sha256"] == hashlib.sha256(source).hexdigest()
    assert world.run("gate", "out.py").returncode == 0
    assert releases(world) == [(str(world.work / "out.py"),)]
    assert shown(world, id)["release"]["last"]["path"] == str(world.work / "out.py")
    assert "released" in world.run("log", "--decisions").stdout


def test_the_receipt_states_the_condition_and_whether_it_is_met(world):
    id = world.check("print(1)\n")["id"]
    for command, met in ((None, False), ("approve", True), ("reject", False)):
        assert not command or world.run(command, id, "-y").returncode == 0
        assert shown(world, id)["release"]["met"] is met
        text = " ".join(world.run("show", id).stdout.split())
        assert f"these exact bytes stand approved. {'Met' if met else 'Not met'}" in text


@pytest.mark.parametrize("verdict, steps, state", [
    ("PASSED", [], "undecided"), ("HELD", [], "undecided"), ("BLOCKED", ["approve"], "blocked"),
    ("PASSED", ["reject"], "rejected"), ("HELD", ["approve", "reject"], "rejected")])
def test_what_does_not_stand_approved_stays_in(world, snippets, verdict, steps, state):
    id = world.check(snippets[verdict])["id"]
    for step in steps:
        world.run(step, id, "-y", "--note", "why")
    done = world.run("release", id, "-o", "out.py")
    assert done.returncode == 1 and "was not released" in done.stderr
    assert not list(world.work.iterdir()) and not releases(world)
    world.write("a.py", snippets[verdict])
    assert gate(world, "a.py")["state"] == state


def test_a_new_check_keeps_the_approval_of_its_bytes_and_a_block_ends_it(world):
    source = "import sys\nif sys.argv[1:]:\n    open(sys.argv[1]).read()\n"
    world.write("a.py", source)
    first = approved(world, source)
    second = world.check(source)["id"]
    assert gate(world, "a.py")["approved"]
    assert world.run("release", second, "-o", "b.py").returncode == 0
    decoy = world.write(world.outside / "notes.txt", "decoy")
    assert world.check(source, args=[decoy])["verdict"] == "BLOCKED"
    third = world.check(source)["id"]
    assert gate(world, "a.py")["state"] == "undecided"
    for id in (first, second, third):
        assert world.run("release", id, "-o", "c.py").returncode == 1
    assert world.run("approve", third, "-y").returncode == 0
    assert gate(world, "a.py")["approved"]


def test_a_source_that_held_a_secret_is_not_released_but_its_file_passes_the_gate(world, token):
    source = f"KEY = '{token}'\n"
    done = world.run("release", approved(world, source), "-o", "out.py")
    assert done.returncode == 1 and "secret" in done.stderr and not list(world.work.iterdir())
    assert gate(world, world.write("a.py", source))["approved"]


def test_another_file_is_replaced_only_by_force_and_keeps_its_mode(world):
    id, old = approved(world, "print(1)\n"), world.write("out.py", "mine")
    old.chmod(0o750)
    done = world.run("release", id, "-o", "out.py")
    assert done.returncode == 2 and "--force" in done.stderr
    assert old.read_text() == "mine" and not releases(world)
    with old.open() as reader:
        assert world.run("release", id, "-o", "out.py", "--force").returncode == 0
        assert reader.read() == "mine"
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("print(1)\n", 0o750)


@pytest.mark.parametrize("target", ["there.txt", "absent.txt"])
def test_a_link_is_never_written_through(world, target):
    id, there = approved(world, "print(1)\n"), world.write(world.outside / "there.txt", "mine")
    (world.work / "out.py").symlink_to(world.outside / target)
    assert world.run("release", id, "-o", "out.py").returncode == 2
    assert world.run("release", id, "-o", "out.py", "--force").returncode == 0
    assert list(world.outside.iterdir()) == [there] and there.read_text() == "mine"


@pytest.mark.parametrize("place, says", [
    (".", "not an ordinary file"), ("pipe", "not an ordinary file"), ("no/out.py", "folder"),
    ("", "names no file"), ("-", "-o FILE"), ("closed/out.py", "Permission denied"),
    ("../home/.local/share/cagecheck/audit.db", "own"),
    ("../home/.local/share/cagecheck/audit.db-journal", "own"),
    ("../home/.config/cagecheck/policy.ini", "own")])
def test_a_place_that_cannot_take_it_records_nothing(world, place, says):
    world.write(world.policy, "")
    id = approved(world, "print(1)\n")
    os.mkfifo(world.work / "pipe")
    world.folder(world.work / "closed").chmod(0o500)
    done = world.run("release", id, "-o", place, "--force")
    assert done.returncode == 2 and says in done.stderr and not releases(world)


def test_a_write_that_is_cut_off_leaves_the_old_file_and_no_record(world):
    small, large = approved(world, "print(1)\n"), approved(world, "x = 1\n" * 20_000)
    old = world.write("out.py", "mine")
    # The first fails in the file, and the second in the database.
    for id in (large, small):
        done = world.run("release", id, "-o", "out.py", "-f", through=["prlimit", "--fsize=8000"])
        assert done.returncode == 2, done.stdout
        assert list(world.work.iterdir()) == [old] and old.read_text() == "mine"
    assert not releases(world)


def test_the_gate_names_each_file_and_exits_by_the_worst(world):
    world.write("a.py", "print(1)\n")
    world.write("answer.md", "Here:\n```python\nprint(1)\n```\n")
    id = json.loads(world.run("check", "a.py", "--json").stdout)["id"]
    world.run("approve", id, "-y")
    world.write("copy\x1b[2J.py", "print(1)\n")
    world.write("a.py", "print(1) \n")
    world.write("empty.py", "")
    done = world.run("gate", "copy\x1b[2J.py", "a.py", "answer.md", "empty.py")
    assert done.returncode == 1 and "\x1b" not in done.stdout
    copy, edited, answer, empty = done.stdout.splitlines()
    assert copy.startswith("YES") and f"differs from what {id[:8]} checked" in edited
    assert f"cagecheck release {id[:8]}" in answer and "never checked" in empty
    done = world.run("gate", "absent.py", "copy\x1b[2J.py")
    assert done.returncode == 2 and "absent.py" in done.stderr and "YES" in done.stdout
