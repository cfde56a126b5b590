from mcp_client import Client


def test_history_shows_an_agents_attempts_together(console, world):
    world.write("a.txt", "A")
    with Client(world) as client:
        client.fails("read_file", path="../outside/b")
        client.succeeds("read_file", path="a.txt")
    rows = console.press("F4", "a.txt", "path escapes sandbox").splitlines()
    [at] = [at for at, row in enumerate(rows) if "a.txt" in row and "Target" not in row]
    assert " read " in rows[at] and "refused" in rows[at + 1] and "../outside/b" in rows[at + 1]


def test_an_agent_goes_on_once_a_person_approves_in_the_queue(console, world):
    held = "import socket\nprint('second try')\n"
    with Client(world) as client:
        assert "Instead:" in client.fails("write_file", path="a.py",
                                          content="import os\nos.system('true')\n")
        assert "Queue" in client.fails("write_file", path="a.py", content=held)
        console.press("F3", "Queue 1", "mcp", "print('second try')")
        console.press("F6", "Note")
        console.answer("fine")
        console.wait("Nothing waits for review")
        client.succeeds("write_file", path="a.py", content=held)
    assert (world.work / "a.py").read_text() == held
