"""What a cached environment adds to a rehearsal."""

import json
import statistics
import zipfile
from collections.abc import Iterator

from bench.lab import Command, Figure, Goal, Lab

ROUNDS, MODULES = 101, 500


def measure(lab: Lab) -> Iterator[Figure]:
    links = lab.work.parent / "links"
    links.mkdir()
    with zipfile.ZipFile(links / "alpha-1.0-py3-none-any.whl", "w") as wheel:
        for number in range(MODULES):
            wheel.writestr(f"alpha/part{number}.py", "")
        for name, text in (("METADATA", "Metadata-Version: 2.1\nName: alpha\nVersion: 1.0\n"),
                           ("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"),
                           ("RECORD", "")):
            wheel.writestr(f"alpha-1.0.dist-info/{name}", text)
    lab.env |= {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(links)}
    script = lab.write("a.py", "import importlib.util\n"
                               "print(bool(importlib.util.find_spec('alpha')))\n")

    def rehearsal(*grant: str) -> Command:
        return Command([lab.binary, "try", "--json", *grant, script], lambda status, output:
                       status != 2 and json.loads(output)["run"]["stdout"] == f"{bool(grant)}\n")

    granted, plain = lab.paired([rehearsal("--with", "alpha"), rehearsal()], ROUNDS)
    yield Figure("a second use of --with, over a run without",
                 statistics.median(a - b for a, b in zip(granted, plain)) * 1000, "ms", Goal(10),
                 f"{statistics.median(plain) * 1000:.1f} ms without, {ROUNDS} rounds")
