"""How soon the Changes page answers a key, among 10,000 changes and in a diff of 50,000 lines."""

import statistics
from collections.abc import Iterator

from bench.lab import Figure, Goal, Lab
from bench.subjects.try_time import plant
from bench.terminal import on_terminal

FILES, LINES, ROUNDS = 10_000, 50_000, 9
F5, ENTER = b"\x1b[15~", b"\r"
DOWN, PAGE_DOWN, HOME, END = b"\x1b[B", b"\x1b[6~", b"\x1b[H", b"\x1b[F"


def answers(lab: Lab, name: str, line: str, shown: str, first: bytes,
            keys: dict[str, bytes]) -> Iterator[Figure]:
    """The figure is that of the slowest key. Each changes the screen when its turn comes."""
    script = lab.write("change.sh", line)
    with on_terminal(lab, [lab.binary, "tui", "--in", lab.work / name, script]) as terminal:
        terminal.exchange(b"", "Verdict")
        terminal.exchange(F5, shown)
        terminal.drain()
        terminal.answer(first)
        rounds = [[terminal.answer(key) * 1000 for key in keys.values()] for _ in range(ROUNDS)]
    medians = {key: statistics.median(times) for key, times in zip(keys, zip(*rounds))}
    yield Figure(f"slowest key, {name}", max(medians.values()), "ms", Goal(16),
                 ", ".join(f"{key} {ms:.1f}" for key, ms in medians.items()))


def measure(lab: Lab) -> Iterator[Figure]:
    many, long = f"{FILES:,} changes", f"a diff of {LINES:,} lines"
    plant(lab, FILES).rename(lab.work / many)
    yield from answers(lab, many, 'for file in */*.txt; do echo more >> "$file"; done\n', "changed",
                       b"}", {"down": DOWN, "page": PAGE_DOWN, "leave out": b" ", "file": b"}",
                              "fold": b"-", "unfold": ENTER, "end": END, "home": HOME})
    (lab.work / long).mkdir()
    lab.write(f"{long}/long.txt", "".join(f"line {n} has some words\n" for n in range(LINES)))
    yield from answers(lab, long, "sed -i '0~10,+1s/some/a few/;0~10s/has/had/' long.txt\n", "hunk",
                       ENTER, {"down": DOWN, "page": PAGE_DOWN, "hunk": b"]", "end": END,
                               "home": HOME})
