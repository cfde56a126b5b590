import pytest


@pytest.fixture
def history(console, world):
    decoy = world.write(world.outside / "walnut", "")
    world.run("run", "truncate", "-s0", decoy)
    console.press("F4", "1 of 1", "REFUSED")
    return console


def test_a_command_has_a_stamp_and_pages_of_its_own(history):
    history.resize(140, 40)
    history.wait("Command", "truncate -s0", "call refused", "stay caged", "--allow /")
    history.press("Right", "Could write nothing")
    history.press("Right", "Self-test, refused before it started")
    history.press("Right", "Recommendation: stay caged")


def test_keys_for_snippets_are_refused_with_the_reason(history, world):
    for key in ("F6", "F7", "F8", "m", "e", "c"):
        history.press(key, "receipt of a command")
        history.press("Right", without=["receipt of a command"])
    assert world.query("SELECT count(*) FROM chain") == [(1,)]
