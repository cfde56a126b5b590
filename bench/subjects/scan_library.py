"""A scan of Python's own library against ast.parse of the same files, each on one core.

Where they are on PATH, ruff is put beside the scan and Bandit beside ast.parse in the same way.
"""

import json
import shutil
import statistics
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from bench.lab import MB, PYTHON, Command, Figure, Goal, Lab, one_core, prints, ratio

# Other people's packages, and test data that is broken on purpose.
LEFT_OUT = {"site-packages", "dist-packages", "test", "tests"}
BANDIT_TAKES_ONE_IN = 10
PARSE = """\
import ast, sys
for path in sys.argv[1:]:
    with open(path, "rb") as file:
        ast.parse(file.read())
"""


def library_files() -> list[Path]:
    root = Path(sysconfig.get_path("stdlib"))
    return [path for path in sorted(root.rglob("*.py"))
            if not LEFT_OUT & set(path.relative_to(root).parts) and path.read_bytes().strip()]


def size_of(files: list[Path]) -> float:
    return sum(path.stat().st_size for path in files) / MB


def parse(files: list[Path]) -> Command:
    return prints("", PYTHON, "-c", PARSE, *files)


def ruff(program: str, files: list[Path]) -> Command:
    def is_right(status: int, output: str) -> bool:
        return status == 1 and all(str(found["code"]).startswith("S")
                                   for found in json.loads(output))

    return Command([program, "check", "--isolated", "--no-cache", "--select", "S",
                    "--output-format", "json", *files], is_right)


def bandit(program: str, files: list[Path]) -> Command:
    def is_right(status: int, output: str) -> bool:
        report = json.loads(output) if status in (0, 1) and output else {}
        return bool(report and not report["errors"]
                    and all(str(path) in report["metrics"] for path in files))

    return Command([program, "--quiet", "--format", "json", *files], is_right)


def measure(lab: Lab) -> Iterator[Figure]:
    files = library_files()
    peers = [ruff(program, files)] if (program := shutil.which("ruff")) else []
    with one_core():
        parsed, scanned, *linted = lab.paired([parse(files), lab.scan(files), *peers], 7)
    yield ratio("ast.parse / scan, of Python's library", parsed, scanned)
    yield Figure("  scanned in a second", size_of(files) / statistics.median(scanned), "MB",
                 detail=f"{len(files)} files, {size_of(files):.1f} MB")
    for times in linted:
        yield ratio("ruff check --select S / scan", times, scanned, Goal(1.25, at_least=True))
    if program := shutil.which("bandit"):
        sample = files[::BANDIT_TAKES_ONE_IN]
        with one_core():
            parsed, times = lab.paired([parse(sample), bandit(program, sample)], 3)
        yield ratio(f"  ast.parse / Bandit, of one file in {BANDIT_TAKES_ONE_IN}", parsed, times)
