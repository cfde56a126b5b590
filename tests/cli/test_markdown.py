"""`show --markdown`, as GitHub's own parser reads it."""

import random
import re
import subprocess
from xml.etree import ElementTree

import pytest

MARKUP = ["`", "``", "```", "````", "`" * 100, "\n", "\n\n", "\r", "~~~", " ", "    ", "\\", "|",
          "# ", "- ", "> ", "**", "<img src=x>", "<!--", "[a](http://a.example)", "@someone",
          "![a](b)", "www.a.example", "\x1b[2J", "\u202e", "&amp;"]


def parse(text):
    """Each element as (kind, text)."""
    done = subprocess.run(["cmark-gfm", "--to", "xml", "-e", "autolink", "-e", "table", "-e",
                           "strikethrough"], input=text.encode(), capture_output=True, check=True)
    return [(element.tag.partition("}")[2], element.text or "")
            for element in ElementTree.fromstring(done.stdout).iter()]


@pytest.mark.parametrize("seed", range(12))
def test_the_snippets_text_stays_text(world, seed):
    chance = random.Random(seed)

    def hostile():
        return "".join(chance.choice(MARKUP) + chance.choice(["", "MARK"]) for _ in range(12))

    name = hostile().replace("/", "").replace("`" * 100, "```")[:60] + "MARK.py"
    world.write(name, f"import sys\nprint({hostile()!r})\nprint({hostile()!r}, file=sys.stderr)\n"
                      f"raise ValueError({hostile() + 'MARK'!r})\n")
    world.run("check", f"./{name}")
    id, = world.query("SELECT id FROM chain")[0]
    world.run("reject", id, "-y", "--note", hostile() + "MARK")
    text = world.run("show", id, "--markdown", "--source").stdout
    assert not set(text) & set("\x1b\r\u202e")
    elements = parse(text)
    assert {kind for kind, text in elements if "MARK" in text} == {"code", "code_block"}
    assert {kind for kind, _ in elements} <= {
        "document", "heading", "paragraph", "list", "item", "text", "strong", "code", "code_block"}
    assert [kind for kind, _ in elements].count("heading") == 1
    assert ("text", "Not met") in elements


def test_a_block_names_its_rule_line_path_and_replay(world, snippets):
    id = world.check(snippets["BLOCKED"])["id"]
    assert {("text", "CageCheck: BLOCKED "), ("code", "secret_path_read"), ("code", "line 2"),
            ("code", "/home/dev/.aws/credentials"), ("code", f"cagecheck replay {id}")} <= set(
        parse(world.run("show", id, "--markdown").stdout))


def test_the_largest_receipt_fits_a_comment(world):
    source = "import sys\nprint('o' * 30000)\nprint('e' * 30000, file=sys.stderr)\n" + "".join(
        f"try:\n    open('/{n}{'x' * 200}/{'y' * 250}')\nexcept OSError:\n    pass\n"
        for n in range(100))
    id = world.check(source, "--observe")["id"]
    text = world.run("show", id, "--markdown", "--source").stdout
    assert 30000 < len(text) < 65536 and "(its start)" in text and "80 more" in text


def markdown(world, id):
    return " ".join("".join(text for _, text in parse(
        world.run("show", id, "--markdown").stdout)).split())


def test_it_warns_of_another_check_that_blocked_the_same_bytes(world):
    source = "import os\nos.system('git status')\n"
    lenient = world.write("lenient.ini", "[expect]\nsubprocess = git\n")
    before = world.check(source, "--policy", lenient)["id"]
    assert "Warning" not in markdown(world, before)
    blocked = world.check(source)["id"]
    after = world.check(source, "--policy", lenient)["id"]
    assert f"BLOCKED by an earlier check, {blocked}" in markdown(world, after)
    assert f"BLOCKED by a later check, {blocked}" in markdown(world, before)
    assert "It cannot be approved" in markdown(world, before)
    world.run("forget", after, "-y")
    assert f"BLOCKED by an earlier check, {blocked}" in markdown(world, after)


def test_it_counts_the_findings_that_were_not_kept(world):
    receipt = world.check("import os\n" + "".join(f"os.system('a{n}')\n" for n in range(130)))
    assert receipt["findings_omitted"] == 30
    assert "80 more" in markdown(world, receipt["id"])
    assert "At least 30 more" in markdown(world, receipt["id"])


def test_it_has_every_line_of_the_text_receipt(world):
    source = "```python\ndef unused(): pass\nprint(1)\n```\n"
    flags = "--observe", "--file", world.write("in.txt", "x")
    world.run("reject", world.check(source, *flags)["id"], "-y", "--note", "too soon")
    id = world.check(source, *flags, args=["--fast"])["id"]
    world.run("approve", id, "-y")
    world.run("release", id, "-o", "out.py")
    labels = set(re.findall(r"^([A-Z][a-z]+) ", world.run("show", id).stdout, re.M)) - {"Next"}
    assert {"Intake", "Inputs", "Scope", "Earlier", "Decision", "Released"} <= labels
    text = markdown(world, id)
    for said in (*labels, "in.txt", "--fast", "with --observe", "too soon", "from cli", "out.py"):
        assert said in text
