"""A command's own /tmp, shared memory and terminals."""

import errno
import re
import secrets
import tempfile
from pathlib import Path

import pytest

from decoys import lacking
from world import PYTHON, SLOWNESS


@pytest.fixture
def name():
    made = f"/tmp/cagecheck-test-{secrets.token_hex(8)}"
    yield made
    assert not Path(made).exists()


def kept(done):
    return [Path(path) for path in re.findall(r"(/\S+-left-\S+)", done.stderr)]


SCRIPTS = {
    "a file": "echo 1 > $N; [ -f $N ] && mv $N $N.b && [ ! -e $N ] && cat $N.b; rm $N.b",
    "an installer": "cd /tmp; mkdir -p $N/a-1; printf '#!/bin/sh\\necho 1' > $N/a-1/go; "
                    "chmod +x $N/a-1/go; cd ${N##*/}*/a-*; ./go; cd /; rm -r $N",
    "a job that was running": "mkfifo $TMPDIR/f; (read x < $TMPDIR/f; [ -d $N ] && echo 1) & "
                              "mkdir $N; echo > $TMPDIR/f; wait",
    "a link": "echo 1 > $N.to; ln -s $N.to $N; test -s $N && cat $N; rm $N $N.to",
    "an interpreter": "ln -s /bin/sh $N; printf '#!%s -e\\necho $1' $N > $N.sh; chmod +x $N.sh; "
                      "$N.sh 1; rm $N.sh",
    "a socket": f"{PYTHON} -c \"import socket as s; a = s.socket(1); a.bind('$N'); a.listen(); "
                "print(1 + s.socket(1).connect_ex('$N'))\"",
    "what was there": "touch $N; cd /tmp; cat ${OLDPWD#/tmp/}/one; find $OLDPWD/one > $N; rm $N",
    "a listing": "touch $N; printf '%s\\n' /tmp/* | grep -cx ${PWD%/*}; ls $N* > $N; rm $N",
    "shared memory": "cd /dev/shm; echo 1 > ${N##*/}; [ -s ${N##*/} ] && cat ${N##*/}*",
    "a here-document": "zsh -c 'cat =(cat <<< 1)'",
    "tmpfile": f"{PYTHON} -c 'import ctypes; print(int(bool(ctypes.CDLL(None).tmpfile())))'",
    "a pool and a terminal": f"{PYTHON} -c 'import multiprocessing as m, pty; pty.openpty(); "
                             "print(*m.Pool(2).map(abs, [-1]))'",
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
@pytest.mark.parametrize("flags", [["--with-secrets"], ["--allow", "."]], ids=" ".join)
def test_work_in_tmp_needs_no_option(world, name, script, flags):
    world.env["N"] = name
    world.write("one", "1\n")
    world.write(".env", "TOKEN=decoy\n")
    done = world.run("run", *flags, "sh", "-ec", script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")


@pytest.mark.parametrize("allowed", ["TMPDIR", "/tmp"])
def test_allowing_the_usual_temporary_folder_takes_nothing_away(world, name, allowed):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        Path(home).chmod(0o777)
        world.env |= {"HOME": home, "N": name}
        script = f"{SCRIPTS['a pool and a terminal']}; {SCRIPTS['a file']}; echo $TMPDIR"
        done = world.run("run", "--allow", world.env.get(allowed, allowed), "sh", "-ec", script)
    assert (done.stdout, done.stderr) == (f"1\n1\n{world.tmp}\n", "")


def test_a_debugger_that_is_kept_out_is_told_why(caged, name):
    traced = "import ctypes; ctypes.CDLL(None).ptrace(0, 0, 0, 0)"
    assert "is traced" in caged(f"os.mkdir('{name}'); {traced}").stderr


def test_where_it_cannot_be_traced_it_is_told_so(world, caged):
    done = caged("open('/dev/shm/a', 'w')", through=lacking(world, ptrace=errno.EPERM))
    assert "could not be traced" in done.stderr


def test_what_it_leaves_is_kept_and_named(world, name):
    script = f"echo result > {name}; echo other > $TMPDIR/b; mkdir $TMPDIR/empty; chmod 0 $TMPDIR"
    done = world.run("run", "sh", "-c", script)
    assert sorted(path.read_text() for path in kept(done)) == ["other\n", "result\n"]
    done = world.run("run", "--tmp", "sh", "-c", script)
    assert [path.read_text() for path in kept(done)] == ["result\n"]


def test_its_own_tmp_opens_nothing_that_was_there(world, name):
    decoy = world.write(world.outside / "decoy", "kept")
    done = world.run("run", "sh", "-c", f"ln -s {decoy} {name}; echo x > {name}; chmod 0 {name}; "
                                        f"mv {decoy} {name}.b; ln {decoy} {name}.c; rm {decoy}")
    assert decoy.read_text() == "kept" and decoy.stat().st_nlink == 1
    assert "Refused" in done.stderr and not kept(done)


def test_only_a_command_that_names_a_file_there_is_traced(world, name):
    tracer = "grep -c 'TracerPid:.0' /proc/self/status"
    done = world.run("run", "sh", "-c", f"mktemp >&2; {tracer}; mkdir {name}; {tracer}")
    assert done.stdout.split() == ["1", "0"]


def test_a_signal_wakes_the_first_thread_while_others_make_calls(caged, name):
    """It is sent once that thread sleeps, since Python would sleep through one just before."""
    done = caged(f"""import signal, threading, time
os.mkdir("{name}")
def work():
    while True:
        os.stat("/")
def wake():
    while "nanosleep" not in open(f"/proc/self/task/{{os.getpid()}}/wchan").read():
        pass
    os.kill(os.getpid(), signal.SIGALRM)
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(20):
    try:
        threading.Thread(target=wake).start()
        time.sleep(100)
    except KeyboardInterrupt:
        print(end=".")
""")
    assert done.stdout == "." * 20, done.stderr


def test_a_busy_thread_gets_a_filter_and_still_finds_its_own_names(caged, name):
    done = caged(f"""import signal, subprocess, threading
def filters():
    return int(open("/proc/thread-self/status").read().split("Seccomp_filters:")[1].split()[0])
def work():
    while filters() == before:
        assert all(os.getppid() == parent for _ in range(99))
    print(filters() - before, os.path.isdir("{name}"), "{name}"[5:] in os.listdir("/tmp"))
before, parent = filters(), os.getppid()
os.mkdir("{name}")
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, *[{0.005 * SLOWNESS}] * 2)
def in_thread():
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
for run in in_thread, work, in_thread:
    run()
signal.setitimer(signal.ITIMER_REAL, 0)
print(subprocess.check_output("cd {name} && ls -d {name}", shell=True, text=True), end="")
""")
    assert done.stdout == "1 True True\n" * 3 + name + "\n", done.stderr


def test_a_program_can_still_put_a_filter_on_all_its_busy_threads(caged, name):
    done = caged(f"""import ctypes, struct, threading
def work():
    for _ in range(300):
        os.getppid()
def beside():
    work()
    both.wait()
    both.wait()
os.mkdir("{name}")
both = threading.Barrier(2)
threading.Thread(target=beside).start()
work()
both.wait()
allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7fff0000))
seccomp, set_filter, all_threads = {{"x86_64": 317, "aarch64": 277}}[os.uname().machine], 1, 1
print(ctypes.CDLL(None).syscall(seccomp, set_filter, all_threads,
                                struct.pack("HP", 1, ctypes.addressof(allow))))
both.wait()
print(os.path.isdir("{name}"))
""")
    assert done.stdout == "0\nTrue\n", done.stderr
