"""History's questions: the line and its completion, the overview, approvals and the report."""

import json
from datetime import datetime, timedelta

import pytest

from tui.console import Console
from tui.test_screens import BLOCKED, HELD, assert_screen


def check(world, name, source):
    world.write(name, source)
    return json.loads(world.run("check", "--json", name).stdout)


@pytest.fixture
def approved(world):
    check(world, "key.py", BLOCKED)
    check(world, "waits.py", "import ftplib\n")
    receipt = check(world, "family.py", HELD)
    world.run("approve", "-y", "--note", "only a constant", receipt["id"])
    world.write("family.py", HELD + "socket.socket()\n")
    return receipt


@pytest.mark.parametrize("size, env, suffix", [
    ((80, 24), {}, ""), ((160, 50), {}, ""),
    ((80, 24), {"LANG": "C", "LC_ALL": "C", "NO_COLOR": "1"}, "-ascii")])
def test_the_screens(world, approved, size, env, suffix):
    console = Console(world, size)
    try:
        # The test's own folder has a new name each time, and under the home it is not shown.
        console.start(HOME=world.root, CAGECHECK_DB=world.db, **env).press("F4", "1 of 4")
        console.press("H", "Waiting longest")
        assert_screen(console, "overview" + suffix)
        console.press("Escape", "1 of 4")
        console.press("Y", "Standing approvals", "since it was approved")
        assert_screen(console, "approvals" + suffix)
    finally:
        console.close()


def test_a_count_opens_to_its_rows_and_a_changed_approval_is_revoked(world, approved, console):
    console.press("F4", "1 of 4")
    console.press("H", "2 HELD")
    console.keys("Right", "Enter")
    console.wait("/verdict:HELD", "1 of 2")
    console.press("H", "All time of verdict:HELD", "0 BLOCKED")
    console.keys("Down", "Down", "Right", "Enter")
    console.wait("/verdict:HELD stopped:ftplib", "1 of 1")
    console.press("Escape", "1 of 4")
    console.press("X", "the whole record")
    console.press("Enter", "Wrote the report")
    assert "only a constant" in (world.work / "cagecheck-report.md").read_text()
    console.press("Y", "changed", "only a constant", "+ socket.socket()")
    console.press("F7", "No approval stands")
    assert world.run("approvals", "--json").stdout == ""


def test_the_line_completes_and_times_are_local_and_a_policy_shows(world, terminal):
    world.write(world.policy, "[limits]\ntime = 9s\n")
    at = datetime.fromisoformat(check(world, "key.py", BLOCKED)["at"].rstrip("Z"))
    local = at + timedelta(hours=13, minutes=45)
    terminal.start(TZ="XXX-13:45").wait("changed policy")
    terminal.press("F4", f"{local:%m-%d %H:%M}", "policy changed", "+[limits] time = 9s")
    for key, shown in (("/", "verdict: decision:"), ("tar", "/tar "), ("Tab", "/target:"),
                       ("/home/dev/.s", ".s  /home/dev/.ssh"), ("Tab", "/target:/home/dev/.ssh")):
        terminal.press(key, shown)
    terminal.press(" since:today key", "/target:/home/dev/.ssh since:today key", "1 of 1")
    terminal.press(" until:yesterday", "first day is after its last", without=["key.py"])
