"""The ways in which terminal programs go wrong."""

import os
import re
import signal
import termios

import pytest

from processes import eventually
from tui.console import columns
from world import BUILD

COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|4[0-8])\b")


def modes(terminal):
    tty = os.open(terminal.show("pane_tty"), os.O_RDONLY | os.O_NOCTTY)
    try:
        line = termios.tcgetattr(tty)
    finally:
        os.close(tty)
    return line, [terminal.show(name)
                  for name in ("alternate_on", "cursor_flag", "keypad_cursor_flag")]


def assert_restored(terminal, before):
    terminal.wait("shell>", without=["Verdict"])
    eventually(lambda: modes(terminal) == before, lambda: f"{modes(terminal)} is not {before}")
    terminal.paste("echo plain-$((1 + 1))\n")
    assert "200~" not in terminal.wait("plain-2")


def assert_straight(screen, width):
    rows = screen.splitlines()[1:-1]
    assert [columns(row) for row in rows] == [width] * len(rows), screen
    assert all(row[-1] in "│╮╯┃" for row in rows), screen


@pytest.mark.parametrize("how, status", [
    ("F10", 0), ("C-c", 0), ("q", 0),
    (signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGINT, 130), (signal.SIGABRT, 134),
    (signal.SIGSEGV, None),  # a sanitizer exits in its own way
])
def test_every_way_out_restores_the_terminal(terminal, how, status):
    before = modes(terminal)
    terminal.shell("ulimit -c 0")
    terminal.start().press("Tab", "Enter Load")
    assert modes(terminal)[1] == ["1", "0", "1"]
    if isinstance(how, str):
        terminal.keys(how)
    else:
        os.kill(terminal.pid, how)
    terminal.wait(without=["Verdict"])
    if status is not None:
        assert terminal.exit_status() == status
    assert_restored(terminal, before)


@pytest.mark.skipif("sanitize" in str(BUILD), reason="AddressSanitizer needs its address space")
def test_running_out_of_memory_restores_the_terminal(world, terminal):
    before = modes(terminal)
    world.write("large.py", "\n" * (8 * 1024 * 1024))
    terminal.shell("ulimit -v 60000")
    terminal.start().keys("C-o", "large.py", "Enter")
    terminal.wait(without=["Verdict"])
    assert terminal.exit_status() == 2
    assert_restored(terminal, before)


def test_ctrl_z_gives_the_terminal_back_and_fg_takes_it_again(terminal):
    before = modes(terminal)
    terminal.start().paste("kept = 1\n")
    terminal.wait("kept = 1")
    during = modes(terminal)
    terminal.press("C-z", "Stopped")
    assert_restored(terminal, before)
    terminal.resize(100, 30)
    terminal.shell("fg")
    terminal.wait("kept = 1", "F10 Quit")
    assert modes(terminal) == during
    terminal.paste("\t")
    assert_straight(terminal.wait(" 2:9 "), 100)


def test_ctrl_s_does_not_freeze_the_screen(console):
    console.press("C-s", "The editor is empty")
    console.press("F1", "Keys")


def test_the_mouse_is_left_to_the_terminal(console):
    assert console.show("mouse_any_flag") == "0"


def test_outside_the_editor_letters_do_what_the_other_keys_do(console):
    console.press("Tab", "c Check", "? Help", "q Quit")
    for key, shown in (("j", "▸ Read SSH key"), ("Down", "▸ Edit policy"), ("k", "▸ Read SSH key"),
                       ("Up", "▸ Sum a list"), ("?", "Esc Close"), ("Escape", "Enter Load"),
                       ("Escape", "F5 Check")):
        console.press(key, shown)


def test_the_footer_shows_what_works_now_and_why_the_rest_does_not(world, console):
    world.write(world.policy, "[limits]\ntime = 60s\n")
    console.wait("F5 Check (empty)", without=["Cancel"])
    console.paste("import time\ntime.sleep(50)\n")
    console.press("F5", "Esc Cancel", "F6 Approve (running)", without=["F5 Check"])


def test_ctrl_l_repaints(console):
    with open(console.show("pane_tty"), "w") as tty:
        tty.write("\x1b[5;30Hscribble")
    console.wait("scribble")
    console.press("C-l", "Verdict", without=["scribble"])


def test_home_end_and_a_letter_that_shares_a_keys_number(console):
    console.keys("Enter", "bc", "Home", "ă", "End", "d")
    console.wait("2  ăbcd")


def test_wide_combining_and_hidden_characters_keep_the_borders_straight(console):
    text = "界" * 40 + "e\u0301\u0301"
    console.check(f"a = '{text}'\nab = '{text}'\n# \u202e\u200b\x1b[2J\n"
                  "print(a, ab, '\\x1b]0;owned\\x07\\r')\n", "HELD")
    assert_straight(console.wait("\\u202e\\u200b\\x1b[2J"), 80)
    assert_straight(console.press("F9", "\\x1b]0;owned\\x07"), 80)
    assert console.show("pane_title") != "owned"
    assert_straight(console.press("F6", "Note:"), 80)
    console.press("Escape", without=["Note:"])
    console.keys("C-Home", "End")
    assert_straight(console.wait("e\u0301\u0301'", "‹"), 80)


def test_a_tiny_window_says_so_and_recovers(console):
    console.check("import socket\n", "HELD")
    console.press("F6", "Note:")
    for size in ((1, 1), (3, 40), (200, 2), (40, 10)):
        console.resize(*size)
        console.keys("Down")
    console.wait("too small", "40x10")
    for width, height in ((60, 16), (160, 50), (80, 24)):
        console.resize(width, height)
        eventually(lambda: columns(console.screen().splitlines()[-2]) == width, console.screen)
        assert_straight(console.wait("HELD", "import socket", "F6 Approve", "Findings"), width)


def test_nothing_is_decided_in_a_window_too_small_to_show_it(world, console):
    console.check("print(1)\n", "PASSED")
    console.resize(40, 10)
    console.wait("too small")
    console.keys("F6", "y", "F7")
    console.quit()
    assert world.query("SELECT state FROM chain") == [("PASSED",)]


def test_an_ascii_locale_gets_only_ascii_and_loses_nothing(world, terminal):
    terminal.start(LC_ALL="C")
    screen = terminal.check("print('é')\n", "PASSED")
    assert screen.isascii() and "print('\\u00e9')" in screen
    assert world.query("SELECT source FROM texts") == [("print('é')\n".encode(),)]


def test_the_default_colours_are_the_terminals_own(console):
    console.check("if True:\n    print('x')\n", "PASSED")
    screen = console.screen(colours=True)
    assert re.search(r"\x1b\[35m(\x1b\[\d+m)*if", screen)
    assert not re.search(r"\x1b\[(\d+;)*(3[078]|4[0-8])\b", screen)


def test_no_color_leaves_the_word_and_the_shape(terminal):
    terminal.start(NO_COLOR="1")
    assert "╔═" in terminal.check("import os\nos.system('ls')\n", "✗ BLOCKED")
    assert not COLOUR.search(terminal.screen(colours=True))


@pytest.mark.parametrize("term", ["xterm-256color", "screen", "linux", "vt100"])
def test_other_terminal_types_work(terminal, term):
    terminal.start(TERM=term).check("print(6 * 7)\n", "PASSED")


def test_an_idle_console_is_never_woken(console):
    console.check("print(1)\n", "PASSED")
    console.wait_until_asleep(0.5)


def test_help_lists_every_key_of_an_action(console):
    screen = console.press("F1", "Keys")
    assert re.search(r"F5 c +Scan", screen)
    console.press("End", "Unindent")
    console.press("Escape", without=["Keys"])


def test_no_terminal_is_a_clear_error(world):
    done = world.run("tui")
    assert done.returncode == 2 and "needs a terminal" in done.stderr and not done.stdout


@pytest.mark.parametrize("args, env, cause", [
    ((), {"TERM": "no-such-terminal"}, "TERM=no-such-terminal is unknown"),
    ((), {"TERM": "dumb"}, "cannot draw a screen"),
    (("tui", "absent.py"), {}, "absent.py: No such file"),
    (("tui", "--policy", "./broken.ini"), {}, "nonsense"),
    (("tui", "--python", "/no/python"), {}, "/no/python"),
    ((), {"CAGECHECK_DB": "broken.ini"}, "database"),
])
def test_a_bad_start_is_a_clear_error(world, terminal, args, env, cause):
    world.write("broken.ini", "nonsense = 1\n" * 20)
    terminal.resize(250, 24)
    before = modes(terminal)
    terminal.launch(*args, **env)
    assert cause in terminal.wait("cagecheck: ").partition("cagecheck: ")[2]
    assert terminal.exit_status() == 2
    assert modes(terminal) == before
