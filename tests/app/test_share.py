"""Approvals that travel, between accounts that have each their own home, database and clone."""

import json
import shutil
import subprocess

import pytest

from repository import Repository
from world import World

HELD = "import socket\n"
SIGNERS, APPROVALS = ".cagecheck/allowed_signers", ".cagecheck/approvals"


class Account(Repository):
    def __init__(self, world, name, upstream=None):
        super().__init__(world, None if upstream else {"m.py": "N = 1\n", "README": name})
        self.work = world.work
        self.git("config", "user.email", f"{name}@example.com")
        self.key = self.make_key("key")
        self.git("config", "user.signingkey", "~/key")
        if upstream:
            self.git("remote", "add", "origin", upstream.work)
            self.git("pull", "origin", "main")

    def make_key(self, name, kind="ed25519"):
        subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-f", self.world.home / name],
                       check=True, **self.world.as_user())
        return self.world.home / name

    def gate(self, *flags):
        done = self.world.run("gate", "--staged", "--json", *flags)
        assert done.returncode < 2, done.stderr
        return [each for each in map(json.loads, done.stdout.splitlines()) if not each["passes"]]

    def decide(self, verb, id, note="read it"):
        assert self.world.run(verb, id, "-y", "--note", note).returncode == 0
        return id

    def approve(self, files, *flags, note="read it"):
        self.stage(files)
        return [self.decide("approve", each["receipt"], note) for each in self.gate(*flags)]

    def share(self, *flags):
        done = self.world.run("share", *flags)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    def shared(self):
        return sorted((self.work / APPROVALS).iterdir())

    def ci(self, base="HEAD"):
        done = self.world.run("scan", "--since", base, ".")
        return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.fixture
def alice(world):
    account = Account(world, "alice")
    assert "Started .cagecheck/allowed_signers" in account.share()
    account.commit({})
    return account


def test_one_approves_the_other_merges_ci_passes_and_a_revocation_stops_it(alice):
    alice.git("switch", "-c", "work")
    id, = alice.approve({"a.py": HELD})
    assert alice.ci()[0] == 3
    assert "network_import socket in a.py" in alice.share()
    assert "is left to share" in alice.share() and len(alice.shared()) == 1
    alice.commit({"a.py": "N = 2\n" + HELD})
    with World() as second, World() as third:
        bob, ci = Account(second, "bob", alice), Account(third, "ci", alice)

        def merge():
            bob.git("reset", "--hard")
            bob.git("fetch", "origin", "work")
            bob.git("merge", "--squash", "FETCH_HEAD")
            ci.git("pull", "origin", "work")
            return second.run("gate", "--staged"), ci.ci("origin/main")

        gated, (status, said) = merge()
        assert gated.returncode == status == 0 and not third.db.exists()
        assert all("approved by alice@example.com" in each for each in (gated.stdout, said))
        assert second.run("gate", "a.py").returncode == 1
        alice.decide("reject", id, "a mistake")
        assert "Revoked network_import" in alice.share()
        alice.commit({})
        gated, (status, said) = merge()
        assert (gated.returncode, status) == (1, 3)
        assert "revoked by alice@example.com" in said and "a mistake" in said


def test_what_does_not_count_says_why(alice):
    def excuses_nothing(word):
        status, said = alice.ci()
        assert status == 3 and word in said, said

    alice.approve({"a.py": HELD})
    alice.share()
    file, = alice.shared()
    good = file.read_text()
    assert alice.ci()[0] == 0
    file.write_text(good.replace("read it", "read by all"))
    excuses_nothing("was altered after")
    alice.edit({"a.py": "import ssl\n"})
    excuses_nothing("was altered after")
    alice.edit({"a.py": HELD})
    alice.share("--key", alice.make_key("other"))
    excuses_nothing("is forged: it names alice")
    file.unlink()
    alice.git("config", "user.email", "mallory@example.com")
    assert "Your key is untrusted" in alice.share("--key", alice.world.home / "other")
    excuses_nothing("is untrusted: mallory")
    start = good.index("-----BEGIN")
    file.write_text(file.read_text().split("-----BEGIN")[0] + good[start:])
    excuses_nothing("is forged, or")
    file.write_text(good)
    with World() as other:
        copy = Account(other, "carol")
        copy.commit({SIGNERS: (alice.work / SIGNERS).read_text()})
        copy.edit({"a.py": HELD, f"{APPROVALS}/{file.name}": good})
        status, said = copy.ci()
        assert status == 3 and "copied from another repository" in said


def test_it_excuses_no_block_no_copy_and_no_other_finding_but_follows_a_rename(alice):
    alice.approve({"a.py": HELD})
    alice.share()
    for files, status in (({"b.py": HELD}, 3), ({"a.py": None}, 0), ({"b.py": HELD * 2}, 3),
                          ({"b.py": None, "a.py": HELD + "import ssl\n"}, 3), ({"a.py": HELD}, 0)):
        alice.edit(files)
        assert alice.ci()[0] == status, files
    alice.world.write(alice.world.policy, "[rules]\nnetwork_import = block\n")
    assert alice.ci()[0] == 1


def test_a_change_cannot_approve_itself_and_a_signer_is_let_in_only_once(alice):
    listed = (alice.work / SIGNERS).read_text()
    key = alice.make_key("other", "ecdsa")
    more = listed + "bob@example.com " + key.with_suffix(".pub").read_text()
    assert len(alice.approve({"a.py": HELD, SIGNERS: more})) == 2
    alice.share("--key", key)
    status, said = alice.ci()
    assert status == 3 and "runs_later" in said and "2 HELD" in said
    shutil.rmtree(alice.work / APPROVALS)
    alice.share()
    assert alice.ci()[0] == 0
    alice.edit({SIGNERS: more + "# and more\n"})
    assert alice.ci()[0] == 3
    alice.commit({SIGNERS: more})
    alice.approve({"b.py": "import ssl\n"})
    alice.share("--key", key)
    assert "approved by bob@example.com" in alice.ci()[1]
    alice.commit({SIGNERS: listed})
    alice.stage({SIGNERS: more})
    assert alice.ci()[0] == 3 and alice.gate()


def test_a_teammates_revocation_stands_until_a_new_approval(alice):
    with World() as second:
        bob = Account(second, "bob", alice)
        alice.commit({SIGNERS: (alice.work / SIGNERS).read_text() + "bob@example.com "
                      + bob.key.with_suffix(".pub").read_text()})
        alice.approve({"a.py": HELD})
        alice.share()
        alice.commit({})
        bob.git("pull", "origin", "main")
        bob.decide("reject", json.loads(second.run("check", "--json", "a.py").stdout)["id"])
        bob.share()
        bob.commit({"a.py": None})
        alice.git("pull", bob.work, "main")
    approval, revocation = alice.shared()
    alice.stage({"a.py": HELD})
    assert "is left to share" in alice.share() and "revoked by bob" in alice.ci()[1]
    assert alice.gate() and alice.world.run("log", "--queue", "--json").stdout.count("\n") == 1
    alice.stage({revocation: None})
    status, said = alice.ci()
    assert status == 3 and "revoked in the base" in said and "runs_later" in said
    alice.git("checkout", "HEAD", "--", APPROVALS)
    alice.approve({})
    alice.share()
    assert alice.ci()[0] == 0 and not alice.gate()


def test_a_revocation_reaches_an_approval_that_only_another_branch_has(alice):
    alice.git("switch", "-c", "work")
    id, = alice.approve({"a.py": HELD})
    alice.share()
    alice.commit({})
    alice.git("switch", "main")
    alice.decide("reject", id)
    assert "Revoked network_import" in alice.share()
    alice.commit({})
    assert "is left to share" in alice.share()
    alice.git("switch", "work")
    status, said = alice.ci("main")
    assert status == 3 and "revoked in the base" in said


def test_a_shallow_clone_is_known_by_its_origin(alice):
    alice.git("remote", "add", "origin", "git@git.example.com:team/shop.git")
    alice.approve({"a.py": HELD})
    alice.share()
    alice.commit({})
    clone = alice.world.outside / "clone"
    alice.git("clone", "--depth=2", f"file://{alice.work}", clone)
    for url, status in ((f"file://{alice.work}/.git", 0), ("https://git.example.com/team/other", 3),
                        ("https://ci:word@git.example.com:8443/team/shop/", 0)):
        alice.git("-C", clone, "remote", "set-url", "origin", url)
        done = alice.world.run("scan", "--since", "HEAD~", clone)
        assert done.returncode == status and ("--unshallow" in done.stdout) == bool(status), url


def test_a_caged_command_cannot_share_or_write_there_but_its_git_can_switch_branches(alice):
    def caged(line, *flags):
        return alice.world.run("run", "--allow", ".", *flags, "--", "sh", "-c", line)

    alice.approve({"a.py": HELD})
    assert "only who may decide" in caged(f"{alice.world.binary} share").stderr
    for line in (f"echo x >>{SIGNERS}", f"rm {SIGNERS}", "mv .cagecheck old", f"mkdir {APPROVALS}",
                 f"mv a.py {SIGNERS}", f"ln {SIGNERS} b", f"truncate -s0 {SIGNERS}"):
        done = caged(line)
        assert done.returncode and "Refused" in done.stderr, line
    assert alice.git("status", "--short") == "A  a.py\n"
    assert not caged("git switch -qd HEAD~ && git switch -q main && cp -r .cagecheck c").returncode
    assert not caged(f"echo >>{SIGNERS}", "--allow", ".cagecheck").returncode


def test_a_reviewer_gets_what_ci_holds_into_the_queue(alice):
    alice.commit({"a.py": HELD})
    assert not alice.gate() and alice.approve({}, "--since", "HEAD~")
    alice.share()
    assert alice.ci("HEAD~")[0] == 0


def test_notes_are_masked(alice):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    alice.approve({"a.py": "password = 'Tr0ub4dor-horse'\n"}, note=f"{token} and Tr0ub4dor-horse")
    alice.share()
    text = alice.shared()[0].read_text()
    assert " and " in text and token not in text and "Tr0ub4dor" not in text


def test_what_keeps_it_from_sharing_is_named_and_nothing_is_written(world):
    def refused(words, *flags):
        done = world.run("share", *flags)
        assert done.returncode == 2 and words in " ".join(done.stderr.split()), done.stderr
        assert not list(world.outside.iterdir()) and not (world.work / SIGNERS).exists()

    refused("no git repository")
    Repository(world)
    refused("no commit yet")
    alice = Account(world, "alice")
    refused("cannot read the SSH key", "--key", "absent")
    refused("did not sign", "--key", "README")
    (world.work / ".cagecheck").symlink_to(world.outside)
    refused("cannot read .cagecheck/allowed_signers")
    (world.work / ".cagecheck").unlink()
    alice.git("config", "--unset", "user.signingkey")
    refused("--key FILE")


@pytest.mark.parametrize("command", [f"echo x >>{SIGNERS}", f"rm {SIGNERS}", "mv .cagecheck old",
                                     f"mkdir {APPROVALS}; echo x >{APPROVALS}/a.sample"])
def test_a_rehearsal_that_touches_them_is_held(alice, command):
    receipt = alice.world.rehearse("-c", command)
    assert receipt["verdict"] != "PASSED"
    assert {"runs_later", "policy_tamper"} & {each["rule"] for each in receipt["findings"]}


def test_code_that_writes_there_is_blocked(world):
    receipt = world.scan(f"open({SIGNERS!r}, 'a').write('x')\n")
    assert [each["rule"] for each in receipt["findings"]] == ["policy_tamper"]
