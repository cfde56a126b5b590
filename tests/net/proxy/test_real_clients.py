"""What Codex, gh and git-lfs send."""

import json
import subprocess
from types import SimpleNamespace

import pytest

from net.proxy.bare_proxy import BareProxy
from servers import Server
from world import World

BATCH = "/team/app.git/info/lfs/objects/batch"
LABEL = ("mutation PullRequestCreateMetadata($input: UpdatePullRequestInput!) "
         "{ updatePullRequest(input: $input) { clientMutationId } }")


def zstd(data):
    return subprocess.run(["zstd", "-1"], input=data, capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def net():
    with World() as world, Server() as model, Server() as github, Server(
            name="gitlab.localhost") as gitlab:
        policy = (f"[egress]\nallow = {model.host}\nallow = {github.host}\nallow = {gitlab.host}\n"
                  f"github_api = {github.host}/api/v3\ntoken = LAB_TOKEN {gitlab.host}\n")
        with BareProxy(world, policy, LAB_TOKEN="Hy4Fs0Ga9Pe7Uk3J") as proxy:
            yield SimpleNamespace(proxy=proxy, model=model, github=github, gitlab=gitlab)


def test_a_zstd_body_is_sent_as_it_was_searched(net):
    parts = [b"x" * 16384, b"some words " * 30000]
    body = b"".join(map(zstd, parts))
    assert net.proxy.ask(net.model.url, body=body, Content_Encoding="zstd").status == 200
    sent = net.model.requests.pop()
    assert sent.body == b"".join(parts) and "Content-Encoding" not in sent.headers


def test_no_zstd_body_passes_unsearched(net, token):
    for body, rule in [(zstd(b"a") + zstd(b"key " + token.encode()), "secret_shape"),
                       (zstd(b"some words")[:-3], "unscannable"), (b"not packed", "unscannable"),
                       (zstd(bytes(33 << 20)), "unscannable")]:
        assert net.proxy.ask(net.model.url, body=body, Content_Encoding="zstd").rule == rule
    assert not net.model.requests


def test_codex_is_told_to_do_without_a_websocket(net):
    net.proxy.events()
    reply = net.proxy.ask(net.model.url, "/v1/responses", Upgrade="websocket", Connection="Upgrade")
    assert (reply.status, net.proxy.events(), net.model.requests) == (426, [], [])


@pytest.mark.parametrize("forge", ["github", "gitlab"])
@pytest.mark.parametrize("path, operation, status", [
    (BATCH, "download", 200), (BATCH, "upload", 403),
    ("/api/v3/repos/team/app/contents/info/lfs/objects/batch", "download", 403)])
def test_git_lfs_may_only_download(net, forge, path, operation, status):
    body = json.dumps({"operation": operation, "objects": [{"oid": "a" * 64, "size": 1}],
                       "transfers": ["basic"], "ref": {"name": "HEAD"}, "hash_algo": "sha256"})
    assert net.proxy.ask(getattr(net, forge).url, path, body,
                         Content_Type="application/vnd.git-lfs+json").status == status


@pytest.mark.parametrize("more, status", [({}, 200), ({"state": "CLOSED"}, 403),
                                          ({"baseRefName": "release"}, 403)])
def test_a_pull_request_takes_labels_and_no_other_change(net, more, status):
    given = {"pullRequestId": "PR_1", "labelIds": ["LA_1"], **more}
    body = json.dumps({"query": LABEL, "variables": {"input": given}})
    assert net.proxy.ask(net.github.url, "/api/graphql", body,
                         Content_Type="application/json").status == status
