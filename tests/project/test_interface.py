"""What users may rely on in version 1. Adding to the program passes; removing or renaming fails.

Add what is new to interface.ini, and take nothing out before version 2.
"""

import configparser
import json
import re
import shutil
import subprocess
from pathlib import Path

import usage
from caged_agent import Agent
from mcp_client import Client
from world import BUILD, PROJECT

PINNED = configparser.ConfigParser(delimiters="=", interpolation=None)
PINNED.read(Path(__file__).with_name("interface.ini"))


def assert_kept(section, found):
    """`found` gives the names that the program has under each key of the section."""
    assert PINNED[section]
    lost = {key: set(names.split()) - set(found[key]) for key, names in PINNED[section].items()}
    assert {key: names for key, names in lost.items() if names} == {}


def fields(value, above=""):
    """Every field's path, such as findings.rule."""
    if isinstance(value, list):
        return {path for item in value for path in fields(item, above)}
    if isinstance(value, dict):
        return {path for name, item in value.items()
                for path in {above + name} | fields(item, f"{above}{name}.")}
    return set()


def printed(world, *words):
    return [json.loads(line) for line in world.run(*words).stdout.splitlines()]


def test_commands_and_their_options(world):
    """An option that takes a value ends with =."""
    assert_kept("options", {
        " ".join(words): [name + "=" * bool(value)
                          for name, value in usage.options(world, *words).items()]
        for words in usage.every_command(world)})


def test_exit_statuses(world):
    sources = {"passed": "print(1)\n", "held": "import socket\n",
               "blocked": "import os\nos.system('true')\n"}
    repository = Agent(world).repository
    repository.commit({**sources, "seven": "exit 7\n"})
    repository.git("push", "origin", "main")
    passed, held, blocked = (world.check(source)["id"] for source in sources.values())
    statuses = {
        "check passed": 0, "check blocked": 1, "check absent": 2, "check held": 3,
        "check held passed": 3, "check held blocked": 1, "check blocked absent": 2,
        "scan passed": 0, "scan blocked": 1, "scan absent": 2, "scan held": 3,
        "gate passed": 1, f"release {passed} -o out": 1, f"approve -y {passed}": 0,
        "gate ./passed": 0, f"release {passed} -o released": 0, f"approve -y {held}": 1,
        f"approve -y {blocked}": 1, f"reject -y {held}": 0, f"replay {passed}": 0, "verify": 0,
        f"verify --head {'0' * 64}": 1, "show absent": 2, "hook claude": 2, "absent": 2,
        "run sh seven": 7, "agent start work -- sh seven": 7,
    }
    assert {line: world.run(*line.split()).returncode for line in statuses} == statuses


def json_of_each_command(world):
    agent = Agent(world)
    agent.run("true")
    agent.repository.stage({"held.py": "import socket\n", "a.py": "open('made', 'w')\n",
                            "test_a.py": "def test_a():\n    pass\n"})
    [held] = printed(world, "check", "--json", "--file", "README", "--stdin", "README", "held.py")
    world.run("approve", "-y", "--note", "unused", held["id"])
    world.run("release", held["id"], "-o", "released")
    world.run("run", "touch", world.outside / "refused")
    shutil.copy(BUILD / "cagecheck-net", world.root)
    rehearsal = world.rehearse("--net", "localhost:1", "-c", "mv a.py b.py; curl -d a localhost:1")
    return {
        "try": [rehearsal],
        "check": [held, *printed(world, "check", "--json", "--keep", "kept", "a.py"),
                  *printed(world, "check", "--json", "--pytest", "test_a.py"),
                  *printed(world, "check", "--json", "absent")],
        "show": printed(world, "show", "--json", held["id"]),
        "log": printed(world, "log", "--json", "--decisions"),
        "scan": printed(world, "scan", "--json", "held.py", "absent"),
        "gate": printed(world, "gate", "--json", "held.py"),
        "gate --staged": printed(world, "gate", "--json", "--staged"),
        "verify": printed(world, "verify", "--json", "--head", "0" * 64),
        "export": printed(world, "export"),
        **{command: printed(world, *command.split(), "--json")
           for command in ("doctor", "rules", "presets", "agent list", "agent log",
                           "approvals", "report")},
    }


def test_json_fields_are_kept_and_documented(world):
    found = {name: fields(rows) for name, rows in json_of_each_command(world).items()}
    assert_kept("json", found)
    # The limits are named by their keys in the policy.
    names = {path.split(".")[-1] for paths in found.values() for path in paths
             if "limits." not in path}
    page = (PROJECT / "docs/receipts.md").read_text().partition("\n## JSON\n")[2].split("\n## ")[0]
    assert names - set(re.findall(r"[`.](\w+)`", page)) == set()


def test_the_names_of_rules_presets_and_themes(world):
    def offered(*words):
        return re.findall("^(.*)\t", world.run("complete", "--", *words, "").stdout, re.M)
    assert_kept("names", {
        "rules": [rule["rule"] for rule in printed(world, "rules", "--json")],
        "presets": [preset["name"] for preset in printed(world, "presets", "--json")],
        "run presets": offered("run", "--preset"), "verdicts": offered("log", "--verdict"),
        "agents": offered("hook", "install"), "themes": offered("tui", "--theme"),
        # The console's tests hold the default theme to the program's own list.
        "theme roles": re.findall(r"^(\w+) =", (PROJECT / "themes/terminal.ini").read_text(), re.M),
    })


def test_policy_keys(world):
    world.write(world.home / "authority.pem", "")
    text = Path(__file__).with_name("interface_policy.ini").read_text()
    done = world.run("policy", "--policy", world.write("every.ini", text))
    assert (done.returncode, done.stderr) == (0, "")


def test_mcp_tools_and_their_arguments(world):
    with Client(world) as client:
        assert_kept("mcp", {tool["name"]: tool["inputSchema"]["properties"]
                            for tool in client.ask("tools/list")["result"]["tools"]})


def test_all_that_has_a_version_has_the_same(world):
    version = re.fullmatch(r"cagecheck (1\.\d+\.\d+)\n", world.run("--version").stdout)[1]
    [sarif] = json.loads(world.run("scan", "--sarif", "-", stdin="x = 1\n").stdout)["runs"]
    net = subprocess.check_output([BUILD / "cagecheck-net", "--version"], text=True)
    with Client(world) as client:
        assert {client.hello["serverInfo"]["version"], sarif["tool"]["driver"]["semanticVersion"],
                world.check("x = 1\n")["version"], net.split()[1]} == {version}
