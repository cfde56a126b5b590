"""`agent review` of branches that no caged agent made, and their merge."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from repository import Repository
from world import PYTHON

TOKEN = "gh" + "p_" + "R8mK2xQv7LnT4wYc9HdZ3bJs6FgA1eUo5PiN"
LINES = "".join(f"line {number}\n" for number in range(30))
TESTS = "def test_one():\n    assert True\n\n\ndef test_two():\n    assert True\n"


@pytest.fixture
def repo(world):
    return Repository(world, {"a.txt": LINES, "b.txt": "b\n", "old/only.txt": "only\n"})


def on_branch(repo, files, name="work"):
    is_new = repo.attempt("rev-parse", "--verify", name).returncode
    repo.git("checkout", *["-b"][:is_new], name)
    repo.commit(files)
    repo.git("checkout", "main")


def review(world, *words):
    done = world.run("agent", "review", "--json", *words)
    receipt = json.loads(done.stdout)
    assert done.returncode == {"PASSED": 0, "BLOCKED": 1, "HELD": 3}[receipt["verdict"]]
    return receipt


def approved(world, name="work"):
    receipt = review(world, name)["id"]
    assert world.run("approve", receipt, "-y", "--note", "read").returncode == 0
    return receipt


def paths(world, receipt):
    return [os.path.relpath(change["path"], world.work) for change in receipt["changes"]]


def queue(world):
    return [json.loads(line)["id"]
            for line in world.run("log", "--queue", "--json").stdout.splitlines()]


def state(repo):
    """All that a refusal must leave as it is."""
    work = repo.world.work
    return {path: path.is_file() and path.read_bytes() for path in work.rglob("*")
            if work / ".git/objects" not in path.parents}


def refused(repo, command, receipt):
    before = state(repo)
    done = repo.world.run(command, receipt)
    assert done.returncode == 1 and state(repo) == before, done.stderr
    return " ".join(done.stderr.split())


def test_the_risky_parts_come_first_and_lock_files_last(world, repo):
    repo.commit({"tests/test_a.py": TESTS, "tests/test_b.py": TESTS.replace("test_", "test_b"),
                 "old.py": "import socket\n", "requirements.txt": "flask==1\n", "run.sh": "ls\n",
                 "old.yml": TOKEN})
    repo.git("checkout", "-b", "work")
    repo.git("mv", "b.txt", "c.txt")
    (world.work / "link").symlink_to("a.txt")
    (world.work / "run.sh").chmod(0o755)
    repo.commit({
        "new.py": "import requests\n", "old.py": "import socket\nx = 1\n",
        ".github/workflows/ci.yml": "on: push\n", "yarn.lock": "x\n", "logo.bin": "\0\1",
        "old.yml": f"{TOKEN}\nmore\n", "key.yml": TOKEN[:-1] + "x",
        "package.json": '{"scripts": {"postinstall": "node x"}}',
        "requirements.txt": "flask==2\nleft-pad>=1\n",
        "pyproject.toml": '[project]\ndependencies = [\n  "rich[x]>=1",\n]\nkeywords = ["a"]\n',
        "tests/test_a.py": TESTS.split("\n\n\n")[0],
        "tests/test_b.py": "@pytest.mark.skip\n" + TESTS.replace("test_", "test_b")})
    receipt = review(world, "work")
    assert list(zip(paths(world, receipt), (each.get("risk") for each in receipt["changes"]))) == [
        ("key.yml", "finding"), ("new.py", "finding"), (".github/workflows/ci.yml", "runs_later"),
        ("package.json", "runs_later"), ("pyproject.toml", "dependency"),
        ("requirements.txt", "dependency"), ("tests/test_a.py", "tests"),
        ("tests/test_b.py", "tests"), ("logo.bin", "binary"), ("run.sh", "mode"), ("link", "link"),
        ("c.txt", None), ("old.py", None), ("old.yml", None), ("yarn.lock", "generated")]
    assert receipt["changes"][11]["from"] == str(world.work / "b.txt")
    assert sorted(finding["rule"] for finding in receipt["findings"]) == [
        "hardcoded_secret", "network_import", "runs_later", "runs_later"]
    shown = world.run("agent", "review", "work").stdout
    said = " ".join(shown.split())
    places = [said.rindex(words) for words in (
        "brings network_import", "new install script", "new dependency: left-pad;",
        "new dependency: rich;", "removes 1 test: test_two", "is binary", "1 lock or generated")]
    assert places == sorted(places) and "change (Dev)" in said
    assert TOKEN[:-1] not in shown + world.run("diff", receipt["id"]).stdout
    assert queue(world) == [receipt["id"]]


def test_a_token_that_only_the_branchs_history_has_is_found(world, repo):
    parted, kept, dropped, told = (TOKEN[:-1] + letter for letter in "abcd")
    repo.commit({"old.yml": f"{parted}\n{LINES}", "kept.yml": kept})
    on_branch(repo, {"old.yml": f"{parted}\n{LINES}more\n", "kept.yml": f"{kept}\n1\n"})
    on_branch(repo, {"old.yml": f"{parted}\n{LINES}last\n", "kept.yml": f"{kept}\n2\n"})
    repo.commit({"old.yml": LINES})
    assert review(world, "work")["findings"] == []
    approved(world)
    on_branch(repo, {"deep/settings.py": f"key = '{dropped}'\n"})
    bringer = repo.git("rev-parse", "work")[:8]
    on_branch(repo, {"deep/settings.py": None})
    repo.git("checkout", "work")
    repo.git("commit", "--allow-empty", "-m", f"Use {told}")
    repo.git("checkout", "main")
    receipt = review(world, "work")
    assert receipt["verdict"] != "PASSED" and TOKEN[:-1] not in json.dumps(receipt)
    assert {(each["rule"], each["file"]) for each in receipt["findings"]} == {
        ("hardcoded_secret", f"commit {bringer}: deep/settings.py"),
        ("hardcoded_secret", "commit " + repo.git("rev-parse", "work")[:8])}


def test_so_is_one_in_a_branch_that_comes_to_no_change(world, repo):
    on_branch(repo, {"key.yml": TOKEN})
    on_branch(repo, {"key.yml": None})
    receipt = review(world, "work")
    assert (receipt["verdict"], receipt["changes"]) == ("HELD", [])
    assert [each["rule"] for each in receipt["findings"]] == ["hardcoded_secret"]


def test_apply_merges_that_commit_and_undo_takes_it_back(world, repo):
    on_branch(repo, {"a.txt": LINES + "theirs\n", "old/only.txt": None, "new/deep/c.txt": "c\n"})
    receipt = review(world, "work")["id"]
    assert "not approved" in refused(repo, "apply", receipt)
    assert approved(world) == receipt
    repo.commit({"a.txt": "mine\n" + LINES})
    repo.git("gc", "-q")
    repo.stage({"staged.txt": "s\n"})
    repo.edit({"b.txt": "edited\n"})
    head, status = repo.git("rev-parse", "HEAD"), repo.git("status", "--short")
    repo.git("config", "merge.ff", "only")
    assert "rebased" in refused(repo, "apply", receipt)
    repo.git("config", "merge.ff", "true")
    assert world.run("apply", receipt).returncode == 0
    assert repo.git("rev-parse", "HEAD^1", "HEAD^2") == head + repo.git("rev-parse", "work")
    assert repo.git("diff-files", "--name-only") == "b.txt\n"
    assert (world.work / "a.txt").read_text() == f"mine\n{LINES}theirs\n"
    assert not (world.work / "old").exists() and repo.git("status", "--short") == status
    assert "already" in refused(repo, "apply", receipt)
    repo.git("fsck", "--strict")
    repo.git("gc", "-q")
    assert world.run("undo", receipt).returncode == 0
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--short")) == (head, status)
    assert not (world.work / "new").exists() and (world.work / "old/only.txt").exists()
    assert world.run("apply", receipt).returncode == 0
    repo.commit({})
    assert "moved on" in refused(repo, "undo", receipt)


def test_files_folders_and_links_trade_places(world, repo):
    repo.git("checkout", "-b", "work")
    repo.git("rm", "-r", "old", "b.txt", "a.txt")
    (world.work / "a.txt").symlink_to("old")
    repo.commit({"old": "a file\n", "b.txt/in": "a folder\n"})
    repo.git("checkout", "main")
    receipt = approved(world)
    for command, name in ("apply", "work"), ("undo", "work~"):
        assert world.run(command, receipt).returncode == 0
        assert repo.git("rev-parse", "HEAD") == repo.git("rev-parse", name)
        assert repo.git("status", "--short") == ""


def test_files_are_written_as_git_would_check_them_out(world, repo):
    repo.commit({".gitattributes": "*.c eol=crlf\n", ".git/info/attributes": "*.cmd eol=crlf\n"})
    (world.work / "b.txt").chmod(0o700)
    names = "x.bat", "x.cmd", "x.c"
    on_branch(repo, {".gitattributes": "*.bat eol=crlf\n", "old/only.txt": "edited\n",
                     **dict.fromkeys(names, "x\n")})
    (world.work / "b.txt").chmod(0o600)
    repo.git("sparse-checkout", "set", "elsewhere")
    receipt = approved(world)
    assert world.run("apply", receipt).returncode == 0
    assert [(world.work / name).read_bytes() for name in names] == [b"x\r\n", b"x\r\n", b"x\n"]
    assert (world.work / "b.txt").stat().st_mode & 0o777 == 0o700
    assert not (world.work / "old").exists() and repo.git("status", "--short") == ""
    assert world.run("undo", receipt).returncode == 0 and repo.git("status", "--short") == ""


@pytest.mark.parametrize("step, merged", [(1, False), (5, True)])
def test_a_merge_that_is_killed_is_finished_or_rolled_back(world, repo, step, merged):
    on_branch(repo, {"a.txt": "new\n", "b.txt": None})
    world.run("apply", approved(world), through=(
        "strace", "-o", "/dev/null", f"--inject=renameat2:signal=KILL:when={step}"))
    assert "was cut short" in world.run("log").stderr
    assert (repo.git("rev-parse", "HEAD") == repo.git("rev-parse", "work")) == merged
    assert repo.git("status", "--short") == "" and not list(world.work.rglob("*.lock"))


def test_what_is_in_the_way_refuses_the_merge(world, repo):
    repo.commit({".gitignore": "*.db\n"})
    on_branch(repo, {"b.txt": "theirs\n", "c.txt": "c\n", "d/e.txt": "e\n", ".gitignore": "",
                     "x.db": "x\n"})
    receipt = approved(world)
    for name in "b.txt", "c.txt", "d", "x.db":
        repo.edit({name: "mine\n"})
        assert f"in the way, in {name};" in refused(repo, "apply", receipt)
        repo.edit({name: "b\n" if name == "b.txt" else None})
    for name in "d", "c.txt/in":
        repo.stage({name: "only staged\n"})
        repo.edit({name: None})
        assert f"in the way, in {name};" in refused(repo, "apply", receipt)
    (world.work / "c.txt").rmdir()
    repo.git("reset")
    repo.git("update-index", "--assume-unchanged", "b.txt")
    repo.edit({"b.txt": "mine\n"})
    assert "b.txt" in refused(repo, "apply", receipt)
    repo.git("update-index", "--no-assume-unchanged", "b.txt")
    repo.edit({"b.txt": "b\n", ".git/index.lock": ""})
    assert "git is at work" in refused(repo, "apply", receipt)
    repo.edit({".git/index.lock": None})
    repo.commit({"b.txt": "mine\n"})
    assert "conflicts with main in b.txt" in refused(repo, "apply", receipt)
    assert review(world, "work")["branch"]["conflicts"] == ["b.txt"]


def test_no_hook_filter_or_driver_runs(world, repo):
    on_branch(repo, {".gitattributes": "* filter=x merge=x diff=x\n", "a.txt": LINES + "theirs\n",
                     "hooks/post-merge": "#!/bin/sh\n"})
    repo.commit({"a.txt": "mine\n" + LINES})
    mark = world.outside / "ran"
    for name in "post-merge post-checkout reference-transaction post-index-change x".split():
        world.write(f".git/hooks/{name}", f"#!/bin/sh\necho {name} >>{mark}\n").chmod(0o755)
    for key in ("filter.x.clean filter.x.smudge merge.x.driver diff.x.textconv diff.external "
                "core.fsmonitor gpg.program").split():
        repo.git("config", key, world.work / ".git/hooks/x")
    repo.git("config", "commit.gpgSign", "true")
    receipt = approved(world)
    for command in "diff", "apply":
        assert world.run(command, receipt).returncode == 0
    repo.edit({"b.txt": "edited\n"})
    assert paths(world, review(world)) == ["b.txt"]
    assert world.run("undo", receipt).returncode == 0 and not mark.exists()


def test_a_later_commit_makes_it_stale_and_the_next_review_has_only_the_new(world, repo):
    on_branch(repo, {"held.py": "import requests\n"})
    unread = review(world, "work")["id"]
    on_branch(repo, {"c.txt": "c\n"})
    assert "stale" in world.run("approve", unread, "-y", "--note", "x").stderr
    assert paths(world, whole := review(world, "work")) == ["held.py", "c.txt"]
    assert queue(world) == [whole["id"]]
    first = approved(world)
    repo.commit({"mine.txt": "m\n"})
    on_branch(repo, {"d.txt": "d\n"})
    assert "stale" in refused(repo, "apply", first)
    new = review(world, "work")
    assert (paths(world, new), new["verdict"]) == (["d.txt"], "PASSED")
    assert new["branch"]["since"] == first
    second = approved(world)
    assert world.run("apply", second).returncode == 0 and (world.work / "held.py").exists()
    assert world.run("undo", second).returncode == 0
    world.run("reject", first, "-y")
    assert "no longer approved" in refused(repo, "apply", second)
    assert len(review(world, "work")["changes"]) == 3


def test_blocked_cannot_be_merged_and_a_range_lets_no_more_in_than_it_shows(world, repo):
    on_branch(repo, {"bad.py": "import os\nos.system('ls')\n"})
    on_branch(repo, {"c.txt": "c\n"})
    blocked = review(world, "work")
    assert blocked["verdict"] == "BLOCKED" and queue(world) == [blocked["id"]]
    assert world.run("approve", blocked["id"], "-y", "--note", "x").returncode == 1
    assert "BLOCKED" in refused(repo, "apply", blocked["id"])
    assert paths(world, review(world, "work~..work")) == ["c.txt"]
    assert "before that range" in refused(repo, "apply", approved(world, "work~..work"))


def test_a_merge_that_drops_the_users_commit_shows_that(world, repo):
    on_branch(repo, {"c.txt": "c\n"})
    repo.git("checkout", "-b", "fix")
    repo.commit({"b.txt": "the fix\n"})
    repo.git("checkout", "work")
    repo.git("merge", "-s", "ours", "--no-edit", "fix")
    repo.git("checkout", "main")
    receipt = approved(world)
    repo.git("merge", "fix")
    assert "other changes" in refused(repo, "apply", receipt)
    assert paths(world, review(world, "work")) == ["b.txt", "c.txt"]


def test_uncommitted_work_is_reviewed_and_left_alone(world, repo):
    repo.stage({".gitignore": "*.log\n", "new.py": "import requests\n"})
    repo.edit({"a.txt": None, "x.log": "x\n", ".env": "WORD=plainvalue\n"})
    before = state(repo)
    receipt = review(world)
    assert paths(world, receipt) == [".env", "new.py", ".gitignore", "a.txt"]
    assert "plainvalue" not in json.dumps(receipt) + world.run("diff", receipt["id"]).stdout
    assert approved(world, "main") == receipt["id"] and state(repo) == before
    assert "in your files already" in refused(repo, "apply", receipt["id"])


def test_the_tests_run_caged_on_that_commit(world, repo):
    decoy = world.outside / "decoy"
    on_branch(repo, {"Makefile": "test:\n\tcat b.txt; grep -q good b.txt\n", "b.txt": "good\n"})
    repo.edit({"b.txt": "bad\n"})
    receipt = review(world, "work", "--test")
    assert (receipt["verdict"], receipt["branch"]["test_command"]) == ("PASSED", "make test")
    assert "good" in receipt["run"]["stdout"] and review(world, "work")["id"] == receipt["id"]
    repo.git("config", "cagecheck.test", f"echo >{decoy}")
    receipt = review(world, "work", "--test")
    assert receipt["verdict"] == "HELD" and receipt["run"]["exit"] and not decoy.exists()
    assert queue(world) == [receipt["id"]] and not list(Path(world.root).rglob("cagecheck-test-*"))


def test_an_editable_install_leads_to_the_commit(world, repo):
    on_branch(repo, {"lib/shop.py": ""})
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", ".venv"], check=True, **world.as_user())
    [site] = world.work.glob(".venv/lib/*/site-packages")
    world.write(site / "shop.pth", f"{world.work}/lib\n")
    world.write("lib/shop.py", "raise SystemExit(1)\n")
    receipt = review(world, "work", "--test", "--command", "python3 -c 'import shop'")
    assert receipt["verdict"] == "PASSED"


def test_an_unknown_name_is_an_error(world, repo):
    for name in "nothing", "main..nothing", "a.txt":
        done = world.run("agent", "review", name)
        assert done.returncode == 2 and "has no branch or commit" in done.stderr
