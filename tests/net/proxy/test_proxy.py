"""What the proxy lets out and what it refuses. Every name here is one that libcurl answers itself,
or is refused before any lookup."""

import base64
import gzip
import hashlib
import http.client
import json
import os
import select
import socket
import struct
import subprocess
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from net.proxy.bare_proxy import ANY_NAME, BareProxy, reply_of
from servers import Authority, Server
from world import PYTHON, World

SHAPED = "gh" + "p_" + "k3Jd9Qx7Lm2Vb8Zr5Tn1Wc6Hy4Fs0Ga9Pe7U"
OWN = "plum7-" + "Harbor-Quartz-91xk"
REAL = "real4-" + "Lantern-Moss-Zq83vt"
MB = 1024 * 1024


@pytest.fixture(scope="module")
def shared():
    with ExitStack() as stack:
        world = stack.enter_context(World())
        authority = Authority(world.outside)
        servers = {name: stack.enter_context(server) for name, server in {
            "plain": Server(name="api.localhost"), "tls": Server(authority, "api.localhost"),
            "other": Server(authority, "other.localhost"), "forge": Server(authority),
            "wild": Server(name="a.wild.localhost"),
            "misnamed": Server(authority, "misnamed.localhost")}.items()}
        net = SimpleNamespace(world=world, authority=authority, servers=servers, **servers)
        net.policy = f"""[egress]
allow = {net.plain.host}\nallow = {net.tls.host}\nallow = {net.other.host}
allow = {net.misnamed.host}\nallow = {net.forge.host}\nallow = 127.0.0.1:{net.tls.port}
allow = *.wild.localhost:{net.wild.port}\ndeny = bad.wild.localhost
token = SERVICE_TOKEN {net.tls.host} {net.plain.host}\ngithub_api = {net.forge.host}
"""
        net.proxy = stack.enter_context(BareProxy(
            world, net.policy + f"trust = {authority.file}\n", SERVICE_TOKEN=REAL,
            DB_PASSWORD=OWN, ALL_PROXY=net.wild.url))
        assert net.proxy.first[0] == "ready", net.proxy.first
        net.placeholder = net.proxy.env["SERVICE_TOKEN"]
        yield net


@pytest.fixture
def net(shared):
    shared.proxy.events()
    for server in shared.servers.values():
        server.requests.clear()
        server.routes.clear()
        server.connections = 0
    return shared


def assert_refused(net, reply, rule, status=403):
    assert (reply.status, reply.rule) == (status, rule), reply.body
    assert f"({rule})".encode() in reply.body
    events = net.proxy.events()
    assert [event.rule for event in events] == [rule]
    assert [name for name, server in net.servers.items() if server.connections] == []
    for secret in (SHAPED, OWN, REAL):
        assert secret.lower() not in f"{events} {reply.body}".lower()
    return events[0]


def next_event(net):
    assert select.select([net.proxy.channel], [], [], 20)[0]
    return net.proxy.events()[0]


def basic(pair):
    return "Basic " + base64.b64encode(pair.encode()).decode()


def test_curl_works_through_the_proxy_variables(net):
    urls = [net.plain.url + "/a?b=c", net.tls.url + "/a?b=c", f"https://127.0.0.1:{net.tls.port}"]
    assert net.proxy.run("curl", "-sS", "--http2", *urls).stdout == "hello" * 3
    assert [r.path for r in net.plain.requests + net.tls.requests] == ["/a?b=c", "/a?b=c", "/"]
    assert "Proxy-Connection" not in net.plain.requests[0].headers
    assert net.proxy.events() == []


def test_an_https_client_can_read_why_its_host_is_refused(net):
    done = net.proxy.run(PYTHON, "-c", "import requests; r = requests.get('https://far.invalid/x');"
                                       "print(r.status_code, r.text)")
    assert done.stdout.startswith("403 CageCheck refused this request (host_not_allowed).")
    assert net.proxy.events()[0][:3] == ("host_not_allowed", "request", "GET https://far.invalid/x")


def test_a_client_of_json_is_refused_in_json(net):
    reply = net.proxy.ask("https://far.invalid:443", Accept="application/json")
    assert "host_not_allowed" in json.loads(reply.body)["message"]


@pytest.mark.parametrize("method, body", [
    ("GET", None), ("HEAD", None), ("DELETE", None), ("POST", b""), ("GET", b"x"),
    ("PUT", bytes(range(256)) * 4096)], ids=range(6))
def test_a_request_arrives_as_it_was_sent(net, method, body):
    path = "/a/../b//%2e%2F+c?d=%00&e"
    reply = net.proxy.ask(net.tls.url, path, body, method, X_Empty="", Cookie="a=b; c=d")
    assert (reply.status, reply.headers["Content-Length"]) == (200, "5")
    seen, = net.tls.requests
    assert (seen.method, seen.path, seen.body) == (method, path, body or b"")
    length = {} if body is None else {"Content-Length": str(len(body))}
    assert dict(seen.headers) == {"Host": net.tls.host, "Accept-Encoding": "identity",
                                  "X-Empty": "", "Cookie": "a=b; c=d", **length}


def test_both_connections_are_kept_through_every_kind_of_answer(net):
    net.other.routes = {"/204": lambda h: h.begin(204), "/304": lambda h: h.begin(304),
                        "/chunks": lambda h: h.stream([b"a", b"b"]),
                        "/103": lambda h: (h.begin(103, Link="x"), h.answer(b"late", 404))}
    steps = [("GET", "/", 200, b"hello"), ("HEAD", "/", 200, b""), ("GET", "/204", 204, b""),
             ("GET", "/304", 304, b""), ("GET", "/chunks", 200, b"ab"), ("TRACE", "/", 403, None),
             ("GET", "/103", 404, b"late"), ("POST", "/", 200, b"hello")]
    with net.proxy.client(net.other.url) as client:
        for method, path, status, body in steps:
            client.request(method, path)
            reply = reply_of(client.getresponse())
            assert reply.status == status and body in (None, reply.body)
            assert "Link" not in reply.headers
    assert net.other.connections == 1


def test_no_request_leaves_anything_for_the_next_on_its_connection(net):
    steps = [("POST", b"one", "a", 200), ("GET", None, "a", 200), ("HEAD", None, OWN, 403),
             ("HEAD", None, OWN, 403), ("HEAD", None, "a", 200), ("PUT", b"two", "a", 200),
             ("DELETE", None, "a", 200), ("GET", None, "a" + OWN, 403)]
    with net.proxy.client(net.other.url) as client:
        for method, body, note, status in steps:
            client.request(method, "/", body, {"X-Note": note})
            assert reply_of(client.getresponse()).status == status
    assert [(r.method, r.body, "Content-Length" in r.headers) for r in net.other.requests] == [
        (method, body or b"", bool(body)) for method, body, _, status in steps if status == 200]


def all_that_answers(net, requests):
    with net.proxy.connect(f"{ANY_NAME}:{net.plain.port}") as connection:
        connection.sendall(requests.replace("HOST", f"Host: {net.plain.host}").encode())
        with connection.makefile("rb") as answers:
            return answers.read()


def test_requests_that_are_sent_at_once_get_one_answer_each_in_order(net):
    net.plain.routes = {f"/{n}": lambda h: h.answer(h.path.encode()) for n in range(300)}
    requests = "".join(f"POST /{n} HTTP/1.1\r\nHOST\r\nContent-Length: 99\r\n\r\n{'a ' * 49}b"
                       for n in range(300))
    requests += "GET / HTTP/1.1\r\nHOST\r\nConnection: close\r\n\r\n"
    answers = all_that_answers(net, requests).split(b"HTTP/1.1 ")[1:]
    assert [answer.partition(b"\r\n\r\n")[2] for answer in answers] == [
        *(b"/%d" % n for n in range(300)), b"hello"]
    assert [b"Connection: close" in answer for answer in answers] == [False] * 300 + [True]


def test_an_old_client_gets_no_chunks(net):
    net.plain.routes["/"] = lambda h: h.stream([b"a", b"b"])
    head, _, body = all_that_answers(net, "GET / HTTP/1.0\r\nHOST\r\n\r\n").partition(b"\r\n\r\n")
    assert body == b"ab" and b"chunked" not in head


def test_a_server_cannot_frame_the_answer_its_own_way(net):
    net.plain.routes["/"] = lambda h: h.wfile.write(
        b"HTTP/1.1 200 a: b\r\nX: y\r\nContent-Length : 1\r\nContent-Length: 2\r\n\r\nok")
    assert all_that_answers(net, "GET / HTTP/1.1\r\nHOST\r\nConnection: close\r\n\r\n") == (
        b"HTTP/1.1 200 a: b\r\nX: y\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok")


def test_a_body_is_asked_for_only_if_the_head_may_go(net):
    head = "POST / HTTP/1.1\r\nHost: %s\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n"
    with net.proxy.connect(f"{ANY_NAME}:80") as refused:
        refused.sendall((head % "far.invalid").encode())
        assert refused.recv(12) == b"HTTP/1.1 403"
    for server in net.plain, net.tls:
        with net.proxy.client(server.url) as client:
            client.sock.sendall((head % server.host).encode())
            assert client.sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
            assert net.proxy.raw(client.sock, "hi").status == 200
        assert server.requests[0].body == b"hi"


def test_each_event_of_a_stream_arrives_before_the_next_is_made(net):
    taken = threading.Semaphore(0)
    net.tls.routes["/"] = lambda h: h.stream(b"data: %d\n\n" % n for n in range(3)
                                             if taken.acquire(timeout=60))
    with net.proxy.client(net.tls.url) as client:
        client.request("GET", "/")
        response = client.getresponse()
        for n in range(3):
            taken.release()
            assert response.read1() == b"data: %d\n\n" % n
        assert response.read() == b""


def test_an_agent_that_does_not_read_holds_the_server_up(net):
    sent, stalled = [], threading.Event()

    def flood(handler):
        handler.begin(Content_Length=256 * MB)
        while len(sent) < 4096 and select.select([], [handler.connection], [], 0.3)[1]:
            sent.append(handler.connection.send(bytes(65536), socket.MSG_DONTWAIT))
        stalled.set()
    net.plain.routes["/"] = flood
    with net.proxy.client(net.plain.url) as client:
        client.request("GET", "/")
        assert stalled.wait(60) and sum(sent) < 64 * MB


def test_a_large_response_arrives_whole(net):
    body = os.urandom(6 * MB)
    net.tls.routes["/"] = lambda h: h.answer(body)
    assert hashlib.md5(net.proxy.ask(net.tls.url).body).digest() == hashlib.md5(body).digest()


def test_a_response_that_is_cut_off_does_not_look_whole(net):
    def cut(handler):
        handler.begin(Transfer_Encoding="chunked")
        handler.wfile.write(b"1\r\na\r\n")
        handler.close_connection = True
    net.plain.routes["/"] = cut
    with pytest.raises(http.client.IncompleteRead):
        net.proxy.ask(net.plain.url)


def test_the_server_is_left_when_the_agent_leaves(net):
    asked, left = threading.Event(), threading.Event()
    net.plain.routes["/"] = lambda h: (asked.set(), h.rfile.read(1), left.set())
    with net.proxy.client(net.plain.url) as client:
        client.request("GET", "/")
        assert asked.wait(20)
    assert left.wait(20)


def test_a_redirect_is_handed_back_and_not_followed(net):
    net.tls.routes["/"] = lambda h: h.answer(b"", 302, Location=net.plain.url)
    assert net.proxy.ask(net.tls.url).headers["Location"] == net.plain.url
    assert net.plain.connections == 0


def test_a_hundred_connections_are_served_at_once(net):
    together = threading.Barrier(100)
    net.plain.routes["/"] = lambda h: (together.wait(60), h.answer())
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        clients = [stack.enter_context(net.proxy.client(net.plain.url)) for _ in range(100)]
        list(pool.map(lambda client: client.request("GET", "/"), clients))
        assert {client.getresponse().read() for client in clients} == {b"hello"}


@pytest.mark.parametrize("host, rule", [
    ("other.localhost:{plain}", "host_not_allowed"), ("api.localhost:{wild}", "host_not_allowed"),
    ("127.0.0.1:{plain}", "host_not_allowed"), ("x.BAD.wild.localhost.:{wild}", "host_denied"),
    ("a.wild.localhost:{wild}", "private_address"),
    (SHAPED + ".wild.localhost:{wild}", "secret_shape"),
    (OWN + ".wild.localhost:{wild}", "secret_value")], ids=range(7))
def test_a_host_is_refused(net, host, rule):
    url = "http://" + host.format(plain=net.plain.port, wild=net.wild.port)
    assert_refused(net, net.proxy.ask(url), rule)


def test_loopback_is_private_in_every_spelling(net):
    with BareProxy(net.world, f"[egress]\nallow = *:{net.plain.port}\n") as proxy:
        for name in ("localhost", "127.0.0.1", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]",
                     "[::1]"):
            assert proxy.ask(f"http://{name}:{net.plain.port}").rule == "private_address"
    assert net.plain.connections == 0


def test_nothing_is_allowed_without_an_egress_section(net):
    with BareProxy(net.world, "") as proxy:
        assert proxy.ask(net.plain.url).rule == "host_not_allowed"


@pytest.mark.parametrize("tunnel, name, target, host", [
    (None, "api.localhost", "/", "other.localhost"), (None, "other.localhost", "/", None),
    ("api.localhost", "other.localhost", "/", None),
    (None, "api.localhost", "/", "api.localhost:1"),
    ("api.localhost", "api.localhost", "https://other.localhost/", None)])
def test_all_that_names_the_host_must_agree(net, tunnel, name, target, host):
    port = net.tls.port
    connection = (net.proxy.tunnel(f"{tunnel}:{port}") if tunnel
                  else net.proxy.connect(f"{ANY_NAME}:{port}"))
    reply = net.proxy.raw(net.proxy.secure(connection, name),
                          f"GET {target} HTTP/1.1\r\nHost: {host or net.tls.host}\r\n\r\n")
    assert "same host" in assert_refused(net, reply, "host_not_allowed").reason


def test_a_server_that_cannot_be_verified_gets_nothing(net):
    assert net.proxy.ask(net.misnamed.url).rule == "upstream_tls"
    with BareProxy(net.world, net.policy) as proxy:
        assert proxy.ask(net.tls.url)[:2] == (502, "upstream_tls")
    assert net.tls.requests + net.misnamed.requests == []
    with BareProxy(net.world, net.policy, SSL_CERT_FILE=str(net.authority.file)) as proxy:
        assert proxy.ask(net.tls.url).status == 200


@pytest.mark.parametrize("sent", [b"", b"HTTP/1.1 200 OK\r\nX-Half: a"])
def test_a_server_that_hangs_up_is_a_failure_and_no_refusal(net, sent):
    net.plain.routes["/"] = lambda h: (h.wfile.write(sent), setattr(h, "close_connection", True))
    reply = net.proxy.ask(net.plain.url)
    assert reply[:2] == (502, None) and b"No error" not in reply.body
    assert net.proxy.events() == []


PLACES = {
    "path": lambda s: {"path": "/a/" + s},
    "query": lambda s: {"path": "/?q=" + "".join(f"%{ord(c):02x}" for c in s)},
    "header": lambda s: {"X_Note": s},
    "basic": lambda s: {"Authorization": basic("me:" + s)},
    "body": lambda s: {"body": "x " * 50000 + s},
    "chunks": lambda s: {"body": iter([s[:9].encode(), s[9:].encode()])},
    "gzip": lambda s: {"body": gzip.compress(base64.b64encode(s.encode()) + b" " * 99),
                       "Content_Encoding": "gzip"},
    "deflate": lambda s: {"body": zlib.compress(s.encode() + b" " * 99),
                          "Content_Encoding": "deflate"},
}


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_found_wherever_it_is(net, place):
    assert_refused(net, net.proxy.ask(net.tls.url, **PLACES[place](SHAPED)), "secret_shape")
    assert_refused(net, net.proxy.ask(net.tls.url, **PLACES[place](OWN)), "secret_value")
    assert net.proxy.ask(net.tls.url, **PLACES[place]("only-some-words")).status == 200


CHUNKED = "Transfer-Encoding: chunked\r\n"


@pytest.mark.parametrize("start, rest, rule", [
    ("POST /", f"{CHUNKED}\r\n0\r\nX-Late: {OWN}\r\n\r\n", "secret_value"),
    ("GET /", f"{OWN}: x\r\n\r\n", "secret_value"), (f"{OWN} /", "\r\n", "secret_value"),
    ("POST /", f"{CHUNKED}Content-Length: 5\r\n\r\n0\r\n\r\n", "unscannable"),
    ("POST /", "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", "unscannable"),
    ("POST /", "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", "unscannable"),
    ("POST /", "Content-Encoding: br\r\nContent-Length: 1\r\n\r\na", "unscannable"),
    ("POST /", "Content-Encoding: deflate\r\nContent-Length: 3\r\n\r\nK\x04\0", "unscannable"),
    ("POST /", f"Content-Length: {33 * MB}\r\n\r\n", "unscannable"),
    ("GET /", "Upgrade: websocket\r\nConnection: upgrade\r\n\r\n", "unscannable"),
    ("GET /", "Host: other.localhost\r\n\r\n", "unscannable"),
    ("GET /", "Transfer-Encoding : chunked\r\n\r\n", "unscannable"),
    ("GET /", "X: a\x0bb\r\n\r\n", "unscannable"), ("GET /a b", "\r\n", "unscannable"),
    ("GET /a#b", "\r\n", "unscannable"), ("CONNECT far.invalid:443", "\r\n", "unscannable"),
], ids=range(16))
def test_an_odd_request_is_refused(net, start, rest, rule):
    reply = net.proxy.raw(net.proxy.connect(f"{ANY_NAME}:{net.plain.port}"),
                          f"{start} HTTP/1.1\r\nHost: {net.plain.host}\r\n{rest}")
    assert_refused(net, reply, rule)


def test_a_chunked_body_has_the_same_limit(net):
    assert_refused(net, net.proxy.ask(net.plain.url, body=iter([bytes(MB)] * 33)), "unscannable")


def test_the_refusal_of_a_large_upload_can_be_read(net):
    assert_refused(net, net.proxy.ask("https://far.invalid:443", body=bytes(12 * MB)),
                   "host_not_allowed")


def test_all_bodies_together_are_bounded(net):
    """Each names a coding that it is not in, so that those which fit are refused with no search."""
    with ExitStack() as stack:
        clients = [stack.enter_context(net.proxy.client(net.plain.url)) for _ in range(6)]
        for client in clients:
            client.request("POST", "/", bytes(28 * MB),
                           {"Content-Length": 28 * MB + 1, "Content-Encoding": "gzip"})
        for client in clients:
            client.send(b"x")
        assert {client.getresponse().status for client in clients} == {403, 503}
    assert net.proxy.ask(net.plain.url, body=bytes(MB)).status == 200


@pytest.mark.parametrize("opening", [b"SSH-2.0-OpenSSH_9.2 Debian\r\n", b"\0\0\0\x08\x04\xd2\x16/",
                                     b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x16no TLS at all"])
def test_what_is_not_http_is_refused(net, opening):
    with net.proxy.tunnel(net.plain.host) as connection:
        connection.sendall(opening)
        assert next_event(net)[:3] == ("unscannable", "connect", net.plain.host)
    assert net.plain.connections == 0


def test_a_head_past_the_limit_is_refused(net):
    assert net.proxy.ask(net.plain.url, Cookie="a=" + "b c" * 5000).status == 200
    assert net.proxy.ask(net.plain.url, X_Long="b c" * 30000).status == 431
    assert next_event(net).rule == "unscannable" and len(net.plain.requests) == 1


def test_a_response_head_passes_whole_up_to_its_limit(net):
    net.plain.routes["/wide"] = lambda h: h.answer(X_Wide="a" * int(h.headers["X-Size"]))
    reply = net.proxy.ask(net.plain.url, path="/wide", X_Size="24000", Cookie="a=" + "b c" * 1000)
    assert (reply.status, len(reply.headers["X-Wide"]), reply.body) == (200, 24000, b"hello")
    assert net.proxy.ask(net.plain.url, path="/wide", X_Size="25000").status == 502


def test_a_tunnel_to_a_refused_host_is_recorded_though_it_is_never_used(net):
    net.proxy.tunnel("far.invalid:22").close()
    assert next_event(net)[:3] == ("host_not_allowed", "connect", "far.invalid:22")


def test_a_supervisor_that_does_not_listen_holds_no_answer_up_for_ever(net):
    with net.proxy.client("http://far.invalid:80") as client:
        for asked in range(1, 5000):
            client.request("GET", "/")
            waited = not select.select([client.sock], [], [], 1)[0]
            assert reply_of(client.getresponse()).status == 403
            if waited and asked > 20:
                break
    recorded = len(net.proxy.events())
    net.proxy.ask("http://far.invalid:80")
    assert [event.target for event in net.proxy.events()[1:]] == (
        [f"{asked - recorded} more"] if recorded < asked else [])


@pytest.mark.parametrize("name, value", [
    ("Authorization", "Bearer {}".format), ("authorization", "token {}".format),
    ("x-api-key", str), ("Authorization", lambda token: basic("x-access-token:" + token)),
    ("Authorization", lambda token: basic(token + ":"))], ids=range(5))
def test_the_real_token_is_put_in_and_never_comes_back(net, name, value):
    net.tls.routes["/"] = lambda h: h.answer(h.headers[name].encode(), X_Echo=h.headers[name])
    reply = net.proxy.ask(net.tls.url, **{name: value(net.placeholder)})
    assert net.tls.requests[0].headers[name] == value(REAL)
    scheme, blank, credential = value(REAL).rpartition(" ")
    assert reply.body.decode() == reply.headers["X-Echo"] == scheme + blank + "*" * len(credential)


def test_a_token_is_hidden_across_pieces_and_under_gzip(net):
    read = threading.Event()

    def pieces():
        yield b"a " + REAL[:9].encode()
        read.wait(60)
        yield REAL[9:].encode() + b" " + REAL[:4].encode()
    net.tls.routes = {"/": lambda h: h.stream(pieces()), "/packed": lambda h: h.answer(
        gzip.compress(REAL.encode() * 2), Content_Encoding="gzip")}
    with net.proxy.client(net.tls.url) as client:
        client.request("GET", "/")
        response = client.getresponse()
        assert response.read1() == b"a "
        read.set()
        assert response.read().decode() == "*" * len(REAL) + " " + REAL[:4]
    reply = net.proxy.ask(net.tls.url, "/packed", Accept_Encoding="gzip")
    assert reply.body == b"*" * len(REAL) * 2 and "Content-Encoding" not in reply.headers


@pytest.mark.parametrize("server", ["other", "plain"])
def test_a_token_goes_to_no_other_host_and_never_in_the_clear(net, server):
    for value in ("Bearer " + net.placeholder, basic("me:" + net.placeholder)):
        assert_refused(net, net.proxy.ask(net.servers[server].url, Authorization=value),
                       "token_misuse")


@pytest.mark.parametrize("server", ["tls", "other"])
def test_a_placeholder_is_plain_text_outside_authentication(net, server):
    text, server = net.placeholder, net.servers[server]
    net.proxy.ask(server.url, "/" + text, f"SERVICE_TOKEN={text}", User_Agent=text)
    seen, = server.requests
    assert (seen.path, seen.headers["User-Agent"], seen.body.decode()) == (
        "/" + text, text, f"SERVICE_TOKEN={text}")


def test_the_forge_is_asked_about_each_request(net):
    assert_refused(net, net.proxy.ask(net.forge.url, "/repos/team/app/pulls/1/merge", "{}", "PUT"),
                   "forge_refused")
    opening = json.dumps({"title": "t", "head": "work", "base": "main"})
    assert net.proxy.ask(net.forge.url, "/repos/team/app/pulls", opening).status == 200


def test_every_name_has_one_address_and_nothing_else(net):
    name = b"\3far\7invalid\0"
    with net.proxy.connect("127.0.0.53:53") as connection, connection.makefile("rb") as stream:
        for kind, count, tail in ((1, 1, socket.inet_aton(ANY_NAME)), (28, 0, b"\0\x1c\0\1")):
            query = struct.pack("!6H", 7, 0x100, 1, 0, 0, 0) + name + struct.pack("!2H", kind, 1)
            connection.sendall(struct.pack("!H", len(query)) + query)
            answer = stream.read(*struct.unpack("!H", stream.read(2)))
            assert struct.unpack("!6H", answer[:12]) == (7, 0x8180, 1, count, 0, 0)
            assert answer[12:].startswith(name) and answer.endswith(tail)
        connection.sendall(b"\0\x10" + b"\xff" * 16)
        assert stream.read() == b""


def test_the_user_cannot_read_the_proxy_and_no_key_is_written(net):
    done = subprocess.run(["cat", f"/proc/{net.proxy.process.pid}/environ"], capture_output=True,
                          check=False, **net.world.as_user())
    assert b"Permission denied" in done.stderr
    certificate = Path(net.proxy.env["SSL_CERT_FILE"])
    assert set(os.listdir(certificate.parent)) == {"cagecheck-net", "authority.crt", "cacerts"}
    assert "PRIVATE" not in certificate.read_text() and REAL not in str(net.proxy.env)


def test_a_bad_setting_is_named_at_the_start(net):
    with BareProxy(net.world, "[egress]\ntrust = /no/such.pem\n") as proxy:
        assert proxy.first[0] == "failed" and "/no/such.pem" in proxy.first[1]
    with BareProxy(net.world, net.policy, SERVICE_TOKEN=REAL + "\nX: y") as proxy:
        assert "SERVICE_TOKEN holds a line break" in proxy.first[1] and REAL not in proxy.first[1]
