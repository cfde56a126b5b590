"""The Queue's questions as whole screens, compared as in test_screens.py."""

import pytest

from tui.test_screens import assert_screen


@pytest.mark.parametrize("suffix, env", [("", {}), ("-ascii", {"LANG": "C", "NO_COLOR": "1"})],
                         ids=["usual", "ascii"])
def test_the_whole_screens(world, terminal, suffix, env):
    for source in ("print(input())\n", "import socket\n"):
        world.check(source)
    terminal.start(**env).press("F3", "network_import")
    for key, text, name, leave in (("#", "Comment:", "comment", "Escape"),
                                   (">", "Note:", "send", "Escape"),
                                   ("M-d", "Dismiss it?", "dismiss", "y"),
                                   ("M-z", "A hold waits", "take-back", "Escape"),
                                   ("M-i", "Standard input:", "input", "F10")):
        terminal.press(key, text)
        assert_screen(terminal, f"queue-{name}{suffix}")
        terminal.press(leave, without=[text])
