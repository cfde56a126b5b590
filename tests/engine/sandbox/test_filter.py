"""Pins what a check's compiled filter answers on x86-64, by running it. After a change that is
meant, write check_filter.txt anew with `python3 -m engine.sandbox.test_filter`, from tests/."""

from pathlib import Path

from filters import answer, check_filter

PINNED = Path(__file__).with_name("check_filter.txt")
NUMBERS = range(472)
VALUES = sorted({*range(1, 70), *range(1000, 1040), *range(0x5400, 0x5460), 0x802c542a,
                 *(1 << bit for bit in range(64))})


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
    assert list(describe(check_filter())) == PINNED.read_text().splitlines()


def test_under_an_outer_filter_it_only_traps_more():
    allowed = [[line for line in describe(check_filter(nested))
                if "allow" in line or "errno" in line]
               for nested in (False, True)]
    assert allowed[0] == allowed[1]


def test_another_abi_goes_to_the_witness():
    program, getpid = check_filter(), 39
    assert answer(program, getpid, [0] * 6)[0] == "allow"
    assert answer(program, getpid, [0] * 6, architecture=0x40000003)[0] == "witness"
    assert answer(program, 0x40000000 + getpid, [0] * 6)[0] == "witness"


if __name__ == "__main__":
    PINNED.write_text("".join(line + "\n" for line in describe(check_filter())))
