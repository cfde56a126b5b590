"""The code and the policy in the user's own editor."""

import os
import signal

import pytest

from processes import eventually
from tui.test_terminal import assert_restored, modes

SHELL = "import os\nif len(dir()) < 0:\n    os.system('git status')\n"
WAITS = 'trap "echo interrupted" INT; echo editing; until read line; do :; done; echo $line >>"$1"'


def editor(world, script):
    world.write("my editor", script + "\n")
    return "sh './my editor'"


def test_visual_edits_the_code_in_private_and_undo_takes_it_back(world, terminal):
    script = 'stat -c %a "$1" "${1%/*}" >modes; cp "$1" "$1~"; sed -i s/old/new/ "$1"'
    terminal.start(VISUAL=editor(world, script), EDITOR="false").check("old = 1\n", "PASSED")
    terminal.press("C-g", "new = 1", "STALE")
    assert (world.work / "modes").read_text() == "600\n700\n"
    assert not list(world.tmp.glob("cagecheck-edit-*"))
    terminal.press("C-u", "old = 1")


@pytest.mark.parametrize("command, said", [
    ("no-such-editor", "Cannot start the editor no-such-editor"), ("false", "editor false failed"),
    ("truncate -s 9M", "8 MB")])
def test_an_editor_that_fails_costs_neither_text_nor_verdict(terminal, command, said):
    terminal.start(EDITOR=command).check("kept = 1\n", "PASSED")
    terminal.press("C-g", said, "kept = 1", "PASSED")


def test_ctrl_c_is_the_editors_and_ctrl_z_stops_both(world, terminal):
    before = modes(terminal)
    terminal.start(EDITOR=editor(world, WAITS))
    during = modes(terminal)
    terminal.press("C-g", "editing")
    assert modes(terminal) == before
    terminal.press("C-c", "interrupted")
    terminal.press("C-z", "Stopped")
    terminal.shell("fg")
    terminal.shell("typed_there")
    terminal.wait("1  typed_there", "F10 Quit")
    assert modes(terminal) == during


def test_sigterm_waits_for_the_editor_and_keeps_its_text(world, terminal):
    before = modes(terminal)
    terminal.start(EDITOR=editor(world, WAITS)).press("C-g", "editing")
    os.kill(terminal.pid, signal.SIGTERM)
    terminal.shell("typed_there")
    terminal.wait("Terminated")
    assert_restored(terminal, before)
    terminal.start().wait("1  typed_there")


def open_policy(world, terminal, script, *shown):
    terminal.start(EDITOR=editor(world, script)).check(SHELL, "BLOCKED")
    terminal.press("C-b", "Edit the policy?", "subprocess = git")
    terminal.press("y", *shown)


def test_a_block_is_lifted_only_by_editing_the_policy_and_checking_again(world, terminal):
    open_policy(world, terminal, r"""sed -i 's/^#\(\[expect\]\|subprocess = git .*\)$/\1/' "$1" """,
                "policy is saved", "F6 Approve (blocked)")
    terminal.press("F5", "HELD")
    assert world.policy.stat().st_mode & 0o777 == 0o600


def test_leaving_the_editor_at_once_changes_nothing(world, terminal):
    open_policy(world, terminal, "true", "policy is unchanged")
    assert not world.policy.exists()


def test_unused_suggestions_are_dropped_and_a_linked_policy_stays_linked(world, terminal):
    real = world.write("dotfiles/policy.ini", "[limits]\ntime = 7s\n")
    world.folder(world.policy.parent)
    world.policy.symlink_to(real)
    open_policy(world, terminal, 'sed -i s/7s/8s/ "$1"', "policy is saved")
    assert world.policy.is_symlink() and real.read_text() == "[limits]\ntime = 8s\n"
    terminal.press("F5", "BLOCKED", without=["policy is saved"])


def test_a_broken_policy_is_named_and_can_be_opened_again(world, terminal):
    world.write(world.policy, "profile = strict\n")
    open_policy(world, terminal, """sed -i 's/strict/strikt/; t; s/strikt/project/' "$1" """,
                "strikt")
    terminal.press("F5", "no verdict")
    terminal.press("C-b", "Edit the policy?")
    terminal.press("y", "· project")


def test_a_policy_changed_meanwhile_is_not_overwritten(world, terminal):
    world.write(world.policy, "# first\n")
    open_policy(world, terminal, f'echo "# theirs" >{world.policy}; echo "# mine" >"$1"',
                "meanwhile")
    assert world.policy.read_text() == "# theirs\n"
    kept = eventually(lambda: list(world.tmp.glob("*/policy.ini")), terminal.screen)
    assert kept[0].read_text() == "# mine\n"
