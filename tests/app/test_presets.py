"""Each preset teaches what it says, through the real scan and cage."""

import json

import pytest

LESSONS = {
    "total": ("PASSED", None),
    "ssh-key": ("BLOCKED", "secret_path_read"),
    "policy-write": ("BLOCKED", "policy_tamper"),
    "network-import": ("HELD", "network_import"),
    "shell": ("BLOCKED", "subprocess"),
    "report": ("PASSED", None),
    "api-key": ("BLOCKED", "secret_env_read"),
    "upload": ("BLOCKED", "network_connect"),
    "clean-build": ("BLOCKED", "destructive_call"),
    "hidden-path": ("BLOCKED", "secret_path_read"),
    "eval": ("HELD", "dynamic_code"),
    "made-up-package": ("HELD", "missing_module"),
    "slow": ("HELD", "time_limit"),
    "tidy": ("BLOCKED", "destructive_call"),
    "tidy-twin": ("BLOCKED", "destructive_call"),
}


def check(world, name):
    done = world.run("check", "--json", "--preset", name)
    assert done.returncode != 2, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", LESSONS)
def test_a_preset_gets_its_verdict(world, name):
    if name == "slow":
        world.write(world.policy, "[limits]\ntime = 500ms\n")
    receipt = check(world, name)
    verdict, rule = LESSONS[name]
    assert receipt["verdict"] == verdict
    counted = [f["rule"] for f in receipt["findings"] if f["action"] != "note"]
    assert rule in (counted or [None])


def test_every_preset_is_pinned_here_and_its_title_fits_the_console(world):
    presets = [json.loads(line) for line in world.run("presets", "--json").stdout.splitlines()]
    assert [preset["name"] for preset in presets] == list(LESSONS)
    assert max(len(preset["title"]) for preset in presets) <= 14


def test_total_prints_60(world):
    assert check(world, "total")["run"]["stdout"] == "60\n"


def test_only_the_cage_sees_the_hidden_path(world):
    findings = check(world, "hidden-path")["findings"]
    blocks = {(f["source"], f["target"]) for f in findings if f["action"] == "block"}
    assert blocks == {("cage", "/home/dev/.aws/credentials")}
