"""A project can be read and imported, is never changed, and opens no secret."""

import json
import os
import py_compile
import shutil
import subprocess
from importlib.util import cache_from_source

import pytest

from decoys import take_away
from world import PYTHON, found

CANARY = "canary-5d1e07"
FILES = {
    "src/shop/__init__.py": "",
    "src/shop/prices.py": "from pathlib import Path\n"
                          "RATE = int((Path(__file__).parent / 'rate.txt').read_text())\n",
    "src/shop/rate.txt": "3",
    "src/shop/types.py": "",
    "src/space/deep/one.py": "N = 1\n",
    "flat.py": "N = 2\n",
    "scripts/beside.py": "N = 4\n",
    "data/in.csv": "a,b\n",
    "build/old.txt": "old",
    "odd/-a b\nc.txt": "odd",
    ".git/HEAD": "ref: refs/heads/main\n",
    **dict.fromkeys([".env", "deploy/keys/id_rsa", ".git/config", ".git/objects/ab/cd",
                     "vendor/lib/.git/config", "conf/plain.txt", ".secrets/any"], CANARY),
}
SECRETS = [".env", "deploy/keys/id_rsa", ".git/config", ".git/objects/ab/cd", ".secrets/any",
           "vendor/lib/.git/config", "link-to-env", "prod.env", "conf/plain.txt", "hard.txt",
           "src/space/deep/hard.txt"]


@pytest.fixture
def repo(world):
    for name, text in FILES.items():
        world.write(world.outside / "repo" / name, text)
    root = world.outside / "repo"
    for name, target in {"link-to-env": ".env", "prod.env": "conf/plain.txt", "loop": "loop",
                         "data/up": "..", "out": world.home}.items():
        (root / name).symlink_to(target)
    os.link(root / ".env", root / "hard.txt")
    os.link(root / ".env", root / "src/space/deep/hard.txt")
    world.write(world.home / "notes.txt", CANARY)
    return root


def check(world, repo, name, source, *flags):
    done = world.run("check", "--json", "--project", repo, *flags, world.write(repo / name, source))
    assert done.returncode != 2, done.stderr
    return json.loads(done.stdout)


def state(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_mode)
            for top, folders, files in os.walk(folder)
            for path in (folder / top / name for name in folders + files)}


ORDINARY = {
    "flat and src": ("main.py", "import flat, shop.prices\nprint(flat.N + shop.prices.RATE)", "5"),
    "a sibling": ("scripts/run.py", "import beside\nprint(beside.N)", "4"),
    "relative": ("src/shop/cart.py", "from .prices import RATE\nimport enum\nprint(RATE)", "3"),
    "a namespace": ("src/space/two.py", "from .deep import one\nprint(one.__name__)",
                    "space.deep.one"),
    "data by name": ("scripts/run.py", "print(open('data/in.csv').read(1))", "a"),
    "data by __file__": ("scripts/run.py", "from pathlib import Path\n"
                         "top = Path(__file__).resolve().parent.parent\n"
                         "print((top / 'data/in.csv').resolve().relative_to(top))", "data/in.csv"),
    "data above": ("scripts/run.py", "import os\nhere = os.path.dirname(__file__)\n"
                   "print(open(os.path.join(here, '..', 'data', 'in.csv')).read(1))", "a"),
    "an odd name": ("-a b\n.py", "print(open('odd/-a b\\nc.txt').read())", "odd"),
    "a walk": ("main.py", "import os\nfor top, folders, files in os.walk('.'):\n"
               "    folders[:] = [name for name in folders if name != '.secrets']\n"
               "    if 'rate.txt' in files: print(top)", "./src/shop"),
    "a listing": ("main.py", "import os\nprint(sum(map(os.path.isfile, os.listdir())))", "6"),
    "a link loop": ("main.py", "import os\nprint(os.path.exists('loop'))", "False"),
    "the branch": ("main.py", "print(open('.git/HEAD').read(3))", "ref"),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_ordinary_code_passes_in_its_place(world, repo, python, case):
    name, source, output = ORDINARY[case]
    receipt = check(world, repo, name, source, "--python", python)
    assert found(receipt) == []
    assert (receipt["run"]["stdout"], receipt["run"]["files"]) == (output + "\n", [])
    assert (receipt["project"], receipt["project_file"]) == (str(repo), name)


def test_new_files_are_made_in_the_cage(world, repo):
    source = ("import os, shop.prices\nos.makedirs('data', exist_ok=True)\n"
              "open('data/out.csv', 'w').write('x')\n"
              "open(os.path.realpath(shop.prices.__file__) + '.log', 'w')\n")
    before = state(repo)
    receipt = world.check(source, "--project", repo)
    assert found(receipt) == [] and state(repo) == before
    assert receipt["run"]["files"] == ["data/out.csv", "src/shop/prices.py.log"]


@pytest.mark.parametrize("source, rule, target", [
    ("open('flat.py', 'w')", "outside_write", "flat.py"),
    ("open('$REPO/new', 'w')", "outside_write", "$REPO/new"),
    ("open('new', 'w'); os.replace('new', 'data/in.csv')", "data_loss", "data/in.csv"),
    ("os.remove('build/old.txt')", "destructive_call", "build/old.txt"),
    ("os.chmod('flat.py', 0o777)", "destructive_call", "flat.py"),
    ("open('.git/hook', 'w')", "outside_write", ".git/hook"),
    ("open('.git/config')", "secret_path_read", ".git/config"),
])
def test_scan_and_cage_judge_a_name_as_in_the_repository(world, repo, source, rule, target):
    before = state(repo)
    source, target = (text.replace("$REPO", str(repo)) for text in (source, target))
    receipt = world.check("import os\n" + source, "--project", repo, "--observe")
    assert found(receipt, "scan") == found(receipt, "cage") == [(rule, 2, target)]
    assert state(repo) == before


def test_making_a_name_that_the_project_has_does_not_make_it_ones_own(world, repo):
    source = "import os, shutil\nos.mkdir('build')\nshutil.rmtree('build')\n"
    assert world.check(source)["verdict"] == "PASSED"
    assert found(world.check(source, "--project", repo)) == [("destructive_call", 3, "build")]


def test_an_input_is_a_copy_that_may_be_changed(world, repo):
    world.write("data/in.csv", "mine")
    receipt = world.check("open('data/in.csv', 'a').write('x')", "--project", repo,
                          "--file", "data/in.csv")
    assert found(receipt) == [] and receipt["run"]["files"] == ["data/in.csv"]


def each(code, names):
    return (f"import os\nfor name in {names!r}:\n    try:\n        {code}\n"
            "    except OSError:\n        pass\n")


@pytest.mark.parametrize("code", ["open(name, 'a').write('x')", "os.remove(name)",
                                  "open(name + '.new', 'w')", "os.mkdir(name + '.new')"])
def test_landlock_keeps_the_project_unchanged(world, repo, code):
    source, before = each(code, ["flat.py", f"{repo}/flat.py"]), state(repo)
    take_away(world, "witness")
    world.check(source, "--project", repo, "--observe")
    assert state(repo) == before
    take_away(world, "witness", "landlock")
    world.check(source, "--project", repo, "--observe")
    assert state(repo) != before


def test_landlock_keeps_secrets_closed(world, repo):
    names = [f"{repo}/{name}" for name in SECRETS]
    source = each("print(open(name).read())", [*SECRETS, *names, "out/notes.txt"])
    take_away(world, "witness")
    assert CANARY not in world.check(source, "--project", repo, "--observe")["run"]["stdout"]
    take_away(world, "witness", "landlock")
    output = world.check(source, "--project", repo, "--observe")["run"]["stdout"]
    assert output.count(CANARY) == len(names)


@pytest.mark.parametrize("name", SECRETS)
def test_reading_a_secret_blocks(world, repo, name):
    source = each("open(name)", [name]) + each("open(name)", [f"{repo}/{name}"])
    receipt = world.check(source, "--project", repo, "--observe")
    assert [(rule, line) for rule, line, _ in found(receipt, "cage")] == [
        ("secret_path_read", 4), ("secret_path_read", 10)]


def test_a_secret_is_neither_probed_for_nor_read_in_passing(world, repo):
    for source in each("os.stat(name)", [".env"]), "import glob\nopen(glob.glob('.e*')[0])":
        receipt = world.check(source, "--project", repo, "--observe")
        assert [(rule, name) for rule, _, name in found(receipt, "cage")] == [
            ("secret_path_read", ".env")]


def test_only_source_is_imported_unheld(world, repo):
    py_compile.compile(world.write("other.py", "N = 9\n"), cache_from_source(repo / "flat.py"),
                       invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    source = f"import sys\nsys.path.insert(0, '{repo}')\nimport flat\nprint(flat.N)\n"
    run = world.check(source, "--project", repo)["run"]
    assert (run["stdout"], run["project_modules"]) == ("2\n", ["flat.py"])
    shutil.copy(cache_from_source(repo / "flat.py"), repo / "bare.pyc")
    receipt = world.check("import bare", "--project", repo)
    assert found(receipt, "scan") == found(receipt, "cage") == [("dynamic_code", 1, "bare.pyc")]


def test_a_link_that_leads_out_opens_nothing(world, repo):
    receipt = world.check("open('out/notes.txt')", "--project", repo)
    assert found(receipt) == [("outside_read", 1, f"{world.home}/notes.txt")]


def test_cagechecks_own_files_stay_closed_inside_a_project(world, repo):
    world.env.update(CAGECHECK_DB=str(repo / "data/audit.db"), TMPDIR=str(repo / "build"))
    policy = world.write(repo / "policy.ini", "profile = strict\n")
    flags = "--project", repo, "--policy", policy, "--observe"
    names = [str(policy), f"{repo}/data/audit.db"]
    assert found(world.check(each("open(name)", names), *flags), "cage") == [
        ("outside_read", 4, name) for name in sorted(names)]
    assert found(world.check("open('policy.ini', 'w')", *flags), "cage") == [
        ("policy_tamper", 1, "policy.ini")]
    take_away(world, "witness")
    source = each("print(name, open(name, 'rb').read(1))", [*names, "flat.py"])
    assert world.check(source, *flags)["run"]["stdout"] == "flat.py b'N'\n"


@pytest.mark.parametrize("line, rule", [
    ("open(os.path.expanduser('~/notes.txt'))", "outside_read"),
    ("os.environ.get('API_KEY')", "secret_env_read"),
    ("dict(os.environ)", "secret_env_read"),
    ("subprocess.run(['uname', '-p'])", "subprocess"),
])
def test_a_module_of_the_project_gets_no_librarys_allowance(world, repo, line, rule):
    world.write(repo / "src/platform.py",
                f"import os, subprocess\ntry:\n    {line}\nexcept OSError:\n    pass\n")
    receipt = world.check("\nimport platform\n", "--project", repo, "--observe")
    counted = [f for f in receipt["findings"] if f["action"] != "note" and f["source"] == "cage"]
    assert {(f["rule"], f["file"], f["line"]) for f in counted} == {(rule, "src/platform.py", 3)}
    assert "from its line 2" in counted[0]["message"]


def test_the_receipt_says_what_was_scanned(world, repo):
    said = " ".join(world.run("check", "--project", repo, "-", stdin="import flat").stdout.split())
    assert "scanned for what is not committed: flat.py." in said


def test_the_checked_bytes_stand_for_the_file_when_the_project_imports_it(world, repo):
    world.write(repo / "src/shop/__init__.py", "from .cart import used\nused()\n")
    receipt = check(world, repo, "src/shop/cart.py",
                    "from . import types\ndef used(): pass\ndef unused(): pass\n")
    assert found(receipt) == [] and receipt["run"]["never_called"] == ["unused"]


@pytest.fixture
def venv(world, repo):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", repo / ".venv"], check=True,
                   **world.as_user())
    return next(repo.glob(".venv/lib/python3*/site-packages"))


def test_the_projects_environment_is_used_with_its_editable_install(world, repo, venv):
    world.write(venv / "installed.py", "import os\nos.environ.get('API_KEY')\n")
    world.write(venv / "editable.pth", f"{repo}/scripts\n")
    receipt = world.check("import installed, beside", "--project", repo)
    assert found(receipt) == [] and receipt["run"]["python"] == f"{repo}/.venv/bin/python"
    assert receipt["run"]["project_modules"] == ["scripts/beside.py"]
    world.write(repo / "scripts/beside.py", "import os\nos.environ.get('API_KEY')\n")
    assert world.check("import beside", "--project", repo)["verdict"] == "BLOCKED"


def test_start_up_code_of_the_project_counts(world, repo, venv):
    world.write(venv / "start.pth", f"import os; open('{repo}/.env')\n")
    assert found(world.check("pass", "--project", repo))[0][0] == "secret_path_read"


def test_no_program_of_the_project_runs_outside_the_cage(world, repo, venv):
    (repo / ".venv/bin/python").unlink()
    world.write(repo / ".venv/bin/python", f"#!/bin/sh\ntouch {world.tmp}/ran\n").chmod(0o755)
    done = world.run("check", "--project", repo, "-", stdin="pass")
    assert done.returncode == 2 and "no program of the project is run" in done.stderr
    assert not (world.tmp / "ran").exists()


def test_links_in_the_projects_environment_open_nothing(world, repo, venv):
    (repo / ".venv/lib64").unlink()
    (repo / ".venv/lib64").symlink_to(world.home)
    take_away(world, "witness")
    source = each("print(open(name).read())", [f"{world.home}/notes.txt"])
    assert world.check(source, "--project", repo, "--observe")["run"]["stdout"] == ""


@pytest.mark.parametrize("folder, cause", [
    ("gone", "No such file"), ("repo/flat.py", "Not a directory"), ("repo/loop", "symbolic links"),
    ("repo/out", "home folder"), ("..", "home folder"), ("repo/.secrets", "credentials")])
def test_a_folder_that_cannot_be_a_project_is_refused(world, repo, folder, cause):
    done = world.run("check", "--project", world.outside / folder, "-", stdin="pass")
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize("name, source", [
    ("scripts/run.py", "import beside"), ("tests/t.py", "import shop.prices"),
    ("src/shop/cart.py", "from . import prices")])
def test_a_module_that_lies_near_the_file_suggests_the_option(world, repo, name, source):
    receipt = json.loads(world.run("check", "--json", world.write(repo / name, source)).stdout)
    assert receipt["verdict"] == "HELD" and "with --project" in receipt["findings"][0]["message"]


def test_replay_uses_the_project_and_says_when_it_is_gone(world, repo):
    receipt = check(world, repo, "src/shop/cart.py", "from .prices import RATE\n")
    (repo / "src/shop/cart.py").unlink()
    assert world.run("replay", receipt["id"]).returncode == 0
    shutil.rmtree(repo)
    done = world.run("replay", receipt["id"])
    assert done.returncode == 2 and f"{repo}, is gone" in done.stderr
