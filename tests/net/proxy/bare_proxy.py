"""The real proxy with no cage around its clients: the test plays the supervisor."""

import http.client
import os
import shutil
import socket
import ssl
import subprocess
import threading
from collections import namedtuple
from contextlib import ExitStack, closing, suppress

from world import BUILD, SANITIZER_REPORT

PROXY = "198.18.0.2:3128"
ANY_NAME = "198.18.0.1"
Event = namedtuple("Event", "rule act target reason")
Reply = namedtuple("Reply", "status rule headers body")


def words(message):
    return message.decode(errors="replace").split("\0")[:-1]


def reply_of(response):
    return Reply(response.status, response.getheader("X-CageCheck-Rule"), response.headers,
                 response.read())


class BareProxy(ExitStack):
    def __init__(self, world, policy, upstream="https://forge.test/team/app.git", **variables):
        super().__init__()
        folder = world.folder(world.root / f"run-{len(list(world.root.glob('run-*')))}")
        program = shutil.copy(BUILD / "cagecheck-net", folder)
        self.channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        options = world.as_user() | {"env": world.env | variables}
        with theirs:
            self.process = subprocess.Popen(
                ["sh", "-c", 'exec "$0" proxy 3>&1 >/dev/null', program], stdin=subprocess.PIPE,
                stdout=theirs, **options)
        setup = [policy, "", folder, world.work, upstream, "work", ""]
        with self.process.stdin as stream:
            stream.write("".join(f"{word}\0" for word in setup).encode())
        self.callback(self.stop)
        self.first = words(self.channel.recv(1 << 16))
        self.channel.setblocking(False)
        self.env = dict(line.split("=", 1) for line in self.first[1:] if self.first[0] == "ready")
        self.listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))

    def stop(self):
        self.channel.close()
        assert self.process.wait(20) != SANITIZER_REPORT

    def hand_over(self, connection, destination):
        with connection:
            socket.send_fds(self.channel, [destination.encode() + b"\0"], [connection.fileno()])

    def connect(self, destination=PROXY):
        """A socket, as the agent has it after connecting to that address."""
        ours = socket.create_connection(self.listener.getsockname(), timeout=20)
        self.hand_over(self.listener.accept()[0], destination)
        return ours

    def door(self, destination=PROXY):
        """A loopback address that stands for the destination, for other programs."""
        listener = self.enter_context(socket.create_server(("127.0.0.1", 0), backlog=256))
        self.callback(listener.shutdown, socket.SHUT_RDWR)

        def serve():
            with suppress(OSError):
                while True:
                    self.hand_over(listener.accept()[0], destination)
        threading.Thread(target=serve, daemon=True).start()
        return "127.0.0.1:%d" % listener.getsockname()[1]

    def secure(self, connection, name):
        context = ssl.create_default_context(cafile=self.env["SSL_CERT_FILE"])
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context.wrap_socket(connection, server_hostname=name)

    def tunnel(self, host):
        connection = self.connect()
        connection.sendall(f"CONNECT {host} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 200 ")
        return connection

    def client(self, url):
        """A client of that origin which knows of no proxy."""
        scheme, host = url.split("://")
        client = http.client.HTTPConnection(host)
        client.sock = self.connect(f"{ANY_NAME}:{client.port}")
        client.auto_open = False
        if scheme == "https":
            client.sock = self.secure(client.sock, client.host)
        return closing(client)

    def ask(self, url, path="/", body=None, method=None, **headers):
        with self.client(url) as client:
            client.request(method or ("GET" if body is None else "POST"), path, body,
                           {name.replace("_", "-"): value for name, value in headers.items()})
            return reply_of(client.getresponse())

    def raw(self, connection, request):
        with connection:
            connection.sendall(request.encode("latin-1"))
            response = http.client.HTTPResponse(connection)
            response.begin()
            return reply_of(response)

    def events(self):
        """Those since the last call. A request's event is sent before its answer."""
        found = []
        with suppress(BlockingIOError):
            while message := self.channel.recv(1 << 16):
                found.append(Event(*words(message)))
        return found

    def run(self, *command):
        """Runs a client with the agent's variables."""
        door = "http://" + self.door()
        env = {name: door if value == "http://" + PROXY else value
               for name, value in self.env.items() if name.lower() != "no_proxy"}
        return subprocess.run(command, env={"PATH": os.defpath, **env}, capture_output=True,
                              text=True, timeout=60, check=False)
