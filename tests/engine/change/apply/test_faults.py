"""Whatever stops an apply, an undo or a recovery, the next command leaves the folder wholly old or
wholly new. For time's sake, some pairs of a file system and a fault take only every few steps,
unless $CAGECHECK_TEST_EVERY_STEP is set."""

import itertools
import os
import subprocess

import pytest

from engine.change.apply.desk import desk_on

SETUP = "mkdir kept gone; echo 1 > kept/a; ln -s d gone/b; echo 3 > c; echo 4 > d; chmod 555 kept"
WORK = "echo more >> kept/a; mv kept moved; rm -r gone; mv c gone; chmod 600 d"
NEVER = 10**9
STRIDE = 1 if os.environ.get("CAGECHECK_TEST_EVERY_STEP") else 17


class Crossings:
    """A rehearsal that is applied and undone again and again."""

    def __init__(self, desk):
        self.desk = desk
        self.id, old, new = desk.prepare(SETUP, WORK)
        self.trees, self.next = {"undo": old, "apply": new}, "apply"

    def recover(self):
        """Returns whether the crossing came about."""
        unfinished = self.desk.stages / "unfinished"
        if unfinished.exists():
            self.desk.spoil("fail", NEVER, "rules")
        assert not unfinished.exists()
        other, tree = {"apply": "undo", "undo": "apply"}[self.next], self.desk.tree()
        crossed = tree == self.trees[self.next]
        assert crossed or tree == self.trees[other]
        self.next = other if crossed else self.next
        assert (self.desk.recorded()[-1:] == ["applied"]) == (self.next == "undo")
        return crossed

    def go_before(self, command):
        if self.next != command:
            assert self.desk.spoil("fail", NEVER, self.next, self.id).returncode == 0
            assert self.recover()


@pytest.fixture(params=["home", "elsewhere"])
def crossings(world, request):
    with desk_on(world, request.param) as desk:
        yield Crossings(desk)


@pytest.mark.parametrize("crossings, mode, stride", [
    ("home", "kill", 1), ("home", "fail", 1), ("home", "dead", STRIDE),
    ("elsewhere", "kill", STRIDE), ("elsewhere", "fail", STRIDE), ("elsewhere", "dead", STRIDE),
], indirect=["crossings"])
def test_each_step_of_an_apply_and_an_undo_may_be_spoiled(crossings, mode, stride):
    desk, steps, outcomes = crossings.desk, {"apply": 0, "undo": 0}, set()
    while steps:
        crossings.go_before(crossings.next if crossings.next in steps else next(iter(steps)))
        command = crossings.next
        steps[command] += stride
        done = desk.spoil(mode, steps[command], command, crossings.id)
        left = desk.tree()
        crossed = crossings.recover()
        outcomes.add((command, crossed))
        if done.returncode in (0, 1):
            assert (crossed, desk.tree()) == (done.returncode == 0, left), done.stderr
        if len(done.calls) < steps[command]:
            assert crossed and steps.pop(command) > 20
    assert len(outcomes) == 4


@pytest.mark.parametrize("crossings, command, mode, stride", [
    ("home", "apply", "kill", 1), ("home", "undo", "fail", STRIDE),
    ("elsewhere", "apply", "fail", STRIDE), ("elsewhere", "undo", "kill", STRIDE),
], indirect=["crossings"])
def test_each_step_of_a_recovery_may_be_spoiled(crossings, command, mode, stride):
    desk = crossings.desk
    crossings.go_before(command)
    calls = desk.spoil("fail", NEVER, command, crossings.id).calls
    assert crossings.recover()
    moves = [at for at, call in enumerate(calls, 1) if call == "renameat2"]
    for cut in (moves[1], moves[-2]):
        for step in itertools.count(1, stride):
            crossings.go_before(command)
            desk.spoil("kill", cut, command, crossings.id)
            done = desk.spoil(mode, step, "rules")
            crossings.recover()
            if len(done.calls) < step:
                assert ("was rolled back" if cut == moves[1] else "is now finished") in done.stderr
                break


def kill_before_the_last_move(desk, receipt):
    calls = desk.spoil("fail", NEVER, "apply", receipt).calls
    desk.expect(0, "undo", receipt)
    desk.spoil("kill", len(calls) - calls[::-1].index("renameat2"), "apply", receipt)


def test_recovery_rolls_back_rather_than_replace_what_was_made_since(crossings):
    desk = crossings.desk
    receipt = desk.rehearse("rm d; echo new > y; echo new > z")
    kill_before_the_last_move(desk, receipt)
    desk.shell("echo mine > z")
    assert "was rolled back" in desk.expect(0, "rules").stderr
    left = {path.name: path.read_text() for path in desk.path.glob("[.dyz]*")}
    assert left == {"d": "4\n", "z": "mine\n"}


def test_recovery_that_can_go_neither_way_loses_nothing_and_goes_on_later(crossings):
    desk = crossings.desk
    receipt = desk.rehearse("rm d; echo new > y; echo new > z")
    kill_before_the_last_move(desk, receipt)
    desk.shell("echo mine > z; echo mine too >> y")
    assert "is unfinished" in desk.expect(0, "rules").stderr
    assert desk.world.run("forget", receipt, "--yes").returncode != 0
    assert desk.world.run("apply", receipt).returncode == 2
    desk.shell("mv z mine")
    assert "is now finished" in desk.expect(0, "rules").stderr
    assert [(desk.path / name).read_text() for name in ("y", "z")] == ["new\nmine too\n", "new\n"]


def test_recovery_waits_for_a_folder_that_is_away(crossings):
    desk = crossings.desk
    kill_before_the_last_move(desk, crossings.id)
    desk.shell("mv desk away", desk.top)
    assert "is unfinished" in desk.expect(0, "rules").stderr
    desk.shell("mv away desk", desk.top)
    crossings.recover()


def test_a_signal_never_leaves_it_half_done(crossings):
    for step, crosses in ((2, False), (40, True)):
        assert crossings.desk.spoil("term", step, "apply", crossings.id).returncode == 143
        assert not (crossings.desk.stages / "unfinished").exists()
        assert crossings.recover() == crosses


def test_a_second_apply_waits_and_other_commands_leave_the_first_alone(crossings):
    desk, world = crossings.desk, crossings.desk.world
    rival = desk.rehearse("echo other > c")
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE,
               **world.as_user()}
    apply = [world.binary, "apply"]
    with subprocess.Popen([desk.faulty, "stop", "30", *apply, crossings.id], **options) as first:
        calls = (line for line in first.stderr if line.startswith(b"@"))
        assert len(list(itertools.islice(calls, 30))) == 30
        assert desk.expect(0, "rules").stderr == ""
        others = [subprocess.Popen([*apply, each], **options) for each in (crossings.id, rival)]
        first.communicate(b"\n")
    said = [other.communicate()[1] for other in others]
    assert [each.returncode for each in (first, *others)] == [0, 1, 1]
    assert b"applied already" in said[0] and b"/c is gone" in said[1]
    assert crossings.recover() and desk.recorded() == ["applied"]


@pytest.mark.parametrize("count", [2, 200])
def test_moves_are_synced_before_the_journal_relies_on_them_and_syncs_are_few(world, count):
    with desk_on(world, "home") as desk:
        desk.shell(f"for n in $(seq {count}); do echo $n > $n; done")
        receipt = desk.rehearse("for n in *; do echo more >> $n; done")
        done = desk.spoil("fail", NEVER, "apply", receipt)
    assert done.stderr.count("sync") < 40
    kinds = ["sync" if "sync" in call else call for call in done.calls
             if "sync" in call or call in ("renameat2", "pwrite64")]
    order = " ".join(kind for kind, _ in itertools.groupby(kinds))
    assert "pwrite64 sync renameat2 sync pwrite64 sync renameat2 sync pwrite64" in order
