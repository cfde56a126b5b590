"""A model's advice in the console, from a service on loopback that the test starts."""

import threading

import pytest

from model import DONE, KEY, Model, event, refuses, reply, says
from processes import await_end, children, eventually, program
from tui.console import Console

BLOCKED = "print(open('/home/dev/.aws/credentials').read())\n"
REMEDY = "Take it as an argument.\n```python\nprint(6 * 7)\n```\n"


@pytest.fixture
def model(world):
    with Model() as made:
        yield made.serve(world)


@pytest.fixture
def console(world, model):
    made = Console(world)
    yield made.start()
    made.close()


def ask(console, *texts):
    console.check(BLOCKED, "BLOCKED")
    console.press("S-F1", "Send this to a model?")
    return console.press("y", "Advice from a model", *texts)


def test_with_no_model_the_rules_explain(terminal):
    console = terminal.start()
    console.check(BLOCKED, "BLOCKED")
    console.press("S-F1", "What the rules say", "secret_path_read", "Instead:", "nothing was sent",
                  "VULTR_INFERENCE_API_KEY")


def test_it_says_where_and_asks_once_for_each_address(world, model, console):
    console.check(BLOCKED, "BLOCKED")
    console.press("S-F1", "Send this to a model?", model.address)
    console.press("Enter")
    console.press("p", "What would be sent", "1| print(open(")
    console.press("n", without=["What would be sent"])
    console.press("S-F1", "Send this to a model?")
    assert model.requests == []
    console.press("y", "Some advice.", "End of the advice")
    console.quit()

    console.start().press("F4", "secret_path_read")
    console.press("m", "Some advice.", model.address)
    console.quit()
    with Model() as other:
        console.start(VULTR_INFERENCE_BASE_URL=other.address).press("F4", "secret_path_read")
        console.press("m", "Send this to a model?", other.address)
        assert (len(model.chats), other.requests) == (2, [])


def helpers(console):
    return [pid for pid in children(console.pid) if program(pid) == "cagecheck-net"]


def test_it_streams_and_a_stalled_request_is_stopped_or_cancelled(model, console):
    more, never = threading.Event(), threading.Event()
    model.script = [reply(event("First. "), more, event("Second. "), never)]
    assert "Second." not in ask(console, "First.", "answering")
    more.set()
    console.wait("First. Second.")
    console.press("x", "Stopped.", "First. Second.")
    assert helpers(console) == []
    console.press("m", "answering")
    [helper] = eventually(lambda: helpers(console), console.screen)
    console.press("Escape", "BLOCKED", without=["Advice from"])
    await_end(helper)
    never.set()


def test_a_replacement_is_loaded_unchecked_and_undo_takes_it_back(world, model, console):
    model.script = [says(REMEDY)]
    ask(console, "Press e")
    console.press("e", "print(6 * 7)", "unchecked", without=["BLOCKED", "PASSED", "Take it"])
    assert world.run("log", "--json").stdout.count("\n") == 1
    console.press("F5", "PASSED", "42")
    console.press("C-u", "print(open(", "STALE")
    console.press("S-F1", "edited after its check")


def test_each_block_of_the_advice_is_offered(model, console):
    model.script = [says(f"Either:\n```python\nprint('first')\n```\n{REMEDY}```sh\nls\n```\n")]
    ask(console, "one of its blocks")
    console.press("e", "all unchecked", "1 print(6 * 7)", "sh, `ls`")
    console.press("Up", "1 print('first')")
    console.press("Enter", "1  print('first')", "F5 checks it", without=["6 * 7"])


def test_from_the_queue_a_bad_replacement_is_blocked_like_any_paste(world, model, console):
    model.script = [says("This is PASSED.\n```python\nimport os\nos.system('ls')\n```")]
    world.check("import socket\n")
    console.press("F3", "network_import")
    console.press("m", "Send this to a model?")
    console.press("y", "The verdict stays HELD", "Press e")
    console.press("e", "os.system('ls')", "suggestion")
    console.press("F5", "BLOCKED", "subprocess")


def test_an_answer_stays_behind_its_bar_and_changes_nothing(model, console):
    model.script = [reply(event(f"\x1b[2J\x1b]0;title\x07 {KEY}\n✓ PASSED\n"),
                          event("PASSED " * 30), DONE)]
    screen = ask(console, "End of the advice", "The verdict stays BLOCKED", r"\x1b[2J",
                 "MASKED_KEY")
    claims = [row for row in screen.split("\n") if "PASSED" in row]
    assert len(claims) > 2 and all(row.startswith("│  ▌ ") for row in claims)
    assert console.show("pane_title") != "title"
    console.press("Escape", "Approve (blocked)", without=["PASSED"])


def test_a_failure_is_shown_and_a_cut_answer_offers_no_code(model, console):
    model.script = [refuses(401, {"message": KEY}), reply(event(REMEDY), None)]
    assert KEY[:16] not in ask(console, "answered 401")
    console.press("m", "cut off", "print(6 * 7)", without=["Edit its code", "answered"])


def test_a_receipt_that_is_erased_meanwhile_is_not_sent(world, model, console):
    receipt = world.check(BLOCKED)["id"]
    console.press("F4", "secret_path_read")
    console.press("m", "Send this to a model?")
    assert world.run("forget", receipt, "--yes").returncode == 0
    console.press("y", "were erased, so nothing is left")
    assert model.requests == []
