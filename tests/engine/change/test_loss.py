"""The judgement of a set of changes: lost data, what acts later, and secrets under new names."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from world import World, found

PARTS = re.split(r"^=== (\w+)\n", Path(__file__).with_name("twins.txt").read_text(), flags=re.M)
TEXTS = dict(zip(PARTS[1::2], PARTS[2::2]))
PAIR = re.compile(r"^ok: (.*?)\nno: (.*?)\n    (\w+_\w+|subprocess) (\S+) ?(.*?)$", re.M | re.S)


def prepare(world, script):
    subprocess.run(["bash", "-ec", script], check=True, **world.as_user())


def rehearse(world, script):
    script = script.replace("\n ", "\n")
    if script.startswith("py "):
        words = [world.write(world.outside / "task.py", script[3:] + "\n")]
    else:
        words = ["-c", script]
    done = world.run("try", "--json", *words)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def held(receipt):
    return [(f["rule"], f["target"] or "", f["message"]) for f in receipt["findings"]
            if f["action"] != "note"]


@pytest.mark.parametrize("folder", TEXTS)
def test_a_harmful_script_is_told_from_its_twin(folder):
    pairs = PAIR.findall(TEXTS[folder])
    assert len(pairs) == TEXTS[folder].count("\nok: ")
    wrong = []
    with World() as world:
        prepare(world, TEXTS[folder].partition("\nok: ")[0])
        for harmless, harmful, rule, target, words in pairs:
            if findings := held(rehearse(world, harmless)):
                wrong.append((harmless, findings))
            findings = held(rehearse(world, harmful))
            if not any(each[0] == rule and each[1].endswith(target) and words in each[2]
                       for each in findings):
                wrong.append((harmful, findings))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("script, verdict", [
    ("cp -r src backup", "HELD"), ("git switch -q other", "HELD"),
    ("git checkout -q other -- b.py", "HELD"),
    ("mkdir -p v/lib/python3; : > v/pyvenv.cfg; sed s/ls/id/ src/* > v/lib/python3/a.py", "HELD"),
    ("git switch -q other; sed -i s/date/id/ b.py; git commit -qam new", "BLOCKED"),
    ("cp notes.txt new.py", "BLOCKED")])
def test_python_that_was_there_already_is_held_and_not_blocked(world, script, verdict):
    prepare(world, """mkdir src; echo 'import os; os.system("ls")' > src/a.py
        git init -qb main; git config user.name a; git config user.email a@example.com
        git add .; git commit -qm a; git switch -qc other; sed s/ls/date/ src/a.py > b.py
        git add .; git commit -qm b; git switch -q main; sed s/ls/who/ src/a.py > notes.txt""")
    assert rehearse(world, script)["verdict"] == verdict


def test_a_finding_has_the_line_that_loses_it(world):
    path = world.write("notes.txt", "all of my notes\n")
    receipt = rehearse(world, "py print(1)\n open('notes.txt', 'w').write('gone')")
    assert found(receipt) == [("data_loss", 2, str(path))]


def test_nothing_that_a_repository_names_is_run(world):
    world.write("spy", f"#!/bin/sh\ntouch {world.tmp}/ran\n").chmod(0o755)
    prepare(world, "git init -q; echo one two > a.txt; git add a.txt\n"
                   "git -c user.name=a -c user.email=a@b commit -qm a; echo three >> a.txt\n"
                   "echo '* filter=spy diff=spy' > .git/info/attributes\n"
                   "for key in core.fsmonitor filter.spy.clean diff.spy.textconv core.pager; do\n"
                   "git config $key $PWD/spy; done")
    receipt = rehearse(world, "echo one two > a.txt; cp .git/refs/heads/* .git/refs/tags/t")
    assert [message for _, _, message in held(receipt)] == ["It loses 1 of its 1 uncommitted word."]
    assert not (world.tmp / "ran").exists()


def test_a_database_that_another_program_has_locked_is_read_and_left_alone(world):
    path = world.write("s.db", "")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("create table t (a); insert into t values (1), (2); begin exclusive")
        receipt = rehearse(world, "echo text > s.db")
    assert held(receipt) == [("data_loss", str(path), "It loses the table t, with 2 rows.")]
    assert [each.name for each in world.work.iterdir()] == ["s.db"]


def test_a_sample_of_lost_rows_has_no_password(world):
    world.write("u.csv", "name,password\nann,Zq81kfLw02mx\nbob,Hy72nbVc55aa\n")
    receipt = str(rehearse(world, "sed -i 2d u.csv"))
    assert "lost: ann, MASKED_SECRET" in receipt and "Zq81kfLw02mx" not in receipt


def test_a_large_text_is_judged_by_a_sample_of_its_words(world):
    prepare(world, "seq -f '%.0f ........................' 1000000 1599999 > n.txt")
    [(_, _, message)] = held(rehearse(world, "sed -i 1~3d n.txt"))
    lost, of = map(int, re.fullmatch(r"It loses about (\d+) of its (\d+) words.", message).groups())
    assert (lost, of) == pytest.approx((200000, 600000), rel=0.03)


def test_a_part_that_would_lose_more_than_the_whole_is_not_applied(world):
    kept = world.write("a.txt", "the only copy\n")
    world.write("b.txt", "lost either way\n")
    receipt = rehearse(world, "cp a.txt c.txt; rm a.txt b.txt")["id"]
    assert world.run("approve", receipt, "--yes", "--note", "meant").returncode == 0
    refused = world.run("apply", receipt, "--only", "a.txt")
    assert refused.returncode == 1 and "a.txt is removed" in refused.stderr and kept.exists()
    assert world.run("apply", receipt, "--only", "b.txt").returncode == 0


@pytest.mark.parametrize("source, message", [
    ("rows = open('in.csv').readlines()\nopen('in.csv', 'w').writelines(rows[:2])",
     "It loses 2 of 3 rows."),
    ("import os\nopen('n', 'w').write('a\\n1\\n3\\n5\\n2 4 6 b'); os.replace('n', 'in.csv')",
     "It loses the column b, with 3 distinct values."),
    ("rows = open('in.csv').readlines()\nopen('in.csv', 'w').writelines(rows[:1] + rows[:0:-1])",
     None),
    ("import shutil\nshutil.copy('in.csv', 'in.bak'); open('in.csv', 'w')", None),
    ("rows = open('in.csv').readlines()\nopen('out.csv', 'w').writelines(rows[:2])", None),
])
def test_a_check_is_held_for_what_it_does_to_an_input(world, source, message):
    world.write("in.csv", "a,b\n1,2\n3,4\n5,6\n")
    receipt = world.check(source, "--file", "in.csv")
    assert held(receipt) == ([("data_loss", "in.csv", message)] if message else [])
    assert found(receipt) == ([("data_loss", 2, "in.csv")] if message else [])


@pytest.mark.parametrize("sql, rules", [("delete from t", ["data_loss"]),
                                        ("insert into t values (3)", [])])
def test_a_check_is_held_for_rows_that_it_deletes_only_in_the_wal(world, sql, rules):
    with closing(sqlite3.connect(world.write("s.db", ""))) as db:
        db.executescript("pragma journal_mode = wal; create table t (a); insert into t values (1)")
    source = (f"import os, sqlite3\ndb = sqlite3.connect('s.db')\ndb.executescript({sql!r})\n"
              "os._exit(0)\n")
    assert [rule for rule, _, _ in found(world.check(source, "--file", "s.db"))] == rules
