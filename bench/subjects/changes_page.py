"""How soon the Changes page answers a key, among 10,000 changes and in a diff of 50,000 lines."""

import statistics
import time
from collections.abc import Iterator, Mapping, Sequence

from bench.lab import Figure, Goal, Lab
from bench.subjects.try_time import plant
from bench.terminal import on_terminal

FILES, LINES, ROUNDS = 10_000, 50_000, 9
F1, F3, F4, F5, TAB, ENTER = b"\x1bOP", b"\x1bOR", b"\x1bOS", b"\x1b[15~", b"\t", b"\r"
DOWN, PAGE_DOWN, HOME, END = b"\x1b[B", b"\x1b[6~", b"\x1b[H", b"\x1b[F"


def slowest(title: str, times: Mapping[str, Sequence[float]]) -> Figure:
    medians = {key: statistics.median(each) for key, each in times.items()}
    return Figure(title, max(medians.values()), "ms", Goal(16),
                  ", ".join(f"{key} {ms:.1f}" for key, ms in medians.items()))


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
    yield slowest(f"slowest key, {name}", dict(zip(keys, zip(*rounds))))


def first_answers(lab: Lab, name: str) -> Iterator[Figure]:
    """Keys that are slow only once, up to their first frame. The receipt is there already."""
    steps = {"Queue": (F3, "Held for review", "[x]"), "source": (TAB, "", ""),
             "receipt": (TAB, "", ""), "leave out": (b" ", "0 of", ""),
             "History": (F4, "Overview", "[x]"), "open": (ENTER, "Opening", "[x]")}
    times: dict[str, list[float]] = {step: [] for step in steps if steps[step][1]}
    for _ in range(ROUNDS):
        with on_terminal(lab, [lab.binary, "tui", "--in", lab.work / name]) as terminal:
            terminal.exchange(b"", "Verdict")
            for step, (key, first, last) in steps.items():
                terminal.drain()
                if not first:
                    terminal.answer(key)
                    continue
                times[step].append(terminal.exchange(key, first) * 1000)
                terminal.exchange(b"", last)
    yield slowest(f"slowest first key, {name}", times)


def while_loading(lab: Lab, name: str) -> Figure:
    """A key at each moment from the receipt's first frame until well after its page is there."""
    times: dict[str, list[float]] = {}
    for delay in [*range(0, 150, 15)] * 3:
        with on_terminal(lab, [lab.binary, "tui", "--in", lab.work / name]) as terminal:
            terminal.exchange(b"", "Verdict")
            terminal.exchange(F3, "Findings")
            time.sleep(delay / 1000)
            times.setdefault(f"+{delay}", []).append(terminal.exchange(F1, "Scroll") * 1000)
    return slowest(f"slowest key while its page loads, {name}", times)


def measure(lab: Lab) -> Iterator[Figure]:
    many, long = f"{FILES:,} changes", f"a diff of {LINES:,} lines"
    plant(lab, FILES).rename(lab.work / many)
    yield from answers(lab, many, 'for file in */*.txt; do echo more >> "$file"; done\n', "[x]",
                       b"}", {"down": DOWN, "page": PAGE_DOWN, "leave out": b" ", "file": b"}",
                              "fold": b"-", "unfold": ENTER, "end": END, "home": HOME})
    yield from first_answers(lab, many)
    yield while_loading(lab, many)
    (lab.work / long).mkdir()
    lab.write(f"{long}/long.txt", "".join(f"line {n} has some words\n" for n in range(LINES)))
    yield from answers(lab, long, "sed -i '0~10,+1s/some/a few/;0~10s/has/had/' long.txt\n", "hunk",
                       ENTER, {"down": DOWN, "page": PAGE_DOWN, "hunk": b"]", "end": END,
                               "home": HOME})
