"""The Agents view, with real agents in their cages."""

import re

import pytest

from caged_agent import Agent
from processes import eventually
from servers import Server
from tui.test_screens import assert_screen

PUSH = "echo more >> README && git commit -qam 'Say more' && git push -q"


@pytest.fixture
def agent(world):
    made = Agent(world)
    yield made
    made.close()


def record_output(terminal):
    """Gives how often the console has rung since."""
    file = terminal.world.tmp / "printed"
    terminal.tmux("pipe-pane", f"cat > {file}")
    return lambda: file.read_bytes().count(b"\a") if file.exists() else 0


def test_a_refused_host_rings_and_is_allowed_from_the_view(agent, terminal):
    terminal.start()
    rung = record_output(terminal)
    work = agent.converse()
    with Server(name="api.localhost") as server:
        work.get(server.url)
        terminal.wait("Agents 1", f"work was refused {server.host}")
        eventually(lambda: rung() == 1, lambda: "it did not ring")
        terminal.press("M-5", "running", "1 host waits")

        # Keys that come before the question decide nothing.
        terminal.keys("+", "Down", "Enter")
        terminal.wait("Allow this host?", "came before")
        assert "host_not_allowed" in work.get(server.url)
        terminal.keys("Down", "Enter")
        terminal.wait("host allowed", "x2", without=["Agents 1"])
        assert work.get(server.url) == "hello"
    assert rung() == 1
    terminal.press("Enter", "has pushed nothing yet")
    work.say(PUSH)
    terminal.wait("with 1 new commit")
    terminal.wait_until_asleep(0.3)

    work.process.kill()
    terminal.wait("stopped")
    terminal.press("+", "Allow it for good", without=["this run "])
    terminal.keys("Down", "Enter")
    terminal.wait("for every agent that starts")
    assert agent.world.policy.read_text() == f"[egress]\nallow = {server.host}\n"


@pytest.mark.parametrize("flags, rings", [((), 1), (("--no-bell",), 0)])
def test_a_hold_rings_unless_it_is_the_consoles_own(world, terminal, flags, rings):
    terminal.start("tui", *flags)
    rung = record_output(terminal)
    terminal.check("import socket\n", "HELD")
    assert rung() == 0
    world.check("import ssl, socket\n")
    terminal.wait("Queue 2")
    terminal.quit()
    eventually(lambda: rung() == rings, lambda: f"it rang {rung()} times")


def test_an_agent_is_started_and_stopped_from_the_view(agent, terminal):
    odd = "it's #{a} $HOME \\n;\n~"
    agent.policy("[agent]\nenv = ODD\n")
    terminal.start(ODD=odd).press("M-5", "No agent has a branch yet")
    for branch, place in (("back", []), ("window", ["Down"])):
        terminal.press("N", "Branch:")
        terminal.answer(branch)
        terminal.wait("Command:")
        terminal.answer("sh -c 'printenv ODD >odd; echo up; sleep 60'")
        terminal.wait("In a new tmux window")
        terminal.keys(*place, "Enter")
        if place:
            terminal.wait("up", without=["Agents"])
            terminal.tmux("last-window")
        terminal.wait("was started")
        terminal.press("Escape", without=["was started"])
    terminal.press("p", "│ up")
    assert [file.read_text() for file in agent.world.db.parent.glob("agents/*/clone/odd")] == [
        odd + "\n"] * 2
    terminal.press("Q", "Stop this agent?")
    terminal.keys("Down", "Enter")
    eventually(lambda: re.search(r"window .* running .*\n.* back .* stopped", terminal.screen()),
               terminal.screen)
    terminal.keys("Up")
    terminal.wait("Q Stop")
    terminal.press("Q", "Stop this agent?")
    terminal.keys("Down", "Enter")
    terminal.wait(without=["running"])
    eventually(lambda: not list(agent.world.tmp.glob("cagecheck-*/*/cage/branch")),
               lambda: "a cage is left")


def test_a_review_is_sent_back_with_the_comments_that_a_push_overtook(agent, terminal):
    work = agent.converse()
    work.say(PUSH)
    terminal.start().press("M-5", "with 1 new commit")
    terminal.press("Enter", "+more")
    terminal.keys("Enter")
    terminal.wait("Enter open")
    terminal.press("Enter", "Esc list")
    terminal.keys("C-End")
    terminal.settled()
    terminal.press("#", "On line 2 of README")
    terminal.answer("Say what.")
    terminal.wait("1 comment")
    work.say(PUSH)
    terminal.wait("+2 -0")
    for note in ("First.", "Second."):
        terminal.press(">", "Note:")
        terminal.answer(note)
        terminal.wait("to the agent on work, which is running")
        message = work.say("cagecheck agent inbox")
        assert note in message
        assert bool(re.search(r"line 2 of README, as of commit \w+: Say what.\n   Code: more",
                              message)) == (note == "First.")


def leave(terminal):
    terminal.quit()
    terminal.shell("clear")


def test_the_whole_screens(agent, terminal):
    looks = (("", {}), ("-ascii", {"LANG": "C", "NO_COLOR": "1"}))
    for suffix, env in looks:
        terminal.start(**env).press("M-5", "No agent has a branch yet")
        assert_screen(terminal, f"agents-empty{suffix}")
        terminal.press("N", "Branch:")
        assert_screen(terminal, f"agents-branch{suffix}")
        terminal.answer("fix-login")
        terminal.wait("Command:")
        assert_screen(terminal, f"agents-command{suffix}")
        terminal.answer("true")
        terminal.wait("In a new tmux window")
        assert_screen(terminal, f"agents-place{suffix}")
        leave(terminal)
    work = agent.converse("fix-login")
    work.say("curl -s https://docs.invalid/a https://docs.invalid/b")
    work.say(PUSH + " origin HEAD:refs/heads/other")
    for suffix, env in looks:
        terminal.start(**env).press("M-5", "push refused")
        assert_screen(terminal, f"agents{suffix}")
        terminal.press("+", "Allow this host?")
        assert_screen(terminal, f"agents-allow{suffix}")
        terminal.press("Escape", without=["Allow this host?"])
        terminal.press("Q", "Stop this agent?")
        assert_screen(terminal, f"agents-stop{suffix}")
        leave(terminal)
