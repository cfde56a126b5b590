"""A throwaway home, working folder and database for one test of the built program.

When the tests run as root, the program runs as `nobody`, because its users are not root.
"""

import json
import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / os.environ.get("CAGECHECK_BUILD", "build")
PYTHON = "/usr/bin/python3"
EXIT = {"PASSED": 0, "CLEAR": 0, "BLOCKED": 1, "HELD": 3}
SANITIZER_REPORT = 99
SLOWNESS = int(os.environ.get("CAGECHECK_TEST_SLOWNESS", "1"))  # of an emulated processor


class World:
    def __init__(self, ordinary_user=True):
        self.account = pwd.getpwnam("nobody") if ordinary_user and os.geteuid() == 0 else None
        self.root = Path(tempfile.mkdtemp(prefix="cagecheck-test-")).resolve()
        self._own(self.root)
        self.home, self.work, self.outside, self.tmp = (
            self.folder(self.root / name) for name in ("home", "work", "outside", "tmp"))
        self.policy = self.home / ".config/cagecheck/policy.ini"
        self.db = self.home / ".local/share/cagecheck/audit.db"
        # A copy, since the project may lie where `nobody` cannot reach.
        self.binary = shutil.copy(BUILD / "cagecheck", self.root)
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8",
                    "TMPDIR": str(self.tmp)}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run(["chmod", "-R", "u+rwX", self.root], check=False)
        shutil.rmtree(self.root)

    def _own(self, path):
        if self.account:
            os.chown(path, self.account.pw_uid, self.account.pw_gid)

    def folder(self, path):
        if not path.exists():
            self.folder(path.parent)
            path.mkdir()
            self._own(path)
        return path

    def write(self, path, content):
        """Writes a file that the user owns. A relative path is in the working folder."""
        path = self.work / path
        self.folder(path.parent)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        self._own(path)
        return path

    def as_user(self):
        """Arguments for `subprocess` that start a program as this world's user."""
        options = {"cwd": self.work, "env": self.env, "start_new_session": True}
        if self.account:
            options.update(user=self.account.pw_uid, group=self.account.pw_gid, extra_groups=[])
        return options

    def run(self, *args, stdin=b"", through=()):
        """Runs `cagecheck ARGS`, under the command `through` if given. Output comes as text."""
        done = subprocess.run([*through, self.binary, *map(str, args)], capture_output=True,
                              input=stdin.encode() if isinstance(stdin, str) else stdin,
                              timeout=60 * SLOWNESS, check=False, **self.as_user())
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode != SANITIZER_REPORT, done.stderr
        return done

    def receipt(self, command, source, *flags, args=(), through=()):
        done = self.run(command, "--json", *flags, "-", *(["--", *args] if args else []),
                        stdin=source, through=through)
        assert done.returncode != 2, done.stderr
        receipt = json.loads(done.stdout)
        assert done.returncode == EXIT[receipt["verdict"]], done.stderr
        return receipt

    def check(self, source, *flags, **options):
        return self.receipt("check", source, *flags, **options)

    def rehearse(self, *args, **options):
        done = self.run("try", "--json", *args, **options)
        assert done.returncode != 2, done.stderr
        return json.loads(done.stdout)

    def scan(self, source, *flags):
        return self.receipt("scan", source, *flags)

    def query(self, sql, *values):
        with closing(sqlite3.connect(f"file:{self.db}?mode=ro", uri=True)) as db:
            return db.execute(sql, values).fetchall()


def found(receipt, source=None):
    """The findings that count, as (rule, line, target)."""
    return [(f["rule"], f["line"], f["target"]) for f in receipt["findings"]
            if f["action"] != "note" and source in (None, f["source"])]
