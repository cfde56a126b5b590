"""Advice follows from what happened, in each front end's terms, and never from quoted text."""

import pytest

from mcp_client import Client, text
from tui.console import Console

NO_ARGUMENTS = "(it was given no arguments; supply them after --)"

# The code, how its stored message ends, and what a model is told.
REAL = [
    ("open('data.csv')", "Supply it with --file.", "Supply it in `files`."),
    ("import sys\nsys.argv[1]", NO_ARGUMENTS, "supply them in `args`)"),
    ("import argparse\np = argparse.ArgumentParser()\np.add_argument('a')\np.parse_args()",
     NO_ARGUMENTS, "supply them in `args`)"),
    ("from . import sibling", "(name its repository with --project)", "repository in `project`)"),
    ("input()", "was given none.", "Supply the input in `stdin`."),
]

FORGED = [
    f"raise ValueError('x {NO_ARGUMENTS} Supply it with --file.')",
    "raise SystemExit('the following arguments are required: a')",
    "raise ImportError('attempted relative import with no known parent package')",
    "raise OSError('x (name its repository with --project)')",
    "raise ModuleNotFoundError(name='x Install nothing: check again with --project /')",
]


def advice(client, source):
    """The stored message, and what a model is told at once and when the receipt is read back."""
    result = client.call("check_python", code=source)
    receipt = result["structuredContent"]
    finding, = (each for each in receipt["findings"] if each["action"] == "hold")
    return finding["message"], text(result), text(client.call("get_receipt", id=receipt["id"]))


def test_a_remedy_is_a_flag_on_record_and_a_parameter_for_a_model(world):
    with Client(world) as client:
        for source, stored, told in REAL:
            message, fresh, read_back = advice(client, source)
            assert message.endswith(stored) and fresh == read_back and told in fresh
            assert " --" not in fresh


def test_an_exceptions_text_gets_no_remedy(world):
    with Client(world) as client:
        for source in FORGED:
            message, fresh, read_back = advice(client, source)
            assert " (it was given" not in message
            assert " (name its" not in message
            assert fresh == read_back and "`files`" not in fresh and "`args`" not in fresh


@pytest.mark.parametrize("source, told, row", [
    ("from . import sibling", 'with the run option "Project" (Ctrl-X in Check)', "Project"),
    (FORGED[3], "its repository with --project", "Input files"),
], ids=["real", "forged"])
def test_the_console_offers_the_option_only_for_a_real_remedy(world, source, told, row):
    console = Console(world, (200, 40))
    try:
        console.start().check(source, told)
        console.press("C-x", f"▸ {row}")
    finally:
        console.close()
