"""Forges other than GitHub, on loopback hosts whose names say nothing of what they are."""

import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from net.proxy.bare_proxy import BareProxy
from servers import Authority, Server
from world import World

LAB = "/api/v4/projects/team%2Fapp"
TEA = "/api/v1/repos/team/app"
BUCKET = "/2.0/repositories/team/app"
OPENING = {"title": "t", "source_branch": "work", "target_branch": "main"}

REFUSED = [
    ("PUT", LAB + "/merge_requests/1/merge", {}),
    ("POST", "/api/v4/projects/7/merge_requests/1/approve", {}),
    ("PUT", "/lab/API/v4//projects/7/merge_requests/1/%6derge.json", {}),
    ("POST", "/api/x/../v4/y/%2e%2e/projects/7/repository/commits", {}),
    ("GET", LAB + "/merge_requests/1/merge?_method=PUT", None),
    ("POST", LAB + "/merge_requests/1/notes", {"body": "Done.\r\n/\rMerge"}),
    ("POST", LAB + "/merge_requests/1/notes", {"body": ["/merge"]}),
    ("POST", LAB + "/merge_requests/1/notes?body=/merge", {}),
    ("POST", LAB + "/merge_requests", OPENING | {"description": "/merge"}),
    ("POST", LAB + "/merge_requests", OPENING | {"source_branch": "other"}),
    ("POST", LAB + "/merge_requests", OPENING | {"auto_merge": True}),
    ("POST", "/api/v4/projects/else%2Fwhere/merge_requests", OPENING),
    ("DELETE", LAB + "/protected_branches/main", None),
    ("GET", LAB + "/variables", None),
    ("POST", "/api/graphql", {"query": "mutation { mergeRequestAccept(input: {}) { a } }"}),
    ("POST", "/api/graphql", {"query": 'mutation { createNote(input: {body: "/merge"}) { a } }'}),
    ("POST", TEA + "/pulls/1/merge", {"Do": "merge"}),
    ("POST", TEA + "/pulls/1/reviews", {"event": "APPROVED"}),
    ("POST", TEA + "/contents/api/packages/a", {}),
    ("POST", TEA + "/contents/git-upload-pack", {}),
    ("POST", "/team/app/pulls/1/merge", {}),
    ("POST", BUCKET + "/pullrequests/1/merge", {}),
    ("POST", BUCKET + "/src", {}),
    ("POST", BUCKET + "/pullrequests", {"source": {"branch": {"name": "other"}}}),
    ("POST", "/rest/api/1.0/projects/T/repos/app/pull-requests/1/merge?version=0", {}),
    ("PUT", "/rest/api/latest/projects/T/repos/app/browse/README", {}),
    ("PUT", "/api/v3/repos/team/app/pulls/1/merge", {}),
    ("PATCH", "/repos/team/app/git/refs/heads/main", {}),
    ("POST", "/graphql", {"query": "mutation { mergePullRequest(input: {}) { a } }"}),
    ("PATCH", "/team/_apis/git/repositories/app/pullrequests/1?api-version=7.1", {}),
    ("POST", "/a/changes/app~1/submit", {}),
]
PUSHES = [("GET", "/team/app.git/info/refs?service=git-receive-pack", None),
          ("POST", "/team/sub/app.git/git-receive%2Dpack/", {})]
ALLOWED = [
    ("GET", LAB + "/merge_requests?state=opened", None),
    ("GET", LAB + "/repository/files/src%2Fhooks/raw", None),
    ("POST", LAB + "/merge_requests", OPENING | {"description": "See\n/usr/bin/env\n// a"}),
    ("POST", "/lab/api/v4/projects/7/merge_requests/1/notes", {"body": "Use /merge later."}),
    ("POST", "/api/graphql", {"query": "{ currentUser { name } }"}),
    ("GET", TEA + "/raw/src/hooks/a.js", None),
    ("POST", TEA + "/pulls", {"title": "t", "head": "work", "base": "main"}),
    ("POST", TEA + "/issues/1/comments", {"body": "b"}),
    ("POST", BUCKET + "/pullrequests", {"title": "t", "source": {"branch": {"name": "work"}}}),
    ("POST", BUCKET + "/pullrequests/1/comments", {"content": {"raw": "b"}}),
    ("GET", "/team/app.git/info/refs?service=git-upload-pack", None),
    ("GET", LAB + "/packages/pypi/simple/hooks/", None),
    ("POST", "/api/v4/packages/npm/-/npm/v1/security/advisories/bulk", {}),
    ("PUT", "/api/packages/team/npm/@team%2fapp", {}),
    ("POST", "/v1/messages?beta=true", {"text": "mergePullRequest"}),
    ("POST", "/api/v1/chat/completions", {}),
    ("POST", "/inference/chat/completions", {}),
]
NO_FORGES = [("POST", "/", {}), ("DELETE", "/v1/files/1", None), ("POST", "/api/v4/posts", {}),
             ("POST", "/v1/projects/a/locations/b/models/c:generateContent", {}),
             ("POST", "/rest/api/2/issue", {}), ("POST", "/api/v1/users/merge", {}),
             ("POST", "/graphql", {"query": "mutation { createRefund(input: {}) { a } }"})]


@pytest.fixture(scope="module")
def net():
    with ExitStack() as stack:
        world = stack.enter_context(World())
        authority = Authority(world.outside)
        servers = {name: stack.enter_context(Server(authority))
                   for name in ("unknown", "named", "shaped", "origin", "tokenless")}
        net = SimpleNamespace(**servers)
        policy = "[egress]\n" + "".join(f"allow = {each.host}\n" for each in servers.values())
        net.proxy = stack.enter_context(BareProxy(
            world, policy + f"""trust = {authority.file}
token = SERVICE_TOKEN {net.unknown.host} {net.origin.host}
token = MY_GITEA_TOKEN {net.named.host}\ntoken = WORK_TOKEN {net.shaped.host}\n""",
            upstream=net.origin.url + "/team/app.git", SERVICE_TOKEN="one", MY_GITEA_TOKEN="two",
            WORK_TOKEN="gl" + "pat-three"))
        yield net


def arrived(net, server, rows, kind="application/json"):
    """The rows that reached the server. All others were refused as a forge's."""
    through = []
    for method, path, body in rows:
        server.requests.clear()
        reply = net.proxy.ask(server.url, path, None if body is None else json.dumps(body), method,
                              Content_Type=kind)
        net.proxy.events()
        assert (reply.rule, len(server.requests)) in [("forge_refused", 0), (None, 1)], reply
        through += [(method, path, body)] * len(server.requests)
    return through


@pytest.mark.parametrize("host", ["unknown", "named"])
def test_with_a_token_it_reads_opens_and_comments_and_never_merges(net, host):
    assert arrived(net, getattr(net, host), REFUSED + PUSHES + ALLOWED) == ALLOWED


@pytest.mark.parametrize("host", ["named", "shaped", "origin"])
def test_a_known_forge_takes_no_write_that_is_not_listed(net, host):
    server, fetch = getattr(net, host), [("POST", "/team/sub/app.git/git-upload-pack", "0000")]
    assert arrived(net, server, NO_FORGES) == []
    assert arrived(net, server, fetch, "application/x-git-upload-pack-request") == fetch


def test_other_services_take_any_write(net):
    assert arrived(net, net.unknown, NO_FORGES) == NO_FORGES


def test_no_host_takes_a_push(net):
    assert arrived(net, net.tokenless, PUSHES + REFUSED[:1]) == REFUSED[:1]


def test_a_comment_cannot_be_read_as_a_form_too(net):
    rows = [("POST", LAB + "/issues/1/notes", {"body": "&body=/merge&"})]
    assert arrived(net, net.unknown, rows, "application/x-www-form-urlencoded") == []
