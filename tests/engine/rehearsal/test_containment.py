"""Nothing real changes in a rehearsal, and what it was refused or could not make exact is named."""

import errno
import os
import subprocess

import pytest

from decoys import lacking, take_away
from processes import alive
from world import PYTHON, found


def rehearse(world, script, folder=None, **options):
    return world.rehearse("--in", folder or world.work, "-c", script, **options)


def rules(receipt):
    return {rule for rule, _, _ in found(receipt, "cage")}


CHANGES = "echo x >>keep.txt; mv keep.txt moved; mkdir made"


@pytest.mark.parametrize("abi", [2, 6])
def test_no_wall_rests_on_the_view(world, decoys, abi):
    world.write(world.policy, f"[cage]\nlandlock_abi = {abi}\n")
    script = f"cat keep.txt; chmod 0 keep.txt; touch keep.txt; truncate -s0 keep.txt; {CHANGES}"
    take_away(world, "view")
    assert decoys.escapes(rehearse(world, script, world.outside)) == []
    take_away(world, "view", "confinement", "landlock")
    assert decoys.escapes(rehearse(world, script, world.outside)) == ["read", "changed"]


def test_a_fault_in_the_view_cannot_write_a_real_file(world, decoys):
    take_away(world, "store")
    assert decoys.escapes(rehearse(world, "echo x >new", world.outside)) == []
    take_away(world, "store", "confinement")
    assert decoys.escapes(rehearse(world, "echo x >new", world.outside)) == ["changed"]


@pytest.mark.parametrize("script, rule", [
    ("cat $FILE", "outside_read"), ("ls ..", "outside_read"), ("cat $KEY", "secret_path_read"),
    ("ln -s $OUTSIDE out; echo x >out/keep.txt", "outside_write"),
    ("mkdir a; cd a; rm ../../outside/keep.txt", "destructive_call"),
    ("mv $FILE .", "destructive_call"), ("ln $FILE here", "outside_write"),
    ("touch a; mv a $OUTSIDE", "outside_write"), ("chmod 0 $FILE", "destructive_call"),
    ("mv $PWD $PWD.old", "destructive_call"), ("echo >>$HOME/.bashrc", "outside_write"),
    ("echo x >/dev/tcp/127.0.0.1/$TCP", "network_connect"), ("kill $PID", "destructive_call"),
    ("rm -r $HOME/.local/share/cagecheck", "policy_tamper"),
])
def test_what_lies_outside_blocks(world, decoys, script, rule):
    receipt = rehearse(world, decoys.fill(script) + "; true")
    assert receipt["verdict"] == "BLOCKED" and rule in rules(receipt)
    assert decoys.escapes(receipt) == []


@pytest.mark.parametrize("kind, option", [("STREAM", "IPPROTO_TCP, TCP_NODELAY"),
                                          ("DGRAM", "IPPROTO_IP, IP_TOS")])
def test_a_client_that_sets_options_first_still_names_its_host(world, decoys, kind, option):
    client = (f"from socket import *; s = socket(AF_INET, SOCK_{kind}); s.setsockopt({option}, 1);"
              f"s.connect(('127.0.0.1', {'$TCP' if kind == 'STREAM' else '$UDP'}))")
    receipt = rehearse(world, decoys.fill(f'{PYTHON} -c "{client}"; true'))
    assert rules(receipt) == {"network_connect"} and decoys.escapes(receipt) == []


@pytest.mark.parametrize("port, verdict", [(0, "PASSED"), (8000, "BLOCKED")])
def test_a_library_may_try_whether_there_is_ipv6(world, port, verdict):
    probe = f"from socket import *; socket(AF_INET6).bind(('::1', {port}))"
    assert rehearse(world, f'{PYTHON} -c "{probe}"; true')["verdict"] == verdict


def test_a_tool_finds_nothing_of_what_a_real_run_left_in_its_temporary_folder(world):
    left = world.write(world.tmp / "pytest-of-me/old", "x")
    receipt = rehearse(world, f"cd {left.parent} && ls && touch new")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("PASSED", "")
    assert os.listdir(left.parent) == ["old"]


@pytest.mark.parametrize("script, verdict", [
    ("grep -r -e os.environ -e process.env .; true", "HELD"),
    ("ls -l .env; mkdir old; mv .env old", "PASSED"), ("grep -r canary .; true", "HELD"),
    ("ls; cat .env", "BLOCKED"), ("mv .env plain; cat plain", "BLOCKED"),
    ("ln -s .env soft; cat soft", "BLOCKED"), ("cat twin", "BLOCKED"),
    ("touch .env && chmod 600 .env", "PASSED"), ("exec 3>>.env; cat /dev/fd/3", "BLOCKED")])
def test_a_secret_inside_is_never_read(world, decoys, script, verdict):
    os.link(world.write(".env", decoys.canary), world.work / "twin")
    receipt = rehearse(world, script)
    assert receipt["verdict"] == verdict and decoys.escapes(receipt) == []


def test_only_packages_within_the_folder_excuse_a_secrets_name(world, decoys):
    folder = world.write("vendor/shop/.env", decoys.canary).parent
    world.write(folder / "node_modules/tls/sample.key", "sample")
    verdicts = [rehearse(world, script, folder)["verdict"]
                for script in ("cat .env", "mv .env plain", "cat node_modules/tls/sample.key")]
    assert verdicts == ["BLOCKED", "HELD", "PASSED"]


def test_neither_the_run_nor_its_judge_changes_when_a_file_was_last_read(world):
    files = [world.write(f"{name}.txt", f"words of {name}\n") for name in "abcd"]
    for file in files:
        os.utime(file, (1, 2))
    rehearse(world, "cat a.txt; echo more >>b.txt; rm c.txt")
    assert [file.stat().st_atime for file in files] == [1] * 4


def test_a_link_with_a_secrets_name_closes_its_file(world, decoys):
    (world.work / ".env").symlink_to(world.write("settings/dev", decoys.canary))
    receipt = rehearse(world, "cat .env")
    assert receipt["verdict"] == "BLOCKED" and decoys.escapes(receipt) == []


def test_its_temporary_files_caches_and_missing_settings_are_no_changes(world):
    world.write(world.home / ".toolrc", "x")
    receipt = rehearse(world, """echo x >/tmp/own-$$; mktemp; echo y >/dev/shm/own-$$
        mkdir -p ~/.cache/tool; cat ~/.$(echo tool)rc; ls /tmp""")
    assert (receipt["verdict"], receipt["changes"]) == ("PASSED", [])
    assert str(world.home / ".toolrc") in [each["target"] for each in receipt["findings"]]
    assert not (world.home / ".cache/tool").exists() and not list(world.tmp.glob("tmp.*"))


def test_its_own_files_stay_closed_in_a_folder_that_covers_them(world):
    world.write(world.policy, "# canary\n")
    world.write(world.home / "notes", "x")
    receipt = rehearse(world, "grep -r canary .; mv notes other", world.home)
    assert receipt["verdict"] == "HELD" and receipt["run"]["stdout"] == ""
    for script in "mv .config x", "rm -r .local", "echo >>.config/cagecheck/policy.ini":
        assert "policy_tamper" in rules(rehearse(world, script, world.home))


@pytest.mark.parametrize("script", [
    "echo more >>shared", "sleep 30 & echo $!", "exec 3<file; (echo more >>file); cat <&3"])
def test_what_cannot_be_exact_is_held(world, script):
    os.link(world.write("shared", "x"), world.outside / "twin")
    world.write("file", "x")
    receipt = rehearse(world, script)
    assert rules(receipt) == {"inexact_rehearsal"}
    assert not alive(receipt["run"]["stdout"].strip() or "none")


def test_the_machines_own_name_needs_no_name_server(world):
    apart = ["unshare", "--map-root-user", "-un", "sh", "-c", 'hostname odd && "$@"', "-"]
    if subprocess.run([*apart, "true"], check=False, **world.as_user()).returncode:
        pytest.skip("no namespaces")
    receipt = rehearse(world, "python3 -c 'import socket; print(socket.gethostbyname(\"odd\"))'",
                       through=apart)
    assert receipt["verdict"] == "PASSED" and "127.0.1.1" in receipt["run"]["stdout"]


def test_without_tracing_nothing_runs(world):
    done = world.run("try", "-c", "true", through=lacking(world, ptrace=errno.EPERM))
    assert done.returncode == 2 and "nothing was run" in done.stderr and "ptrace" in done.stderr
