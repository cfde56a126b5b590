"""Drives the real console in a tmux server of its own, waiting on what the screen shows."""

import re
import shlex
import subprocess
import time
import unicodedata

from processes import (asleep_through, await_end, children, descendants, eventually,
                       wait_until_asleep)

BURST_PAUSE = 0.04  # input that comes sooner after other input is read together with it
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"


def columns(text):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
               for c in text)


class Console:
    """A shell in a terminal, as the world's user, from which `start` runs the console.

    However slowly the console runs, a test sees only whole frames, and its input does not overtake
    the answer to its last."""

    def __init__(self, world, size=(80, 24)):
        self.world = world
        self.started = None  # the console's process
        self.unanswered = None  # the screen that the last input met, until it has changed
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", size[0], "-y", size[1],
                  "env", "PS1=shell> ", "HISTFILE=", "dash", "-i", ";", "set", "status", "off")
        self.resize(*size)
        self.wait("shell>")

    def close(self):
        started = descendants(int(self.show("pane_pid")))
        self.tmux("kill-server")
        await_end(*started)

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
        self.started = self.pid
        self.wait("Verdict")
        return self

    @property
    def pid(self):
        return children(int(self.show("pane_pid")))[0]

    def show(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def _await_answer(self):
        if self.started and self.unanswered:
            self.screen()  # tmux has passed the input on once it answers this
            wait_until_asleep(self.started, BURST_PAUSE)
        self.unanswered = None

    def _input(self, *command, stdin=b""):
        self._await_answer()
        self.unanswered = self.tmux("capture-pane", "-p", ";", *command, stdin=stdin)

    def keys(self, *keys):
        """Sends them all at once, as a script does."""
        self._input("send-keys", *keys)

    def _paste(self, data, *flags):
        self._input("load-buffer", "-", ";", "paste-buffer", *flags,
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
        def fits(screen):
            return (screen and all(text in screen for text in texts)
                    and not any(text in screen for text in without) and screen)
        if fits(self.unanswered):
            self._await_answer()
        self.unanswered = None
        return eventually(lambda: fits(asleep_through(self.started, self.screen)),
                          lambda: f"wanted {texts} without {without}:\n{self.screen()}")

    def settled(self):
        """The screen once it has stopped changing, so that no frame is caught half drawn."""
        self._await_answer()

        def probe():
            before = self.screen()
            time.sleep(0.03)
            return self.screen() == before and before
        return eventually(probe, lambda: f"it keeps changing:\n{self.screen()}")

    def wait_until_asleep(self, seconds):
        wait_until_asleep(self.pid, seconds)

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
