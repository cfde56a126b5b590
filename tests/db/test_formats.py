"""Every format that was ever released opens whole. The files in formats/ never change."""

import json
import subprocess
from pathlib import Path

import pytest

from db.test_database import copy_alone

FORMATS = Path(__file__).parent / "formats"


def holds(newer, older):
    """Whether it says all that the older form did. Fields may be added."""
    if isinstance(older, dict):
        return all(key in newer and holds(newer[key], value) for key, value in older.items())
    if isinstance(older, list):
        return len(newer) == len(older) and all(map(holds, newer, older))
    return newer == older


def put_in_place(world, name):
    """Gives what its own release exported. `1-log` is `1` with more records in its WAL."""
    world.write(world.db, (FORMATS / f"{name.partition('-')[0]}.db").read_bytes())
    if (FORMATS / f"{name}.wal").exists():
        world.write(f"{world.db}-wal", (FORMATS / f"{name}.wal").read_bytes())
    return [json.loads(line) for line in (FORMATS / f"{name}.jsonl").read_text().splitlines()]


@pytest.fixture(params=sorted(path.stem for path in FORMATS.glob("*.jsonl")))
def exported(request, world):
    return put_in_place(world, request.param)


def test_the_present_format_has_a_fixture(world):
    world.run("log")
    assert (FORMATS / f"{world.query('PRAGMA user_version')[0][0]}.db").exists()


def assert_reads_as(world, exported):
    assert world.run("verify", "--head", exported[-1]["hash"]).returncode == 0
    now = [json.loads(line) for line in world.run("export").stdout.splitlines()]
    assert len(now) == len(exported)
    for newer, older in zip(now, exported):
        for wording in ("condition", "reason"):
            older.get("release", {}).pop(wording, None)
        assert holds(newer, older), older["position"]


def test_every_record_reads_as_it_did_and_is_then_in_the_one_file(world, exported):
    assert_reads_as(world, exported)
    assert {path.name for path in world.db.parent.iterdir()} <= {"audit.db", "audit.db-journal"}
    copy_alone(world)
    assert_reads_as(world, exported)


def test_a_read_only_file_reads_as_it_did_and_is_left_alone(world, exported):
    before = world.db.read_bytes()
    world.db.chmod(0o400)
    assert_reads_as(world, exported)
    assert world.run("check", "--preset", "ssh-key").returncode == 2
    assert world.db.read_bytes() == before


def test_many_processes_meet_an_old_format_at_once(world):
    exported = put_in_place(world, "1-log")
    checks = [subprocess.Popen([world.binary, "check", "--preset", "ssh-key"],
                               stdout=subprocess.DEVNULL, **world.as_user()) for _ in range(16)]
    assert [check.wait() for check in checks] == [1] * 16
    result = json.loads(world.run("verify", "--json", "--head", exported[-1]["hash"]).stdout)
    assert (result["whole"], result["records"]) == (True, len(exported) + 16)
    assert world.query("SELECT count(*) FROM inputs WHERE content = ?", b"a,b\n1,2\n") == [(1,)]


def test_it_can_be_searched_replayed_released_and_added_to(world, exported):
    ids = {line["name"]: line["id"] for line in exported if line["kind"] == "receipt"}
    for flags, name in ((["--search", "ünïcode"], "sales.py"), (["--queue"], "network-import")):
        assert json.loads(world.run("log", "--json", *flags).stdout)["id"] == ids[name]
    for name in ("sales.py", "ssh-key"):
        assert world.run("replay", ids[name]).returncode == 0
    assert world.run("release", ids["sales.py"], "-o", "out.py").returncode == 0
    assert world.run("gate", "out.py").returncode == 0
    assert world.run("approve", ids["ssh-key"], "-y").returncode == 1
    assert world.run("forget", ids["sales.py"], "-y").returncode == 0
    world.check("print(1)\n")
    assert world.run("verify", "--head", exported[-1]["hash"]).returncode == 0
