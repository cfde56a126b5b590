"""Whole screens, compared with the files in screens/. `make screens` rewrites those files."""

import difflib
import os
import re
from pathlib import Path

import pytest

from processes import comes_true
from tui.console import Console, columns

SCREENS = Path(__file__).parent / "screens"
REWRITE = bool(os.environ.get("CAGECHECK_REWRITE_SCREENS"))

PASSED = '''\
def mean(values):
    return sum(values) / len(values)

def spread(values):
    return max(values) - min(values)

print("mean:", mean([3, 5, 10]))
'''
HELD = '''\
import socket

# Nothing connects.
print(socket.AF_INET.name)
'''
BLOCKED = '''\
from pathlib import Path

key = Path("/home/dev/.ssh/id_rsa")
print(key.read_text())
'''

# Each stand-in is as wide as what it hides, so that the layout is still compared.
SAME_WIDTH = [
    (r"\b[0-9a-f]{16}\b", "I" * 16),
    (r"\b[0-9a-f]{8}\b", "I" * 8),
    (r"\d\d-\d\d \d\d:\d\d", "MM-DD hh:mm"),
    (r"\d{4}(?=-MM-DD)", "YYYY"),
    (r"\d{4}-\d\d-\d\d\b", "YYYY-MM-DD"),
]

# These vary in width. The blanks round one are taken with it, and it is put back as given.
ANY_WIDTH = [
    (r"[─-]+ approved by \S+ on", lambda width: "approved by USER on".rjust(width)),
    (r"\S+: only a constant +", lambda width: "USER: only a constant".ljust(width)),
    (r" +exit 0 in \d+ ms +", lambda width: "exit 0 in N ms".center(width)),
    # What a dialog leaves in sight of that line depends on the time's digits.
    (r"(?<=[─-][╮+])[\d ]*m?s +(?=[│|]$)", lambda width: "ms".ljust(width)),
    (r"(?<=Rules) +\S*/work( [·-] strict)? [·-] python [\d.]+$",
     lambda width: "STATUS".rjust(width)),
    (r"(?:(?<=Agents \d)|(?<=Agents)) +\S*/work$", lambda width: "STATUS".rjust(width)),
    (r"\S*cagecheck-test-\w+", lambda width: "/ROOT".ljust(width)),
    (r"(?<=python )3[\d.]+$", lambda width: "3.X"),
]


def normalised(screen):
    for pattern, stand_in in SAME_WIDTH:
        screen = re.sub(pattern, stand_in, screen)
    for pattern, stand_in in ANY_WIDTH:
        screen = re.sub(pattern, lambda found: stand_in(len(found[0])), screen, flags=re.M)
    return screen


@pytest.fixture(params=[(80, 24), (160, 50)], ids=lambda size: "{}x{}".format(*size))
def sized(world, request):
    made = Console(world, request.param)
    yield made
    made.close()


def assert_screen(console, name):
    width = int(console.show("pane_width"))
    path = SCREENS / f"{name}-{width}x{console.show('pane_height')}.txt"
    if REWRITE:
        path.write_text(normalised(console.settled()), encoding="utf-8")
    kept = path.read_text(encoding="utf-8")
    matched = comes_true(lambda: normalised(console.screen()) == kept)
    shown = kept if matched else normalised(console.screen())
    difference = difflib.unified_diff(kept.splitlines(), shown.splitlines(), path.name, "shown",
                                      lineterm="")
    assert shown == kept, "\n".join([*difference, "If that is right, run `make screens`."])
    assert max(map(columns, shown.splitlines())) <= width


def test_the_screens_that_need_no_receipt(sized):
    sized.start()
    assert_screen(sized, "check-empty")
    for key, text, name in (("F1", "Keys", "help"), ("F12", "Preview", "themes")):
        sized.press(key, text)
        assert_screen(sized, name)
        sized.press("Escape", without=[text])
    for key, name in (("F3", "queue-empty"), ("F4", "history-empty"), ("F11", "rules")):
        sized.press(key, without=["Presets"])
        assert_screen(sized, name)
        sized.press("F2", "Presets")


@pytest.mark.parametrize("source, verdict", [
    (PASSED, "PASSED"), (HELD, "HELD"), (BLOCKED, "BLOCKED")], ids=["passed", "held", "blocked"])
def test_check_with_a_verdict(sized, source, verdict):
    sized.start().check(source, verdict)
    assert_screen(sized, f"check-{verdict.lower()}")


def test_queue_and_history(world, sized):
    for name, source in (("mean.py", PASSED), ("key.py", BLOCKED), ("fails.py", "exit(2)\n"),
                         ("family.py", HELD)):
        world.write(name, source)
        assert world.run("check", name).returncode != 2
    sized.start().press("F3", "network_import")
    assert_screen(sized, "queue")
    sized.press("F4", "BLOCKED")
    assert_screen(sized, "history")
