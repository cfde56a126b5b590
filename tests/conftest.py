import pytest

from world import World


def pytest_addoption(parser):
    parser.addoption("--one-in", type=int, default=1, help="run only every Nth test")
    parser.addoption("--share", type=int, default=0, help="which of those N shares")


def pytest_collection_modifyitems(config, items):
    step = config.getoption("--one-in")
    items[:] = items[config.getoption("--share") % step::step]


@pytest.fixture
def world():
    with World() as made:
        yield made


@pytest.fixture
def strict_policy(world):
    world.write(world.policy, "profile = strict\n")


@pytest.fixture
def token():
    return "gh" + "p_" + "k3Jd9Qx7Lm2Vb8Zr5Tn1Wc6Hy4Fs0Ga9Pe7U"
