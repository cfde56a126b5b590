"""A full-screen program on a pseudo-terminal, timed by what it writes."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.lab import Lab, WrongResult

COLUMNS, ROWS = 160, 50
PATIENCE, QUIET = 30, 0.05
ESCAPE = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|\(B)")


class Terminal:
    def __init__(self, fd: int, pid: int, started: float) -> None:
        self._fd, self.pid, self.started = fd, pid, started
        self._last_read = started

    def _read(self) -> bytes:
        self._last_read = time.perf_counter()
        try:
            return os.read(self._fd, 1 << 16)
        except OSError as error:
            raise WrongResult("the program left its terminal") from error

    def exchange(self, keys: bytes, text: str) -> float:
        """Sends the keys, and returns the seconds until the program has written `text`."""
        started = time.perf_counter()
        unsent, output = memoryview(keys), b""
        while text.encode() not in ESCAPE.sub(b"", output):
            if time.perf_counter() - started > PATIENCE:
                raise WrongResult(f"{text!r} did not appear, after: {output[-500:]!r}")
            readable, writable, _ = select.select([self._fd], [self._fd] if unsent else [], [], 1)
            if writable:
                unsent = unsent[os.write(self._fd, unsent):]
            if readable:
                output = output[-1000:] + self._read()
        if unsent:
            raise WrongResult(f"{text!r} appeared before all the keys were sent")
        return time.perf_counter() - started

    def answer(self, keys: bytes, quiet: float = QUIET) -> float:
        """Sends a few keys, and returns the seconds until the end of what they make it write."""
        started = time.perf_counter()
        os.write(self._fd, keys)
        if not select.select([self._fd], [], [], PATIENCE)[0]:
            raise WrongResult(f"{keys!r} changed nothing on the screen")
        self.drain(quiet)
        return self._last_read - started

    def drain(self, quiet: float = QUIET) -> None:
        """Reads until the program falls silent, for a bounded time."""
        deadline = time.perf_counter() + PATIENCE
        while select.select([self._fd], [], [], quiet)[0]:
            self._read()
            if time.perf_counter() > deadline:
                raise WrongResult("the program never stops drawing")


@contextmanager
def on_terminal(lab: Lab, argv: Sequence[str | Path]) -> Iterator[Terminal]:
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    os.set_blocking(ours, False)
    started = time.perf_counter()
    with subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs, cwd=lab.work,
                          env={**lab.env, "TERM": "xterm-256color"},
                          start_new_session=True) as process:
        os.close(theirs)
        try:
            yield Terminal(ours, process.pid, started)
        finally:
            process.kill()
            os.close(ours)
