"""Copying the findings and the code, and saving the code."""

import os

import pytest

from processes import eventually

TOKEN = "ghp_" + "k3Jd8Lq0Zx7Vb2Nm5Tr9Wy4Hc6Fs1Pg8Ue0A"
WITH_SECRET = f"token = '{TOKEN}'\nprint('é')\n"


def clipboard(console):
    eventually(lambda: console.tmux("list-buffers"), console.screen)
    return console.tmux("show-buffer")


def with_clipboard(console, source, verdict):
    console.tmux("set", "-s", "set-clipboard", "on")
    console.check(source, verdict)
    console.tmux("delete-buffer")


def copied(world, name):
    return world.db.with_name(name).read_text()


def test_the_prompt_has_each_finding_and_no_secret_escape_or_policy_line(world, console):
    with_clipboard(console, WITH_SECRET + "import os\nos.system('ls')  # \x1b[2J\n", "BLOCKED")
    console.press("C-y", "as a prompt for the AI")
    console.press("Enter", "Sent the prompt")
    prompt = clipboard(console)
    assert prompt == copied(world, "copied.txt")
    for part in ("BLOCKED", "subprocess (blocks), line 4: ls", "os.system('ls')  # \\x1b[2J",
                 "hardcoded_secret (holds), line 1", "Instead: "):
        assert part in prompt
    assert TOKEN not in prompt and "\x1b" not in prompt and "[expect]" not in prompt


def test_the_clipboard_gets_the_exact_code_and_the_file_a_masked_one(world, console):
    with_clipboard(console, WITH_SECRET, "HELD")
    console.press("C-y", "The code")
    console.keys("Down", "Enter")
    console.wait("secrets masked")
    assert clipboard(console) == WITH_SECRET
    assert copied(world, "copied.py") == WITH_SECRET.replace(TOKEN, "MASKED_GITHUB_TOKEN")


@pytest.mark.parametrize("env, lines", [({"TERM": "vt100", "TMUX": ""}, 1), ({}, 20000)])
def test_without_a_clipboard_or_past_its_size_there_is_a_file(world, terminal, env, lines):
    terminal.start(**env).paste("x = 1\n" * lines)
    terminal.press("C-y", "cannot take the code", "copied.py")
    assert copied(world, "copied.py") == "x = 1\n" * lines


def save_as(console, path, *shown):
    console.press("C-s", "Save the code")
    console.keys("C-u")
    console.paste(path)
    console.press("Enter", *shown)


def test_saving_writes_the_exact_bytes_and_asks_before_it_overwrites(world, console):
    old = world.write("old.py", "precious\n")
    old.chmod(0o750)
    (world.work / "link.py").symlink_to(old)
    console.paste(WITH_SECRET)
    save_as(console, "~/new.py", "Saved", "not approved")
    assert (world.home / "new.py").read_text() == WITH_SECRET
    save_as(console, "link.py", "Overwrite this file?")
    console.keys("Enter", "C-l")  # or Enter and the n would be one burst of text, a paste
    console.press("n", without=["Overwrite"])
    assert old.read_text() == "precious\n"
    save_as(console, "link.py", "Overwrite this file?")
    console.press("y", "Saved link.py")
    assert old.read_text() == WITH_SECRET and old.stat().st_mode & 0o777 == 0o750


def test_a_path_that_cannot_be_saved_to_names_the_cause(world, console):
    os.mkfifo(world.work / "pipe")
    locked = world.write("locked.py", "precious\n")
    locked.chmod(0o400)
    console.paste("x = 1\n")
    for path, cause in (("absent/a.py", "No such file"), ("pipe", "not an ordinary file")):
        save_as(console, path, cause)
        console.press("Escape", without=["Save the code"])
    save_as(console, "locked.py", "Overwrite this file?")
    console.press("y", "Permission denied")
    assert locked.read_text() == "precious\n"
