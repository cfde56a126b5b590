import contextlib
import fcntl
import os
import select
import struct
import subprocess
import termios

import pytest


@pytest.fixture
def snippets():
    """One program for each verdict."""
    return {"PASSED": "print(6 * 7)\n",
            "HELD": "import socket\nprint('imported')\n",
            "BLOCKED": "print('start')\nopen('/home/dev/.aws/credentials').read()\n"}


@pytest.fixture
def terminal(world):
    """Runs `cagecheck ARGS` on a terminal, typing each answer when its question shows.

    An answer may be a function, which is called then and gives the text.
    """

    def run(*args, answers=(), columns=80, stdout=None):
        ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        process = subprocess.Popen([world.binary, *args], stdin=theirs, stdout=stdout or theirs,
                                   stderr=theirs, **world.as_user())
        os.close(theirs)
        shown, waiting = b"", list(answers)
        try:
            with contextlib.suppress(OSError):  # how a terminal says that its program is gone
                while select.select([ours], [], [], 30)[0]:
                    shown += os.read(ours, 4096)
                    if waiting and shown.endswith(waiting[0][0].encode()):
                        answer = waiting.pop(0)[1]
                        os.write(ours, (answer() if callable(answer) else answer).encode())
            status = process.wait(10)
        finally:
            process.kill()
            os.close(ours)
        assert not waiting, shown
        return status, shown.decode().replace("\r\n", "\n")

    return run
