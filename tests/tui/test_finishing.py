"""Mending a held file in place, and giving code what it lacks."""

HELD = "import socket\nprint('one')\nprint('two')\n"


def open_held(console, world):
    path = world.write("sub/job.py", HELD)
    path.chmod(0o750)
    world.run("check", path)
    console.press("F3", "network_import")
    console.press("Enter", "Snippet · job.py", "HELD", "▲ 1  import socket", "network_import")
    return path


def save(console, *texts):
    console.press("C-s", "Path:", "job.py_")
    console.press("Enter", *texts)


def test_a_held_file_is_mended_in_place_and_an_edit_made_meanwhile_is_kept(console, world):
    path = open_held(console, world)
    console.press("C-k", "job.py, not saved", "network_import")
    console.press("F5", "PASSED", without=["Queue 1"])
    assert world.query("SELECT name FROM chain")[-1] == (str(path),)
    world.write(path, HELD + "print('three')\n")
    save(console, "Saved", "print('three')")
    assert path.read_text() == "\nprint('one')\nprint('two')\nprint('three')\n"
    assert path.stat().st_mode & 0o777 == 0o750


def test_edits_of_the_same_line_are_both_shown_and_nothing_is_written(console, world):
    path = open_held(console, world)
    console.press("C-k", "not saved")
    theirs = HELD.replace("socket", "json")
    world.write(path, theirs)
    save(console, "Not saved", "<<<<<<< in the editor", "import json")
    save(console, "conflict's marks")
    assert path.read_text() == theirs


def test_undoing_the_opening_takes_the_files_path_along(console, world):
    console.paste("print('mine')\n")
    open_held(console, world)
    console.press("C-u", "print('mine')", without=["job.py"])
    console.press("C-s", "Path: _")


def test_what_a_run_lacks_is_asked_for_on_one_key_and_it_runs_again(console, world):
    console.check("print(input() * 2)\n", "HELD")
    console.press("M-i", "Standard input:")
    console.answer("ab")
    console.wait("PASSED", "abab", without=["Queue 1"])


def test_a_rehearsal_takes_arguments_and_a_file_from_elsewhere(terminal, world):
    given = world.write(world.outside / "rows.txt", "from afar\n")
    console = terminal.start("tui", "--in", ".")
    console.paste('#!/bin/sh\ncat rows.txt > "${1:-none}.txt"\n')
    for steps, label, value, shown in ((0, "Arguments:", "pear", "No such file"),
                                       (3, "Input files:", str(given), "+from afar")):
        console.press("M-i", "Stdin from file")
        console.keys(*["Down"] * steps, "Enter")
        console.wait(label)
        console.paste(value)
        console.wait(value[-8:] + "_")
        console.press("Enter", shown)
    console.wait("pear.txt", "Queue 1")
