"""Allowing a host while an agent runs."""

import pytest

import hook_agent
from servers import Server


@pytest.fixture
def server():
    with Server(name="api.localhost") as made:
        yield made


def allow(agent, *words):
    return agent.world.run("agent", "allow", *words)


def answers(agent):
    return [(row["branch"], row["target"], row["note"].split(", ", 1)[1])
            for row in agent.events() if row["act"] == "allow"]


def test_a_host_is_allowed_for_just_that_run_with_no_restart(agent, server):
    work, other = agent.converse(), agent.converse("other")
    assert "host_not_allowed" in work.get(server.url)
    done = allow(agent, "work", server.host.upper())
    assert done.returncode == 0, done.stderr
    assert work.get(server.url) == "hello"
    assert "host_not_allowed" in work.get(f"http://127.0.0.1:{server.port}")
    assert "host_not_allowed" in other.get(server.url)
    assert len(server.requests) == 1 and not agent.world.policy.exists()
    assert answers(agent) == [("work", server.host, "for this run")]

    work.end()
    done = allow(agent, "work", server.host)
    assert done.returncode == 1 and "no agent is running" in done.stderr
    assert "--always" in done.stderr
    assert "host_not_allowed" in agent.converse().get(server.url)


def test_for_good_it_joins_the_policy_that_the_agent_runs_under(agent, server):
    own = agent.world.policy.with_name("team.ini")
    before = "# Mine.\n[egress]\ndeny = denied.invalid\n[limits]\ntime = 9s"
    agent.world.write(own, before)
    work = agent.converse("work", "--policy", "team")
    for host, status, why in (("a.denied.invalid", 1, "denies"), ("pastebin.com", 1, "Paste"),
                              ("*.a.invalid", 2, "wildcard"), ("https://a.invalid/", 2, "scheme"),
                              ("a.invalid\nallow = *", 2, "HOST[:PORT]")):
        for flags in ((), ("--always",)):
            done = allow(agent, "work", host, *flags)
            assert done.returncode == status and why in done.stderr, done.stderr
    assert "needs BRANCH HOST" in allow(agent, "work").stderr
    assert own.read_text() == before and not answers(agent)

    for _ in range(2):
        assert allow(agent, "work", server.host, "--always").returncode == 0
    assert own.read_text() == f"{before}\n\n[egress]\nallow = {server.host}\n"
    assert work.get(server.url) == "hello" and not agent.world.policy.exists()
    assert answers(agent)[0] == ("work", server.host, f"for good, in {own}")


def test_no_agent_allows_anything_for_itself_or_another(agent, server):
    work, other = agent.converse(), agent.converse("other")
    runs = list(agent.world.db.parent.glob("agents/*/live/*.run"))
    assert len(runs) == 2
    for branch in ("work", "other"):
        said = work.say(f"cagecheck agent allow {branch} {server.host} --repo {agent.world.work}")
        assert "only a person" in said
    for run in runs:
        assert "denied" in work.say(f"echo {server.host} > {run}.allowed")
    assert ("policy_tamper", "answer", "cagecheck agent allow other") in agent.refusals()

    hooked = hook_agent.Agent(agent.world)
    for command in (f"cagecheck agent allow work {server.host}",
                    "cagecheck agent send work --note hello",
                    f"echo {server.host} > {runs[0]}.allowed"):
        hook_agent.refused(hooked.shell(command))
    assert all("host_not_allowed" in each.get(server.url) for each in (work, other))
    assert not server.requests and not answers(agent)
