"""The text, Markdown, the console and MCP say the same of a receipt."""

import re

import pytest

from mcp_client import Client, text
from tui.console import Console

ANSWER = """```python
import sys
def unused(): pass
open('made.txt', 'w').write('abc')
print('walnut')
print('hazel', file=sys.stderr)
import socket
```
"""


@pytest.fixture
def console(world):
    world.env["TZ"] = "UTC"
    made = Console(world, (400, 70))
    yield made
    made.close()


def said(world, id):
    """Each value of the text receipt, by its label. A wrapped or further line is one of its own."""
    values, label = {}, ""
    for line in world.run("show", id).stdout.splitlines()[1:]:
        if line[:10].isspace() or line[9:10] == " " and re.fullmatch(r" *[\w-]+ +", line[:10]):
            label = line[:10].strip() or label
            values.setdefault(label, []).append(line[10:].removeprefix("| "))
    return values


def letters(shown):
    """The console spells a time without its T and Z."""
    return re.sub(r"[^\w/]|(?<=\d)T(?=\d\d:)|(?<=:\d\d)Z", "", shown)


def lacking(values, shown, but=()):
    return [(label, line) for label, lines in values.items() for line in lines
            if label not in but and letters(line) not in letters(shown)]


def pages(console, *marks):
    """All the pages of History's first receipt. Each mark is on one, from the first on."""
    console.start()
    screens = [console.press("F4", marks[0])]
    screens += [console.press("Right", mark) for mark in marks[1:]]
    return "".join(screens)


def test_they_agree_on_a_check(world, console):
    world.write(world.policy, "[rules]\nnetwork_import = block\n")
    with Client(world) as client:
        client.fails("check_python", code=ANSWER)
        world.write(world.policy, "profile = strict\n")
        result = client.call("check_python", code=ANSWER, args=["--fast"])
        id = result["structuredContent"]["id"]
        world.run("reject", id, "-y", "--note", "too soon")
        id = client.call("check_python", code=ANSWER, args=["--fast"])["structuredContent"]["id"]
        to_model = text(client.call("get_receipt", id=id))
    values = said(world, id)
    assert {"", "hold", "why", "instead", "Output", "Stderr", "Intake", "Inputs", "Scope", "Cage",
            "Self-test", "Limits", "Policy", "Receipt", "Replay", "Warning", "Earlier",
            "Release"} <= set(values)
    # The next step is each front end's own, and so is the order of a finding's first line.
    own = "Next", "hold"
    markdown = world.run("show", id, "--markdown").stdout
    screens = pages(console, "network_import", "Standard error", "Written.", "SHA-256")
    assert lacking(values, markdown, own) == []
    assert lacking(values, screens, own) == []
    assert lacking(values, to_model, (*own, "code", "Self-test", "Used", "Limits", "Receipt",
                                      "SHA-256", "Replay", "Decision", "Release", "Agent")) == []
    for shown in markdown, screens, to_model:
        assert "network_import" in shown and "line 6" in shown


def test_they_agree_on_a_command(world, console):
    world.run("run", "truncate", "-s0", world.write(world.outside / "walnut", ""))
    id, = world.query("SELECT id FROM chain")[0]
    values = said(world, id)
    assert sum(map(len, values.values())) > 10
    assert lacking(values, world.run("show", id, "--markdown").stdout) == []
    screens = pages(console, "To grant", "Could write", "Layers:", "Recommendation:")
    assert lacking(values, re.sub(r"^│ +|[ ┃]*│$|\n", "", screens, flags=re.M)) == []


def test_they_agree_on_what_an_erasure_leaves(world, console):
    id = world.check("import socket\n")["id"]
    world.run("reject", id, "-y")
    world.run("forget", id, "-y")
    values = said(world, id)
    assert values[""] == ["its source, findings and output were erased"] and "Decision" in values
    assert lacking(values, world.run("show", id, "--markdown").stdout, ["Next"]) == []
    assert lacking(values, pages(console, "were erased", "were erased", "SHA-256"), ["Next"]) == []
