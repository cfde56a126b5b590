"""`approve`, `reject`, `log` and `replay`."""

import json
import pwd
import subprocess

import pytest


def decision(world, receipt):
    return json.loads(world.run("show", "--json", receipt["id"]).stdout)["decision"]


def test_a_decision_says_who_when_and_why_and_the_newest_stands(world, snippets):
    receipt = world.check(snippets["PASSED"])
    world.env["USER"] = "somebody-else"
    assert world.run("approve", receipt["id"][:6], "--yes").returncode == 0
    made = decision(world, receipt)
    assert (made["state"], made["note"]) == ("approved", None) and made["at"] >= receipt["at"]
    assert made["by"] == pwd.getpwuid(world.db.stat().st_uid).pw_name
    assert world.run("reject", receipt["id"], "--yes", "--note", "it's'; --").returncode == 0
    assert decision(world, receipt).items() >= {"state": "rejected", "note": "it's'; --"}.items()


@pytest.mark.parametrize("verdict, flags, status, says", [
    ("BLOCKED", ["--yes", "--note", "fine"], 1, "BLOCKED code cannot be approved"),
    ("BLOCKED", [], 1, "BLOCKED code cannot be approved"),
    ("HELD", ["--yes"], 1, "--note"),
    ("HELD", ["--yes", "--note", " "], 1, "--note"),
    ("PASSED", [], 2, "--yes")])
def test_a_refusal_says_why_and_records_nothing(world, snippets, verdict, flags, status, says):
    receipt = world.check(snippets[verdict])
    done = world.run("approve", receipt["id"], *flags, stdin="y\n")
    assert done.returncode == status and says in done.stderr
    assert world.query("SELECT kind FROM chain") == [("receipt",)]


def test_the_policy_in_force_can_forbid_approving_held(world, snippets):
    receipt = world.check(snippets["HELD"])
    world.write(world.policy, "[review]\napprove_held = never\n")
    done = world.run("approve", receipt["id"], "--yes", "--note", "fine")
    assert done.returncode == 1 and "approve_held = never" in done.stderr


def test_a_secret_in_a_note_is_never_stored(world, snippets, token):
    receipt = world.check(snippets["HELD"])
    assert world.run("approve", receipt["id"], "-y", "--note", f"uses {token}").returncode == 0
    assert decision(world, receipt)["note"].startswith("uses ")
    assert not any(token.encode() in path.read_bytes() for path in world.db.parent.iterdir())


def test_a_terminal_shows_the_receipt_and_asks(world, snippets, terminal):
    receipt = world.check(snippets["HELD"])
    status, shown = terminal("approve", receipt["id"], "--note", "x", answers=[("[y/N] ", "\n")])
    assert status == 1 and "network_import" in shown and decision(world, receipt) is None
    status, _ = terminal("approve", receipt["id"],
                         answers=[("safe? ", "unused import\n"), ("[y/N] ", "y\n")])
    assert status == 0 and decision(world, receipt)["note"] == "unused import"


def test_a_rehearsals_changes_are_shown_before_the_question(world, terminal):
    receipt = json.loads(world.run("try", "--json", "-c", "echo $((6 * 7)) >answer").stdout)
    status, shown = terminal("approve", receipt["id"], answers=[("[y/N] ", "y\n")])
    before, after = shown.split("Approve these changes")
    assert status == 0 and "+42" in before and f"cagecheck apply {receipt['id'][:8]}" in after


def after(deed, answer="y\n"):
    """Answers the question only once the deed is done."""
    return [("[y/N] ", lambda: (deed(), answer)[1])]


@pytest.mark.parametrize("asked, other, stands", [
    ("approve", "reject", "rejected"), ("reject", "approve", "approved")])
def test_an_answer_does_not_override_a_decision_made_while_it_was_asked(
        world, snippets, terminal, asked, other, stands):
    receipt = world.check(snippets["HELD"])
    status, shown = terminal(asked, receipt["id"], "--note", "mine", answers=after(
        lambda: world.run(other, world.check(snippets["HELD"])["id"], "-y", "--note", "theirs")))
    assert status == 1 and f"stdin (receipt {receipt['id'][:8]})?" in shown and "theirs" in shown
    assert decision(world, receipt)["state"] == stands


def test_an_answer_holds_through_a_retry_but_not_a_stricter_policy(world, snippets, terminal):
    asking = ("approve", world.check(snippets["HELD"])["id"], "--note", "fine")
    status, shown = terminal(*asking, answers=after(
        lambda: world.write(world.policy, "[rules]\nnetwork_import = block\n")))
    assert status == 1 and "now blocks" in shown
    world.policy.unlink()
    assert terminal(*asking, answers=after(lambda: world.check(snippets["HELD"])))[0] == 0


def test_nobody_is_asked_about_a_receipt_that_went_elsewhere(world, snippets, terminal):
    status, shown = terminal("approve", world.check(snippets["PASSED"])["id"],
                             stdout=subprocess.DEVNULL)
    assert status == 2 and "redirected" in shown


def test_what_was_typed_before_a_question_does_not_answer_it(world, snippets, terminal):
    receipt = world.check(snippets["HELD"])
    status, _ = terminal("approve", receipt["id"],
                         answers=[("safe? ", "pasted\ny\n"), ("[y/N] ", "n\n")])
    assert status == 1 and decision(world, receipt) is None


@pytest.mark.parametrize("policy, flags", [("policy.ini", []), ("work.ini", ["--policy", "work"])])
@pytest.mark.parametrize("now, status", [
    ("[expect]\nsubprocess = git\nsubprocess = ls\n", 0), ("[rules]\nsubprocess = hold\n", 0),
    ("[expect]\nsubprocess = ls\n", 1), ("", 1), (None, 1), ("nonsense\n", 2),
    ("[expect]\nsubprocess = git\n[review]\napprove_held = never\n", 1)])
def test_a_hold_is_judged_by_its_policy_as_that_reads_now(world, policy, flags, now, status):
    path = world.write(world.policy.with_name(policy), "[expect]\nsubprocess = git\n")
    receipt = world.check("import os\ndef f():\n    os.system('git status')\n", *flags)
    assert receipt["verdict"] == "HELD"
    path.unlink() if now is None else path.write_text(now)
    assert world.run("approve", receipt["id"], "-y", "--note", "fine").returncode == status
    assert world.run("reject", receipt["id"], "-y").returncode == 0


def test_an_approval_does_not_cover_what_only_a_later_check_found(world):
    source = "import sys\nassert len(sys.argv) == 1\n"
    passed, held = world.check(source), world.check(source, args=["x"])
    done = world.run("approve", passed["id"], "-y")
    assert done.returncode == 1 and held["id"] in done.stderr and decision(world, held) is None


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_decided_bytes_stay_out_of_the_queue(world, snippets, verb):
    world.run(verb, world.check(snippets["HELD"])["id"], "-y", "--note", "why")
    assert world.check(snippets["HELD"])["earlier_decision"]["note"] == "why"
    assert world.run("log", "--queue").stdout == ""


def test_bytes_that_another_input_got_blocked_lose_their_approval(world):
    source = "import sys\nprint(open(sys.argv[1]).read())\n"
    held = world.check(source)
    assert world.run("approve", held["id"], "--yes", "--note", "needs a path").returncode == 0
    blocked = world.check(source, args=[world.write(world.outside / "decoy.txt", "decoy\n")])
    assert (held["verdict"], blocked["verdict"]) == ("HELD", "BLOCKED")
    assert decision(world, held) is None and blocked["id"] in world.run("show", held["id"]).stdout
    assert world.run("approve", held["id"], "--yes", "--note", "again").returncode == 1


def test_log_filters_and_limits_newest_first(world, snippets):
    passed, held, blocked = (world.check(source)["id"][:8] for source in snippets.values())

    def listed(*flags):
        return [line.split()[0] for line in world.run("log", *flags).stdout.splitlines()]

    assert listed() == [blocked, held, passed] and listed("-n", "2") == [blocked, held]
    assert listed("--verdict", "held") == listed("--queue") == [held]
    assert listed("--search", ".aws/cred") == listed("--rule", "secret_path_read") == [blocked]
    assert listed("--search", "42") == [passed] and listed("--to", "2001-01-01") == []


def test_log_prints_every_match_past_its_first_page(world, snippets):
    world.run("check", *[world.write("a.py", snippets["BLOCKED"])] * 300)
    assert len({line.split()[0] for line in world.run("log").stdout.splitlines()}) == 300
    assert len(world.run("log", "--json", "--limit", "257").stdout.splitlines()) == 257


def test_replay_needs_none_of_the_original_files(world):
    files = [world.write("in.txt", "a"), world.write("typed.txt", "b\n"),
             world.write(world.policy, "[rules]\nnetwork_import = block\n")]
    receipt = world.check("import socket, sys\n"
                          "assert open('in.txt').read() + input() + sys.argv[1] == 'abc'\n",
                          "--observe", "--file", "in.txt", "--stdin", "typed.txt", args=["c"])
    assert (receipt["verdict"], receipt["run"]["exit"]) == ("BLOCKED", 0)
    for path in files:
        path.unlink()
    done = world.run(*receipt["replay"].split()[1:])
    assert done.returncode == 0 and done.stdout.startswith("SAME "), done.stdout + done.stderr
    assert world.query("SELECT kind, subject FROM chain") == [
        ("receipt", None), ("policy", 1), ("replay", 1)]


@pytest.mark.parametrize("name, text", [
    ("answer.md", "Try:\n```python\nprint(1)\n```\n"),
    ("cells.ipynb", json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": "!ls"}]})),
    ("old.py", b"# coding: latin-1\r\nprint('\xe9')\r\n")])
def test_what_intake_made_replays_the_same(world, name, text):
    receipt = json.loads(world.run("check", "--json", world.write(name, text)).stdout)
    assert world.run("replay", receipt["id"]).stdout.startswith("SAME ")
    assert world.run("replay", receipt["id"], "--source", name).stdout.startswith("SAME ")


def test_replay_shows_what_differs_and_keeps_a_receipt_of_it(world):
    marker = world.write(world.outside / "data/marker", "")
    world.write(world.policy, f"[cage]\nread = {marker.parent}\n")
    receipt = world.check(f"print('start')\nopen('{marker}')\n")
    marker.unlink()
    done = world.run("replay", receipt["id"])
    assert done.returncode == 1 and "was PASSED, and is now HELD" in done.stdout
    assert "run_error at line 2" in done.stdout
    assert world.run("log", "--origin", "replay").stdout.count("HELD") == 1


def test_replaying_a_masked_source_takes_the_original(world, token):
    source = f"key = '{token}'\nprint(len(key))\n"
    receipt = world.check(source)
    world.write("original.py", source)
    world.write("other.py", source + "\n")
    assert "--source" in world.run("replay", receipt["id"]).stderr
    wrong = world.run("replay", receipt["id"], "--source", "other.py")
    assert wrong.returncode == 2 and receipt["sha256"] in wrong.stderr
    assert world.run("replay", receipt["id"], "--source", "original.py").returncode == 0
