"""Compares the call tables with the signatures in the standard library and the named packages.

    python3 tests/engine/lang/python/scan/signatures.py [PACKAGE...]

It prints each argument whose position or keyword differs, and then how many it compared.
"""

import importlib
import inspect
import itertools
import re
import subprocess
import sys
import warnings
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[5]
ROW = re.compile(r'\{\s*"([^"]+)",\s*"([^"]+)",\s*(?:\.uses = )?\{((?:\s*\{\s*USE_[^{}]*\},?)+)')
USE = re.compile(r'\{\s*USE_(\w+),\s*(\d+|BY_KEYWORD)(?:,\s*"(\w+)")?')
# Where the methods that are known by name alone come from.
RECEIVERS = ["pandas.DataFrame()", "polars.DataFrame()", "matplotlib.figure.Figure()"]


def uses(leaving_out=()):
    """The owner, name, position and keyword of each argument that a row uses."""
    tables = sorted(PROJECT.glob("engine/lang/python/scan/calls/*.c"))
    text = subprocess.check_output(["cc", "-E", "-P", "-I", PROJECT, *tables], text=True)
    for owners, names, arguments in ROW.findall(re.sub(r'"\s+"', "", text)):
        for owner, name, (kind, position, keyword) in itertools.product(
                owners.split(), names.split(), USE.findall(arguments)):
            if kind not in leaving_out:
                yield owner, name, int(position) if position.isdigit() else None, keyword


def find(dotted):
    found, *parts = dotted.split(".")
    found = importlib.import_module(found)
    for part in parts:
        found = getattr(found, part, None) or importlib.import_module(f"{found.__name__}.{part}")
    return found


def parameters_of(owner, name):
    try:
        function = find(f"{owner.replace('()', '')}.{name}")
        parameters = list(inspect.signature(function).parameters.values())
    except Exception:  # not in this version, written in C, or a proxy that wants credentials
        return None
    return parameters[1:] if parameters and parameters[0].name == "self" else parameters


def agrees(parameters, position, keyword):
    named = {p.name: None if p.kind == p.KEYWORD_ONLY else at for at, p in enumerate(parameters)
             if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    if keyword in named:
        return position is None or named[keyword] in (position, None)
    if position is None:
        return not keyword or any(p.kind == p.VAR_KEYWORD for p in parameters)
    return position not in named.values()


def main(packages):
    warnings.simplefilter("ignore")
    compared = 0
    for listed, name, position, keyword in uses():
        for owner in RECEIVERS if listed == "*" else [listed]:
            parameters = parameters_of(owner, name) if owner.split(".")[0] in packages else None
            compared += parameters is not None
            if parameters is not None and not agrees(parameters, position, keyword):
                print(f"{owner}.{name} {position} {keyword}:", *(p.name for p in parameters))
    print(compared)


if __name__ == "__main__":
    main({*sys.stdlib_module_names, *sys.argv[1:]})
