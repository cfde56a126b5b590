"""The mock model drives each agent, with no CageCheck between. If this fails, mend it first."""

from agents.makers import DONE, Shell
from agents.real import headless, run, set_up_uncaged
from repository import Repository


def test_an_agent_makes_the_scripted_calls(world, makers, real):
    Repository(world, {"README": "hello\n"})
    set_up_uncaged(world, makers, real)
    makers.script = [Shell("echo $((6 * 7)) | tee answer")]
    done = run(world, headless(real))
    assert DONE in done.stdout, done.stdout + done.stderr
    assert "42" in makers.results[0] and (world.work / "answer").read_text() == "42\n"
