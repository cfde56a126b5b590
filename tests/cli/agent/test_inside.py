"""`cagecheck` as a caged agent uses it, and the record of that."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from hook_agent import BAD, FINE, HELD
from processes import eventually
from servers import Server
from tui.console import Console
from world import PYTHON, found

DRIVER = """
import json, subprocess, sys
for line in sys.stdin:
    command, text = json.loads(line)
    done = subprocess.run(command, shell=True, input=text, capture_output=True, text=True)
    print(json.dumps([done.returncode, done.stdout, done.stderr]), flush=True)
"""

# Speaks to the supervisor without the program's own client. Tags are those of message.h.
ASKER = """
import socket, struct
VERB, ERROR, NAME, SOURCE, PROJECT, PLACE, FILE_NAME = 1, 2, 3, 4, 5, 6, 9
def part(tag, text): return struct.pack("II", tag, len(text)) + text.encode()
def ask(data):
    with socket.create_connection(("198.18.0.2", 7000)) as connection:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        tag, size = struct.unpack("II", connection.recv(8, socket.MSG_WAITALL))
        print(tag == ERROR and connection.recv(size, socket.MSG_WAITALL).decode())
CHECK, END = part(VERB, "check") + part(SOURCE, "pass"), part(0, "")
"""


class Inside:
    """A running agent that carries out one shell command after another."""

    def __init__(self, agent, branch="work"):
        self.process = agent.start(PYTHON, "-BSc", DRIVER, branch=branch)
        self.clone = Path(self.run("pwd").strip())

    def run(self, command, stdin="", status=0):
        """Its output, or with status 2 what it said on standard error."""
        print(json.dumps([command, stdin]), file=self.process.stdin, flush=True)
        code, out, err = json.loads(self.process.stdout.readline())
        assert code == status, (command, out, err)
        return err if status == 2 else out

    def write(self, path, text):
        self.run(f"mkdir -p $(dirname {path}) && cat > {path}", text)

    def check(self, words, source="", status=0):
        return json.loads(self.run(f"cagecheck check --json {words}", source, status))

    def mcp(self, *calls, before=""):
        requests = [{"method": "initialize", "params": {
            "protocolVersion": "2025-06-18", "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"}}}]
        requests += [{"method": "tools/call", "params": {"name": name, "arguments": arguments}}
                     for name, arguments in calls]
        lines = "".join(json.dumps({"jsonrpc": "2.0", "id": at, **request}) + "\n"
                        for at, request in enumerate(requests))
        answers = map(json.loads, self.run(f"{before} cagecheck mcp", lines).splitlines())
        return [answer["result"] for answer in sorted(answers, key=lambda one: one["id"])][1:]

    def end(self):
        return self.process.communicate()[1]


@pytest.fixture
def inside(agent):
    return Inside(agent)


def text_of(result):
    return result["content"][0]["text"]


def test_a_check_gives_the_receipt_that_was_recorded(world, inside):
    inside.write("data/a.txt", "file ")
    inside.write("in.txt", "piped ")
    inside.write("a.py", "import sys\nprint(open('data/a.txt').read() + input() + sys.argv[1])\n"
                         "open('made.txt', 'w').write('made')\n#" + "x y " * 50000)
    receipt = inside.check("--file data/a.txt --stdin in.txt --keep out a.py -- word")
    assert receipt["run"]["stdout"] == "file piped word\n"
    assert receipt["origin"] == f"agent work in {world.work}"
    assert receipt.pop("kept")["files"] == ["made.txt"]
    assert (inside.clone / "out/made.txt").read_text() == "made"
    assert receipt == json.loads(world.run("show", "--json", receipt["id"]).stdout)
    words = ["show", "--source", receipt["id"]]
    assert inside.run(f"cagecheck {shlex.join(words)}") == world.run(*words).stdout

    inside.write("many/bad.py", BAD)
    inside.write("many/fine.py", FINE)
    assert "2 files: 1 BLOCKED, 1 PASSED" in inside.run("cagecheck check -j 2 many", status=1)
    sarif = json.loads(inside.run("cagecheck check --sarif many", status=1))
    [result] = sarif["runs"][0]["results"]
    assert result["ruleId"] == "subprocess"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "many/bad.py"


def test_the_policy_is_the_one_that_the_agent_was_started_with(agent):
    agent.policy("profile = project\n[cage]\nnamespaces = off\n[egress]\nallow = @pip\n"
                 "allow = api.localhost\ntoken = SERVICE_TOKEN api.localhost\n")
    inside = Inside(agent)
    agent.policy("not a policy")
    inside.write("~/.config/cagecheck/policy.ini", "profile = strict\n")
    assert "HELD" in inside.run("cagecheck scan -", BAD, status=3)
    receipt = inside.check("-", BAD, status=3)
    assert (receipt["verdict"], receipt["layers"]) == ("HELD", ["landlock", "seccomp"])
    [result] = inside.mcp(("check_python", {"code": BAD}))
    assert result["structuredContent"]["verdict"] == "HELD"
    assert json.loads(inside.run("cagecheck rules --json subprocess"))["action"] == "hold"


def test_what_does_not_work_inside_says_so_and_is_recorded(agent, inside):
    refused = {
        "check --policy ./a.ini -": "--policy", "scan --policy a -": "--policy",
        "check --python ./python -": "--python", "mcp --python ./python": "--python",
        "log": "cagecheck log", "export": "cagecheck export", "run true": "cagecheck run true",
        "release 1a2b -o x": "cagecheck release 1a2b", "policy init": "cagecheck policy init",
        "agent remove work": "cagecheck agent remove work", "": "cagecheck tui",
        "try -c true": "cagecheck try", "diff 1a2b": "cagecheck diff 1a2b"}
    for command in refused:
        assert "does not work in an agent's cage" in inside.run(f"cagecheck {command}", status=2)
    assert [target for _, _, target in agent.refusals()] == list(refused.values())


def test_nothing_is_rehearsed_applied_or_undone_for_it(agent, inside):
    [result] = inside.mcp(("try_code", {"code": "touch a", "language": "shell"}))
    assert result["isError"] and "for a caged agent" in result["content"][0]["text"]
    for command in "apply", "undo":
        assert "only a person" in inside.run(f"cagecheck {command} 1a2b", status=2)
    assert [target for _, _, target in agent.refusals()] == ["try_code", "1a2b", "1a2b"]


@pytest.mark.parametrize("folder", ["home/src/cagecheck/build", "work/build", "home/.local/bin"])
def test_the_program_is_found_wherever_it_lies(world, agent, folder):
    place = world.folder(world.root / folder)
    shutil.copy(world.root / "cagecheck-net", place)
    world.binary = shutil.copy(world.binary, place)
    private = world.write(place / "notes.txt", "for the user alone")
    done = agent.shell(f"sh -lc 'cagecheck check --preset total'; ! cat {private}")
    assert done.returncode == 0 and done.stdout.startswith("PASSED"), done.stderr


def test_a_named_file_is_opened_by_the_agent_itself(world, inside):
    private = world.write(world.outside / "private.py", "print('for the user alone')")
    inside.run(f"ln -s {private} link.py; ln -s {world.outside} away")
    for words in [private, "link.py", "--file link.py -", f"--stdin {private} -",
                  "--project away -"]:
        assert "Permission denied" in inside.run(f"cagecheck check {words}", FINE, status=2)
    assert "Permission denied" in inside.run("cagecheck check --keep away/kept -",
                                             "open('made', 'w').write('x')", status=2)
    assert list(world.outside.iterdir()) == [private]
    assert "user alone" not in world.run("export").stdout


def test_the_clone_is_a_project_and_nothing_else_is(world, agent, inside):
    inside.write("lib/m.py", "VALUE = 42\n")
    inside.write("test_m.py", "from lib.m import VALUE\ndef test(): assert VALUE == 42\n")
    assert inside.check("--project . --pytest test_m.py")["run"]["tests"]["passed"] == 1
    assert "only the top of the clone" in inside.run("cagecheck check --project lib -", FINE, 2)
    assert ("outside_read", "check", str(inside.clone / "lib")) in agent.refusals()

    mark = world.outside / "ran"
    inside.write(".venv/pyvenv.cfg", "home = /usr/bin\n")
    inside.write(".venv/bin/python", f"#!/bin/sh\ntouch {mark}\n")
    inside.run("chmod +x .venv/bin/python")
    assert "is not Python itself" in inside.run("cagecheck check --project . -", FINE, 2)
    inside.check("-", FINE)
    assert not mark.exists()


@pytest.mark.parametrize("folder", ["outside", "temporary"])
def test_an_environment_opens_nothing_that_the_agent_cannot_read(world, agent, inside, folder):
    other = Path(Inside(agent, "other").run("echo $TMPDIR").strip()) \
        if folder == "temporary" else world.outside
    private = world.write(other / "private.txt", "for the user alone")
    inside.run(f"mkdir -p .venv/bin $TMPDIR/bin; ln -s {PYTHON} .venv/bin/python;"
               f"ln -s {PYTHON} $TMPDIR/bin/python3; ln -s {other} $TMPDIR/lib;"
               "ln -s /usr/lib $TMPDIR/lib64")
    inside.run("echo home = $TMPDIR/bin > .venv/pyvenv.cfg")
    inside.run("sed -i '1i home = /usr/bin' .venv/pyvenv.cfg")
    out = inside.run(f"cagecheck check --json --project . - -- {private}; true",
                     "import sys\nprint('started')\nprint(open(sys.argv[1]).read())\n")
    assert json.loads(out)["run"]["stdout"] == "started\n"


def test_an_agents_script_is_not_run_outside_as_an_interpreter(world, inside):
    mark = world.outside / "ran"
    inside.run(f"printf '#!/bin/sh\\ntouch {mark}\\n' > python; chmod +x python")
    script = inside.run("pwd").strip() + "/python"
    done = world.run("check", "--python", script, "--preset", "total")
    assert done.returncode == 2 and "of an agent" in done.stderr and not mark.exists()


def test_only_a_person_outside_approves_what_is_held(world, agent, inside):
    receipt = inside.check("-", HELD, status=3)["id"]
    words = f"{receipt} --note fine --yes"
    for before in ["", "env -u CAGECHECK_AGENT"]:
        assert "only a person" in inside.run(f"{before} cagecheck approve {words}", status=2)
    assert "only a person" in inside.run(f"cagecheck forget {receipt} --yes", status=2)
    assert agent.refusals() == [("policy_tamper", act, receipt)
                                for act in ("approve", "approve", "forget")]
    inside.run(f"env -u CAGECHECK_AGENT HOME={world.home} cagecheck approve {words}", status=2)
    assert json.loads(inside.run(f"cagecheck show --json {receipt}"))["decision"] is None

    assert receipt[:8] in world.run("log", "--queue").stdout
    assert world.run("approve", *words.split()).returncode == 0
    decision = json.loads(inside.run(f"cagecheck show --json {receipt[:8]}"))["decision"]
    assert (decision["state"], decision["note"]) == ("approved", "fine")
    [result] = inside.mcp(("check_python", {"code": HELD}))
    assert not result["isError"] and text_of(result).startswith("APPROVED")


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_an_agent_learns_no_note_on_anothers_check_of_its_bytes(world, inside, verb):
    assert world.run(verb, world.check(HELD)["id"], "--note", "for me", "--yes").returncode == 0
    receipt = inside.check("-", HELD, status=3)
    assert receipt["earlier_decision"]["state"].startswith(verb)
    told = [receipt, inside.run(f"cagecheck show {receipt['id']}"),
            inside.mcp(("check_python", {"code": HELD}),
                       ("write_file", {"path": "a.py", "content": HELD}))]
    assert "for me" not in str(told) and "for me" in world.run("show", receipt["id"]).stdout


def test_an_agent_gets_no_receipt_but_its_own(world, agent, inside):
    other = Inside(agent, "other-branch")
    # A value that a snippet calls a password is masked all over its receipt, but not in the origin.
    hiding = other.check("-", "pass" + 'word = "other-branch"; api_' + 'key = "other-branch"\n')
    assert hiding["origin"] == f"agent other-branch in {world.work}"
    for receipt in [world.check(FINE)["id"], hiding["id"], hiding["id"][:1]]:
        assert "no such receipt" in inside.run(f"cagecheck show {receipt}", status=2)
        [result] = inside.mcp(("get_receipt", {"id": receipt}))
        assert "No such receipt" in text_of(result)
        assert agent.refusals()[-2:] == [(None, "show", receipt)] * 2


def test_mcp_works_under_the_clone(world, agent, inside):
    private = world.write(world.outside / "private.txt", "for the user alone")
    inside.run(f"mkdir sub; ln -s {private} sub/link; ln -s {world.outside} away")
    wrote, read, blocked, escaped, checked = inside.mcp(
        ("write_file", {"path": "a.txt", "content": "A\n" * 200000}),
        ("read_file", {"path": "a.txt"}), ("write_file", {"path": "a.py", "content": BAD}),
        ("read_file", {"path": "link"}), ("check_python", {"code": FINE}),
        before="cd sub; env -i HOME=$HOME PATH=$PATH")
    assert not wrote["isError"] and text_of(read).startswith("1: A")
    assert (inside.clone / "sub/a.txt").exists() and not (inside.clone / "sub/a.py").exists()
    assert text_of(blocked).startswith("BLOCKED")
    assert text_of(escaped).startswith("path escapes sandbox")
    assert checked["structuredContent"]["run"]["stdout"] == "42\n"
    for root in ["away", "~", "/usr", ".."]:
        assert "the root is the clone" in inside.run(f"cagecheck mcp --root {root}", status=2)


def test_the_hook_works_inside(world, inside):
    def hook(content, status):
        return inside.run("cagecheck hook codex", json.dumps({
            "hook_event_name": "PreToolUse", "cwd": str(inside.clone), "tool_name": "Write",
            "tool_input": {"file_path": str(inside.clone / "a.py"), "content": content}}), status)
    bad, held = "import os\nos.system('cat /etc/shadow')\n", "exec(input())\n"
    assert "secret_path_read (block)" in hook(bad, 2)
    inside.write("a.py", bad)
    hook(bad + f"open('{inside.clone}/out.txt', 'w'); os.system('id')\n", 0)
    receipt = hook(bad + held, 2).split("Receipt: ")[1].split()[0]
    assert found(json.loads(world.run("show", "--json", receipt).stdout)) == [
        ("dynamic_code", 3, None)]
    assert world.run("approve", receipt, "--note", "fine", "--yes").returncode == 0
    hook(bad + held, 0)
    hook("eval(input())\n", 2)
    assert world.run("log", "--queue", "--json").stdout
    hook("print(1)\n", 0)
    assert not world.run("log", "--queue", "--json").stdout


def test_a_bad_question_gets_a_refusal(world, inside):
    questions = {
        "b'abc'": "cannot read the question", "END": "does not know",
        "struct.pack('II', SOURCE, 2**32 - 1)": "too long", "part(NAME, '') * 65537": "too long",
        "part(VERB, 'check') + END": "lacks its code",
        "CHECK + part(NAME, 'a' * 5000) + END": "longer than a path",
        "CHECK + part(FILE_NAME, '../a') + END": "names no file under",
        f"CHECK + part(PROJECT, '{world.work}') + END": "only the top",
        f"CHECK + part(PROJECT, '{inside.clone}') + part(PLACE, '../../a.py') + END": "a place",
        f"CHECK + part(PROJECT, '{inside.clone}') + END": "a place",
        "part(VERB, 'mcp') + part(NAME, '../home') + END": "the root is the clone",
        "CHECK + END": "False"}
    script = ASKER + "".join(f"ask({question})\n" for question in questions)
    for said, wanted in zip(inside.run(f"{PYTHON} -S -", script).splitlines(), questions.values(),
                            strict=True):
        assert wanted in said


def test_the_variable_alone_makes_no_cage(world):
    world.env["CAGECHECK_AGENT"] = "work"
    assert world.check(FINE)["origin"] == "cli"


def test_every_kind_of_refusal_is_counted_and_can_be_read(world, agent):
    private = world.write(world.outside / "private.txt", "for the user alone")
    assert agent.shell(f"! cat {private}", branch="fix-login").returncode == 0
    inside = Inside(agent, "fix-login")
    with Server() as unlisted:
        inside.run(f"cat {private}; curl -s --noproxy '' {unlisted.url}/a; git push origin HEAD:x;"
                   "cagecheck reject 1a2b --yes; true")
    inside.mcp(("read_file", {"path": "../a"}))
    inside.check("-", HELD, status=3)
    assert "5 refusals; see `cagecheck agent log fix-login`" in inside.end()

    rows = map(json.loads, world.run("agent", "log", "fix-login", "--json").stdout.splitlines())
    refused = [row for row in rows if row["refused"]][1:]
    assert [row["act"] for row in refused] == ["read", "request", "push", "reject", "file"]
    text = " ".join(world.run("agent", "log", "fix-login").stdout.split())
    console = Console(world)
    try:
        console.start().press("F3", "on fix-login", "in fix-login of ")
        console.press("F4", "exit 0")
        console.keys("Down")
        for row in reversed(refused):
            assert row["target"] in text and row["reason"] in text
            console.press("Down", f"Target     {row['target']}", f"Detail     {row['reason'][:30]}",
                          "Branch     fix-login", row["rule"] or "")
    finally:
        console.close()


FLOOD = """
import socket
with socket.create_connection(("198.18.0.2", 3128)) as proxy, proxy.makefile("rb") as answers:
    for _ in range(200):
        proxy.sendall(b"HEAD http://far.invalid/ HTTP/1.1\\r\\nHost: far.invalid\\r\\n\\r\\n" * 100)
        for _ in range(100):
            while answers.readline().strip(): pass
"""


def test_past_the_most_refusals_only_pushes_are_recorded_and_all_are_counted(world, inside):
    inside.run(f"{PYTHON} -S", FLOOD)
    refused = "SELECT state, count(*) FROM chain WHERE state GLOB '*refused' GROUP BY 1"
    eventually(lambda: world.query(refused) == [("request refused", 20000)])
    assert "only a person" in inside.run("cagecheck reject 1a2b --yes", status=2)
    inside.mcp(("read_file", {"path": "../a"}))
    inside.run("git push origin HEAD:x", status=1)
    assert "20003 refusals" in inside.end()
    assert world.query(refused) == [("push refused", 1), ("request refused", 20000)]
    assert world.query("SELECT name FROM chain WHERE state = 'overflow'") == [("3 more refusals",)]


def test_the_record_of_an_agent(world, agent, inside):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"
    receipt = inside.check("-", BAD, status=1)["id"]
    inside.run(f"cagecheck approve {token}\x1b{'a' * 2000}", status=2)
    inside.end()
    assert agent.run("true", branch="other").returncode == 0

    def log(*words):
        return [json.loads(line) for line in world.run(*words, "--json").stdout.splitlines()]
    rows = log("agent", "log", "work")
    assert [row["act"] for row in rows] == ["start", "check", "approve", "end"]
    assert {(row["branch"], row["repo"]) for row in rows} == {("work", str(world.work))}
    assert (rows[1]["receipt"], rows[1]["verdict"]) == (receipt, "BLOCKED")
    assert rows[2]["refused"] and len(rows[2]["target"]) < 1100
    assert len(log("agent", "log")) == 6 and not log("agent", "log", "--repo", agent.upstream)
    text = world.run("agent", "log", "work").stdout
    assert "approve refused" in text and "policy_tamper: only a person" in text
    assert "\x1b" not in text and token not in text + world.run("export").stdout

    assert world.run("forget", receipt, "--yes").returncode == 0
    assert [row["act"] for row in log("log", "--files", "--search", "policy_tamper")] == ["approve"]
    assert world.run("verify").returncode == 0

    console = Console(world)
    try:
        console.start().press("F4", "approve refused", "other")
        console.press("/", " / ")
        console.paste("policy_tamper")
        console.wait("approve refused", "Branch     work", "only a person", without=["other"])
    finally:
        console.close()


def test_a_check_inside_knows_what_is_committed_and_an_inputs_time(inside):
    inside.write("m.py", "import os\ndef clean(): os.system('make clean')\n")
    code = "import m, os\nassert os.path.getmtime('old') == 1000\n"
    inside.run("touch -d @1000 old")
    inside.check("--project . --file old -", code, status=1)
    inside.run("git add m.py && git -c user.name=A -c user.email=a@example.com commit -qm m")
    inside.check("--project . --file old -", code)
