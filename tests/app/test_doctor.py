import errno
import json

import pytest

from decoys import lacking, take_away


def examine(world, **options):
    done = world.run("doctor", "--json", **options)
    return done.returncode, json.loads(done.stdout)


def test_every_wall_holds_and_nothing_is_left_behind(world):
    status, report = examine(world)
    assert (status, report["sound"], report["fault"]) == (0, True, None)
    assert {probe["wall"] for probe in report["probes"]} == {
        "landlock", "seccomp", "environment", "limits"}
    assert list(world.tmp.glob("*/*")) == []


def test_it_shows_the_boundary_and_the_limits_of_the_policy(world):
    world.write(world.policy, f"[limits]\nmemory = 1GB\n[cage]\nread = {world.outside}\n")
    text = world.run("doctor").stdout
    assert str(world.outside) in text and "1 GB" in text and "connect over TCP" in text


def test_it_names_a_wall_that_does_not_hold(world):
    take_away(world, "seccomp")
    status, report = examine(world)
    through = {probe["attempt"] for probe in report["probes"] if not probe["held"]}
    assert status == 1 and {"start a program", "change a mode outside"} <= through


@pytest.mark.parametrize("wall", ["landlock", "environment"])
def test_each_probe_of_a_wall_reaches_that_very_wall(world, wall):
    take_away(world, wall)
    del world.env["DECOYS"]
    status, report = examine(world)
    assert status == 1
    assert [probe for probe in report["probes"] if probe["held"] == (probe["wall"] == wall)] == []


def test_it_says_what_an_older_machine_does_not_enforce(world):
    world.write(world.policy, "[cage]\nlandlock_abi = 2\n")
    status, report = examine(world, through=lacking(world, unshare=errno.EPERM))
    gaps = " ".join(gap["what"] + gap["remedy"] for gap in report["not_enforced"])
    assert (status, report["landlock_abi"]) == (0, 2)
    assert "truncation" in gaps and "unprivileged user namespaces" in gaps


def test_it_says_why_nothing_can_run(world):
    status, report = examine(world, through=lacking(world, landlock_create_ruleset=errno.ENOSYS))
    assert (status, report["probes"]) == (1, []) and "Linux 5.13" in report["fault"]
