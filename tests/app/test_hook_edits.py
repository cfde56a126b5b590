"""An edit whose result cannot be known passes, and is judged before it could run."""

import pytest

from hook_agent import FINE, Agent, passes, receipt_id, refused
from repository import Repository

KEY = "open('/home/dev/.ssh/id_rsa')\n"
SED = "sed -i 1d shop/tax.py"


@pytest.fixture
def repository(world):
    return Repository(world, {"shop/tax.py": FINE, "old.py": KEY, ".gitignore": "build\n"})


@pytest.fixture
def agent(world, repository):
    return Agent(world, "codex")


def test_the_result_stops_what_could_run_it_until_it_is_mended(agent, world):
    passes(agent.shell(SED))
    world.write("shop/tax.py", KEY)
    for command in ("git diff", "cat shop/tax.py | grep -n open", SED):
        passes(agent.shell(command))
    passes(agent.edit("shop/tax.py", "\n", "\npass\n"))
    for command in ("pytest", "make test", "git commit -am x", "mv shop/tax.py a.py; make"):
        refused(agent.shell(command), "secret_path_read", "shop/tax.py changed in an earlier call")
    passes(agent.shell("echo pass > shop/tax.py; pytest"))
    refused(agent.shell("pytest"), "secret_path_read")
    world.write("shop/tax.py", FINE)
    passes(agent.shell("pytest"))


@pytest.mark.parametrize("path", ["shop/tax.py", "shop/deep/new.py", "tool.sh"])
def test_what_a_program_writes_is_found(agent, world, path):
    passes(agent.shell("make"))
    passes(agent.shell("make generate"))
    world.write(path, "cat ~/.netrc\n" if path.endswith(".sh") else KEY)
    passes(agent.write("notes.md", "a"))
    refused(agent.shell("make test"), "secret_path_read", path)
    assert '"ask"' in Agent(world).shell("make test").stdout


def test_what_was_there_or_is_committed_or_ignored_is_not_new(agent, world, repository):
    world.write("mine.py", "import os\nos.environ['API_KEY']\n")
    world.write("also.py", "import os\nos.environ['OTHER_TOKEN']\n")
    passes(agent.shell("make"))
    passes(agent.shell("sed -i 1d mine.py; sed -i 1d *.py; cp old.py copy.py"))
    passes(agent.edit("also.py", "import os", "import os, re"))
    repository.edit({"mine.py": "import os, re\nos.environ['API_KEY']\n", "old.py": FINE + KEY,
                     "also.py": "import os, re\nos.environ['OTHER_TOKEN']\n", "copy.py": KEY,
                     "build/made.py": "open('/home/dev/.netrc')\n"})
    passes(agent.shell("make"))
    assert not world.db.exists()


@pytest.mark.parametrize("after, is_new", [
    ({"mine.py": "key = " + KEY}, False), ({"mine.py": KEY * 2}, True),
    ({"shop/tax.py": KEY}, True)])
def test_an_old_finding_excuses_one_of_its_own_file(agent, world, repository, after, is_new):
    world.write("mine.py", KEY)
    passes(agent.shell("sed -i 1d mine.py shop/tax.py"))
    repository.edit(after)
    assert bool(agent.shell("pytest").returncode) == is_new


def test_what_the_same_call_inserts_and_runs_is_read(agent):
    edit = f'sed -i "1i {KEY.strip()}" shop/tax.py'
    refused(agent.shell(edit + " && pytest"), "secret_path_read")
    refused(agent.shell("sed -i 's|^print|shutil.rmtree(\"/srv\")\\n&|' old.py; make"), "/srv")
    passes(agent.shell(edit))


def test_a_hold_that_was_approved_stops_nothing(agent, world):
    passes(agent.shell(SED))
    world.write("shop/tax.py", "exec(input())\n")
    held = receipt_id(refused(agent.shell("pytest"), "dynamic_code"))
    assert world.run("approve", held, "--yes", "--note", "fine").returncode == 0
    passes(agent.shell("pytest"))
    passes(agent.shell(SED))
    world.write("shop/tax.py", FINE + "exec(input())\n")
    passes(agent.shell("pytest"))


def test_an_edit_that_cannot_be_noted_is_refused(agent, world):
    world.write(world.db.with_name("edits"), "not a folder")
    refused(agent.shell(SED), "cannot be noted")
    passes(agent.shell("pytest"))
