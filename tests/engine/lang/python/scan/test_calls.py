"""What the scan makes of library calls. Each line of a table is a program and its findings.

    CODE  ->  RULE [TARGET] | RULE [TARGET]

A line without an arrow has none. What it uses as a module is imported for it, on a line whose
findings do not count. The programs are only scanned, never run.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

from engine.lang.python.scan import signatures
from world import PYTHON, World, found

HERE = Path(__file__).parent
MODULE = re.compile(r"""(?<![\w./@"'])(\w\w+)\.[a-zA-Z]""")


def cases():
    for table in sorted(HERE.glob("calls/*.txt")):
        for line in table.read_text().splitlines():
            if line and not line.startswith("#"):
                code, _, findings = line.partition("  ->  ")
                yield code, [finding.partition(" ")[::2] for finding in findings.split(" | ")
                             if finding]


CASES = dict(cases())


def program(code):
    code = code.replace("\\n", "\n")
    return "; ".join(f"import {name}" for name in MODULE.findall(code)) + f"\n{code}\n"


def scan_all(programs):
    with World() as world:
        names = [world.write(f"{n}.py", source).name for n, source in enumerate(programs)]
        lines = world.run("scan", "--json", *names).stdout.replace(str(world.home), "~")
    receipts = {receipt["name"]: receipt for receipt in map(json.loads, lines.splitlines())}
    return [found(receipts[name]) for name in names]


@pytest.fixture(scope="module")
def findings():
    return {code: sorted((rule, target or "") for rule, line, target in results if line != 1)
            for code, results in zip(CASES, scan_all(map(program, CASES)))}


@pytest.mark.parametrize("code", CASES)
def test_a_call_gives_exactly_these_findings(findings, code):
    expected = sorted(CASES[code])
    assert [rule for rule, _ in findings[code]] == [rule for rule, _ in expected], findings[code]
    assert {finding for finding in expected if finding[1]} <= set(findings[code])


def call_of(owner, name, position, keyword):
    secret = "'/home/dev/.ssh/id_rsa'"
    if position is not None:
        arguments = "None, " * position + secret
    else:
        arguments = f"{keyword}={secret}" if keyword else ""
    if owner == "*":
        return f"\n\nunknown().{name}({arguments})\n"
    return f"import {owner.split('.')[0]}\nowner = {owner}\nowner.{name}({arguments})\n"


def test_no_row_is_hidden_by_an_alias_or_another_row():
    uses = signatures.uses(leaving_out={"MODE", "PORT", "OPTION", "CALLBACK", "DUMP"})
    calls = [call_of(*use) for use in uses]
    silent = [call for call, results in zip(calls, scan_all(calls))
              if all(line != 3 for _, line, _ in results)]
    assert len(calls) > 1000
    assert silent == []


def test_positions_and_keywords_are_those_of_the_real_functions():
    output = subprocess.check_output(
        [PYTHON, HERE / "signatures.py", "numpy", "pandas", "matplotlib", "requests", "urllib3"],
        text=True)
    *differences, compared = output.splitlines()
    assert differences == []
    assert int(compared) > 400
