import json

import pytest

from world import PYTHON


@pytest.fixture
def caged(world):
    """Runs Python under `cagecheck run FLAGS`. The result has the receipt's part as `command`."""

    def run(code, *flags, **options):
        done = world.run("run", *flags, "--", PYTHON, "-BSc", "import os\n" + code, **options)
        newest = world.run("log", "--json", "-n", "1").stdout
        done.command = json.loads(newest)["command"] if newest else None
        return done

    return run
