"""A check from the console and over MCP, where a cage waits for it, against plain Python."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator

from bench.lab import PYTHON, Figure, Goal, Lab, WrongResult, prints, ratio
from bench.subjects.check_time import THREE_LINES
from bench.subjects.mcp_memory import call
from bench.terminal import on_terminal

ROUNDS, PAUSE_SECONDS = 61, 0.15
F5 = b"\x1b[15~"


def to_python(lab: Lab, name: str, check: Callable[[], float]) -> Figure:
    """Each side comes after a pause, as it does from a person or a model."""
    plain = prints(THREE_LINES.output, PYTHON, lab.write("snippet.py", THREE_LINES.source))
    checked, alone = [], []
    for _ in range(ROUNDS + 1):
        time.sleep(PAUSE_SECONDS)
        checked.append(check())
        time.sleep(PAUSE_SECONDS)
        alone.append(lab.seconds(plain))
    return ratio(f"check of three lines {name} / python3", checked[1:], alone[1:], Goal(0.6))


def measure(lab: Lab) -> Iterator[Figure]:
    with subprocess.Popen([lab.binary, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          cwd=lab.work, env=lab.env, text=True) as server:
        def over_mcp() -> float:
            assert server.stdin and server.stdout
            line = call("check_python", code=THREE_LINES.source)
            started = time.perf_counter()
            print(line, file=server.stdin, flush=True)
            answer = server.stdout.readline()
            seconds = time.perf_counter() - started
            receipt = json.loads(answer)["result"].get("structuredContent", {})
            if receipt.get("verdict") != "PASSED" or receipt["run"]["stdout"] != THREE_LINES.output:
                raise WrongResult(f"{line} was answered with {answer[:1000]}")
            return seconds

        yield to_python(lab, "over MCP", over_mcp)

    with on_terminal(lab, [lab.binary, "tui", "snippet.py"]) as terminal:
        terminal.exchange(b"", "Quit")

        def in_console() -> float:
            terminal.drain()
            return terminal.exchange(F5, "PASSED")

        yield to_python(lab, "in the console", in_console)
