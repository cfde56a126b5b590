"""To whoever started it, `run` behaves as the command would."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from decoys import take_away
from processes import await_end, eventually, state
from tui.console import Console
from world import PYTHON

COUNT = """
import signal, sys
watched = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGWINCH, signal.SIGHUP}
signal.pthread_sigmask(signal.SIG_BLOCK, watched)
print('ready', flush=True)
while (number := signal.sigwait(watched)) != signal.SIGHUP:
    print(number.name, flush=True)
print('pending', *(each.name for each in signal.sigpending()))
"""


@pytest.fixture
def start(world):
    started = []

    def run(*words):
        started.append(subprocess.Popen([world.binary, "run", *words], stdout=subprocess.PIPE,
                                        stdin=subprocess.PIPE, text=True, **world.as_user()))
        return started[-1]

    yield run
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def shell(world):
    console = Console(world)
    yield console
    console.close()


def test_streams_arguments_and_status_pass_through(world):
    done = world.run("run", "sh", "-c", 'cat; echo "$1|$2" >&2; exit 42', "sh", "--help", "a b",
                     stdin="in\0put")
    assert (done.returncode, done.stdout, done.stderr) == (42, "in\0put", "--help|a b\n")


def test_inherited_descriptors_masks_and_redirections_stay(world):
    look = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; echo three >&3"
    script = f"""trap '' HUP PIPE; exec 3>&1 >out; "$@" sh -c "{look}; echo last >>/dev/stdout" """
    seen = []
    for through in (["env"], [world.binary, "run"]):
        done = subprocess.run(["sh", "-c", script, "sh", *through], capture_output=True,
                              check=False, **world.as_user())
        seen.append((done.returncode, done.stdout, done.stderr, (world.work / "out").read_text()))
    assert seen[0] == seen[1] and "last" in seen[0][3]


@pytest.mark.parametrize("name", ["TERM", "KILL", "SEGV", "PIPE", "INT"])
def test_it_dies_by_the_commands_signal(world, name):
    done = world.run("run", "sh", "-c", f"ulimit -c 0; kill -{name} $$")
    assert (done.returncode, done.stderr) == (-signal.Signals[f"SIG{name}"], "")


@pytest.mark.parametrize("name, status, says", [
    ("no-such-command", 127, "not found"), ("./absent", 127, "not found"),
    ("./plain", 126, "Permission denied"), ("/tmp", 126, "Permission denied"),
    ("./orphan", 127, "interpreter"), ("./bare", 0, "")])
def test_a_command_that_cannot_start(world, name, status, says):
    world.write("plain", "true\n")
    world.write("orphan", "#!/no/such/shell\n").chmod(0o755)
    world.write("bare", "true\n").chmod(0o755)
    done = world.run("run", name)
    assert done.returncode == status and says in done.stderr


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(start, send):
    process = start(PYTHON, "-Sc", COUNT)
    assert process.stdout.readline() == "ready\n"
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1) * 5:
        send(process.pid, number)
        assert process.stdout.readline() == f"{number.name}\n"
    os.kill(process.pid, signal.SIGHUP)
    assert (process.stdout.read(), process.wait()) == ("pending\n", 0)


def test_signals_to_the_group_that_merge_in_a_slow_witness_are_not_sent_again(start):
    process = start(PYTHON, "-Sc", "import os; print(os.getppid())" + COUNT)
    witness = int(process.stdout.readline())
    assert process.stdout.readline() == "ready\n"
    os.kill(witness, signal.SIGSTOP)
    eventually(lambda: state(witness) == "T")
    for _ in range(3):
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "SIGINT\n"
        eventually(lambda: state(process.pid) == "S")
    os.kill(witness, signal.SIGCONT)
    os.kill(process.pid, signal.SIGWINCH)
    assert process.stdout.readline() == "SIGWINCH\n"
    eventually(lambda: state(witness) == state(process.pid) == state(witness) == "S")
    os.kill(process.pid, signal.SIGINT)
    assert process.stdout.readline() == "SIGINT\n"
    os.kill(process.pid, signal.SIGHUP)
    assert (process.stdout.read(), process.wait()) == ("pending\n", 0)


def test_it_stops_and_goes_on_with_the_command(start):
    process = start("sh", "-c", "echo $$; read go; echo x >/dev/null")
    command = int(process.stdout.readline())
    for resumed in (command, process.pid):
        os.kill(command, signal.SIGSTOP)
        eventually(lambda: state(process.pid) == "T")
        os.kill(resumed, signal.SIGCONT)
        eventually(lambda: "T" not in (state(process.pid), state(command)))
    process.communicate("\n")
    assert process.returncode == 0


def test_a_reader_sees_the_end_of_output_when_the_command_closes_it(start):
    process = start("sh", "-c", "exec >&-; read go")
    assert process.stdout.read() == "" and process.poll() is None


@pytest.mark.parametrize("end", ["exit", "kill it", "kill its witness"])
def test_everything_inside_ends_with_it(world, start, end):
    process = start("sh", "-c", """echo $PPID
        setsid sh -c 'trap "" TERM; sleep 60 & echo $$ $!; wait' & read go""")
    witness = int(process.stdout.readline())
    left = list(map(int, process.stdout.readline().split()))
    if end == "exit":
        process.stdin.close()
    else:
        os.kill(process.pid if end == "kill it" else witness, signal.SIGKILL)
    assert process.wait() == (1 if end == "exit" else -signal.SIGKILL)
    await_end(*left, witness)
    if end != "kill its witness":
        receipt = json.loads(world.run("log", "--json").stdout)
        assert receipt["command"]["exit"] == process.returncode


def test_ctrl_c_ctrl_z_and_resizing_at_a_real_terminal(world, shell):
    # The kernel signals first, so its flush and its ^C can come after the answer.
    shell.shell("stty noflsh -echo; clear")
    shell.launch("run", PYTHON, "-Sc", COUNT.replace("\n", ";", 4)[1:].replace(";while", "\nwhile"))
    shell.wait("ready\n")
    shell.press("C-c", "SIGINT")
    shell.resize(70, 30)
    shell.wait("\nSIGWINCH")
    assert "signal)" not in shell.press("C-z", "Stopped").partition("Stopped")[2][:12]
    assert shell.exit_status() == 128 + signal.SIGTSTP
    shell.shell("clear; fg >/dev/null")
    shell.wait(without=["Stopped"])
    eventually(lambda: state(shell.pid) != "T")
    shell.press("C-c", "SIGINT")
    os.kill(shell.pid, signal.SIGHUP)
    assert shell.wait("pending\n").count("SIGINT") == 1


def test_its_terminal_can_be_written_and_not_typed_into(world, shell):
    world.write("type.py", "import fcntl, os, termios\n"
                           "for name in ('/dev/tty', os.ttyname(0)):\n"
                           "    print('wrote', file=open(name, 'w'))\n"
                           "for key in b'echo $((6 * 7))\\n':\n"
                           "    fcntl.ioctl(0, termios.TIOCSTI, bytes([key]))\n")
    shell.launch("run", PYTHON, "-S", "type.py")
    shell.wait("wrote\nwrote\n", "PermissionError", "the terminal")
    assert shell.exit_status() == 1 and " 42\n" not in shell.screen()
    with contextlib.suppress(FileNotFoundError):
        if Path("/proc/sys/dev/tty/legacy_tiocsti").read_text() == "0\n":
            return
    take_away(world, "seccomp")
    shell.launch("run", PYTHON, "-S", "type.py", WALLS_OFF="seccomp")
    shell.wait(" 42\n")


def test_a_filter_that_it_left_behind_gets_to_finish(world):
    slow = 'read -r line; read -t 0.03 <> <(:); echo "$line"'
    done = world.run("run", "bash", "-c", f"exec > >({slow}); echo last words")
    assert (done.stdout, done.stderr) == ("last words\n", "")


def test_each_generation_that_is_left_running_gets_its_sigterm(world):
    world.write("server.py", "import signal\n"
                             "signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})\n"
                             "open('ready', 'w')\n"
                             "print(signal.sigwait({signal.SIGTERM}).name, flush=True)\n")
    done = world.run("run", "--allow", ".", "sh", "-c",
                     f"({PYTHON} -S server.py; true) & until [ -e ready ]; do sleep 0.02; done")
    assert done.stdout == "SIGTERM\n"


@pytest.mark.parametrize("before, path", [
    ("exec 3>out", "/dev/fd/3"), ("exec 3>&1 >gone; rm gone", "/dev/stdout"),
    ("mkfifo pipe; exec 1<>pipe", "/dev/stdout"), ("exec >/dev/zero", "/dev/stdout")])
def test_whatever_it_was_handed_to_write_opens_by_name(world, before, path):
    done = world.run("run", "sh", "-c", f"echo x >{path}",
                     through=["sh", "-c", f'{before}; "$@"', "sh"])
    assert (done.returncode, done.stderr) == (0, "")


def test_what_it_was_handed_to_read_does_not(world):
    kept = world.write("kept", "mine")
    done = world.run("run", "sh", "-c", "echo x >/dev/stdin; echo x >/dev/fd/3",
                     through=["sh", "-c", '"$@" <kept 3<kept', "sh"])
    assert kept.read_text() == "mine" and str(kept) in done.stderr


def test_a_reader_sees_the_end_of_any_other_descriptor_too(world):
    reader, writer = os.pipe()
    with subprocess.Popen([world.binary, "run", "bash", "-c", f"exec {writer}>&-; read -t 20"],
                          stdin=subprocess.PIPE, pass_fds=[writer], **world.as_user()) as process:
        os.close(writer)
        assert os.read(reader, 1) == b""
        process.communicate(b"\n")
    os.close(reader)
    assert process.returncode == 0
