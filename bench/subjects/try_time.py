"""What a rehearsal costs, with and without namespaces, each time over a peer in the same rounds."""

import json
import os
import resource
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.lab import MB, Command, Figure, Goal, Lab, WrongResult, prints, ratio
from bench.subjects.check_time import bubblewrap
from bench.subjects.run_time import PROJECT

BLOCK = 512
FILES_A_FOLDER = 100


class Walls:
    """Rehearses under a policy that has namespaces on or off."""

    def __init__(self, lab: Lab, namespaces: str) -> None:
        self.lab, self.name = lab, f"namespaces {namespaces}"
        self.policy = Path(lab.env["HOME"], namespaces, "policy.ini")
        self.policy.parent.mkdir()
        self.policy.write_text(f"[cage]\nnamespaces = {namespaces}\n")
        self.receipt: dict[str, Any] = {}

    def rehearse(self, folder: Path, line: str, changes: int = 0, output: str = "") -> Command:
        """It must pass, print `output`, and leave at least so many changes, or else none."""
        def is_right(status: int, printed: str) -> bool:
            self.receipt = json.loads(printed) if status == 0 else {}
            return bool(self.receipt and self.receipt["run"]["stdout"] == output
                        and changes <= len(self.receipt["changes"])
                        and bool(changes) == bool(self.receipt["changes"]))

        return Command([self.lab.binary, "try", "--json", "--policy", self.policy, "--in", folder,
                        "-c", line], is_right)


def plant(lab: Lab, count: int) -> Path:
    top = lab.work / str(count)
    for number in range(count):
        folder = top / str(number // FILES_A_FOLDER)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(f"file {number} has a few words in it\n" * 20)
    return top


def uncaged(folder: Path, line: str, output: str = "") -> Command:
    return prints(output, "env", "-C", folder, "bash", "-c", line)


def compare(walls: list[Walls], name: str, tried: Callable[[Walls], Command], peer: Command,
            rounds: int, goal: Goal | None) -> Iterator[Figure]:
    *caged, other = walls[0].lab.paired([*map(tried, walls), peer], rounds)
    for each, times in zip(walls, caged):
        yield ratio(f"{name} ({each.name})", times, other, goal)


def starting(lab: Lab, walls: list[Walls]) -> Iterator[Figure]:
    wrapper = bubblewrap(lab)
    yield from compare(walls, f"try -c true / {'bubblewrap' if wrapper else 'bash alone'}",
                       lambda each: each.rehearse(lab.work, "true"),
                       prints("", *wrapper, "bash", "-c", "true"), 101,
                       Goal(2) if wrapper else None)


def editing_one(lab: Lab, walls: list[Walls]) -> Iterator[Figure]:
    trees = [plant(lab, 100_000), plant(lab, 100)]
    for each in walls:
        large, small = lab.paired([each.rehearse(top, "echo >> 0/0.txt", 1) for top in trees], 51)
        yield ratio(f"one edit among 100,000 files / 100 ({each.name})", large, small, Goal(1.5))


def compiling(lab: Lab, walls: list[Walls]) -> Iterator[Figure]:
    for name in ("caged", "uncaged"):
        shutil.copytree(PROJECT, lab.work / name, ignore=shutil.ignore_patterns("build", ".git"))
    objects = [f"build/{source.relative_to(PROJECT).with_suffix('.o')}"
               for part in ("base", "policy") for source in (PROJECT / "engine" / part).glob("*.c")]
    line = f"make --always-make -j1 {' '.join(objects)} > /dev/null"
    yield from compare(walls, f"compiling {len(objects)} files / uncaged",
                       lambda each: each.rehearse(lab.work / "caged", line, len(objects)),
                       uncaged(lab.work / "uncaged", line), 3, Goal(1.2))


def reading(lab: Lab, walls: list[Walls]) -> Iterator[Figure]:
    top = plant(lab, 20_000)
    # Files as young as the index would be hashed again by every status.
    lab.seconds(uncaged(top, "find . -type f -exec touch -d yesterday {} + && git init -q && "
                             "git add -A && git -c user.name=a -c user.email=a@example.com "
                             "-c gc.auto=0 commit -qm all"))
    for name, line, output, bound in [
            ("git status", "git status --short", "", 10),
            ("grep -r", "grep -rl --exclude-dir=.git 'file 777 '", "7/777.txt\n", 7)]:
        yield from compare(walls, f"{name} in 20,000 files / uncaged",
                           lambda each: each.rehearse(top, line, 0, output),
                           uncaged(top, line, output), 7, Goal(bound))


def editing_many(lab: Lab, walls: list[Walls]) -> Iterator[Figure]:
    top, line = plant(lab, 10_000), "sed -i 1s/few/dozen/ */*0.txt"
    by_hand = (f"copy=$(mktemp -dp ..) && cp -a . $copy && (cd $copy && {line}) && "
               "diff -r . $copy | grep -c ^diff")
    yield from compare(walls, "editing 1,000 of 10,000 / cp -a and diff",
                       lambda each: each.rehearse(top, line, 1000), uncaged(top, by_hand, "1000\n"),
                       7, Goal(0.5))


def rename_and_apply(walls: Walls, folder: Path) -> float:
    old = next(folder.iterdir())
    lab, new, inode = walls.lab, folder / f"{old.name}x", old.stat().st_ino
    seconds = lab.seconds(walls.rehearse(folder, f"mv {old.name} {new.name}", 1))
    for words in (["approve", "--yes"], ["apply"]):
        seconds += lab.seconds(Command([lab.binary, *words, walls.receipt["id"]],
                                       lambda status, _: status == 0))
    if not new.exists() or new.stat().st_ino != inode:
        raise WrongResult(f"{new} is not the file that was renamed")
    return seconds


def renaming(lab: Lab, walls: list[Walls]) -> Iterator[Figure]:
    piece = os.urandom(MB)
    for name, megabytes in (("large", 2048), ("small", 1)):
        (lab.work / name).mkdir()
        with (lab.work / name / "x").open("wb") as file:
            file.writelines([piece] * megabytes)
            os.fsync(file.fileno())
    for each in walls:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
        large, small = zip(*[[rename_and_apply(each, lab.work / name)
                              for name in ("large", "small")] for _ in range(5)])
        blocks = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before
        yield ratio(f"renaming and applying 2 GB / 1 MB ({each.name})", list(large), list(small))
        yield Figure(f"written to the disk for each ({each.name})",
                     blocks * BLOCK / MB / len(large + small), "MB", Goal(1))


def measure(lab: Lab) -> Iterator[Figure]:
    walls = [Walls(lab, "auto"), Walls(lab, "off")]
    for work in (starting, editing_one, compiling, reading, editing_many, renaming):
        yield from work(lab, walls)
