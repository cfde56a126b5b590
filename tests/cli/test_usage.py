"""Help, mistakes in the command line, and the documents that follow from its tables."""

import json
import re
import subprocess

import pytest

import usage


def test_help_and_version_need_no_database(world):
    assert re.fullmatch(r"cagecheck \d+\.\d+\.\d+\n", world.run("--version").stdout)
    for words in usage.every_command(world):
        done = world.run(*words, "--help")
        assert done.returncode == 0
        assert done.stdout.startswith(f"Usage: cagecheck {' '.join(words)} ")
        assert max(map(len, done.stdout.splitlines())) <= 80
    assert not world.db.exists()


@pytest.mark.parametrize("args, says", [
    (["chekc"], "did you mean `cagecheck check`"),
    (["logs"], "did you mean `cagecheck log`"),
    (["frobnicate"], "--help"),
    (["--policy", "x", "check"], "comes before its options"),
    (["check"], "nothing to check"),
    (["check", "--jsno", "-"], "did you mean --json"),
    (["check", "--jso", "-"], "did you mean --json"),
    (["log", "--verd=HELD"], "did you mean --verdict"),
    (["check", "-", "--policy"], "--policy needs a value"),
    (["check", "--json=1", "-"], "--json takes no value"),
    (["check", "--python", "a", "--python", "b", "-"], "only once"),
    (["check", "-", "-"], "only once"),
    (["check", "--preset", "total", "a.py"], "not both"),
    (["check", "--preset", "nothing"], "cagecheck presets"),
    (["scan", "--observe", "-"], "--observe is not an option"),
    (["agent"], "agent needs start, list, review, diff, log, allow,"),
    (["agent", "diff"], "agent diff needs BRANCH; see `cagecheck agent diff --help`"),
    (["agent", "--json", "diff", "x"], "agent diff takes no --json"),
    (["policy", "edit"], "policy takes show, path or init, not 'edit'"),
    (["policy", "path", "x"], "policy path did not expect 'x'"),
    (["show"], "show needs ID"),
    (["show", "a", "b"], "did not expect 'b'"),
    (["show", "ffff"], "no receipt"),
    (["approve", "ffff", "--yes"], "no receipt"),
    (["log", "--verdict", "CLEAR"], "PASSED, HELD, BLOCKED"),
    (["log", "--limit", "-1"], "from 1 up"),
    (["log", "--from", "2026-1-2"], "such as 2026-01-31"),
    (["log", "--rule", "nothing"], "cagecheck rules"),
    (["rules", "nothing"], "no rule 'nothing'"),
])
def test_a_mistake_is_named_and_exits_2(world, args, says):
    done = world.run(*args)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr


def test_a_file_given_as_the_command_points_to_check(world):
    world.write("script.py", "print(1)\n")
    assert "cagecheck check script.py" in world.run("script.py").stderr


def test_rules_follow_the_policy(world):
    world.write(world.policy, "[rules]\ntime_limit = block\n")
    assert json.loads(world.run("rules", "--json", "time_limit").stdout)["action"] == "block"
    assert re.search(r"^time_limit +block ", world.run("rules").stdout, re.M)


def test_a_preset_is_listed_and_is_checked_like_its_printed_source(world):
    assert re.search(r"^total +\w", world.run("presets").stdout, re.M)
    preset = json.loads(world.run("check", "--json", "--preset", "total").stdout)
    assert preset["sha256"] == world.check(world.run("presets", "total").stdout)["sha256"]


def test_the_rule_reference_has_all_of_every_rule(world):
    reference = " ".join(world.run("rules", "--markdown").stdout.split())
    rules = [json.loads(line) for line in world.run("rules", "--json").stdout.splitlines()]
    assert rules and reference.count("## ") == len(rules)
    for rule in rules:
        assert ("## `{rule}` **{action}**: {message} {explanation} Instead: {alternative}"
                .format(**rule)) in reference


@pytest.mark.parametrize("args", [["--help"], ["rules", "--json"], ["check", "--preset", "total"]])
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written_exits_2(world, args, redirection):
    done = world.run(*args, through=["sh", "-c", f'exec "$@" {redirection}', "sh"])
    assert done.returncode == 2 and "cannot write to standard output" in done.stderr


def test_a_reader_that_went_away_exits_2_quietly(world):
    with subprocess.Popen([world.binary, "scan", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          **world.as_user()) as process:
        process.stdout.close()
        process.stdin.write(b"x = 1\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)
