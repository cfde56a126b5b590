"""A model service on a loopback port, which answers from a script and keeps what it was sent."""

import contextlib
import json
import shutil
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from world import BUILD

KEY = "ZQ7W" + "3MXK5RT2NB6HJ4VD8LCP9FGS2YAE7UQK"
DONE = b"data: [DONE]\n\n"
Request = namedtuple("Request", "path headers body")


def event(text=None, finish=None, **delta):
    choice = {"delta": {"content": text, **delta}, "finish_reason": finish}
    return b"data: " + json.dumps({"choices": [choice]}, ensure_ascii=False).encode() + b"\n\n"


def reply(*steps, status=200, **headers):
    """A step is bytes, sent as a chunk; an Event to wait for; a pause; or None to hang up."""
    return status, {name.replace("_", "-"): value for name, value in headers.items()}, steps


def says(*texts):
    return reply(*map(event, texts), event(finish="stop"), DONE)


def refuses(status, body, **headers):
    return reply(json.dumps(body).encode(), status=status, **headers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        model = self.server.model
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        model.requests.append(Request(self.path, self.headers, body.decode()))
        if self.path.endswith("/models"):
            self.play(*refuses(200, {"data": [{"id": name} for name in model.names]}))
        else:
            self.play(*(model.script.pop(0) if len(model.script) > 1 else model.script[0]))

    do_POST = do_CONNECT = do_GET

    def play(self, status, headers, steps):
        self.close_connection = True
        with contextlib.suppress(OSError):
            self.send_response(status)
            headers = {"Transfer-Encoding": "chunked", "Connection": "close", **headers}
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            for step in steps:
                if step is None:
                    return
                if isinstance(step, bytes):
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(step), step))
                elif isinstance(step, float):
                    self.server.model.closing.wait(step)
                else:
                    step.wait(60)
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Model:
    def __init__(self, tls=None):
        self.requests, self.names, self.script = [], ["tiny-instruct"], [says("Some advice.")]
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.model = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/v1"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def serve(self, world):
        """The key is only ever set together with this address."""
        shutil.copy(BUILD / "cagecheck-net", world.root)
        world.env.update(VULTR_INFERENCE_BASE_URL=self.address, CAGECHECK_MODEL_API_KEY=KEY)
        return self

    @property
    def chats(self):
        return [json.loads(r.body) for r in self.requests if r.path.endswith("/completions")]
