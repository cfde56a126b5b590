import hashlib
import json
import os

import pytest

from hook_agent import BAD, FINE, Agent, judged_source, passes, refused

pytestmark = pytest.mark.usefixtures("strict_policy")


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_only_new_findings_are_judged(world):
    world.write("a.py", BAD + "x = 1\n")
    agent = Agent(world)
    passes(agent.edit("a.py", "x = 1", "x = 2"))
    passes(agent.write("a.py", "y = 0\n" + BAD))
    assert "line 2" not in refused(agent.edit("a.py", "x = 1", "os.system('w')"), "line 3, w")


def test_a_file_is_judged_in_its_place_in_the_repository(world):
    world.folder(world.work / ".git")
    source = "from pathlib import Path\n(Path(__file__).parents[1] / 'data.csv').read_text()\n"
    agent = Agent(world, cwd=str(world.work / "tools"))
    passes(agent.write("tools/load.py", source))
    refused(agent.write("load.py", source), "outside_read")
    world.write("load.py", source)
    passes(agent.write("load.py", source + FINE))


def test_a_notebook_in_another_language_is_left_out(world):
    passes(Agent(world).write("n.ipynb", json.dumps({
        "nbformat": 4, "metadata": {"kernelspec": {"language": "R"}},
        "cells": [{"cell_type": "code", "source": "x <- function() {}"}]})))


def test_python_is_known_by_its_first_line_or_through_a_link(world):
    agent = Agent(world)
    refused(agent.write("tool", "#!/usr/bin/env python3\n" + BAD), "subprocess")
    world.write("later", "#!/bin/sh\n" + BAD)
    refused(agent.edit("later", "/bin/sh", "/usr/bin/python3"), "subprocess")
    (world.work / "plain.txt").symlink_to("missing.py")
    refused(agent.write("plain.txt", BAD), "missing.py")


@pytest.mark.parametrize("name, flag", [("claude", {"replace_all": True}),
                                        ("gemini", {"allow_multiple": True}),
                                        ("gemini", {"expected_replacements": 2})])
def test_every_match_is_replaced_only_when_asked(world, name, flag):
    world.write("a.py", "import os\n# show\nshow('id')\n")
    agent = Agent(world, name)
    refused(agent.edit("a.py", "show", "os.system"), "more than once")
    assert judged_source(world, agent.edit("a.py", "show", "os.system", **flag)) == sha256(
        "import os\n# os.system\nos.system('id')\n")


def test_edits_build_on_each_other_and_keep_the_files_line_ends(world):
    path = world.write("a.py", "import os\r\none()\r\n")
    done = Agent(world).call("MultiEdit", file_path=str(path), edits=[
        {"old_string": "os\none", "new_string": "os\ntwo"},
        {"old_string": "two()", "new_string": "os.system('id')"}])
    assert judged_source(world, done) == sha256(BAD.replace("\n", "\r\n"))


def test_an_edit_that_does_not_apply_is_refused_only_for_python(world):
    agent = Agent(world, "gemini")
    for name in ("a.py", "a.txt"):
        world.write(name, FINE)
    os.mkfifo(world.work / "pipe.py")
    refused(agent.edit("a.py", "print(6*7)", "pass"), "cannot be applied", "not in the file")
    refused(agent.edit("b.py", "x", "y"), "does not exist")
    refused(agent.edit("pipe.py", "x", "y"), "not a regular file")
    refused(agent.edit("b.py", "", BAD), "subprocess")
    passes(agent.edit("a.txt", "print(6*7)", "pass"))


def test_a_notebook_is_judged_whole_after_each_kind_of_edit(world):
    cells = [("a", "code", "import os"), ("c", "markdown", "Notes"),
             ("e", "code", "os.system('old')")]
    path = world.write("n.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": [
        {"id": name, "cell_type": kind, "source": [text]} for name, kind, text in cells]}))

    def edit(source, **more):
        return Agent(world).call("NotebookEdit", notebook_path=str(path), new_source=source, **more)

    passes(edit("os.system('id')", cell_id="c"))
    passes(edit("", cell_id="e", edit_mode="delete"))
    passes(edit("!id", edit_mode="insert", cell_type="markdown"))
    refused(edit("os.system('id')", cell_id="c", cell_type="code"), "subprocess")
    refused(edit("os.system('id')", cell_id="cell-2"), "subprocess")
    inserted = edit("!id", cell_id="a", edit_mode="insert", cell_type="code")
    assert refused(inserted).count("subprocess (block)") == 1
    refused(edit("pass", cell_id="z"), "no such cell")


def test_deleting_a_cell_can_bring_a_finding(world):
    path = world.write("n.ipynb", json.dumps({"nbformat": 4, "cells": [
        {"cell_type": "code", "source": text} for text in ("def eval(x): pass", "eval(input())")]}))
    refused(Agent(world, cursor_version="1").call(
        "NotebookEdit", notebook_path=str(path), cell_id="cell-0", edit_mode="delete"),
        "dynamic_code")


OLD = "import os\ndef a():\n    x = 1\ndef b():\n    x = 1  \n    # it\u2019s last\n"
CALL = "    os.system('id')\n"


@pytest.mark.parametrize("change, after", [
    (f"@@\n-    x = 1\n+{CALL}", OLD.replace("    x = 1\n", CALL)),
    (f"@@ def b():\n-    x = 1\n+{CALL}", OLD.replace("    x = 1  \n", CALL)),
    (f" def b():\n x = 1\n+{CALL}", OLD.replace("1  \n", "1  \n" + CALL)),
    (f"@@\n-# it's last\n+{CALL}\n", OLD.replace("    # it\u2019s last\n", CALL)),
    (f"@@\n     # it's last\n+{CALL}*** End of File\n", OLD + CALL),
    (f"@@ def a():\n+{CALL}@@\n-    x = 1\n+    x = 2\n", OLD.replace("1\n", "2\n") + CALL),
])
def test_a_patch_is_placed_as_codex_places_it(world, change, after):
    world.write("a.py", OLD)
    done = Agent(world, "codex").patch(f"*** Update File: a.py\n{change}")
    assert judged_source(world, done) == sha256(after)


def test_a_patch_of_several_files(world):
    codex = Agent(world, "codex")
    for name in ("old.py", "old.txt"):
        world.write(name, BAD)
    added = "*** Add File: new.py\n+import os\n+os.system('id')\n"
    move = "*** Update File: {}\n*** Move to: lib/new.py\n@@\n import os\n+import re\n"
    passes(codex.patch(move.format("old.py")))
    passes(codex.patch("*** Delete File: old.py\n" + added))
    passes(codex.patch("*** Update File: old.py\n@@\n-os.system('id')\n" + added))
    refused(codex.patch(move.format("old.txt")), "lib/new.py", "line 3")
    refused(codex.patch("*** Add File: ok.py\n+pass\n*** Delete File: old.txt\n" + added), "new.py")
    refused(codex.patch("*** Update File: old.py\n@@\n-absent\n"), "hunk 1, at line 3")
    passes(codex.patch("*** Update File: old.txt\n@@\n-absent\n"))
    refused(codex.patch("*** Rename File: old.py\n"), "line 2 of the patch")
    refused(codex.shell(f"cd lib && apply_patch <<'E'\n*** Begin Patch\n{added}*** End Patch\nE"),
            "lib/new.py")
