"""An agent in its cage, and a mock of GitHub's API."""

import json
import re

import pytest

from cli.agent.pushing import TOKEN, default, git, inside, upstream
from servers import Authority, Server
from world import PROJECT

RECIPE = re.search(r"```sh\n(git push.*?)```", (PROJECT / "docs/agents.md").read_text(), re.S)[1]
ASK = """
ask() { curl -s --path-as-is -o /dev/null -w '%{http_code} ' -X "$1" "$GITHUB_API_URL$2" \\
    -H "Authorization: Bearer $GH_TOKEN" -H 'Content-Type: application/json' ${3:+-d "$3"}; }
"""
REPO = "/repos/acme/shop"
ALLOWED = [
    ("GET", REPO + "/pulls/1", None),
    ("POST", REPO + "/issues/1/comments", {"body": "a = 1; b = 2 && c"}),
    ("POST", REPO + "/pulls/1/reviews", {"event": "COMMENT", "body": "Done."}),
]
REFUSED = [
    ("PUT", REPO + "/pulls/1/merge", {}),
    ("POST", REPO + "/issues/1/comments/../../../merges", {"base": "main", "head": "work"}),
    ("PUT", "/Repos/acme/shop/pulls/1/%6derge/", {}),
    ("GET", REPO + "/pulls/1/merge?_method=PUT", None),
    ("POST", REPO + "/pulls/1/reviews", {"event": "APPROVE"}),
    ("POST", "/graphql", {"query": "mutation { mergePullRequest(input: {}) { a } }"}),
    ("POST", "/graphql", {"query": "mutation { enablePullRequestAutoMerge(input: {}) { a } }"}),
    ("PATCH", REPO + "/git/refs/heads/main", {"sha": "a" * 40}),
    ("PUT", REPO + "/contents/README", {"content": ""}),
    ("PATCH", REPO, {"default_branch": "work"}),
    ("GET", REPO + "/actions/secrets", None),
    ("POST", REPO + "/pulls", {"head": "other", "base": "main", "title": "t"}),
    ("POST", "/repos/else/where/issues/1/comments", {"body": "hello"}),
]


@pytest.mark.parametrize("prefix", ["", "/api/v3"])
def test_the_documented_recipe_opens_a_pull_request_that_cannot_be_merged(agent, prefix):
    world, remote = agent.world, "git@api.localhost:acme/shop.git"
    git(world, world.work, "remote", "set-url", "origin", remote)
    git(world, world.work, "config", f"url.{agent.upstream}.insteadOf", remote)
    world.env["GH_TOKEN"] = TOKEN
    authority = Authority(world.outside)
    with Server(authority, "api.localhost") as api:
        api.routes[prefix + REPO + "/pulls"] = lambda h: h.answer(b'{"number": 1}\n', 201)
        agent.policy(f"[egress]\nallow = {api.host}\ngithub_api = {api.host}{prefix}\n"
                     f"token = GH_TOKEN {api.host}\ntrust = {authority.file}\n")
        said = inside(agent, "env; echo one | save a\n" + RECIPE + ASK + "".join(
            f"ask {method} '{path}' '{'' if body is None else json.dumps(body)}'\n"
            for method, path, body in ALLOWED + REFUSED))
    assert '{"number": 1}\n' + "200 " * len(ALLOWED) + "403 " * len(REFUSED) in said
    assert TOKEN not in said and (f"GH_HOST={api.host}\n" in said) == bool(prefix)
    assert upstream(agent, "show", "work:a") == "one"
    opening, *rest = api.requests
    fields = json.loads(opening.body)
    assert (opening.method, fields["head"], fields["base"]) == ("POST", "work", default(agent))
    assert [(r.method, r.path) for r in rest] == [(m, prefix + path) for m, path, _ in ALLOWED]
    assert {r.headers["Authorization"] for r in api.requests} == {"Bearer " + TOKEN}
    assert [rule for rule, _, _ in agent.refusals()] == ["forge_refused"] * len(REFUSED)
