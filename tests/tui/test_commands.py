"""The palette, find, the mouse, and the room and advice that the Check view gives."""

import re

import pytest

from processes import eventually
from tui.test_screens import assert_screen

HELD = "import socket\nprint('one')\n"


def click(console, text, button=0):
    """On the first cell of the first place that shows the text."""
    rows = console.wait(text).splitlines()
    y = next(at for at, row in enumerate(rows) if text in row)
    place = f"\x1b[<{button};{rows[y].index(text) + 1};{y + 1}"
    console.send(f"{place}M{place}m".encode())


def decided(world):
    return "rejected" in world.run("log").stdout


@pytest.mark.parametrize("name, env", [("", {}), ("-ascii", {"LC_ALL": "C", "NO_COLOR": "1"})])
def test_the_screens_of_the_palette_and_of_find(terminal, name, env):
    terminal.start(**env).paste(HELD)
    terminal.wait("print('one')", without=["Presets"])
    terminal.press("M-x", "Esc Cancel")
    terminal.press("find", "1 of 4")
    assert_screen(terminal, "palette" + name)
    terminal.press("Enter", "Find in this pane")
    terminal.press("two\r", 'This pane has no "two"')
    assert_screen(terminal, "find" + name)
    assert not env or not re.search(r"\x1b\[([\d;]*;)?[34][0-8]", terminal.screen(colours=True))


def test_the_palette_keeps_refusals_and_decides_nothing_unasked(world, console):
    console.keys("M-x", "approve", "Enter")
    console.wait("There is no verdict yet", without=["Note:"])
    console.check(HELD, "HELD")
    console.press("M-x", "Esc Cancel")
    console.keys("reject", "Enter")
    console.wait("Reject because", "▸ Uses the network", without=["secrets", "not its own"])
    assert not decided(world)
    console.press("Enter", "Rejected receipt")
    assert decided(world)


def test_find_steps_both_ways_and_goes_round(console):
    console.paste("a = 1\n" * 40 + "Needle = needle\n" + "b = 2\n" * 40 + "# NEEDLE\n")
    console.wait("83:1")
    console.keys("M-/", "needle", "Enter")
    console.wait("41  Needle = needle", "Alt-N")
    assert re.search(r"7m(\x1b\[[\d;]*m)*Needle", console.screen(colours=True))
    console.keys("M-n", "!", "M-n", "M-n", "M-p", "?")
    console.wait("# NEEDLE?")
    console.keys("M-/", "Needle", "Enter")
    console.wait("41  Needle")
    console.keys("M-n", "_")
    console.wait("Needle_ = needle!")


def test_find_serves_the_panes_of_a_list(world, console):
    world.check("import socket\n" + "a = 1\n" * 60 + "needle = 2\n")
    console.press("F3", "import socket", without=["needle"])
    console.keys("Tab", "M-/", "needle", "Enter")
    console.wait("62  needle = 2")


def test_the_mouse_is_off_until_asked_for_and_decides_nothing(world, console):
    click(console, "Rules")
    console.check(HELD, "HELD")
    assert console.show("mouse_any_flag") == "0"
    console.press("M-m", "The mouse is on")
    click(console, "F7 Reject")
    console.wait("Reject because")
    click(console, "Too hard")
    console.wait("▸ Too hard")
    console.press("Escape", without=["Reject because"])
    assert not decided(world)
    click(console, "one')")
    console.wait("2:8")
    click(console, "Snippet", button=64)
    console.wait("1:8")
    click(console, "Rules")
    click(console, "subprocess")
    console.wait("╭ subprocess")
    console.quit()
    assert console.show("mouse_any_flag") == "0"
    console.launch("tui", "--mouse")
    eventually(lambda: console.show("mouse_any_flag") == "1", console.screen)


def test_advice_names_keys_and_knows_a_module_of_the_users(world, console):
    world.write("helpers.py", "")
    screen = console.check("import helpers\n", "HELD")
    assert "Ctrl-X" in screen and "Install nothing" in screen and "cagecheck replay" in screen
    assert not re.search("--[a-z]|publishes", screen)
    console.press("F9", "cagecheck replay", without=["Install nothing"])
    console.press("M-s", "▸ Sum a list")
    console.press("M-s", "import helpers", without=["Sum a list"])


def test_a_long_text_is_edited_anywhere_and_kept_as_a_draft(world, console):
    console.paste("a = 1\n" * 9000 + "def far(): return '" + "é" * 3000 + "end'")
    console.wait("éend'")
    console.keys("Left", "BSpace", "!")
    console.wait("éen!'")
    assert "def far" in console.press("Home", "9001:1")
    assert "def far" not in console.screen(colours=True)
    eventually(lambda: any(draft.read_text().endswith("en!'")
                           for draft in world.home.rglob("drafts/*.py")), console.screen)
