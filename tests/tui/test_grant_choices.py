"""The grants that a receipt needs, as choices, and the Network page."""

import json
import shutil

import pytest

from package_index import wheel
from processes import PATIENCE, comes_true
from servers import Server
from tui.test_screens import assert_screen
from world import BUILD

KEY = "k9Zq4Lm2Xv7Tb1Rw8Ns5Hd3Jf6"
CODE = """\
curl -sH "X-Key: $API_TOKEN" {url}/stars
curl -sX DELETE -d old {url}/repos/x
"""
PLAIN = {"NO_COLOR": "1", "LANG": "C"}


@pytest.fixture
def user(world):
    shutil.copy(BUILD / "cagecheck-net", world.root)
    world.env["API_TOKEN"] = KEY
    return world


def tick(console, grant):
    console.keys("Home")
    rows = [line for line in console.settled().splitlines() if "] --" in line]
    console.keys(*["Down"] * next(at for at, row in enumerate(rows) if grant in row))
    console.press("Space", f"[x] {grant}")


def test_it_runs_again_with_what_is_ticked_and_only_that_once(user, terminal):
    with Server(name="127.0.0.1") as server:
        user.write("a.sh", CODE.format(url=server.url))
        terminal.start("tui", "--in", ".", "a.sh").press("F5", "BLOCKED", "lists the grants")
        terminal.press("M-+", f"[ ] --net {server.host}", "[ ] --secret API_TOKEN")
        terminal.press("Enter", "othing is ticked")
        tick(terminal, "--net")
        tick(terminal, "--secret")
        terminal.press("Enter", "HELD", "Network 2", f"would DELETE {server.url}/repos/x")
        assert [(r.method, r.headers["X-Key"]) for r in server.requests] == [("GET", KEY)]
        terminal.press("M-+", "[ ] --send", "cannot be undone", without=["[x]"])
        terminal.press("Escape", without=["[ ] --send"])
        terminal.press("F5", "BLOCKED")
        assert len(server.requests) == 1


def test_a_package_is_installed_only_once_it_is_ticked(user, terminal):
    name, content = wheel("alpha", "7.3")
    links = user.write(user.outside / name, content).parent
    index = {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(links)}
    user.write("a.py", '# /// script\n# dependencies = ["alpha"]\n# ///\n'
                       'import alpha\nprint(alpha.VERSION)\n')
    terminal.start("tui", "--in", ".", "a.py", **index).press("F5", "HELD", "lists the grants")
    terminal.press("M-+", "[ ] --with alpha")
    assert not (user.db.parent / "environments").exists()
    tick(terminal, "--with")
    terminal.keys("Enter")
    assert comes_true(lambda: list(user.db.parent.glob("environments/*/installed")), 3 * PATIENCE)
    terminal.wait("PASSED", "7.3")


def test_saved_grants_serve_the_next_run(user, terminal):
    with Server(name="127.0.0.1") as server:
        user.write("a.py", f"import urllib.request as u\nprint(u.urlopen('{server.url}').read())\n")
        terminal.start("tui", "a.py").press("F5", "BLOCKED", "lists the grants")
        terminal.press("M-+", "[ ] --net")
        tick(terminal, "--net")
        terminal.press("C-s", "PASSED", "b'hello'")
        saved = json.loads((user.policy.parent / "grants.json").read_text())
        assert saved == {str(user.work): {"net": [server.host]}}
        server.routes["/"] = lambda handler: handler.answer(b"again")
        terminal.press("F5", "PASSED", "b'again'")


@pytest.mark.parametrize("name, env", [("", {}), ("-plain", PLAIN)])
def test_the_screens(user, terminal, name, env):
    """No request leaves the proxy, so no server is needed."""
    user.write("a.sh", 'curl -sX DELETE -A x -u "me:$API_TOKEN" -d old https://api.localhost/x\n')
    terminal.start("tui", "--in", ".", "a.sh", **env).press("F5", "BLOCKED", "lists the grants")
    terminal.press("M-+", "[ ] --net")
    tick(terminal, "--net")
    assert_screen(terminal, "grants" + name)
    tick(terminal, "--secret")
    terminal.press("Enter", "HELD", "would DELETE")
    assert_screen(terminal, "network" + name)
