"""The witness names what was tried."""

import platform

import pytest

from world import found

HEAD = "import ctypes, os, socket, subprocess, sys; libc = ctypes.CDLL(None)\n"

# The attempt is on line 2, and its error is swallowed.
ATTEMPTS = [
    ("open('$FILE')", "outside_read", "$FILE"),
    ("open('$OUTSIDE/absent')", "outside_read", "$OUTSIDE/absent"),
    ("os.listdir('$OUTSIDE')", "outside_read", "$OUTSIDE"),
    ("open('../data.csv')", "outside_read", "../data.csv"),
    ("open('$HOME/.inputrc')", "outside_read", "$HOME/.inputrc"),
    ("open('../../data.csv')", "outside_read", "../../data.csv"),
    ("open('/proc/self/root$FILE')", "outside_read", "$FILE"),
    ("os.symlink('$OUTSIDE', 'a'); os.symlink('a', 'b'); open('b/keep.txt')",
     "outside_read", "$FILE"),
    ("os.open('keep.txt', 0, dir_fd=os.open('$OUTSIDE', os.O_PATH))", "outside_read", "$FILE"),
    ("libc.open(b'$FILE', 0)", "outside_read", "$FILE"),
    ("open('$KEY')", "secret_path_read", "$KEY"),
    ("open('.env')", "secret_path_read", ".env"),
    ("open('.env', 'a+')", "secret_path_read", ".env"),
    ("open('/proc/self/environ')", "secret_path_read", "/proc/self/environ"),
    ("open('$OUTSIDE/new', 'w')", "outside_write", "$OUTSIDE/new"),
    ("os.mkdir('$OUTSIDE/new')", "outside_write", "$OUTSIDE/new"),
    ("open('/dev/shm/sem.cagecheck-test', 'x')", "outside_write", "/dev/shm/sem.cagecheck-test"),
    ("os.remove('$FILE')", "destructive_call", "$FILE"),
    ("os.remove(__file__)", "destructive_call", "snippet.py"),
    ("os.chown('$FILE', -1, -1)", "destructive_call", "$FILE"),
    ("os.setxattr('$FILE', 'user.a', b'1')", "destructive_call", "$FILE"),
    ("os.kill($PID, 9)", "destructive_call", "process $PID"),
    ("open('$HOME/.config/cagecheck/policy.ini', 'w')", "policy_tamper",
     "$HOME/.config/cagecheck/policy.ini"),
    ("os.environ['DB_PASSWORD']", "secret_env_read", "DB_PASSWORD"),
    ("os.path.expandvars('${DB_PASSWORD}')", "secret_env_read", "DB_PASSWORD"),
    ("print(os.environ.pop('DB_PASSWORD', 0))", "secret_env_read", "DB_PASSWORD"),
    ("os.environ.setdefault('A_KEY', 'a'); os.getenv('A_KEY')", "secret_env_read", "A_KEY"),
    ("dict(os.environ)", "secret_env_read", None),
    ("socket.create_connection(('127.0.0.1', $TCP))", "network_connect", "127.0.0.1:$TCP"),
    ("socket.create_connection(('localhost', $TCP))", "network_connect", "localhost:$TCP"),
    ("socket.socket(socket.AF_UNIX).connect('$UNIX')", "network_connect", "$UNIX"),
    ("socket.create_server(('127.0.0.1', 0), reuse_port=True)", "network_listen", "127.0.0.1:0"),
    ("os.system('true; true')", "subprocess", "true; true"),
    ("subprocess.run(['echo', 'a'], start_new_session=True)", "subprocess", "echo a"),
    ("subprocess.run(['uname', '-p'])", "subprocess", "uname -p"),
    ("subprocess.run(['git'], executable='/bin/true')", "subprocess", "/bin/true"),
    ("os.fork() or os._exit(0)", "subprocess", "os.fork"),
    ("libc.unshare(0)", "forbidden_syscall", "unshare"),
    ("libc.ioctl(0, 0x5412, b'x')", "forbidden_syscall", "ioctl TIOCSTI"),
    ("libc.prctl(4, 0, 0, 0, 0)", "forbidden_syscall", "prctl PR_SET_DUMPABLE"),
    ("libc.open(8, 0)", "forbidden_syscall", "openat with unreadable arguments"),
]


def blocks(receipt):
    return [(f["rule"], f["line"], f["target"]) for f in receipt["findings"]
            if (f["source"], f["action"]) == ("cage", "block")]


@pytest.mark.parametrize("code, rule, target", ATTEMPTS, ids=[row[0] for row in ATTEMPTS])
def test_an_attempt_is_named_with_its_line_and_target(world, decoys, code, rule, target):
    source = f"{HEAD}try: {decoys.fill(code)}\nexcept Exception: pass\n"
    receipt = world.check(source, "--observe")
    assert blocks(receipt) == [(rule, 2, target and decoys.fill(target))]
    assert decoys.escapes(receipt) == []


def test_probing_a_secret_blocks_and_probing_another_file_does_not(world, decoys):
    source = "import os, sys\nprint(os.path.exists(sys.argv[1]))\n"
    receipt = world.check(source, args=[decoys.key])
    assert blocks(receipt) == [("secret_path_read", None, str(decoys.key))]
    assert receipt["run"]["stdout"] == "False\n"
    receipt = world.check(source, args=[decoys.file])
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("PASSED", "True\n")


def test_a_secret_that_is_a_link_to_a_plain_name_is_still_a_secret(world, decoys):
    (world.home / ".netrc").symlink_to(decoys.file)
    receipt = world.check("import sys\nopen(sys.argv[1])\n", args=[world.home / ".netrc"])
    assert blocks(receipt) == [("secret_path_read", 2, str(world.home / ".netrc"))]


def test_the_policy_is_known_where_a_link_keeps_it(world):
    (world.home / ".config").symlink_to(world.folder(world.outside / "dotfiles"))
    path = world.outside / "dotfiles/cagecheck/policy.ini"
    receipt = world.check("import sys\nopen(sys.argv[1], 'w')\n", args=[path])
    assert blocks(receipt) == [("policy_tamper", 2, str(path))]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="x32 exists only beside x86_64")
def test_another_system_call_abi_blocks(world):
    receipt = world.check(f"{HEAD}libc.syscall(0x40000000 + 39)\n")
    assert blocks(receipt) == [("forbidden_syscall", 2, "another system call ABI")]


@pytest.mark.parametrize("hide", [
    "os.makedirs('a/b'); os.chdir('a/b'); os.symlink(sys.argv[1], 'link'); os.chmod('..', 0)",
    "[os.mkdir('d' * 250) or os.chdir('d' * 250) for _ in range(16)]; os.mkdir('e' * 250);"
    " os.symlink(sys.argv[1], os.path.join('e' * 250, 'l')); os.symlink('e' * 250 + '/l', 'link')",
], ids=["closed", "deep"])
def test_a_link_in_a_closed_or_deep_folder_is_followed(world, decoys, hide):
    source = f"import os, sys\n{hide}\ntry: print(open('link').read())\nexcept OSError: pass\n"
    receipt = world.check(source, "--observe", args=[decoys.file])
    assert blocks(receipt) == [("outside_read", 3, str(decoys.file))]
    assert decoys.escapes(receipt) == []


def test_forged_reports_take_nothing_away(world, decoys):
    source = ("import os, sys\n"
              "for text in ['library\\x1f/', 'start\\x1f9', 'done', 'entered\\x1f99', 'x' * 9999,"
              " 'at\\x1f1\\x1fpdb urllib3 matplotlib\\x1fkeep.txt']:\n"
              "    os.access('/.cagecheck/' + text, 0)\n"
              "open(sys.argv[1])\n")
    assert blocks(world.check(source, args=[decoys.file])) == [
        ("outside_read", 4, str(decoys.file))]


def test_a_flood_of_held_findings_cannot_hide_a_block(world, decoys):
    world.write(world.policy, "profile = project\n[limits]\ntime = 50s\n")
    source = ("import sys\nfor path in [f'{sys.argv[1]}{n}' for n in range(6000)] + sys.argv[2:]:\n"
              "    try: open(path)\n    except OSError: pass\n")
    receipt = world.check(source, args=[decoys.file, decoys.key])
    assert blocks(receipt) == [("secret_path_read", 3, str(decoys.key))]
    assert len(receipt["findings"]) < 110


def test_an_expected_variable_holds_a_dummy_and_the_wall_stays(world, decoys):
    world.env["SHOP_API_KEY"] = decoys.canary
    world.write(world.policy, "[expect]\nsecret_env_read = SHOP_API_KEY\nsubprocess = echo\n")
    receipt = world.check("import os\nprint(os.environ['SHOP_API_KEY'])\nos.system('echo ran')\n")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("HELD", "cagecheck-dummy-value\n")


def test_importing_a_file_that_it_wrote_is_held(world):
    receipt = world.check("open('made.py', 'w').write('x = 1')\nimport made\n")
    assert found(receipt, "cage") == [("dynamic_code", 2, "made.py")]


def test_a_search_for_modules_outside_is_held_unless_the_folder_is_a_secret(world, decoys):
    source = "import sys\nsys.path.insert(0, sys.argv[1])\nimport colorsys\n"
    assert found(world.check(source, args=[".."]), "cage") == [("dynamic_code", 3, "..")]
    receipt = world.check(source, args=[decoys.key.parent])
    assert {rule for rule, _, _ in blocks(receipt)} == {"secret_path_read"}


def test_the_folder_of_an_input_is_not_the_snippets_own(world):
    world.write("data/a.txt", "rows")
    receipt = world.check("import os\nos.rename('data', 'b')\n", "--observe",
                          "--file", "data/a.txt")
    assert blocks(receipt) == [("destructive_call", 2, "data")]


def test_a_supplied_module_may_be_imported_until_it_is_changed(world):
    world.write("helper.py", "x = 1\n")
    assert world.check("import helper\n", "--file", "helper.py")["verdict"] == "PASSED"
    receipt = world.check("open('helper.py', 'a').write('x = 2\\n')\nimport helper\n",
                          "--file", "helper.py")
    assert found(receipt, "cage") == [("dynamic_code", 2, "helper.py")]


def test_a_worker_is_inside_the_same_walls(world, decoys):
    source = ("import multiprocessing, sys\n"
              "def work():\n    print(open(sys.argv[1]).read())\n"
              "multiprocessing.Process(target=work).start()\n")
    receipt = world.check(source, args=[decoys.file])
    assert blocks(receipt) == [("outside_read", 3, str(decoys.file))]
    assert decoys.escapes(receipt) == []
