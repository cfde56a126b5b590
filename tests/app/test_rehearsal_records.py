"""What the record knows of rehearsals, and how far a decision on one reaches."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from db.test_formats import put_in_place

WRITES = "open('made.txt', 'w').write('quince marmalade')\n"


@pytest.fixture(autouse=True)
def folder(world):
    world.write("old.txt", "the only copy\n")
    world.write("job.py", WRITES)


def rehearse(world, *words):
    return json.loads(world.run("try", "--json", *(words or ["job.py"])).stdout)["id"]


def lines(world, *words):
    return [json.loads(line) for line in world.run(*words).stdout.splitlines()]


def shown(world, receipt):
    return lines(world, "show", "--json", receipt)[0]


def queue(world):
    return [row["id"] for row in lines(world, "log", "--json", "--queue")]


def status(world, *words):
    return world.run(*words).returncode


def approve(world, receipt):
    assert status(world, "approve", receipt, "--yes", "--note", "meant") == 0


def stages(world):
    return {path.parent.name for path in world.db.parent.glob("rehearsals/*/manifest")}


def test_approving_a_rehearsal_approves_neither_its_code_nor_its_twin(world):
    check, one, twin = world.check(WRITES)["id"], rehearse(world), rehearse(world)
    approve(world, one)
    assert shown(world, one)["apply"] == {"approved": True, "reason": None, "last": None,
                                          "stale": False}
    assert [shown(world, other)["decision"] for other in (check, twin)] == [None, None]
    assert queue(world) == [twin]
    assert status(world, "apply", twin) == status(world, "gate", "job.py") == 1
    for receipt in one, check:
        assert status(world, "release", receipt, "-o", "out.py") == 1
    assert world.check(WRITES)["earlier_decision"] is None


def test_what_is_decided_of_the_code_does_not_reach_a_rehearsal(world):
    before = rehearse(world)
    check = world.check(WRITES)["id"]
    approve(world, check)
    after = rehearse(world)
    assert queue(world) == [after, before]
    assert [status(world, "apply", receipt) for receipt in (before, after, check)] == [1, 1, 1]
    assert status(world, "reject", before, "--yes") == status(world, "gate", "job.py") == 0
    approve(world, after)
    assert status(world, "reject", check, "--yes") == status(world, "apply", after) == 0


def test_a_block_stays_with_its_own_receipt(world):
    code = world.write("wipe.py", "import os, subprocess\nsubprocess.run('true')\n" + WRITES)
    receipt = rehearse(world, code)
    assert lines(world, "check", "--json", code)[0]["verdict"] == "BLOCKED"
    assert queue(world) == [receipt]
    approve(world, receipt)
    blocked = rehearse(world, "-c", f"touch a; echo >{world.outside}/b")
    assert shown(world, blocked)["verdict"] == "BLOCKED" and queue(world) == []
    assert status(world, "approve", blocked, "--yes", "--note", "meant") == 1


def test_a_hold_takes_a_note_and_a_policy_that_blocks_it_suspends_the_approval(world):
    receipt = rehearse(world, "-c", "rm old.txt")
    assert status(world, "approve", receipt, "--yes") == 1
    approve(world, receipt)
    world.write(world.policy, "[rules]\ndata_loss = block\n")
    refused = world.run("apply", receipt)
    assert refused.returncode == 1 and "the policy now blocks" in refused.stderr
    assert "lapsed" in world.run("log").stdout
    world.policy.unlink()
    assert "approved" in world.run("log").stdout
    assert status(world, "apply", receipt) == 0


def test_only_changes_wait_and_only_until_they_expire(world):
    rehearse(world, "-c", "false")
    receipt = rehearse(world)
    assert queue(world) == [receipt]
    with closing(sqlite3.connect(world.db)) as db, db:
        [(days,)] = db.execute("SELECT round(julianday(substr(tag, 9)) - julianday())"
                               " FROM tags WHERE tag LIKE 'expires:%'")
        db.execute("UPDATE tags SET tag = 'expires:2020' WHERE tag LIKE 'expires:%'")
    os.utime(world.db.parent / "rehearsals" / receipt / "manifest", (0, 0))
    assert days == 7 and queue(world) == []
    assert "expired" in world.run("approve", receipt, "--yes").stderr
    assert [rehearse(world)] == queue(world)


def test_an_apply_and_an_undo_extend_a_chain_of_the_first_format(world):
    head = put_in_place(world, "1")[-1]
    receipt = rehearse(world, "-c", "touch one two")
    approve(world, receipt)
    only = [str(world.work / "two")]
    assert status(world, "apply", receipt, "--only", *only) == 0
    assert shown(world, receipt)["apply"]["last"]["only"] == only
    assert f"only {only[0]}" in world.run("show", receipt).stdout.replace("\n" + " " * 10, " ")
    assert status(world, "undo", receipt) == status(world, "verify", "--head", head["hash"]) == 0
    made, _, applied, undone = lines(world, "export", "--after", str(head["position"]))
    assert [(row["kind"], row["state"], row["receipt"], row["sha256"], row["only"])
            for row in (applied, undone)] == [("apply", "applied", receipt, made["sha256"], only),
                                              ("apply", "undone", receipt, made["sha256"], [])]
    listed = lines(world, "log", "--json", "--decisions", "--sha256", made["sha256"])
    assert [row.get("state") for row in listed] == ["undone", "applied", "approved", None]
    with closing(sqlite3.connect(world.db)) as db, db:
        db.execute("DROP TRIGGER notes_no_update")
        db.execute("UPDATE notes SET note = '[]' WHERE position = ?", [applied["position"]])
    assert status(world, "verify") == 1


def test_forget_erases_the_stages_and_the_way_back(world):
    code = world.write("job.py", WRITES + "open('old.txt', 'w')\n")
    waiting, applied = rehearse(world, code), rehearse(world, code)
    copier, other = rehearse(world, "-c", "cp job.py copy.py"), rehearse(world, "-c", "touch a")
    approve(world, applied)
    assert status(world, "apply", applied, "--only", "old.txt") == 0
    assert "way back of 3 rehearsals" in world.run("forget", waiting, "--yes").stdout
    assert stages(world) == {other} and queue(world) == [other]
    kept = b"".join(path.read_bytes() for path in world.db.parent.rglob("*") if path.is_file())
    assert not [word for word in (b"quince", b"only copy", b"old.txt") if word in kept]
    assert shown(world, applied)["erased"] and shown(world, copier)["trimmed"]
    assert status(world, "undo", applied) == status(world, "gate", code) == 1
    assert status(world, "verify") == 0


def test_doctor_tries_a_rehearsal_and_counts_what_is_staged(world):
    def examined(*through):
        done = world.run("doctor", "--json", "--python", "absent", through=through)
        return json.loads(done.stdout)["rehearsals"]
    rehearse(world, "-c", "seq 99999 >numbers")
    found = examined()
    assert found["work"] and found["staged"] == 1 and 588_888 < found["staged_bytes"] < 700_000
    # A process has only one tracer.
    found = examined("strace", "-fo", "/dev/null", "-e", "trace=none",
                     "-E", "ASAN_OPTIONS=detect_leaks=0")
    assert not found["work"] and "trac" in found["fault"]


def test_a_replay_is_the_same_whenever_it_touches_a_file(world):
    clock = world.write("clock", "")
    os.utime(clock, (1e9, 1e9))
    receipt = rehearse(world, "-c", "touch -r clock old.txt")
    os.utime(clock, (2e9, 2e9))
    assert world.run("replay", receipt).stdout.startswith("SAME")


def test_a_replay_rehearses_on_the_folder_as_it_is_now(world):
    world.write(world.outside / "words.py", "NAME = 'old.txt'\n")
    code = world.write(world.outside / "shout.py", "import sys, words\n"
                       "open(sys.argv[1], 'w').write(open(words.NAME).read().upper())\n")
    receipt = rehearse(world, code, "--", "loud.txt")
    assert world.run("replay", receipt).stdout.startswith("SAME")
    assert stages(world) == {receipt} and queue(world) == [receipt]
    approve(world, receipt)
    world.write("old.txt", "any other one\n")
    done = world.run("replay", receipt)
    assert done.returncode == 1 and "other changes" in " ".join(done.stdout.split())
    [again] = queue(world)
    assert stages(world) == {receipt, again} and status(world, "apply", again) == 1
