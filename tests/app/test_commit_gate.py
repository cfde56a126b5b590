"""`gate --staged` and its hook, with real git."""

import json
import shutil

import pytest

from repository import Repository

OLD = "import subprocess\n\ndef status():\n    return subprocess.run(['git', 'status'])\n"
HELD, BLOCKED = OLD + "import socket\n", OLD + "subprocess.run('id')\n"


@pytest.fixture
def repository(world):
    return Repository(world, {"a.py": OLD})


def gate(world, *flags):
    done = world.run("gate", "--staged", "--json", *flags)
    results = {each["name"]: each for each in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == (not all(each["passes"] for each in results.values())), done.stderr
    return results


def states(world):
    return {name: each["state"] for name, each in gate(world).items()}


def queue(world):
    return [json.loads(line) for line in world.run("log", "--queue", "--json").stdout.splitlines()]


def test_an_edit_beside_an_old_finding_passes_and_records_nothing(world, repository):
    repository.stage({"a.py": "# note\n" + OLD, "pkg/__init__.py": "", "notes.txt": BLOCKED})
    assert states(world) == {"a.py": "clear", "pkg/__init__.py": "clear"}
    assert not world.db.exists()


def test_the_staged_bytes_count_and_not_the_working_tree(world, repository):
    repository.stage({"a.py": BLOCKED})
    world.write("a.py", OLD)
    assert states(world) == {"a.py": "blocked"}
    repository.stage({"a.py": OLD + "x = 1\n"})
    world.write("a.py", BLOCKED)
    assert states(world) == {"a.py": "clear"}


def test_a_new_hold_waits_in_the_queue_until_it_is_approved(world, repository):
    repository.stage({"a.py": HELD})
    done = world.run("gate", "--staged")
    assert done.returncode == 1 and "F3" in done.stdout and "network_import" in done.stdout
    assert states(world) == {"a.py": "undecided"}
    receipt, = queue(world)
    assert (receipt["origin"], receipt["run"]) == ("gate", None)
    assert receipt["project"] == str(world.work)
    assert [(f["rule"], f["action"], f.get("existing")) for f in receipt["findings"]] == [
        ("network_import", "hold", None), ("subprocess", "note", True)]
    assert "There before this change" in world.run("show", receipt["id"]).stdout
    assert world.run("replay", receipt["id"]).returncode == 0
    assert world.run("approve", receipt["id"], "-y", "--note", "fine").returncode == 0
    assert states(world) == {"a.py": "approved"}
    repository.stage({"a.py": HELD + "import ssl\n"})
    assert states(world) == {"a.py": "undecided"}


def test_rejected_bytes_are_not_queued_again(world, repository):
    repository.stage({"a.py": HELD})
    world.run("reject", gate(world)["a.py"]["receipt"], "-y", "--note", "no sockets here")
    assert "no sockets here" in world.run("gate", "--staged").stdout
    assert states(world) == {"a.py": "rejected"} and not queue(world)


def test_a_new_block_is_passed_only_by_way_of_the_policy(world, repository):
    repository.stage({"a.py": BLOCKED})
    id = gate(world)["a.py"]["receipt"]
    assert world.run("approve", id, "-y", "--note", "please").returncode == 1
    world.write(world.policy, "[expect]\nsubprocess = id\n")
    world.run("approve", gate(world)["a.py"]["receipt"], "-y", "--note", "prints the user")
    assert states(world) == {"a.py": "approved"}


def test_a_first_commit_a_rename_a_script_and_a_notebook(world):
    repository = Repository(world)
    notebook = json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": "import ssl"}]})
    world.write("bin/tool", "#!/usr/bin/env python3\n" + OLD).chmod(0o755)
    world.write("bin/other", "#!/bin/sh\nrm x\n").chmod(0o755)
    repository.stage({"-new\nline.py": OLD, "n.ipynb": notebook})
    assert states(world) == {"-new\nline.py": "blocked", "bin/tool": "blocked",
                             "bin/other": "clear", "n.ipynb": "undecided"}
    world.run("approve", queue(world)[0]["id"], "-y", "--note", "fine")
    assert states(world)["n.ipynb"] == "approved"
    repository.commit({"hidden.txt": BLOCKED})
    repository.stage({"-new\nline.py": None, "moved.py": OLD})
    assert states(world) == {"moved.py": "clear"}
    repository.stage({"hidden.txt": None, "hidden.py": BLOCKED})
    assert "blocked" in states(world).values()


def test_what_a_merge_brings_from_its_other_parent_is_not_new(world, repository):
    repository.git("switch", "-c", "side")
    repository.commit({"a.py": BLOCKED})
    repository.git("switch", "main")
    repository.commit({"a.py": "# main\n" + OLD})
    repository.git("merge", "--no-commit", "side")
    assert states(world) == {"a.py": "clear"}
    repository.stage({"a.py": BLOCKED + "subprocess.run('who')\n"})
    findings = gate(world)["a.py"]["findings"]
    assert [f["target"] for f in findings if f["action"] != "note"] == ["who"]


def test_what_cannot_be_read_stops_the_commit_and_not_the_other_files(world, repository):
    (world.work / "link.py").symlink_to("payload.txt")
    (world.work / "alias.py").symlink_to("a.py")
    repository.stage({"bad.py": b"print('\xff')\n", "z.py": HELD, "big.py": "#" * 9_000_000})
    done = world.run("gate", "--staged")
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 3 and "z.py" in done.stdout
    assert all(word in done.stderr for word in ("bad.py", "payload.txt", "limit of 8 MB"))


def test_outside_a_repository_it_says_so(world):
    for flag in ("--staged", "--install", "--uninstall"):
        done = world.run("gate", flag)
        assert done.returncode == 2 and "no git repository" in done.stderr


def test_the_hook_stops_a_commit_however_it_is_made(world, repository):
    world.binary = shutil.copy(world.binary, world.folder(world.root / "it's $here"))
    assert world.run("gate", "--install").returncode == 0
    repository.git("worktree", "add", world.outside / "tree")
    for folder in (world.work, world.outside / "tree"):
        world.write(folder / "a.py", HELD)
        for how in (["--all"], ["a.py"]):
            done = repository.attempt("-C", folder, "commit", "-m", "change", *how)
            assert done.returncode == 1 and "network_import" in done.stderr
    world.run("approve", queue(world)[0]["id"], "-y", "--note", "fine")
    repository.git("commit", "--all", "-m", "change")


def test_the_hook_keeps_its_policy(world, repository):
    world.write(world.policy.with_name("work.ini"), "profile = project\n")
    assert world.run("gate", "--install", "--policy", "absent").returncode == 2
    assert world.run("gate", "--install", "--policy", "work").returncode == 0
    repository.stage({"a.py": BLOCKED})
    assert "HELD" in repository.attempt("commit", "-m", "change").stderr


def test_another_hook_goes_on_running_and_comes_back(world, repository):
    text = "#!/bin/sh\necho theirs\ntest ! -e veto\n"
    hook = world.write(".git/hooks/pre-commit", text)
    hook.chmod(0o755)
    for _ in range(2):
        assert world.run("gate", "--install").returncode == 0
    repository.stage({"b.py": "print(1)\n", "veto": ""})
    assert repository.attempt("commit", "-m", "change").returncode == 1
    repository.stage({"veto": None})
    done = repository.attempt("commit", "-m", "change")
    assert done.returncode == 0 and done.stderr.count("theirs") == 1 and "YES" in done.stderr
    for _ in range(2):
        assert world.run("gate", "--uninstall").returncode == 0
    assert hook.read_text() == text and list(hook.parent.glob("pre-commit.b*")) == []


@pytest.mark.parametrize("folder, text", [
    (".git/hooks", '#!/bin/sh\nmanager "$(basename "$0")"\n'), (".husky/_", "#!/bin/sh\n. ./h\n"),
    ("../outside", None)])
def test_hooks_that_another_tool_manages_are_left_alone(world, repository, folder, text):
    hook = world.work / folder / "pre-commit"
    if text:
        world.write(hook, text)
    repository.git("config", "core.hooksPath", folder)
    done = world.run("gate", "--install")
    assert done.returncode == 2 and "cagecheck gate --staged || exit" in done.stderr
    assert hook.read_text() == text if text else not hook.exists()


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def test_nothing_of_a_file_is_left_out_as_it_would_be_of_a_paste(world, repository):
    call, answer = "import os\nos.system('id')\n", "Try this:\n```python\nprint(1)\n```\n"
    world.run("approve", world.check("import socket\n")["id"], "-y", "--note", "fine")
    stopped = {"session.py": ">>> print(1)\n" + call, "answer.py": answer + call,
               "approved.py": "```python\nimport socket\n```\n",
               "session.ipynb": notebook(">>> print(1)\n" + call),
               "answer.ipynb": notebook(answer, call)}
    repository.stage({**stopped, "plot.ipynb": notebook("%matplotlib inline")})
    results = gate(world)
    assert [name for name, each in results.items() if each["passes"]] == ["plot.ipynb"]
    for name in stopped:
        assert world.run("replay", results[name]["receipt"]).returncode == 0
        assert world.run("scan", "--since", "HEAD", name).returncode in (1, 3)


def test_a_script_is_judged_whatever_its_mode_suffix_runner_or_size(world, repository):
    script = "#!/usr/bin/python3\n" + OLD
    repository.commit({"later.txt": script})
    (world.work / "later.txt").chmod(0o755)
    repository.stage({"plain": script, "uv": "#!/usr/bin/env -S uv run --script\n" + OLD,
                      "app.cgi": script, "notes.md": script})
    assert states(world) == dict.fromkeys(["later.txt", "plain", "uv", "app.cgi"], "blocked")
    repository.commit({})
    repository.stage({"big": script + "#" * 9_000_000, "data": "#" * 9_000_000})
    done = world.run("gate", "--staged")
    assert done.returncode == 2 and "big" in done.stderr and "data" not in done.stderr


def test_gits_settings_hide_nothing(world, repository):
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module.py")
    repository.git("commit", "-m", "submodule")
    repository.stage({"a.py": BLOCKED, "module.py": OLD, "sub/notes.txt": ""})
    repository.git("replace", *repository.git("rev-parse", ":a.py", "HEAD:a.py").split())
    for setting in ("relative true", "ignoreSubmodules all", "external false"):
        repository.git("config", *f"diff.{setting}".split())
    done = world.run("gate", "--staged", through=["env", "-C", "sub"])
    assert done.returncode == 1 and "2 of 2" in done.stdout


def test_the_approval_of_a_change_is_not_one_of_the_whole_file(world, repository):
    repository.stage({"a.py": HELD})
    id = gate(world)["a.py"]["receipt"]
    world.run("approve", id, "-y", "--note", "only the import")
    for command in (["gate", "a.py"], ["release", id, "-o", "out.py"]):
        done = world.run(*command)
        assert done.returncode == 1 and "only a change" in done.stdout + done.stderr
    world.run("forget", id, "-y")
    assert world.run("gate", "a.py").returncode == 1 and states(world) == {"a.py": "approved"}
    repository.stage({"a.py": OLD, "copy.py": HELD})
    assert states(world) == {"copy.py": "blocked"}


def test_a_stopped_commit_is_replayed_without_its_repository(world, repository):
    tree = world.outside / "tree"
    repository.git("worktree", "add", tree)
    world.write(tree / "a.py", BLOCKED)
    repository.git("-C", tree, "add", "a.py")
    done = world.run("gate", "--staged", "--json", through=["env", "-C", tree])
    shutil.rmtree(tree)
    assert world.run("replay", json.loads(done.stdout)["receipt"]).returncode == 0


def test_an_approved_hold_does_not_pass_once_the_policy_blocks_it(world, repository):
    world.write(world.policy, "profile = project\n")
    repository.stage({"new.py": BLOCKED})
    held = json.loads(world.run("gate", "--staged", "--json").stdout)["receipt"]
    assert world.run("approve", held, "--yes", "--note", "fine").returncode == 0
    assert states(world) == {"new.py": "approved"}
    world.write(world.policy, "profile = strict\n")
    assert states(world) == {"new.py": "blocked"}


def test_git_is_not_started_for_each_file(world, repository):
    repository.commit({f"m{n}.py": f"N = {n}\n" + OLD for n in range(30)})
    repository.stage({f"m{n}.py": f"N = {n + 30}\n" + OLD for n in range(30)})
    world.write(world.outside / "git",
                f'#!/bin/sh\necho >>{world.tmp}/count\nexec /usr/bin/git "$@"\n').chmod(0o755)
    world.env["PATH"] = f"{world.outside}:/usr/bin"
    assert world.run("gate", "--staged").returncode == 0
    assert len((world.tmp / "count").read_text()) < 10
