"""A whole check, from start to durable receipt, against the same snippet in plain Python."""

import shutil
import sys
from collections.abc import Iterator
from typing import NamedTuple

from bench.lab import PYTHON, Figure, Goal, Lab, WrongResult, prints, ratio

BUBBLEWRAP_FLAGS = ("--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")


class Snippet(NamedTuple):
    name: str
    source: str
    output: str
    goal: Goal | None
    rounds: int


THREE_LINES = Snippet("three lines", "sizes = [3, 5, 8]\narea = sum(sizes) ** 2\nprint(area)\n",
                      "256\n", None, 101)
SNIPPETS = (
    THREE_LINES,
    Snippet("a pandas import", "import pandas\nprint(pandas.Series([1, 2]).sum())\n",
            "3\n", Goal(1.15), 21),
    Snippet("a hot loop of calls",
            "def step(n):\n    return n + 1\n\ncount = 0\nfor _ in range(5_000_000):\n"
            "    count = step(count)\nprint(count)\n", "5000000\n", Goal(1.05), 21),
)


def bubblewrap(lab: Lab) -> list[str]:
    """The words that run a command in bubblewrap; none if it is absent or cannot work here."""
    program = shutil.which("bwrap")
    if not program:
        return []
    try:
        lab.seconds(prints("", program, *BUBBLEWRAP_FLAGS, "true"))
    except WrongResult as error:
        print(f"bench: bubblewrap is left out: {error}", file=sys.stderr)
        return []
    return [program, *BUBBLEWRAP_FLAGS]


def measure(lab: Lab) -> Iterator[Figure]:
    wrapper = bubblewrap(lab)
    for snippet in SNIPPETS:
        path = lab.write("snippet.py", snippet.source)
        commands = [prints(snippet.output, PYTHON, path), lab.check(path, snippet.output)]
        if wrapper:
            commands.append(prints(snippet.output, *wrapper, PYTHON, path))
        plain, checked, *wrapped = lab.paired(commands, snippet.rounds)
        yield ratio(f"check of {snippet.name} / python3", checked, plain, snippet.goal)
        for times in wrapped:
            yield ratio("  check / bubblewrap", checked, times,
                        Goal(1.1) if snippet is THREE_LINES else None)
