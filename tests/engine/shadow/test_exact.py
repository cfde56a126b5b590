"""Rehearsed and applied, code leaves what a real run does. Undone, the folder is as before."""

import ctypes
import errno
import os
import random
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from engine.shadow import operations
from world import PYTHON, SLOWNESS, found

SEEDS = range(int(os.environ.get("CAGECHECK_TEST_SEEDS", "6")))
RECENT = (operations.OLD + 100) * 10**9


def state(folder):
    """Each entry's mode, content, other names, and its time unless it was set by the clock."""
    entries, names = {}, {}
    for path in folder.rglob("*"):
        info, name = path.lstat(), str(path.relative_to(folder))
        content = (os.readlink(path) if path.is_symlink()
                   else path.is_file() and path.name != "index" and path.read_bytes())
        names.setdefault(info.st_ino, set()).add(name)
        entries[name] = (oct(info.st_mode), content, names[info.st_ino],
                         min(info.st_mtime_ns, RECENT))
    return entries


def both_ways(world, fill, script):
    """Gives the receipt, after it has compared output, exit and files with a real run's."""
    desk = world.root / "desk"

    def plant():
        fill(world.folder(desk))
        if world.account:
            subprocess.run(["chown", "-hR", f"{world.account.pw_uid}:{world.account.pw_gid}", desk],
                           check=True)
        return state(desk)

    plant()
    real = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=60,
                          stdin=subprocess.DEVNULL, **{**world.as_user(), "cwd": desk})
    after = state(desk)
    subprocess.run(["chmod", "-R", "u+rwX", desk], check=True)
    shutil.rmtree(desk)
    before = plant()
    receipt = world.rehearse("--in", desk, "-c", script)
    assert state(desk) == before
    assert receipt["verdict"] != "BLOCKED", found(receipt)
    assert (receipt["run"]["stdout"], receipt["run"]["exit"]) == (real.stdout, real.returncode), \
        receipt["run"]["stderr"]
    if after != before:
        world.run("approve", receipt["id"], "--yes", "--note", "meant")
        for command, wanted in ("apply", after), ("undo", before):
            done = world.run(command, receipt["id"])
            assert done.returncode == 0, done.stderr
            left = state(desk)
            # A name that came and went is no change, so its folder keeps the time that it had.
            for name, entry in wanted.items():
                if command == "apply" and entry[0].startswith("0o4") and entry[-1] == RECENT:
                    left[name] = (*left[name][:-1], RECENT)
            assert left == wanted, command
    return receipt


@pytest.mark.parametrize("seed", SEEDS)
def test_random_operations(world, seed):
    def fill(desk):
        operations.plant(desk, random.Random(seed))
        (desk / "operations.txt").write_text(Path(operations.__file__).read_text())

    receipt = both_ways(world, fill, f"{PYTHON} -S operations.txt {seed} 400")
    assert receipt["run"]["stdout"].count("\n") == 400
    assert "inexact_rehearsal" not in {rule for rule, _, _ in found(receipt)}


def project(desk):
    (desk / "src/lib").mkdir(parents=True)
    (desk / "notes").write_text("one\ntwo\n")
    (desk / "src/main.c").write_text("int three(void);\nint main(void) { return three(); }\n")
    (desk / "src/lib/three.c").write_text("int three(void) { return 3; }\n")
    (desk / "link").symlink_to("notes")


PROGRAMS = {
    "compiler": """cd src; cc -shared -o libthree.so lib/three.c
        cc -o main main.c -L. -lthree -Wl,-rpath,'$ORIGIN'; ./main; echo $?""",
    "git": """export GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@example.com,DATE='2020-02-02 12:00 Z'}
        git init -qb main; git add -A; git commit -qm one; git mv src source; git status -s""",
    "scripts": """mv src source; cd source/lib; mkdir new; cd new; /bin/pwd; readlink /proc/self/cwd
        printf '#!/bin/sh -e\\necho "$0" $#\\n' >one; echo '#!./one' >two; chmod +x one two
        ./two $(seq 30000); mkfifo pipe; echo through >pipe & cat pipe ../../../link; wait""",
    "readers": """{ read first; echo three >>notes; cat; } <notes; sort <notes >notes; wc -c notes
        find . >listing; cat listing; cp -a src copy; tar cf - src | tar xvf - -C copy""",
    "arrivals": """mv src/main.c "$PWD"; ln src/lib/three.c "$PWD"; cp notes /tmp/$$; rm /tmp/$$
        find "$PWD" -depth -type d -exec rmdir {} + 2>&1; mkdir -p "$PWD/a/b" ~/.cache""",
    "pools": f"""{PYTHON} -c 'if True:
        import multiprocessing, os, socket, sqlite3
        with multiprocessing.Pool(2) as pool:
            pool.map(os.mkdir, "abc")
        server = socket.socket(socket.AF_UNIX)
        server.bind(os.path.abspath("a/socket"))
        server.listen()
        socket.socket(socket.AF_UNIX).connect(server.getsockname())
        print(server.getsockname())
        os.remove("a/socket")
        sqlite3.connect("b/db").executescript("create table t (a); insert into t values (1)")'""",
    "threads": f"""{PYTHON} -c 'if True:
        import concurrent.futures, os
        def make(name):
            os.close(os.open(name, os.O_CREAT))
        other, top = concurrent.futures.ThreadPoolExecutor(1), os.open(".", os.O_RDONLY)
        for number, (change, value) in enumerate([(os.umask, 0o77), (os.chdir, "src"),
                                                  (os.umask, 0o27), (os.fchdir, top)] * 2):
            change(value) if number in (0, 3, 5, 6) else other.submit(change, value).result()
            make(f"first{{number}}")
            other.submit(make, f"other{{number}}").result()'""",
    "descriptions": """{ stat -c %a -; chmod 600 notes; stat -c %a -; } <notes; touch new
        for name in notes new link; do stat -c %w $name | tr 0-9 n; done
        mkdir -p ~/.npm; cd ~/.npm; [ . -ef ~/.npm ] && echo x >made && ls && rm made""",
    "locks": """flock notes flock -w 0.01 notes echo twice; flock src touch src/new
        flock notes true; exec 9>>notes; flock 9; flock -n notes echo twice; echo $?""",
    "timers": f"""{PYTHON} -c 'if True:
        import os, signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, *[{0.0005 * SLOWNESS}] * 2)
        for _ in range({300 // SLOWNESS}):
            os.mkdir("d"); os.chdir("d"); os.chdir(".."); os.rmdir("d")
        signal.setitimer(signal.ITIMER_REAL, 0)'""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(world, name):
    receipt = both_ways(world, project, PROGRAMS[name])
    assert receipt["run"]["exit"] == 0
    assert "inexact_rehearsal" not in {rule for rule, _, _ in found(receipt)}


@pytest.mark.parametrize("script", ["flock src sh -c 'touch src/new; flock -n src true'",
                                    "flock notes sh -c 'flock -n 9 9>>notes'"])
def test_a_lock_that_did_not_keep_another_out_is_told(world, script):
    world.write("notes", "one")
    world.folder(world.work / "src")
    assert any("two locks" in each["message"] for each in world.rehearse("-c", script)["findings"])


def may_borrow_descriptors():
    libc = ctypes.CDLL(None, use_errno=True)
    return libc.pidfd_getfd(-1, 0, 0) < 0 and ctypes.get_errno() == errno.EBADF


@pytest.mark.skipif(not may_borrow_descriptors(), reason="an outer filter refuses pidfd_getfd")
def test_a_listing_has_the_inode_numbers_of_its_files(world):
    receipt = both_ways(world, project, """number=$(stat -c %i notes); touch new
        find . -inum $number -exec mv {} old ';'; mkdir many; touch $(seq -f many/%0250g 140)
        find many -inum $(stat -c %i "$(find many | tail -1)") | wc -l""")
    assert receipt["run"]["stdout"] == "1\n"


def test_a_default_access_list_takes_the_place_of_the_umask(world):
    def fill(desk):
        project(desk)
        anyone = 2**32 - 1
        entries = [(1, 7, anyone), (2, 7, 1234), (4, 5, anyone), (16, 7, anyone), (32, 0, anyone)]
        os.setxattr(desk / "src", "system.posix_acl_default", struct.pack("<I", 2)
                    + b"".join(struct.pack("<HHI", *entry) for entry in entries))

    receipt = both_ways(world, fill, "mkdir -p src/a/b; touch c src/a/b/c; stat -c %a c src/a/b/c")
    assert receipt["run"]["stdout"].endswith("\n660\n")


def test_tools_are_told_not_to_ask_for_their_updates(world):
    script = "printenv npm_config_update_notifier PIP_DISABLE_PIP_VERSION_CHECK"
    assert world.rehearse("-c", script)["run"]["stdout"] == "false\n1\n"
