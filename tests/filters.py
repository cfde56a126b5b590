"""Runs the compiled seccomp filters for x86-64, outside the kernel."""

import re
import subprocess

from world import BUILD

X86_64 = 0xc000003e
ACTIONS = {0x7fff: "allow", 0x7fc0: "witness", 0x0005: "errno", 0x0003: "trap"}


def _filters():
    """By name, and the names of a check's own two."""
    text = subprocess.check_output([BUILD / "gen/mkfilter", "x86_64"], text=True)
    programs = {name: [[int(word, 0) for word in step.split(",")]
                       for step in re.findall("{(.*)}", body)]
                for name, body in re.findall(r" (filter_\d+)\[\] = {(.*?)};", text, re.S)}
    return programs, re.search(r"check: (\w+), and nested (\w+)", text).groups()


def check_filter(nested=False):
    programs, names = _filters()
    return programs[names[nested]]


def command_filters():
    programs, names = _filters()
    return [program for name, program in programs.items() if name not in names]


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
