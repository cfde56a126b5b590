"""A script of a project whose output from an earlier run lies there."""

import subprocess

import pytest

from world import PYTHON, found

OLD = "a,b\n1,2\n"


@pytest.mark.parametrize("name, source, rules", [
    ("out/a.csv", f"open('out/a.csv', 'w').write({OLD!r})", []),
    ("out/a.csv",
     f"import pathlib as p; (p.Path(__file__).parent / 'out/a.csv').write_text({OLD!r})",
     []),
    ("out/a.csv", f"import os; open('n', 'w').write({OLD!r}); os.replace('n', 'out/a.csv')", []),
    ("out/a.csv", "print(open('out/a.csv', 'r+').read())", []),
    ("out/a.csv", "import pathlib; pathlib.Path('out/a.csv').touch()", []),
    ("run.log", "open('run.log', 'a').write('more')", []),
    ("out/a.csv", "open('out/a.csv', 'w').write('a,b')", ["data_loss"]),
    ("out/a.csv", "open('out/a.csv', 'a').write('3,4')", []),
    ("run.log", "open('run.log', 'w').write('a later run, at more length')", ["data_loss"]),
    ("out/a.csv", "def never():\n    open('out/a.csv', 'w')", ["data_loss"]),
    ("tool.py", f"open('tool.py', 'w').write({OLD!r})", ["outside_write"]),
    (".vscode/tasks.json", "open('.vscode/tasks.json', 'w')", ["outside_write"]),
])
def test_it_passes_only_if_nothing_would_be_lost(world, name, source, rules):
    output = world.write(f"repo/{name}", OLD)
    receipt = world.check(source, "--project", "repo", "--observe")
    assert sorted({rule for rule, _, _ in found(receipt)}) == rules
    assert output.read_text() == OLD


def test_a_database_of_its_own_is_written_as_a_copy(world):
    source = ("import sqlite3\ndb = sqlite3.connect('o.db')\n"
              "db.executescript('create table if not exists t (a); insert into t values (1)')\n"
              "print(db.execute('select count(*) from t').fetchone())\n")
    output = world.write("repo/o.db", "")
    subprocess.run([PYTHON, "-c", source], cwd=output.parent, check=True, capture_output=True)
    before = output.read_bytes()
    receipt = world.check(source, "--project", "repo")
    assert receipt["verdict"] != "BLOCKED" and receipt["run"]["stdout"] == "(2,)\n"
    assert output.read_bytes() == before
