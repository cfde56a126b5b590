"""Themes as the real console shows them."""

import os
import re

import pytest

from processes import eventually
from world import PROJECT

FULL = {"TERM": "tmux-256color"}
DARK, LIGHT = "48;5;234", "48;5;231"


def codes(console):
    """Every colour on the screen, as the terminal was told it."""
    found = re.findall(r"\x1b\[([34]8;[\d;]+|[349][0-7]|10[0-7])m", console.screen(colours=True))
    return set(found)


def shows(console, code, present=True):
    eventually(lambda: (code in codes(console)) == present, lambda: codes(console))


def own_theme(world, name, text):
    return world.write(world.policy.parent / "themes" / f"{name}.ini", text)


@pytest.fixture
def kept(world):
    return world.policy.parent / "theme"


def test_a_choice_is_previewed_and_kept_for_the_next_start(terminal, kept):
    terminal.start(**FULL).press("F12", "▸ terminal")
    terminal.press("Down", "▸ colour-blind")
    terminal.press("Down", "▸ dark")
    shows(terminal, DARK)
    assert not kept.exists()
    terminal.press("Enter", without=["Preview"])
    assert kept.read_text() == "dark\n"
    terminal.quit()
    terminal.wait(without=["Verdict"])
    assert not codes(terminal)
    shows(terminal.start(**FULL), DARK)
    terminal.press("Tab", "Enter Load")
    terminal.press("t", "▸ dark")


def test_escape_undoes_a_preview_and_the_option_is_not_kept(terminal, kept):
    terminal.start("tui", "--theme", "light", **FULL).press("F12", "▸ light")
    terminal.press("Home", "▸ terminal")
    shows(terminal, LIGHT, present=False)
    terminal.press("Escape", without=["Preview"])
    shows(terminal, LIGHT)
    assert not kept.exists()


def test_a_users_theme_inherits_what_it_leaves_out(world, terminal, kept):
    own_theme(world, "my own", "inherit = Light\n[roles]\nkey = #ff8700\n")
    world.write(kept, "\ufeffmy own \r\n")
    terminal.start(**FULL)
    shows(terminal, "38;5;208")
    shows(terminal, LIGHT)


def test_a_file_named_like_a_built_in_theme_adjusts_it(world, terminal):
    own_theme(world, "dark", "key = 208\n")
    terminal.start("tui", "--theme", "dark", **FULL)
    shows(terminal, "38;5;208")
    shows(terminal, DARK)


@pytest.mark.parametrize("text, cause", [
    ("text = 252 on 234\n\nkey = blod\n", "bad.ini, line 3: \"blod\" is no colour"),
    ("\ninherit = bad\n", "bad.ini, line 2: \"bad\" is not a built-in theme"),
    ("key = red\n".encode("utf-16"), "save it as UTF-8"),
    ("#\n" * 40000, "larger than the limit"),
    (None, "not a plain file"),
], ids=["word", "inherit", "utf-16", "large", "fifo"])
def test_a_broken_theme_says_why_and_cannot_be_chosen(world, terminal, kept, text, cause):
    path = own_theme(world, "bad", text or "")
    if text is None:
        path.unlink()
        os.mkfifo(path)
    terminal.resize(250, 24)
    terminal.start("tui", "--theme", "bad", **FULL).wait("Default theme in use", cause)
    assert DARK not in codes(terminal)
    terminal.press("F12", "▸ terminal")
    terminal.press("End", "▸ bad", without=["Your own themes"])
    terminal.keys("Enter")
    terminal.quit()
    assert not kept.exists()


def test_an_unknown_role_is_reported_and_the_rest_is_used(world, terminal):
    path = world.write("later.ini", "inherit = dark\nsparkle = red\n")
    terminal.resize(250, 24)
    terminal.start("tui", "--theme", path, **FULL).wait("line 2: there is no role \"sparkle\"")
    shows(terminal, DARK)


def test_an_unknown_name_stops_the_option_but_not_a_kept_choice(world, terminal, kept):
    terminal.resize(250, 24)
    terminal.launch("tui", "--theme", "drak")
    terminal.wait("no theme \"drak\"", "dark, high-contrast")
    assert terminal.exit_status() == 2
    world.write(kept, "gone\n")
    terminal.start().wait("Default theme in use", "no theme \"gone\"")


def test_a_choice_is_kept_through_a_link(world, console, kept):
    target = world.write("dotfiles/theme", "terminal\n")
    world.folder(kept.parent)
    kept.symlink_to(target)
    console.keys("F12", "End", "Enter")
    console.quit()
    assert kept.is_symlink() and target.read_text() == "monochrome\n"


def test_a_choice_that_cannot_be_kept_says_so(world, console, kept):
    world.folder(kept)
    console.keys("F12", "Enter")
    console.wait("lasts only until you quit")


def test_eight_colours_get_only_those(terminal):
    terminal.start("tui", "--theme", "light", TERM="screen").check("import socket\n", "HELD")
    assert {"30", "47", "43"} <= codes(terminal)
    assert all(re.fullmatch("[34][0-7]", code) for code in codes(terminal))


def test_a_direct_colour_terminal_gets_exact_colours(world, terminal):
    own_theme(world, "exact", "inherit = dark\nkey = #123456\n")
    terminal.start("tui", "--theme", "exact", TERM="xterm-direct")
    shows(terminal, "38;2;18;52;86")
    shows(terminal, "48;2;28;28;28")


@pytest.mark.parametrize("env", [{"NO_COLOR": "1", **FULL}, {"TERM": "vt100"}])
def test_without_colours_any_theme_still_marks_the_selection(terminal, env):
    terminal.start("tui", "--theme", "dark", LC_ALL="C", **env)
    assert terminal.press("F12", "> dark", "NO_COLOR is set").isascii()
    assert not codes(terminal)
    assert re.search(r"\x1b\[(\d+;)*7m(\x1b\[\d+m)*> dark", terminal.screen(colours=True))


def test_the_default_theme_and_the_manual_name_every_role():
    roles = re.findall(r'ROLE\(\w+, "(\w+)"', (PROJECT / "tui/term/roles.def").read_text())
    default = re.findall(r"^(\w+) =", (PROJECT / "themes/terminal.ini").read_text(), re.M)
    manual = (PROJECT / "docs/console.md").read_text()
    assert "text" in roles and sorted(default) == sorted(roles)
    assert [role for role in roles if f"`{role}`" not in manual] == []
