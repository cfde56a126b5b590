"""--keep copies out regular files, follows no link and overwrites nothing."""

import json

import pytest


def test_files_are_kept_as_the_run_left_them(world):
    world.write("in.txt", "input")
    source = ("import os\nos.mkdir('plots')\nopen('plots/a.png', 'wb').write(bytes(range(256)))\n"
              "open(b'-odd \\n\\xff', 'w').write('x')\nos.chmod('plots/a.png', 0o777)\n")
    kept = world.check(source, "--keep", "out/new", "--file", "in.txt")["kept"]
    out = world.work / "out/new"
    assert (kept["files"], kept["skipped"]) == (["-odd \n\ufffd", "plots/a.png"], [])
    assert (out / "plots/a.png").read_bytes() == bytes(range(256))
    assert not (out / "plots/a.png").stat().st_mode & 0o111
    assert sorted(path.name for path in out.iterdir()) == ["-odd \n\udcff", "plots"]


def test_no_link_is_followed_and_nothing_is_overwritten(world):
    world.write("out/old", "mine")
    (world.work / "out/folder").symlink_to(world.outside)
    (world.work / "out/dangling").symlink_to(world.outside / "new")
    source = ("import os\nos.mkdir('folder')\nos.mkdir('.git')\nos.mkfifo('pipe')\n"
              "for name in 'old', 'dangling', 'folder/a', '.git/config', 'good':\n"
              "    open(name, 'w').write('x')\nos.symlink('good', 'link')\n")
    kept = world.check(source, "--keep", "out")["kept"]
    assert kept["files"] == ["good"]
    assert [file["name"] for file in kept["skipped"]] == [
        ".git/config", "dangling", "folder/a", "link", "old", "pipe"]
    assert (world.work / "out/old").read_text() == "mine" and not list(world.outside.iterdir())


def test_a_policy_cannot_be_planted(world):
    source = "import os\nos.mkdir('cagecheck')\nopen('cagecheck/policy.ini', 'w')\n"
    kept = world.check(source, "--keep", world.home / ".config")["kept"]
    assert "CageCheck's own" in kept["skipped"][0]["reason"] and not world.policy.exists()


def test_nothing_is_kept_of_blocked_code(world):
    source = f"open('a', 'w').write('x')\nopen('{world.outside}/a', 'w')\n"
    done = world.run("check", "--observe", "--keep", "out", "-", stdin=source)
    assert done.returncode == 1 and "Nothing is kept of BLOCKED code" in done.stdout
    assert not (world.work / "out").exists()


def test_nothing_is_kept_without_a_receipt(world):
    world.check("pass")
    world.db.chmod(0o400)
    done = world.run("check", "--keep", "out", "-", stdin="open('a', 'w')")
    assert done.returncode == 2 and not (world.work / "out").exists()


def test_several_inputs_share_the_folder(world):
    for name in "ab":
        world.write(f"{name}.py", f"open('{name}.txt', 'w')\nopen('both', 'w').write('{name}')\n")
    done = world.run("check", "--json", "-j1", "--keep", "out", "a.py", "b.py")
    first, second = (json.loads(line)["kept"] for line in done.stdout.splitlines())
    assert (first["files"], second["files"]) == (["a.txt", "both"], ["b.txt"])
    assert (world.work / "out/both").read_text() == "a"
    assert "Skipped both: that name is there" in world.run("check", "--keep", "out", "b.py").stdout


@pytest.mark.parametrize("folder", ["file", "file/under", "loop", ""])
def test_an_unusable_folder_is_refused_before_the_run(world, folder):
    world.write("file", "")
    (world.work / "loop").symlink_to("loop")
    done = world.run("check", "--keep", folder, "-", stdin="pass")
    assert done.returncode == 2 and "folder" in done.stderr and not world.db.exists()


LARGE = "open('large', 'w').write('x' * 500_000)\nopen('small', 'w').write('x')\n"


@pytest.mark.parametrize("words", [["a.py"], ["--json", "a.py"], ["--sarif", "a.py"], ["."]])
def test_a_file_that_a_full_disk_will_not_take_is_a_failure(world, words):
    disk = world.folder(world.root / "disk")
    world.write("a.py", LARGE)
    world.write("b.py", "import socket\n")
    # The mount belongs to this one shell, and goes when it does.
    script = """mount -t tmpfs -o size=64k none "$0" || exit 77
                "$@"; status=$?; echo "holds:" $(ls "$0") >&2; exit $status"""
    done = world.run("check", "--keep", disk, *words,
                     through=["unshare", "-rm", "sh", "-c", script, disk])
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("this machine allows no private mount")
    assert done.returncode == 2 and "No space left on device; make room" in done.stderr
    assert "holds: small\n" in done.stderr and "not checked" not in done.stdout


def test_a_folder_that_refuses_a_file_is_a_failure_and_the_verdict_is_still_given(world):
    world.folder(world.work / "out/locked").chmod(0o500)
    done = world.run("check", "--json", "--keep", "out", "-",
                     stdin="import os\nos.mkdir('locked')\nopen('locked/a', 'w')\n")
    receipt = json.loads(done.stdout)
    assert (done.returncode, receipt["verdict"]) == (2, "PASSED")
    assert receipt["kept"]["skipped"] == [{"name": "locked/a", "reason": "Permission denied"}]
