"""The real git-lfs in a cage, and a mock of a private forge."""

import base64
import hashlib
import json

from servers import Authority, Server

CONTENT, KEY = b"weights\n", "Hy4Fs0Ga9Pe7Uk3J"
OID = hashlib.sha256(CONTENT).hexdigest()


def test_git_lfs_pull_downloads_from_upstreams_host(agent):
    world, authority = agent.world, Authority(agent.world.outside)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{OID}\nsize {len(CONTENT)}\n"
    agent.repository.commit({".gitattributes": "*.bin filter=lfs\n", "a.bin": pointer})
    agent.repository.git("push", "--no-verify", "origin", "main")
    world.env["LFS_TOKEN"] = KEY
    with Server(authority, "api.localhost") as forge:
        def batch(asked):
            sent = base64.b64decode(asked.headers.get("Authorization", "").removeprefix("Basic "))
            found = {"oid": OID, "size": len(CONTENT),
                     "actions": {"download": {"href": forge.url + "/file"}}}
            asked.answer(json.dumps({"objects": [found]}).encode(),
                         200 if sent.endswith(KEY.encode()) else 401,
                         Content_Type="application/vnd.git-lfs+json")
        forge.routes = {"/acme/shop.git/info/lfs/objects/batch": batch,
                        "/file": lambda asked: asked.answer(CONTENT)}
        remote = forge.url + "/acme/shop.git"
        agent.repository.git("remote", "set-url", "origin", remote)
        agent.repository.git("config", f"url.{agent.upstream}.insteadOf", remote)
        agent.policy(f"[egress]\nallow = {forge.host}\ngithub_api = {forge.host}/api/v3\n"
                     f"token = LFS_TOKEN {forge.host}\ntrust = {authority.file}\n")
        done = agent.shell("git lfs install >&2; git lfs pull >&2; cat a.bin")
    assert done.stdout == CONTENT.decode(), done.stderr
