"""Where the witness opens every file for a command, the command can tell no difference."""

import os

import pytest

from world import PYTHON

OPENS = """
import fcntl, os, pty, subprocess, sys, threading
from os import O_RDONLY, O_RDWR, O_CREAT, O_EXCL, O_NOFOLLOW, O_TRUNC, O_APPEND, O_NONBLOCK
os.chdir(sys.argv[1]); os.umask(0o027); os.mkdir('d'); os.mkfifo('fifo')
open('f', 'w').write('text'); open('locked', 'w').close(); os.chmod('locked', 0)
for name, target in ('link', 'f'), ('loop', 'loop'), ('ahead', 'd/later'), ('up', '..'):
    os.symlink(target, name)
pipe, folder, memory = os.pipe(), os.open('d', 0), os.memfd_create('m')
for path in ('f f/ f/. f/x d d/ d/.. d/../f link loop ahead absent absent/x locked /dev/null '
             f'/dev/urandom /dev/fd/{pipe[0]} /dev/fd/{memory} /proc/self/cwd/f /proc/self/maps '
             f'/proc/self/fd/{folder}/../f /proc/{os.getppid()}/stat up/{sys.argv[1]}/f').split():
    for flags in (O_RDONLY, O_RDONLY | O_NOFOLLOW, O_RDWR | O_APPEND | O_NONBLOCK,
                  O_RDWR | O_CREAT, O_RDWR | O_CREAT | O_EXCL):
        if flags & O_RDWR and (path.startswith(('/proc/', '/dev/u')) or path == 'f/'):
            continue
        try:
            fd = os.open(path, flags, 0o666)
            print(oct(os.fstat(fd).st_mode), fcntl.fcntl(fd, fcntl.F_GETFL) & ~O_NOFOLLOW)
            os.close(fd)
        except OSError as error:
            print(path.replace(sys.argv[1], '')[:8], flags, error.errno)
threading.Thread(target=lambda: open('fifo', 'w').write('through')).start()
print(open('fifo').read(), open('/proc/self/stat').read().split()[0] == str(os.getpid()))
open('new', 'w').write('#!/bin/sh\\necho ran'); os.chmod('new', 0o700)
print(subprocess.check_output('./new; cat <(echo a) /dev/stdin <<<b', shell=True,
                              executable='/bin/bash'))
child, terminal = pty.fork()
if not child:
    os.write(os.open('/dev/tty', O_RDWR), b'its own terminal'); os._exit(0)
print(os.read(terminal, 99))
"""


def test_every_kind_of_open_does_what_it_does_with_no_cage(world):
    world.write(".env", "secret")
    world.env["TMPDIR"] = str(world.work)
    free, caged = (
        world.run("run", *flags, PYTHON, "-Sc", OPENS, world.folder(world.work / name).name)
        for name, flags in [("one", ["--allow-all"]),
                            ("two", "--allow . --allow /dev/ptmx --allow /dev/pts".split())])
    assert free.returncode == 0 and "its own terminal" in free.stdout
    assert (caged.stdout.splitlines(), caged.stderr) == (free.stdout.splitlines(), "")


@pytest.mark.parametrize("path, mode", [
    ("$FILE", "r+"), ("$OUTSIDE/new", "w+"), ("/proc/$PID/environ", "r"), ("/proc/$PID/mem", "r"),
    ("/proc/$PID/cwd/plain", "r"), ("/proc/$PID/fd/0", "r"), ("/proc/{os.getppid()}/environ", "r"),
    ("/proc/{os.getppid()}/task/{os.getppid()}/mem", "r")])
def test_it_opens_nothing_that_the_command_could_not(world, decoys, path, mode):
    world.write(".env", "secret")
    world.write("plain", "")
    done = world.run("run", "--allow", ".", PYTHON, "-Sc",
                     f"import os; open(f'{decoys.fill(path)}', '{mode}')")
    assert "PermissionError" in done.stderr and decoys.escapes("") == []


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_process_that_gave_up_root_reads_only_what_its_user_can(world):
    user = world.account
    world.write(".env", "secret")
    world.write("theirs", "open")
    world.account = None
    world.write("roots", "secret").chmod(0o600)
    world.write("closed/file", "secret").parent.chmod(0o700)
    done = world.run("run", "--allow", ".", "setpriv", f"--reuid={user.pw_uid}", "--clear-groups",
                     f"--regid={user.pw_gid}", "cat", "roots", "closed/file", "theirs")
    assert done.stdout == "open", done.stderr
