"""Pins what a check's compiled filter answers on x86-64, by running it. After a change that is
meant, write check_filter.txt anew with `python3 -m engine.sandbox.test_filter`, from tests/."""

import re
import subprocess
from pathlib import Path

from world import BUILD

PINNED = Path(__file__).with_name("check_filter.txt")
X86_64, NUMBERS = 0xc000003e, range(472)
ACTIONS = {0x7fff: "allow", 0x7fc0: "witness", 0x0005: "errno", 0x0003: "trap"}
VALUES = sorted({*range(1, 70), *range(1000, 1040), *range(0x5400, 0x5460), 0x802c542a,
                 *(1 << bit for bit in range(64))})


def compiled(name):
    text = subprocess.check_output([BUILD / "gen/mkfilter", "x86_64"], text=True)
    body = re.search(rf" {name}\[\] = {{(.*?)}};", text, re.S)[1]
    return [[int(word, 0) for word in step.split(",")] for step in re.findall("{(.*)}", body)]


def answer(program, number, arguments, architecture=X86_64):
    """What the filter says, and whether it looked at an argument."""
    words = [number, architecture, 0, 0]
    words += [value >> shift & 0xffffffff for value in arguments for shift in (0, 32)]
    at, value, looked = 0, 0, False
    while True:
        code, if_so, if_not, constant = program[at]
        at += 1
        if code == 0x06:
            action = ACTIONS[constant >> 16]
            return action + f" {constant & 0xffff}" * (action == "errno"), looked
        if code == 0x20:
            value, looked = words[constant // 4], looked or constant >= 16
        elif code == 0x54:
            value &= constant
        elif code == 0x05:
            at += constant
        else:
            holds = {0x15: value == constant, 0x25: value > constant, 0x35: value >= constant}
            at += if_so if holds[code] else if_not


def describe(program):
    """Each call's answer with no arguments, and the single arguments that change it."""
    for number in NUMBERS:
        usual, looked = answer(program, number, [0] * 6)
        line = f"{number} {usual}"
        for position in range(6 if looked else 0):
            others = [f"{value:x}" for value in VALUES if usual != answer(
                program, number, [value * (at == position) for at in range(6)])[0]]
            if others:
                line += f"; not if {position} is " + (
                    "set" if len(others) == len(VALUES) else " ".join(others))
        if line != f"{number} witness":
            yield line


def test_a_checks_filter_is_as_pinned():
    assert list(describe(compiled("filter_program"))) == PINNED.read_text().splitlines()


def test_another_abi_goes_to_the_witness():
    program, getpid = compiled("filter_program"), 39
    assert answer(program, getpid, [0] * 6)[0] == "allow"
    assert answer(program, getpid, [0] * 6, architecture=0x40000003)[0] == "witness"
    assert answer(program, 0x40000000 + getpid, [0] * 6)[0] == "witness"


if __name__ == "__main__":
    PINNED.write_text("".join(line + "\n" for line in describe(compiled("filter_program"))))
