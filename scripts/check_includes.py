"""Checks the layout of the C files named as arguments: includes run one way, between folders and
within each, and no two headers give one name to a type."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the top down. A file may include from its own folder and from the rows below it.
ROWS = (
    "tests bench tools",
    "cli",
    "tui",
    "app",
    "db net",
    "engine/workspace engine/explain engine/rehearsal engine/packages",
    "engine/change engine/command",
    "engine/check engine/shadow engine/egress",
    "engine/change/loss engine/meter",  # which a check asks too
    "engine/change/changes",
    "engine/sandbox engine/receipt",
    "engine/lang",
    "engine/finding",
    "engine/policy",
    "engine/git",
    "engine/base",
)
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders.split()}

# The libraries that only some folders, and the tests, may know.
OWNERS = {"sqlite3.h": "db engine/change/loss", "curses.h": "tui", "ncurses.h": "tui",
          "term.h": "tui", "curl.h": "net", "microhttpd.h": "net", "ssl.h": "net"}

# The parts of a grammar call each other, as do those of the interpreter that walks its tree.
RECURSIVE = ("engine/lang/python/syntax/", "engine/lang/python/scan/")

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
TYPE = re.compile(r"^(?:typedef [^(\n]*|typedef VEC.*|\}) (\w+);", re.MULTILINE)


def folder_of(path: str) -> str:
    """The deepest of ROWS that holds it, which may be one module."""
    return max((folder for folder in ROW_OF if path.startswith((folder + "/", folder + "."))),
               key=len, default="")


def objection(path: str, header: str) -> str:
    user, used = folder_of(path), folder_of(header)
    if header.startswith(("/", "./")) or ".." in header.split("/"):
        return "name it from the project's root"
    if not user or (header.startswith("engine/") and not used):
        return "each file lies in one of the folders of ROWS, in scripts/check_includes.py"
    owner = OWNERS.get(Path(header).name if not used else "")
    if owner and user not in (*owner.split(), "tests"):
        return f"only {'/ and '.join(owner.split())}/ may use it"
    if used == "net" and user not in ("net", "tests"):
        return "cagecheck-net is a program of its own"
    if used and used != user and ROW_OF[user] >= ROW_OF[used] and ROW_OF[user]:
        return f"{user}/ does not lie above {used}/"
    return ""


def includes(path: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(Path(path).read_text(encoding="utf-8").split("\n"), 1):
        if include := INCLUDE.match(line):
            yield number, include[1]


def cycles(paths: list[str]) -> Iterator[str]:
    """Among modules, each of which is a header and the source of its name."""
    uses: dict[str, set[str]] = {}
    for path in paths:
        module = path[:-2]
        uses.setdefault(module, set()).update(
            header[:-2] for _, header in includes(path)
            if header[:-2] != module and not (path.startswith(RECURSIVE)
                                              and header.startswith(RECURSIVE)))
    while True:
        try:
            TopologicalSorter(uses).prepare()
            return
        except CycleError as error:
            cycle = error.args[1]
            yield "these include each other: " + " <- ".join(cycle)
            uses[cycle[1]].remove(cycle[0])


def faults(paths: list[str]) -> Iterator[str]:
    types: dict[str, str] = {}
    for path in paths:
        for number, header in includes(path):
            if reason := objection(path, header):
                yield f"{path}:{number}: includes {header}: {reason}"
        if path.endswith(".h") and ROW_OF.get(folder_of(path)):
            for name in TYPE.findall(Path(path).read_text(encoding="utf-8")):
                if types.setdefault(name, path) != path:
                    yield f"{path}: {types[name]} has a type {name} too"
    yield from cycles(paths)


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1:])) or 0)
