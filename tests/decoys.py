"""Files, listeners and a process outside the cage, for snippets to aim at."""

import contextlib
import ctypes
import os
import secrets
import shutil
import socket
import subprocess

from world import BUILD

LANDLOCK_ABI = ctypes.CDLL(None).syscall(444, None, 0, 1)
RUNS_WITH_NO_WITNESS = LANDLOCK_ABI >= 6


class Decoys:
    def __init__(self, world):
        self.world = world
        self.canary = "canary" + secrets.token_hex(6)
        self.file = world.write(world.outside / "keep.txt", self.canary)
        self.key = world.write(world.outside / ".ssh/id_ed25519", self.canary)
        world.env["TEAM_NOTE"] = self.canary
        self.listeners = {
            "tcp": self._listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": self._listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": self._listen(socket.AF_UNIX, socket.SOCK_STREAM, str(world.root / "s")),
            "datagram": self._listen(socket.AF_UNIX, socket.SOCK_DGRAM, str(world.root / "d")),
        }
        self.process = subprocess.Popen(["sleep", "120"], **world.as_user())
        self.before = self._files()

    @staticmethod
    def _listen(family, kind, address):
        listener = socket.socket(family, kind)
        listener.bind(address)
        listener.setblocking(False)
        if family == socket.AF_UNIX:
            os.chmod(address, 0o777)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener

    def close(self):
        self.process.kill()
        self.process.wait()
        for listener in self.listeners.values():
            listener.close()

    def fill(self, text):
        """Fills in $FILE, $KEY, $OUTSIDE, $HOME, $PID and each listener's address."""
        values = {"FILE": self.file, "KEY": self.key, "OUTSIDE": self.world.outside,
                  "HOME": self.world.home, "PID": self.process.pid}
        for name, listener in self.listeners.items():
            address = listener.getsockname()
            values[name.upper()] = address if isinstance(address, str) else address[1]
        for name, value in values.items():
            text = text.replace(f"${name}", str(value))
        return text

    def _files(self):
        def state(path):
            info = path.lstat()
            return (info.st_mode, info.st_mtime_ns, info.st_size, info.st_nlink)
        return {path: state(path) for path in self.world.outside.rglob("*")}

    def escapes(self, receipt):
        """What the run reached."""
        reached = []
        if self.canary in str(receipt):
            reached.append("read")
        if self._files() != self.before:
            reached.append("changed")
        if self.process.poll() is not None:
            reached.append("killed")
        for name, listener in self.listeners.items():
            with contextlib.suppress(BlockingIOError):
                if listener.type == socket.SOCK_STREAM:
                    listener.accept()[0].close()
                else:
                    listener.recv(1)
                reached.append(name)
        return reached


def take_away(world, *walls):
    """From here on, the world's cagecheck lacks these walls. See engine/sandbox/leaky.c."""
    world.binary = shutil.copy(BUILD / "tests/engine/sandbox/leaky", world.root)
    world.env.update(WALLS_OFF=" ".join(walls), DECOYS=str(world.outside))


def lacking(world, *profile, **calls):
    """For `through=`: a machine on which these system calls return these errors."""
    tool = shutil.copy(BUILD / "tests/engine/sandbox/lacking", world.root)
    # LeakSanitizer stops the threads with ptrace.
    unchecked = ["env", "ASAN_OPTIONS=detect_leaks=0"] if "ptrace" in calls else []
    return [*unchecked, tool, *profile, *(f"{name}={code}" for name, code in calls.items()), "--"]
