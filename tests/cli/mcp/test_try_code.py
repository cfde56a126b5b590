import json

from mcp_client import Client, text


def test_the_agent_sees_the_changes_and_a_person_makes_them(world):
    root = world.folder(world.work / "project")
    world.write(root / "a.txt", "one\n")
    with Client(world, "--root", root) as client:
        result = client.call("try_code", code="echo two >>a.txt", language="bash")
        receipt = result["structuredContent"]
        assert not result["isError"] and text(result).startswith("PASSED")
        assert "| +two" in text(result) and (root / "a.txt").read_text() == "one\n"
        assert [(c["kind"], c["path"]) for c in receipt["changes"]] == [
            ("changed", str(root / "a.txt"))]
        assert json.loads(world.run("log", "--queue", "--json").stdout)["id"] == receipt["id"]
        world.run("approve", receipt["id"], "--yes")
        assert "Nothing real has changed yet" in client.succeeds("get_receipt", id=receipt["id"])
        world.run("apply", receipt["id"])
        assert "has applied" in client.succeeds("get_receipt", id=receipt["id"])
        held = client.fails("try_code", code="import os\nos.remove('a.txt')", language="python")
        assert held.startswith("HELD") and "data_loss" in held
        assert "is not python" in client.fails("try_code", code="1", language="cobol")
    with Client(world) as elsewhere:
        assert "No such receipt" in elsewhere.fails("get_receipt", id=receipt["id"])


def test_both_tools_take_a_whole_answer_and_a_pick(world):
    answer = "```python\nprint('first')\n```\nOr:\n```python\nprint('second')\n```\n"
    with Client(world) as client:
        assert "Choose block 2 in `pick`" in client.succeeds("check_python", code=answer)
        for tool in "check_python", "try_code":
            assert "| second" in client.succeeds(tool, code=answer, pick="2")


def test_the_answer_is_bounded(world):
    with Client(world) as client:
        result = client.call("try_code", code="touch {1..300}; seq 99999", language="shell")
    receipt = result["structuredContent"]
    assert (len(receipt["changes"]), receipt["changes_omitted"]) == (200, 100)
    assert len(json.dumps(result)) < 100_000


def test_the_home_is_not_rehearsed_unless_it_was_named(world):
    world.work = world.home
    with Client(world) as client:
        assert "--root" in client.fails("try_code", code="touch a", language="shell")


def test_a_check_points_to_it_for_what_it_contains(world):
    with Client(world) as client:
        said = [str(client.call("check_python", code=code))
                for code in ("import os\nos.remove('a.txt')", "open('.env')")]
    assert ["rehearse it with try_code" in each for each in said] == [True, False]
