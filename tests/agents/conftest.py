"""Only `make test-agents` collects these, since only there can an agent reach no real host."""

import os
import shutil
import socket
from pathlib import Path

import pytest

import processes
from agents.makers import Makers, serve_names
from agents.real import REAL

AGENTS = os.environ.get("CAGECHECK_TEST_AGENTS")
collect_ignore_glob = [] if AGENTS else ["test_*.py"]


@pytest.fixture(scope="session")
def isolated():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run `make test-agents`"
    processes.PATIENCE = 120
    serve_names()


@pytest.fixture
def makers(isolated, world):
    """Also puts the agents on the world's PATH."""
    world.env["PATH"] += f":{AGENTS}:{Path(shutil.which('node')).parent}"
    with Makers(world.root) as server:
        yield server


@pytest.fixture(params=REAL, ids=lambda real: real.name)
def real(request, makers):
    """Each agent in turn."""
    return request.param
