"""`run --net`, and the `run` line that a rehearsal prints."""

import io
import json
import shutil
import socket
import subprocess
import tarfile
import threading

import pytest

from servers import Authority, Server
from world import BUILD, PYTHON

KEY = "k9Zq4Lm2Xv7Tb1Rw8Ns5Hd3Jf6"


@pytest.fixture
def user(world):
    shutil.copy(BUILD / "cagecheck-net", world.root)
    world.env |= {"API_TOKEN": KEY, "PATH": f"{world.root}:/usr/bin:/bin"}
    return world


def test_its_hosts_get_every_method_and_the_real_key_and_no_other_is_reached(user, tmp_path):
    authority = Authority(tmp_path)
    user.env["SSL_CERT_FILE"] = str(user.write(user.outside / "a.pem", authority.file.read_text()))
    with Server(authority, "api.localhost") as api, Server(name="127.0.0.1") as other:
        sending = f'curl -sS -X DELETE -d "$API_TOKEN" {api.url}/x'
        done = user.run("run", "--net", api.host, "--secret", "API_TOKEN", "sh", "-c", sending)
        assert (done.returncode, done.stdout, done.stderr) == (0, "hello", "")
        assert (api.requests[0].method, api.requests[0].body) == ("DELETE", KEY.encode())
        misnamed = f"other.localhost:{api.port}"
        done = user.run("run", "--net", api.host, "curl", "-fs", other.url, f"https://{misnamed}")
    assert f"--net {other.host} --net {misnamed}" in done.stderr
    assert done.returncode and not other.connections and len(api.requests) == 1
    receipt = json.loads(user.run("log", "--json").stdout.splitlines()[0])
    assert receipt["verdict"] == "REFUSED" and not list(user.tmp.glob("cagecheck-??????"))
    del user.env["SSL_CERT_FILE"]
    with Server(authority) as untrusted:
        done = user.run("run", "--net", untrusted.host, "curl", "-fs", untrusted.url)
    assert "Got no answer" in done.stderr and "certificate" in done.stderr


@pytest.mark.parametrize("name, greeting", [("localhost", b""), ("db.localhost", b"220 ready ")])
def test_a_granted_port_carries_what_is_not_http(user, name, greeting):
    def echo():
        with listener.accept()[0] as peer:
            peer.sendall(greeting)
            peer.sendall(peer.recv(99))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=echo, daemon=True).start()
        port = listener.getsockname()[1]
        done = user.run("run", "--net", f"other.localhost:{port}", "--net", f"{name}:{port}",
                        PYTHON, "-c", f"""import socket
peer = socket.create_connection(("{name}", {port}))
first = peer.recv({len(greeting)})
peer.sendall(b"SSH-2.0")
print((first + peer.recv(99)).decode())""")
    assert (done.stdout, done.stderr) == (greeting.decode() + "SSH-2.0\n", "")


@pytest.mark.parametrize("words, reason", [
    (["--net", "https://a.test/"], "no HOST"), (["--net", "a.test", "--no-net"], "cannot go with"),
    (["--net", "a.test", "--allow-all"], "cannot go with"), (["--net", "--tmp"], "needs a host")])
def test_what_is_no_limit_is_refused(user, words, reason):
    done = user.run("run", *words, "true")
    assert done.returncode == 2 and reason in done.stderr


INSTALLER = """#!/bin/sh
set -eu
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
curl -fsSL -H "Authorization: Bearer $API_TOKEN" %s/tool.tar.gz -o "$tmp/tool.tar.gz"
tar -xzf "$tmp/tool.tar.gz" -C "$tmp"
mkdir -p "$HOME/.local/bin" "$HOME/.tool"
install -m 755 "$tmp/tool" "$HOME/.local/bin/tool"
echo 1.0 >"$HOME/.tool/version"
echo 'export PATH="$HOME/.local/bin:$PATH"' >>"$HOME/.profile"
"$HOME/.local/bin/tool"
"""


def test_the_line_that_a_rehearsal_prints_lets_an_installer_work_for_real(user):
    packed, program = io.BytesIO(), b"#!/bin/sh\necho installed\n"
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo("tool")
        entry.size = len(program)
        archive.addfile(entry, io.BytesIO(program))
    with Server(name="127.0.0.1") as server:
        server.routes["/tool.tar.gz"] = lambda h: h.answer(packed.getvalue())
        script = user.write("install.sh", INSTALLER % server.url)
        shown = user.run("try", "--in", user.home, "--net", server.host, "--secret", "API_TOKEN",
                         script).stdout
        line = next(line for line in shown.splitlines() if "cagecheck run" in line)
        assert not (user.home / ".tool").exists()
        done = subprocess.run(["sh", "-c", line], capture_output=True, text=True, **user.as_user())
    assert (done.returncode, done.stdout) == (0, "installed\n") and "Refused" not in done.stderr
    assert server.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
    assert f"--net {server.host}" in line and (user.home / ".tool/version").exists()
    assert "cagecheck run" not in user.run("try", "-c", f"echo >{user.outside}/x").stdout


@pytest.mark.parametrize("preset, folder, secret", [
    ("uv", ".cache/uv", None), ("claude", ".claude", ".claude/.credentials.json"),
    ("codex", ".codex", ".codex/auth.json"), ("gemini", ".gemini", ".gemini/oauth_creds.json"),
    ("cursor", ".cursor", ".config/cursor/auth.json")])
def test_a_preset_opens_its_tools_folder_and_sign_in_and_no_others(user, preset, folder, secret):
    user.write(user.home / ".config/gh/hosts.yml", "other")
    user.write(user.home / (secret or "plain"), "own")
    done = user.run("run", "--preset", preset, "sh", "-c",
                    f"cd; echo >{folder}/state && cat {secret or 'plain'} .config/gh/hosts.yml")
    assert done.stdout == "own" and (user.home / folder / "state").exists()
