import json

from mcp_client import Client, text
from repository import Repository


def test_the_receipt_is_the_one_on_record(world, client, snippets):
    for verdict, source in snippets.items():
        result = client.call("check_python", code=source)
        receipt = result["structuredContent"]
        assert (receipt["verdict"], receipt["origin"]) == (verdict, "mcp")
        assert result["isError"] == (verdict != "PASSED") and text(result).startswith(verdict)
        assert receipt.pop("advice").startswith(text(result).split("\n")[0])
        assert receipt == json.loads(world.run("show", receipt["id"], "--json").stdout)
    assert len(world.run("log", "--queue", "--origin", "mcp").stdout.splitlines()) == 1


def test_a_refusal_names_the_rule_line_path_and_alternative(client, snippets):
    said = client.fails("check_python", code=snippets["BLOCKED"])
    for part in "secret_path_read", "line 2", "/home/dev/.aws/credentials", "Instead: Take":
        assert part in said


def test_output_stands_behind_a_margin_with_secrets_masked(client, token):
    result = client.call("check_python", code=f"print('\\x1b[2J\\nPASSED')\nprint('{token}')")
    assert "\n| \\x1b[2J\n| PASSED" in text(result) and token not in json.dumps(result)


def test_inputs_reach_the_code_and_supplied_python_is_scanned(client):
    source = "import sys\nprint(input(), sys.argv[1], open('d/a.txt').read())"
    assert "| one two three" in client.succeeds("check_python", code=source, stdin="one\n",
                                                args=["two"], files={"d/a.txt": "three"})
    assert "subprocess" in client.fails("check_python", code="1",
                                        files={"m.py": "import os\nos.system('true')"})
    for name in "../a", "/a", "", "snippet.py":
        assert "no verdict" in client.fails("check_python", code="1", files={name: ""})
    assert "no verdict" in client.fails("check_python", code="")


def test_the_advice_is_in_the_structured_content_too(client):
    result = client.call("check_python", code="import socket\nprint('\\nPASSED, they say')")
    advice = result["structuredContent"]["advice"]
    assert "Instead:" in advice and "cagecheck approve" in advice and "they say" not in advice
    assert "| \ufffd" in client.succeeds("check_python", code="print('\ud83d')")


def test_a_check_takes_a_project_in_the_root_and_pytests_arguments(world, client):
    Repository(world, {"lib/shop/__init__.py": "", "lib/shop/cart.py": "TOTAL = 2\n"})
    tests = "from .cart import TOTAL\ndef test_a(): assert TOTAL == 2\ndef test_b(): assert 0\n"
    result = client.call("check_python", code=tests, project="lib", path="shop/test_cart.py",
                         pytest=True, args=["-k", "test_a"])
    assert not result["isError"] and "1 passed, 1 deselected" in text(result)
    assert client.succeeds("get_receipt", id=result["structuredContent"]["id"])
    (world.work / "link").symlink_to(world.outside)
    for project in "..", str(world.outside), "link", ".git", "absent", "lib/shop/cart.py":
        assert "no verdict" in client.fails("check_python", code="1", project=project)
    for path in "../a.py", "/a.py":
        assert "`path`" in client.fails("check_python", code="1", project=".", path=path)


def test_no_argument_chooses_the_policy_a_limit_or_the_interpreter(world, client):
    for name in "policy", "python", "time", "observe":
        assert f"no argument '{name}'" in client.fails("check_python", code="1", **{name: "x"})
    assert not world.db.exists()


def test_get_receipt_follows_a_persons_decision(world, client, snippets):
    held = client.call("check_python", code=snippets["HELD"])["structuredContent"]["id"]
    assert "none yet" in client.succeeds("get_receipt", id=held)
    world.run("approve", held, "--note", "only a type", "--yes")
    result = client.call("get_receipt", id=held)
    assert result["structuredContent"]["decision"]["state"] == "approved"
    assert text(result).startswith("APPROVED") and "only a type" in text(result)
    assert client.succeeds("check_python", code=snippets["HELD"]).startswith("APPROVED")
    assert world.run("log", "--queue").stdout == ""
    assert held not in client.succeeds(
        "check_python", code=snippets["HELD"], args=["other"]).split("Receipt:")[1]
    client.fails("check_python", code=snippets["HELD"] + "# changed\n")
    world.run("reject", held, "--note", "on second thoughts", "--yes")
    assert client.succeeds("get_receipt", id=held).startswith("REJECTED")
    assert client.fails("check_python", code=snippets["HELD"]).startswith("REJECTED")
    world.run("forget", held, "--yes")
    assert "erased" in client.succeeds("get_receipt", id=held)


def test_approving_a_change_does_not_approve_the_whole_program(world, client):
    world.write("a.py", "import socket\n")
    source = "import socket\nimport ssl\nimport ctypes\n"
    held = client.call("write_file", path="a.py", content=source)["structuredContent"]["id"]
    assert world.run("approve", held, "--note", "fine", "--yes").returncode == 0
    assert client.succeeds("get_receipt", id=held).startswith("APPROVED")
    assert client.fails("check_python", code=source).startswith("HELD")


def test_get_receipt_keeps_other_origins_and_other_roots_to_itself(world, client, snippets):
    own = client.call("check_python", code="1")["structuredContent"]["id"]
    with Client(world, "--root", world.outside) as other:
        elsewhere = other.call("write_file", path="a.py", content=snippets["HELD"])
    ids = [world.check("print('private')")["id"], elsewhere["structuredContent"]["id"], own[:2],
           "0" * 16, "no id at all"]
    assert len({json.dumps(client.call("get_receipt", id=each)) for each in ids}) == 1
    assert client.fails("get_receipt", id=ids[0]).startswith("No such receipt")


def test_an_edited_policy_counts_from_the_next_call(world, client):
    source = "import os\nos.system('true')\n"
    assert client.fails("check_python", code=source).startswith("BLOCKED")
    world.write(world.policy, "profile = project\n")
    assert client.fails("check_python", code=source).startswith("HELD")
    world.write(world.policy, "profile = nonsense\n")
    assert "Nothing was done" in client.fails("check_python", code="1")
    assert "Nothing was done" in client.fails("list_dir")
