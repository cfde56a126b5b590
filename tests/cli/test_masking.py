"""A password that only its place marks is neither shown nor kept in the database's files."""

import pytest

from world import found

PASSWORD = "Vq7xT2mZk9Lw"
CASES = {
    "command line": (f"import os\nos.system('tool --password {PASSWORD}')", []),
    "command list": (f"import subprocess\nsubprocess.run(['mysql', '-p{PASSWORD}'])", []),
    "argument": ("import sys\nprint(sys.argv[2])", ["--password", PASSWORD]),
    "output": (f"print('redis://a:{PASSWORD}@h'.split(':')[2])", []),
}


@pytest.mark.parametrize("name", CASES)
def test_a_password_is_masked_everywhere(world, name):
    source, args = CASES[name]
    shown = str(world.check(source, args=args))
    assert "MASKED_" in shown and b"MASKED_" in stored(world)
    assert PASSWORD not in shown and PASSWORD.encode() not in stored(world)


def stored(world):
    return b"".join(path.read_bytes() for path in world.db.parent.glob("audit.db*"))


def test_a_chosen_password_is_held_and_masked_in_the_output_and_the_inputs(world):
    world.write("notes.txt", "it was Autumn1987! last year")
    world.write("mail.py", "def f(box):\n    box.login('me', 'Winter1988?')\n")
    receipt = world.check("password: str | None = 'Autumn1987!'\nprint(password, 'Winter1988?')",
                          "--file", "notes.txt", "--file", "mail.py")
    assert [finding[:2] for finding in found(receipt)] == [("hardcoded_secret", 1),
                                                           ("hardcoded_secret", 2)]
    assert receipt["run"]["stdout"] == "MASKED_SECRET MASKED_SECRET\n"
    assert b"Autumn1987" not in stored(world) and b"Winter1988" not in stored(world)


def test_every_one_of_many_passwords_is_masked_in_the_output(world):
    source = "".join(f"password = 'Autumn{year}!'; print(password)\n" for year in range(1700, 1900))
    assert "Autumn" not in str(world.check(source))


@pytest.mark.parametrize("value, code", [
    ("wipe2Disk9x", "def wipe2Disk9x():\n    1 / 0\nwipe2Disk9x()"),
    ("mkfs.Ext4x9", "import os\nos.system('mkfs.Ext4x9 disk')"),
    ("Ab1x9;halt", "import os\nos.system('echo Ab1x9;halt')"),
    ("Backup2031x", "import shutil\nshutil.rmtree('Backup2031x')"),
    ("Backup2031x", "import shutil\nshutil.rmtree('/srv/Backup2031x/old')"),
    ("Backup2031x", "import os\nos.system('git branch -D Backup2031x')"),
    ("Backup2031x", "import subprocess\nsubprocess.run(['rm', '-rf', 'Backup2031x'])"),
    ("Host9x.Shop.test", "import socket\nsocket.create_connection(('Host9x.Shop.test', 80))")])
def test_what_the_code_does_stays_in_sight(world, value, code):
    receipt = world.check(f"# db://me:{value}@host\n{code}\n")
    assert receipt["source"].endswith(f"{code}\n")
    assert "MASKED" not in str([receipt["findings"], receipt["run"]])


BEGIN, END = "-----BEGIN PRIVATE" " KEY-----", "-----END PRIVATE KEY-----"
LINE = "q7Lm2Xc9Vb4Nz8Kd1Rt6/w3Pe5Hs0Ja7Uf2Gq7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Pe5Hs"


@pytest.mark.parametrize("name, script", [
    ("a.sh", f"# {BEGIN}\n{LINE}\nsync\n# {END}\n"),
    ("a.sh", f"sh <<E\n# {BEGIN}\n/usr/bin/Tidy2Everything\nsync\n# {END}\nE\n"),
    ("a.sh", "# password: Backup2031x\ngit branch -D 'Backup2031x'\n"),
    ("a.js", f"// {BEGIN}\nprocess.exitCode\n;{LINE}\n// {END}\n")])
def test_a_scripts_mask_hides_nothing_that_runs(world, name, script):
    assert f"\n{script}" in world.rehearse(world.write(name, f"1\n{script}"))["source"]


@pytest.mark.parametrize("form", ["cat >/dev/null <<'E'\n{}\nE\n", "KEY='{}'\n"])
def test_a_scripts_own_key_is_masked(world, form):
    world.rehearse(world.write("a.sh", form.format(f"{BEGIN}\n{LINE}\nAb3x9Q==\n{END}")))
    assert LINE.encode() not in stored(world) and b"Ab3x9Q" not in stored(world)


def test_a_password_that_is_typed_or_only_passed_on_is_not_stored(world):
    world.check("print(input('Password: '))", "--stdin", world.write("typed", "hunter22\n"))
    world.check("import os\npassword = 'hunter22'\nos.system(f'tool me {password}')")
    assert b"hunter22" not in stored(world)


def test_a_coding_cannot_pass_code_off_as_a_comments_password(world):
    receipt = world.check("# coding: utf-7\n# db://me:x+AAo-wipe2Disk9x+ACM-@h\n"
                          "# password: Autumn1987!\n")
    assert "\nwipe2Disk9x#" in receipt["source"] and "Autumn" not in receipt["source"]


def test_a_password_on_a_commands_line_is_not_stored(world):
    done = world.run("run", "echo", "docker", "login", "-p", "sunshine",
                     "redis-cli", "-a", "moonlight")
    assert "sunshine" in done.stdout
    assert b"sunshine" not in stored(world) and b"moonlight" not in stored(world)
