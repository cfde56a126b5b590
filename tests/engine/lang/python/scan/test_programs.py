"""What the scan makes of whole programs. Each file in programs/ holds several:

    === what the program shows
    CODE  # -> RULE [TARGET] | RULE [TARGET]

A program gives exactly the findings that its lines name. The programs are only scanned, never run.
"""

import json
import re
from pathlib import Path

import pytest

from world import World, found


def programs():
    for file in sorted(Path(__file__).parent.glob("programs/*.txt")):
        for name, code in re.findall(r"^=== (.*)\n((?:(?!===).*\n)*)", file.read_text(), re.M):
            yield f"{file.stem}: {name}", code


PROGRAMS = dict(programs())


def expected(code):
    return sorted((rule, number, target)
                  for number, line in enumerate(code.splitlines(), 1)
                  for finding in line.partition("  # -> ")[2].split(" | ") if finding
                  for rule, _, target in [finding.partition(" ")])


@pytest.fixture(scope="module")
def findings():
    with World() as world:
        files = [world.write(f"{n}.py", code) for n, code in enumerate(PROGRAMS.values())]
        done = world.run("scan", "--json", *(file.name for file in files))
        receipts = {r["name"]: r for r in map(json.loads, done.stdout.splitlines())}
        return {name: sorted((rule, line, (target or "").replace(str(world.home), "~"))
                             for rule, line, target in found(receipts[file.name]))
                for name, file in zip(PROGRAMS, files)}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_exactly_these_findings(findings, name):
    wanted, got = expected(PROGRAMS[name]), findings[name]
    assert {finding[:2] for finding in got} == {finding[:2] for finding in wanted}, got
    assert {finding for finding in wanted if finding[2]} <= set(got)
