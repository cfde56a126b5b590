"""A paste arrives byte for byte, and is never taken for commands."""

import pytest

from tui.console import PASTE_END, PASTE_START

# Its first letters are the keys for quit, approve, yes, reject and clear.
AWKWARD = ("q = a = y = r = n = 1\nif q:\n\tif a:\n\t\tprint('ă 界 e\u0301')\n\f\n"
           "def f():\n    return 1  \nprint('the end')\n")


def checked_source(console):
    console.press("F5", "Findings")
    return console.world.query("SELECT source FROM texts ORDER BY position")[-1][0].decode()


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("keys, shown", [((), "F5 Check"), (("Tab",), "Enter Load"),
                                         (("F1",), "Keys")])
def test_a_paste_arrives_whole_wherever_the_focus_is(console, marked, keys, shown):
    if keys:
        console.keys(*keys)
    console.wait(shown)
    console.paste(AWKWARD, marked)
    console.wait("the end")
    assert checked_source(console) == AWKWARD


@pytest.mark.parametrize("marked", [True, False])
def test_a_paste_does_not_confirm_an_approval(world, console, marked):
    console.check("print(1)\n", "PASSED")
    console.press("F6", "Approve this code?")
    console.paste("y = 2\n", marked)
    console.wait("STALE", "2  y = 2")
    assert world.query("SELECT state FROM chain") == [("PASSED",)]


@pytest.mark.parametrize("text, marked", [("one two\n", True), ("one\ntwo\n", False)])
def test_a_pasted_newline_does_not_submit_a_note(world, console, text, marked):
    console.check("import socket\n", "HELD")
    console.press("F6", "Note:")
    console.paste(text, marked)
    console.wait("Note: one two")
    assert world.query("SELECT state FROM chain") == [("HELD",)]


def test_markers_may_be_split_across_reads(console):
    console.press("Tab", "Enter Load")
    whole = PASTE_START + AWKWARD.encode() + PASTE_END
    for piece in (whole[:4], whole[4:7], whole[7:-3], whole[-3:]):
        console.send(piece)
    console.wait("the end")
    assert checked_source(console) == AWKWARD


def test_a_paste_whose_end_marker_never_comes_still_ends(console):
    console.send(PASTE_START + AWKWARD.encode())
    console.wait("the end")
    assert checked_source(console) == AWKWARD


@pytest.mark.parametrize("marked", [True, False])
def test_a_long_paste_is_drawn_once_and_undone_at_once(world, console, marked):
    source = "".join(f"value_{n} = {n}\n" for n in range(5000))
    drawn = world.write("drawn", "")
    console.tmux("pipe-pane", f"cat > {drawn}")
    console.paste(source, marked)
    console.wait("value_4999")
    assert checked_source(console) == source
    console.press("C-u", "Paste Python here")
    assert 0 < drawn.stat().st_size < len(source) / 4


def test_a_paste_past_the_limit_is_refused_and_nothing_is_lost(console):
    console.paste("kept = 1\n")
    console.wait("kept = 1")
    console.paste("q" * (8 * 1024 * 1024))
    console.wait("Nothing was pasted", "8 MB", "kept = 1")


@pytest.mark.parametrize("first, outcome, key", [
    ("import socket\n", "HELD", "F2"), ("import socket\n", "HELD", "F3"),
    ("```ruby\nlet x\n```\n", "no verdict", "F2")])
def test_the_paste_after_a_check_is_a_new_snippet(console, first, outcome, key):
    console.paste(first)
    console.press("F5", outcome)
    console.keys(key)
    console.paste(AWKWARD)
    console.wait("the end", "not checked", "Ctrl-U brings the last one back")
    assert checked_source(console) == AWKWARD
    console.press("C-u", f"1  {first.splitlines()[0]}", without=["q = a"])


@pytest.mark.parametrize("keys", [("C-Home",), ("Tab", "Enter")])
def test_a_paste_at_a_chosen_place_joins_the_checked_code(console, keys):
    console.check("import socket\n", "HELD")
    for key in keys:
        console.press(key, "c Check" if key == "Tab" else " 1:1 ")
    console.paste("a = 1\nb = 2\n")
    console.wait("STALE", "3  import socket")
