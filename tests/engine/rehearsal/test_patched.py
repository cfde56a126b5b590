"""A diff is a set of changes: as git and diff write it, and as models do."""

import json
import os
import random
import re
import stat
import subprocess

import pytest

from world import found

SEEDS = range(int(os.environ.get("CAGECHECK_TEST_SEEDS", 1)))
NAMES = ["a", "b.txt", "two words", "café", 'q"uo\\te', "t\tab", "a/a", "b/x", "d", "d/e", "d/f/g"]
LINES = [b"", b"x", b"x ", b"}", b"    pass", b"-- a", b"++ b", b"- ", b"@@ -1 +1 @@", b"```",
         b"\\ y", b"...", b"caf\xe9", b"dos\r", b"*** End Patch", b"diff --git a/a b/a", b"- item"]


def shell(world, line):
    done = subprocess.run(["bash", "-ec", line], capture_output=True, umask=0o22, **world.as_user())
    assert done.returncode == 0, done.stderr
    return done.stdout


def tree(folder):
    return {str(path.relative_to(folder)): (
        stat.filemode(path.lstat().st_mode),
        os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes())
        for path in folder.rglob("*") if ".git" not in path.parts}


def apply(world, diff):
    before = tree(world.work)
    receipt = world.receipt("try", diff)
    assert tree(world.work) == before
    for step in (["approve", "--yes", "--note", "meant"], ["apply"]):
        done = world.run(*step, receipt["id"])
        assert done.returncode == 0, done.stderr
    return receipt


def some_lines(rng, count):
    return [rng.choice(LINES) if rng.random() < 0.6 else b"line %d" % rng.randrange(10 ** 6)
            for _ in range(count)]


def mutated(rng, files, plain):
    """`files` maps a name to its lines and mode, or to a link's text. `plain` is for `diff`."""
    files = dict(files)
    for _ in range(40):
        name, other = (f"{rng.choice('uvw')}/{rng.choice(NAMES)}" for _ in range(2))
        name = rng.choice(sorted(files)) if files and rng.random() < 0.7 else name
        old, act = files.get(name), rng.random()
        if old and act < 0.15:
            del files[name]
            continue
        if old and act < 0.35 and not plain:
            name, new = other, files.pop(name) if act < 0.3 else old
        elif act < 0.45 and not plain:
            new = (old[0], old[1] ^ 0o111) if isinstance(old, tuple) else f"to {act}"
        else:
            lines, mode = old if isinstance(old, tuple) else (some_lines(rng, 30), 0o644)
            at = rng.randint(0, len(lines))
            lines = lines[:at] + some_lines(rng, rng.randrange(4)) + lines[at + rng.randrange(4):]
            new = ([] if act > 0.95 else lines + [b""] * (act > 0.8), mode)
        if plain and (name.endswith(("/a", "/d")) or not any(new[0])):
            continue
        files = {each: kept for each, kept in files.items()
                 if not f"{each}/".startswith(f"{name}/") and not name.startswith(f"{each}/")}
        files[name] = new
    return files


def plant(world, folder, files):
    shell(world, f"mkdir -p {folder}; rm -rf {folder}/*")
    for name, content in files.items():
        path = folder / name
        if isinstance(content, tuple):
            world.write(path, b"\n".join(content[0])).chmod(content[1])
        else:
            world.folder(path.parent)
            path.symlink_to(content)
            os.lchown(path, folder.stat().st_uid, folder.stat().st_gid)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("maker, peer", [
    ("git diff HEAD~2", "git apply"),
    ("git diff -C --find-copies-harder -U1 HEAD~2", "git apply"),
    ("git diff --no-prefix --no-renames -U0 HEAD~2", "git apply -p0 --unidiff-zero"),
    ("git format-patch --stdout -2", "git init -q; git add -A; git commit -qm x; git am --keep-cr"),
    ("cd ..; diff -ruN old new || :", "patch -p1 --binary"),
])
def test_a_real_patch_leaves_what_its_own_tool_leaves(world, maker, peer, seed):
    rng, plain = random.Random(f"{maker} {seed}"), "-ruN" in maker
    old, new = world.root / "old", world.root / "new"
    world.write(world.home / ".gitconfig", "[user]\nname = a\nemail = a@example.com\n")
    files = mutated(rng, {}, plain)
    plant(world, old, files)
    plant(world, world.work, files)
    for commit in range(3):
        files = mutated(rng, files, plain) if commit else files
        plant(world, new, files)
        if not plain:
            shell(world, f"cd {new}; git init -q; git add -A; git commit -qm $'Do\\n\\n- it\\n+1'")
    path = world.write(world.root / "x.patch", shell(world, f"cd {new}; {maker}"))
    before, receipt = tree(old), apply(world, path.read_bytes())
    shell(world, f"cd {old}; {peer} < {path}")
    assert tree(world.work) == tree(old) != before
    assert world.run("undo", receipt["id"]).returncode == 0
    assert tree(world.work) == before


CODE = ("import os\n\n\ndef a():\n    x = 1\n    return x\n\n\n"
        "def b():\n    x = 1\n    return x\n\n\nprint(a())\n")
HEAD = "--- a/m.py\n+++ b/m.py\n"
BODY = " \n def b():\n-    x = 1\n+    x = 2\n     return x\n"
BRIEF = "-    x = 1\n+    x = 2\n"
CHANGED = "x = 2".join(CODE.rsplit("x = 1", 1))
AS_MODELS_WRITE = [
    f"{HEAD}@@ -70,9 +71,2 @@\n{BODY}",
    f"{HEAD}@@ -8,1 +8,1 @@\n{BODY}",
    f"{HEAD}@@\n{BODY}",
    f"{HEAD}{BODY}"[:-1],
    f"--- m.py\n+++ m.py\n@@ ... @@\n\n\ndef b():\n{BRIEF}    return x\n\n",
    f"--- m.py.orig\t2024-01-01 10:00:00\n+++ m.py\n@@ -10 +10 @@\n{BRIEF}",
    f"--- m.py\n+++ /elsewhere/copy.py\n@@\n{BODY}",
    f"--- m.py\n+++ other.py\n@@\n{BODY}",
    f"{HEAD}@@ -1,3 +1,3 @@ def b():\n{BRIEF}",
    f"{HEAD}@@\n{BODY}".replace("\n", "\r\n"),
    f"diff --git a/m.py b/m.py\nindex abc..def 100644\n{HEAD}@@ -8,4 +8,4 @@\n{BODY}",
    f"Here:\n\n{HEAD}@@\n{BODY}\nThat does this:\n\n- It sets x\n- **Nothing** else\n\n---\n",
    f"Here:\n```diff\n{HEAD}@@\n{BODY}```\n- Then run:\n```bash\nrm m.py\n```\n",
    "1. Do:\n\n" + re.sub("(?m)^(?=.)", "   ", f"```diff\n{HEAD}@@\n{BODY}```\n"),
    f"<think>\n{HEAD}@@\n-import os\n</think>\n```\n{HEAD}@@\n{BODY}```\n",
    f"So:\n*** Begin Patch\n*** Update File: m.py\n@@ def b():\n{BRIEF}*** End Patch\nDone.\n",
]


def test_each_way_that_models_write_a_change_gives_the_same_file(world):
    world.write("other.py", CHANGED)
    for number, diff in enumerate(AS_MODELS_WRITE):
        path = world.write("m.py", CODE)
        receipt = apply(world, diff)
        assert path.read_text() == CHANGED, number
        assert bool(receipt["intake"]) == ("```bash" in diff), number


def test_a_file_keeps_its_line_ends_mark_and_mode_and_its_other_name_stays(world):
    path = world.write("m.py", "\ufeff" + CODE.replace("\n", "\r\n"))
    path.chmod(0o400)
    os.link(path, world.work / "twin")
    apply(world, f"{HEAD}@@\n+import re\n import os\n...\n{BODY}")
    assert path.read_bytes().decode() == f"\ufeffimport re\n{CHANGED}".replace("\n", "\r\n")
    assert stat.S_IMODE(path.stat().st_mode) == 0o400
    assert "x = 2" not in (world.work / "twin").read_text()


def test_hunks_and_files_may_be_miscounted_repeated_and_out_of_order(world):
    path = world.write("m.py", CODE)
    world.write("old.txt", "kept\n")
    receipt = apply(world, (
        f"{HEAD}@@\n-print(a())\n+print(b())\n@@ -8,5 +8,5 @@\n{BODY}"
        "--- /dev/null\n+++ b/d/new.txt\n@@ -0,0 +1 @@\n+one\n\n+two\n\n"
        f"{HEAD}@@\n-import os\n"
        "*** Begin Patch\n*** Update File: old.txt\n*** Move to: moved.txt\n+more\n*** End Patch"))
    assert path.read_text() == CHANGED.replace("(a()", "(b()").replace("import os\n", "")
    assert (world.work / "d/new.txt").read_text() == "one\n\ntwo\n"
    assert (world.work / "moved.txt").read_text() == "kept\nmore\n"
    assert sorted(change["kind"] for change in receipt["changes"]) == [
        "added", "added", "changed", "renamed"]


REFUSED = [
    (f"{HEAD}@@\n{BRIEF}", "m.py: hunk 1, at line 3 of the patch, is ambiguous.* 5.* 10"),
    (f"{HEAD}@@ -9 +9 @@\n{BRIEF}", "hunk 1.* ambiguous"),
    (f"{HEAD}@@ -5,3 +5,3 @@\n{BRIEF}", "hunk 1.* ambiguous"),
    (f"*** Begin Patch\n*** Update File: m.py\n{BRIEF}*** End Patch\n", "hunk 1.* ambiguous"),
    (f"{HEAD}@@\n+x\n", "hunk 1.* ambiguous"),
    (f"{HEAD}@@ -3,0 +3 @@\n+x\n", "hunk 1.* ambiguous"),
    (f"{HEAD}@@\n{BODY}@@\n import os\n-import re\n", "hunk 2.* nowhere.* line 11"),
    (f"{HEAD}@@\n def b():\n-x = 1\n+x = 2\n", "nowhere"),
    (f"{HEAD}@@\n{BODY}# the rest as before\n-print(a())\n", "nowhere"),
    (f"{HEAD}@@\n def a():\n+    x = 1\n", "already"),
    (f"{HEAD}@@\n{BODY}@@\n{BODY}", "hunk 2.* earlier hunk"),
    ("--- a/n.py\n+++ b/n.py\n@@\n-x\n", "n.py: there is no such file"),
    ("--- /dev/null\n+++ b/m.py\n@@\n+x\n", "m.py: it exists already"),
    ("--- a/m.py\n+++ /dev/null\n@@\n-import os\n", "more lines"),
    (f"```diff\n{HEAD}@@\n{BODY}```\nAnd:\n```diff\n-import os\n```\n", "line 13 .* no named file"),
    (f"{HEAD}@@\n{BODY}```\n-print(a())\n```\n", "line 10 .* no named file"),
    ("*** m.py\n--- m.py\n" + "*" * 15 + "\n*** 1 ****\n! a\n--- 1 ----\n! b\n", "diff -u"),
    ("1c1\n< import os\n---\n> import re\n", "diff -u"),
    (f"@@ -1 +1 @@\n{BODY}", "line 1 .* no named file"),
    (f"*** Begin Patch\n*** Update File: m.py\n{BODY}", "cut off"),
    (f"{HEAD}@@\n{BODY}Binary files a/p.png and b/p.png differ\n", "not text"),
    ("diff --git a/s b/s\nnew file mode 160000\n", "submodule"),
]


def test_what_would_be_a_guess_is_refused_by_name(world):
    world.write("m.py", CODE)
    for diff, words in REFUSED:
        done = world.run("try", "-", stdin=diff)
        assert done.returncode == 2 and re.search(words, done.stderr), (diff, done.stderr)
    assert not list(world.db.parent.glob("rehearsals/*/store"))


def test_a_path_that_may_not_be_touched_blocks_it(world, token):
    world.write(world.outside / "x", "old\n")
    world.write(".env", f"KEY={token}\nold\n")
    world.write(world.policy, "")
    shell(world, f"ln -s {world.outside} out; ln -s .env soft; ln .env hard")
    edit, add = "--- {0}\n+++ {0}\n@@\n-old\n+new\n", "--- /dev/null\n+++ {}\n@@\n+new\n"
    link = "diff --git a/l b/l\nnew file mode 120000\n" + add.format("b/l").replace("new", "..")
    for diff, rule in [
            (edit.format("../outside/x"), "outside_write"),
            (add.format(world.outside / "y"), "outside_write"),
            (edit.format("out/x"), "outside_write"),
            (edit.format("soft"), "outside_write"),
            (link + "\\ No newline at end of file\n" + add.format("l/y"), "outside_write"),
            ("diff --git a/x b/yy\ncopy from ../outside/x\ncopy to yy\n", "outside_read"),
            (edit.format(".env"), "secret_path_read"),
            (edit.format("hard"), "secret_path_read"),
            ("diff --git a/.env b/x\ncopy from .env\ncopy to x\n", "secret_path_read"),
            (add.format("~/.config/cagecheck/other.ini"), "policy_tamper")]:
        receipt = world.receipt("try", diff, "--in", world.work, "--in", world.home)
        assert (receipt["verdict"], found(receipt)[0][0], receipt["changes"]) == (
            "BLOCKED", rule, []), diff
        assert token not in json.dumps(receipt)


def test_it_is_judged_as_any_changes_are(world):
    world.write("notes.txt", "all my own words\n")
    path = world.write(world.outside / "x.diff", (
        "--- a/notes.txt\n+++ /dev/null\n@@\n-all my own words\n"
        "--- /dev/null\n+++ b/.github/workflows/ci.yml\n@@\n+on: push\n"))
    receipt = json.loads(world.run("try", "--json", path).stdout)
    assert {rule for rule, _, _ in found(receipt)} == {"data_loss", "runs_later"}


def test_a_diff_from_a_subfolder_names_files_from_the_top(world):
    path = world.write("sub/m.py", CODE)
    diff = shell(world, "git init -q; git add -A; echo >> sub/m.py; git diff; git checkout -q .")
    receipt = world.receipt("try", diff, "--in", "sub")
    assert [change["path"] for change in receipt["changes"]] == [str(path)]


def test_a_script_that_holds_a_diff_is_run(world):
    receipt = world.receipt("try", f"cat > x.diff <<'E'\n{HEAD}@@\n{BODY}E\n")
    assert [change["path"] for change in receipt["changes"]] == [str(world.work / "x.diff")]
