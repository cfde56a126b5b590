"""Who, where and why, and the questions that `log`, `approvals` and `report` answer."""

import csv
import io
import json
from datetime import datetime, timedelta, timezone

from db.test_formats import put_in_place
from mcp_client import META, NEWEST, Client, meta
from repository import Repository

AWS = "import os\nopen(os.path.expanduser('~/.aws/credentials')).read()\n"
HELD = "import socket\nprint({!r})\n"


def rows(world, *words):
    done = world.run(*words, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def names(world, *flags):
    return sorted(row.get("name") or row["path"] for row in rows(world, "log", *flags))


def check_file(world, name, source):
    world.write(name, source)
    return json.loads(world.run("check", "--json", name).stdout)


def approve(world, name, note):
    receipt = check_file(world, name, HELD.format(name))
    assert world.run("approve", "-y", f"--note={note}", receipt["id"]).returncode == 0
    return receipt["id"]


def test_a_receipt_has_its_path_repository_and_commit(world):
    repository = Repository(world)
    repository.commit({"a.txt": "a\n"})
    head = (world.work / ".git" / (world.work / ".git/HEAD").read_text()[5:-1]).read_text().strip()
    repository.git("worktree", "add", "-q", "--detach", world.outside / "tree")
    repository.git("pack-refs", "--all")
    for top in (world.work, world.outside / "tree"):
        receipt = check_file(world, top / "src/b.py", AWS)
        assert [receipt[key] for key in ("path", "repository", "commit")] == [
            str(top / "src/b.py"), str(top), head]
    assert names(world, "--repo", "src") == [str(world.work / "src/b.py")]
    assert world.check(AWS)["path"] is None


def test_an_agent_is_known_by_its_hook_and_its_client_and_its_purpose_is_a_claim(world):
    call = {"session_id": "s-1", "cwd": str(world.work), "tool_name": "Write", "tool_input": {
        "file_path": "hooked.py", "content": AWS, "description": "tidy\x1b[2J up"}}
    assert world.run("hook", "claude", stdin=json.dumps(call)).returncode == 2
    [hooked] = rows(world, "log", "--agent", "claude-code")
    assert (hooked["conversation"], hooked["path"]) == ("s-1", str(world.work / "hooked.py"))
    shown = world.run("show", hooked["id"]).stdout
    assert r'the agent claims, unchecked: "tidy\x1b[2J up"' in shown
    call.update(tool_name="Bash", tool_input={"command": "cat ~/.ssh/id_rsa"})
    world.run("hook", "gemini", stdin=json.dumps(call))
    assert [row["path"] for row in rows(world, "log", "--agent", "gemini")] == [None]
    code = AWS + "password = 'Zq8vLm2xKp4w'\n"
    with Client(world, revision=None) as client:
        given = {**meta(NEWEST)["_meta"], META + "clientInfo": {"name": "codex-mcp-client"},
                 "threadId": "t-2"}
        client.ask("tools/call", {"name": "check_python", "_meta": given, "arguments": {
            "code": code, "purpose": "log in with Zq8vLm2xKp4w"}})
    with Client(world) as client:
        client.ask("tools/call", {"name": "read_file", "arguments": {"path": "~/.aws/config"}})
    [asked] = rows(world, "log", "--agent", "Codex")
    assert (asked["agent"], asked["conversation"]) == ("codex-mcp-client", "t-2")
    assert asked["purpose"].startswith("log in with")
    assert b"Zq8vLm2xKp4w" not in world.db.read_bytes()
    [refused] = rows(world, "log", "--target", "~/.aws", "--agent", "test")
    assert refused["state"] == "refused"


def test_a_target_is_a_finding_a_refusal_or_a_change_and_never_a_mention(world):
    world.write("data/old.txt", "old\n")
    check_file(world, "reads.py", AWS)
    check_file(world, "beside.py", AWS.replace(".aws", ".aws-other"))
    check_file(world, "mentions.py", "print('~/.aws/credentials api.example.invalid')\n")
    for name, host in (("below.py", "API.example.invalid"), ("alike.py", "notexample.invalid")):
        check_file(world, name, f"import socket\nsocket.create_connection(('{host}', 443))\n")
    world.run("run", "touch", world.outside / "refused")
    world.write("move.sh", "mv data/old.txt new.txt\n")
    world.rehearse("move.sh")
    for target, expected in {
            "~/.aws": ["reads.py"], f"{world.home}/.aws/": ["reads.py"], "~/.aw": [],
            "example.invalid": ["below.py"], "api.example.invalid:443": ["below.py"],
            "api.example.invalid:80": [], "https://api.example.invalid/x": ["below.py"],
            world.outside: ["touch"], "data": ["move.sh"], "./new.txt": ["move.sh"]}.items():
        assert names(world, "--target", target) == expected, target
    assert names(world, "--search", "expanduser target:~/.aws verdict:blocked since:7d") == [
        "reads.py"]
    assert names(world, "--search", "new.txt") == ["move.sh"]
    assert world.run("complete", "--", "log", "--target", "~/.aws/").stdout.split() == [
        "words", "~/.aws/credentials"]


def test_a_day_in_words_is_local_and_a_date_is_in_utc(world):
    at = datetime.fromisoformat(world.check(AWS)["at"].replace("Z", "+00:00"))
    # In this zone it is about noon of another day.
    hours = 12 - at.hour + (24 if at.hour > 12 else -24) * (at.hour != 12)
    world.env["TZ"] = f"XXX{-hours:+}"
    local = at + timedelta(hours=hours)
    for day, count in {"today": 1, f"{local:%A}": 1, f"{local:%a}": 1, "0d": 1, "yesterday": 0,
                       "1w": 0, f"{local + timedelta(1):%A}": 0,
                       f"{at.astimezone(timezone.utc):%F}": 1}.items():
        assert len(rows(world, "log", "--from", day, "--to", day)) == count, day
    done = world.run("report", "--from", "someday")
    assert done.returncode == 2 and "--from takes a day such as" in done.stderr


def test_only_the_first_use_of_a_changed_policy_is_a_row(world):
    for text in ("# nothing\n", "[limits]\ntime = 9s\n", "[limits] # slow\ntime=9s\n",
                 "[limits]\ntime = 7s\n", None, None):
        world.write(world.policy, text) if text else world.policy.unlink(missing_ok=True)
        world.check(AWS)
    assert [row["diff"] for row in rows(world, "log", "--decisions") if "diff" in row] == [
        "-[limits] time = 7s", "-[limits] time = 9s\n+[limits] time = 7s", "+[limits] time = 9s"]
    assert "+[limits] time = 7s" in world.run("log", "--decisions").stdout
    assert world.run("verify").returncode == 0


def test_each_standing_approval_is_listed_once_with_what_became_of_its_file(world):
    ids = {name: approve(world, f"{name}.py", f"because {name}")
           for name in ("same", "edited", "deleted", "revoked")}
    approve(world, "same.py", "because twice")
    world.write("edited.py", "import socket\nprint('other')\n")
    (world.work / "deleted.py").unlink()
    world.run("reject", "-y", ids["revoked"])
    world.run("approve", "-y", world.rehearse("-c", "touch made")["id"])
    assert [(row["note"], row["path"], row["state"]) for row in rows(world, "approvals")] == [
        ("because twice", str(world.work / "same.py"), "unchanged"),
        ("because deleted", str(world.work / "deleted.py"), "gone"),
        ("because edited", str(world.work / "edited.py"), "changed")]
    assert "+ print('other')" in world.run("approvals", "--diff").stdout
    assert rows(world, "approvals", "--repo", world.outside) == []
    assert names(world, "--search", "socket because deleted") == ["deleted.py"]


def test_a_report_has_counts_notes_and_the_head_and_no_formula_or_markup(world):
    note = "=1+1 `x` <img src=x> | \x1b[2J"
    receipt = approve(world, "@a.py", note)
    check_file(world, "waits.py", HELD.format(1))
    check_file(world, "reads.py", AWS)
    [report], [verified] = rows(world, "report"), rows(world, "verify")
    assert (report["verdicts"]["HELD"], report["verdicts"]["BLOCKED"]) == (2, 1)
    assert report["head"] == verified["head"]
    assert report["rules"][0] == {"name": "network_import", "count": 2}
    assert report["targets"][1] == {"name": f"{world.home}/.aws/credentials", "count": 1}
    assert [row["name"] for row in report["waiting_longest"]] == ["waits.py"]
    assert [(row["receipt"], row["note"]) for row in report["approved_holds"]] == [(receipt, note)]
    text = world.run("report").stdout
    assert verified["head"] in text and r"`` =1+1 `x` <img src=x> | \x1b[2J ``" in text
    cells = [cell for row in csv.reader(io.StringIO(world.run("report", "--csv").stdout))
             for cell in row]
    assert r"'=1+1 `x` <img src=x> | \x1b[2J" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    [earlier] = rows(world, "report", "--to", "2020-01-01")
    assert not any(earlier["verdicts"].values()) and not earlier["approved_holds"]


def test_forget_leaves_nothing_in_any_index_and_other_notes_are_still_found(world):
    world.write("private/x.py", "")
    forgotten = check_file(world, world.work / "private/x.py", "open('/etc/quokka-plans', 'w')\n")
    noted = approve(world, "noted.py", "wombat")
    approve(world, "kept.py", "numbat")
    for receipt in (forgotten["id"], noted):
        assert world.run("forget", "-y", receipt).returncode == 0
    assert not [word for word in (b"quokka", b"wombat") if word in world.db.read_bytes()]
    assert world.query("SELECT path FROM facts WHERE path NOT NULL") == [(f"{world.work}/kept.py",)]
    assert names(world, "--search", "numbat") == ["kept.py"]
    assert rows(world, "report")[0]["verdicts"]["BLOCKED"] == 1
    assert world.run("verify").returncode == 0


def test_the_rows_of_format_1_are_in_every_answer(world):
    exported = put_in_place(world, "1")
    receipts = [line for line in exported if line["kind"] == "receipt"]
    approved = [line for line in exported if line.get("state") == "approved"]
    assert sum(rows(world, "report")[0]["verdicts"].values()) == len(receipts)
    standing = rows(world, "approvals")
    assert standing and {row["receipt"] for row in standing} <= {row["receipt"] for row in approved}
    world.write("sales.py", receipts[0]["source"])
    assert rows(world, "approvals")[0]["state"] == "unchanged"
    [key] = [line for line in receipts if line["name"] == "ssh-key"]
    assert "ssh-key" in names(world, "--target", key["findings"][0]["target"].rpartition("/")[0])
    noted = next(line for line in exported if line["kind"] == "decision" and line["note"])
    assert noted["receipt"] in [row["id"] for row in rows(world, "log", "--search", noted["note"])]
