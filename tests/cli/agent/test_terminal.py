"""An agent has a terminal of its own, which works as the user's would."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from processes import await_end, descendants, eventually, program
from tui.console import Console
from world import PYTHON

# A reader in a session of its own is out of reach of job control.
LISTENS = """
import os, time
if not os.fork():
    os.setsid()
    with open('heard', 'ab', 0) as heard:
        while data := os.read(0, 100):
            heard.write(data)
print('listening')
time.sleep(60)
"""

ONE_KEY = """
import os, tty
keys = os.open('/dev/tty', os.O_RDWR)
tty.setcbreak(keys)
print('given', input())
print('pressed', os.read(keys, 1))
"""

# The terminal answers the last question in any case, and in order.
ASKS_FOR_CLIPBOARD = r"""
import os, time, tty
tty.setraw(0)
print('ready', flush=True)
os.read(0, 1)
for stream, piece in zip(%r * 2, [b'\033]5', b'2;c;b3du\a', b'\033]5', b'2;c;?\a\033[c']):
    os.write(stream, piece)
    time.sleep(0.03)
heard = b''
while b'\033[?' not in heard:
    heard += os.read(0, 100)
print('heard', heard, flush=True)
"""

PASTED = """
import os, time, tty
tty.setcbreak(0)
print('ready')
time.sleep(0.3)
size = 0
while size < 200000:
    size += len(os.read(0, 4096))
print('x' * size, 'read', size)
"""


@pytest.fixture
def shell(agent):
    console = Console(agent.world)
    console.shell(f"a() {{ {agent.world.binary} agent start work -- \"$@\"; }}; usual=$(stty -g)")
    yield console
    console.close()


def python(shell, source, before="", after=""):
    script = shell.world.write("script.py", source)
    shell.shell(f'{before} {shell.world.binary} agent start work -- {PYTHON} -Sc "$(cat {script})" '
                + after)


def has_ended(shell):
    return eventually(lambda: not descendants(int(shell.show("pane_pid"))))


def is_raw(shell):
    return b"-icanon" in subprocess.check_output(["stty", "-F", shell.show("pane_tty")])


def is_as_before(shell):
    shell.shell('[ "$(stty -g)" = "$usual" ] && echo modes $((1 + 1))')
    return shell.wait("modes 2")


def test_the_terminal_works_as_usual(shell):
    shell.launch("agent", "start", "work", "--", "env", "PS1=inside> ", "bash", "--norc")
    shell.wait("inside>")
    shell.shell("echo asleep $((1 + 1)); sleep 60")
    shell.wait("asleep 2")
    eventually(lambda: "sleep" in map(program, descendants(shell.pid)))
    shell.press("C-z", "Stopped")
    shell.resize(70, 20)
    shell.shell("kill -9 %1; until [ \"$(stty size)\" = '20 70' ]; do :; done; stty size; suspend")
    shell.wait("\n20 70", "\nshell>")
    assert is_as_before(shell)
    shell.shell("fg")
    shell.shell("exit 7")
    assert has_ended(shell) and shell.exit_status() == 7 and is_as_before(shell)


@pytest.mark.parametrize("behind", ["", "&"])
def test_what_is_typed_to_the_shell_does_not_reach_it(shell, behind):
    python(shell, LISTENS, after=behind)
    shell.wait("listening")
    (heard,) = shell.world.home.glob("**/clone/heard")
    if not behind:
        shell.press("C-z", "Stopped")
    for number in range(3):
        shell.shell(f"echo password $((10 + {number}))")
        shell.wait(f"password {10 + number}")
    shell.shell("fg")
    eventually(lambda: is_raw(shell))
    shell.shell("for the agent")
    assert eventually(heard.read_text) == "for the agent\n"
    shell.keys("C-c")
    assert has_ended(shell) and shell.exit_status() == 130 and is_as_before(shell)


def test_with_no_input_it_leaves_the_keyboard_alone_and_ctrl_c_still_ends_it(shell):
    shell.shell("a sh -c 'echo up $((1 + 1)); exec sleep 60' </dev/null")
    shell.wait("up 2")
    assert not is_raw(shell)
    shell.keys("C-c")
    assert has_ended(shell) and shell.exit_status() == 130


def test_one_whose_input_is_piped_can_still_ask_for_keys(shell):
    python(shell, ONE_KEY, before="echo piped |")
    shell.wait("given piped")
    shell.press("y", "pressed b'y'")
    assert has_ended(shell) and is_as_before(shell)


def test_piped_output_is_untouched_and_prints_in_line(shell):
    shell.shell("a sh -c 'echo one; echo two; read go' | tee out")
    shell.wait("one\ntwo\n")
    shell.shell("")
    assert has_ended(shell) and (shell.world.work / "out").read_bytes() == b"one\ntwo\n"


def test_an_archive_crosses_a_pipe_whole_and_a_reader_may_leave_early(shell):
    shell.shell("a sh -c 'cat /bin/bash; printf \"\\033\"' | (sleep 0.2; cat >out); "
                "{ a yes; echo ended $? >&2; } | head -1")
    shell.wait("ended 141")
    assert (shell.world.work / "out").read_bytes() == Path("/bin/bash").read_bytes() + b"\033"


@pytest.mark.parametrize("streams, after", [
    ((1, 1), ""), ((1, 1), "| tee out"), ((2, 1), "2>&1 | cat"), ((1, 2), "| cat"),
    ((1, 2), "2>&1 >&3 | cat >&2; } 3>&1 | cat")])
def test_the_clipboard_is_neither_read_nor_set(shell, streams, after):
    python(shell, ASKS_FOR_CLIPBOARD % (streams,), "{" * after.count("}"), after)
    shell.wait("ready")
    shell.tmux("set", "-s", "set-clipboard", "on", ";", "set-buffer", "private")
    screen = shell.press("g", "heard b").replace("\n", "")
    assert "cHJpdmF0ZQ" not in screen and "]52;" not in screen
    assert '"own"' not in shell.tmux("list-buffers")
    assert has_ended(shell)


def test_a_full_screen_program_draws_as_it_does_outside(shell):
    python(shell, """
import curses
def draw(screen):
    curses.init_pair(1, curses.COLOR_RED, curses.COLOR_BLUE)
    screen.box()
    screen.addstr(3, 5, 'caf\u00e9 \u201cdrawn\u201d', curses.color_pair(1) | curses.A_BOLD)
    screen.addstr(4, 5, 'up %s' % (screen.getch() == curses.KEY_UP))
    screen.getch()
curses.wrapper(draw)
""")
    shell.wait("caf\u00e9 \u201cdrawn\u201d")
    shell.press("Up", "up True")
    inside = shell.screen(colours=True)
    shell.press("q", "shell>")
    assert has_ended(shell)
    shell.shell(f"{PYTHON} -S script.py")
    shell.wait("drawn")
    shell.press("Up", "up True")
    assert shell.screen(colours=True) == inside


def test_a_long_paste_and_the_last_output_arrive_whole(shell):
    python(shell, PASTED)
    shell.wait("ready")
    shell.send(b"x" * 200000)
    shell.wait("read 200000")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, None])
def test_nothing_outlives_a_signal_or_the_closing_of_the_terminal(agent, shell, number):
    shell.shell("a sh -c 'setsid sleep 60 & echo up $((1 + 1)); wait'")
    shell.wait("up 2")
    family = descendants(int(shell.show("pane_pid")))
    if number:
        os.kill(shell.pid, number)
        assert has_ended(shell) and shell.exit_status() == 128 + number
    else:
        shell.tmux("respawn-pane", "-k", "sleep 60")
    await_end(*family)
    assert agent.events()[-1]["act"] == "end"
