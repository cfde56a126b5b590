"""Rehearsing from the editor, and the Changes page, down to the real files."""

import sqlite3
from contextlib import closing

import pytest

from processes import await_end, descendants, eventually
from tui.console import Console
from tui.test_screens import assert_screen

NOTES = "".join(f"line {number} of the notes\n" for number in range(1, 41))
EDIT = '''\
import os
text = open("notes.txt").read()
text = text.replace("line 2 of", "row 2 of").replace("line 30 of", "row 30 of")
open("notes.txt", "w").write(text)
os.mkdir("old")
for name in sorted(os.listdir(".")):
    if name.endswith(".log"):
        os.rename(name, "old/" + name)
os.remove("only.txt")
'''
PICTURE = r"printf '\211PNG\r\n\032\n\0\0\0\rIHDR\0\0\0\2\0\0\0\3' > plot.html"


@pytest.fixture
def desk(world):
    folder = world.folder(world.home / "desk")
    world.write(folder / "notes.txt", NOTES)
    world.write(folder / "only.txt", "the only copy\n")
    for number in range(20):
        world.write(folder / f"{number:02}.log", f"entry {number}\n")
    return folder


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes()
            for path in folder.rglob("*")}


def rehearse(console, source, *shown):
    console.paste(source)
    return console.press("F5", *shown)


def test_a_block_offers_the_rehearsal_and_four_keys_apply_it(terminal, world, desk):
    terminal.start(TZ="XXX-13:45")
    terminal.check(f"import os\nos.rename('{desk}/only.txt', '{desk}/kept.txt')\n",
                   "Shift-F5 rehearses it")
    terminal.press("M-t", "PASSED", "only.txt -> kept.txt")
    terminal.press("F6", "Approve these changes?")
    assert (desk / "only.txt").exists()
    shown = terminal.press("y", "Applied 1 change by")
    (local,), = world.query("SELECT datetime(at, '+13:45') FROM chain WHERE state = 'applied'")
    assert f" at {local}." in shown
    assert (desk / "kept.txt").read_text() == "the only copy\n" and not (desk / "only.txt").exists()


def test_a_large_receipt_comes_after_its_row_and_is_decided_only_once_drawn(terminal, world, desk):
    many = "for n in range(2100):\n    open(f'{n:04}' + 'x' * 100, 'w').write('new')\n"
    source = "# first\n" * 20 + many + "# last\n" * 20
    rehearse(terminal.start("tui", "--in", desk), source, "Changes 2100", "22      open(")
    terminal.send(b"\x1bOR\x1b[18~")
    terminal.wait("Held for review", "came before this receipt was drawn")
    terminal.wait("[x]", "22      open(")
    terminal.press("F4", "Overview", "[x]")
    terminal.press("Enter", "[x]", without=["Overview", "Opening"])
    terminal.press("F3", "Held for review", "[x]")
    terminal.keys("Tab", "Tab")
    terminal.wait("Leave out")
    terminal.press("Space", "Changes 0 of 2100")


def test_what_is_left_out_stays_and_history_undoes_the_rest(terminal, world, desk):
    before = tree(desk)
    rehearse(terminal.start("tui", "--in", desk), EDIT, "HELD", "[x] ▲ lost", "-the only copy",
             "1 file loses data", '9  os.remove("only.txt")')
    terminal.press("Space", "[ ] ▲ lost", "Changes 22 of 23", without=["loses data"])
    terminal.press("}", "hunk 1 of 2", "+row 2 of")
    terminal.press("]", "hunk 2 of 2", "+row 30 of")
    terminal.press("@", " 4:1 ")
    terminal.press("Tab", "Leave out")
    # The new folder goes with what is moved into it, and comes back for one of those.
    terminal.press("End", "▸ [x]   added")
    terminal.press("Space", "with 20 more that cannot do without it")
    terminal.press("Up", "▸ [ ]   moved")
    terminal.press("-", "00.log -> old/")
    terminal.press("Down", "▸ [ ]   moved     00.log")
    terminal.press("Space", "Changes 3 of 23")
    terminal.press("F6", "Approve with a note", "(19 left out)")
    terminal.send(b"as I asked\r")
    terminal.wait("Applied 3 of 23 changes")
    assert set(tree(desk)) == set(before) - {"00.log"} | {"old", "old/00.log"}
    assert "row 30" in (desk / "notes.txt").read_text()

    terminal.press("F4", "Applied 3 of 23 changes", "[ ] ▲ lost", "[✓]   changed")
    terminal.press("}", "-line 2 of")
    terminal.press("M-u", "Undo what was applied?")
    terminal.press("y", "Undid 3 changes")
    assert tree(desk) == before

    (receipt,), = world.query("SELECT id FROM chain WHERE kind = 'receipt'")
    assert "approved in part by" in world.run("show", receipt).stdout
    refused = world.run("apply", receipt, "--only", desk / "only.txt")
    assert refused.returncode == 1 and "left out" in refused.stderr and tree(desk) == before
    assert "3 of the 23" in world.run("apply", receipt).stdout and (desk / "only.txt").exists()


def test_what_an_approval_left_out_takes_another(terminal, world, desk):
    rehearse(terminal.start("tui", "--in", desk), "touch a b.c\n", "PASSED", "Changes 2")
    terminal.press("End")
    terminal.press("Space", "Changes 1 of 2")
    terminal.press("F6", "Approve these changes?")
    terminal.press("y", "Applied 1 of 2")
    terminal.press("M-u", "Undo what was applied?")
    terminal.press("y", "Undid 1 change")
    terminal.press("Space", "Changes 2")
    terminal.press("F6", "Approve these changes?")
    terminal.press("y", "Applied 2 changes")


def test_an_answer_has_its_programs_numbers_and_waits_once(terminal, world, desk):
    answer = "Like so:\n\n```python\nimport os\n\nos.remove('only.txt')\n```\n"
    rehearse(terminal.start("tui", "--in", desk), answer, "▲ 3  os.remove", "Queue 1")
    terminal.press("F5")
    eventually(lambda: len(world.query("SELECT 1 FROM chain WHERE kind = 'receipt'")) == 2,
               lambda: "it was not rehearsed again")
    assert len(world.run("log", "--queue", "--json").stdout.splitlines()) == 1


def test_a_refused_apply_names_its_path_and_an_edit_voids_the_approval(terminal, world, desk):
    rehearse(terminal.start("tui", "--in", desk), "echo more >> notes.txt; touch new\n", "+more")
    world.write(desk / "notes.txt", "mine\n")
    terminal.press("@", " 1:1 ")
    terminal.press("F6", "Approve these changes?")
    shown = terminal.press("y", "Not applied, and nothing was changed")
    assert "desk/notes.txt" in "".join(line.strip("│ ") for line in shown.splitlines())
    assert not (desk / "new").exists()
    terminal.press("F5", " mine", without=["Not applied"])
    terminal.paste("#")
    terminal.wait("STALE")
    terminal.press("F6", "edited after its check")
    assert (desk / "notes.txt").read_text() == "mine\n"


def test_output_shows_masked_while_it_runs_and_cancelling_leaves_nothing(terminal, world, desk):
    before, token = tree(desk), "ghp_" + "a1B2c3D4e5F6" * 3
    terminal.shell("cd")
    terminal.start().paste(f"rm only.txt; echo $((6 * 7)) gh''{token[2:]}; sleep 60\n")
    terminal.press("M-t", "The folder to rehearse in")
    terminal.answer("~/desk")
    assert token not in terminal.wait("42 ", "trying", "~/desk")
    started = descendants(terminal.pid)
    terminal.press("Escape", "rehearsal was cancelled")
    await_end(*started)
    assert tree(desk) == before and not world.run("log").stdout.count("paste")
    assert not list((world.db.parent / "rehearsals").iterdir())


def test_the_queue_shows_tables_opens_a_picture_and_applies(terminal, world, desk):
    with closing(sqlite3.connect(world.write(desk / "shop.db", ""))) as shop:
        shop.executescript("CREATE TABLE items(name); INSERT INTO items VALUES ('nut'), ('bolt')")
    world.write(desk / "lose.py",
                "import sqlite3\nwith sqlite3.connect('shop.db') as db:\n"
                "    db.execute(\"DELETE FROM items WHERE name = 'nut'\")\n")
    world.run("try", "--in", desk, "-c",
              rf"python3 lose.py; printf 'a\033[2J' >> only.txt; {PICTURE}")
    world.write(world.home / "bin/xdg-open", '#!/bin/sh\necho "$1" > ~/opened\n').chmod(0o755)
    terminal.start(PATH=f"{world.home}/bin:/usr/bin:/bin")
    terminal.press("F3", "items: 2 -> 1 row")
    terminal.press("}", r"+a\x1b[2J")
    terminal.press("}", "2x3 PNG")
    terminal.press("I", "xdg-open")
    opened = world.home / "opened"
    eventually(lambda: opened.exists() and opened.read_text().endswith(".png\n"), terminal.screen)
    terminal.press("F6", "Approve with a note")
    terminal.answer("sold out")
    terminal.wait("Applied 3 changes")
    assert (desk / "plot.html").exists()


def test_the_presets_rehearse_on_a_sample_that_goes_with_the_console(console, world):
    for keys, shown in ((["End"], "is overwritten by"), (["Up"], "PASSED")):
        console.keys("M-s", *keys, "Enter")
        console.wait("on a sample folder")
        console.press("F5", shown)
    console.press("F6", "Approve these changes?")
    console.press("y", "Applied")
    assert len(list(world.tmp.glob("cagecheck-sample-*/md/report*"))) == 2
    console.quit()
    assert not list(world.tmp.glob("cagecheck-sample-*"))


@pytest.mark.parametrize("name, size, env", [
    ("changes", (80, 24), {}), ("changes", (160, 50), {}),
    ("changes-ascii", (80, 24), {"LANG": "C", "NO_COLOR": "1"})], ids=["small", "large", "ascii"])
def test_the_whole_screen(world, desk, name, size, env):
    console = Console(world, size)
    try:
        rehearse(console.start("tui", "--in", desk, **env), EDIT, "-the only copy")
        console.press("Down", "+row 2 of")
        assert_screen(console, name)
        added = next(line for line in console.screen(colours=True).splitlines()
                     if "row\x1b" in line)
        assert "7m" in added[added.rindex("+", 0, added.index("row\x1b")):], "no word is marked"
    finally:
        console.close()
