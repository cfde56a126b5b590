"""The editor's text outlives the console, masked."""

import os
import signal

import pytest

from processes import await_end, eventually
from tui.test_export import TOKEN


def drafts(world):
    return sorted(path.read_text() for path in world.db.parent.glob("drafts/*.py"))


def write(console, text):
    console.paste(text)
    console.wait(text.splitlines()[-1])


@pytest.mark.parametrize("how", ["F10", "C-c", signal.SIGTERM, signal.SIGKILL, "closed"])
def test_the_text_comes_back_with_its_secrets_masked(world, console, how):
    write(console, f"token = '{TOKEN}'\nkept = 1\n")
    pid = console.pid
    console.tmux("new-window", "-d", "env", "PS1=shell> ", "dash", "-i")
    if how == signal.SIGKILL:
        eventually(lambda: drafts(world), console.screen)
    if how == "closed":
        console.tmux("kill-window")
    elif isinstance(how, str):
        console.keys(how)
    else:
        os.kill(pid, how)
    await_end(pid)
    if how != "closed":
        console.tmux("kill-window")
    console.start().wait("kept = 1", "MASKED_GITHUB", "draft is back, with its secrets masked")
    console.press("F5", "verdict is for the masked text")
    for path in world.home.rglob("*"):
        assert path.is_dir() or TOKEN.encode() not in path.read_bytes()
    assert {p.stat().st_mode & 0o777 for p in world.db.parent.glob("drafts/*")} == {0o600}


def test_all_but_a_credential_comes_back_as_it_was_typed(world, console):
    text = ("Set your password: required. Use api_key=YOUR_KEY.\n```python\n"
            "token = '0xdAC17F958D2ee523a2206206994597C13D831ec7'\n"
            "url = 'postgresql://postgres:postgres@localhost/postgres'\n"
            "# password = get_from_vault\nword = get_from_vault()\n"
            "password = 'Autumn1987!'\nif password == 'wrong': print(words[\n")
    write(console, text + "the end\n")
    console.quit()
    assert drafts(world) == [text.replace("Autumn1987!", "MASKED_PASSWORD") + "the end\n"]


def test_a_first_paste_replaces_the_draft_and_clearing_removes_it(world, console):
    write(console, "old = 1\n")
    console.quit()
    console.start().paste("new = 2\n")
    console.wait("new = 2", without=["old = 1"])
    console.press("C-u", "old = 1")
    console.keys("C-n")
    console.quit()
    assert drafts(world) == []


def test_a_file_or_a_preset_does_not_cost_the_draft(world, console):
    world.write("a.py", "from_file = 1\n")
    write(console, "mine = 1\n")
    console.press("Tab", "Enter Load")
    console.press("Enter", without=["mine = 1"])
    console.quit()
    console.start("tui", "a.py").wait("from_file")
    console.quit()
    assert drafts(world) == ["mine = 1\n"]


def test_two_consoles_keep_a_draft_each(world, console):
    write(console, "first = 1\n")
    eventually(lambda: drafts(world), console.screen)
    console.tmux("new-window", "env", "PS1=shell> ", "dash", "-i")
    console.start().wait("Paste Python here")
    console.press("C-]", "no other draft")
    write(console, "second = 2\n")
    console.quit()
    console.tmux("last-window")
    console.quit()
    assert drafts(world) == ["first = 1\n", "second = 2\n"]
    console.start().wait("second = 2", "Ctrl-] shows 1 more")
    console.press("C-]", "first = 1", without=["second"])
    console.press("C-]", "second = 2", without=["first"])
    console.quit()
    assert drafts(world) == ["first = 1\n", "second = 2\n"]


def test_the_oldest_draft_gives_way_when_there_are_too_many(world, terminal):
    for slot in range(1, 33):
        path = world.write(world.db.parent / f"drafts/{slot}.py", f"draft = {slot}\n")
        os.utime(path, (1000, 1000 if slot == 7 else 2000))
    world.write("a.py", "")
    write(terminal.start("tui", "a.py"), "newest = 1\n")
    terminal.quit()
    assert len(drafts(world)) == 32
    assert "newest = 1\n" in drafts(world) and "draft = 7\n" not in drafts(world)


def test_a_draft_that_cannot_be_kept_is_said(world, console):
    world.write(world.db.parent / "drafts", "")
    console.paste("x = 1\n")
    console.wait("will not survive a quit")
