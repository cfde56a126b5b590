"""History and a report with a million receipts, beside the same with 10,000.

Seeding takes 3 GB and about ten minutes, so the databases are kept in the build folder for some
days, or until the schema changes. BENCH_HISTORY names a folder that has 10000.db and 1000000.db.
"""

import hashlib
import os
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.lab import Command, Figure, Goal, Lab, prints, ratio
from bench.terminal import on_terminal

SMALL, LARGE, ROUNDS = 10_000, 1_000_000, 5
KEPT_SECONDS = 3 * 24 * 60 * 60  # some questions are about the last week
LONG_QUIET = 0.3  # seconds; longer than a stretch of counting
PAGE = 16  # rows that Page Down moves at this size
F4, PAGE_DOWN, END, SEARCH, ESCAPE = b"\x1bOS", b"\x1b[6~", b"\x1b[F", b"/", b"\x1b"
# After Ctrl-L the frame is written whole, and not as its differences from the last.
REPAINT = b"\x0c"


class Step(NamedTuple):
    name: str
    keys: bytes
    selects: int  # the receipt's number; from 0 down, counted back from the newest
    times: int = 1  # the slowest counts
    typed: bytes = b""  # into the search beforehand


def search(name: str, words: bytes, selects: int) -> Step:
    return Step(f"search, {name}", words[-1:], selects, typed=words[:-1])


STEPS = (
    Step("open History", F4, 0),
    Step("a page down", PAGE_DOWN, -PAGE),
    Step("the slowest of ten more", PAGE_DOWN, -11 * PAGE, times=10),
    Step("the last page", END, 1),
    search("a word in all", b"print", 0),
    search("a word in one", b"needle", 1),
    search("both", b"print needle", 1),
    search("a word's start", b"ledge", 0),
    search("many words' short start", b"item", 0),
    search("many words' long start", b"item1", 0),
    search("a note", b"ticket506.", 506),
    search("a target", b"target:/home/dev/out/38.csv", 38),
    search("three filters", b"needle agent:claude-code since:400d", 1),
)

# Each overview is timed until its last count is drawn.
OVERVIEWS = ("", "since:400d", "agent:claude-code since:400d", "verdict:PASSED since:400d",
             "agent:codex verdict:BLOCKED since:400d", "target:example.com since:400d",
             "print since:400d")

# What is asked at the shell, and the text that shows the answer. The console asks the same.
QUESTIONS = (
    ("log -n 200 --target /home/dev/.aws --agent claude-code --from 7d", "secret_path_read"),
    ("log -n 200 --target example.com --repo /home/dev/repo3", "network_connect"),
    ("log -n 200 --agent codex --verdict BLOCKED --to 300d", "BLOCKED"),
    ("log -n 200 --search is:standing", "approved"),
    ("report --from 13d --json", "claude-code"),
)


def visit(lab: Lab, count: int) -> tuple[list[float], float]:
    """Each step's seconds, and the peak megabytes, in a console of its own."""
    lab.env["CAGECHECK_DB"] = str(lab.work / f"{count}.db")
    times = []
    with on_terminal(lab, [lab.binary]) as terminal:
        terminal.exchange(b"", "Quit")
        terminal.drain()
        for step in STEPS:
            if step.typed:
                terminal.answer(SEARCH + b"\x1b[200~" + step.typed + b"\x1b[201~")
            times.append(max(terminal.answer(step.keys) for _ in range(step.times)))
            number = step.selects if step.selects > 0 else count + step.selects
            terminal.exchange(REPAINT, f"QZ{number}ZQ")
            terminal.drain()
            if step.typed:
                terminal.answer(ESCAPE)
        for line in OVERVIEWS:
            if line:
                terminal.answer(SEARCH + b"\x1b[200~" + line.encode() + b"\x1b[201~\r", LONG_QUIET)
            times.append(terminal.answer(b"H", LONG_QUIET))
            terminal.exchange(REPAINT, "Waiting longest")
            terminal.drain()
            terminal.answer(b"H")
            if line:
                terminal.answer(ESCAPE)
        times.append(terminal.answer(b"Y"))
        terminal.exchange(REPAINT, "Standing approvals")
        status = Path(f"/proc/{terminal.pid}/status").read_text()
    return times, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def seeded(lab: Lab, count: int) -> Path:
    if given := os.environ.get("BENCH_HISTORY"):
        return Path(given, f"{count}.db").resolve(strict=True)
    folder, project = lab.binary.parent / "bench", Path(__file__).parents[2]
    sources = [project / name for name in ("bench/seed.c", "db/schema.c", "db/facts.c")]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    kept = folder / f"history-{count}-{digest[:12]}.db"
    if not kept.exists() or time.time() - kept.stat().st_mtime > KEPT_SECONDS:
        for stale in folder.glob(f"history-{count}-*"):
            stale.unlink()
        lab.seconds(prints("", folder / "seed", kept.with_suffix(".part"), str(count)))
        kept.with_suffix(".part").rename(kept)
    return kept


def measure(lab: Lab) -> Iterator[Figure]:
    for count in (SMALL, LARGE):
        (lab.work / f"{count}.db").symlink_to(seeded(lab, count))
        visit(lab, count)
    small, large = zip(*((visit(lab, SMALL), visit(lab, LARGE)) for _ in range(ROUNDS)))
    names = [*(step.name for step in STEPS), *(f"overview {line}" for line in OVERVIEWS)]
    for at, name in enumerate([*names, "approvals"]):
        few, many = ([times[at] for times, _ in visits] for visits in (small, large))
        yield Figure(f"{LARGE:,} receipts: {name}", statistics.median(many) * 1000, "ms",
                     Goal(100), f"slowest {max(many) * 1000:.1f} ms")
        yield ratio(f"  {LARGE:,} / {SMALL:,}", many, few)
    yield Figure(f"{LARGE:,} receipts: peak memory", max(peak for _, peak in large), "MB", Goal(50))

    def asking(line: str, text: str) -> Command:
        return Command([lab.binary, *line.split()], lambda status, out: not status and text in out)

    for line, text in QUESTIONS:
        [times] = lab.paired([asking(line, text)], ROUNDS)
        yield Figure(line, statistics.median(times) * 1000, "ms", Goal(100))
    for form in ("", " --csv", " --json"):
        report = asking(f"report --from 365d{form}", "reviewed in ticket506")
        yield Figure(f"a year's report{form}", min(lab.paired([report], 2)[0]), "s", Goal(2))
    yield Figure("a year's report: peak memory", lab.peak_megabytes(report, 1), "MB", Goal(50))
