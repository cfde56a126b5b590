import json

from hook_agent import Agent, passes, refused
from mcp_client import Client
from repository import Repository

HELD = "import socket\nprint('one')\n"


def lines(world, *args):
    return [json.loads(line) for line in world.run(*args).stdout.splitlines()]


def queue(world):
    return [row["id"] for row in lines(world, "log", "--queue", "--json")]


def check(world, path, source, *flags):
    world.write(path, source)
    return lines(world, "check", "--json", *flags, path)[0]["id"]


def status(world, *args):
    return world.run(*args).returncode


def test_errors_and_missing_input_are_set_apart_from_what_needs_judgement(world):
    mixed, error, lacking = (world.check(source)["id"]
                             for source in ("import socket\n1 / 0\n", "1 / 0\n", "input()\n"))
    assert {row["id"]: row["queue"] for row in lines(world, "log", "--queue", "--json")} == {
        mixed: "judgement", error: "unfinished", lacking: "unfinished"}
    assert [row.split()[0] for row in world.run("log", "--queue").stdout.splitlines()] == [
        mixed[:8], "Only", lacking[:8], error[:8]]


def test_a_dismissal_is_on_record_and_decides_nothing(world):
    held = check(world, "a.py", HELD)
    assert status(world, "dismiss", held[:6], "--note", "not mine") == 0
    [shown] = lines(world, "show", "--json", held)
    assert (queue(world), shown["decision"], shown["dismissed"]["note"]) == ([], None, "not mine")
    assert lines(world, "gate", "--json", "a.py")[0]["state"] == "undecided"
    for listed in (lines(world, "log", "--decisions", "--json")[0], lines(world, "export")[-1]):
        assert (listed["state"], listed["receipt"]) == ("dismissed", held)
    assert "dismissed" in world.run("log", "--decision", "dismissed").stdout
    assert [status(world, *args) for args in (["verify"], ["dismiss", held], ["dismiss", "x"])] == [
        0, 1, 2]
    assert status(world, "reopen", held) == 0 and queue(world) == [held]
    assert status(world, "reopen", held) == 1


def test_dismissing_a_later_check_that_found_more_revives_no_approval(world):
    source = "import sys\n1 / (len(sys.argv) == 1)\n"
    world.run("approve", "--yes", check(world, "a.py", source))
    assert status(world, "dismiss", world.check(source, args=["x"])["id"]) == 0
    assert status(world, "gate", "a.py") == 1


def test_taking_a_rejection_back_requeues_and_leaves_a_revoked_approval_revoked(world):
    held = check(world, "a.py", HELD)
    world.run("approve", held, "--yes", "--note", "fine")
    world.run("reject", held, "--yes")
    assert status(world, "reopen", held) == 0
    assert queue(world) == [held]
    assert lines(world, "gate", "--json", "a.py")[0]["state"] == "undecided"
    again = check(world, "a.py", HELD)
    assert queue(world) == [again]
    world.run("reject", again, "--yes")
    assert lines(world, "gate", "--json", "a.py")[0]["state"] == "rejected"


def test_a_newer_version_replaces_the_older_by_whatever_name_and_no_namesake(world):
    namesake = check(world, "sub/a.py", HELD + "# other\n")
    check(world, "a.py", HELD)
    newer = check(world, world.work / "a.py", HELD + "print('two')\n")
    assert queue(world) == [newer, namesake]
    check(world, "./a.py", "print('mended')\n")
    assert queue(world) == [namesake]


def test_a_hold_leaves_once_it_no_longer_exists_and_no_sooner(world):
    edited = check(world, "edited.py", HELD)
    check(world, "mended.py", HELD + "# mended\n")
    check(world, "gone.py", HELD + "# gone\n")
    check(world, "asks.py", "print(input())\n")
    check(world, "asks.py", "print(input())\n", "--stdin", "gone.py")
    world.write("edited.py", HELD + "print('more')\n")
    world.write("mended.py", "print('one')\n")
    (world.work / "gone.py").unlink()
    assert queue(world) == [edited]
    assert world.run("log", "--decisions").stdout.count(" left ") == 2


def test_a_newer_rehearsal_of_a_file_replaces_the_older(world):
    world.rehearse(world.write("job.sh", "touch a; false\n"))
    newer = world.rehearse(world.write("job.sh", "touch a\n"))["id"]
    elsewhere = world.folder(world.work / "sub")
    world.rehearse("--in", elsewhere, "-c", "touch b")
    elsewhere.rmdir()
    assert queue(world) == [newer]


def test_a_hold_that_an_input_brought_stays_when_its_bytes_pass_without_it(world):
    source = "open('notes.txt', 'w')\n"
    held = world.check(source, "--file", world.write("notes.txt", "the only copy\n"))["id"]
    assert world.check(source)["verdict"] == "PASSED" and queue(world) == [held]


def test_an_agents_retry_replaces_its_failed_try(world):
    whole = check(world, "a.py", "import ctypes\n")
    with Client(world) as client:
        for word in ("one", "two"):
            client.fails("write_file", path="a.py", content=f"import ctypes, socket  # {word}\n")
        assert len(queue(world)) == 2
        client.succeeds("write_file", path="a.py", content="import ctypes  # three\n")
        assert queue(world) == [whole]
        for code in (HELD, "1 / 0\n", "print(1)\n"):
            client.call("check_python", code=code)
    assert [row["source"] for row in lines(world, "log", "--queue", "--json")] == [
        HELD, "import ctypes\n"]


def test_a_hooked_write_that_passes_replaces_the_one_that_was_held(world):
    agent = Agent(world, "codex")
    refused(agent.write("job.py", "eval(input())\n"), "HELD")
    assert len(queue(world)) == 1
    passes(agent.write("job.py", "print('one')\n"))
    assert queue(world) == []


def test_a_commit_that_passes_replaces_the_one_that_was_held(world):
    repository = Repository(world, {"a.py": "print(1)\n"})
    for source, waiting in ((HELD, 1), ("print(2)\n", 0)):
        repository.stage({"a.py": source})
        world.run("gate", "--staged")
        assert len(queue(world)) == waiting


def approve_writer(world, text, *flags):
    source = ("try:\n    import table\nexcept ImportError:\n    pass\n"
              f"open('table.py', 'w').write({text!r})\n")
    receipt = check(world, "make.py", source, *flags)
    assert status(world, "approve", receipt, "--yes", "--note", "fine") == 0


def test_a_module_that_the_approved_code_wrote_keeps_its_approval_with_just_those_bytes(world):
    text = "import json\nROWS = 2\n"
    approve_writer(world, text, "--project", ".")
    for written, wanted in ((text + "# more\n", 1), (text, 0)):
        world.write("table.py", written)
        assert status(world, "gate", "make.py") == wanted
    assert lines(world, "check", "--json", "--project", ".", "--file", "table.py",
                 "make.py")[0]["earlier_decision"]["state"] == "approved"
    world.write("json.py", "")
    assert status(world, "gate", "make.py") == 1


def test_an_input_that_the_approved_code_rewrote_keeps_its_approval(world):
    world.write("table.py", "ROWS = 1\n")
    approve_writer(world, "ROWS = 1\nMORE = 2\n", "--file", "table.py")
    world.write("table.py", "ROWS = 1\nMORE = 2\n")
    assert status(world, "gate", "make.py") == 0


def test_a_written_module_that_brings_more_than_was_approved_lapses_it(world):
    world.write("other.py", "")
    for text in ("import socket\n", "import other\n"):
        (world.work / "table.py").unlink(missing_ok=True)
        approve_writer(world, text, "--project", ".")
        world.write("table.py", text)
        assert status(world, "gate", "make.py") == 1
