"""Applied, a rehearsal leaves what a real run does. Undone, it leaves what was there."""

import json
import os
import sqlite3
import struct
import time
from contextlib import closing

import pytest

from engine.change.apply.desk import desk_on
from world import PYTHON

FILES = "mkdir -p d/e; for n in a b c d/f d/e/g; do echo text of $n > $n; done; ln -s a link"
GIT = ("git init -q; git config user.name a; git config user.email a@example.com;"
       "git add .; git commit -qm one")


@pytest.fixture
def desk(world):
    with desk_on(world, "home") as made:
        yield made


@pytest.fixture(params=["home", "elsewhere"])
def any_desk(world, request):
    with desk_on(world, request.param) as made:
        yield made


WORKS = {
    "cycles": ("", "mv a t; mv b a; mv c b; mv t c; mv d/e t; mv d t/d; mv t d"),
    "inside a renamed folder": (
        "",
        "mv d n; echo x >> n/f; rm n/e/g; mv a n/e; chmod 700 n/e; mkdir d; mv n/f d"),
    "types": (
        "mkfifo p",
        "rm -r a d link p; mkdir a; mkfifo a/p; echo x > d; ln -s b p;"
        "echo $'\\xe9' > $'\\xe9\\n'"),
    "hard links": (
        "ln a a2; ln b b2; ln d/f d/f2",
        "echo x >> a; rm b2 d/f d/f2; ln c c2; echo n > n; ln n d/n"),
    "a name that was never met": ("ln a d/e/twin", "echo x >> a; rm a"),
    "times": (
        "",
        "touch -h -d @1234.5 link d/e a; cp -a d copy; ln -s b new;"
        "touch -h -d @99 new; echo x >> d/f"),
    "closed folders": (
        "chmod 555 d d/e .",
        "chmod u+w d; mv d/e d/n; chmod 0 d/n; echo x > d/h; chmod 0 d/h d"),
}


@pytest.mark.parametrize("work", WORKS)
def test_apply_is_a_real_run_and_undo_its_opposite_again_and_again(any_desk, work):
    setup, line = WORKS[work]
    receipt, old, new = any_desk.prepare(f"{FILES}\n{setup}", line)
    for command, tree in [("apply", new), ("undo", old)] * 2:
        any_desk.expect(0, command, receipt)
        assert any_desk.tree() == tree
    assert any_desk.recorded() == ["applied", "undone"] * 2


def access_list(user):
    entries = [(1, 6, -1), (2, 4, user), (4, 4, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_a_file_written_in_place_keeps_its_access_list_and_attributes(any_desk):
    desk = any_desk
    desk.shell(FILES)
    for name in ("a", "b", "d/e"):
        os.setxattr(desk.path / name, "user.note", b"kept")
    os.setxattr(desk.path / "a", "system.posix_acl_access", access_list(1234))
    for name in (".", "d/e"):
        os.setxattr(desk.path / name, "system.posix_acl_default", access_list(4321))
    old = desk.tree()
    receipt = desk.rehearse("echo x >> a; echo y > b; echo z >> c; rm -r d/e; echo n > new")
    desk.expect(0, "apply", receipt)
    new = desk.tree()
    for name in ("./a", "./b", "./c"):
        assert new[name][5] == old[name][5]
    assert struct.pack("<i", 4321) in new["./new"][5]["system.posix_acl_access"]
    desk.expect(0, "undo", receipt)
    assert desk.tree() == old


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's files")
def test_what_is_another_users_is_moved_removed_and_brought_back(desk):
    desk.shell(f"{FILES}; chmod 664 b")
    os.chown(desk.path / "a", 0, 0)
    os.chown(desk.path / "d", 0, 0)
    os.chown(desk.path / "b", -1, 0)
    desk.shell("touch -d @99 .")
    old, receipt = desk.tree(), desk.rehearse("rm -f a; mv d n; echo x >> b")
    assert "has a group that you are not in" in desk.expect(0, "show", receipt, "--json").stdout
    desk.expect(0, "apply", receipt)
    assert desk.tree()["./b"][0] == "0o100644" and (desk.path / "n/f").exists()
    desk.expect(0, "undo", receipt)
    assert desk.tree() == old


def test_one_apply_spans_folders_on_two_file_systems(desk, world):
    with desk_on(world, "elsewhere") as other:
        desk.shell(FILES)
        other.shell(FILES)
        old = desk.tree(), other.tree()
        receipt = desk.rehearse(f"mv d {other.path}/from; mv {other.path}/a here",
                                "--in", other.path)
        desk.expect(0, "apply", receipt)
        assert (other.path / "from/e/g").read_text() == "text of d/e/g\n"
        assert (desk.path / "here").read_text() == "text of a\n"
        desk.expect(0, "undo", receipt)
        assert (desk.tree(), other.tree()) == old


def test_a_moved_file_is_never_read_or_copied(any_desk):
    any_desk.shell("truncate -s 2G big; echo x >> big; chmod 0 big")
    number = (any_desk.path / "big").stat().st_ino
    receipt = any_desk.rehearse("mkdir in; mv big in")
    for command, name in (("apply", "in/big"), ("undo", "big")):
        any_desk.expect(0, command, receipt)
        assert (any_desk.path / name).stat().st_ino == number


SAME_LOOK = "cp -p {0} ../was; echo {1} > {0}; touch -r ../was {0}"
LINE = "echo x >> a; rm b; mv c moved; echo n > d/new; rm -r d/e; chmod 600 d/f; ln -sf b link"


@pytest.mark.parametrize("since, reason", [
    ("echo mine >> a; chmod 600 b", "a has changed, b has changed"),
    (SAME_LOOK.format("b", "TEXT OF b"), "b has changed"),
    ("rm c; echo > d/e/h; ln -sf c link",
     "c is gone, d/e/h is new, in a folder that is to go, link has changed"),
    ("ln -s nowhere moved; echo mine > d/new", "d/new now exists, moved now exists"),
    ("mv d ../out; ln -s ../out d", "d is now a link"),
    ("mv a ../out; ln -s ../out a", "a is now a link"),
])
def test_apply_refuses_a_conflict_by_name(desk, since, reason):
    desk.shell(FILES)
    receipt = desk.rehearse(LINE)
    desk.shell(since)
    assert f"since the rehearsal, {reason}; rehearse it again" in desk.refuses("apply", receipt)


@pytest.mark.parametrize("since, reason", [
    ("echo mine >> a; echo mine > b", "a has changed, b now exists"),
    (SAME_LOOK.format("d/new", "N"), "d/new has changed"),
    ("rm d/f", "d/f is gone, f2 has changed"),
    ("mv d ../out; ln -s ../out d", "d is now a link"),
])
def test_undo_refuses_a_conflict_by_name(desk, since, reason):
    desk.shell(FILES)
    receipt = desk.rehearse(f"{LINE}; ln d/f f2")
    desk.expect(0, "apply", receipt)
    desk.shell(since)
    assert f"since the apply, {reason}" in desk.refuses("undo", receipt)


def test_other_edits_do_not_matter_nor_does_another_apply_that_was_undone(any_desk):
    desk = any_desk
    desk.shell(FILES)
    first, second = desk.rehearse(LINE), desk.rehearse("echo y >> a; rm -r d")
    desk.expect(0, "apply", second)
    desk.expect(0, "undo", second)
    desk.shell("echo mine > d/other; echo mine >> d/f")
    old = desk.tree()
    desk.expect(0, "apply", first)
    third = desk.rehearse("rm a moved; mv d n")
    for command, receipt in (("apply", third), ("undo", third), ("undo", first)):
        desk.expect(0, command, receipt)
    assert desk.tree() == old


def test_git_may_look_at_the_files_but_not_stage_or_tag(desk):
    desk.shell(f"{FILES}; {GIT}")
    receipt = desk.rehearse("echo x >> a; git commit -qam two")
    desk.shell("touch -d @99 b; git status >&2")
    desk.expect(0, "apply", receipt)
    desk.shell("echo mine >> b; git add b")
    assert ".git/index has changed" in desk.refuses("undo", receipt)
    desk.shell("git restore -SW b; git tag kept")
    assert "tags/kept was written, and may need a commit" in desk.refuses("undo", receipt)
    desk.shell("git tag -d kept; touch -d @77 b; git status >&2")
    desk.expect(0, "undo", receipt)
    desk.shell('test "$(git log --format=%s; git status -s)" = one')


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_database_in_use_is_left_alone(desk, mode):
    run = (f"{PYTHON} -c 'import sqlite3, sys; db = sqlite3.connect(\"s.db\");"
           "db.executescript(sys.argv[1]); db.close()'")
    desk.shell(f"{run} 'pragma journal_mode = {mode}; create table t (n)'")
    receipt = desk.rehearse(f"{run} 'insert into t values (1)'")
    for command in ("apply", "undo"):
        with closing(sqlite3.connect(desk.path / "s.db")) as db:
            db.execute("select * from t").fetchall()
            said = desk.expect(1, command, receipt).stderr
        assert "s.db is a database that another program has open" in said
        desk.shell("echo left by a crash > s.db-wal")
        assert "s.db-wal was written since" in desk.refuses(command, receipt)
        desk.shell("rm s.db-wal")
        desk.expect(0, command, receipt)


def test_a_file_is_not_replaced_under_a_writer(desk):
    desk.shell(FILES)
    receipt = desk.rehearse("echo x >> a; echo x >> b; mv c n")
    with open(desk.path / "b"), open(desk.path / "c", "a"):
        with open(desk.path / "a", "a"):
            assert desk.refuses("apply", receipt).endswith(
                "rehearsal, a is open in another program, whose next writes would be lost;"
                " rehearse it again\n")
        desk.expect(0, "apply", receipt)


@pytest.mark.parametrize("line, only, alone", [
    ("echo x >> a; rm b; echo y > d/n", ["a", "d"], "echo x >> a; echo y > d/n"),
    ("mkdir -p n/m; mv a n/m; mv b n", ["a"], "mkdir -p n/m; mv a n/m"),
    ("mv c n; mv b c; mv a b; rm link", ["a"], "mv c n; mv b c; mv a b"),
    ("mv d n; echo x >> n/f; rm n/e/g", ["n/f"], "mv d n; echo x >> n/f"),
    ("mv d/e/g g; rm -r d; echo x > d; rm a", ["d"], "mv d/e/g g; rm -r d; echo x > d"),
    ("echo n > n; ln n m; rm a", ["n"], "echo n > n; ln n m"),
])
def test_only_takes_along_what_a_chosen_change_needs(desk, line, only, alone):
    _, old, new = desk.prepare(FILES, alone)
    receipt = desk.rehearse(line)
    desk.expect(0, "apply", receipt, *(f"--only={name}" for name in only))
    assert desk.tree() == new
    assert "undo that first" in desk.refuses("apply", receipt)
    desk.expect(0, "undo", receipt)
    assert desk.tree() == old


def test_only_refuses_to_lose_more_than_the_whole_and_a_path_with_no_change(desk):
    desk.shell(FILES)
    receipt = desk.rehearse("cp a copy; rm a")
    assert "no change at or under 'b'" in desk.refuses("apply", receipt, "--only", "b")
    assert "a is removed, and no copy" in desk.refuses("apply", receipt, "--only", desk.path / "a")
    done = desk.expect(0, "apply", receipt, "--only", desk.path / "copy")
    assert "1 of the 2 changes" in done.stdout


@pytest.mark.parametrize("since", ["rm twin", "echo other > twin"])
def test_a_removal_is_refused_once_the_copy_that_made_it_harmless_is_gone(desk, since):
    desk.shell("echo some words > one; cp one twin")
    receipt = desk.rehearse("rm one")
    desk.shell(since)
    assert "one is removed, and no copy of it is left" in desk.refuses("apply", receipt)
    desk.shell("echo some words > third")
    desk.expect(0, "apply", receipt)


def test_a_secret_stays_one_in_the_way_back(desk):
    desk.shell("echo NOTE=canary > .env")
    receipt = desk.rehearse("rm .env")
    desk.expect(0, "apply", receipt)
    held, = (desk.stages / receipt / "held").iterdir()
    for args in (["run", "--hide-secrets", "--", "cat", held], ["try", "--json", held],
                 ["try", "--stdin", held, "-c", "cat"], ["diff", receipt]):
        assert "canary" not in desk.world.run(*args).stdout


def test_it_takes_an_approval_that_stands_but_undo_does_not(desk):
    desk.shell(FILES)
    done = desk.expect(0, "try", "--json", "--in", desk.path, "-c", "echo x >> a")
    receipt = json.loads(done.stdout)["id"]
    assert "cagecheck approve" in desk.refuses("apply", receipt)
    assert "it is not applied" in desk.refuses("undo", receipt)
    for command in ("approve --yes", "apply", "reject --yes", "undo"):
        desk.expect(0, *command.split(), receipt)
    assert "rejected" in desk.refuses("apply", receipt)


@pytest.mark.parametrize("tamper, reason", [
    ("echo y > store/*", "the staged bytes of n are not those that were reviewed"),
    ("echo >> manifest", "not those of the receipt"),
])
def test_only_the_reviewed_bytes_are_applied(desk, tamper, reason):
    receipt = desk.rehearse("echo x > n; echo y > dropped; rm dropped")
    desk.shell(tamper, desk.stages / receipt)
    assert reason in desk.refuses("apply", receipt)


def test_it_refuses_before_it_starts_if_the_way_back_cannot_be_kept(world):
    with desk_on(world, "elsewhere") as desk:
        desk.shell("head -c 2000000 /dev/urandom > big; echo a > a")
        receipt, old = desk.rehearse("rm a big"), desk.tree()
        done = world.run("apply", receipt, through=["prlimit", "--fsize=1000000"])
        assert done.returncode == 1 and "cannot keep a way back for" in done.stderr
        assert desk.tree() == old and not list((desk.stages / receipt / "held").iterdir())


def test_stages_expire_and_a_killed_run_is_swept(desk):
    desk.shell(FILES)
    fresh, waiting, applied = (desk.rehearse(f"rm {name}") for name in "abc")
    desk.expect(0, "apply", applied)
    week_ago = (time.time() - 7 * 86400 - 60,) * 2
    for receipt, command in ((waiting, "apply"), (applied, "undo")):
        os.utime(desk.stages / receipt / "manifest", week_ago)
        assert "expired" in desk.refuses(command, receipt)
    desk.shell("mkdir -p 0123456789abcdef/store", desk.stages)
    os.utime(desk.stages, week_ago)
    desk.expect(0, "rules")
    assert os.listdir(desk.stages) == [fresh]


def test_a_repository_does_not_lose_its_settings_unseen(world):
    for name in "HEAD", "config", "objects/info/packs":
        world.write(f".git/{name}", "ref: refs/heads/main\n")
    row, = world.rehearse("-c", "rm .git/config")["rehearsal"]["summary"]
    assert row["verb"] == "removed" and row["text"].startswith(".git/config")
