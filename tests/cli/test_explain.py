"""`explain`, against a service on loopback that the test starts."""

import json
import random
import shutil
import socket
import ssl
import subprocess
import threading

import pytest

from model import DONE, KEY, Model, event, refuses, reply, says
from processes import await_end, children, proc
from world import BUILD, PROJECT


@pytest.fixture
def model(world):
    with Model() as made:
        yield made.serve(world)


@pytest.fixture
def blocked(world, snippets):
    return world.check(snippets["BLOCKED"])["id"]


@pytest.fixture
def explain(world, blocked):
    """Whatever the service does, the record stays as it was and no part of the key gets out."""

    def run(*flags, status=0, receipt=blocked):
        before = world.run("show", "--json", receipt).stdout, world.run("log", "--decisions").stdout
        done = world.run("explain", receipt, *flags)
        assert done.returncode == status, done.stdout + done.stderr
        assert before == (world.run("show", "--json", receipt).stdout,
                          world.run("log", "--decisions").stdout)
        stored = b"".join(p.read_bytes() for p in world.home.rglob("*") if p.is_file())
        for part in KEY[:16], KEY[-16:]:
            assert part not in done.stdout + done.stderr and part.encode() not in stored
        done.advice = "\n".join(row[4:] for row in done.stdout.split("\n")
                                if row.startswith("  | "))
        done.said = " ".join(done.stdout.split())
        return done

    return run


def test_with_no_model_the_rules_explain_and_say_how_to_set_one_up(world, explain):
    rule = json.loads(world.run("rules", "--json", "secret_path_read").stdout)
    said = explain().said
    for words in ("secret_path_read at line 2", rule["explanation"], rule["alternative"],
                  "nothing was sent", "VULTR_INFERENCE_API_KEY", "VULTR_INFERENCE_BASE_URL"):
        assert words in said
    assert "Nothing blocked or held" in explain(receipt=world.check("print(1)")["id"]).said


def test_the_findings_and_code_are_sent_only_on_request(world, model, explain, blocked):
    world.check("import socket")
    preview = explain("--dry-run").advice
    assert model.requests == []
    done = explain()
    assert done.advice == "Some advice."
    assert model.address in done.said and "from tiny-instruct. It may be wrong" in done.said
    [chat] = model.chats
    assert chat["stream"] and chat["max_tokens"] and "response_format" not in chat
    assert preview.strip() == "\n\n".join(m["content"] for m in chat["messages"]).strip()
    assert "secret_path_read (block) at line 2" in preview and "   1| print('start')" in preview
    assert model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"


def test_a_newer_model_gets_the_limit_by_its_newer_name(model, explain, blocked):
    model.script.insert(0, refuses(400, {"error": {"message": "No.", "param": "max_tokens"}}))
    assert explain().advice == "Some advice."
    old, new = model.chats
    assert new["max_completion_tokens"] == old["max_tokens"] and "max_tokens" not in new


def test_only_masked_text_is_sent_and_no_input_or_output(world, model, explain, token):
    world.write("data.txt", "private rows")
    source = (f"t = '{token}'\nv = '{KEY}'\nprint(open('data.txt').read())\n"
              "raise ValueError('refused ' + t)\n")
    receipt = world.check(source, "--file", "data.txt")["id"]
    assert world.run("explain", receipt).returncode == 0
    sent = model.requests[-1].body
    assert "ValueError: refused MASKED_" in sent
    assert token not in sent and KEY not in sent and "private rows" not in sent


def test_long_code_is_sent_as_an_excerpt_round_its_findings(world, model, explain):
    receipt = world.check("x = 1\n" * 40000 + "import subprocess\nsubprocess.run(['ls'])\n")["id"]
    assert "parts of the code" in explain(receipt=receipt).said
    assert "40002| subprocess.run" in model.requests[-1].body
    assert len(model.requests[-1].body) < 8000
    assert "too long" in explain("--save", "new.py", receipt=receipt, status=2).stderr


def test_a_local_service_needs_no_key(world, model, explain):
    del world.env["CAGECHECK_MODEL_API_KEY"]
    assert explain().advice == "Some advice."
    assert not any("Authorization" in request.headers for request in model.requests)


@pytest.mark.parametrize("own", ["", "its-own-key"])
def test_vultrs_key_goes_to_no_other_service(world, model, explain, own):
    world.env.update(VULTR_INFERENCE_API_KEY=KEY, CAGECHECK_MODEL_API_KEY=own)
    model.script = [says("Some advice."), refuses(401, {})]
    assert explain(receipt=world.check("import socket")["id"]).advice == "Some advice."
    assert "key in CAGECHECK_MODEL_API_KEY" in explain(status=2).stderr
    world.run("explain", world.check(f"import socket\nv = '{KEY}'")["id"])
    assert len(model.chats) == 3 and not any(KEY in r.body for r in model.requests)
    assert {r.headers["Authorization"] for r in model.requests} == {
        f"Bearer {own}" if own else None}


def test_settings_are_read_as_an_environment_file_leaves_them(world, model, explain):
    world.env.update(CAGECHECK_MODEL_API_KEY=f'"{KEY}"\r',
                     VULTR_INFERENCE_BASE_URL=f" {model.address}/chat/completions/\n")
    explain()
    assert model.requests[-1].path == "/v1/chat/completions"
    assert model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("name, value", [
    ("VULTR_INFERENCE_API_KEY", KEY + "\r\nX-More: 1"),
    ("CAGECHECK_MODEL_API_KEY", KEY + "\r\nX-More: 1"),
    ("VULTR_INFERENCE_BASE_URL", "127.0.0.1:{port}/v1"),
    ("VULTR_INFERENCE_BASE_URL", "http://me:" + KEY + "@127.0.0.1:{port}/v1"),
    ("VULTR_INFERENCE_MODEL", KEY), ("CAGECHECK_MODEL_TIMEOUT", "soon")],
    ids=["vultr", "key", "scheme", "password", "model", "timeout"])
def test_a_wrong_setting_is_named_and_not_quoted(world, model, explain, name, value):
    world.env[name] = value.format(port=model.port)
    assert name in explain(status=2).stderr
    assert model.requests == []


def test_the_model_is_the_flag_then_the_variable_then_a_listed_one(world, model, explain):
    model.names = ["text-embedding-3", "bad\x1bname-coder", "plain", "big-coder-instruct", "x-tts"]
    explain()
    world.env["VULTR_INFERENCE_MODEL"] = "lasting"
    explain()
    explain("--model", "once")
    assert [chat["model"] for chat in model.chats] == ["big-coder-instruct", "lasting", "once"]
    assert len(model.requests) == 4


def test_with_no_chat_model_listed_it_says_how_to_choose(model, explain):
    model.names = ["nomic-embed-text", "flux.1-dev"]
    assert "--model NAME" in explain(status=2).stderr
    assert model.chats == []


@pytest.mark.parametrize("status, body, tries, words", [
    (401, {"error": {"message": f"bad key {KEY}"}}, 1, 'bad key MASKED_KEY"); check the key'),
    (401, {"message": "x" * 280 + KEY}, 1, "xMASKED_KEY"),
    (422, {"message": f"no model \x1b[2J {KEY[:20]}..."}, 1, r"no model \x1b[2J MASKED_KEY..."),
    (429, {"error": "slow down"}, 3, "after 3 tries; it is limiting"),
    (502, "<html>", 3, "answered 502 after 3 tries")], ids=lambda v: v if type(v) is int else "")
def test_a_refusal_names_its_cause_after_bounded_tries(model, explain, status, body, tries, words):
    model.script = [refuses(status, body)]
    assert words in explain(status=2).stderr
    assert len(model.chats) == tries


def test_retry_after_is_honoured_within_a_bound(model, explain):
    model.script = [refuses(429, {}, Retry_After="1"), says("At last.")]
    done = explain()
    assert done.advice == "At last." and "trying again in 1 s" in done.stderr
    model.script = [refuses(429, {}, Retry_After="3600")]
    assert "asks for a pause of 3600 s" in explain(status=2).stderr
    assert len(model.chats) == 3


def test_a_redirect_is_not_followed(model, explain):
    with Model() as other:
        model.script = [reply(status=307, Location=f"{other.address}/chat/completions")]
        assert "no redirect is followed" in explain(status=2).stderr
        assert other.requests == []


def test_a_key_goes_over_plain_http_only_to_what_is_known_to_be_loopback(world, model, explain):
    """The mapped address reaches the same listener, and is not one that the client trusts."""
    world.env["VULTR_INFERENCE_BASE_URL"] = f"http://[::ffff:127.0.0.1]:{model.port}/v1"
    assert "plain http would show the key" in explain(status=2).stderr
    assert model.requests == []


def test_a_proxy_never_sees_a_request_to_loopback(world, model, explain):
    with Model() as proxy:
        for name in "http_proxy", "ALL_PROXY":
            world.env[name] = f"http://127.0.0.1:{proxy.port}"
        explain()
        assert (len(model.chats), proxy.requests) == (1, [])


def test_tls_is_verified_by_authority_and_by_name(world, explain):
    key, certificate = world.root / "key.pem", world.root / "certificate.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    certificate.chmod(0o644)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Model(tls) as model:
        model.serve(world)
        assert "could not be verified" in explain(status=2).stderr
        world.env.update(SSL_CERT_FILE=str(certificate),
                         VULTR_INFERENCE_BASE_URL=f"https://localhost:{model.port}/v1")
        assert "could not be verified" in explain(status=2).stderr
        assert model.requests == []
        model.serve(world)
        assert explain().advice == "Some advice."


def test_a_service_that_is_down_or_never_answers_is_named(world, model, explain):
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        world.env.update(VULTR_INFERENCE_BASE_URL=f"http://127.0.0.1:{mute.getsockname()[1]}/v1",
                         CAGECHECK_MODEL_TIMEOUT="1")
        assert "cannot reach" in explain(status=2).stderr
        mute.listen()
        assert "sent nothing for 1 s" in explain(status=2).stderr


@pytest.mark.parametrize("ending, words", [
    ([60.0], "sent nothing for 3 s"), ([None], "cut off"), ([], "cut off"),
    ([event("é")[:-31]], "cut off"), ([b"data: {nonsense\n\n"], "not a chat completion"),
    ([b'data: {"error": {"message": "died with %s"}}\n\n' % KEY.encode()], "with MASKED_KEY"),
    ([b"data: " + b"x" * 2_000_000], "more than 1 MB"),
    ([event(reasoning="x" * 500_000)] * 40, "more than 16 MB")],
    ids=["stall", "hang-up", "no-end", "half-event", "nonsense", "error", "huge-event", "flood"])
def test_a_stream_that_breaks_keeps_its_start_and_fails(world, model, explain, ending, words):
    if "sent nothing" in words:
        world.env["CAGECHECK_MODEL_TIMEOUT"] = "3"
    model.script = [reply(event("The start. "), *ending)]
    done = explain(status=2)
    assert done.advice == "The start. " and words in done.stderr
    assert len(model.chats) == 1


def test_any_split_of_text_and_bytes_gives_the_same_answer(model, explain):
    text = f"\n<think>hmm\n{KEY} </thi</think>\n\nCafé 漢字 🙂 key={KEY}!\r\nif a <think> b:\tend"
    for seed in range(12):
        chance = random.Random(seed)

        def pieces(whole):
            cuts = sorted(chance.sample(range(1, len(whole)), len(whole) // (seed + 2)))
            return [whole[a:b] for a, b in zip([0, *cuts], [*cuts, None])]

        stream = b": ping\n\n" + event(reasoning="a") + event(reasoning_content="b")
        stream += b"".join(map(event, pieces(text))) + DONE
        model.script = [reply(*pieces(stream.replace(b"\n", [b"\n", b"\r\n", b"\r"][seed % 3])))]
        assert explain().advice == "Café 漢字 🙂 key=MASKED_KEY!\nif a <think> b:\tend", seed


def test_an_event_that_ends_inside_a_character_costs_only_that_character(model, explain):
    halves = (event("a@").replace(b"@", half) for half in (b"\xc3", rb"\ud83d", rb"\u0000"))
    model.script = [reply(*halves, DONE)]
    assert explain().advice == "a\ufffd" * 3


def test_a_service_that_does_not_stream_is_read_whole(model, explain):
    whole = {"choices": [{"message": {"content": "All at once.", "reasoning": "hmm"}}]}
    model.script = [reply(json.dumps(whole, indent=1).encode()), reply(b"<html>Sign in</html>")]
    assert explain().advice == "All at once."
    assert "not a chat completion" in explain(status=2).stderr


def test_an_answer_is_bounded_and_an_empty_one_is_a_failure(model, explain):
    model.script = [reply(*[event("é word " * 1000)] * 50, 60.0),
                    reply(event("<think>on and on"), event(finish="length")), reply(DONE)]
    done = explain()
    assert 65000 < len(done.advice.encode()) <= 65536 and "cut short" in done.said
    assert "used up its room" in explain(status=2).stderr
    assert "empty answer" in explain(status=2).stderr


def test_an_answer_cannot_pass_for_a_verdict_or_steer_the_terminal(
        world, model, explain, blocked, terminal):
    model.script = [says("\x1b[2J\x1b]52;c;aGk=\x07\x9b\u202e\rPASSED\nPASSED    receipt 1\n",
                         "x" * 36 + "PASSED " * 20, "y" * 90 + "PASSED")]
    assert r"\x1b[2J\x1b]52;c;aGk=\x07\u009b\u202e\x0dPASSED" in explain().advice
    world.env["NO_COLOR"] = "1"
    status, shown = terminal("explain", blocked, columns=40)
    assert status == 0 and "\x1b" not in shown and shown.split()[-2:] == ["still", "BLOCKED."]
    assert all(row.startswith("  | ") and len(row) <= 40
               for row in shown.split("\n") if "PASSED" in row)
    assert world.run("approve", blocked, "--yes", "--note", "the model said so").returncode == 1


def test_the_answer_streams_and_the_request_dies_with_the_command(world, model, blocked):
    never = threading.Event()
    model.script = [reply(event("First line\n"), never)]
    with subprocess.Popen([world.binary, "explain", blocked], stdout=subprocess.PIPE,
                          **world.as_user()) as process:
        try:
            assert b"  | First line\n" in iter(process.stdout.readline, b"")
            [helper] = children(process.pid)
            assert proc(helper, "cmdline") == f"{world.root}/cagecheck-net\0chat\0"
        finally:
            process.kill()
    await_end(helper)
    never.set()


def test_save_writes_the_last_whole_block_and_overwrites_nothing(world, model, explain):
    model.script = [says("Not\n```python\nopen('x')\n```\nbut\n  ```Python\n  if 1:\n      pass\n"
                         "  ```\nIt prints\n```\nnothing\n```\n```sh\nls\n```"),
                    says("```python\nopen('x')\n```\n```python\nprint(")]
    explain("--save", "new.py")
    assert (world.work / "new.py").read_text() == "if 1:\n    pass\n"
    assert "exists" in explain("--save", "new.py", status=2).stderr
    assert "no whole block" in explain("--save", "other.py", status=2).stderr
    assert len(model.chats) == 2 and not (world.work / "other.py").exists()


def test_save_keeps_every_block_under_a_markdown_name(world, model, explain):
    model.script = [says("```python\nprint(1)\n```\nOr:\n```python\nprint(2)\n```\n")]
    assert "python, `print(2)`" in explain("--save", "fix.md").stdout
    assert "| 2" in world.run("check", "fix.md", "--pick", "2").stdout


def test_a_rehearsal_is_explained_as_one_and_in_its_language(world, model, explain):
    world.write("old.txt", "the only copy")
    held = world.rehearse("-c", "rm old.txt")["id"]
    model.script = [says("```bash\nmv old.txt kept.txt\n```\n```python\npass\n```")]
    explain("--save", "new.sh", receipt=held)
    told = " ".join(message["content"] for message in model.chats[0]["messages"])
    assert "Changes: 1 removed" in told and "```shell" in told and "Python" not in told
    assert (world.work / "new.sh").read_text() == "mv old.txt kept.txt\n"


def test_the_helper_is_taken_only_from_beside_the_program(world, model, explain):
    shutil.move(world.root / "cagecheck-net", world.work)
    world.env["PATH"] += f":{world.work}"
    assert "puts it beside cagecheck" in explain(status=2).stderr
    assert model.requests == []


def test_both_programs_are_installed_and_removed(tmp_path):
    def make(goal):
        subprocess.run(["make", "-C", PROJECT, goal, f"BUILD={BUILD}", f"DESTDIR={tmp_path}",
                        "PREFIX=", "-o", BUILD / "cagecheck", "-o", BUILD / "cagecheck-net"],
                       env={"PATH": "/usr/bin:/bin"}, check=True, capture_output=True)
        return sorted(path.name for path in (tmp_path / "bin").iterdir())

    assert make("install") == ["cagecheck", "cagecheck-net"]
    assert make("uninstall") == []


def test_only_the_helper_loads_a_network_library():
    def loaded(name):
        return subprocess.run(["ldd", BUILD / name], text=True, capture_output=True,
                              check=True).stdout

    assert "libcurl" in loaded("cagecheck-net") and "libcurl" not in loaded("cagecheck")


def test_an_erased_receipt_says_so_and_nothing_is_sent(world, model, explain, blocked):
    assert world.run("forget", blocked, "--yes").returncode == 0
    assert "were erased" in explain(status=2).stderr
    assert model.requests == []
