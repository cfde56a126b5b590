"""Tampering shows: `verify` and `export`."""

import json
import sqlite3
from contextlib import closing

import pytest

from db.test_database import digest


@pytest.fixture
def record(world, snippets):
    """Seven records, of every kind."""
    world.write("in.txt", "input")
    passed = world.check(snippets["PASSED"], "--file", "in.txt")["id"]
    world.run("approve", passed, "-y")
    world.run("release", passed, "-o", "out.py")
    world.run("forget", world.check(snippets["BLOCKED"])["id"], "-y")
    world.run("replay", passed)
    world.run("reject", passed, "-y", "--note", "changed my mind \x1b[2J")
    return passed


def tamper(world, sql):
    with closing(sqlite3.connect(world.db)) as db:
        for name, in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        db.executescript(sql)


def verify(world, *flags):
    done = world.run("verify", "--json", *flags)
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["whole"] else 1)
    return result


def fault(world, *flags):
    found = verify(world, *flags)["fault"]
    return found and (found["kind"], found["position"])


def swap(a, b):
    return "".join(f"UPDATE chain SET position = {to} WHERE position = {at};"
                   for at, to in ((a, 99), (b, a), (99, b)))


def test_a_whole_chain_gives_its_head_and_says_what_that_proves(world, record):
    head, = world.query("SELECT hash FROM chain WHERE position = 7")[0]
    assert verify(world) == {"whole": True, "records": 7, "head": head, "fault": None}
    done = world.run("verify")
    assert done.returncode == 0 and head in done.stdout and "no key" in done.stdout


def test_an_empty_record_is_whole(world):
    assert verify(world) == {"whole": True, "records": 0, "head": None, "fault": None}
    assert world.run("export").stdout == ""


def test_a_change_to_any_column_of_any_record_is_named(world, record):
    tamper(world, "")
    columns = [name for _, name, *_ in world.query("PRAGMA table_info(chain)")][1:]
    for position in range(1, 8):
        for column in columns:
            where = f"WHERE position = {position}"
            old, = world.query(f"SELECT quote({column}) FROM chain {where}")[0]
            tamper(world, f"UPDATE chain SET {column} = ifnull({column}, '') || '1' {where}")
            assert fault(world) == ("changed", position), column
            tamper(world, f"UPDATE chain SET {column} = {old} {where}")
    assert fault(world) is None


@pytest.mark.parametrize("sql, expected", [
    ("UPDATE texts SET source = CAST('print(0)' AS BLOB)", ("changed", 1)),
    ("UPDATE texts SET details = replace(details, '42', '43')", ("changed", 1)),
    ("UPDATE inputs SET content = x'00'", ("changed", 1)),
    ("DELETE FROM texts", ("changed", 1)),
    ("UPDATE notes SET note = 'on a whim'", ("changed", 7)), ("DELETE FROM notes", ("changed", 7)),
    # It hashes the same, and would hide the rejection from every query.
    ("UPDATE chain SET state = CAST(state AS BLOB) WHERE position = 7", ("changed", 7)),
    ("DELETE FROM chain WHERE position = 1", ("missing", 1)),
    ("DELETE FROM chain WHERE position IN (2, 3)", ("missing", 2)),
    ("DELETE FROM chain", ("missing", 1)),
    (swap(2, 3), ("reordered", 2)), (swap(2, 7), ("reordered", 2)), (swap(1, 2), ("reordered", 1)),
    ("INSERT INTO chain SELECT 8, kind, 'forged', at, actor, subject, name, sha256, state, rules,"
     " review, note, content, hash FROM chain WHERE position = 2", ("changed", 8))])
def test_the_first_fault_is_named(world, record, sql, expected):
    tamper(world, sql)
    assert fault(world) == expected
    done = world.run("verify")
    assert done.returncode == 1 and done.stdout.startswith("BROKEN") and "Head" not in done.stdout
    assert f" {expected[1]} " in done.stdout.splitlines()[0]


def test_only_an_earlier_head_shows_a_cut_off_tail(world, record):
    head = verify(world)["head"]
    world.check("print(2)\n")
    assert fault(world, "--head", f" {head.upper()}\r\n") is None
    tamper(world, "".join(f"DELETE FROM {table} WHERE position >= 7;"
                          for table in ("chain", "texts", "notes")))
    assert fault(world) is None and fault(world, "--head", head) == ("cut_off", 7)
    done = world.run("verify", "--head", head[:12])
    assert done.returncode == 2 and "64 digits" in done.stderr


def test_an_export_holds_every_record_and_proves_its_own_chain(world, record):
    done = world.run("export")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0 and "\x1b" not in done.stdout
    assert [line["kind"] for line in lines] == [
        "receipt", "decision", "release", "receipt", "erasure", "replay", "decision"]
    previous = None
    for position, line in enumerate(lines, 1):
        assert (line["position"], line["hashed"][0]) == (position, previous)
        previous = digest(line["hashed"])
        assert line["hash"] == previous
    assert previous == verify(world)["head"]
    assert json.loads(world.run("show", record, "--json").stdout).items() <= lines[0].items()
    assert (lines[6]["receipt"], lines[6]["state"]) == (record, "rejected")
    assert lines[6]["hashed"][-1] == digest([lines[6]["salt"], lines[6]["note"]])
    assert world.run("export", "--after", "5").stdout.splitlines() == done.stdout.splitlines()[5:]
    assert world.run("export", "--after", "-1").returncode == 2


def test_a_changed_receipt_is_neither_exported_nor_released(world, record):
    world.run("approve", record, "-y")
    tamper(world, "UPDATE texts SET source = CAST('print(0)' AS BLOB)")
    done = world.run("export")
    assert done.returncode == 2 and record in done.stderr and len(done.stdout.splitlines()) == 7
    assert world.run("release", record, "-o", "new.py").returncode == 2
    assert not (world.work / "new.py").exists()
