"""A decision is about what the person saw, whatever keys come and whatever other processes do."""

import fcntl
import os
import random
import re
import select
import struct
import subprocess
import termios
import threading
from contextlib import contextmanager

import pytest

from processes import PATIENCE, eventually, proc, wait_until_asleep
from tui.console import BURST_PAUSE
from tui.test_queue import decisions

UP, DOWN, F2, F3, F4 = "\x1b[A", "\x1b[B", "\x1bOQ", "\x1bOR", "\x1bOS"
F5, F6, F7, F8 = (f"\x1b[{number}~" for number in (15, 17, 18, 19))
ENTER, ESC, CTRL_F, CTRL_L, CTRL_Y = "\r", "\x1b", "\x06", "\x0c", "\x19"
CLEAR = b"\x1b[H\x1b[J"


class Wire:
    """The console on a bare terminal, which answers far sooner after a frame than tmux can."""

    def __init__(self, fd, far_end, pid):
        self.fd, self.far_end, self.pid = fd, far_end, pid

    def frame(self):
        drawn = b""
        while CLEAR not in drawn or b"Quit" not in drawn.rpartition(CLEAR)[2]:
            assert select.select([self.fd], [], [], PATIENCE)[0], drawn
            drawn += os.read(self.fd, 1 << 16)
        text = drawn.rpartition(CLEAR)[2].decode(errors="replace")
        return " ".join(re.sub(r"\x1b[\[(][\d;?]*[A-Za-z]|[\x0e\x0f]", " ", text).split())

    def burst(self, *keys):
        """Sends them at once, and gives the text of the whole frame that follows."""
        wait_until_asleep(self.pid, 0)
        os.write(self.fd, "".join([*keys, CTRL_L]).encode())
        return self.frame()

    def until(self, text):
        return eventually(lambda: text in (screen := self.burst()) and screen, self.burst)


@contextmanager
def opened(world, view):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 160, 0, 0))
    process = subprocess.Popen([world.binary], stdin=theirs, stdout=theirs, stderr=theirs,
                               **{**world.as_user(), "env": {**world.env, "TERM": "screen"}})
    try:
        wire = Wire(ours, theirs, process.pid)
        wire.frame()
        wire.burst(view)
        yield wire
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def check(world, word, held=True):
    """Its name is WORD.py, and only the source pane shows `code_of_WORD`."""
    source = ("import socket\n" if held else "") + f"print(1)\n# code_of_{word}\n"
    done = world.run("check", "--json", world.write(f"{word}.py", source).name)
    return re.search(r'"id": ?"(\w+)"', done.stdout)[1]


@pytest.mark.parametrize("view", [F3, F4])
@pytest.mark.parametrize("held, text", [(True, "pandas\r"), (True, "Array\r"), (False, "day\r"),
                                        (True, "Run\r"), (True, "r"), (True, CTRL_Y + ENTER)])
def test_typing_decides_nothing(world, view, held, text):
    check(world, "one", held)
    with opened(world, view) as wire:
        for key in text:
            wire.burst(key)
    assert decisions(world) == []


RAW_OUTPUT = ["\x1b7\x1b[0;24r\x1b8 apt output\rmore output\r", "\x1b7", "\x1b7x", f"{F7}text",
              f"{F7}\x1b[0m", "\x1b8\r", "\x1b6y"]


@pytest.mark.parametrize("view", [F3, F4])
def test_pasted_terminal_output_rejects_and_revokes_nothing(world, view):
    receipt = check(world, "one")
    if view == F4:
        world.run("approve", receipt, "-y", "--note", "fine")
    before = decisions(world)
    with opened(world, view) as wire:
        for text in RAW_OUTPUT:
            wire.burst(text)
            assert decisions(world) == before, text
            wire.burst(ESC, view)
        assert "Reject because" in wire.burst("\x1b7")
        wire.burst(ENTER)
    assert decisions(world)[-1][:2] == (receipt, "rejected")


@pytest.mark.parametrize("held, keys, pastes, answer", [
    (True, [F6], ["two\rlines\r", "\r\x1b[Dx", "\r\x1b[0m"], ENTER),
    (True, [F6], ["\x1b[200~a paste that holds markers\x1b[201~\r\x1b[200~\x1b[201~"], ENTER),
    (True, [F8, "G", ENTER], ["two\rlines\r", "\r\x1b[0m"], ENTER),
    (True, [F8], ["\r\x1b[0m"], ENTER),
    (False, [F6], ["y\x1b[0m", "\x1b[Hy\x1b[K"], "y")])
def test_a_paste_answers_no_question(world, held, keys, pastes, answer):
    check(world, "one", held)
    with opened(world, F4) as wire:
        for key in keys:
            wire.burst(key)
        for text in pastes:
            wire.burst(text)
            assert decisions(world) == [], text
        wire.burst(answer)
    assert len(decisions(world)) == 1


def test_a_key_counts_as_soon_as_its_receipt_or_question_is_drawn_and_no_sooner(world):
    passed, _, two, three = (check(world, word, word != "zero")
                             for word in ("zero", "one", "two", "three"))
    with opened(world, F2) as wire:
        assert "came before this receipt" in wire.burst(F3, F7)
        assert "came before this question" in wire.burst(F6, "fine", ENTER)
        wire.burst("read it")
        assert "came before this receipt" in wire.burst(ENTER, F6)
        assert "came before this question" in wire.burst(F8, ENTER)
        wire.burst(ESC)
        wire.burst(F7, F7)
        assert "came before this question" in wire.burst("*") + wire.burst(F7, "y")
        wire.burst(ESC, F4, "G")
        assert "Approve this code?" in wire.burst(F6, "y")
        assert decisions(world) == [(three, "approved", "read it"), (two, "rejected", None)]
        wire.burst("y")
    assert decisions(world)[2:] == [(passed, "approved", None)]


def test_the_selection_and_the_marks_stay_on_bytes_that_are_checked_again(world):
    for word in ("one", "two", "three"):
        check(world, word)
    with opened(world, F3) as wire:
        assert "code_of_two" in wire.burst(" ")
        marked, selected = check(world, "three"), check(world, "two")
        assert f"two.py , receipt {selected[:8]}" in wire.until(selected[:8]) + wire.burst(F6)
        check(world, "two")
        wire.burst("fine", ENTER)
        wire.burst(F7)
        wire.burst("y")
    assert decisions(world) == [(selected, "approved", "fine"), (marked, "rejected", None)]


@pytest.mark.parametrize("key, marks", [(F6, False), (F7, False), (F7, True)])
def test_a_key_meant_for_a_row_that_left_does_not_hit_the_next(world, key, marks):
    one, two = check(world, "one"), check(world, "two")
    with opened(world, F3) as wire:
        wire.burst(" " if marks else "")
        world.run("reject", two, "-y")
        assert "code_of_one" in wire.until("has left")
        assert "press the key again for one.py" in wire.burst(key)
        assert len(decisions(world)) == 1
        wire.burst(F7)
    assert decisions(world)[1] == (one, "rejected", None)


@pytest.mark.parametrize("view", [F2, F3, F4])
@pytest.mark.parametrize("key, other", [(F6, "reject"), (F8, "approve")])
def test_an_answer_does_not_override_a_decision_made_while_it_was_asked(world, view, key, other):
    receipt = check(world, "one")
    with opened(world, F3) as wire:
        if view == F2:
            wire.burst(F5)
            wire.until("Findings")
        wire.burst(view)
        wire.burst(key)
        world.run(other, receipt, "-y", "--note", "theirs")
        wire.burst("k")
        assert "meanwhile it was" in wire.burst(ENTER)
        wire.burst(ENTER)
    assert [note for _, _, note in decisions(world)] == ["theirs"]


def test_a_key_that_came_while_the_terminal_held_a_frame_up_is_early(world):
    check(world, "one", held=False)
    with opened(world, F4) as wire:
        # The frame to hold up is the question's, and not the end of the one before.
        wait_until_asleep(wire.pid, BURST_PAUSE)
        termios.tcflow(wire.far_end, termios.TCOOFF)
        os.write(wire.fd, F6.encode())
        eventually(lambda: writes(wire.pid), lambda: "it never came to draw")
        os.write(wire.fd, b"y")
        eventually(lambda: select.select([wire.far_end], [], [], 0)[0], lambda: "no key came")
        termios.tcflow(wire.far_end, termios.TCOON)
        wire.until("came before this question")
    assert decisions(world) == []


def writes(pid):
    """Whether it sleeps in a call on standard output."""
    return proc(pid, "syscall").split()[1:2] == ["0x1"]


def test_code_that_a_zoomed_list_never_showed_is_not_approved(world):
    check(world, "one")
    check(world, "two")
    with opened(world, F3) as wire:
        assert "Approve (not shown)" in wire.burst(CTRL_F, DOWN)
        assert "has not been on the screen" in wire.burst(F6)
        wire.burst(ESC)
        assert "Note:" in wire.burst(F6)


def meddle(world, seed, stop):
    """It never approves, so every approval is the console's."""
    dice, known = random.Random(seed), []
    while not stop.wait(0.05):
        if known and dice.random() < 0.2:
            world.run("reject", dice.choice(known[-4:]), "-y")
        else:
            number = len(known) // 2 + dice.randrange(4)
            known.append(check(world, f"n{seed}x{number}x", held=number % 4))


KEYS = [*[F6] * 8, *[F3, F4, DOWN, f"{F6}y", f"{F6}y{ENTER}"] * 3, F2, F5, F7, F8, UP, ESC, ENTER,
        CTRL_Y, *"\t *aAry", "pandas"]
QUESTION = re.compile(r"Approve (?:with a note|this code\?).*?receipt (\w{8})")


def approvals_between(world, after, last):
    """Those made in the console: the receipt's id, its last word, and the previous decision."""
    return [(id, "".join(source.decode().split()[-1:]), previous)
            for id, source, previous in world.query(
                "SELECT r.id, source, (SELECT ifnull(max(position), 0) FROM chain WHERE"
                " kind = 'decision' AND sha256 = d.sha256 AND position < d.position)"
                " FROM chain d JOIN chain r ON r.position = d.subject"
                " JOIN texts t ON t.position = r.position"
                " WHERE d.state = 'approved' AND d.position > ? AND d.position <= ?", after, last)]


def test_random_keys_approve_nothing_that_was_not_on_the_screen(world):
    seed = int(os.environ.get("CAGECHECK_SEED", "1"))
    dice, stop = random.Random(seed), threading.Event()
    others = [threading.Thread(target=meddle, args=(world, seed + n, stop)) for n in (1, 2)]
    check(world, "first")
    frames, approvals, head, asked_at = [], 0, 0, 0
    with opened(world, F3) as wire:
        for other in others:
            other.start()
        try:
            frames.append(wire.burst())
            while approvals < 8 or len(frames) < 100:
                assert len(frames) < 2000, "too few approvals to tell"
                asked = QUESTION.search(frames[-1])
                asked_at = (asked_at or head) if asked else 0
                burst = dice.choices(KEYS, k=dice.choice([1, 1, 2, 4]))
                if asked and dice.random() < 0.2:
                    world.run("reject", asked[1], "-y")
                if asked and dice.random() < 0.7:
                    noted = "Note:" in frames[-1] and wire.burst("y")
                    burst[0] = ENTER if noted else "y"
                frames.append(wire.burst(*burst))
                last, (head,) = head, world.query("SELECT max(position) FROM chain")[0]
                for id, last_word, previous in approvals_between(world, last, head):
                    assert asked and id.startswith(asked[1]) and previous <= asked_at, burst
                    assert any(last_word in frame for frame in frames[:-1])
                    approvals += 1
        finally:
            stop.set()
            for other in others:
                other.join()
