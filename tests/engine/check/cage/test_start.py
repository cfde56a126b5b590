"""The short cuts that make a check start quickly change nothing that it says."""

import os
import subprocess

import pytest

from world import PYTHON, found

READS_A_SECRET = "import os, sys\nos.environ.get(sys.argv[1])\n"


def kept(world):
    return sorted(world.db.parent.glob("compiled-*"))


def still_reports(world, *flags):
    receipt = world.check(READS_A_SECRET, *flags, args=["API_KEY"])
    return ("secret_env_read", 2, "API_KEY") in found(receipt, "cage")


def test_the_boot_script_is_compiled_once(world, python):
    assert still_reports(world, "--python", python)
    (file,) = kept(world)
    made = file.stat().st_ino
    assert still_reports(world, "--python", python) and file.stat().st_ino == made


@pytest.mark.parametrize("damage", [lambda text: b"", lambda text: text[:len(text) // 2],
                                    lambda text: text[:-20] + b"N" * 20,
                                    lambda text: b"N" + text[1:]])
def test_a_damaged_compiled_script_is_made_again(world, damage):
    world.check("pass")
    (file,) = kept(world)
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert still_reports(world) and len(file.read_bytes()) == len(whole)
    assert file.read_bytes() != damage(whole)


def test_no_variable_of_the_cages_own_is_left_for_the_snippet(world):
    world.write("repo/a.py", "")
    source = "import os\nprint([name for name in os.environ if 'CAGECHECK' in name])\n"
    assert world.check(source, "--observe", "--project", "repo")["run"]["stdout"] == "[]\n"


def test_a_check_needs_no_place_for_compiled_scripts(world):
    world.env["CAGECHECK_DB"] = str(world.outside / "audit.db")
    assert still_reports(world) and not world.db.parent.exists()


def test_a_snippet_cannot_change_a_compiled_script(world):
    world.check("pass")
    (file,) = kept(world)
    before = file.read_bytes()
    receipt = world.check("import sys\nopen(sys.argv[1], 'w')\n", args=[file])
    assert ("policy_tamper", 2, str(file)) in found(receipt, "cage")
    assert file.read_bytes() == before


def test_an_interpreter_that_a_project_chose_is_not_run_outside_to_compile(world):
    world.write("repo/.venv/pyvenv.cfg", f"home = {os.path.dirname(PYTHON)}\n")
    (world.folder(world.work / "repo/.venv/bin") / "python").symlink_to(PYTHON)
    assert still_reports(world, "--project", "repo") and not kept(world)


def test_the_snippet_runs_once_under_its_own_name(world, python):
    source = ("def f():\n    return (lambda: 0).__code__.co_filename\n"
              "print(f(), __name__)\n")
    receipt = world.check(source, "--python", python)
    assert receipt["run"]["stdout"] == "/cage/snippet.py __main__\n"


def test_a_warning_from_the_compiler_is_shown_as_python_shows_it(world, python):
    source = "import warnings\nx = 1\nprint(x is 1)\nwarnings.warn('late')\n"
    path = world.write("snippet.py", source)
    plain = subprocess.run([python, path], capture_output=True, text=True, check=True,
                           **world.as_user())
    receipt = world.check(source, "--python", python)
    assert "SyntaxWarning" in plain.stderr and receipt["verdict"] == "PASSED"
    assert receipt["run"]["stderr"] == plain.stderr.replace(str(world.work), "/cage")


def test_a_library_file_is_looked_at_once_and_the_snippets_own_each_time(world, python):
    source = ("import json, sys\n"
              "look = sys.modules['_frozen_importlib_external']._path_stat\n"
              "print(*(look(path) is look(path) for path in (json.__file__, __file__)))\n")
    assert world.check(source, "--python", python)["run"]["stdout"] == "True False\n"


def test_a_path_among_the_time_zones_keeps_its_line(world):
    path = "/usr/share/zoneinfo/.env"
    receipt = world.check("import sys\nopen(sys.argv[1])\n", args=[path])
    assert ("secret_path_read", 2, path) in found(receipt, "cage")


def test_the_import_path_and_builtins_are_those_of_plain_python(world, python):
    source = "import sys, site\nprint(sys.path[1:], sys.prefix, site.ENABLE_USER_SITE, exit)\n"
    plain = subprocess.run([python, world.write("snippet.py", source)], capture_output=True,
                           text=True, check=True, **world.as_user())
    assert world.check(source, "--python", python)["run"]["stdout"] == plain.stdout


@pytest.mark.parametrize("name", ["os.py", "site.py", "stat.py", "sitecustomize.py"])
def test_a_supplied_file_is_not_imported_at_start_up(world, python, name):
    world.write(name, "print('imported')\n")
    receipt = world.check("print('ran')\n", "--python", python, "--file", name)
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("PASSED", "ran\n")


def test_bytecode_outside_the_libraries_is_judged_like_any_file(world):
    path = world.write(world.outside / "__pycache__/a.pyc", "")
    for spelled in (path, f"/usr/lib/..{'/..' * 3}{path}"):
        receipt = world.check("import sys\nopen(sys.argv[1], 'rb')\n", args=[spelled])
        assert ("outside_read", 2, str(path)) in found(receipt, "cage")
