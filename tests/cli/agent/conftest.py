import pytest

from caged_agent import Agent


@pytest.fixture
def agent(world):
    made = Agent(world)
    yield made
    made.close()
