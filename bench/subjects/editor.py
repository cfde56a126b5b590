"""A key with 8 MB in the console's editor, beside vim.tiny, and how a burst of keys grows."""

import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from bench.lab import Figure, Goal, Lab, ratio
from bench.subjects.console import VIM_FLAGS
from bench.terminal import Terminal, on_terminal

ROUNDS, SIZE, BURST, GROWTH = 15, 8_000_000, 5000, 8
LEFT, RIGHT, TOP, BOTTOM = b"\x1b[D", b"\x1b[C", b"\x1b[1;5H", b"\x1b[1;5F"
UNIT = "def total(n): return sum(range(n))  # running total\n"
TEXTS = {"8 MB": UNIT * (SIZE // len(UNIT)), "one line of 8 MB": "[1, 2], " * (SIZE // 8)}


def typed(terminal: Terminal) -> list[float]:
    """They span more than a second, so a draft is saved meanwhile."""
    return [terminal.answer(b"x") for _ in range(2 * ROUNDS)]


def figure(name: str, times: list[float]) -> Figure:
    return Figure(name, statistics.median(times) * 1000, "ms", Goal(16),
                  f"slowest {max(times) * 1000:.1f} ms, {len(times)} keys")


def peak_megabytes(terminal: Terminal) -> float:
    status = Path(f"/proc/{terminal.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def processor_ms(terminal: Terminal) -> float:
    return int(Path(f"/proc/{terminal.pid}/schedstat").read_text().split()[0]) / 1e6


def burst(terminal: Terminal, keys: int) -> float:
    """Until F12's chooser, which follows the keys, is drawn."""
    seconds = terminal.exchange((RIGHT + LEFT) * (keys // 2) + b"\x1b[24~", "colour-blind")
    terminal.answer(b"\x1b")
    return seconds


def measure(lab: Lab) -> Iterator[Figure]:
    path = lab.work / "large.py"
    for name, text in TEXTS.items():
        path.write_text(text)
        with on_terminal(lab, [lab.binary, "tui", path]) as terminal:
            terminal.exchange(b"", "Quit")
            terminal.drain()
            before = processor_ms(terminal)
            at_top = typed(terminal)
            spent = processor_ms(terminal) - before
            yield figure(f"{name}: a key at the start", at_top)
            yield Figure("  of which processor time", spent / len(at_top), "ms")
            yield figure("  a jump to either end",
                         [terminal.answer(key) for _ in range(ROUNDS) for key in (BOTTOM, TOP)])
            terminal.answer(BOTTOM)
            yield figure("  a key at the end", typed(terminal))
            yield Figure("  peak memory", peak_megabytes(terminal), "MB", Goal(64))
            terminal.answer(TOP)
            long, short = zip(*((burst(terminal, GROWTH * BURST), burst(terminal, BURST))
                                for _ in range(3)))
            yield ratio(f"  burst of {GROWTH * BURST:,} keys / of {BURST:,}", [*long], [*short],
                        Goal(GROWTH))
        if vim := shutil.which("vim.tiny"):
            with on_terminal(lab, [vim, *VIM_FLAGS, path]) as terminal:
                terminal.exchange(b"", "INSERT")
                terminal.drain()
                yield ratio("  a key at the start / vim.tiny", at_top, typed(terminal))
