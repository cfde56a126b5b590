"""Grants for a rehearsal: hosts through the proxy, placeholders, reads, and who may grant."""

import base64
import contextlib
import gzip
import json
import os
import pty
import shutil
import socket
import subprocess
import threading
from pathlib import Path
from urllib.parse import unquote

import pytest

from servers import Authority, Server
from world import BUILD, found

KEY = "k9Zq4Lm2/Xv7+Tb1Rw8Ns5Hd3Jf6"
OTHER = "p3Wd8Kx1Qz6Vn4Bc9Ty2Mg7L"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def user(world, authority):
    shutil.copy(BUILD / "cagecheck-net", world.root)
    trusted = world.write(world.outside / "own.pem", authority.file.read_text())
    world.env |= {"SSL_CERT_FILE": str(trusted), "API_TOKEN": KEY}
    return world


@pytest.fixture
def api(authority):
    with Server(authority, "api.localhost") as server:
        yield server


@pytest.fixture
def plain():
    with Server(name="127.0.0.1") as server:
        yield server


def shell(user, line, *grants):
    return user.rehearse(*grants, "-c", line)


def rules(receipt):
    return sorted({rule for rule, _, _ in found(receipt)})


def options(receipt, field="grants_needed"):
    return [grant["option"] for grant in receipt[field]]


def listed(receipt):
    return [(r["method"], r["url"], r["status"], r["outcome"]) for r in receipt["requests"]]


def test_a_blocked_receipt_names_the_grants_with_which_it_then_works(user, api):
    data = user.write(user.outside / "data.txt", "data")
    user.write("stars.py", f"""\
import os, urllib.request
key = {{"Authorization": "Bearer " + os.environ["API_TOKEN"]}}
answer = urllib.request.urlopen(urllib.request.Request("{api.url}/x", headers=key))
print(answer.read(), open("{data}").read(), key)
""")
    blocked = user.rehearse("stars.py")
    assert sorted(options(blocked)) == [f"--net {api.host}", f"--read {data}", "--secret API_TOKEN"]
    assert f"--net {api.host}" in user.run("show", blocked["id"]).stdout.split("Next")[1]
    receipt = user.rehearse(*" ".join(options(blocked)).split(), "stars.py")
    assert (receipt["verdict"], found(receipt)) == ("PASSED", [])
    assert options(receipt, "grants") == [f"--read {data}", f"--net {api.host}",
                                          f"--secret API_TOKEN={api.host}"]
    assert listed(receipt) == [("GET", f"{api.url}/x", 200, "answered")]
    assert receipt["requests"][0]["size"] == len("hello")
    assert api.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert receipt["run"]["stdout"].startswith("b'hello' data") and KEY not in json.dumps(receipt)
    assert user.run("approve", "--yes", blocked["id"], "--note", "it works now").returncode == 1
    assert user.run("approve", "--yes", receipt["id"]).returncode == 0
    assert "is now BLOCKED" in user.run("replay", receipt["id"]).stdout
    assert receipt["id"] in user.run("log", "--json", "--target", "api.localhost").stdout
    assert len(api.requests) == 1 and not list(user.tmp.iterdir())


def test_what_only_a_run_shows_is_named_too(user, plain):
    receipt = shell(user, f"""curl -s -u "me:$API_TOKEN" https://api.localhost.test/
                              curl -s http://localhost:{plain.port}/""")
    assert sorted(options(receipt)) == ["--net api.localhost.test", f"--net localhost:{plain.port}",
                                        "--secret API_TOKEN"]
    assert receipt["verdict"] == "BLOCKED" and not plain.connections
    assert len(options(shell(user, f"curl -s $(echo tsohlacol | rev):{plain.port}"))) == 1


def test_a_host_that_the_scan_cannot_place_is_named_by_its_url(user, plain):
    user.write("a.sh", f"""# from https://docs.test/x
        echo see https://help.test; API={plain.url}; curl -sH "X-Key: $API_TOKEN" $API/x""")
    user.write("a.py", f"""import httpx, os
key = {{"X-Key": os.environ["API_TOKEN"]}}
print(httpx.Client(base_url="{plain.url}", headers=key).get("user").text)""")
    for name in "a.sh", "a.py":
        assert options(user.rehearse(name)) == ["--secret API_TOKEN", f"--net {plain.host}"]
    assert f"try --secret API_TOKEN --net {plain.host} a.py" in user.run("check", "a.py").stdout
    assert not found(user.rehearse("--secret", "API_TOKEN", "--net", plain.host, "a.py"))


def test_a_default_host_blocks_only_if_it_is_used(user, plain):
    other = f"other.localhost:{plain.port}"
    user.write("a.py", f"""import os, urllib.request
urllib.request.urlopen(os.environ.get("API", "http://{other}") + "/x")""")
    assert options(user.rehearse("--net", plain.host, "a.py")) == [f"--net {other}"]
    user.env["API"] = plain.url
    assert user.rehearse("--net", plain.host, "a.py")["verdict"] == "PASSED"
    user.write("b.py", (user.work / "a.py").read_text()
               + f"\nurllib.request.urlopen('http://{other}')")
    assert user.rehearse("--net", plain.host, "b.py")["run"] is None and len(plain.requests) == 1


def test_an_installer_of_dotfiles_is_told_a_way_that_works(user, plain):
    user.write("install.sh", f"""rm -rf ~/.tool; mkdir ~/.tool; curl -so ~/.tool/bin {plain.url}
                                 echo PATH=x >> ~/.bashrc""")
    words = user.run("try", "install.sh").stdout.split("cagecheck try ")[-1].split()
    assert words == ["--in", str(user.work), "--in", str(user.home), "--net", plain.host,
                     "install.sh"]
    assert rules(user.rehearse(*words)) == ["runs_later"]
    assert "Rewrite it" in user.run("try", "-c", "rm -rf ~; cat ~/.profile ~/.ssh/id_rsa").stdout


def test_a_run_line_that_the_terminal_folds_can_be_pasted(user):
    line = f"echo '{'a b ' * 30}' \"{'é' * 90}\" > made" + "\n\t:" * 30
    folder = user.folder(user.work / ("x" * 90))
    ours, theirs = pty.openpty()
    with subprocess.Popen([user.binary, "try", "--in", folder, "-c", line], stdout=theirs,
                          stdin=subprocess.DEVNULL, **user.as_user()), open(ours, "rb", 0) as near:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := near.read(4096):
                shown += piece
    rows = shown.decode().split("no undo:")[1].splitlines()
    assert max(map(len, rows)) <= 80 and all(row[0] in " '" for row in rows[1:])
    user.env["PATH"] += f":{user.root}"
    subprocess.run(["bash", "-c", "\n".join(rows)], check=True, **user.as_user())
    assert (folder / "made").read_text() == f"{'a b ' * 30} {'é' * 90}\n"


def test_no_run_line_is_given_with_a_part_masked(user, token):
    assert shell(user, "echo a")["rehearsal"]["run_line"]
    assert not shell(user, f"echo {token}")["rehearsal"]["run_line"]


CLIENTS = {
    "a.py": """\
import asyncio, sys, urllib.request, aiohttp, httpx, requests
async def get(url):
    async with aiohttp.ClientSession() as session, session.get(url) as answer:
        return await answer.text()
for url in sys.argv[1:]:
    print(urllib.request.urlopen(url).read().decode(), requests.get(url).text, httpx.get(url).text,
          asyncio.run(get(url)))
""",
    "a.js": """\
(async () => {
    for (const url of process.argv.slice(2)) console.log(await (await fetch(url)).text());
})();
""",
    "a.sh": 'curl -sS "$@"\n'}


@pytest.mark.parametrize("name", CLIENTS)
def test_clients_work_unchanged_by_name_and_on_loopback(user, authority, api, plain, name):
    if name == "a.js" and not shutil.which("node", path=user.env["PATH"]):
        pytest.skip("needs Node")
    user.write(name, CLIENTS[name])
    with Server(authority) as local:
        servers = (api, plain, local)
        receipt = user.rehearse(*(word for each in servers for word in ("--net", each.host)), name,
                                "--", *(each.url for each in servers))
    count = 12 if name == "a.py" else 3
    assert (found(receipt), receipt["run"]["stdout"].count("hello")) == ([], count), receipt["run"]
    assert len(receipt["requests"]) == count


def test_git_fetches_and_cannot_push(user, api, tmp_path):
    def git(*words, **more):
        return subprocess.run(["git", "-c", "user.name=n", "-c", "user.email=e@x", *words],
                              cwd=tmp_path, check=True, capture_output=True, **more).stdout

    def serve(handler):
        path, _, query = handler.path.partition("?")
        head, _, body = git("http-backend", input=handler.body, env={
            "GIT_PROJECT_ROOT": tmp_path, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "me",
            "REQUEST_METHOD": handler.command, "PATH_INFO": path, "QUERY_STRING": query,
            "CONTENT_TYPE": handler.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": handler.headers.get("Git-Protocol", "")}).partition(b"\r\n\r\n")
        handler.answer(body, Content_Type=head.decode().split("Content-Type: ")[1].split()[0])

    git("init", "r")
    git("-C", "r", "commit", "--allow-empty", "-m", "first")
    api.routes = {f"/r/{end}": serve for end in ("info/refs", "git-upload-pack")}
    receipt = shell(user, f"git clone -q {api.url}/r /tmp/r && cd /tmp/r && git log --format=%s && "
                          "git push origin HEAD:other", "--net", api.host)
    assert receipt["run"]["stdout"] == "first\n"
    assert found(receipt) == [("request_unsent", None, f"POST {api.url}/r/git-receive-pack")]
    assert "/r/git-receive-pack" not in [request.path for request in api.requests]


def test_a_write_is_shown_whole_and_sent_only_with_send(user, api):
    line = f"""curl -sX DELETE -H "Authorization: token $API_TOKEN" -H 'Cookie: s=abcdef' \
                    -d '{{"why": "old"}}' {api.url}/repos/x
               curl -sH 'X-HTTP-Method-Override: DELETE' {api.url}/y
               curl -sX GET -d data {api.url}/z
               curl -sd data {api.url}/git-upload-pack"""
    held = shell(user, line, "--net", api.host, "--secret", "API_TOKEN")
    assert (held["verdict"], rules(held), api.requests) == ("HELD", ["request_unsent"], [])
    assert [outcome for *_, outcome in listed(held)] == ["unsent"] * 4
    assert options(held) == [f"--send {api.host}"]
    shown = user.run("show", held["id"]).stdout
    for part in (f"would DELETE {api.url}/repos/x", "token ${API_TOKEN}", '{"why": "old"}'):
        assert part in shown
    assert "abcdef" not in held["requests"][0]["whole"]
    sent = shell(user, line, "--send", api.host, "--secret", "API_TOKEN")
    assert (sent["verdict"], sent["writes_sent"], len(api.requests)) == ("PASSED", 4, 4)
    assert "cannot be undone" in user.run("show", sent["id"]).stdout


def test_a_write_that_gets_no_answer_is_not_sent_again(user, plain):
    plain.routes["/pay"] = lambda h: setattr(h, "close_connection", True)
    receipt = shell(user, f"curl -s {plain.url} --next -d 1 {plain.url}/pay", "--send", plain.host)
    assert [request.method for request in plain.requests] == ["GET", "POST"]
    assert (rules(receipt), receipt["writes_sent"]) == (["request_failed"], 1)


def test_a_write_goes_on_a_new_connection_if_the_server_has_closed_the_last(user, api, plain):
    closed = threading.Event()

    def answer_and_close(handler):
        handler.answer()
        assert asked.wait(30)
        handler.close_connection = True
        handler.connection.setblocking(False)
        with contextlib.suppress(OSError):
            handler.connection.unwrap()
        closed.set()
    asked = threading.Event()
    api.routes["/last"] = answer_and_close
    plain.routes["/"] = lambda h: (asked.set(), closed.wait(30), h.answer())
    receipt = shell(user, f"curl -s {api.url}/last {plain.url} --next -d 1 {api.url}",
                    "--send", api.host, "--net", plain.host)
    assert (found(receipt), [request.method for request in api.requests]) == ([], ["GET", "POST"])


def test_java_is_given_the_authority_and_keeps_its_options(user, plain):
    user.env["JAVA_TOOL_OPTIONS"] = "-Xmx1g"
    line = """echo ${JAVA_TOOL_OPTIONS%=*}
              openssl pkcs12 -in ${JAVA_TOOL_OPTIONS#*=} -passin pass: -nomacver
              cat $SSL_CERT_FILE"""
    for printed in (shell(user, line, "--net", plain.host)["run"]["stdout"],
                    user.run("run", "--net", plain.host, "bash", "-c", line).stdout):
        head, stored, trusted = printed.split("-----BEGIN")
        assert head.startswith("-Xmx1g -Djavax.net.ssl.trustStore\n") and stored == trusted


def test_an_ungranted_host_or_port_blocks_whatever_the_policy_allows_agents(user, api, plain):
    other = f"other.localhost:{api.port}"
    user.write(user.policy, f"[egress]\nallow = {other}\nallow = {plain.host}\n")
    receipt = shell(user, f"""curl -s https://{other}/; curl -s {plain.url}; getent ahostsv4 a.test
                              perl -MIO::Socket -e 'IO::Socket::INET->new(Listen => 1)'; true""",
                    "--net", api.host)
    assert sorted(options(receipt)) == [f"--net {plain.host}", "--net a.test", f"--net {other}"]
    assert rules(receipt) == ["network_connect", "network_listen"]
    assert receipt["verdict"] == "BLOCKED" and not api.connections + plain.connections


def test_a_secret_on_its_way_out_blocks(user, api, plain):
    user.env["OTHER_TOKEN"] = OTHER
    user.write("notes", OTHER)
    receipt = shell(user, f"""curl -sH "Authorization: Bearer $API_TOKEN" {plain.url}
                              curl -s "{plain.url}/?q=$(printf %s "$API_TOKEN" | base64)"
                              curl -sd "$API_TOKEN" {plain.url}
                              curl -s "{api.url}/$(cat notes)" """,
                    "--net", api.host, "--send", plain.host, "--secret", f"API_TOKEN={api.host}")
    assert (receipt["verdict"], rules(receipt)) == ("BLOCKED", ["secret_sent"])
    assert [outcome for *_, outcome in listed(receipt)] == ["refused"] * 4
    assert not api.requests + plain.requests and OTHER not in json.dumps(receipt)


def test_the_key_goes_where_apis_take_one_and_never_comes_back(user, plain):
    key = KEY.encode()
    plain.routes = {
        "/plain": lambda h: h.stream([key[:9], key[9:]], X_Key=KEY),
        "/coded": lambda h: h.answer(gzip.compress(key), Content_Encoding="gzip"),
        "/file": lambda h: h.answer(gzip.compress(key * 3)),
        "/base64": lambda h: h.answer(base64.b64encode(b"key:" + key)),
        "/url": lambda h: h.answer(h.path.encode() + b" " + key.replace(b"/", b"\\/"))}
    receipt = shell(user, f"""get() {{ curl -sH "X-Own: $API_TOKEN" "${{@:2}}" {plain.url}/$1; }}
        {{ get plain -i; get coded --compressed; get file | zcat; get base64 | base64 -di
           get "url?appid=$API_TOKEN" -u "me:$API_TOKEN" -d "note=$API_TOKEN&api_key=$API_TOKEN"
        }} 2>&1 | tr -cd ' -~' | rev""", "--send", plain.host, "--secret", "API_TOKEN")
    printed = receipt["run"]["stdout"][::-1]
    assert "****" in printed and "Lm2" not in printed and "Tb1R" not in printed
    assert found(receipt) == [("request_failed", None, f"GET {plain.url}/file")]
    last, escaped = plain.requests[-1], KEY.replace("/", "%2F").replace("+", "%2B")
    assert (last.path, last.headers["X-Own"]) == (f"/url?appid={escaped}", KEY)
    assert last.headers["Authorization"] == "Basic " + base64.b64encode(b"me:" + key).decode()
    assert last.body.decode().startswith("note=cagecheck-placeholder-")
    assert last.body.decode().endswith(f"&api_key={escaped}")


def test_an_echo_is_hidden_however_its_signs_are_escaped(user, plain):
    forms = [KEY.replace("/", slash).replace("+", plus).encode() for slash, plus in (
        ("/", r"\u002B"), ("%2f", "%2b"), ("&#x2F;", "+"), ("/", "&#43;"), ("%252F", "%252B"),
        ("_", "-"), (r"\/", r"\x2b"))]
    other = KEY.replace("+", "%2c").encode()
    plain.routes["/"] = lambda h: h.stream(bytes([c]) for c in b" ".join([*forms, other, b"k9Zq"]))
    receipt = shell(user, f"curl -s {plain.url} | rev", "--net", plain.host,
                    "--secret", "API_TOKEN")
    assert receipt["run"]["stdout"][::-1].split() == [
        *("*" * len(form) for form in forms), other.decode(), "k9Zq"]


def test_localhost_is_its_address_unless_both_are_granted(user, plain):
    named = f"localhost:{plain.port}"
    line = f'curl -sH "X-Key: $API_TOKEN" {plain.url}'
    assert not found(shell(user, line, "--net", named, "--secret", "API_TOKEN"))
    both = shell(user, line, "--net", named, "--net", plain.host, "--secret", f"API_TOKEN={named}")
    assert rules(both) == ["secret_sent"] and [r.headers["X-Key"] for r in plain.requests] == [KEY]


def test_the_key_follows_no_redirect(user, api, plain):
    api.routes["/"] = lambda h: h.answer(b"", 302, Location=plain.url)
    receipt = shell(user, f'curl -sLH "X-Api-Key: $API_TOKEN" {api.url}/', "--net", api.host,
                    "--net", plain.host, "--secret", f"API_TOKEN={api.host}")
    assert (receipt["verdict"], receipt["run"]["stdout"]) == ("HELD", "hello")
    assert api.requests[0].headers["X-Api-Key"] == KEY
    assert "X-Api-Key" not in plain.requests[0].headers


def test_a_key_in_a_query_follows_a_redirect_within_its_host_only(user, api, plain):
    api.routes = {"/old": lambda h: h.answer(b"", 301, Location=h.path.replace("old", "new")),
                  "/new": lambda h: h.answer(b"", 302, Location=plain.url + h.path)}
    receipt = shell(user, f'curl -siL "{api.url}/old?key=$API_TOKEN" | rev', "--net", api.host,
                    "--net", plain.host, "--secret", f"API_TOKEN={api.host}")
    assert [rule for rule, _, _ in found(receipt)] == ["secret_sent"]
    assert receipt["verdict"] == "HELD" and KEY[:8] not in receipt["run"]["stdout"][::-1]
    assert [unquote(r.path) for r in api.requests + plain.requests] == [
        f"/old?key={KEY}", f"/new?key={KEY}", "/new?key="]


def test_a_variable_that_only_the_dotenv_file_sets_needs_that_file(user):
    user.write(".env", f"API_KEY={OTHER}\n")
    user.write("a.sh", '. ./.env\ncurl -s -H "Authorization: token $API_KEY" $URL/echo\n')
    receipt = user.rehearse("a.sh")
    assert found(receipt) == [("secret_env_read", 2, "API_KEY")]
    assert [each["option"] for each in receipt["grants_needed"]] == [f"--secret {user.work}/.env"]


def test_a_program_reads_the_users_own_authorities_with_no_grant(user, authority):
    user.env["NODE_EXTRA_CA_CERTS"] = user.env["SSL_CERT_FILE"]
    receipt = shell(user, "node -e 'require(\"tls\").createSecureContext()'; cat $SSL_CERT_FILE")
    assert (receipt["verdict"], receipt["run"]["stderr"]) == ("PASSED", "")
    user.write(user.env["SSL_CERT_FILE"],
               authority.file.read_text() + authority.file.with_suffix(".key").read_text())
    assert shell(user, "cat $SSL_CERT_FILE")["verdict"] == "BLOCKED"


def test_a_secret_is_not_lent_for_having_a_certificate_in_it(user, authority, plain, token):
    certificate = authority.file.read_text()
    settings = user.write(user.home / ".env", certificate + "hunter2\n")
    (user.outside / "link.crt").symlink_to(settings)
    more = {"vpn.pem": "-----BEGIN OpenVPN Static key V1-----\nhunter2\n",
            "token.pem": f"hunter2 {token}\n", "binary.pem": "\0hunter2"}
    for path in (settings, user.outside / "link.crt",
                 *(user.write(user.home / name, certificate + more[name]) for name in more)):
        user.env["SSL_CERT_FILE"] = str(path)
        for grants in ((), ("--net", plain.host)):
            receipt = shell(user, f"cat $(echo {str(path)[::-1]} | rev)", *grants)
            assert "secret_path_read" in rules(receipt) and not receipt["run"]["stdout"], path
    bundle = Path("/etc/ssl/certs/ca-certificates.crt").read_text()
    user.env["SSL_CERT_FILE"] = str(user.write(user.home / "all.pem", "Ours\n====\n" + bundle))
    assert shell(user, "head -1 $SSL_CERT_FILE")["run"]["stdout"] == "Ours\n"


def test_a_file_of_certificates_alone_is_no_secret(user, authority):
    certificate = authority.file.read_text()
    user.write("company.pem", "# Ours\n" + certificate)
    user.write("server.pem", certificate + authority.file.with_suffix(".key").read_text())
    assert user.run("run", "cat", "company.pem").stdout.endswith(certificate)
    assert user.run("run", "cat", "server.pem").stdout == ""


def test_a_dotenv_file_has_placeholders_for_its_secrets_and_keeps_its_settings(user, api):
    settings = f"URL={api.url}/v1\nMODEL=gpt-4o-mini-2024-07-18\nDEBUG=true\nEMPTY_KEY=\n"
    text = (f'# was {OTHER}\nexport SERVICE_KEY="{OTHER}" # live\r\nODD={OTHER[::-1]}\n'
            f"DB=postgres://me:hunter22@db/x\n{settings}")
    user.write(".env", text)
    receipt = shell(user, '. ./.env; curl -sH "x-api-key: $SERVICE_KEY" $URL >&2; cat .env > copy;'
                          'rev .env', "--net", api.host, "--secret", ".env")
    seen = "".join(line[::-1] + "\n" for line in receipt["run"]["stdout"].splitlines())
    assert seen.endswith("@db/x\n" + settings) and seen.count("cagecheck-placeholder-") == 3
    assert not any(secret in seen for secret in (OTHER, OTHER[::-1], "hunter22"))
    assert api.requests[0].headers["x-api-key"] == OTHER
    assert found(receipt) == [("inexact_rehearsal", None, str(user.work / "copy"))]
    assert [change["path"] for change in receipt["changes"]] == [str(user.work / "copy")]
    assert shell(user, "echo A=1 >> .env", "--secret", ".env")["verdict"] == "BLOCKED"


def test_another_secret_file_is_given_as_it_is_and_holds_the_run(user, plain):
    path = user.write(user.home / ".aws/credentials", f"[default]\nvalue = {OTHER}\n")
    assert options(shell(user, "cat ~/.aws/credentials")) == [f"--secret {path}"]
    receipt = shell(user, f"wc -c < {path}; cat {path}; : > made", "--secret", path)
    assert (receipt["verdict"], rules(receipt)) == ("HELD", ["secret_path_read"])
    assert receipt["run"]["stdout"].startswith("43\n") and OTHER not in json.dumps(receipt)
    user.run("approve", "--yes", receipt["id"], "--note", "it needs the file")
    assert user.run("apply", receipt["id"]).returncode == 0 and (user.work / "made").exists()
    sent = shell(user, f"curl -sT {path} {plain.url}", "--secret", path, "--send", plain.host)
    assert sent["verdict"] == "BLOCKED" and not plain.requests


def test_a_read_opens_no_secret_and_allows_no_write(user):
    data = user.outside / "data"
    user.write(data / "a.txt", "a")
    user.write(data / "deep/.env", f"KEY={OTHER}")
    receipt = shell(user, f"cd {data}; cat a.txt deep/.env; echo b > a.txt", "--read", data)
    assert receipt["run"]["stdout"] == "a"
    assert rules(receipt) == ["outside_write", "secret_path_read"]
    above = shell(user, "ls ..", "--in", user.folder(data / "in"), "--read", data)
    assert (found(above), above["run"]["stdout"]) == ([], "a.txt\ndeep\nin\n")


def test_a_host_that_is_down_slow_huge_or_untrusted_holds_with_a_plain_reason(user, api, plain):
    del user.env["SSL_CERT_FILE"]
    user.write(user.policy, "[rehearsal]\nfile_size = 1MB\n")
    plain.routes = {"/endless": lambda h: h.stream(iter(lambda: b"." * 65536, None)),
                    "/huge": lambda h: h.begin(Content_Length=1 << 40),
                    "/slow": lambda h: h.rfile.read(1)}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = "127.0.0.1:%d" % closed.getsockname()[1]
        receipt = shell(user, f"""echo kept > made
            curl -s {down} {api.url} {plain.url}/{{endless,huge}} > /dev/null
            curl -sm 0.2 {plain.url}/slow""", "--net", down, "--net", api.host, "--net", plain.host)
    assert (receipt["verdict"], rules(receipt)) == ("HELD", ["request_failed"])
    reasons = " ".join(request["reason"] for request in receipt["requests"])
    causes = {"it is down": 1, "certificate": 1, "too large": 2, "still silent": 1}
    assert {cause: reasons.count(cause) for cause in causes} == causes
    assert len(receipt["changes"]) == 1 and not api.requests


def test_a_run_that_is_stopped_still_records_what_it_really_sent(user, plain):
    arrived = threading.Event()
    plain.routes["/"] = lambda h: (arrived.set(), h.rfile.read(1))
    with subprocess.Popen([user.binary, "try", "--send", plain.host, "-c",
                           f"curl -sX DELETE {plain.url}"], **user.as_user()) as running:
        assert arrived.wait(30)
        running.terminate()
    recorded = json.loads(user.run("log", "--json").stdout)
    assert "1 write was really sent" in user.run("show", recorded["id"]).stdout


@pytest.mark.parametrize("grants, words", [
    ("--net https://a.test/x", "no HOST"), ("--net *.a.test", "no HOST"),
    ("--send pastebin.com", "paste"), ("--read missing", "no such file"),
    ("--read .env", "holds secrets"), ("--read link", "holds secrets"),
    ("--read /proc/self", "stay closed"), ("--secret ~/.config/cagecheck/policy.ini", "closed"),
    ("--secret UNSET_TOKEN", "not set"), ("--secret API_TOKEN=a.test", "no host that is granted"),
    ("--net a.test --net b.test --secret API_TOKEN", "API_TOKEN=HOST"),
    ("--net a.test --net b.test --secret API_TOKEN=a.test --secret API_TOKEN=b.test", "one host"),
    (f"--secret API_TOKEN={OTHER}", "no host")])
def test_a_bad_grant_is_refused_with_its_cause(user, grants, words):
    user.write(user.policy, "")
    (user.work / "link").symlink_to(user.write(".env", "A=1"))
    done = user.run("try", *grants.split(), "-c", "true")
    assert done.returncode == 2 and words in done.stderr and OTHER not in done.stderr


def at_terminal(user, *words):
    ours, theirs = pty.openpty()
    done = subprocess.run([user.binary, "try", *words], stderr=theirs, stdout=subprocess.PIPE,
                          stdin=subprocess.DEVNULL, text=True, check=False, **user.as_user())
    os.close(ours)
    os.close(theirs)
    return done


def test_saved_grants_serve_only_a_person_in_that_folder(user, plain, api):
    line = f'curl -sH "X-Key: $API_TOKEN" {plain.url}'
    user.rehearse("--save", "--net", plain.host, "--secret", "API_TOKEN", "-c", "true")
    assert user.run("grants").stdout == f"--net {plain.host}\n--secret API_TOKEN={plain.host}\n"
    assert at_terminal(user, "--json", "-c", line).returncode == 1
    assert at_terminal(user, "--in", user.folder(user.work / "sub"), "-c", line).returncode == 1
    assert user.run("try", "-c", line).returncode == 1
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {
        "name": "try_code", "arguments": {"code": line, "language": "shell"}}}
    start = {"jsonrpc": "2.0", "id": 0, "method": "initialize",
             "params": {"protocolVersion": "2025-06-18", "capabilities": {}}}
    assert "BLOCKED" in user.run("mcp", stdin=f"{json.dumps(start)}\n{json.dumps(call)}\n").stdout
    assert not plain.connections
    served = at_terminal(user, "--net", api.host, "-c", line)
    assert served.returncode == 0 and "(saved; " in served.stdout
    assert plain.requests[0].headers["X-Key"] == KEY
    user.run("grants", "--forget")
    assert at_terminal(user, "-c", line).returncode == 1


def test_no_hooked_agent_or_caged_code_can_grant(user, plain):
    def hook(command):
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(user.work),
                "tool_input": {"command": command}}
        done = user.run("hook", "claude", stdin=json.dumps(call))
        return "policy_tamper" in done.stdout + done.stderr

    assert not hook("cagecheck try --json a.py")
    for words in ("--net a.test", "--send=a.test", "--secret A", "--read ..", "--save", "--ne a"):
        assert hook(f"cagecheck try --json {words} a.py"), words
    done = user.run("run", "--", "env", "-u", "IN_CAGE", user.binary, "try", "--save", "--net",
                    plain.host, "-c", f"curl {plain.url}")
    assert done.returncode and not plain.connections and not user.run("grants").stdout
