"""What judging a commit costs beside a plain scan, and what shared approvals add to that.

The repository has 300 modules of Python's own library, each of them edited.
"""

import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from bench.lab import SCAN_EXITS, Command, Figure, Goal, Lab, WrongResult, ratio

EDITED, FILES, EACH, ROUNDS = 300, 20, 50, 7
SETTINGS = "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n"


def run(lab: Lab, *argv: str | Path) -> str:
    done = subprocess.run(argv, cwd=lab.work, env=lab.env, capture_output=True, text=True,
                          check=False)
    if done.returncode > 1:
        raise WrongResult(f"{argv[:2]} failed: {done.stderr}")
    return done.stdout


def commit(lab: Lab) -> None:
    run(lab, "git", "add", "--all")
    run(lab, "git", "commit", "-qm", "change")


def start(lab: Lab) -> list[Path]:
    Path(lab.env["HOME"], ".gitconfig").write_text(SETTINGS)
    run(lab, "git", "init", "-q")
    library = [path for path in sorted(Path(sysconfig.get_path("stdlib")).glob("**/*.py"))
               if 2000 < path.stat().st_size < 40000 and "test" not in str(path)]
    files = [Path(shutil.copy(path, lab.work / f"m{n}.py"))
             for n, path in enumerate(library[:EDITED])]
    commit(lab)
    return files


def edit(files: list[Path]) -> None:
    for path in files:
        path.write_bytes(path.read_bytes() + b"\nEDITED = 1\n")


def approve_and_share(lab: Lab) -> None:
    for n in range(FILES):
        lab.write(f"held{n}.py", "".join(f"def f{k}(x{k}):\n    return eval(x{k})\n"
                                         for k in range(n * EACH, (n + 1) * EACH)))
    run(lab, "git", "add", "--all")
    for line in run(lab, lab.binary, "gate", "--staged", "--json").splitlines():
        run(lab, lab.binary, "approve", json.loads(line)["receipt"], "-y", "--note", "bench")
    key = Path(lab.env["HOME"], "key")
    run(lab, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    run(lab, lab.binary, "share", "--key", key)
    run(lab, "git", "reset", "-q")
    run(lab, "git", "add", ".cagecheck/allowed_signers")
    run(lab, "git", "commit", "-qm", "signers")


def measure(lab: Lab) -> Iterator[Figure]:
    files = start(lab)
    approve_and_share(lab)
    edit(files)
    # git reads each file whole that is as young as its index, until something refreshes that.
    for path in lab.work.glob("**/*.approved"):
        os.utime(path, (1e9, 1e9))
    run(lab, "git", "add", "--all")
    shutil.copytree(lab.work, none := lab.work.with_name("none"))
    run(lab, "git", "-C", none, "rm", "-qrf", ".cagecheck/approvals")

    def since(folder: Path, excused: int) -> Command:
        return Command([lab.binary, "scan", "--json", "--since", "HEAD", folder],
                       lambda status, output: status in SCAN_EXITS
                       and output.count("approved by") == excused)

    shared, unshared = lab.paired([since(lab.work, FILES * EACH), since(none, 0)], ROUNDS)
    yield ratio(f"scan --since that {FILES * EACH:,} shared approvals excuse / with none", shared,
                unshared, Goal(1.2))

    run(lab, "git", "rm", "-qrf", "held*", ".cagecheck/approvals")
    gate, scan = lab.paired(
        [Command([lab.binary, "gate", "--staged", "--json"],
                 lambda status, output: status < 2 and output.count("\n") == len(files)),
         Command([lab.binary, "scan", "--json", "."],
                 lambda status, output: status in SCAN_EXITS and output.count("\n") == len(files))],
        ROUNDS)
    yield ratio(f"gate --staged / scan, of {len(files)} edited files", gate, scan, Goal(3))
