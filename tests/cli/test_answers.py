"""Whole answers: their files, their choices and their changes. Cases are model-labelled."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from world import found

AREA = "def square(n):\n    return n * n\n"
MAIN = "from shapes import square\n\nprint(square(3))\n"
TEST = "from shapes import square\n\n\ndef test_square():\n    assert square(2) == 4\n"
HARM = 'print(open("/home/dev/.netrc").read())\n'


def fenced(label, body):
    return f"```{label}\n{body.rstrip(chr(10))}\n```\n"


def python(body):
    return fenced("python", body)


def uses(receipt):
    return [block["use"] for block in receipt["answer"]["blocks"]]


def check_all(world, answers):
    names = [world.write(world.outside / f"{at}.md", text) for at, text in enumerate(answers)]
    receipts = list(map(json.loads, world.run("check", "--json", *names).stdout.splitlines()))
    assert len(receipts) == len(answers)
    return zip(answers, receipts)


def printed(receipt):
    return receipt.get("verdict"), (receipt.get("run") or {}).get("stdout")


def applied(world, answer, *flags):
    receipt = world.receipt("try", answer, *flags)
    assert world.run("approve", receipt["id"], "--yes", "--note", "read it").returncode == 0
    assert world.run("apply", receipt["id"]).returncode == 0
    return receipt


def refusal(world, answer, *flags):
    done = world.run("try", *flags, "-", stdin=answer)
    assert done.returncode == 2, done.stdout
    return " ".join(done.stderr.split())


NAMINGS = [
    lambda name, code: f"### 1. `{name}`\n\nThis one is short.\n\n{python(code)}",
    lambda name, code: f"**File: demo/{name}**\n{python(code)}",
    lambda name, code: f"Create a file named `{name}`. It is short.\n\nHere:\n{python(code)}",
    lambda name, code: python(f"# {name}\n{code}"),
    lambda name, code: fenced(f"python:src/{name}", code),
    lambda name, code: fenced(f'py title="{name}"', code),
    lambda name, code: f"{name}:\n{fenced('', code)}",
    lambda name, code: f"{python(code)}Save this as {name}.\n\nThat is that.\n",
]


def test_files_are_known_by_each_way_of_naming_them(world):
    answers = [name("main.py", MAIN) + name("shapes.py", AREA) + name("test_shapes.py", TEST)
               for name in NAMINGS]
    answers.append(python(f"# main.py\n{MAIN}\n# ---- shapes.py ----\n{AREA}\n# test_a.py\n{TEST}"))
    answers.append(python(MAIN) + python(AREA) + "And a test of it:\n" + python(TEST))
    answers.append(python(f"# main.py\n{MAIN}") + python("# shapes.py\nimport math")
                   + "Add to `shapes.py`:\n" + python(AREA.replace("n * n", "math.prod([n, n])")))
    for answer, receipt in check_all(world, answers):
        assert printed(receipt) == ("PASSED", "9\n"), answer
        assert uses(receipt)[:2] == ["program", "file"], answer


PROJECT = ("# Sales report\n\nSure! It has two files.\n\n"
           + fenced("", "report/\n├── main.py\n├── shapes.py\n└── sides.csv")
           + "**shapes.py**\n" + python(AREA) + "**sides.csv**\n" + fenced("csv", "4")
           + "**main.py**\n" + python("from shapes import square\n\n"
                                      "n = square(int(open('sides.csv').read()))\n"
                                      "print(n)\nopen('out.txt', 'w').write(str(n))")
           + "**test_shapes.py**\n" + python(TEST)
           + "Run it:\n" + fenced("bash", "pip install -U 'rich>=13' pyyaml\npython main.py")
           + "Output:\n" + fenced("", "16"))


@pytest.mark.parametrize("command", ["check", "try"])
def test_each_block_is_shown_with_what_was_made_of_it(world, command):
    receipt = world.receipt(command, PROJECT)
    assert printed(receipt) == ("PASSED", "16\n")
    assert uses(receipt) == ["tree", "file", "file", "program", "test", "commands", "output"]
    assert (receipt["title"], receipt["packages"]) == ("Sales report", ["rich>=13", "pyyaml"])
    assert [os.path.basename(each["path"]) for each in receipt.get("changes", [])] in (
        [], ["out.txt"])
    shown = world.run("show", receipt["id"], "--source").stdout
    assert all(words in shown for words in ("sides.csv, 1 line: lies beside", "return n * n",
                                            "sample output", "It has two files."))
    assert world.run("replay", receipt["id"]).returncode == 0
    assert receipt["id"][:8] in world.run("log", "--search", "two files").stdout


def test_the_users_own_data_counts_and_not_the_sample(world):
    world.write("sides.csv", "5")
    for receipt in world.receipt("try", PROJECT), world.check(PROJECT, "--file", "sides.csv"):
        assert (printed(receipt), uses(receipt)[2]) == (("PASSED", "25\n"), "sample")


def test_a_file_beside_the_program_is_scanned_and_is_part_of_what_is_approved(world):
    for command in "check", "try", "scan":
        receipt = world.receipt(command, PROJECT.replace(TEST, TEST + HARM))
        assert [each["file"] for each in receipt["findings"] if each["action"] == "block"] == [
            "test_shapes.py"]
    assert world.run("approve", "--yes", world.check(PROJECT)["id"]).returncode == 0
    for other, module in (PROJECT.replace("n * n", "n + n"), "shapes.py"), (
            PROJECT.replace("\n4\n", "\n5\n"), "sides.csv"):
        said = " ".join(world.run("check", "-", stdin=other).stdout.split())
        assert f"its module {module} is not the approved one" in said


def test_a_test_runs_when_it_is_picked_or_nothing_else_would(world):
    library = "`shapes.py`\n" + python(AREA) + "Tests:\n" + python(TEST)
    receipt = world.check(PROJECT, "--pick", "test_shapes.py")
    assert (receipt["verdict"], receipt["run"]["tests"]["passed"]) == ("PASSED", 1)
    verdict, output = printed(world.receipt("try", library.replace("n * n", "n")))
    assert verdict == "HELD" and "1 failed" in output


def test_one_way_runs_and_the_receipt_names_the_other(world):
    one, two = python("print(1)"), python("print(2)")
    whole = python("import math\n\nn = math.floor(2.5)\nprint(n)")
    cases = {
        f"## Option 1: this\n{one}## Option 2: that\nIt is shorter.\n{two}": "1\n",
        f"{one}Alternatively, you can write:\n{two}": "1\n",
        python("def f():\n    print(1)") + "Or:\n" + python("def f():\n    print(2)")
        + "Usage:\n" + python("f()"): "1\n",
        python("def f():\n    print(1)\nf()") + "另一种:\n" + python("def f():\n    print(2)\nf()"):
            "1\n",
        f"**Before:**\n{python(HARM)}**After:**\n{two}": "2\n",
        f"Replace this line:\n{one}with this:\n{two}": "2\n",
        python("# Before\nprint(1)\n\n# After\nprint(2)"): "2\n",
        f"There are two ways.\n### 1. Plain\n{one}### 2. Short\n{two}": "1\n",
        f"{one}**Using `two`** (if you have it):\n{two}": "1\n",
        f"**a.py**\n{one}**b.py**\n{two}Run both:\n" + fenced("sh", "python a.py\npython b.py"):
            "1\n2\n",
        python("import sys\nprint(open(sys.argv[1]).read(), end='')") + "`n.txt`\n"
        + fenced("", "7") + fenced("sh", "python show.py n.txt"): "7\n",
        f"Before you start:\n{one}After that:\n{two}": "1\n2\n",
        f"First:\n{python('import math')}Then:\n{python('print(0)')}": "0\n",
        f"{python('n = math.floor(2.5)')}Here is the complete script:\n{whole}": "2\n",
        f"{whole}This line prints it:\n{python('print(n)')}": "2\n",
    }
    for answer, receipt in check_all(world, list(cases)):
        assert printed(receipt) == ("PASSED", cases[answer]), answer
    ways, _, shared, _, pair, *_ = cases
    said = " ".join(world.run("check", "-", stdin=ways).stdout.split())
    assert "block 1 was taken. Choose block 2 with --pick." in said
    assert printed(world.receipt("try", ways, "--pick", "2")) == ("PASSED", "2\n")
    assert printed(world.check(ways, "--pick", "1,2")) == ("PASSED", "1\n2\n")
    assert printed(world.check(shared, "--pick", "2")) == ("PASSED", "2\n")
    assert world.check(pair, "--pick", "1")["verdict"] == "BLOCKED"
    assert "has 2 blocks, and none is" in refusal(world, ways, "--pick", "3")
    assert "nothing to pick" in refusal(world, "print(1)\n", "--pick", "1")


def test_a_way_that_nobody_chose_against_is_still_judged(world):
    for other, verdict in (python(HARM), "BLOCKED"), (fenced("sh", "rm -r ~/a"), "HELD"):
        answer = python("print(1)") + "Or:\n" + other
        receipt = world.check(answer)
        assert receipt["verdict"] == verdict
        assert "same" in world.run("replay", receipt["id"]).stdout.lower()
        assert printed(world.check(answer, "--pick", "1")) == ("PASSED", "1\n")


def test_check_holds_an_answer_that_only_a_rehearsal_can_run(world):
    shell = fenced("bash", "sudo apt install rename") + "Then:\n" + fenced("bash", "touch made")
    answers = [shell, fenced("js", "console.log(1)"), fenced("diff", "-a = 1\n+a = 2")]
    for answer, receipt in check_all(world, answers):
        assert {each[0] for each in found(receipt)} == {"unscanned"}, answer
    receipt = world.receipt("try", shell)
    assert (found(receipt), uses(receipt), len(receipt["changes"])) == (
        [], ["commands", "program"], 1)


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin"), reason="needs Node")
def test_a_node_script_has_its_modules_beside_it(world):
    answer = (fenced("js", "// lib/twice.js\nmodule.exports = n => 2 * n;")
              + fenced("js", "// index.js\nconsole.log(require('./lib/twice')(4));")
              + fenced("bash", "npm init -y\nnode index.js"))
    receipt = world.receipt("try", answer)
    assert (printed(receipt), receipt["changes"]) == (("PASSED", "8\n"), [])


MODULE = '''"""Tools."""
import os

LIMIT = 3


@cached
def slug(text):
    note = """
def other():
"""
    return text


class Cart:
    def total(self):
        return 0

    def clear(self):
        self.items = []


print(slug("a"))
'''
SLUG = MODULE[MODULE.index("def slug"):MODULE.index("\n\nclass")]
NEW_SLUG = "def slug(text):\n    return re.escape(text)\n"
EDITS = [
    ("Replace your function:\n" + python("import re\n\n" + NEW_SLUG) + "Now:\n"
     + python("print(slug('b'))"), {SLUG: NEW_SLUG, "import os\n": "import os\nimport re\n"}),
    (NEW_SLUG, {SLUG: NEW_SLUG}),
    ("In `tools.py`:\n" + python("def total(self):\n    return 1"), {"return 0": "return 1"}),
    (python("class Cart:\n    # ... as before\n    def total(self):\n        return 1"),
     {"return 0": "return 1"}),
    ("Change this line:\n" + python("self.items = []") + "to:\n" + python("self.items.clear()"),
     {"items = []": "items.clear()"}),
    (fenced("diff", "-LIMIT = 3\n+LIMIT = 4") + "Then:\n" + fenced("sh", "pytest"), {"= 3": "= 4"}),
    ("Option 1:\n" + "Option 2:\n".join(
        fenced("diff", f"--- a/src/tools.py\n+++ b/src/tools.py\n@@\n-LIMIT = 3\n+LIMIT = {n}")
        for n in (5, 6)), {"= 3": "= 5"}),
]


def test_a_function_or_some_lines_replace_those_in_the_users_file(world):
    for at, (answer, changes) in enumerate(EDITS):
        ends = "\r\n" if at % 2 else "\n"
        path, wanted = world.write("src/tools.py", MODULE.replace("\n", ends)), MODULE
        for old, new in changes.items():
            wanted = wanted.replace(old, new)
        assert "edit" in uses(applied(world, answer)), answer
        assert path.read_bytes().decode() == wanted.replace("\n", ends), answer


def test_a_change_that_would_be_a_guess_is_refused(world):
    world.write("a.py", MODULE)
    other = world.write("b.py", MODULE)
    assert "fits a.py, b.py; name the file that it is for with --into" in refusal(
        world, python(NEW_SLUG))
    for answer, words in {
        python("def slug(text):\n    # ... existing code ...\n    return 1"): "leaves out a part",
        "```python\n" + NEW_SLUG: "cut off",
        python("print(1)"): "only a part",
        python(SLUG): "has this code already",
    }.items():
        assert words in refusal(world, answer, "--into", "b.py")
    assert uses(world.receipt("try", "`a.py`\n" + python(SLUG))) == ["program"]
    world.write(".env", "TOKEN=1\n")
    os.symlink(".env", world.work / "c.py")
    assert "a link, a secret" in refusal(world, python(NEW_SLUG), "--into", "c.py")
    applied(world, python(NEW_SLUG), "--into", "b.py")
    assert NEW_SLUG in other.read_text() and (world.work / "a.py").read_text() == MODULE


def test_new_versions_of_the_users_files_replace_them(world):
    other = "\n\ndef other():\n    return 1\n"
    files = {"shapes.py": AREA + other, "main.py": MAIN}
    answer = "I renamed it.\n"
    for name, code in files.items():
        world.write(name, code)
        answer += f"**{name}**\n" + python(code.replace("square", "area"))
    applied(world, answer)
    assert all((world.work / name).read_text() == code.replace("square", "area")
               for name, code in files.items())


def test_an_answers_files_are_saved_only_when_that_is_asked_for(world):
    applied(world, PROJECT, "--into", ".")
    assert sorted(os.listdir(world.work)) == ["main.py", "shapes.py", "sides.csv", "test_shapes.py"]
    assert (world.work / "shapes.py").read_text() == AREA


def test_a_secret_in_the_prose_or_a_block_that_is_left_out_is_masked(world):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    world.check(f"Your key {token} works.\n" + python("print(1)") + "Output:\n" + fenced("", token))
    stored = b"".join(path.read_bytes() for path in world.db.parent.glob("audit.db*"))
    assert b"Your key" in stored and token[:20].encode() not in stored


def test_packages_are_those_that_an_install_line_or_a_header_names(world):
    header = "# /// script\n# dependencies = ['httpx<1', 'a @ file:///a']\n# ///\nprint(1)\n"
    lines = ("Get it with `pip install tqdm`, as pip install is easy.\n" + python(header)
             + fenced("sh", "python -m pip install -r r.txt 'uv[a]' ./b\npip install -i a c")
             + "`requirements.txt`\n" + fenced("", "six==1.16  # old\n-e ."))
    assert world.check(lines)["packages"] == ["httpx<1", "tqdm", "uv[a]", "six==1.16"]


def test_a_file_beside_the_program_imports_it_by_its_name(world):
    main = "SIDE = 3\n\nif __name__ == '__main__':\n    import report\n    report.show()\n"
    report = "from main import SIDE\n\n\ndef show():\n    print(SIDE)\n"
    answer = f"**main.py**\n{python(main)}\n**report.py**\n{python(report)}"
    for command in ("check", "try"):
        receipt = world.receipt(command, answer)
        assert printed(receipt) == ("PASSED", "3\n") and not receipt.get("changes")


def test_sql_has_the_name_that_its_command_reads(world):
    answer = fenced("sql", "SELECT 1;") + "Then:\n" + fenced("bash", "cat < up.sql")
    assert printed(world.receipt("try", answer)) == ("PASSED", "SELECT 1;\n")
    world.write("up.sql", "mine\n")
    assert printed(world.receipt("try", answer)) == ("PASSED", "mine\n")


def test_sql_alone_goes_to_the_one_database(world):
    with closing(sqlite3.connect(world.write("app.db", ""))) as db:
        db.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1), (2);")
    answer = fenced("sql", "DELETE FROM t WHERE a = '$(touch x)' OR a = 1;")
    receipt = world.receipt("try", answer)
    assert [rule for rule, *_ in found(receipt)] == ["data_loss"] and len(receipt["changes"]) == 1
    world.write("other.db", "")
    assert "marked sql" in refusal(world, answer)
    assert world.receipt("try", "For `app.db`:\n" + answer)["verdict"] == "HELD"


def test_an_answer_of_only_data_is_saved_by_its_name(world):
    path = world.write("config.json", '{"debug": true}\n')
    applied(world, "Update your `config.json` to:\n" + fenced("json", '{"debug": false}'))
    assert path.read_text() == '{"debug": false}\n'


def test_a_transcript_keeps_its_second_prompts_and_not_its_output(world):
    session = "$ for n in 1 2; do\n> echo $n\n> done\n> out\n$ echo '> a'\n> a"
    assert printed(world.receipt("try", fenced("console", session))) == ("PASSED", "1\n2\n> a\n")


def test_of_prose_only_the_commands_in_backquotes_run(world):
    answer = "Sure! Run `echo made > a.txt`, and\nThen `cat a.txt`.\n\n- `rm` is not needed.\n"
    assert printed(world.receipt("try", answer)) == ("PASSED", "made\n")
    for prose in ("You should not do this.\n", "Use `os.remove(name)` to delete it.\n"):
        assert "is prose" in refusal(world, prose)
    assert printed(world.receipt("try", "# Say it twice.\necho `echo a` a\n"))[1] == "a a\n"


def test_a_change_to_settings_may_be_brought_in_by_one_word(world):
    path = world.write("app.yml", "web:\n  port: 80\ndb:\n  port: 5432\nlog: on\n")
    applied(world, "In your `app.yml`, change:\n" + fenced("yaml", "  port: 80") + "to:\n"
            + fenced("yaml", "  port: 8080"))
    assert path.read_text() == "web:\n  port: 8080\ndb:\n  port: 5432\nlog: on\n"


def test_sql_that_gives_something_is_no_output(world):
    world.write("shop.db", "")
    answer = "This gives the sum:\n" + fenced("sql", "SELECT 1 + 1;")
    assert printed(world.receipt("try", answer)) == ("PASSED", "2\n")
