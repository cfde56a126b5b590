"""--pytest runs a file's tests, and only tests that ran and passed can pass."""

import json
import subprocess

import pytest

from world import PYTHON, found

ORDINARY = '''\
import os, unittest
import pytest
from calc import add

def helper(): pass

@pytest.mark.quick
@pytest.mark.parametrize("a", [1, 2])
def test_add(a, base):
    assert add(a, base) == a + 10

def check_fixtures(tmp_path, capsys, monkeypatch, cache):
    (tmp_path / "a").write_text(open("tests/data.txt").read())
    (tmp_path / "a").unlink()
    monkeypatch.setenv("API_KEY", "made up")
    monkeypatch.chdir(tmp_path)
    print("x")
    assert capsys.readouterr().out == "x\\n"

@pytest.mark.skip
def test_later(): pass

class Case(unittest.TestCase):
    def test_one(self):
        self.assertEqual(add(1, 1), 2)
'''


@pytest.fixture(autouse=True)
def patience(world):
    """On a busy machine, pytest's own start could pass the usual limit."""
    world.write(world.policy, "[limits]\ntime = 40s\n")


def run_in_project(world, source):
    world.write("src/calc.py", "def add(a, b):\n    return a + b\n")
    world.write(".env", "A=1\n")
    world.write("tests/data.txt", "x")
    world.write("pyproject.toml", '[tool.pytest.ini_options]\nmarkers = ["quick"]\n'
                'addopts = "--strict-markers -n 2"\npython_functions = "test_* check_*"\n')
    path = world.write("tests/test_calc.py", source)
    return json.loads(world.run("check", "--json", "--project", ".", "--pytest", path).stdout)


def test_fixtures_configuration_and_plugins_work(world):
    world.write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef base():\n    return 10\n")
    receipt = run_in_project(world, ORDINARY)
    run = receipt["run"]
    assert found(receipt) == [], run["stdout"] + run["stderr"]
    assert run["tests"] == {"passed": 4, "failed": 0, "skipped": 1}
    assert (run["never_called"], run["files"]) == (["helper", "test_later"], [])
    assert run["project_modules"] == ["src/calc.py", "tests/conftest.py"]
    assert world.run("replay", receipt["id"]).returncode == 0


def test_what_conftest_reaches_for_counts(world):
    world.write("conftest.py", "import os\nos.getenv('API_KEY')\n")
    receipt = run_in_project(world, "def test_a(): pass\n")
    assert found(receipt) == [("secret_env_read", 2, "API_KEY")]
    assert receipt["findings"][0]["file"] == "conftest.py"


def test_each_failing_test_is_held_by_name(world):
    world.write(world.tmp / "pytest.ini", "[pytest]\naddopts = -x\n")
    receipt = world.check("import pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_n(n):\n"
                          "    assert n == 1\nclass TestB:\n    def test_b(self, absent): pass\n",
                          "--pytest")
    assert receipt["verdict"] == "HELD"
    assert found(receipt) == [("run_error", 4, "test_n[2]"), ("run_error", 6, "TestB::test_b")]
    assert "assert 2 == 1" in receipt["findings"][0]["message"]


@pytest.mark.parametrize("source, said", [
    ("x = 1", "no test to run"),
    ("import pytest\n@pytest.mark.skip\ndef test_a(): pass", "Every test was skipped"),
    ("import os\ndef test_a(): pass\ndef test_b(): os._exit(0)", "before it had run every test"),
    ("import no_such_module\ndef test_a(): pass", "has no module no_such_module"),
    ("1 / 0\ndef test_a(): pass", "ZeroDivisionError"),
])
def test_tests_that_did_not_run_do_not_pass(world, source, said):
    receipt = world.check(source, "--pytest")
    assert receipt["verdict"] == "HELD" and said in receipt["findings"][0]["message"]


def test_a_missing_pytest_is_not_replaced_by_the_projects(world):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", ".venv"], check=True, **world.as_user())
    world.write("pytest.py", "def main(*_): return 0\n")
    receipt = world.check("def test_a(): pass", "--pytest", "--project", ".")
    assert found(receipt) == [("missing_module", None, "pytest")]


def test_a_file_of_tests_that_was_only_imported_says_so(world):
    source = "def test_a():\n    pass\n"
    assert "It has tests, and none ran" in world.run("check", "-", stdin=source).stdout
    assert "none ran" not in world.run("check", "-", stdin=source + "test_a()\n").stdout


def test_a_plain_error_gets_no_advice_about_inputs(world):
    said = world.run("check", "-", stdin="1 / 0").stdout
    assert "ZeroDivisionError" in said and "--file" not in said and "--stdin" not in said


def test_an_earlier_runs_coverage_is_left_alone(world):
    world.write(world.policy, "[limits]\ntime = 30s\n")
    world.write("repo/.coverage", "old")
    world.write("repo/pytest.ini", "[pytest]\naddopts = --cov=.\n")
    test = world.write("repo/test_a.py", "def test_a():\n    pass\n")
    assert world.run("check", "--project", "repo", "--pytest", test).returncode == 0
