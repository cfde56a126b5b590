"""The database file under the built program: shared, killed, damaged and full."""

import hashlib
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from world import PYTHON

# Blocked by the scan, so that these tests spend their time in the database.
QUICK = ("check", "--json", "--preset", "ssh-key")
HOLD_OPEN = """import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
mode, = db.execute("PRAGMA journal_mode = " + sys.argv[2]).fetchone()
db.execute("SELECT * FROM chain").fetchall()
print(mode, flush=True)
sys.stdin.read()
"""


def digest(fields):
    data = [f if f is None or isinstance(f, bytes) else str(f).encode() for f in fields]
    return hashlib.sha256(
        b"".join(b"," if f is None else b"%d:%s," % (len(f), f) for f in data)).hexdigest()


def recorded(world):
    """The ids on record, after checking the whole chain as docs/receipts.md describes it."""
    previous = None
    for *columns, stored in world.query("SELECT * FROM chain ORDER BY position"):
        previous = digest([previous, *columns])
        assert stored == previous
    rows = world.query("SELECT id, content, title, words, details, source FROM chain"
                       " LEFT JOIN texts USING (position) WHERE kind = 'receipt'")
    assert all(content == digest(texts) for _, content, *texts in rows)
    assert world.query("PRAGMA integrity_check") == [("ok",)]
    return {row[0] for row in rows}


def start(world, *args):
    return subprocess.Popen([world.binary, *args], stdout=subprocess.PIPE, **world.as_user())


def traced(world, *options):
    """strace, on the database file. LeakSanitizer cannot work under it."""
    return ["strace", "-qq", "-E", "ASAN_OPTIONS=detect_leaks=0", "-P", world.db, *options]


def change(world, sql):
    with closing(sqlite3.connect(world.db)) as db:
        db.executescript(sql)


def assert_no_verdict(done, says):
    assert done.returncode == 2 and says in done.stderr, done.stderr
    assert set(json.loads(done.stdout)) == {"name", "error"}


@pytest.mark.parametrize("exists_empty", [False, True])
def test_it_is_made_private(world, exists_empty):
    if exists_empty:
        world.write(world.db, "").chmod(0o644)
    assert world.run(*QUICK, through=["sh", "-c", 'umask 0; exec "$@"', "sh"]).returncode == 1
    assert exists_empty or world.db.parent.stat().st_mode & 0o777 == 0o700
    assert {path.name: path.stat().st_mode & 0o777 for path in world.db.parent.iterdir()} == {
        "audit.db": 0o600, "audit.db-journal": 0o600}


def test_the_environment_names_another_file(world):
    world.env["CAGECHECK_DB"] = "deep/er/x?mode=memory"
    receipt = json.loads(world.run(*QUICK).stdout)
    assert world.run("show", receipt["id"]).returncode == 0
    assert (world.work / world.env["CAGECHECK_DB"]).exists() and not world.db.exists()


def test_the_chain_covers_receipts_and_decisions(world):
    receipt = world.check("print('é')\n")
    for command in (["approve", "-y"], ["replay"], ["reject", "-y", "--note", "ü"]):
        assert world.run(*command, receipt["id"]).returncode == 0
    assert recorded(world) == {receipt["id"]}
    assert world.query("SELECT state FROM chain ORDER BY position") == [
        ("PASSED",), ("approved",), ("same",), ("rejected",)]


def test_many_processes_start_on_a_database_that_does_not_exist(world):
    for attempt in range(4):
        world.db = world.home / f"new{attempt}/audit.db"
        world.env["CAGECHECK_DB"] = str(world.db)
        reader, writer = os.pipe()
        gated = ["sh", "-c", 'read go; exec "$@"', "sh", world.binary, *QUICK]
        processes = [subprocess.Popen(gated, stdin=reader, stdout=subprocess.PIPE,
                                      **world.as_user())
                     for _ in range(32)]
        os.close(writer)
        os.close(reader)
        printed = [json.loads(process.communicate()[0]) for process in processes]
        assert [each for each in printed if "error" in each] == []
        assert recorded(world) == {each["id"] for each in printed}
        assert json.loads(world.run("verify", "--json").stdout)["records"] == 32


def test_every_verdict_that_was_printed_survives_kills(world):
    world.write("scanned.py", "import os\nos.system('true')\n")
    world.write("caged.py", "print(1)\n")
    chance, printed, silent = random.Random(5), set(), 0
    for turn in range(75):
        # Every fifth starts on no database, and some die while they make it.
        if turn % 5 == 0:
            world.db = world.home / f"new{turn}/audit.db"
            world.env["CAGECHECK_DB"] = str(world.db)
            on_this = set()
        names = chance.choices(["scanned.py", "caged.py"], [9, 1], k=50)
        with start(world, "check", "--json", *names) as process:
            lines = [process.stdout.readline() for _ in range(chance.randrange(3))]
            time.sleep(chance.random() * 0.015)
            process.kill()
            lines += process.stdout.readlines()
        on_this |= {json.loads(line)["id"] for line in lines if line.endswith(b"\n")}
        silent += not lines
        if turn % 5 == 4:
            assert world.run("verify").returncode == 0
            assert on_this <= recorded(world)
            printed |= on_this
    assert len(printed) > 35 and silent


def copy_alone(world):
    """Turns to a copy of the one file, as a backup has it."""
    world.db = world.write(world.db.parent / "copy/audit.db", world.db.read_bytes())
    world.env["CAGECHECK_DB"] = str(world.db)


def approve_and_revoke(world):
    id = world.check("print(1)\n")["id"]
    assert [world.run(act, "-y", id).returncode for act in ("approve", "reject")] == [0, 0]


def gate(world):
    return json.loads(world.run("gate", "--json", "-", stdin="print(1)\n").stdout)["state"]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_the_file_alone_holds_every_record_while_another_program_has_it_open(world, journal):
    world.run("log")
    # A process of its own, since reading the file here would drop this one's locks.
    with subprocess.Popen([PYTHON, "-c", HOLD_OPEN, world.db, journal], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, **world.as_user()) as other:
        assert other.stdout.readline().decode().strip() == journal
        approve_and_revoke(world)
        assert world.run("run", "true").returncode == 0
        copy_alone(world)
    assert gate(world) == "rejected" and len(recorded(world)) == 2


def test_it_needs_no_shared_memory_as_on_a_network_file_system(world):
    world.run("log")
    change(world, "PRAGMA journal_mode = WAL")
    world.folder(world.db.with_name("audit.db-shm"))
    approve_and_revoke(world)
    assert gate(world) == "rejected" and world.query("PRAGMA journal_mode") == [("delete",)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_the_middle_of_a_commit_leaves_the_file_alone_whole(world, ending):
    first = json.loads(world.run(*QUICK).stdout)["id"]
    done = world.run(*QUICK, through=traced(world, f"--inject=pwrite64:signal={ending}:when=2"))
    assert done.returncode == -ending, done.stderr
    copy_alone(world)
    assert first in recorded(world) and world.run("verify").returncode == 0


@pytest.mark.parametrize("command", [QUICK, ("run", "true")])
def test_the_file_is_synced_after_its_last_write(world, command):
    world.run("log")
    done = world.run(*command, through=traced(world, "-f", "--detach-on=execve", "-qqq"))
    calls = re.findall(r"(pwrite64|sync)\(", done.stderr)
    assert calls[-2:] == ["pwrite64", "sync"]


def test_a_journal_left_by_a_deleted_database_is_not_taken_up(world):
    world.run(*QUICK)
    world.run(*QUICK, through=traced(world, "--inject=pwrite64:signal=KILL"))
    assert world.db.with_name("audit.db-journal").stat().st_size
    world.db.unlink()
    receipt = json.loads(world.run(*QUICK).stdout)
    assert recorded(world) == {receipt["id"]}


def overwrite(world):
    world.db.write_bytes(b"not a database\n" * 400)


def cut_short(world):
    os.truncate(world.db, 6000)


def scramble(world):
    whole = world.db.read_bytes()
    world.db.write_bytes(whole[:4096] + b"\xaa" * (len(whole) - 4096))


def make_foreign(world):
    for path in world.db.parent.iterdir():
        path.unlink()
    world.write(world.db, "")
    change(world, "CREATE TABLE recipes (name)")


def make_newer(world):
    change(world, "PRAGMA user_version = 99")


@pytest.mark.parametrize("spoil, says", [
    (overwrite, "damaged"), (cut_short, "damaged"), (scramble, "damaged"),
    (make_foreign, "another program's"), (make_newer, "newer CageCheck")])
def test_a_database_that_cannot_be_trusted_is_refused_and_left_alone(world, spoil, says):
    world.run(*QUICK)
    spoil(world)
    before = world.db.read_bytes(), world.db.stat().st_ino
    assert_no_verdict(world.run(*QUICK), says)
    for command in (["log"], ["verify"], ["export"], ["gate", "-"], ["forget", "-y", "0"],
                    ["release", "0", "-o", "out.py"]):
        done = world.run(*command)
        assert done.returncode == 2 and says in done.stderr, command
    assert (world.db.read_bytes(), world.db.stat().st_ino) == before


@pytest.mark.parametrize("part", ["file", "folder"])
def test_a_read_only_database_can_be_read_but_gives_no_verdict(world, part):
    receipt = json.loads(world.run(*QUICK).stdout)
    path = world.db if part == "file" else world.db.parent
    path.chmod(0o500)
    assert_no_verdict(world.run(*QUICK), f"{path}: Permission denied")
    assert world.run("reject", receipt["id"], "--yes").returncode == 2
    assert world.run("forget", receipt["id"], "--yes").returncode == 2
    assert world.run("show", receipt["id"]).returncode == world.run("verify").returncode == 0
    path.chmod(0o700)
    assert recorded(world) == {receipt["id"]} and world.run(*QUICK).returncode == 1


@pytest.mark.parametrize("place, says", [
    ("/proc/none/audit.db", "cannot make"), ("/dev/null", "not a file"), (".", "not a file")])
def test_a_place_that_cannot_hold_a_database_gives_no_verdict(world, place, says):
    world.env["CAGECHECK_DB"] = place
    assert_no_verdict(world.run(*QUICK), says)


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_write_that_the_kernel_cuts_off_gives_no_verdict_and_loses_nothing(world, earlier):
    kept = {json.loads(world.run(*QUICK).stdout)["id"] for _ in range(earlier)}
    refused = 0
    for limit in range(0, 120_000, 6_000):
        done = world.run(*QUICK, through=["prlimit", f"--fsize={limit}"])
        if done.returncode == 1:
            kept.add(json.loads(done.stdout)["id"])
        else:
            assert_no_verdict(done, "disk is")
            refused += 1
    assert refused > 5 and len(kept) > earlier and recorded(world) == kept


def test_a_full_file_system_gives_no_verdict_until_there_is_room(world):
    disk = world.folder(world.root / "disk")
    # The mount belongs to this one shell, and goes when it does.
    script = """mount -t tmpfs -o size=512k none "$0" || exit 77
                "$@"; head -c 1000000 /dev/zero > "$0/filler"
                "$@"; echo "status $?" >&2; rm "$0/filler"
                "$@"; "$1" log --json"""
    world.env["CAGECHECK_DB"] = str(disk / "audit.db")
    done = world.run(*QUICK, through=["unshare", "-rm", "sh", "-c", script, disk])
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("this machine allows no private mount")
    first, refused, second, *listed = map(json.loads, done.stdout.splitlines())
    assert "the disk is full" in refused["error"] and "status 2" in done.stderr
    assert listed == [second, first]


def test_an_input_is_stored_once_however_many_checks_have_it(world):
    world.write("rows.csv", "".join(f"{n},{n * n}\n" for n in range(60_000)))
    flags = "--file", "rows.csv", "--stdin", "rows.csv"
    ids = [world.check(f"print({n}, len(open('rows.csv').read()))", *flags)["id"] for n in range(4)]
    size = (world.work / "rows.csv").stat().st_size
    assert size < world.db.stat().st_size < 1.3 * size
    for id in ids:
        assert world.run("replay", id).returncode == 0
        assert world.run("forget", id, "-y").returncode == world.run("verify").returncode == 0
    assert world.db.stat().st_size < size / 4
