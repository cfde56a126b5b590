"""An answer's blocks in the console: seeing them, picking one, and saving its files."""

import pytest

from tui.console import Console
from tui.test_screens import assert_screen

ANSWER = """\
Here is a script that squares a number.

**shapes.py**
```python
def square(n):
    return n * n
```
### Option 1: three
```python
from shapes import square
print("got", square(3))
```
### Option 2: four
```python
from shapes import square
print("got", square(4))
```
Output:
```
got \x1b[2Jsome
```
"""


@pytest.mark.parametrize("name, size, env", [
    ("blocks", (80, 24), {}), ("blocks", (160, 50), {}),
    ("blocks-ascii", (80, 24), {"LANG": "C", "NO_COLOR": "1"})], ids=["small", "large", "ascii"])
def test_the_whole_screen(world, name, size, env):
    console = Console(world, size)
    try:
        world.write("answer.md", ANSWER)
        console.start("tui", "answer.md", **env).press("F5", "PASSED", "pick another with Alt-A")
        console.press("M-a", "The answer's blocks")
        assert_screen(console, name)
        console.press("4", r"got \x1b[2Jsome")
        console.press("Down", "squares a number", "[3]")
    finally:
        console.close()


def test_a_block_is_picked_and_the_files_are_saved(world, terminal):
    console = terminal.start()
    console.check(ANSWER, "got 9")
    console.press("M-a", "Take this one")
    console.press("Enter", "got 16", "### Option 2", without=["The answer's blocks"])
    console.press("M-a", "Save its files")
    console.press("w", "shapes.py", "Approve and apply", "PASSED")
    console.press("F6", "Approve these changes?")
    console.press("y", "Applied")
    assert [path.name for path in world.work.iterdir()] == ["shapes.py"]
    console.press("F4", "Script that squares a")
    console.press("B", "The answer's blocks", "shapes.py, 2 lines", without=["Take this one"])


def test_the_next_run_of_an_answers_program_keeps_its_title(world, terminal):
    console = terminal.start()
    console.check("It lists the folder.\n```python\nimport os\nos.system('ls')\n```\n", "BLOCKED")
    console.press("M-t", "PASSED")
    assert world.query("SELECT title FROM texts") == [("It lists the folder",)] * 2


def test_a_block_is_picked_from_an_answer_that_got_no_verdict(world, terminal):
    terminal.start("tui", "--in", world.work)
    answer = "```diff\n-gone\n+come\n```\nOr:\n```bash\necho made > a.txt\n```\n"
    for receipts in (1, 2):
        terminal.paste(answer)
        terminal.press("F5", "no verdict")
        terminal.press("M-a", "The answer's blocks")
        terminal.press("2", "1 echo made")
        # The second takes the first one's place in the Queue.
        terminal.press("Enter", "PASSED", "+made", "Queue 1")
        assert len(world.query("SELECT * FROM texts")) == receipts
        terminal.press("C-n", "not checked")
