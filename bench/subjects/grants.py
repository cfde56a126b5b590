"""What the proxy costs a rehearsal, as its code times the requests, over the same code uncaged."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.lab import PYTHON, Figure, Goal, Lab, WrongResult, ratio
from bench.subjects.agent import Handler, https_server, own_megabytes

REQUESTS, MEGABYTES, ROUNDS = 200, 200, 7

# Prints the seconds that it took, from before it connects.
CLIENT = """
import requests, sys, time
url, count = sys.argv[1], int(sys.argv[2])
started = time.perf_counter()
with requests.Session() as session:
    sizes = [sum(map(len, session.get(url, stream=True).iter_content(1 << 16)))
             for _ in range(count)]
assert set(sizes) == {int(url.rpartition("/")[2])}
print(time.perf_counter() - started)
"""


class Sized(Handler):
    def do_GET(self) -> None:
        size = int(self.path[1:])
        piece = b"." * min(size, 1 << 20)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (size, piece))
        for _ in range(size // len(piece) - 1):
            self.wfile.write(piece)


def timed(lab: Lab, pem: Path, *argv: str | Path) -> tuple[float, float]:
    """The client's seconds, and the most megabytes that CageCheck's processes held."""
    env = lab.env | {"SSL_CERT_FILE": str(pem), "REQUESTS_CA_BUNDLE": str(pem)}
    peak = 0.0
    with subprocess.Popen(argv, cwd=lab.work, env=env, stdout=subprocess.PIPE) as process:
        while True:
            try:
                printed = process.communicate(timeout=0.1)[0]
                break
            except subprocess.TimeoutExpired:
                try:
                    peak = max(peak, own_megabytes(process.pid))
                except (OSError, IndexError):  # it ended meanwhile
                    pass
    if process.returncode:
        raise WrongResult(f"the client failed: {printed[:1000]!r}")
    return float(json.loads(printed)["run"]["stdout"] if argv[0] == lab.binary else printed), peak


def measure(lab: Lab) -> Iterator[Figure]:
    script = lab.write("client.py", CLIENT)
    with https_server(lab, Sized) as (port, pem):
        for name, size, count, goal in ((f"{REQUESTS} small HTTPS requests", 100, REQUESTS, 1.5),
                                        (f"a {MEGABYTES} MB download", MEGABYTES << 20, 1, 2)):
            words = (f"https://localhost:{port}/{size}", str(count))
            rounds = [(timed(lab, pem, lab.binary, "try", "--json", "--net", f"localhost:{port}",
                             script, "--", *words), timed(lab, pem, PYTHON, script, *words))
                      for _ in range(ROUNDS)]
            yield ratio(f"{name}, through the proxy / direct", [caged[0] for caged, _ in rounds],
                        [direct[0] for _, direct in rounds], Goal(goal))
            yield Figure(f"witness and proxy, with {name}", max(caged[1] for caged, _ in rounds),
                         "MB", Goal(50))
