"""What `agent start` costs: to start, in memory, and on each request."""

import re
import shutil
import ssl
import statistics
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.lab import PYTHON, Figure, Goal, Lab, WrongResult, prints, ratio

CONNECTIONS, ROUNDS, FILES = 100, 21, 50

# Prints the median seconds of a request on a kept connection. Then it holds all its connections
# open at once, each inside a request, until it is told to end.
CLIENT = f"""
import http.client, statistics, sys, time
from concurrent.futures import ThreadPoolExecutor
import ssl
context = ssl.create_default_context()
def connect():
    return http.client.HTTPSConnection("localhost", int(sys.argv[1]), context=context)
def ask(connection, path):
    started = time.perf_counter()
    connection.request("POST", path, b"a short question " * 60)
    answer = connection.getresponse()
    assert (answer.status, answer.read()) == (200, b"hello")
    return time.perf_counter() - started
kept = connect()
print(statistics.median(ask(kept, "/") for _ in range(1000)), flush=True)
connections = [connect() for _ in range({CONNECTIONS})]
with ThreadPoolExecutor({CONNECTIONS}) as pool:
    print(len(list(pool.map(lambda each: ask(each, "/together"), connections))), flush=True)
input()
"""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    together = threading.Barrier(CONNECTIONS, timeout=60)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/together":
            self.together.wait()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello")


class Server(ThreadingHTTPServer):
    request_queue_size = CONNECTIONS


def git(lab: Lab, *words: str) -> None:
    subprocess.run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", *words],
                   cwd=lab.work, env=lab.env, check=True, capture_output=True)


def starts(lab: Lab) -> Iterator[Figure]:
    def start(branch: str) -> float:
        return lab.seconds(prints("", lab.binary, "agent", "start", branch, "--", "true"))

    first, again, clones = [], [], []
    for turn in range(ROUNDS):
        first.append(start(f"branch{turn}"))
        again.append(start(f"branch{turn}"))
        clones.append(lab.seconds(prints("", "git", "clone", "-q", "--no-local", ".", "../clone")))
        shutil.rmtree(lab.work.parent / "clone")
    for name, times in (("a new branch", first), ("again", again)):
        yield Figure(f"agent start true, {name}", statistics.median(times) * 1000, "ms", Goal(300))
    yield ratio("agent start true, a new branch / git clone", first, clones)


def own_megabytes(pid: int) -> float:
    """The summed peaks of CageCheck's own processes, from this one down."""
    if not Path(f"/proc/{pid}/comm").read_text().startswith("cage"):
        return 0
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(peak) / 1024 + sum(own_megabytes(int(child)) for child in children)


def client(lab: Lab, port: int, *before: str | Path) -> tuple[float, int, float]:
    with subprocess.Popen([*before, PYTHON, "-c", CLIENT, str(port)], cwd=lab.work, env=lab.env,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          start_new_session=True) as process:
        assert process.stdout
        lines = [process.stdout.readline() for _ in range(2)]
        if not all(lines):
            raise WrongResult("the client did not get its answers")
        megabytes = own_megabytes(process.pid)
        process.communicate("\n")
    return float(lines[0]), int(lines[1]), megabytes


@contextmanager
def https_server(lab: Lab, handler: type[Handler]) -> Iterator[tuple[int, Path]]:
    """Its port on localhost, and its certificate."""
    pem, key = lab.work.parent / "server.pem", lab.work.parent / "server.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=localhost", "-addext",
                    "subjectAltName=DNS:localhost", "-out", pem, "-keyout", key],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)
    with Server(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True,
                                            do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port, pem
        server.shutdown()


def requests(lab: Lab) -> Iterator[Figure]:
    with https_server(lab, Handler) as (port, pem):
        policy = lab.write("../agent.ini", f"[egress]\nallow = localhost:{port}\ntrust = {pem}\n")
        direct, _, _ = client(lab, port, "env", f"SSL_CERT_FILE={pem}")
        caged, served, megabytes = client(lab, port, lab.binary, "agent", "start", "requests",
                                          "--policy", policy, "--")
    yield Figure("added to an HTTPS request on a kept connection", (caged - direct) * 1000, "ms",
                 Goal(2), f"{caged * 1000:.2f} / {direct * 1000:.2f} ms direct")
    yield Figure("connections served at once", served, "", Goal(CONNECTIONS, at_least=True))
    yield Figure("supervisor, witness and proxy with those open", megabytes, "MB", Goal(50))


def measure(lab: Lab) -> Iterator[Figure]:
    for number in range(FILES):
        lab.write(f"module{number}.py", f"def step():\n    return {number}\n" * 40)
    git(lab, "init", "-b", "main")
    git(lab, "add", ".")
    git(lab, "commit", "-m", "Begin")
    yield from starts(lab)
    yield from requests(lab)
