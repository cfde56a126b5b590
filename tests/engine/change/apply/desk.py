"""A folder to rehearse in, on the data folder's file system or on another, and what it holds."""

import json
import os
import shutil
import stat
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from world import BUILD

LONG_AGO = 1_600_000_000 * 10**9
AGE = "find . -exec touch -h -d @1000000000.5 {} +"


def read_tree(top):
    """Each entry's mode, owner, time unless that is recent, bytes, attributes and other names."""
    tree, names = {}, {}

    def read(path, name):
        info = os.lstat(path)
        is_file, is_folder = stat.S_ISREG(info.st_mode), stat.S_ISDIR(info.st_mode)
        twins = names.setdefault(info.st_ino, set())
        twins.add(name)
        is_closed = (is_file or is_folder) and not os.access(path, os.R_OK | is_folder * os.X_OK)
        if is_closed:
            os.chmod(path, info.st_mode | 0o500)
        content = Path(path).read_bytes() if is_file else os.path.islink(path) and os.readlink(path)
        keys = os.listxattr(path, follow_symlinks=False)
        tree[name] = (oct(info.st_mode), info.st_uid, info.st_gid, min(info.st_mtime_ns, LONG_AGO),
                      content, {key: os.getxattr(path, key) for key in keys}, twins)
        for inner in os.listdir(path) if is_folder else ():
            read(f"{path}/{inner}", f"{name}/{inner}")
        if is_closed:
            os.chmod(path, info.st_mode)

    read(str(top), ".")
    return tree


class Desk:
    def __init__(self, world, top):
        self.world, self.top, self.path = world, top, world.folder(top / "desk")
        self.stages = world.db.parent / "rehearsals"
        self.faulty = shutil.copy(BUILD / "tests/engine/change/apply/faulty", world.root)

    def shell(self, line, folder=None):
        """Runs it for real, as the user."""
        subprocess.run(["bash", "-ec", line], check=True,
                       **{**self.world.as_user(), "cwd": folder or self.path})

    def tree(self):
        return read_tree(self.path)

    def rehearse(self, line, *flags):
        """Gives the id of an approved rehearsal."""
        done = self.world.run("try", "--json", "--in", self.path, *flags, "-c", line)
        receipt = json.loads(done.stdout)
        assert receipt["run"]["exit"] == 0, receipt["run"]["stderr"]
        self.expect(0, "approve", receipt["id"], "--yes", "--note", "meant")
        return receipt["id"]

    def prepare(self, setup, line):
        """Gives an approved rehearsal of the line, and the trees before it and after a real run."""
        twin = self.world.folder(self.top / "twin")
        self.shell(f"{setup}\n{AGE}")
        self.shell(f"{setup}\n{AGE}\n{line}", twin)
        return self.rehearse(line), self.tree(), read_tree(twin)

    def expect(self, status, *args):
        done = self.world.run(*args)
        assert done.returncode == status, done.stderr
        return done

    def refuses(self, *args):
        """Gives the reason, and sees that nothing has changed."""
        before = self.tree()
        done = self.expect(1, *args)
        assert self.tree() == before
        return done.stderr.replace(f"{self.path}/", "")

    def spoil(self, mode, step, *args):
        """Runs cagecheck under faulty.c. The result has the `calls` that write."""
        done = self.world.run(*args, through=[self.faulty, mode, str(step)])
        done.calls = [line[1:] for line in done.stderr.splitlines() if line.startswith("@")]
        return done

    def recorded(self):
        rows = self.world.query("select state from chain where kind = 'apply' order by position")
        return [state for state, in rows]


@contextmanager
def desk_on(world, place):
    """`place` is "home" or "elsewhere"."""
    above = world.root if place == "home" else "/dev/shm"
    top = Path(tempfile.mkdtemp(prefix="cagecheck-test-", dir=above))
    if world.account:
        os.chown(top, world.account.pw_uid, world.account.pw_gid)
    try:
        yield Desk(world, top)
    finally:
        subprocess.run(["chmod", "-R", "u+rwX", top], check=False)
        shutil.rmtree(top)
