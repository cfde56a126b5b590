import json

import pytest

from hook_agent import BAD, EVENTS, FINE, HELD, Agent, passes, receipt_id, refused

pytestmark = pytest.mark.usefixtures("strict_policy")


@pytest.mark.parametrize("name", EVENTS)
def test_a_block_is_refused_with_a_receipt_and_the_rest_passes_in_silence(world, name):
    agent, silence = Agent(world, name), "{}\n" if name == "cursor" else ""
    passes(agent.write("a.py", FINE), silence)
    passes(agent.write("notes.md", BAD), silence)
    passes(agent.write("__init__.py", ""), silence)
    passes(agent.shell("ls -l"), silence)
    passes(agent.call("Read", file_path="a.py"), silence)
    assert not world.db.exists()

    said = refused(agent.write("a.py", BAD), "BLOCKED", "a.py", "subprocess (block), line 2, id",
                   "Instead:", "cannot be approved")
    assert "[expect]" not in said
    receipt = json.loads(world.run("show", "--json", receipt_id(said)).stdout)
    assert (receipt["verdict"], receipt["origin"], receipt["run"]) == ("BLOCKED", "hook", None)


def test_a_hold_asks_the_user_where_the_agent_can(world):
    answer = json.loads(Agent(world).write("a.py", HELD).stdout)["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["permissionDecision"]) == ("PreToolUse", "ask")
    assert "network_import" in answer["permissionDecisionReason"]
    done = world.run("hook", "cursor", stdin=json.dumps(
        {"hook_event_name": "beforeShellExecution", "command": "python -c 'import socket'"}))
    assert json.loads(done.stdout)["permission"] == "ask"
    assert len(world.run("log", "--queue", "--json").stdout.splitlines()) == 2


def test_cursor_is_answered_as_cursor_through_claude_codes_hook(world):
    agent = Agent(world, cursor_version="1.5.3")
    passes(agent.shell("ls"), "{}\n")
    refused(agent.write("a.py", HELD), "HELD")


def test_a_decision_is_bound_to_the_bytes(world):
    codex, claude = Agent(world, "codex"), Agent(world)
    held = receipt_id(refused(codex.write("a.py", HELD), "HELD", "Queue"))
    world.run("approve", held, "--yes", "--note", "fine")
    passes(codex.write("a.py", HELD))
    passes(claude.write("b.py", HELD))
    refused(codex.write("a.py", HELD + "pass\n"), "HELD")
    world.run("reject", held, "--yes", "--note", "no sockets")
    refused(claude.write("a.py", HELD), "REJECTED", "no sockets")


def test_a_block_beside_a_hold_is_not_put_to_the_user(world):
    refused(Agent(world).shell("python -c 'import socket'; python -c 'import os; os.fork()'"),
            "HELD", "BLOCKED")


def test_the_policy_is_chosen_and_may_forbid_asking(world):
    world.write(world.policy.with_name("work.ini"), "profile = project\n")
    refused(Agent(world, "codex", ["--policy", "work"]).shell("rm /srv/a"), "HELD")
    world.write(world.policy, "profile = strict\n[review]\napprove_held = never\n")
    refused(Agent(world).write("a.py", HELD), "nobody approve")


@pytest.mark.parametrize("text, cause", [
    ("", "not JSON"), ('{"tool_name": "Bash"', "not JSON"), (b"\xff", "not JSON"),
    ("[]", "tool_name"), ('{"tool_name": "Bash", "tool_name": "Read"}', "duplicate"),
    ('{"tool_name": "Bash", "tool_input": {"command": 7}}', "`command`"),
    ('{"tool_name": "Bash", "tool_input": {"command": "ls\\u0000"}}', "NUL"),
    ('{"tool_name": "Write", "tool_input": {"file_path": "a.py"}}', "`content`"),
    ('{"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "\\u0000"}}', "a.py"),
    ('{"tool_name": "apply_patch", "tool_input": {"command": "--- a.py"}}', "names no file"),
])
def test_input_that_cannot_be_read_is_refused(world, text, cause):
    refused(world.run("hook", "claude", stdin=text), "could not be checked", cause)


def test_input_past_the_limit_is_refused(world):
    refused(Agent(world).write("big.txt", "x" * 33 * 2**20), "limit of 32 MB")


def test_a_broken_policy_or_database_refuses(world):
    world.write(world.db, "not a database, and long enough to tell" * 9)
    refused(Agent(world).write("a.py", HELD), "audit.db")
    world.write(world.policy, "profil = strict\n")
    refused(Agent(world).shell("ls"), "policy.ini")


def test_a_refusal_holds_no_escape_and_no_secret(world, token):
    for command in (f"python -c 'import os; os.system(\"\x1b[2J {token}\")'",
                    f"python '\x1b[2J {token}.py'"):
        said = refused(Agent(world, "codex").shell(command), "\\x1b[2J")
        assert "\x1b" not in said and token not in said
