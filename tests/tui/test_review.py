"""Paste, check and decide in the real console, then read the database."""

import hashlib
import os
import signal

import pytest

from processes import await_end, children, descendants, eventually

PASSES = "numbers = [10, 20, 30]\nprint('sum', sum(numbers))\n"
HOLDS = "import socket\nprint('loaded')\n"
BLOCKS = "x = 1\nprint(open('/home/dev/.ssh/id_ed25519').read())\n"
SLEEPS = "import time\ntime.sleep(50)\n"


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def chain(world):
    return world.query("SELECT state, sha256, notes.note FROM chain LEFT JOIN notes"
                       " USING (position) ORDER BY position")


def states(world):
    return [row[0] for row in chain(world)]


def start_slow_check(console):
    """The processes of the check and its cage, once the cage is there."""
    console.world.write(console.world.policy, "[limits]\ntime = 60s\n")
    console.paste(SLEEPS)
    console.press("F5", "checking", "Esc Cancel", "Approve (running)", "Running it in the cage")
    eventually(lambda: scratch_folders(console.world) and len(children(console.pid)) == 1,
               console.screen)
    return descendants(console.pid)


def scratch_folders(world):
    """Those of cages that have been given their code."""
    return list(world.tmp.glob("cagecheck-*/*/cage/snippet.py"))


def test_passed_is_approved_with_y(world, console):
    assert "sum 60" in console.check(PASSES, "PASSED")
    console.press("F6", "Approve this code?")
    assert states(world) == ["PASSED"]
    console.press("y", "✓ approved")
    assert chain(world) == [("PASSED", sha(PASSES), None), ("approved", sha(PASSES), None)]
    assert world.query("SELECT actor FROM chain WHERE kind = 'receipt'") == [("console",)]


def test_held_is_approved_only_with_a_note(world, console):
    assert "network_import" in console.check(HOLDS, "HELD")
    console.press("F6", "Note:")
    console.press("Enter", "A note is required")
    console.press("Space", without=["A note is required"])
    console.press("Enter", "A note is required")
    assert states(world) == ["HELD"]
    console.keys("BSpace")
    console.answer("only htons is used")
    console.wait("✓ approved")
    assert chain(world)[1:] == [("approved", sha(HOLDS), "only htons is used")]


def test_the_console_itself_refuses_to_approve_blocked(world, console):
    screen = console.check(BLOCKS, "BLOCKED")
    for part in ("F6 Approve (blocked)", "secret_path_read", "/home/dev/.ssh/id_ed25519", "✗ 2",
                 "not dispatched"):
        assert part in screen
    # The decision function words its refusal differently, and is reached only through a dialog.
    console.press("F6", "Blocked code cannot be approved", without=["Approve this", "Note:"])
    console.press("Tab", "c Check", without=["cannot be approved"])
    console.press("M-6", "Blocked code cannot be approved")
    console.keys("y")
    console.quit()
    assert chain(world) == [("BLOCKED", sha(BLOCKS), None)]


def test_a_script_need_pause_only_for_what_it_decides_on(world, console):
    console.keys("print(6 * 7)", "Enter", "F5")
    console.wait("PASSED", "42")
    console.press("F6", "Approve this code?")
    console.press("y", "✓ approved")
    console.keys("C-n", "import socket", "Enter", "F5")
    console.wait("HELD")
    console.press("F6", "Note:")
    console.press("fine", "Note: fine")
    console.keys("Enter", "F10")
    console.wait("shell>")
    assert states(world) == ["PASSED", "approved", "HELD", "approved"]


@pytest.mark.parametrize("answer", ["n", "Escape", "i"])
def test_an_approval_can_be_called_off(world, console, answer):
    console.check(PASSES, "PASSED")
    console.press("F6", "Approve this code?")
    console.press(answer, "PASSED", without=["Approve this code?"])
    assert states(world) == ["PASSED"]


def test_approval_shows_the_files_that_the_code_writes(console):
    console.check("open('re' + 'port.csv', 'w').write('abc')\n", "PASSED")
    console.press("F6", "Approve this code?", "report.csv")
    console.press("n", without=["report.csv"])
    console.press("F9", "3 bytes   report.csv")
    console.press("F9", "landlock")


def test_any_edit_makes_the_stamp_stale(world, console):
    console.check(PASSES, "PASSED")
    console.keys("Up", "End")
    console.wait("PASSED", " 2:27 ")
    console.press("#", "STALE", "Approve (stale)", without=["PASSED"])
    console.press("F6", "edited after its check")
    console.press("C-u", "STALE", without=["))#"])
    assert states(world) == ["PASSED"]
    console.press("F5", "PASSED", without=["(stale)"])


def test_an_edit_during_the_check_makes_its_verdict_stale(console):
    console.paste("import time\ntime.sleep(0.3)\n")
    console.keys("F5", "#")
    console.wait("STALE", "Approve (stale)")


def test_rejecting_revokes_an_approval(world, console):
    console.check(PASSES, "PASSED")
    console.press("F6", "Approve this code?")
    console.press("y", "✓ approved", "Approve (done)", "F7 Revoke")
    console.press("F7", "✗ rejected")
    console.press("F8", "Reject because")
    console.keys("Down", "Enter")
    console.wait("Rejected receipt")
    assert [(state, note) for state, _, note in chain(world)[1:]] == [
        ("approved", None), ("rejected", None), ("rejected", "Too hard to understand")]


@pytest.mark.parametrize("policy, says", [
    ("[review]\napprove_held = never\n", "approve_held = never"),
    ("[rules]\nnetwork_import = block\n", "now blocks what held it")])
def test_the_policy_in_force_at_approval_counts(world, console, policy, says):
    console.check(HOLDS, "HELD")
    console.press("F6", "Note:")
    world.write(world.policy, policy)
    console.answer("fine")
    console.wait(says, "Approve (policy)")
    assert states(world) == ["HELD"]
    world.policy.unlink()
    console.press("F6", "Note:")


@pytest.mark.parametrize("steps, name, verdict, shown", [
    (0, "total", "PASSED", "│ 60 "),
    (1, "ssh-key", "BLOCKED", "secret_path_read"),
    (2, "policy-write", "BLOCKED", "policy_tamper"),
    (3, "network-import", "HELD", "network_import"),
])
def test_a_preset_goes_through_the_engine(world, console, steps, name, verdict, shown):
    console.press("Tab", "Enter Load")
    console.keys(*["Down"] * steps, "Enter", "F5")
    console.wait(verdict, shown)
    assert world.query("SELECT name, state FROM chain") == [(name, verdict)]


def test_choosing_a_finding_jumps_to_its_line(console):
    console.check("import os\nos.system('first')\n" + "\n" * 60 + "os.system('second')\n",
                  "BLOCKED")
    console.press("Tab", "✗ 2  os.system('first')")
    console.press("j", "✗63  os.system('second')", without=["os.system('first')"])
    console.press("Enter", " 63:1 ")


def test_zoom_gives_a_long_line_the_whole_screen(console):
    console.paste(f"x = '{'-' * 50}' + 'tail'\n")
    console.wait("›", without=["tail"])
    console.press("C-f", "tail", without=["Verdict"])
    console.press("F5", "PASSED")


def test_the_editor_shows_what_intake_made_of_a_chat_answer(world, console):
    console.check("Sure, here it is:\n\n```python\nprint(1 + 1)\n```\n\nEnjoy!\n", "PASSED")
    console.wait("1  print(1 + 1)", without=["```", "Sure"])
    console.press("F6", "Approve this code?")
    console.press("y", "✓ approved")
    assert chain(world)[1][1] == sha("print(1 + 1)\n")
    console.press("C-u", "Sure, here it is", "STALE")


def test_a_file_is_checked_with_its_exact_bytes(world, terminal):
    source = "if True:\r\n\tprint('tab')\r\n"
    world.write("saved.py", source)
    terminal.start("tui", "saved.py")
    terminal.press("F5", "PASSED", "saved.py", without=["\\x0d"])
    assert world.query("SELECT name, sha256 FROM chain") == [("saved.py", sha(source))]


def test_opening_a_missing_file_keeps_the_prompt(world, console):
    world.write("a.py", "print('from a file')\n")
    console.keys("C-o", "a.p", "Enter")
    console.wait("No such file", "Path: a.p")
    console.keys("y", "Enter")
    console.wait("1  print('from a file')")


def test_a_check_can_be_cancelled_while_the_screen_works(world, console):
    started = start_slow_check(console)
    console.press("F1", "Keys")
    console.press("q", "checking", without=["Keys"])
    console.press("Escape", "cancelled", "not checked")
    await_end(*started)
    eventually(lambda: not set(started) & set(children(console.pid)), lambda: "it was not reaped")
    assert chain(world) == [] and not scratch_folders(world)


@pytest.mark.parametrize("killed", [False, True])
def test_a_check_dies_with_the_console(console, killed):
    started = start_slow_check(console)
    if killed:
        os.kill(console.pid, signal.SIGKILL)
    else:
        console.quit()
    await_end(*started)
    assert chain(console.world) == [] and not list(console.world.tmp.glob("cagecheck-*/*"))


def test_a_check_that_dies_gives_no_verdict(console):
    start_slow_check(console)
    os.kill(children(console.pid)[0], signal.SIGKILL)
    console.wait("no verdict", "ended by a signal", "Approve (not yet)")


def test_no_verdict_is_shown_that_was_not_recorded(world, console):
    world.db.chmod(0o400)
    console.paste(PASSES)
    console.press("F5", "no verdict", "audit.db", without=["PASSED"])
    assert chain(world) == []


def test_a_policy_broken_meanwhile_stops_the_check(world, console):
    world.write(world.policy, "profile = strict\nnonsense = 1\n")
    console.paste(PASSES)
    console.press("F5", "no verdict", "nonsense")
    world.write(world.policy, "profile = project\n")
    console.press("F5", "PASSED", "· project")
