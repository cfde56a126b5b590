"""Drives the real console in a tmux server of its own, waiting on what the screen shows."""

import re
import shlex
import subprocess
import time
import unicodedata
from pathlib import Path

PATIENCE = 20
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"


def eventually(probe, describe):
    """The first true value of `probe()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.01)
    return value


def columns(text):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
               for c in text)


def children(pid):
    try:
        return [int(p) for p in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except OSError:
        return []


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Console:
    """A shell in a terminal, as the world's user, from which `start` runs the console."""

    def __init__(self, world, size=(80, 24)):
        self.world = world
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", size[0], "-y", size[1],
                  "env", "PS1=shell> ", "HISTFILE=", "dash", "-i", ";", "set", "status", "off")
        self.resize(*size)
        self.wait("shell>")

    def close(self):
        started = descendants(int(self.show("pane_pid")))
        self.tmux("kill-server")
        eventually(lambda: not any(map(alive, started)), lambda: "the console outlived tmux")

    def tmux(self, *args, stdin=b""):
        done = subprocess.run(["tmux", "-u", "-S", self.world.root / "tmux", *map(str, args)],
                              input=stdin, capture_output=True, check=False,
                              **{**self.world.as_user(),
                                 "env": {**self.world.env, "SHELL": "/bin/sh"}})
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def shell(self, command):
        self.send(command.encode() + b"\n")

    def launch(self, *args, **env):
        words = ["env", *(f"{k}={v}" for k, v in env.items()), self.world.binary, *args]
        self.shell(shlex.join(map(str, words)))

    def start(self, *args, **env):
        self.launch(*args, **env)
        self.wait("Verdict")
        return self

    @property
    def pid(self):
        return children(int(self.show("pane_pid")))[0]

    def show(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def keys(self, *keys):
        """Sends them all at once, as a script does."""
        self.tmux("send-keys", *keys)

    def _paste(self, data, *flags):
        self.tmux("load-buffer", "-", ";", "paste-buffer", *flags,
                  stdin=data.encode() if isinstance(data, str) else data)

    def paste(self, text, marked=True):
        """As tmux pastes: with CR for LF."""
        self._paste(text, *(["-p"] if marked else []))

    def send(self, data):
        """Exactly these bytes."""
        self._paste(data, "-r")

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def wait(self, *texts, without=()):
        """The first screen that shows all of `texts` and none of `without`."""
        def probe():
            screen = self.screen()
            return (all(text in screen for text in texts)
                    and not any(text in screen for text in without) and screen)
        return eventually(probe, lambda: f"wanted {texts} without {without}:\n{self.screen()}")

    def settled(self):
        """The screen once it has stopped changing, so that no frame is caught half drawn."""
        def probe():
            before = self.screen()
            time.sleep(0.03)
            return self.screen() == before and before
        return eventually(probe, lambda: f"it keeps changing:\n{self.screen()}")

    def wait_until_asleep(self, seconds):
        """Waits for a stretch of that length in which the console is never woken."""
        status = Path(f"/proc/{self.pid}/status")

        def switches():
            return re.findall(r"ctxt_switches:\s+(\d+)", status.read_text())

        def undisturbed():
            before = switches()
            time.sleep(seconds)
            return switches() == before
        eventually(undisturbed, lambda: "it keeps waking")

    def press(self, key, *texts, without=()):
        self.keys(key)
        return self.wait(*texts, without=without)

    def answer(self, note):
        """Types a note or a reason, and presses Enter once that is drawn."""
        self.press(note, note)
        self.keys("Enter")

    def check(self, source, verdict):
        self.paste(source)
        return self.press("F5", verdict, "Findings")

    def quit(self):
        """Everything sent before has been dealt with once this returns."""
        self.keys("F10")
        eventually(lambda: not children(int(self.show("pane_pid"))), self.screen)

    def exit_status(self):
        self.shell("echo status=$?.")
        return int(eventually(lambda: re.search(r"status=(\d+)\.", self.screen()), self.screen)[1])
