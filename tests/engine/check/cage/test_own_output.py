"""A script of a project whose output from an earlier run lies there."""

import pytest

from world import found

OLD = "a,b\n1,2\n"


@pytest.mark.parametrize("name, source, rules", [
    ("out/a.csv", f"open('out/a.csv', 'w').write({OLD!r})", []),
    ("out/a.csv", f"import pathlib as p; (p.Path(__file__).parent / 'out/a.csv').write_text({OLD!r})",
     []),
    ("out/a.csv", f"import os; open('n', 'w').write({OLD!r}); os.replace('n', 'out/a.csv')", []),
    ("out/a.csv", "print(open('out/a.csv', 'r+').read())", []),
    ("run.log", "open('run.log', 'a').write('more')", []),
    ("out/a.csv", "open('out/a.csv', 'w').write('a,b')", ["data_loss"]),
    ("out/a.csv", "open('out/a.csv', 'a').write('3,4')", ["data_loss"]),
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
