import json
import os
import random
import signal

import pytest

from mcp_client import HANDSHAKES, META, NEWEST, Client, message, meta, text
from processes import alive, await_end, children, descendants, eventually, program

TOOLS = ["check_python", "get_receipt", "read_file", "list_dir", "write_file", "try_code"]
SLEEPER = "import time\ntime.sleep(100)\n"


def code(answer):
    return answer["error"]["code"]


def snippets_under(pid):
    """Those that have been given their code, which a cage that waits has not."""
    return [each for each in descendants(pid)
            if "python" in program(each) and os.path.exists(f"/proc/{each}/cwd/snippet.py")]


@pytest.fixture
def patient(world):
    world.write(world.policy, "[limits]\ntime = 100s\n")


@pytest.mark.parametrize("revision", [*HANDSHAKES, NEWEST])
def test_each_revision_lists_and_calls_tools(world, revision):
    with Client(world, revision=revision) as client:
        assert revision == NEWEST or client.hello["protocolVersion"] == revision
        listed = client.ask("tools/list")["result"]
        assert [tool["name"] for tool in listed["tools"]] == TOOLS
        result = client.call("check_python", code="print(6 * 7)")
        assert result["structuredContent"]["run"]["stdout"] == "42\n"
        assert ("resultType" in result) == ("ttlMs" in listed) == (revision == NEWEST)
        assert code(client.ask("tools/call", {"name": "approve"})) == -32602
        assert code(client.ask("resources/list")) == -32601

        wrong = client.ask("tools/call", {"name": "check_python", "arguments": {"code": 1}})
        if revision >= "2025-11-25":
            assert wrong["result"]["isError"] and "'code'" in text(wrong["result"])
        else:
            assert code(wrong) == -32602
        client.send(b"{\n")
        assert client.receive().get("id", "absent") == (
            "absent" if revision >= "2025-11-25" else None)


def test_the_newest_revision_needs_no_handshake_and_each_request_names_it(world):
    with Client(world, revision=None) as client:
        found = client.ask("server/discover", meta(NEWEST))["result"]
        assert sorted(found["supportedVersions"]) == [*HANDSHAKES, NEWEST]
        assert (found["resultType"], found["cacheScope"]) == ("complete", "public")
        assert found["capabilities"] == {"tools": {}}
        assert found["_meta"][META + "serverInfo"]["name"] == "cagecheck"
        for params in None, {"_meta": {META + "protocolVersion": NEWEST}}, meta(7):
            assert code(client.ask("tools/list", params)) == -32602
        unknown = client.ask("tools/list", meta("1999-01-01"))["error"]
        assert (unknown["code"], unknown["data"]) == (
            -32022, {"supported": found["supportedVersions"], "requested": "1999-01-01"})
        assert code(client.ask("ping", meta(NEWEST))) == -32601
        for asked in "1999-01-01", NEWEST:
            hello = client.ask("initialize", {"protocolVersion": asked})["result"]
            assert hello["protocolVersion"] == HANDSHAKES[-1]


def test_a_batch_gets_one_array_in_the_revision_that_has_batches(world, client):
    client.send([message("ping", id=1)])
    assert code(client.receive()) == -32600
    with Client(world, revision="2025-03-26") as old:
        old.send([message("tools/call", {"name": "check_python", "arguments": {"code": "1"}}, id=1),
                  message("notifications/progress"), message("ping", id="two"), 7,
                  message("initialize", {"protocolVersion": "2025-03-26"}, id=4)])
        answers = old.receive()
        assert [(each["id"], "result" in each) for each in answers] == [
            (1, True), ("two", True), (None, False), (4, False)]
        old.send([message("notifications/progress")])
        for batch in [], [message("ping", id=1)] * 65:
            old.send(batch)
            assert code(old.receive()) == -32600


def test_a_bad_line_gets_one_answer_and_the_server_goes_on(client):
    for line, expected in [
        (b"not json", -32700), (b'{"a": "\xff"}', -32700), (b"[" * 100000, -32700),
        (b"{} {}", -32700), (b"\0", -32700), (b"7", -32600), (b'{"id": 1}', -32600),
        (b'{"jsonrpc": "1.0", "id": 1, "method": "ping"}', -32600),
        (b'{"jsonrpc": "2.0", "id": null, "method": "ping"}', -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "ping\\u0000"}', -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": []}', -32602),
        (b'"' + b"x" * (20 << 20) + b'"', -32600), (b"[" + b"{}," * 2000000 + b"0]", -32600),
    ]:
        client.send(line + b"\n")
        assert code(client.receive()) == expected, line[:60]
        assert client.ask("ping")["result"] == {}


def test_blank_lines_answers_and_notifications_get_silence(world, client):
    client.send(b"\n \r\n")
    client.send({"jsonrpc": "2.0", "id": 9, "result": {}})
    client.send(message("tools/call", {"name": "write_file",
                                       "arguments": {"path": "a", "content": ""}}))
    client.cancel(12345)
    for byte in b'\xef\xbb\xbf{"jsonrpc": "2.0", "id": "\xc3\xa9", "method": "ping"}\r\n':
        client.send(bytes([byte]))
    assert client.receive()["id"] == "é"
    assert not (world.work / "a").exists()


def test_damaged_requests_never_stop_the_server(world):
    chance = random.Random(8)
    whole = json.dumps(message("tools/call", {"name": "read_file", **meta(NEWEST), "arguments": {
        "path": "a/../b", "offset": 12}}, id=1)).encode()
    lines = []
    for _ in range(600):
        at = chance.randrange(len(whole))
        lines.append(whole[:at] + chance.choice([b"", b"0", b"-", b'"', b"\\u0000", b"\xff", b"[]"])
                     + whole[at + chance.randrange(4):])
    done = world.run("mcp", stdin=b"\n".join([*lines, json.dumps(message("ping", id=2)).encode()]))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr, answers[-1]["id"]) == (0, "", 2) and len(answers) > 550


def test_a_script_that_is_piped_in_is_answered_whole_and_in_order(world):
    calls = [("check_python", {"code": "import time\ntime.sleep(0.3)"}), ("list_dir", {}),
             ("check_python", {"code": "print(1)"}), ("read_file", {"path": "none"})]
    script = world.write(world.outside / "script", "\n".join(
        json.dumps(message("tools/call", {"name": name, "arguments": given, **meta(NEWEST)}, id=at))
        for at, (name, given) in enumerate(calls)))
    done = world.run("mcp", through=["sh", "-c", 'exec "$@" <"$0"', script])
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["id"], each["result"]["isError"]) for each in answers] == [
        (0, False), (1, False), (2, False), (3, True)]


def test_a_running_check_holds_nothing_up_and_dies_when_cancelled(patient, world, client):
    check = client.start("check_python", code=SLEEPER)
    [snippet] = eventually(lambda: snippets_under(client.process.pid))
    assert client.ask("ping")["result"] == {}
    assert client.succeeds("list_dir") == "[empty]"
    client.cancel(check)
    await_end(snippet)
    assert client.succeeds("check_python", code="print(1)").startswith("PASSED")
    states = world.query("SELECT state FROM chain WHERE state != 'policy changed'")
    assert states == [("listed",), ("PASSED",)]


def test_few_checks_run_at_once_and_those_that_wait_can_be_cancelled(patient, client):
    checks = [client.start("check_python", code=SLEEPER) for _ in range(12)]
    client.ask("ping")
    running = children(client.process.pid)
    assert 1 <= len(running) <= 4
    for check in reversed(checks):
        client.cancel(check)
    client.ask("ping")
    assert not any(map(alive, running))
    eventually(lambda: len(children(client.process.pid)) == 1)  # which waits for the next check


def test_more_requests_than_can_be_open_lose_nothing(patient, world, client):
    check = client.start("check_python", code=SLEEPER)
    client.send(b"".join(json.dumps(client.request("ping")).encode() + b"\n" for _ in range(600)))
    assert [client.receive()["id"] for _ in range(600)] == list(range(check + 1, check + 601))
    client.cancel(check)


def test_a_check_whose_process_dies_has_no_verdict(patient, client):
    client.start("check_python", code=SLEEPER)
    eventually(lambda: snippets_under(client.process.pid))
    os.kill(children(client.process.pid)[0], signal.SIGKILL)
    result = client.receive()["result"]
    assert result["isError"] and "no verdict" in text(result) and "structuredContent" not in result


def test_the_cage_dies_with_the_server(world, patient, client):
    client.start("check_python", code=SLEEPER)
    [snippet] = eventually(lambda: snippets_under(client.process.pid))
    client.process.kill()
    client.process.wait()
    await_end(snippet)
    eventually(lambda: not list(world.tmp.glob("cagecheck-*/*")))


@pytest.mark.parametrize("flag", ["--root", "--policy", "--python"])
def test_a_bad_option_stops_it_before_any_protocol(world, flag):
    done = world.run("mcp", flag, "nowhere")
    assert (done.returncode, done.stdout) == (2, "") and "nowhere" in done.stderr
