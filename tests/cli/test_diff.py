"""How a rehearsal's changes are shown: the receipt's summary, and `diff` as real git reads it."""

import hashlib
import json
import os
import random
import shutil
import sqlite3
import struct
import subprocess
from contextlib import closing

import pytest

from world import PYTHON

LINES = "".join(f"line {n}\n" for n in range(40))
ODD_NAMES = ["two words", "tab\there", "new\nline", 'quo"te\\', "café", " edge ", "-rf",
             "\x1b[2J", "\u202etxt.exe", os.fsdecode(b"caf\xe9"), "a b/c b/d"]
COMMIT = "git -c user.name=a -c user.email=a@example.com commit -q"


def shell(world, line, folder=None):
    subprocess.run(["bash", "-ec", line], check=True,
                   **{**world.as_user(), "cwd": folder or world.work})


def rehearse(world, line, *flags):
    done = world.run("try", "--json", *flags, "-c", line)
    receipt = json.loads(done.stdout)
    assert receipt["run"]["exit"] == 0, receipt["run"]["stderr"]
    counts = sum(row["count"] for row in receipt["rehearsal"]["summary"])
    assert counts == len(receipt["changes"]) + receipt["changes_omitted"]
    return receipt


def rows(receipt):
    return [f"{row['verb']} {row['text']}" for row in receipt["rehearsal"]["summary"]]


def diff(world, receipt):
    done = subprocess.run([world.binary, "diff", receipt["id"]], capture_output=True, check=True,
                          **world.as_user())
    return done.stdout, done.stderr.decode()


def git_apply(world, patch, folder=None):
    done = subprocess.run(["git", "apply"], input=patch, capture_output=True, check=False,
                          **{**world.as_user(), "cwd": folder or world.work})
    assert done.returncode == 0, (done.stderr, patch)


def files(folder):
    """As much of a tree as a patch can give."""
    return {str(path.relative_to(folder)):
            os.readlink(path) if path.is_symlink()
            else (path.read_bytes(), path.stat().st_mode & 0o100)
            for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


def expect_patch_does_the_same(world, line):
    twin = world.outside / "twin"
    shell(world, f"rm -rf {twin}; cp -a . {twin}")
    shell(world, line, twin)
    receipt = rehearse(world, line)
    patch, said = diff(world, receipt)
    git_apply(world, patch)
    assert (files(world.work), said) == (files(twin), ""), patch
    return receipt


def test_git_takes_every_kind_of_text_change(world):
    for name in ("edit", "move", "both", "gone", "mode", "a", "over", "turns", "deep/x/one",
                 "deep/x/two", "deep/three", "deep/out/four", "fold/only"):
        world.write(name, name + "\n" + LINES)
    for name, text in {"b": "b\n", "crlf": "a\r\nb\r\nc\r\n", "bare": "a\nb", "full": "a\nb\n",
                       "void": "", "emptied": "x\n", "latin": b"caf\xe9\n", "filled": "",
                       "signs": "-- a/x\n++ b/x\n@@ -1 +1 @@\n"}.items():
        world.write(name, text)
    shell(world, "ln -s edit link; ln -s edit moved-link; ln -s edit dropped-link")
    expect_patch_does_the_same(world, r"""
        sed -i 's/line [29]$/new/; s/line 17/a\nb/; /line 39/d' edit both
        mv move moved; mv both both2; chmod +x mode both2; rm gone void dropped-link
        mv a t; mv b a; mv t b; mv moved over; : > emptied; : > nothing; echo x > filled
        sed -i s/b/B/ crlf; echo >> bare; printf 'a\nb' > full; printf '\xe8\n' >> latin
        sed -i 1,2d signs; ln -sf mode link; mv moved-link link2; ln -s ../work/edit new-link
        rm turns; mkdir turns; echo in > turns/file; rm -r fold; echo file > fold
        mv deep/out up; mv deep deeper; echo more >> deeper/x/one; rm deeper/three""")


def test_git_takes_names_of_any_bytes_and_the_receipt_tells_them_apart(world):
    for name in ODD_NAMES:
        for folder in ("edit", "move", "mode", "gone"):
            world.write(f"{folder}/{name}", "text\n")
    receipt = expect_patch_does_the_same(world, """
        cp -r edit added; find gone -type f -delete; find mode -type f -exec chmod +x {} +
        find edit -type f -exec sed -i s/t/T/ {} +; mkdir to; mv -- move/* to/""")
    paths = [change["path"] for change in receipt["changes"]]
    assert {f"{world.work}/to/caf\\xe9", f"{world.work}/to/new\nline"} <= set(paths)
    assert json.loads(world.run("show", "--json", receipt["id"]).stdout) == receipt


@pytest.mark.parametrize("seed", range(2))
def test_git_takes_random_edits_and_renames(world, seed):
    chance = random.Random(seed)
    names = [f"d{n % 3}/f{n}" for n in range(12)]
    for name in names:
        world.write(name, "".join(f"{chance.randrange(6)}\n" for _ in range(chance.randrange(60))))
    steps = ["mv {0} {1}", "cp {0} {1}", "rm {0}", "sed -i {2}d {0}", "sed -i '{2}a x' {0}",
             "printf z >> {0}", "chmod +x {0}", "sed -i '1~{2}s/$/y/' {0}"]
    line = "; ".join(chance.choice(steps).format(*chance.sample(names, 2), chance.randrange(1, 20))
                     + " || :" for _ in range(40))
    expect_patch_does_the_same(world, line + "; mv d0 t; mv d1 d0; mv t d1")


def test_git_takes_the_patch_in_a_part_of_a_repository(world):
    note = world.write("part/note", "old\n")
    shell(world, "git init -q")
    patch, _ = diff(world, rehearse(world, "echo new > note", "--in", "part"))
    git_apply(world, patch, note.parent)
    assert note.read_text() == "new\n"


def test_what_is_no_text_is_named_and_git_takes_the_rest(world):
    for name in ("old.bin", "new.bin", "edit.bin"):
        world.write(name, name.encode() + bytes(8))
    world.write("note", "old\n")
    receipt = rehearse(world, "mv new.bin old.bin; echo >> edit.bin; echo new > note; mkfifo pipe;"
                              "mkdir empty; ln note twin")
    patch, said = diff(world, receipt)
    digest = hashlib.sha256(b"edit.bin" + bytes(8) + b"\n").hexdigest()[:16]
    for words in (f"-> {digest}", "# removed old.bin", "# renamed new.bin -> old.bin", "a FIFO",
                  "# added empty/"):
        assert words.encode() in patch
    assert "would leave out 3 changes" in said
    git_apply(world, patch)
    assert (world.work / "note").read_text() == "new\n" and (world.work / "new.bin").exists()


def test_a_secret_is_masked_everywhere_and_no_mask_is_applied(world, token):
    world.write("app.ini", f"key = {token}\n")
    world.write("users.csv", "id,password\n1,plainword\n2,x\n")
    world.write(".env", "HIDDEN=plainword\n")
    world.write("note", "old\n")
    receipt = rehearse(world, "sed -i s/k3J/z9Y/ app.ini; mkdir to; mv .env to/; echo new > note;"
                              "touch \"$(cut -c7- app.ini)\"")
    assert "lost: 1, MASKED" in json.dumps(rehearse(world, "sed -i 2d users.csv"))
    patch, said = diff(world, receipt)
    assert b"# -key = MASKED_GITHUB_TOKEN\n# +key = MASKED_GITHUB_TOKEN\n" in patch
    assert "2 changes" in said and "mask" in said
    everything = patch + json.dumps(receipt).encode() + world.db.read_bytes()
    assert token[10:].encode() not in everything and b"plainword" not in everything
    git_apply(world, patch)
    assert (world.work / "app.ini").read_text() == f"key = {token}\n"
    assert (world.work / "to/.env").exists()


@pytest.mark.parametrize("line", ["sed -i s/Oslo/Bern/ a.csv", "sed -i 1d a.csv",
                                  "tr , '\\t' < a.csv > b.tsv",
                                  "iconv -t utf-16 a.csv > b.csv"])
def test_a_column_of_passwords_is_masked_in_the_diff(world, line):
    world.write("a.csv", 'size,"Password",city\r\n5",plainword,Rome\r\n6,"two,\nplainword",Oslo')
    receipt = rehearse(world, line)
    patch, _ = diff(world, receipt)
    assert b"Rome" in patch and b"plainword" not in patch + json.dumps(receipt).encode()


def test_utf_16_is_shown_as_text_that_git_skips(world):
    (world.write("wide.txt", "")).write_bytes("one\ncafé\n".encode("utf-16"))
    receipt = rehearse(world, "printf 'one\\ntea\\n' | iconv -t utf-16 > wide.txt; echo x > new")
    patch, _ = diff(world, receipt)
    assert "# -café\n# +tea\n".encode() in patch and "+tea" in json.dumps(receipt)
    git_apply(world, patch)


@pytest.mark.parametrize("name, code", [
    ("a.py", "password = Xk29fjq81Lm()"),
    ("a.sh", 'export DB_PASSWORD="$(./Xk29fjq81Lm)"'),
    ("a.sh", "API_TOKEN=Ab3dE9xQ1;Xk29fjq81Lm"),
    ("a.js", "const password = Xk29fjq81Lm();"),
    ("a.js", "const password = `${Xk29fjq81Lm()}`;"),
])
def test_no_mask_hides_code(world, name, code):
    world.write("text", code + "\n")
    receipt = rehearse(world, f"cp text {name}")
    assert "Xk29fjq81Lm" in receipt["rehearsal"]["summary"][0]["excerpt"]
    assert b"Xk29fjq81Lm" in diff(world, receipt)[0]


def test_what_is_written_in_a_secrets_place_is_shown(world):
    world.write(".env", "NOTE=old words\n")
    receipt = rehearse(world, "mv .env setup.sh; printf 'new %s\\n' words > setup.sh")
    for shown in json.dumps(receipt).encode(), diff(world, receipt)[0]:
        assert b"+new words" in shown and b"old words" not in shown


def test_no_fold_hides_what_is_neither_a_commit_nor_a_cache(world):
    shell(world, "git init -q; mkdir -p .git/lfs .venv node_modules/.cache;"
                 "touch .git/lfs/big .venv/{pyvenv.cfg,activate} node_modules/{old,i}.js")
    shown = rows(rehearse(world, "rm .git/lfs/big node_modules/old.js; echo x | tee "
                                 ".git/info/attributes .venv/activate "
                                 "node_modules/{i.js,.cache/a}"))
    assert sorted(row.split(":")[0] for row in shown) == [
        "added .git/info/attributes", "caches 2 changes in node_modules/", "changed .venv/activate",
        "changed node_modules/i.js", "removed .git/lfs/big"]


def test_a_terminal_gets_colours_and_nothing_that_it_would_obey(world, terminal):
    world.write("a\x1b[2J", "old\n")
    receipt = rehearse(world, r"printf '\033]0;title\a\r%0200d\n' 1 > a*")
    for command in ("diff", "show"):
        shown = terminal(command, receipt["id"])[1]
        assert "\x1b[31m-old" in shown and "\x1b[32m+\\x1b]0;title" in shown
        assert "\x1b[2J" not in shown and "\x07" not in shown and "\n0" not in shown


def test_the_diff_outlasts_the_apply_and_not_the_stage(world):
    world.write("dir/edited", LINES)
    world.write("dir/carried", "x\n")
    world.write("gone", "bye\n")
    receipt = rehearse(world, "mv dir to; echo more >> to/edited; rm gone")
    before = diff(world, receipt)
    for step in (["approve", "--yes", "--note", "meant"], ["apply"], ["undo"]):
        assert world.run(*step, receipt["id"]).returncode == 0
        assert diff(world, receipt) == before

    world.write("gone", "BYE\n")
    patch, said = diff(world, receipt)
    assert b"BYE" not in patch and "no longer as the rehearsal saw it" in said
    shutil.rmtree(world.db.parent / "rehearsals" / receipt["id"])
    done = world.run("diff", receipt["id"])
    assert (done.returncode, done.stdout) == (2, "") and "expired" in done.stderr
    assert "no rehearsal" in world.run("diff", world.check("print(1)")["id"]).stderr


def test_thousands_of_changes_fit_a_screen_with_the_odd_ones_first(world):
    for name in [f"IMG_{n}.jpg" for n in range(2000)] + ["tax.pdf", "keep", "photos/IMG_7.jpg"]:
        world.write(name, name)
    receipt = rehearse(world, "mv *.jpg tax.pdf photos/; chmod +x keep")
    assert [row.partition(":")[0] for row in rows(receipt)] == [
        "lost photos/IMG_7.jpg", "mode keep", "moved tax.pdf -> photos/tax.pdf",
        "moved 2000 .jpg to photos/"]
    assert receipt["changes"].count({"path": f"{world.work}/photos/tax.pdf", "kind": "renamed",
                                     "from": f"{world.work}/tax.pdf"}) == 1
    assert diff(world, receipt)[0].count(b"\nrename to ") == 2001


def test_tables_commits_pictures_and_caches_have_forms_of_their_own(world):
    world.write("t.csv", "id,city\n" + "".join(f"{n},town {n}\n" for n in range(20)))
    world.write("shot", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 640, 480))
    with closing(sqlite3.connect(world.write("shop.db", ""))) as db:
        db.executescript("create table users (id integer primary key, name);"
                         "insert into users values (1, 'ann'), (2, 'bob'), (3, 'cy')")
    shell(world, f"git init -qb main; git add shot; {COMMIT} -m first")
    receipt = rehearse(world, f"""
        sed -i '5,$d' t.csv; cp shot shot.png; mkdir __pycache__; touch __pycache__/{{a,b}}.pyc
        git add shot.png; {COMMIT} -m second
        {PYTHON} -c "import sqlite3; sqlite3.connect('shop.db').executescript(
            'delete from users where id = 2; alter table users add column age')" """)
    shown = [world.run("show", *flags, receipt["id"]).stdout for flags in ([], ["--markdown"])]
    for text in (*shown, diff(world, receipt)[0].decode()):
        for words in ("20 -> 3 rows (17 lost), 2 columns", "lost: 3, town 3", "users: 3 -> 2 rows",
                      "new columns: age", "+ CREATE TABLE users", "640x480 PNG", " second\n"):
            assert words in text
        assert "not readable" not in text
    assert rows(receipt)[-1] == "caches 3 changes in __pycache__/"
    assert rows(receipt)[-2].startswith("git .git/: 1 new commit")
