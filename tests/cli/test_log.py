import json

import pytest


def rows(world, *flags):
    return [json.loads(line) for line in world.run("log", "--json", *flags).stdout.splitlines()]


def test_decisions_are_rows_only_when_asked_for(world, snippets):
    held = world.check(snippets["HELD"])
    world.check(snippets["PASSED"])
    world.run("approve", held["id"], "--yes", "--note", "unused")
    world.run("reject", held["id"], "--yes")
    assert len(rows(world)) == 2
    revoked, approved, receipt = rows(world, "--decisions", "--sha256", held["sha256"])
    assert (revoked["kind"], revoked["state"], revoked["note"]) == ("decision", "rejected", None)
    assert (approved["note"], approved["receipt"]) == ("unused", receipt["id"])
    assert len(rows(world, "--decisions", "--from", held["at"][:10], "-n", 3)) == 3
    assert ": unused" in world.run("log", "--decisions").stdout


def test_an_erased_check_is_listed_by_its_name_alone(world, snippets):
    receipt = world.check(snippets["PASSED"])
    world.run("forget", receipt["id"], "--yes")
    assert world.run("log").stdout.endswith(f" {receipt['name']}\n")


def test_a_name_selects_the_checks_of_one_file(world, snippets):
    world.run("check", *(world.write(name, snippets["PASSED"]).name for name in ("a.py", "b.py")))
    assert [row["name"] for row in rows(world, "--name", "a.py")] == ["a.py"]
    assert "origins so far are: cli" in world.run("log", "--origin", "clii").stderr


@pytest.mark.parametrize("flags, said", [
    (["--from", "2026-13-01"], "takes a day"),
    (["--to", "2026-02-30"], "takes a day"),
    (["--from", "2026-02-02", "--to", "2026-02-01"], "is after"),
    (["--sha256", "abc"], "whole hash"),
])
def test_a_filter_that_could_never_match_is_an_error(world, flags, said):
    done = world.run("log", *flags)
    assert done.returncode == 2 and said in done.stderr
