"""Checks that the includes of the C files named as arguments run one way."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the top down. A file may include from its own layer and from those below it.
LAYERS = ("tests/", "cli/", "tui/", "db/", "net/", "engine/", "engine/base/")

# The libraries that only one layer, and its tests, may know.
OWNERS = {"sqlite3.h": "db/", "curses.h": "tui/", "ncurses.h": "tui/", "term.h": "tui/",
          "curl.h": "net/", "microhttpd.h": "net/", "ssl.h": "net/"}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(path: str) -> str:
    return max((layer for layer in LAYERS if path.startswith(layer)), key=len, default="")


def objection(layer: str, header: str) -> str:
    if header.startswith(("/", "./")) or ".." in header.split("/"):
        return "name it from the project's root"
    owner = OWNERS.get(Path(header).name if not layer_of(header) else "")
    if owner and layer not in (owner, "tests/"):
        return f"only {owner} may use it"
    if layer and layer_of(header) in LAYERS[:LAYERS.index(layer)]:
        return f"{layer} lies below {layer_of(header)}"
    return ""


def faults(path: str) -> Iterator[str]:
    for number, line in enumerate(Path(path).read_text(encoding="utf-8").split("\n"), 1):
        include = INCLUDE.match(line)
        if include and (reason := objection(layer_of(path), include[1])):
            yield f"{path}:{number}: includes {include[1]}: {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults(path)) or 0)
