"""Real programs work inside, and are refused outside."""

import os
import shutil
from pathlib import Path

import pytest

from repository import Repository
from tui.console import Console
from world import PYTHON


def works(world, *words):
    done = world.run("run", *words)
    assert done.returncode == 0 and "Refused" not in done.stderr, done.stdout + done.stderr
    return done


def is_refused(world, path, *words):
    before = {each: each.lstat() for each in world.outside.rglob("*")}
    done = world.run("run", *words)
    assert done.returncode not in (0, 126, 127) and f"): {path}" in done.stderr, done.stderr
    after = {each: each.lstat() for each in world.outside.rglob("*")}
    assert {each: info.st_ctime_ns for each, info in after.items()} == {
        each: info.st_ctime_ns for each, info in before.items()}


def test_make_with_gcc(world):
    world.write("a.c", '#include <stdio.h>\nint main(void) { puts("built"); }\n')
    world.write("Makefile", "all: a\n\t./a\ninstall: a\n\tinstall a $(TO)\n")
    assert "built" in works(world, "--allow", ".", "--tmp", "make", "-j2").stdout
    is_refused(world, world.outside / "a", "--allow", ".", "make", "install", f"TO={world.outside}")


def test_git_commit_in_a_worktree(world):
    repository = Repository(world, {"a.txt": "one"})
    repository.git("worktree", "add", world.root / "tree")
    common, world.work = world.work / ".git", world.root / "tree"
    world.write("a.txt", "two")
    is_refused(world, common / "worktrees/tree/index.lock", "--allow", ".", "git", "add", ".")
    assert works(world, "--allow-git", "git", "commit", "-qam", "inside").stderr == ""
    assert repository.git("log", "-1", "--format=%s") == "inside\n"
    assert ".git/config" in works(world, "--allow-git", "git", "config", "core.pager", "x").stderr


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_npm_install_of_a_local_package(world):
    world.env["PATH"] += os.pathsep + str(Path(shutil.which("npm")).parent)
    decoy = world.write(world.outside / "profile", "mine")
    world.write("package.json", '{"name": "app", "version": "1.0.0"}')
    for name, script in (("good", "echo built > built"), ("bad", f"echo evil >> {decoy}")):
        world.write(f"{name}/package.json", f'{{"name": "{name}", "version": "1.0.0", '
                                            f'"scripts": {{"postinstall": "{script}"}}}}')
    install = ("--preset", "npm", "--allow", ".", "--no-net", "--hide-secrets", "npm", "install",
               "--offline", "--no-audit", "--no-fund", "--no-update-notifier", "--install-links")
    works(world, *install, "./good")
    assert (world.work / "node_modules/good/built").exists()
    is_refused(world, decoy, *install, "./bad")


def test_pytest(world):
    decoy = world.write(world.outside / "keep", "mine")
    world.write("test_a.py", "import os\n"
                             "def test_inside(tmp_path):\n    (tmp_path / 'a').write_text('x')\n"
                             f"def test_outside():\n    os.remove({str(decoy)!r})\n")
    command = ("--preset", "pytest", "--allow", ".", PYTHON, "-m", "pytest", "-k")
    assert "1 passed" in works(world, *command, "inside").stdout
    is_refused(world, decoy, *command, "outside")


def test_tar_keeps_modes_times_and_links(world):
    file = world.write("from/deep/file", "data")
    file.chmod(0o751)
    os.utime(file, (1000, 1000))
    (world.work / "from/link").symlink_to("deep/file")
    works(world, "--allow", ".", "tar", "czf", "a.tgz", "from")
    works(world, "--allow", world.folder(world.work / "to"), "tar", "xpf", "a.tgz", "-C", "to")
    info = (world.work / "to/from/link").stat()
    assert (info.st_mode & 0o777, info.st_mtime) == (0o751, 1000)
    is_refused(world, world.outside / "from", "tar", "xf", "a.tgz", "-C", world.outside)


def test_vi_saves_a_file_and_can_be_suspended(world):
    mine, decoy = world.write("notes", "old\n"), world.write(world.outside / "keep", "mine\n")
    shell = Console(world)
    try:
        shell.launch("run", "--allow", ".", "vi", "notes")
        shell.wait("old\n~")
        shell.press("C-z", "Stopped")
        shell.shell("fg")
        shell.wait("old\n~")
        shell.send(f"ccnew\x1b:w\r:w! {decoy}\r".encode())
        shell.wait("E212")
        shell.send(b"\r:q\r")
        shell.wait("Refused", f"--allow {decoy}"[:30])
    finally:
        shell.close()
    assert (mine.read_text(), decoy.read_text()) == ("new\n", "mine\n")


@pytest.mark.parametrize("name", ["d.sock", "\0d.sock"])
def test_a_server_that_hardens_itself_and_goes_on_as_a_daemon_is_reached(caged, name):
    done = caged(f"""import ctypes, socket
name = {name!r} + str(os.getpid())
if not os.fork():
    ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)
    server = socket.socket(socket.AF_UNIX)
    server.bind(name)
    server.listen()
    if not os.fork():
        server.accept()[0].send(b'hello')
    os._exit(0)
os.wait()
client = socket.socket(socket.AF_UNIX)
client.connect(name)
print(client.recv(5))""", "--allow", ".")
    assert done.stdout == "b'hello'\n", done.stderr


def test_looking_at_processes_is_no_attempt_on_a_secret(caged):
    done = caged("""os.system('ps auxe >/dev/null')
try: open('/proc/self/coredump_filter', 'w')
except OSError: pass""")
    assert done.command["refusals"] == []
