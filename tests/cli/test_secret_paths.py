"""A [secrets] path protects what its writer meant, or the policy is refused."""

import json

import pytest

from mcp_client import Client
from world import found

CANARY = "walnut-canary"


def move_home(world, name, linked):
    """Gives the folder that the home really is."""
    real = world.folder(world.root / "disk" / name)
    world.home = world.root / name if linked else real
    if linked:
        world.home.symlink_to(real)
    world.env["HOME"] = str(world.home)
    world.policy = world.home / ".config/cagecheck/policy.ini"
    return real


def read_in_cage(world, path):
    """The path is an argument, so the scan cannot know it."""
    return world.check("import sys\nprint(open(sys.argv[1]).read())", args=[path])


def assert_protected(world, path):
    receipt = read_in_cage(world, path)
    assert "secret_path_read" in [rule for rule, _, _ in found(receipt)]
    assert CANARY not in str(receipt)
    assert world.run("check", "--file", path, "-", stdin="1").returncode == 2


@pytest.mark.parametrize("name, linked", [
    ("me", True), ("m[e]", False), ("m\\e *?", False), ("[m]e; #", True)])
@pytest.mark.parametrize("entry", ["~/data/x", "~/d*/x"])
def test_it_protects_under_any_home(world, name, linked, entry):
    real = move_home(world, name, linked)
    world.write(world.policy, f"[cage]\nread = ~/data\n[secrets]\npath = {entry}\n")
    assert_protected(world, world.write(real / "data/x", CANARY))
    assert_protected(world, world.home / "data/x")
    assert read_in_cage(world, world.write(real / "data/y", ""))["verdict"] == "PASSED"
    hidden = world.run("run", "--hide-secrets", "cat", real / "data/x", real / "data/y")
    assert CANARY not in hidden.stdout and "data/x" in hidden.stderr


@pytest.mark.parametrize("value, names", [
    ("a b", ["a", "b", "a b"]), ("a;b", ["a", "b"]), ("~/d/a:~/d/b", ["a", "b"]),
    ("a\\b", ["a/b", "a\\b"]), ("~\\d\\*.txt", ["a.txt"]), ("a# note", ["a"]),
    ("a; b c", ["a", "b c"]), ("`a`", ["a"]), ("[a.txt]", ["a.txt"]), ("app/[id]", ["app/[id]"]),
    ("a\\ b", ["a b"]), ("a\\[1\\]", ["a[1]"]), ("backup *", ["backup 1"]),
    ("~/d/**.json", ["a.json", "b/a.json"])])
def test_a_value_protects_each_thing_that_it_may_mean(world, value, names):
    world.write(world.policy, f"[cage]\nread = ~/d\n[secrets]\npath = {value}\n")
    for name in names:
        assert_protected(world, world.write(world.home / "d" / name, CANARY))
    assert read_in_cage(world, world.write(world.home / "d/note", ""))["verdict"] == "PASSED"


@pytest.mark.parametrize("value", ['"~/d/a b"', "~/d/a b"])
def test_a_name_in_quotes_or_one_that_exists_is_no_list(world, value):
    world.write(world.policy, f"[cage]\nread = ~/d\n[secrets]\npath = {value}\n")
    assert_protected(world, world.write(world.home / "d/a b", CANARY))
    assert read_in_cage(world, world.write(world.home / "d/b", ""))["verdict"] == "PASSED"


@pytest.mark.parametrize("value", ['["a"]', "[ 'a' ]", "%USERPROFILE%\\a", "/home/$USER/a", "..",
                                   'Path("a")', "«a»", "^a$", "~/(a|b)", "C:\\a"])
def test_what_can_protect_nothing_is_refused_with_the_way_to_write_it(world, value):
    world.write(world.policy, f"[secrets]\npath = {value}\n")
    done = world.run("check", "-", stdin="1")
    assert done.returncode == 2 and "line 2" in done.stderr and "path = ~/" in done.stderr


@pytest.mark.parametrize("link, target, secret", [
    ("vault", "dots/v", "dots/v/a"), ("keys/a.json", "dots/a", "dots/a"),
    (".netrc", "dots/netrc", "dots/netrc"), (".ssh", "dots/ssh", "dots/ssh/work"),
    (".aws/config", "dots/aws", "dots/aws"), (".cargo", "dots/c", "dots/c/credentials")])
def test_what_a_secret_links_to_is_one_too(world, link, target, secret):
    real = move_home(world, "me", linked=True)
    world.write(world.policy, "[cage]\nread = ~/dots\n[secrets]\npath = ~/vault\n"
                "path = ~/keys/*.json\n")
    world.write(real / secret, CANARY)
    world.folder((real / link).parent)
    (real / link).symlink_to(real / target)
    (real / ".history").symlink_to("/dev/null")
    assert_protected(world, real / secret)
    assert read_in_cage(world, world.write(real / "dots/vimrc", ""))["verdict"] == "PASSED"
    assert read_in_cage(world, "/dev/null")["verdict"] == "PASSED"


def test_an_expected_path_holds_under_a_linked_home(world):
    real = move_home(world, "me", linked=True)
    world.write(world.policy, "[expect]\noutside_read = ~/in\n")
    world.write(real / "in/a", "")
    assert read_in_cage(world, world.home / "in/a")["verdict"] == "HELD"
    assert read_in_cage(world, world.write(real / "inn", ""))["verdict"] == "BLOCKED"


def test_doctor_names_each_entry_that_matches_no_file(world):
    world.write(world.home / "vault/deep/a.json", "")
    world.write("sub/a.vault", "")
    world.write(world.policy, "[secrets]\npath = ~/vault/**/*.json\npath = *.vault\n"
                "path = ~/valut\npath = *.valut\n[cage]\nread = /no/such\n")
    gaps = json.loads(world.run("doctor", "--json").stdout)["not_enforced"]
    assert [gap["what"].split()[3] for gap in gaps if "matches no file" in gap["what"]] == [
        "~/valut", "*.valut", "/no/such"]


def test_mcp_closes_a_secret_under_each_of_its_names(world):
    for name in ("conf/prod", "conf/keys/a", "conf/open", "b/.env"):
        world.write(name, CANARY)
    world.write("mail.py", "box.login('me', 'Autumn1987!')\n")
    with Client(world) as client:
        assert CANARY in client.succeeds("read_file", path="conf/prod")
        (world.work / "b/.env.local").symlink_to("../conf/prod")
        (world.work / ".secrets").symlink_to("conf/keys")
        (world.work / "twin").hardlink_to(world.work / "b/.env")
        (world.work / "key").hardlink_to(world.write(world.home / ".ssh/work", CANARY))
        for name in ("conf/prod", "conf/keys/a", "twin", "key"):
            assert client.fails("read_file", path=name).startswith("secret file is closed")
            assert client.fails("write_file", path=name, content="").startswith("secret file")
        assert CANARY in client.succeeds("read_file", path="conf/open")
        assert "'me', 'MASKED_PASSWORD'" in client.succeeds("read_file", path="mail.py")


def test_a_built_in_place_counts_where_xdg_puts_it(world):
    world.env["XDG_CONFIG_HOME"] = str(world.home / "conf")
    world.write(world.home / "conf/cagecheck/policy.ini", "[cage]\nread = ~/conf\n")
    assert_protected(world, world.write(world.home / "conf/gh/hosts.yml", CANARY))


def test_a_policy_still_opens_when_what_it_reads_turns_out_a_secret(world):
    world.write(world.policy, "[cage]\nread = ~/ssh\n")
    key = world.write(world.home / "ssh/work", CANARY)
    (world.home / ".ssh").symlink_to("ssh")
    assert_protected(world, key)
