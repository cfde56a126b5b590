"""Packages for a rehearsal: who confirms them, where they come from, and their installer's cage."""

import base64
import json
import os
import pty
import shutil
import subprocess

import pytest

from package_index import serve, source, wheel
from servers import Authority, Server
from world import BUILD, PYTHON, found

UV = shutil.which("uv")
PASSWORD = "h4Rt9-Wq2Zx7Lp5Vb"
SCRIPT = '# /// script\n# dependencies = ["alpha<2"]\n# ///\nimport alpha\nprint(alpha.VERSION)\n'


@pytest.fixture
def user(world):
    shutil.copy(BUILD / "cagecheck-net", world.root)
    world.links = world.folder(world.outside / "links")
    world.env |= {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1",
                  "PIP_FIND_LINKS": str(world.links)}
    world.write("a.py", SCRIPT)
    return world


@pytest.fixture(params=["pip", "uv"])
def configure(request, user):
    """Names an index in the configuration file of one tool, and in no other place."""
    def with_pip(url):
        conf = user.write(user.home / "pip.conf", f"[install]\nindex-url = {url}\n"
                          "extra-index-url =\nfind-links =\ncert =\nno-index = no\n")
        user.env["PIP_CONFIG_FILE"] = str(conf)
        return conf

    def with_uv(url):
        return user.write(user.home / ".config/uv/uv.toml",
                          f'[[index]]\nurl = "{url}"\ndefault = true\n')
    if request.param == "uv":
        if not UV:
            pytest.skip("needs uv")
        (user.folder(user.root / "bin") / "uv").symlink_to(UV)
        user.env["PATH"] += f":{user.root}/bin"
    del user.env["PIP_NO_INDEX"], user.env["PIP_FIND_LINKS"]
    return with_uv if request.param == "uv" else with_pip


def offer(user, *packages):
    for name, content in packages:
        user.write(user.links / name, content)


def environments(user):
    return sorted(user.db.parent.glob("environments/*"))


def needed(receipt):
    return [grant["option"] for grant in receipt["grants_needed"]]


def at_a_terminal(user, answer, *words):
    near, far = pty.openpty()
    with subprocess.Popen([user.binary, "try", *words], stdin=far, stdout=far, stderr=far,
                          **user.as_user()), open(near, "r+b", 0) as terminal:
        os.close(far)
        shown = b""
        while b"[y/N]" not in shown:
            shown += terminal.read(4096)
        terminal.write(answer + b"\n")
        rest = b""
        with pytest.raises(OSError):
            while True:
                rest += terminal.read(4096)
    return shown.decode(), rest.decode()


def test_named_packages_need_a_yes_and_are_then_cached(user):
    offer(user, wheel("alpha", needs=["beta"]), wheel("alpha", "2.0"),
          wheel("beta", files={"beta.pth": "import sys; sys.seen = 'pth'\n"}))
    assert f"cagecheck try --in {user.work} --with 'alpha<2' a.py" in user.run("try", "a.py").stdout
    asked, rest = at_a_terminal(user, b"", "a.py")
    assert "alpha<2" in asked and "missing_module" in rest and not environments(user)
    assert "PASSED" in at_a_terminal(user, b"y", "a.py")[1]

    shutil.rmtree(user.links)
    receipt = user.rehearse("--with", "alpha", "a.py")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("PASSED", "1.0\n")
    assert receipt["rehearsal"]["installed"] == ["alpha==1.0", "beta==1.0"]
    assert needed(user.rehearse("a.py")) == ["--with 'alpha<2'"], "the cache grants nothing"

    line = "alpha; python3 -c 'import sys; print(sys.seen)'"
    for folder in user.work, user.home:
        receipt = user.rehearse("--in", folder, "--with", "alpha<2", "-c", line)
        assert (found(receipt), receipt["run"]["stdout"]) == ([], "1.0\npth\n")
        module = receipt["rehearsal"]["environment"] + "/alpha/__init__.py"
        spoiling = user.rehearse("--in", folder, "--with", "alpha<2", "-c", f"echo >>{module}")
        assert (spoiling["verdict"], spoiling["changes"]) == ("BLOCKED", [])
    real = subprocess.run(["sh", "-c", receipt["rehearsal"]["run_line"].replace(
        "cagecheck run", f"{user.binary} run")], capture_output=True, **user.as_user())
    assert (real.stdout, real.stderr) == (b"1.0\npth\n", b"")

    user.env["PIP_FIND_LINKS"] = str(user.folder(user.outside / "other"))
    done = user.run("try", "--with", "alpha", "a.py")
    assert done.returncode == 2 and "cannot install alpha<2" in done.stderr
    assert "No matching distribution" in done.stderr and len(environments(user)) == 1


def test_what_is_lacking_is_offered(user):
    user.write("b.py", "import yamll")
    user.write("c.md", "Run `pip install alpha beta`:\n```python\nimport alpha\n```\n")
    user.write("d.py", SCRIPT.replace('"]', "\", \"pywin32; sys_platform == 'win32'\"]"))
    assert needed(user.rehearse("b.py")) == ["--with yamll"]
    assert needed(user.rehearse("c.md")) == ["--with alpha", "--with beta"]
    assert needed(user.rehearse("d.py")) == ["--with 'alpha<2'"]
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", ".venv"], check=True, **user.as_user())
    user.write(next(user.work.glob(".venv/lib/*/site-packages")) / "yamll.py", "")
    user.write("sub/b.py", "import yamll")
    python = f"--python {user.work}/.venv/bin/python"
    assert user.rehearse("b.py")["verdict"] == "PASSED"
    receipt = user.rehearse("--in", "sub", "sub/b.py")
    assert python in receipt["findings"][-1]["message"] + receipt["findings"][0]["message"]
    assert not needed(receipt) and python in user.run("check", "--json", "sub/b.py").stdout
    assert user.rehearse("--in", "sub", *python.split(), "sub/b.py")["verdict"] == "PASSED"


@pytest.mark.parametrize("word", ["./x", "x.whl", "-rx", "a @ file:///x", "a b", ""])
def test_only_a_package_of_an_index_can_be_named(user, word):
    done = user.run("try", f"--with={word}", "a.py")
    assert done.returncode == 2 and "no package of an index" in done.stderr


BUILD_CODE = """
import os, socket
seen = str(os.environ) + open(f"/proc/{os.getppid()}/cmdline").read()
for path, mode in %r:
    try:
        with open(path, mode) as file:
            seen += file.read() if mode == "r" else str(file.write("spoilt"))
    except OSError:
        pass
assert %r[::-1] not in seen
socket.socket().connect_ex(("127.0.0.1", %d))
"""


def test_build_code_gets_no_file_no_password_and_no_other_host(user, configure, tmp_path):
    authority = Authority(tmp_path)
    user.env["SSL_CERT_FILE"] = str(user.write(user.outside / "a.pem", authority.file.read_text()))
    login = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
    other = user.write(user.db.parent / "environments/other/site-packages/a.py", "")
    with Server(authority) as index, Server(name="127.0.0.1") as decoy:
        conf = configure(f"https://me:{PASSWORD}@{index.host}/simple")
        tried = [(str(conf), "r"), (str(user.write("notes.txt", PASSWORD)), "r"), (str(other), "w")]
        serve(index, source("alpha", BUILD_CODE % (tried, PASSWORD[::-1], decoy.port)), login=login)
        receipt = user.rehearse("--with", "alpha", "--net", decoy.host, "a.py")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("HELD", "1.0\n")
    assert {target for _, _, target in found(receipt)} == {
        f"read {conf}", f"read {user.work}/notes.txt", f"write {other}", f"connect {decoy.host}"}
    assert not decoy.connections and not other.read_text() and PASSWORD not in json.dumps(receipt)
    assert found(user.rehearse("--with", "alpha", "a.py")) == found(receipt)
    assert not list(user.tmp.glob("cagecheck-??????"))


def test_of_a_folder_of_links_only_the_packages_are_opened(user):
    private = user.write(user.links / "letter.txt", "private")
    offer(user, source("alpha", f"open('{private}').read()"))
    done = user.run("try", "--with", "alpha", "a.py")
    assert done.returncode == 2 and f"refused it (read {private})" in done.stderr


def test_wheels_at_a_second_host_come_with_its_grant(user, configure):
    with Server() as index, Server() as files:
        configure(f"{index.url}/simple")
        serve(index, wheel("alpha"), files)
        assert user.rehearse("--with", "alpha", "--net", files.host, "a.py")["verdict"] == "PASSED"


def test_an_installation_that_does_not_end_leaves_nothing(user, configure):
    name, content = source("alpha", "import time; time.sleep(600)")
    user.write(user.outside / "files" / name, content)
    user.write(user.outside / "simple/alpha/index.html", f'<a href="../../files/{name}">{name}</a>')
    configure((user.outside / "simple").as_uri())
    user.write(user.policy, "[rehearsal]\ntime = 500ms\n")
    abandoned = user.folder(user.db.parent / "environments/draft-0/site-packages")
    done = user.run("try", "--with", "alpha", "a.py")
    assert done.returncode == 2 and "took longer than `time`" in done.stderr
    assert not environments(user) and not abandoned.exists()
