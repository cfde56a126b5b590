import sqlite3
from contextlib import closing

import pytest

PASSED, HELD = "print('apple pie')\n", "import socket\nprint('banana')\n"
BLOCKED = "import os\nos.system('cherry')\n"


@pytest.fixture
def history(console, world):
    for source in (PASSED, HELD, BLOCKED):
        world.check(source)
    console.press("F4", "1 of 3")
    return console


def choose(console, field, *shown, down=1):
    console.press("F", "▸ verdict")
    fields = ["verdict", "decision", "rule", "target", "agent", "repo", "since", "until"]
    console.keys(*["Down"] * fields.index(field), "Enter")
    console.wait("▸ any")
    console.keys(*["Down"] * down, "Enter")
    return console.wait(*shown, without=["▸ any"])


def test_a_search_narrows_as_it_is_typed_and_letters_are_not_commands(history, world):
    history.press("/", "Esc Clear")
    for letter, typed in zip("ban", ("/b", "/ba", "/ban")):
        history.press(letter, typed)
    history.wait("1 of 1", "banana", without=["apple", "cherry"])
    history.paste("qr")
    history.wait("/banqr", "Nothing matches")
    history.press("C-u", "1 of 3", without=["/ban"])
    history.press("c", "/c", "Nothing matches", "under three letters")
    history.press("Escape", "1 of 3", without=["/c"])
    assert world.query("SELECT count(*) FROM chain") == [(3,)]


def test_the_menu_writes_filters_into_the_line_and_escape_lifts_them(history):
    assert "apple" not in choose(history, "verdict", "/verdict:HELD", "1 of 1", "banana", down=2)
    choose(history, "since", "/verdict:HELD since:yesterday", "1 of 1", down=2)
    choose(history, "decision", "decision:approved", "Nothing matches", down=2)
    history.press("Escape", "1 of 3")
    choose(history, "rule", "/rule:subprocess", "1 of 1", "cherry", down=5)


def test_a_day_that_does_not_exist_is_refused(history):
    choose(history, "until", "/until:", down=12)
    history.press("2020-02-30", "takes a day such as")
    history.keys("BSpace", "BSpace", "29")
    history.wait("/until:2020-02-29", "Nothing matches")


def test_an_approval_is_listed_and_can_be_revoked(console, world):
    receipt = world.check(HELD)
    console.press("F4", "1 of 1")
    world.run("approve", receipt["id"], "--yes", "--note", "unused")
    console.wait("• approved", ": unused", "HELD    approved", "F7 Revoke")
    console.press("F7", "• rejected", "• approved", "HELD    rejected", "Reject (done)")
    world.check(HELD)
    world.check(PASSED)
    console.wait("(rejected before)", "apple")
    console.press("=", "/sha256:" + receipt["sha256"][:8], "rejected before, by",
                  without=["apple"])


def test_blocked_code_cannot_be_approved_from_history(history, world):
    history.wait("Approve (blocked)")
    history.press("F6", "cannot be approved")
    assert world.query("SELECT count(*) FROM chain WHERE kind = 'decision'") == [(0,)]


def test_a_receipt_is_reopened_and_checked_again(history, world):
    history.press("j", "2 of 3")
    history.press("Enter", "Snippet", "print('banana')")
    history.press("F4", "2 of 3")
    history.press("c", "Snippet", "▲ HELD", "Findings")
    assert world.query("SELECT actor FROM chain WHERE state = 'HELD' ORDER BY position") == [
        ("cli",), ("console",)]


def test_a_decision_made_elsewhere_reaches_the_check_view(console, world):
    console.check(HELD, "HELD")
    world.run("reject", world.query("SELECT id FROM chain")[0][0], "--yes")
    console.wait("✗ rejected")


def test_a_damaged_receipt_says_so_and_hides_no_other(terminal, world):
    world.check(PASSED)
    world.check(HELD)
    with closing(sqlite3.connect(world.db)) as db:
        db.executescript("DROP TRIGGER texts_no_update;"
                         "UPDATE texts SET source = 'print(1)' WHERE position = 2")
    terminal.start().press("F4", "damaged", "Approve (none)")
    terminal.press("j", "1  print('apple pie')", without=["damaged"])


def test_every_pane_fits_the_smallest_terminal(history):
    history.resize(60, 16)
    history.wait("History", "Source", "Receipt", "2  os.system('cherry')")
    history.keys("Tab", "Tab", "C-f")
    history.wait("subprocess", without=["Source"])
    history.press("Escape", "Source", "1 of 3")
