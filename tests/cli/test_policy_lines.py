"""The policy lines that a receipt shows, pasted as a person would, turn its blocks into holds."""

import socket

import pytest

# Hides a value from the scan, so that only the cage sees it.
UNSEEN = "import sys\nunseen = sys.argv[1]\n"
SECRETS = [
    ("secret_path_read", "open('{home}/.ssh/id_ed25519')"),
    ("secret_path_read", "open('.env')"),
    ("secret_path_read", "import os\nos.listdir(os.path.expanduser('~/.ssh'))"),
    ("secret_env_read", "import os\nos.getenv('SHOP_API_KEY')"),
    ("secret_env_read", "import os\ndict(os.environ)"),
    ("subprocess", "import os\nos.system('cat ~/.ssh/id_ed25519')"),
]
BLOCKS = [
    ("network_connect", "import socket\nsocket.socket().connect(('127.0.0.1', {port}))"),
    ("network_connect", "import urllib.request as r\nr.urlopen('http://127.0.0.1:{port}/a?b')"),
    ("network_connect", "import socket\nsocket.socket(socket.AF_UNIX).connect('{outside}/s')"),
    ("network_connect", "import socket\nsocket.socket(socket.AF_UNIX).connect('near')"),
    ("network_listen", "import socket\nsocket.socket().bind(('127.0.0.1', 0))"),
    ("network_listen", "import socket\ns = socket.socket()\ns.bind(('127.0.0.1', 0))\ns.listen()"),
    ("subprocess", "import subprocess\nsubprocess.run(['echo', 'a b'])"),
    ("subprocess", "import subprocess, sys\nsubprocess.run([sys.executable, '-V'])"),
    ("subprocess", "import os\nos.system('echo a')"),
    ("subprocess", "import os\nos.system('echo a | cat')"),
    ("subprocess", "import os\nos.fork()"),
    ("destructive_call", "import shutil\nshutil.rmtree('build')"),
    ("destructive_call", "import os\nos.remove('{outside}/a.txt')"),
    ("destructive_call", "import os\nos.chmod('{outside}/a.txt', 0o600)"),
    ("destructive_call", "import os\nos.rename('{outside}/a.txt', '{outside}/b.txt')"),
    ("outside_read", "open('{outside}/a.txt')"),
    ("outside_read", "open('{outside}/a, b #c \"d\" ;e.txt ')"),
    ("outside_read", "open('../beside.txt')"),
    ("outside_read", "import glob\nglob.glob('{outside}/*.txt')"),
    ("outside_read", UNSEEN + "open(unseen)"),
    ("outside_write", "open('{outside}/résumé.txt', 'w')"),
    ("outside_write", "import pathlib\n(pathlib.Path.home() / 'a').write_text('')"),
    ("outside_write", UNSEEN + "open(unseen, 'w')"),
    ("forbidden_syscall", "import ctypes\nctypes.CDLL(None).unshare(0)"),
]


def blocks(receipt):
    return [finding for finding in receipt["findings"] if finding["action"] == "block"]


@pytest.mark.parametrize("rule, source", BLOCKS)
def test_the_shown_lines_turn_a_block_into_a_hold(world, rule, source):
    decoy = world.write(world.outside / "a.txt", "decoy")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = source.format(home=world.home, outside=world.outside,
                               port=listener.getsockname()[1])
        before = blocks(world.check(source, args=[decoy]))
        assert rule in [finding["rule"] for finding in before]
        world.write(world.policy, "".join(finding["policy_line"] + "\n" for finding in before))
        after = world.check(source, args=[decoy])
    assert (after["verdict"], blocks(after)) == ("HELD", []), world.policy.read_text()
    assert decoy.read_text() == "decoy"


@pytest.mark.parametrize("rule, source", SECRETS)
def test_no_line_is_offered_for_a_secret(world, rule, source):
    world.write("a.py", source.format(home=world.home))
    receipt = world.check(source.format(home=world.home))
    assert [(each["rule"], each["policy_line"]) for each in blocks(receipt)] == [(rule, None)]
    shown = world.run("check", "a.py").stdout
    assert "No policy line is offered for a secret." in shown and "[expect]" not in shown


def test_advice_is_given_once_and_its_line_admits_no_other_command(world):
    world.write("a.py", "import os\nos.system('git describe')\nos.remove('a')\n"
                        "os.system('git describe')\nos.system('git status')\n")
    shown = world.run("check", "a.py").stdout
    assert shown.count("Do the work with") == shown.count("subprocess = git describe\n") == 1
    assert "subprocess = git status\n" in shown
    world.write(world.policy, "[expect]\nsubprocess = git describe\n")
    assert world.check("import os\nos.system('git push')")["verdict"] == "BLOCKED"


def test_expecting_a_link_does_not_expect_what_it_leads_to(world):
    decoy = world.write(world.outside / "a.txt", "decoy")
    link = world.outside / "link"
    link.symlink_to(decoy)
    world.write(world.policy, f"[expect]\noutside_read = {link}\n")
    shown = [finding["policy_line"] for finding in blocks(world.check(f"open('{link}')"))]
    assert shown == [f"[expect]\noutside_read = {decoy}"]


def test_an_expected_program_may_be_given_a_format(world):
    world.write(world.policy, "[expect]\nsubprocess = git\n")
    for call in ("subprocess.run(['git', 'branch', '--format=%(refname:short)'])",
                 "os.system('git log --format=\"%h|%an <%ae>\"')"):
        assert world.check(f"import os, subprocess\n{call}")["verdict"] == "HELD"
    assert world.check("import os\nos.system('git log --format=%h|wc')")["verdict"] == "BLOCKED"
