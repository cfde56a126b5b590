"""HTTP and TLS servers on loopback, which keep what they were sent.

    authority = Authority(folder)            # the policy needs `trust = {authority.file}`
    with Server(authority) as server:        # or Server() for plain HTTP
        server.routes["/x"] = lambda h: h.answer(b"{}", 201)
        ...                                  # and `allow = {server.host}`
        assert server.requests[0].body == b"..."

libcurl answers localhost and names under it by itself, so no test looks a name up.
"""

import contextlib
import ssl
import subprocess
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAMES = "DNS:localhost,DNS:api.localhost,DNS:other.localhost,IP:127.0.0.1"
Request = namedtuple("Request", "method path headers body")


class Authority:
    """An authority, and one certificate from it for all of the names."""

    def __init__(self, folder, names=NAMES):
        self.file, key = folder / "authority.pem", folder / "authority.key"
        leaf, leaf_key = folder / "server.pem", folder / "server.key"
        new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes", "-days", "2"]
        for rest in (["-subj", "/CN=Test authority", "-out", self.file, "-keyout", key],
                     ["-subj", "/CN=Test server", "-out", leaf, "-keyout", leaf_key,
                      "-CA", self.file, "-CAkey", key, "-addext", "subjectAltName=" + names,
                      "-addext", "basicConstraints=CA:FALSE"]):
            subprocess.run(new + rest, check=True, capture_output=True)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(leaf, leaf_key)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(Request(self.command, self.path, self.headers, self.body))
        self.server.routes.get(self.path.partition("?")[0], Handler.answer)(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_TRACE = serve

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def answer(self, body=b"hello", status=200, **headers):
        self.begin(status, Content_Length=len(body), **headers)
        if self.command != "HEAD":
            self.wfile.write(body)

    def stream(self, pieces, **headers):
        """Sends each piece as a chunk, as soon as the iterable gives it."""
        self.begin(Transfer_Encoding="chunked", **headers)
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Answers "hello", unless `routes` has a function for the path."""

    request_queue_size = 256

    def __init__(self, authority=None, name="localhost", address=("127.0.0.1", 0), handler=Handler):
        super().__init__(address, handler)
        self.authority, self.routes, self.requests, self.connections = authority, {}, [], 0
        self.port = self.server_port
        self.host = f"{name}:{self.port}"
        self.url = f"{'https' if authority else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def get_request(self):
        connection, peer = super().get_request()
        self.connections += 1
        if self.authority:
            connection = self.authority.context.wrap_socket(connection, server_side=True,
                                                            do_handshake_on_connect=False)
        return connection, peer

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
