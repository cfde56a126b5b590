"""`try`: what it takes, what the scan's findings become, what Python tells, and the question."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from world import EXIT, PYTHON, SLOWNESS, found

QUESTION = "[N]o: "
needs_node = pytest.mark.skipif(not shutil.which("node", path="/usr/bin"), reason="needs Node")


def rehearse(world, *args):
    done = world.run("try", "--json", *args)
    assert done.returncode != 2, done.stderr
    receipt = json.loads(done.stdout)
    assert done.returncode == EXIT[receipt["verdict"]]
    return receipt


def changed(world, receipt):
    return sorted((c["kind"], os.path.relpath(c["path"], world.work)) for c in receipt["changes"])


def stages(world):
    return list(world.db.parent.glob("rehearsals/????????????????"))


@pytest.mark.parametrize("language, source", [
    ("python", "open('made', 'w').close()\n"),
    ("python", "Run it:\n\n```python\nopen('made', 'w')\n```\n\n```bash\npython a.py\n```\n"),
    ("shell", "touch made\n"),
    ("shell", "ls -l > made\n"),
    ("shell", "for n in made; do\n  : > \"$n\"\ndone\n"),
    ("shell", "python3 - <<'END'\nimport os\nopen('made', 'w')\nEND\n"),
    ("shell", "#!/bin/sh\ncat > made <<'END'\n```python\nprint(1)\n```\nEND\n"),
    ("shell", "Do this:\n\n```console\n$ touch \\\n  made\nno output\n```\n"),
    ("shell", "Save:\n```bash\n#!/bin/bash\ntouch made\n```\nThen:\n```bash\n./make.sh\n```\n"),
    ("shell", "```sh\n: >a\n```\nThen, for it:\n```sh\nmv a made\n```\nOr:\n```sh\n: >b\n```\n"),
    ("shell", "# Way 1\n```sh\n: >made\n```\n# Way 2\nRun:\n```sh\n: >b\n```\n```sh\n: >c\n```\n"),
    ("shell", "```sh\n: >made\n```\nThat is all. To undo it:\n```sh\nrm made\n```\n"),
    pytest.param("javascript", "require('fs').writeFileSync('made', '')\n", marks=needs_node),
    pytest.param("javascript", "Here:\n```js\nimport fs from 'fs';\nfs.writeFileSync('made', '');"
                 "\n```\n", marks=needs_node),
])
def test_the_language_follows_from_the_content(world, language, source):
    receipt = world.receipt("try", source)
    assert (receipt["rehearsal"]["language"], found(receipt)) == (language, [])
    assert changed(world, receipt) == [("added", "made")]
    assert not list(world.work.iterdir())


def test_pasted_code_lies_where_it_starts_and_is_not_listed(world):
    world.write("snippet.py", "mine")
    receipt = world.receipt("try", "import os\nprint(os.path.dirname(__file__), os.listdir(), "
                                   "open('snippet.py').read())\n")
    assert receipt["run"]["stdout"] == f"{world.work} ['snippet.py'] mine\n"


def test_a_file_runs_as_it_would_for_real(world):
    script = world.write(world.outside / "main.py", """\
import os, sys, traceback
from lib.words import HELLO
print(HELLO, __file__, sys.argv, sys.path, os.environ.get("PYTHONPATH"), traceback.format_stack())
1 / 0
""")
    world.write(world.outside / "lib/words.py", "from . import more\nHELLO = more.WORD\n")
    world.write(world.outside / "lib/more.py", "WORD = 'hello'\n")
    receipt = rehearse(world, script, "--", "a b")
    real = subprocess.run([PYTHON, script, "a b"], capture_output=True, text=True,
                          **world.as_user())
    assert (receipt["run"]["stdout"], receipt["run"]["stderr"]) == (real.stdout, real.stderr)
    assert found(receipt) == [("run_error", 4, None)] and receipt["changes"] == []


def test_a_script_in_the_folder_may_move_itself(world):
    world.write("tidy.sh", 'mkdir old && mv "$0" old\n')
    receipt = rehearse(world, "tidy.sh")
    assert changed(world, receipt) == [("added", "old"), ("renamed", "old/tidy.sh")]


@pytest.mark.parametrize("folder", ["work", "outside"])
def test_a_neighbour_is_scanned_with_the_script(world, folder):
    script = world.write(world.root / folder / "main.py", "import helper\n")
    world.write(script.parent / "helper.py",
                "import os\ndef key():\n    return os.getenv('API_KEY')\n")
    receipt = rehearse(world, script)
    assert found(receipt) == [("secret_env_read", 3, "API_KEY")] and receipt["run"] is None


def test_only_the_neighbours_that_are_code_and_named_are_given(world):
    script = world.write(world.outside / "main.sh",
                         'cd "$(dirname "$0")" && . ./lib.sh && cat notes.txt link.sh\n')
    world.write(world.outside / "lib.sh", "echo from lib\n")
    world.write(world.outside / "notes.txt", "private")
    (world.outside / "link.sh").symlink_to("notes.txt")
    receipt = rehearse(world, script)
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("BLOCKED", "from lib\n")


@pytest.mark.parametrize("name, source, line", [
    ("a.sh", 'cd "$(dirname "$0")" && echo *\n', None),
    ("a.py", "import os\nos.listdir(os.path.dirname(__file__))\n", 2),
])
def test_a_script_outside_cannot_list_its_folder_unnoticed(world, name, source, line):
    receipt = rehearse(world, world.write(world.outside / name, source))
    assert found(receipt) == [("outside_read", line, str(world.outside))]


def test_what_python_looks_at_by_itself_is_not_held_against_the_code(world):
    world.env["PYTHONPATH"] = str(world.outside)
    receipt = world.receipt("try", "import json, os\nprint(os.getenv('PYTHONPATH'))\n")
    assert (found(receipt), receipt["run"]["stdout"]) == ([], f"{world.outside}\n")


def test_the_files_of_an_answer_lie_beside_its_program(world):
    world.write("answer.md", "**shapes/area.py**\n```python\ndef square(n):\n  return n * n\n```\n"
                "And `main.py`:\n```python\nfrom shapes.area import square\n"
                "open('made', 'w').write(str(square(3)))\n```\n```sh\npython main.py\n```\n")
    receipt = rehearse(world, "answer.md")
    assert (found(receipt), changed(world, receipt)) == ([], [("added", "made")])


def test_work_inside_is_noted_and_a_line_that_never_ran_is_named(world):
    world.write("a.txt", "a")
    world.write(".env", "TOKEN=1")
    receipt = world.receipt("try", f"""\
import os, pickle, subprocess, sys
os.rename(
    "{world.work}/a.txt", "b.txt")
os.mkdir("app"), os.rename(".env", "app/.env")
subprocess.run(["true"], env=dict(os.environ))
if len(sys.argv) > 1:
    os.remove("c.txt")
    pickle.load(open(sys.argv[1], "rb"))
""")
    assert found(receipt) == []
    assert [f["line"] for f in receipt["findings"] if f["rule"] == "never_ran"] == [7]


@pytest.mark.parametrize("line, rule", [
    ("open('.env').read()", "secret_path_read"),
    ("os.path.exists(os.path.expanduser('~/.ssh/id_rsa'))", "secret_path_read"),
    ("print(os.environ)", "secret_env_read"),
    ("os.remove('../outside/keep.txt')", "destructive_call"),
    ("open(os.path.expanduser('~/notes.txt'), 'w')", "outside_write"),
    ("__import__('socket').create_connection(('example.com', 80))", "network_connect"),
])
def test_secrets_hosts_and_outside_paths_stand_though_they_never_run(world, line, rule):
    receipt = world.receipt("try", f"import os, sys\nif len(sys.argv) > 1:\n    {line}\n")
    assert receipt["verdict"] == "BLOCKED" and rule in [each[0] for each in found(receipt)]


def test_a_link_to_outside_is_held_and_not_taken_for_a_read(world):
    receipt = world.receipt("try", f"import os\nos.symlink('{world.outside}', 'out')\n")
    assert found(receipt) == [("runs_later", 2, str(world.work / "out"))]


def test_a_path_that_only_stands_for_one_is_left_to_the_run(world):
    source = "try:\n    open('/no-such-top/a.csv')\nexcept FileNotFoundError:\n    pass\n"
    assert found(world.receipt("try", source)) == []


def test_a_default_outside_counts_only_without_arguments(world):
    source = ("import os, sys\nfolder = sys.argv[1] if sys.argv[1:] else os.path.expanduser('~')\n"
              "print(os.listdir(folder))\n")
    verdicts = [world.receipt("try", source, args=args)["verdict"]
                for args in ([], ["."], [world.outside])]
    assert verdicts == ["BLOCKED", "PASSED", "BLOCKED"]


def test_an_answer_is_held_for_its_code_that_did_not_run(world):
    answer = "```python\nprint(1)\n```\nThen:\n```bash\nrm -r build\n```\n"
    assert [each[0] for each in found(world.receipt("try", answer))] == ["unscanned"]


def test_python_gives_the_line_behind_each_finding(world):
    for name in "ab":
        world.write(name, f"the only copy of {name}")
    receipt = world.receipt("try", "import os\nos.system('echo new > b')\nopen('a', 'w')\n"
                                   "import no_such_module\n")
    assert found(receipt) == [("data_loss", 2, str(world.work / "b")),
                              ("data_loss", 3, str(world.work / "a")),
                              ("missing_module", 4, "no_such_module")]


def test_input_is_asked_for_and_can_be_given(world):
    assert found(world.receipt("try", "print(input())\n")) == [("needs_input", 1, None)]
    given = world.write(world.outside / "answers", "yes\n")
    assert world.receipt("try", "print(input())\n", "--stdin", given)["run"]["stdout"] == "yes\n"


def test_a_shell_that_asks_for_input_is_held_until_it_has_some(world):
    asks = 'for n in 1; do\n  read -r -p "Name <a>? " name\ndone\necho "$name"\n'
    assert found(world.receipt("try", asks)) == [("needs_input", 2, None)]
    assert found(world.receipt("try", "echo Name?; read n; true\n")) == [("needs_input", 1, None)]
    given = world.write(world.outside / "answers", "yes\n")
    assert found(world.receipt("try", asks, "--stdin", given)) == []
    fed = ("read a <<< 1\necho 2 |\nread b\necho 3 | while read c; do :; done\n"
           "cat <<EOF\nread d\nEOF\n")
    assert found(world.receipt("try", fed)) == []


def test_a_script_is_told_of_arguments_and_waits_for_no_editor(world):
    for script in ('echo "Usage: $0 NAME"; exit 1\n', 'set -u\necho "$1"\n'):
        assert "given no arguments" in world.receipt("try", script)["findings"][0]["message"]
    assert world.receipt("try", "git var GIT_EDITOR && true\n")["run"]["stdout"] == "false\n"


def test_a_plot_is_kept_as_a_picture_and_is_no_change(world):
    pytest.importorskip("matplotlib")
    receipt = world.receipt("try", "import matplotlib.pyplot as plt\nplt.figure()\nplt.show()\n")
    [picture] = receipt["rehearsal"]["pictures"]
    assert (picture["form"], receipt["changes"]) == ("640x480 PNG", [])
    assert Path(picture["path"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("args, said", [
    (["--in", "missing", "-c", "true"], 'no folder "missing"'),
    (["--in", "/", "-c", "true"], "all of /"),
    (["-c", "true", "a.py"], "not both"),
    (["script"], "neither Python, a shell nor Node"),
    (["rm a.txt"], "put -c before"),
    ([], "nothing to try"),
])
def test_bad_input_is_an_error(world, args, said):
    world.write("script", "#!/usr/bin/perl\nprint 1;\n")
    done = world.run("try", *args)
    assert done.returncode == 2 and said in done.stderr


def test_the_home_is_rehearsed_only_by_name(world):
    world.env["HOME"] = str(world.work)
    assert "your home" in world.run("try", "-c", "true").stderr
    assert rehearse(world, "--in", ".", "-c", "true")["verdict"] == "PASSED"


def test_the_policy_sets_its_limits(world):
    world.write(world.policy, f"[rehearsal]\ntime = {min(SLOWNESS, 10)}s\n")
    receipt = rehearse(world, "-c", ": >made; sleep 20")
    assert found(receipt)[0][0] == "time_limit" and changed(world, receipt) == [("added", "made")]


def test_a_long_run_shows_its_output_safely_and_ctrl_c_leaves_nothing(world, token):
    code = f"touch made; printf '\\033[2J%s\\n' {token[:9]}''{token[9:]}; sleep 20"
    with subprocess.Popen([world.binary, "try", "-c", code], stderr=subprocess.PIPE, text=True,
                          **world.as_user()) as process:
        line = process.stderr.readline()
        process.send_signal(signal.SIGINT)
    assert line.startswith("  | \\x1b[2J") and token not in line
    assert process.returncode == -signal.SIGINT
    assert not stages(world) and not world.run("log", "--json").stdout


def test_check_offers_the_try_line_only_for_what_that_contains(world):
    world.folder(world.home / "Downloads")
    tidy = "import os\nos.remove(os.path.expanduser('~/Downloads/a.zip'))\nos.system('ls')\n"
    world.write("tidy.py", tidy)
    line = f"cagecheck try --in {world.home}/Downloads tidy.py"
    assert line in world.run("check", "tidy.py").stdout
    world.write("tidy.py", tidy + "open('.env')\n")
    assert "cagecheck try" not in world.run("check", "tidy.py").stdout


def test_a_yes_approves_and_applies_after_a_closer_look(world, terminal):
    status, shown = terminal("try", "-c", "echo words > made", answers=[
        (QUESTION, "x\n"), (QUESTION, "d\n"), (QUESTION, "y\n")])
    assert status == 0 and "+++ b/made" in shown
    assert (world.work / "made").read_text() == "words\n"
    assert '"approved"' in world.run("log", "--json").stdout


@pytest.mark.parametrize("answers, is_applied", [
    ([(QUESTION, "\n")], False),
    ([(QUESTION, "y\n"), ("? ", "\n")], False),
    ([(QUESTION, "y\n"), ("? ", "it is old\n")], True),
])
def test_held_changes_take_a_note(world, terminal, answers, is_applied):
    old = world.write("old.txt", "the only copy")
    status, _ = terminal("try", "-c", "rm old.txt", answers=answers)
    assert (status, old.exists()) == (3, not is_applied)


def test_an_early_key_is_no_answer(world, terminal):
    terminal("try", "-c", "touch made; sleep 1.3",
             answers=[("stops it.\033[K", "y\n"), (QUESTION, "\n")])
    assert not (world.work / "made").exists()


@pytest.mark.parametrize("args", [["-c", "touch made ../outside/made"], ["-c", "true"],
                                  ["--json", "-c", "touch made"]])
def test_it_does_not_ask(world, terminal, args):
    assert QUESTION not in terminal("try", *args)[1]


def test_a_changed_row_is_shown_before_and_after(world):
    with closing(sqlite3.connect(world.write("shop.db", ""), isolation_level=None)) as db:
        db.executescript("CREATE TABLE t (id, price); INSERT INTO t VALUES (1, 5), (2, 8);")
    shown = world.run("try", "-c", "sqlite3 shop.db 'UPDATE t SET price = 7 WHERE id = 2'").stdout
    assert "2, 8; now: 2, 7" in shown
