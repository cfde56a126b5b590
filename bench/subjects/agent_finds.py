"""How often an agent is refused for sending or pushing ordinary source code."""

import json
import shutil
import subprocess
import sysconfig
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.lab import MB, PYTHON, Figure, Goal, Lab, WrongResult
from bench.subjects.agent import git

ONLY_BY_NAME = True  # it takes minutes
LARGEST, FILES_A_COMMIT = 4 * MB, 500

# Sends each file as it is, as a model's request holds it, and as a diff inside a tool's call. Then
# it pushes them all. The first is a control, which must be refused each time.
CLIENT = f"""
import http.client, json, subprocess, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
def git(*words):
    return subprocess.run(["git", *words], capture_output=True, text=True)
def refused(body):
    connection.request("POST", "/", body.encode())
    answer = connection.getresponse()
    return answer.read() != b"hello"
paths, requests, pushes = json.load(sys.stdin), [], []
for path in paths:
    text = open(path, encoding="utf-8").read()
    call = json.dumps({{"patch": "+" + text.replace("\\n", "\\n+")}})
    if any([refused(body) for body in (text, json.dumps([text]), json.dumps([call]))]):
        requests.append(path)
starts = [0, *range(1, len(paths), {FILES_A_COMMIT})]
for start, end in zip(starts, [*starts[1:], len(paths)]):
    for number in range(start, end):
        with open(paths[number], "rb") as source, open(f"{{number}}.txt", "wb") as copy:
            copy.write(source.read())
    git("add", "-A").check_returncode()
    git("commit", "-m", "Add files").check_returncode()
    if (done := git("push")).returncode:
        pushes.append(done.stderr)
        git("reset", "--hard", "HEAD~").check_returncode()
print(json.dumps([requests, pushes, len(starts) - 1]))
"""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello")


def is_text(path: Path) -> bool:
    try:
        return (not path.is_symlink() and path.stat().st_size <= LARGEST
                and "\0" not in path.read_text(encoding="utf-8"))
    except (OSError, UnicodeError):
        return False


def folders() -> list[Path]:
    npm = shutil.which("npm")
    return [Path(sysconfig.get_path("stdlib")), Path("/usr/include"),
            *([Path(npm).resolve().parent.parent] if npm else [])]


def measure(lab: Lab) -> Iterator[Figure]:
    files = sorted(path for folder in folders() for path in folder.rglob("*") if is_text(path))
    control = lab.write("control", "gh" + "p_" + "R8mK2xQv7LnT4wYc9HdZ3bJs6FgA1eUo5PiN")
    git(lab, "init", "-b", "main")
    git(lab, "commit", "--allow-empty", "-m", "Begin")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.server_port
        policy = lab.write("../agent.ini", f"[egress]\nallow = 127.0.0.1:{port}\n[cage]\n"
                           + "".join(f"read = {path}\n" for path in [*folders(), control]))
        done = subprocess.run(
            [lab.binary, "agent", "start", "finds", "--policy", policy, "--", PYTHON, "-c", CLIENT,
             str(port)], input=json.dumps([str(path) for path in [control, *files]]),
            cwd=lab.work, env=lab.env, capture_output=True, text=True, check=False)
        server.shutdown()
    if done.returncode:
        raise WrongResult(f"the client failed: {done.stderr}")
    requests, pushes, commits = json.loads(done.stdout)
    if requests[:1] != [str(control)] or not pushes or "line 1 of 0.txt" not in pushes[0]:
        raise WrongResult("a token was not refused")
    size = sum(path.stat().st_size for path in files) / MB
    yield Figure("ordinary files refused in a request", len(requests) - 1, "", Goal(0),
                 " ".join([f"of {len(files)}, {size:.0f} MB", *requests[1:]]))
    yield Figure("pushes of them refused", len(pushes) - 1, "", Goal(0),
                 " ".join([f"of {commits}", *pushes[1:]]))
