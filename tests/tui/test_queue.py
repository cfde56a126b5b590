import json
import re

from mcp_client import Client
from repository import Repository


def held(world, word):
    return world.check(f"import socket\nprint('{word}')\n")


def decisions(world):
    return world.query("SELECT r.id, d.state, n.note FROM chain d JOIN chain r"
                       " ON r.position = d.subject LEFT JOIN notes n ON n.position = d.position"
                       " WHERE d.kind = 'decision' ORDER BY d.position")


def test_held_code_arrives_live_and_leaves_when_decided_elsewhere(console, world):
    console.press("F3", "Nothing waits for review")
    first = held(world, "one")
    assert re.search(r"now +cli +network_import", console.wait("Queue 1", "2  print('one')",
                                                               "line 1   socket"))
    held(world, "one")
    held(world, "two")
    world.check("print('passes')\n")
    console.wait("Queue 2", "print('two')", without=["passes"])
    world.run("reject", first["id"], "--yes")
    console.wait("Queue 1", "2  print('two')", without=["print('one')"])


def test_an_arrival_does_not_take_the_selection_or_an_open_question(console, world):
    first = held(world, "one")
    console.press("F3", "2  print('one')")
    console.press("F6", "Approve with a note")
    held(world, "two")
    console.wait("Queue 2")
    console.answer("unused import")
    console.wait("Queue 1", "2  print('two')")
    held(world, "three")
    console.wait("Queue 2", "2 of 2", "2  print('two')")
    assert decisions(world) == [(first["id"], "approved", "unused import")]


def test_each_rehearsal_waits_as_a_row_and_its_approval_applies_it(console, world):
    _, last = (json.loads(world.run("try", "--json", "-c", "touch pear").stdout)["id"]
               for _ in range(2))
    console.press("F3", "Queue 2", "PASSED", "1 added")
    console.press("F6", "Approve these changes?", "added pear")
    console.press("y", "Applied 1 change", "Queue 1")
    assert decisions(world) == [(last, "approved", None)]
    world.run("undo", last)
    console.press("F4", "applied", "undone")
    console.press("G", "try: touch pear")


def test_each_decision_moves_on_to_the_next(console, world):
    one, two, three = (held(world, word)["id"] for word in ("one", "two", "three"))
    console.press("F3", "2  print('three')")
    console.press("F6", "Tab Stock reason", "network_import")
    console.press("Tab", "Note: I read the code")
    console.press("Enter", "2  print('two')", without=["Note:"])
    console.press("F7", "2  print('one')")
    console.press("F8", "Reject because")
    console.press("Enter", "Nothing waits")
    assert decisions(world) == [
        (three, "approved", "I read the code, and what held it is intended"),
        (two, "rejected", None), (one, "rejected", "Uses the network")]


def test_several_are_rejected_at_once_but_not_one_approved_meanwhile(console, world):
    ids = [held(world, word)["id"] for word in ("one", "two", "three", "four")]
    console.press("F3", "1 of 4")
    for count in (1, 2, 3):
        console.press("Space", f"{count} marked")
    console.press("F7", "3 receipts will leave", *(id[:8] for id in ids[1:]))
    world.run("approve", ids[2], "--yes", "--note", "fine")
    console.press("y", "Rejected 2 receipts", "Queue 1", "2  print('one')", without=["marked"])
    assert {row[:2] for row in decisions(world)} == {
        (ids[1], "rejected"), (ids[2], "approved"), (ids[3], "rejected")}
    console.press("*", "1 marked")
    console.press("Escape", without=["marked"])


def test_a_row_is_cleared_without_revoking_what_another_project_has_approved(console, world):
    def check(tree):
        world.write(f"{tree}/lib.py", f"import socket  # {tree}\n")
        world.run("check", "--project", tree, world.write(f"{tree}/m.py", "import lib\n"))
        return world.query("SELECT id FROM chain ORDER BY position")[-1][0]

    first = check("a")
    world.run("approve", first, "--yes", "--note", "fine")
    second = check("b")
    console.press("F3", "1 of 1")
    console.press("F7", "Reject because", "This revokes the approval")
    console.press("Escape", without=["Reject because"])
    console.press("*", "1 marked")
    console.press("F7", "1 receipt will leave")
    console.press("y", "dismissed 1", "Nothing waits")
    assert decisions(world) == [(first, "approved", "fine"), (second, "dismissed", None)]
    assert [world.run("gate", f"{tree}/m.py").returncode for tree in "ab"] == [0, 1]


def test_a_new_version_of_a_file_shows_its_changes(console, world):
    for value in ("'old'", "'new\x1b[2J'"):
        world.run("check", world.write("job.py", f"import socket\nprint({value})\n").name)
    console.press("F3", "+1 -1 since", "(HELD, undecided)", "- print('old')",
                  r"2 + print('new\x1b[2J')")
    console.press("d", "Source", without=["- print"])
    console.wait("Queue 1")


def test_the_changes_open_on_the_first_and_follow_a_chosen_finding(console, world):
    for last in ("'old'", "'new'"):
        source = "import socket\n" + "pass\n" * 50 + f"print({last})\n"
        world.run("check", world.write("job.py", source).name)
    console.press("F3", "52 + print('new')", without=["import socket"])
    console.press("BTab", "▲ 1   import socket")


def test_unnamed_snippets_are_not_versions_of_each_other(console, world):
    held(world, "one")
    held(world, "two")
    console.press("F3", "2  print('two')", without=["since"])


def test_a_database_that_is_replaced_is_followed(console, world):
    held(world, "one")
    console.press("F3", "2  print('one')")
    for path in world.db.parent.glob("audit.db*"):
        path.unlink()
    held(world, "two")
    console.wait("2  print('two')", without=["print('one')"])


def test_an_open_history_sleeps_until_something_is_recorded(console, world):
    console.press("F4", "Nothing has been checked")
    held(world, "one")
    console.wait("2  print('one')", "Quit")
    console.wait_until_asleep(1.2)  # longer than the look that stands in for a watch


def test_all_that_a_stock_reason_vouches_for_can_be_read(console, world):
    world.check("import socket\nfor n in range(20): open(f'f{n:02}', 'w')\n")
    console.press("F3", "network_import")
    console.press("F6", "Up and Down scroll", without=["f19"])
    console.keys("PageDown", "PageDown")
    console.wait("f19", "Note:")


def test_alt_backspace_in_a_note_erases_a_word_and_keeps_the_prompt(console, world):
    held(world, "one")
    console.press("F3", "network_import")
    console.press("F6", "Note:")
    console.paste("unused export")
    console.wait("Note: unused export")
    console.press("M-BSpace", "Note: unused _")


def test_a_commit_that_was_stopped_is_reviewed_here_and_then_goes_through(console, world):
    repository = Repository(world, {"a.py": "import os\nos.system('ls')\n"})
    world.run("gate", "--install")
    repository.stage({"a.py": "import os, socket\nos.system('ls')\n"})
    assert repository.attempt("commit", "-m", "change").returncode == 1
    console.press("F3", "gate", "in work", "+1 -1 since commit", "network_import")
    console.press("F6", "There before this change")
    console.paste("only a type")
    console.wait("only a type")
    console.press("Enter", "Nothing waits")
    repository.git("commit", "-m", "change")


def test_errors_are_set_apart_dismissed_together_and_taken_back(console, world):
    held(world, "one")
    errors = [world.check(f"{number} / 0\n")["id"] for number in (1, 2)]
    rows = console.press("F3", "1 to judge", "missing input: 2", "2  print('one')").splitlines()
    assert [word in row for word, row in zip(("network_import", "Only errors", "2 / 0", "1 / 0"),
                                             rows[2:])] == [True] * 4
    console.press("j", "1  2 / 0")
    console.press("*", "2 marked")
    console.press("M-d", "Dismiss what is marked?")
    console.press("y", "Dismissed 2 receipts", "Queue 1", without=["Only errors"])
    console.press("M-d", "Dismiss it?")
    console.press("y", "Nothing waits")
    console.press("M-z", "All 2 that")
    console.keys("End", "Enter")
    console.wait("Took back 2", "Queue 2")
    assert [state for id, state, _ in decisions(world) if id in errors] == [
        "dismissed", "dismissed", "requeued", "requeued"]


def test_a_row_is_searched_for_and_its_rejection_is_taken_back(console, world):
    pear = held(world, "pear")["id"]
    held(world, "plum")
    console.press("F3", "1 of 2")
    console.press("/", " / ")
    console.answer("pear")
    console.wait("1 of 1", "2  print('pear')", without=["plum"])
    console.press("F7", "Nothing that waits matches")
    console.press("M-z", f"rejected  {pear[:8]}")
    console.press("Enter", "Queue 2", "2  print('pear')")
    assert [state for _, state, _ in decisions(world)] == ["rejected", "withdrawn"]


def test_a_held_write_is_compared_with_its_file_and_comments_are_copied(console, world):
    world.write("job.py", "print('kept')\nprint('dropped')\n")
    with Client(world) as client:
        for word in ("first", "second"):
            client.fails("write_file", path="job.py",
                         content=f"print('kept')\nimport socket, {word}\n")
    console.press("F3", "Queue 1", "+1 -1 since the file as it is", "- print('dropped')")
    for comment in ("keep this", "no sockets"):
        console.press("#", "Comment:")
        console.answer(comment)
        console.wait(f"# {comment}")
        console.keys("j")
    console.press("y", "The findings and comments")
    console.press("Enter", "copied.txt")
    assert ("- On removed line 2: keep this\n   Code: print('dropped')\n\n"
            "- On line 2: no sockets\n   Code: import socket, second\n"
            ) in (world.db.parent / "copied.txt").read_text()


def test_side_by_side_a_changed_first_line_shows_once_and_a_comment_is_on_the_new(console, world):
    for word in ("first", "second"):
        world.run("check", world.write("job.py", f"import socket as {word}\n"))
    console.resize(120, 24)
    console.wait("Queue 1", "─" * 100)
    assert console.press("F3", "+1 -1 since").count("+ import socket as second") == 1
    console.press("#", "On line 1")
    console.answer("no sockets")
    console.wait("# no sockets")
