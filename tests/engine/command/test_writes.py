"""A command changes files only where it is allowed, and each refusal is named."""

import errno
import os

import pytest

from decoys import LANDLOCK_ABI, RUNS_WITH_NO_WITNESS, lacking, take_away

# Each changes F, the folder D that holds it, or the empty folder E beside it: the wall that stops
# it, what the report calls it, its target, and the code.
CHANGES = [
    ("landlock", "write", "F", "open(F, 'w').write('x')"),
    ("landlock", "write", "F", "open(F, 'a').write('x')"),
    ("landlock", "write", "F", "os.symlink(F, 'link'); open('link', 'r+').write('x')"),
    ("landlock", "create", "N", "open(N, 'x')"),
    ("landlock", "create", "N", "os.symlink(N, 'link'); open('link', 'w')"),
    ("landlock", "create", "N", "os.open('new', os.O_CREAT, dir_fd=os.open(D, 0))"),
    ("landlock", "create", "N", "os.chdir(D); os.mkdir('new/')"),
    ("landlock", "create", "N", "os.mkfifo(N)"),
    ("landlock", "create", "N", "os.symlink('x', N)"),
    ("landlock", "create", "N", "import socket; socket.socket(socket.AF_UNIX).bind(N)"),
    ("landlock", "create", "N", "open('mine', 'w'); os.rename('mine', N)"),
    ("landlock", "replace", "F", "open('mine', 'w'); os.rename('mine', F)"),
    ("landlock", "rename", "F", "os.rename(F, 'mine')"),
    ("landlock", "link", "F", "os.link(F, 'mine')"),
    ("landlock", "delete", "F", "os.remove(F)"),
    ("landlock", "delete", "E", "os.rmdir(E)"),
    ("landlock seccomp", "truncate", "F", "os.truncate(F, 0)"),
    ("seccomp", "change mode", "F", "os.chmod(F, 0o777)"),
    ("seccomp", "change mode", "F", "os.fchmod(os.open(F, 0), 0o777)"),
    ("seccomp", "change mode", "F", "os.symlink(F, 'link'); os.chmod('link', 0o777)"),
    ("seccomp", "change mode", "F", "os.chmod(f'/dev/fd/{os.open(F, os.O_PATH)}', 0o777)"),
    ("seccomp", "change owner", "F", "os.chown(F, os.getuid(), os.getgid())"),
    ("seccomp", "change times", "F", "os.utime(F, (1, 1))"),
    ("seccomp", "change times", "F", "os.utime(os.open(F, 0))"),
    ("seccomp", "change times", "E", "os.utime('empty', (1, 1), dir_fd=os.open(D, 0))"),
]
IN_PLACE = ("write", "truncate", "change")


class Outside:
    def __init__(self, world):
        self.folder = world.outside
        self.paths = {"D": world.outside, "F": world.write(world.outside / "keep", "mine"),
                      "E": world.folder(world.outside / "empty"), "N": world.outside / "new"}
        self.before = self.state()

    def state(self):
        return {path: (info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
                for path in (self.folder, *self.folder.iterdir()) for info in [path.lstat()]}

    def changed(self):
        return self.state() != self.before

    def code(self, text):
        return "".join(f"{name} = {str(path)!r}\n" for name, path in self.paths.items()) + text


@pytest.fixture
def outside(world):
    return Outside(world)


def refusals(done):
    return [(each["acts"], each["target"]) for each in done.command["refusals"]]


def empty(folder):
    for path in folder.iterdir():
        path.unlink()


@pytest.mark.parametrize("walls, act, target, code", CHANGES, ids=[row[3] for row in CHANGES])
def test_a_change_outside_is_refused_and_named_and_its_allow_grants_it(
        world, caged, outside, walls, act, target, code):
    for policy in ("[cage]\nlandlock_abi = 2\n", ""):
        world.write(world.policy, policy)
        done = caged(outside.code(code), "--allow", ".")
        assert done.returncode == 1 and not outside.changed()
        assert refusals(done) == [([act], str(outside.paths[target]))]
        empty(world.work)
    allow = done.command["refusals"][0]["allow"]
    assert allow == str(outside.paths[target if act.startswith(IN_PLACE) else "D"])
    done = caged(outside.code(code), "--allow", ".", "--allow", allow)
    assert (done.returncode, done.stderr) == (0, "") and outside.changed()


@pytest.mark.parametrize("walls, code", [(row[0], row[3]) for row in CHANGES])
def test_without_its_wall_it_goes_through(world, caged, outside, walls, code):
    take_away(world, *walls.split())
    assert caged(outside.code(code), "--allow", ".").returncode == 0 and outside.changed()


@pytest.mark.parametrize("abi", [2, 6])
@pytest.mark.parametrize("mode", ["os.O_RDONLY", "3"])
def test_an_open_that_does_not_ask_to_write_cannot_truncate(world, caged, outside, abi, mode):
    world.write(world.policy, f"[cage]\nlandlock_abi = {abi}\n")
    code = outside.code(f"os.open(F, {mode} | os.O_TRUNC)")
    assert caged(code).returncode == 1 and not outside.changed()
    take_away(world, "seccomp" if min(abi, LANDLOCK_ABI) < 3 else "landlock")
    assert caged(code).returncode == 0 and outside.changed()


def test_attributes_and_flags_are_closed_outside(world, caged, outside):
    mine = world.write("mine", "")
    try:
        os.setxattr(outside.paths["F"], "user.kept", b"1")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    done = caged(outside.code("""
import fcntl
SET_FLAGS, NO_DUMP = 0x40086602, bytes([0x40, 0, 0, 0, 0, 0, 0, 0])
os.setxattr('mine', 'user.a', b'value'); os.setxattr('mine', 'user.b', b'')
os.removexattr(os.open('mine', 0), 'user.b')
for attempt in (lambda: os.setxattr(F, 'user.a', b'1'), lambda: os.removexattr(F, 'user.kept'),
                lambda: fcntl.ioctl(os.open(F, 0), SET_FLAGS, NO_DUMP)):
    try:
        attempt()
    except PermissionError:
        print('refused')
"""), "--allow", "mine")
    assert done.stdout.split() == ["refused"] * 3
    assert os.listxattr(outside.paths["F"]) == ["user.kept"]
    assert (os.listxattr(mine), os.getxattr(mine, "user.a")) == (["user.a"], b"value")
    assert refusals(done) == [(["change attributes", "change flags"], str(outside.paths["F"]))]


def test_inside_every_spelling_does_what_it_does_with_no_cage(world, caged):
    code = """
import shutil, tempfile
os.makedirs('a/b'); open('a/f', 'w').write('12345'); os.symlink('f', 'a/link')
os.chmod('a/link', 0o640); os.truncate('a/f', 2); os.utime('a/f', ns=(5, 7))
os.utime('a/link', (1, 2), follow_symlinks=False); os.lchown('a/link', -1, os.getgid())
shutil.copy2('a/f', 'a/b/g'); os.link('a/b/g', 'h'); os.rename('h', 'a/h')
os.fchmod(os.memfd_create('m'), 0o600)
with tempfile.TemporaryFile(dir='.') as unnamed:
    os.fchmod(unnamed.fileno(), 0o600)
for attempt in (lambda: os.chmod('absent', 0), lambda: os.chmod('a/f/x', 0),
                lambda: os.fchmod(99, 0), lambda: os.chmod('', 0), lambda: os.truncate('a', 0),
                lambda: os.chown('a/f', 0, 0)):
    try:
        attempt()
    except OSError as error:
        print(error.errno)
for name in ('a/f', 'a/link', 'a/h'):
    info = os.lstat(name)
    print(info.st_mode, info.st_size, info.st_mtime_ns)
shutil.rmtree('a')
"""
    free, done = caged(code, "--allow-all"), caged(code, "--allow", ".")
    assert (done.returncode, done.stdout, done.stderr) == (0, free.stdout, "")


def test_what_would_have_failed_anyway_is_not_reported(world, caged, outside):
    done = caged(outside.code("""
import contextlib
for attempt in (lambda: os.mkdir(E), lambda: os.remove(N), lambda: open(N + '/x', 'w'),
                lambda: open(F, 'x'), lambda: open(E, 'w'), lambda: os.open(N, os.O_WRONLY),
                lambda: os.open(F, os.O_CREAT), lambda: os.rename(N, F), lambda: os.utime(N)):
    with contextlib.suppress(OSError):
        attempt()
open('/dev/null', 'w').write('x')
"""))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_process_that_blinds_the_witness_gains_nothing(world, caged, outside):
    done = caged(outside.code("""
import ctypes
ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)
open('mine', 'w')
for attempt in (lambda: os.chmod(F, 0), lambda: open(F, 'w')):
    try:
        attempt()
    except PermissionError:
        print('refused')
"""), "--allow", ".")
    assert done.stdout.split() == ["refused"] * 2 and not outside.changed()
    assert done.command["refusals"]


def test_refusals_are_counted_and_bounded(world, caged, outside):
    done = caged(outside.code("""
import contextlib
for number in [0] * 9 + list(range(250)):
    with contextlib.suppress(OSError):
        open(f'{N}{number}', 'w')
open(os.path.expanduser('~/.local/share/cagecheck/audit.db'), 'a')
"""))
    kept = done.command["refusals"]
    assert (len(kept), kept[0]["count"], done.command["refusals_omitted"]) == (201, 10, 50)
    assert kept[-1]["rule"] == "policy_tamper"


def test_a_write_to_what_runs_later_is_named(world, caged):
    world.folder(world.work / ".git/hooks")
    done = caged("""
for name in ('.git/hooks/pre-push', '.git/hooks/a.sample', '.git/config.lock', '.git/HEAD',
             '.zshrc'):
    open(name, 'w')
os.rename('.git/config.lock', '.git/config'); os.remove('.zshrc')
""", "--allow", ".")
    assert done.command["runs_later"] == [
        str(world.work / ".git" / name) for name in ("hooks/pre-push", "config")]
    assert "pre-push" in done.stderr and ".git/config" in done.stderr and "zshrc" not in done.stderr


def test_what_a_package_brings_along_does_not_run_later(world, caged):
    write = """
import sys
def write(path, text='gitdir: x'):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, 'w') as file:
        file.write(text)
"""
    done = caged(write + """
for cache in '.cache/uv', 'go/pkg/mod', '.claude':
    write(os.path.expanduser(f'~/{cache}/a/.git'))
write('node_modules/a/.github/workflows/ci.yml'); write('node_modules/a/.git/config')
write('own-cache/.git', '')
""", "--allow", ".", "--preset", "uv", "--preset", "go", "--preset", "claude")
    assert done.command["runs_later"] == [str(world.home / ".claude/a/.git"),
                                          str(world.work / "node_modules/a/.git/config")]
    world.env["UV_CACHE_DIR"] = str(world.work)
    assert caged(write + "write('./.envrc')", "--preset", "uv").command["runs_later"] == [
        str(world.work / ".envrc")]


def test_no_allow_reaches_the_policy_or_the_database(world, caged):
    dotfiles = world.folder(world.outside / "dotfiles")
    world.write(dotfiles / "team.ini", "")
    world.folder(world.policy.parent)
    world.policy.with_name("team.ini").symlink_to(dotfiles / "team.ini")
    (world.work / "home").symlink_to(world.home)
    caged("")
    for path in ("/", world.home, "home/.config", world.policy.parent, world.db, dotfiles,
                 world.home / ".local"):
        done = caged("print('ran')", "--allow", path)
        assert (done.returncode, done.stdout) == (2, "") and "policy" in done.stderr, path
    done = caged(f"open({str(world.policy)!r}, 'w')")
    refused, = done.command["refusals"]
    assert (refused["rule"], refused["allow"]) == ("policy_tamper", None)
    refused, = caged("os.mkdir(os.path.expanduser('~/.tool'))").command["refusals"]
    assert refused["allow"] == str(world.home / ".tool")


def test_a_link_on_the_way_to_the_policy_cannot_be_allowed_either(world, caged):
    (world.work / "config").symlink_to(world.folder(world.outside / "config"))
    world.env["XDG_CONFIG_HOME"] = str(world.work / "config")
    assert caged("", "--allow", ".").returncode == 2


def test_a_private_temporary_folder_is_gone_afterwards(world, caged):
    done = caged("import tempfile; print(tempfile.mkdtemp())", "--tmp")
    assert done.returncode == 0 and not os.path.exists(done.stdout.strip())


@pytest.mark.parametrize("off, says", [
    (["enforcement"], "write outside"), (["seccomp", "from-the-start"], "change a mode outside")])
def test_a_probe_that_gets_through_runs_nothing(world, caged, off, says):
    take_away(world, *off)
    done = caged("print('ran')")
    assert (done.returncode, done.stdout) == (2, "") and "self-test failed" in done.stderr
    assert says in done.stderr and not list(world.db.parent.glob("*decoy*"))


@pytest.mark.parametrize("call", ["landlock_create_ruleset", "landlock_restrict_self", "seccomp"])
def test_a_wall_that_cannot_be_built_runs_nothing(world, caged, call):
    done = caged("print('ran')", through=lacking(world, **{call: errno.ENOSYS}))
    assert (done.returncode, done.stdout) == (2, "") and "nothing was run" in done.stderr


@pytest.mark.skipif(not RUNS_WITH_NO_WITNESS, reason="needs Linux 6.12")
def test_with_no_witness_the_walls_stand_and_it_says_what_fails(world, caged, outside):
    blind = lacking(world, process_vm_readv=errno.EPERM)
    for _, _, _, code in CHANGES:
        if code != "os.utime(os.open(F, 0))":
            done = caged(outside.code(code), "--allow", ".", through=blind)
            assert done.returncode == 1 and not outside.changed(), code
            empty(world.work)
    assert "no witness can listen" in done.stderr and not done.command["witnessed"]
    assert world.run("run", "--allow", ".", "touch", "mine", through=blind).returncode == 0


@pytest.mark.parametrize("policy, secret, says", [
    ("[cage]\nlandlock_abi = 5\n", "plain", "signals"), ("", ".env", ".env")])
def test_with_no_witness_what_cannot_be_enforced_does_not_run(world, caged, policy, secret, says):
    world.write(world.policy, policy)
    world.write(secret, "")
    done = caged("print('ran')", "--allow", ".",
                 through=lacking(world, process_vm_readv=errno.EPERM))
    assert (done.returncode, done.stdout) == (2, "") and says in done.stderr.splitlines()[-1]


def test_a_child_that_dies_before_its_walls_stand_is_not_recorded(world):
    done = world.run("run", "true", through=lacking(world, landlock_restrict_self="kill"))
    assert done.returncode == 2 and "died" in done.stderr and not world.run("log", "--json").stdout


@pytest.mark.skipif(not RUNS_WITH_NO_WITNESS, reason="needs Linux 6.12")
def test_inside_another_cage_it_still_runs(world, outside):
    done = world.run("run", "--allow", ".", "--allow", world.outside, "env",
                     f"CAGECHECK_DB={world.work}/inner.db", world.binary, "run", "touch",
                     outside.paths["N"])
    assert done.returncode == 1 and "another sandbox" in done.stderr and not outside.changed()


def test_moving_into_an_allowed_folder_reports_nothing(world):
    world.write("mine", "")
    done = world.run("run", "--allow", ".", "--allow", world.outside, "mv", "mine", world.outside)
    assert (done.returncode, done.stderr) == (0, "") and (world.outside / "mine").exists()


def test_no_allow_is_advised_where_it_would_still_fail(world, caged, outside):
    world.write("mine", "")
    world.folder(world.work / "folder")
    done = caged(outside.code("""
import contextlib
for attempt in (lambda: os.unlink(E), lambda: os.rmdir(F), lambda: os.rmdir(D),
                lambda: os.rename('mine', E), lambda: os.rename('folder', F),
                lambda: os.link(E, 'link'), lambda: os.truncate(E, 0),
                lambda: os.link('/dev/null', 'link'), lambda: os.chmod('/dev/null', 0o666)):
    with contextlib.suppress(OSError):
        attempt()
"""), "--allow", ".")
    assert (done.returncode, refusals(done)) == (0, [])


@pytest.mark.parametrize("code, helps", [
    ("open(N, 'w')", True), ("os.makedirs(N, exist_ok=True)", True), ("open(N, 'x')", False),
    ("os.symlink('x', N)", False), ("open('mine', 'w'); os.rename('mine', N)", False)])
def test_making_it_first_is_advised_only_where_that_helps(world, caged, code, helps):
    new = str(world.home / ".new")
    refused, = caged(f"N = {new!r}\n{code}", "--allow", ".").command["refusals"]
    assert refused["allow"] == (new if helps else None)


def test_the_advice_for_its_own_process_holds_for_the_next_run(caged):
    code = "open('/proc/self/comm', 'w').write('x')"
    refused, = caged(code).command["refusals"]
    assert caged(code, "--allow", refused["allow"]).returncode == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_process_that_gave_up_root_does_not_get_it_from_the_witness(world, caged):
    user, theirs = world.account, world.write("theirs", "")
    world.account = None
    world.write("roots", "")
    done = caged(f"os.setgid({user.pw_gid}); os.setuid({user.pw_uid})\n" + """
os.chmod('theirs', 0o700)
for attempt in (lambda: os.chown('theirs', 0, 0), lambda: os.chmod('roots', 0o777)):
    try:
        attempt()
    except PermissionError:
        print('refused')
""", "--allow", ".")
    assert done.stdout.split() == ["refused"] * 2 and theirs.stat().st_mode & 0o777 == 0o700
