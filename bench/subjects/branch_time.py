"""How soon the review of a branch of 1,000 changed files opens, beside `git diff` on it.

A third of the files are Python. A push makes the review, so opening one finds it made.
"""

import statistics
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from bench.lab import Command, Figure, Goal, Lab, ratio
from bench.subjects.commit_time import SETTINGS, commit, run
from bench.terminal import on_terminal

FILES, ROUNDS = 1000, 9
F3 = b"\x1bOR"


def plant(lab: Lab) -> None:
    Path(lab.env["HOME"], ".gitconfig").write_text(SETTINGS)
    run(lab, "git", "init", "-q")
    texts = [path.read_bytes()
             for path in sorted(Path(sysconfig.get_path("stdlib")).glob("**/*.py"))
             if 2000 < path.stat().st_size < 20000 and "test" not in str(path)]
    files = [lab.work / f"part{n % 20}/file{n}.{('py', 'js', 'md')[n % 3]}" for n in range(FILES)]
    for ending in b"", b"\nEDITED = 1\n":
        for n, path in enumerate(files):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(texts[n % len(texts)] + b"# %d\n" % n + ending)
        commit(lab)
        run(lab, "git", "checkout", "-qB", "work")
    run(lab, "git", "checkout", "-q", "main")


def measure(lab: Lab) -> Iterator[Figure]:
    plant(lab)
    diff = Command(["git", "diff", "main...work"],
                   lambda status, output: output.count("\n+EDITED") == FILES)

    def review(name: str) -> Command:
        return Command([lab.binary, "agent", "review", name],
                       lambda status, output: status != 2 and f"{FILES} changed" in output)

    first = []
    for n in range(ROUNDS):
        run(lab, "git", "branch", f"fresh{n}", "work")
        first.append(lab.seconds(review(f"fresh{n}")))
    opened, peer = lab.paired([review("work"), diff], ROUNDS)
    yield ratio(f"agent review / git diff, of {FILES:,} files", opened, peer, Goal(2))
    shown = []
    for _ in range(ROUNDS):
        with on_terminal(lab, [lab.binary, "tui"]) as terminal:
            terminal.exchange(b"", "Verdict")
            terminal.drain()
            shown.append(terminal.exchange(F3, "seen"))
    yield ratio("its Changes page in the Queue / git diff", shown, peer, Goal(2))
    yield ratio("making that review, with its scan / git diff", first,
                [statistics.median(peer)] * ROUNDS)
