"""What a folder stands for, in `scan` and `check`."""

import json
import os
import subprocess

import pytest

CLEAN, BAD = "print(1)\n", "import os\nos.system('ls')\n"


def git(world, *words):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words],
                   check=True, capture_output=True, **world.as_user())


def write(world, *names):
    for name in names:
        world.write(name, CLEAN)


def results(world, *args, command="scan"):
    done = world.run(command, "--json", *args)
    return [(each["name"], each.get("verdict") or each["error"])
            for each in map(json.loads, done.stdout.splitlines())]


def names(world, *args):
    return [name for name, _ in results(world, *args)]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})


def test_a_plain_folder_is_walked_in_order(world):
    write(world, "b.py", "a/z.pyw", "a/.hidden/x.PY", "notes.md", "c.py/d.py")
    world.write("a/n.ipynb", notebook(("code", [BAD])))
    world.write(".gitignore", "b.py\n")
    assert results(world, ".") == [("a/.hidden/x.PY", "CLEAR"), ("a/n.ipynb", "BLOCKED"),
                                   ("a/z.pyw", "CLEAR"), ("b.py", "CLEAR"), ("c.py/d.py", "CLEAR")]
    assert names(world, "c.py/", "./b.py", ".", "a") == [
        "c.py/d.py", "./b.py", "a/.hidden/x.PY", "a/n.ipynb", "a/z.pyw"]


def test_what_git_ignores_is_left_out_unless_tracked_or_named(world):
    git(world, "init")
    world.write(".gitignore", "build/\n*_gen.py\n")
    write(world, "a.py", "gone.py", "forced_gen.py", "new/b.py", "new/b_gen.py", "only/c_gen.py",
          "build/deep/d.py")
    git(world, "add", "-f", "a.py", "gone.py", "forced_gen.py")
    (world.work / "gone.py").unlink()
    assert results(world, ".") == [(n, "CLEAR") for n in ("a.py", "forced_gen.py", "new/b.py")]
    assert names(world, "new") == ["new/b.py"]
    assert names(world, "build") == names(world, "build/deep") == ["build/deep/d.py"]


def test_submodules_and_nested_repositories_follow_their_own_rules(world):
    for name in ("sub", "nested"):
        write(world, f"{name}/kept.py", f"{name}/skipped.py")
        world.write(f"{name}/.gitignore", "skipped.py\n")
        for words in (["init"], ["add", "."], ["commit", "-m", "first"]):
            git(world, "-C", name, *words)
    git(world, "init")
    git(world, "submodule", "add", "./sub", "sub")
    git(world, "submodule", "absorbgitdirs")
    world.write(".gitignore", "kept.py\n")
    assert names(world, ".") == ["nested/kept.py", "sub/kept.py"]


def test_where_git_cannot_answer_nothing_is_left_out(world):
    git(world, "init")
    world.write(".gitignore", "a.py\n")
    world.write("a.py", BAD)
    world.env["PATH"] = str(world.outside)
    done = world.run("scan", ".")
    assert done.returncode == 1 and "cannot start git" in done.stderr


def test_environments_are_known_by_what_they_are(world):
    subprocess.run(["python3", "-m", "venv", "--without-pip", "tools"], check=True,
                   **world.as_user())
    write(world, "tools/lib/x.py", "conda/conda-meta/history", "conda/lib/x.py", "venv/mine.py",
          "stray/pyvenv.cfg", "stray/a.py")
    assert names(world, ".") == ["stray/a.py", "venv/mine.py"]
    assert "left out 2 virtual environments" in world.run("scan", ".").stdout
    assert names(world, "tools") == ["tools/lib/x.py"]


@pytest.mark.parametrize("folder", ["", "src/"])
def test_a_marker_hides_no_tracked_file(world, folder):
    git(world, "init")
    write(world, *(folder + name for name in ("lib/tracked.py", "lib/installed.py", "new.py",
                                              "pyvenv.cfg")))
    git(world, "add", folder + "lib/tracked.py")
    assert names(world, ".") == [folder + "lib/tracked.py", folder + "new.py"]


@pytest.mark.parametrize("command", ["scan", "check"])
def test_files_without_code_are_clear_and_not_recorded(world, command):
    blank = {"__init__.py": "", "a.py": "\ufeff \r\n\t\n", "b.ipynb": notebook(), "c.ipynb": "",
             "d.ipynb": notebook(("markdown", BAD), ("code", []), ("code", ["\n"]))}
    for name, content in blank.items():
        world.write(name, content)
    assert results(world, ".", command=command) == [(name, "CLEAR") for name in blank]
    assert world.run(command, ".").returncode == 0
    assert world.run("log").stdout == ""


def test_only_scan_takes_an_empty_file_by_name(world):
    world.write("__init__.py", "")
    world.write("answer.md", "")
    assert world.run("scan", "__init__.py").stdout.startswith("CLEAR")
    for args in (["check", "__init__.py"], ["scan", "-"], ["scan", "answer.md"]):
        done = world.run(*args)
        assert done.returncode == 2 and "empty" in done.stderr


@pytest.mark.parametrize("command, in_git", [("scan", False), ("scan", True), ("check", True)])
def test_what_cannot_be_read_is_named_and_the_rest_is_judged(world, command, in_git):
    if in_git:
        git(world, "init")
    write(world, "locked/a.py", "locked.py", "real/a.py")
    world.write("z.py", BAD)
    for name in ("locked", "locked.py"):
        (world.work / name).chmod(0)
    os.mkfifo(world.work / "pipe.py")
    key = world.write(world.home / ".ssh/id_rsa", "decoy\n")
    for name, target in {"loop.py": "loop.py", "none.py": "absent", "zero.py": "/dev/zero",
                         "key.py": key, "real/up": "..", "same.py": "z.py"}.items():
        (world.work / name).symlink_to(target)
    found = dict(results(world, ".", command=command))
    expected = {"locked": "Permission denied", "locked.py": "Permission denied", "loop.py": "loop",
                "none.py": "link to nothing", "pipe.py": "not a regular", "key.py": "secrets",
                "zero.py": "not a regular", "same.py": "BLOCKED", "z.py": "BLOCKED",
                "real/a.py": "CLEAR" if command == "scan" else "PASSED"}
    assert set(found) == set(expected)
    assert [name for name, says in expected.items() if says not in found[name]] == []
    assert world.run(command, ".").returncode == 2


@pytest.mark.parametrize("in_git", [False, True])
def test_odd_names_are_judged_and_stay_text(world, in_git):
    odd = ["\x1b[2J.py", "-rf.py", "a\nCLEAR.py", "a b.py", "\udcff.py"]
    for name in odd:
        world.write(name, BAD)
    if in_git:
        git(world, "init")
        world.write(".gitignore", "*/\n")
        world.write("-\udcfe\n/ignored.py", BAD)
    assert results(world, ".", command="check") == [
        (name.replace("\udcff", "\ufffd"), "BLOCKED") for name in odd]
    text = world.run("scan", ".").stdout
    assert "\x1b" not in text and "\nCLEAR" not in text
    assert "./-name.py" in world.run("check", "--", "-rf.py").stderr


def test_a_folder_without_python_says_so(world):
    write(world, "docs/a.md", "src/a.py")
    for args, status in ((["docs"], 2), (["docs", "src"], 0)):
        done = world.run("scan", *args)
        assert done.returncode == status and "docs holds no Python" in done.stderr


@pytest.mark.parametrize("command, clean", [("scan", "CLEAR"), ("check", "PASSED")])
def test_text_shows_what_needs_attention_and_counts_the_rest(world, command, clean):
    write(world, "a.py", "c.py")
    world.write("b.py", BAD)
    done = world.run(command, ".")
    tally = f"3 files: 1 BLOCKED, 2 {clean}\n"
    assert done.stdout.startswith("BLOCKED   b.py") and tally in done.stdout
    assert "a.py" not in done.stdout and (done.returncode, done.stderr) == (1, "")
    for form in ("--json", "--sarif"):
        assert world.run(command, form, ".").stderr == f"cagecheck: {tally}"


@pytest.mark.parametrize("command, clean", [("scan", "CLEAR"), ("check", "PASSED")])
def test_only_a_file_that_is_named_is_unwrapped(world, command, clean):
    session, answer = ">>> print(1)\n" + BAD, "Here it is:\n```python\nprint(1)\n```\n"
    world.write("session.py", session)
    world.write("answer.py", answer)
    world.write("session.ipynb", notebook(("code", session)))
    world.write("answer.ipynb", notebook(("code", "```python\nprint(1)\n```\n```sh\n" + BAD)))
    found = dict(results(world, ".", command=command))
    assert len(found) == 4 and set(found.values()) <= {"BLOCKED", "HELD"}
    assert dict(results(world, *found, command=command)) == {
        **found, "session.py": "HELD", "answer.py": clean}
    assert world.receipt(command, notebook(("code", session)))["verdict"] == "BLOCKED"
    assert world.run(command, "--sarif", "session.py").returncode == 1


def test_what_was_checked_as_saved_is_replayed_so(world):
    world.write("session.py", ">>> print(1)\n" + BAD)
    receipt = json.loads(world.run("check", "--json", ".").stdout)["id"]
    assert world.run("replay", receipt).returncode == 0
    assert world.run("replay", receipt, "--source", "session.py").returncode == 0


def test_a_notebook_in_another_language_is_left_out_and_named(world):
    def save(name, kernel):
        world.write(name, json.dumps({"metadata": {"kernelspec": {"name": kernel, "language": "R"}},
                                      **json.loads(notebook(("code", BAD)))}))

    git(world, "init")
    save("r.ipynb", "ir")
    write(world, "a.py")
    git(world, "add", ".")
    for args in (["scan", "."], ["check", "."], ["gate", "--staged"]):
        done = world.run(*args)
        assert done.returncode == 0 and "r.ipynb is left out: it is a notebook in R" in done.stderr
    assert "1 staged file," in done.stdout
    assert world.run("scan", "r.ipynb").returncode == 2
    save("r.ipynb", "python3")
    git(world, "add", ".")
    assert world.run("scan", ".").returncode == world.run("gate", "--staged").returncode == 1
