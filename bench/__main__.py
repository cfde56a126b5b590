"""Measures the built program against its peers. docs/performance.md gives the method.

A subject is a module in bench/subjects with `measure(lab)`, which yields figures.
"""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
import tempfile
from pathlib import Path

from bench import subjects
from bench.lab import Figure, Lab, WrongResult

ROW = "{:<60} {:>9}  {:<22} {}"


def row(figure: Figure) -> str:
    goal = ""
    if figure.goal:
        goal = f"{figure.goal}: {'met' if figure.goal.met_by(figure.value) else 'MISSED'}"
    return ROW.format(figure.name, f"{figure.value:.2f} {figure.unit:<2}", goal, figure.detail)


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(subjects.__path__)]
    parser = argparse.ArgumentParser(prog="bench")
    parser.add_argument("binary", type=Path)
    parser.add_argument("subjects", nargs="*", help=f"any of: {', '.join(known)}")
    options = parser.parse_args()
    if unknown := set(options.subjects) - set(known):
        parser.error(f"no subject {min(unknown)}; there are: {', '.join(known)}")

    print(f"Linux {platform.release()} on {platform.machine()}, {os.cpu_count()} cores, "
          f"load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}")
    print(ROW.format("", "median", "goal", ""))
    binary = options.binary.resolve()
    for name in options.subjects or known:
        # Beside the binary, since /tmp may be in memory, where a durable receipt costs nothing.
        with tempfile.TemporaryDirectory(prefix="bench-", dir=binary.parent) as folder:
            subject = importlib.import_module(f"{subjects.__name__}.{name}")
            if not options.subjects and getattr(subject, "ONLY_BY_NAME", False):
                continue
            try:
                for figure in subject.measure(Lab(binary, Path(folder))):
                    print(row(figure), flush=True)
            except WrongResult as error:
                print(f"bench: {name}: {error}", file=sys.stderr)
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
