"""A branch in the Queue, from its review to its merge."""

import pytest

from repository import Repository
from tui.test_screens import assert_screen


@pytest.fixture
def repo(world):
    made = Repository(world, {"app.txt": "one\n", "requirements.txt": "flask\n",
                              "Makefile": "test:\n\tgrep two app.txt\n"})
    made.git("checkout", "-b", "fix")
    made.commit({"app.txt": "two\n", "requirements.txt": "flask\nrich\n", "uv.lock": "rich\n",
                 ".github/workflows/ci.yml": "on: push\n"})
    made.git("checkout", "main")
    return made


def open_review(console):
    console.press("M-g", "Review a branch")
    console.answer("fix")
    return console.wait("0 of 4 seen", "+on: push")


def test_a_branch_is_read_tested_and_merged_in_the_console(terminal, world, repo):
    open_review(terminal.start())
    terminal.press("M", "1 of 4 seen", "+rich")
    terminal.press("M", "2 of 4 seen", "+two")
    repo.git("checkout", "fix")
    repo.commit({"requirements.txt": "flask\nleft-pad\n"})
    repo.git("checkout", "main")
    terminal.press("F6", "stale")
    world.run("agent", "review", "fix")
    terminal.wait("this is its new review", "1 of 4 seen")
    terminal.press("!", "1 of 4 seen, tests passed")
    terminal.press("F6", "This merges")
    terminal.answer("read it")
    terminal.wait("Merged fix")
    assert repo.git("rev-parse", "HEAD") == repo.git("rev-parse", "fix")
    assert repo.git("status", "--short") == ""


def test_a_branch_that_was_merged_elsewhere_leaves_the_queue(terminal, world, repo):
    world.run("agent", "review", "fix")
    repo.git("merge", "--squash", "fix")
    repo.commit({})
    terminal.start().press("F3", "Nothing waits")


@pytest.mark.parametrize("name, settings",
                         [("branch", {}), ("branch-ascii", {"LC_ALL": "C", "NO_COLOR": "1"})])
def test_the_screen_of_a_branch(terminal, repo, name, settings):
    open_review(terminal.start(**settings))
    terminal.press("Enter", without=["commit up to"])
    assert_screen(terminal, name)
