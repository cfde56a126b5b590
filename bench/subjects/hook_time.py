"""What an agent waits for at each tool call."""

import json
import shlex
import statistics
import subprocess
from collections.abc import Iterator

from bench.lab import Command, Figure, Goal, Lab, prints, ratio

FOLDERS, FILES = 2500, 20

CALLS: dict[str, tuple[str, dict[str, str], Goal | None]] = {
    "a command with no Python": (
        "Bash", {"command": "cd src && grep -rn TODO . 2>&1 | head > ../todo.txt"}, Goal(3)),
    "a file with no Python": (
        "Write", {"file_path": "notes.md", "content": "A line of notes.\n" * 500}, Goal(3)),
    "running the tests": ("Bash", {"command": "python3 -m pytest -q"}, Goal(3)),
    "500 lines of Python": (
        "Write", {"file_path": "job.py", "content": "print(sum(range(9)))\n" * 500}, None),
}


def figures(lab: Lab, name: str, call: dict[str, object], goal: Goal | None) -> Iterator[Figure]:
    def fed(*argv: str) -> Command:
        return prints("", "sh", "-c", f"exec {shlex.join(argv)} < call.json")

    lab.write("call.json", json.dumps(call))
    hook, idle = lab.paired([fed(str(lab.binary), "hook", "claude"), fed("/bin/true")], 201)
    yield Figure(f"hook, {name}", statistics.median(hook) * 1000, "ms", goal)
    yield ratio("  the same / true", hook, idle)


def measure(lab: Lab) -> Iterator[Figure]:
    for name, (tool, fields, goal) in CALLS.items():
        yield from figures(lab, name, {"tool_name": tool, "tool_input": fields}, goal)
    large = lab.work.with_name("large")
    for number in range(FOLDERS):
        folder = large / f"part{number // 50}" / f"package{number}"
        folder.mkdir(parents=True)
        for module in range(FILES):
            (folder / f"module{module}.py").touch()
    subprocess.run(["git", "init", "-q", large], env=lab.env, check=True)
    command = "sed -i s/a/b/ part0/package0/module0.py && make test"
    yield from figures(lab, f"looking for edits among {FOLDERS * FILES:,} modules", {
        "tool_name": "Bash", "cwd": str(large), "tool_input": {"command": command}}, Goal(20))
