"""Checks that the includes of the C files named as arguments run one way."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the top down. A file may include from its own layer and from those below it.
LAYERS = ("tests/", "cli/", "tui/", "db/", "net/", "engine/", "engine/base/")

# cagecheck-net is a program of its own, which shares only the engine with these.
APART = ("cli/", "tui/", "db/")

# The engine's folders and files, from the top down. Each may include only from the rows below it.
ENGINE = (
    "agent root",
    "run call",
    "repo",
    "check doctor explain keep",
    "modules",
    "novelty",
    "redact receipt_json receipt_compare",
    "cage scan wording command_json",
    "receipt sandbox scratch",
    "finding command_run",
    "project",
    "boundary inputs",
    "policy intake",
    "secrets",
    "git python shell places rules presets version",
    "base",
)
ENGINE_ROWS = {module: row for row, modules in enumerate(ENGINE) for module in modules.split()}

# The libraries that only one layer, and its tests, may know.
OWNERS = {"sqlite3.h": "db/", "curses.h": "tui/", "ncurses.h": "tui/", "term.h": "tui/",
          "curl.h": "net/", "microhttpd.h": "net/", "ssl.h": "net/"}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(path: str) -> str:
    return max((layer for layer in LAYERS if path.startswith(layer)), key=len, default="")


def engine_objection(path: str, header: str) -> str:
    user, used = (Path(Path(each).parts[1]).stem for each in (path, header))
    for module in (user, used):
        if module not in ENGINE_ROWS:
            return f"give {module} a row in ENGINE, in scripts/check_includes.py"
    if user != used and ENGINE_ROWS[user] >= ENGINE_ROWS[used]:
        return f"in the engine, {user} does not lie above {used}"
    return ""


def objection(path: str, header: str) -> str:
    layer = layer_of(path)
    if header.startswith(("/", "./")) or ".." in header.split("/"):
        return "name it from the project's root"
    owner = OWNERS.get(Path(header).name if not layer_of(header) else "")
    if owner and layer not in (owner, "tests/"):
        return f"only {owner} may use it"
    if layer and layer_of(header) in LAYERS[:LAYERS.index(layer)]:
        return f"{layer} lies below {layer_of(header)}"
    if layer in APART and layer_of(header) == "net/":
        return f"{layer} and {layer_of(header)} are in different programs"
    if path.startswith("engine/") and header.startswith("engine/"):
        return engine_objection(path, header)
    return ""


def faults(path: str) -> Iterator[str]:
    for number, line in enumerate(Path(path).read_text(encoding="utf-8").split("\n"), 1):
        include = INCLUDE.match(line)
        if include and (reason := objection(path, include[1])):
            yield f"{path}:{number}: includes {include[1]}: {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults(path)) or 0)
