"""Sending a review back to an agent, at a shell."""

import json

OWN = "plum7-" + "Harbor-Quartz-91xk"
WORK = ("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml; "
        "printf 'a = 1\\nretries = 99\\n' > 'a:b.py'; git add -A; git commit -qm Work; git push -q")
AGAIN = "git commit -q --allow-empty -m Again; git push -q"


def send(agent, *words):
    return agent.world.run("agent", "send", *words)


def test_comments_and_findings_reach_just_that_agent_as_one_message(agent):
    agent.world.env["DB_PASSWORD"] = OWN
    work, other = agent.converse(), agent.converse("other")
    work.say(WORK)
    for words, why in ((("--comment", "a:b.py:3:x"), "has 2 lines"),
                       (("--comment", "gone.py:1:x"), "gone.py"),
                       (("--comment", "words"), "FILE:LINE:WORDS"),
                       (("--note", f"Use {OWN}"), "$DB_PASSWORD")):
        done = send(agent, "work", *words)
        assert done.returncode == 2 and why in done.stderr and OWN not in done.stderr, done.stderr
    words = ("work", "--comment", "a:b.py:2:Too many: 3 will do \x1b[2J", "--note", "Nearly.")
    printed = send(agent, *words, "--print").stdout
    assert "no new message" in work.say("cagecheck agent inbox")

    work.begin("cagecheck agent inbox --wait")
    assert send(agent, *words).returncode == 0
    message = work.hear()
    assert message == printed.strip() and "\x1b" not in message
    for part in ("runs_later (holds): .github/workflows/ci.yml", "retries = 99", "Nearly.",
                 "line 2 of a:b.py: Too many: 3 will do"):
        assert part in message
    assert "no new message" in work.say("cagecheck agent inbox")
    assert work.say("cagecheck agent inbox --again") == message
    assert "has sent no message" in other.say("cagecheck agent inbox --again")
    assert "only its own" in other.say("cagecheck agent inbox work --again")
    assert "only a person" in other.say("cagecheck agent send work --note hello")
    assert [row["act"] for row in agent.events() if row["branch"] == "work"][-2:] == [
        "message", "inbox"]

    receipt = json.loads(agent.world.run("agent", "review", "work", "--json").stdout)
    assert agent.world.run("forget", receipt["id"], "--yes").returncode == 0
    assert "has sent no message" in work.say("cagecheck agent inbox --again")


def test_an_agent_is_told_of_an_unread_message_at_its_start_and_each_push(agent):
    agent.shell("true")
    assert "nothing to send" in send(agent, "work").stderr
    assert send(agent, "work", "--note", "Start with the tests.").returncode == 0
    assert "Start with" in agent.world.run("agent", "inbox", "work").stdout
    done = agent.shell(f"{AGAIN}; cagecheck agent inbox; {AGAIN}")
    assert "Start with the tests." in done.stdout
    assert done.stderr.count("a message from the reviewer waits") == 2
    assert "remote: cagecheck: a message" in done.stderr
