"""The offer to share, after a repository's hold is approved."""

import subprocess

import pytest

from repository import Repository
from tui.test_screens import assert_screen


@pytest.mark.parametrize("name, env", [("share", {}),
                                       ("share-ascii", {"LANG": "C", "NO_COLOR": "1"})])
def test_it_shows_what_it_would_sign_and_asks_for_the_passphrase(world, terminal, name, env):
    repository = Repository(world, {"README": "one\n"})
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "open sesame", "-f",
                    world.home / "key"], check=True, **world.as_user())
    repository.stage({"a.py": "import socket\n"})
    world.run("gate", "--staged")
    terminal.start(**env).press("F3", "network_import")
    terminal.press("F6", "Approve with a note")
    terminal.answer("only for a constant")
    terminal.wait("& shares that")
    terminal.press("&", "Share with the repository")
    assert_screen(terminal, name)
    assert not (world.work / ".cagecheck").exists()
    terminal.answer("~/key")
    terminal.wait("passphrase")
    terminal.send(b"open sesame\n")
    terminal.wait("1 signed", "Queue")
    assert "only for a constant" in next(world.work.glob(".cagecheck/approvals/*")).read_text()
