"""`check` and `scan`: their JSON, exit status and bad input."""

import hashlib
import json
import os

import pytest


def objects(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_json_has_the_promised_fields(world, snippets):
    receipt = world.check(snippets["BLOCKED"])
    assert receipt["sha256"] == hashlib.sha256(snippets["BLOCKED"].encode()).hexdigest()
    assert receipt["replay"] == f"cagecheck replay {receipt['id']}"
    assert (receipt["name"], receipt["source"]) == ("stdin", snippets["BLOCKED"])
    assert (receipt["run"], receipt["layers"], receipt["decision"]) == (None, [], None)
    assert receipt["findings"][0].items() >= {
        "rule": "secret_path_read", "action": "block", "source": "scan", "line": 2,
        "target": "/home/dev/.aws/credentials"}.items()


def test_inputs_reach_the_code_and_the_run_is_described(world):
    world.write("data/in.txt", "file")
    world.write("typed.txt", "typed\n")
    receipt = world.check("import sys\ndef spare(): pass\nopen('out.txt', 'w').write('abc')\n"
                          "print(open('data/in.txt').read(), input(), sys.argv[1:])\n",
                          "--file", "data/in.txt", "--stdin", "typed.txt", args=["--json", "-"])
    assert receipt["run"].items() >= {
        "exit": 0, "stdout": "file typed ['--json', '-']\n", "stderr": "", "files": ["out.txt"],
        "file_sizes": [3], "never_called": ["spare"], "never_called_lines": [2]}.items()
    assert receipt["inputs"]["files"] == [
        {"name": "data/in.txt", "size": 4, "sha256": hashlib.sha256(b"file").hexdigest(),
         "modified_ns": (world.work / "data/in.txt").stat().st_mtime_ns}]


@pytest.mark.parametrize("verdict", ["PASSED", "HELD", "BLOCKED"])
def test_show_and_log_print_what_check_printed(world, snippets, verdict):
    printed = world.run("check", "--json", "-", stdin=snippets[verdict]).stdout
    assert json.loads(printed)["verdict"] == verdict
    assert world.run("show", "--json", json.loads(printed)["id"][:5]).stdout == printed
    assert world.run("log", "--json").stdout == printed


def test_a_scan_prints_four_fields_and_records_nothing(world, snippets):
    assert world.scan(snippets["PASSED"]) == {"name": "stdin", "verdict": "CLEAR", "findings": [],
                                              "findings_omitted": 0}
    assert not world.db.exists()


@pytest.mark.parametrize("command", ["check", "scan"])
@pytest.mark.parametrize("names, status", [
    (["PASSED", "PASSED"], 0), (["HELD", "PASSED"], 3), (["BLOCKED", "HELD"], 1),
    (["absent", "BLOCKED", "PASSED"], 2)])
def test_the_worst_result_is_the_exit_status(world, snippets, command, names, status):
    for name, source in snippets.items():
        world.write(name, source)
    done = world.run(command, "--json", *names)
    assert done.returncode == status
    assert [each["name"] for each in objects(done)] == names
    assert ["verdict" in each for each in objects(done)] == [name != "absent" for name in names]


@pytest.mark.parametrize("args, says", [
    (["absent.py"], "No such file"), (["empty.py"], "empty"), (["-"], "empty"),
    (["folder"], "holds no Python"), (["locked.py"], "Permission denied"),
    (["good.py", "--file", "absent.csv"], "absent.csv"),
    (["good.py", "--policy", "./broken.ini"], "broken.ini"),
    (["good.py", "--python", "/nowhere/python3"], "/nowhere/python3")])
def test_what_cannot_be_checked_gets_an_error_and_no_verdict(world, args, says):
    world.write("empty.py", "")
    world.write("good.py", "print(1)\n")
    world.write("locked.py", "print(1)\n").chmod(0)
    world.write("broken.ini", "[rules]\nnothing = hold\n")
    world.folder(world.work / "folder")
    done = world.run("check", "--json", *args)
    assert done.returncode == 2 and says in done.stderr
    assert set(json.loads(done.stdout)) == {"name", "error"}
    assert world.run("check", *args).stdout == world.run("log").stdout == ""


def test_no_python_is_an_error(world):
    world.env["PATH"] = str(world.work)
    done = world.run("check", "--preset", "total")
    assert (done.returncode, done.stdout) == (2, "") and "python3" in done.stderr


@pytest.mark.parametrize("args", [[], ["tui"]])
def test_the_console_without_a_terminal_is_an_error(world, args):
    done = world.run(*args)
    assert (done.returncode, done.stdout) == (2, "") and "terminal" in done.stderr


def test_a_name_in_an_error_is_masked_and_made_visible(world, token):
    done = world.run("check", "--json", f"\x1b[2J\n\udcff {token}.py")
    assert "\\x1b[2J\\n" in done.stderr
    assert token not in done.stdout + done.stderr and "\x1b" not in done.stdout + done.stderr
    assert json.loads(done.stdout)["name"].startswith("\x1b[2J\n\ufffd")


def test_a_name_or_argument_that_is_not_utf8_is_still_recorded(world):
    world.write("\udcff.py", "print(1)\n")
    world.write("\udcfe.txt", "")
    done = world.run("check", "--json", "\udcff.py", "--file", "\udcfe.txt", "--", "\udcfd")
    assert done.returncode == 0, done.stderr
    assert world.run("show", "--json", json.loads(done.stdout)["id"]).stdout == done.stdout


def test_json_escapes_all_that_a_terminal_would_obey(world):
    hidden = "\x1b\x7f\x9b\u202e\u2028\U000e0041"
    printed = world.run("check", "--json", "-", stdin=f"print({hidden!a}, 'é')\n").stdout
    assert json.loads(printed)["run"]["stdout"] == f"{hidden} é\n"
    assert not set(hidden) & set(printed) and "é" in printed


@pytest.mark.parametrize("time_ns", [1_500_000_000_123_456_789, -1_500_000_000])
def test_an_input_keeps_its_time_in_a_replay_too(world, time_ns):
    data = world.write("data/old.log", "x")
    os.utime(data, ns=(time_ns, time_ns))
    receipt = world.check(f"import os\nassert os.stat('data/old.log').st_mtime_ns == {time_ns}",
                          "--file", "data/old.log")
    assert (receipt["verdict"], receipt["run"]["files"]) == ("PASSED", [])
    data.unlink()
    assert world.run("replay", receipt["id"]).returncode == 0
