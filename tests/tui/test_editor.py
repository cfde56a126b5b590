"""What the editor shows."""

import re

SOURCE = '''\
@staticmethod
def unused(
a):
    text = """
flush in a string"""
# a comment
    return \\
text
def used():
    return 1
print(used())
'''


def test_functions_that_never_ran_are_marked_until_an_edit_and_keep_their_colours(console):
    console.resize(100, 40)
    screen = console.check(SOURCE, "PASSED")
    assert [row for row in screen.splitlines() if "never ran" in row and "def unused(" in row]
    assert screen.count("never ran") == 1
    assert re.findall(r"(\d+)╎", screen) == list("2345678")
    assert "def unused(" not in console.screen(colours=True)
    console.press("Enter", "STALE", without=["never ran", "2╎"])


def test_a_verdict_is_shown_beside_the_starts_of_the_lines(console):
    console.paste(f"first = 1\nprint('{'-' * 50}')")
    console.wait("‹", without=["first"])
    console.press("F5", "PASSED", "1  first = 1")


def test_intake_leaves_the_way_out_in_view_and_a_notice_leaves_no_scrap_of_it(console):
    console.check("Try:\n\n```python\nimport socket as s\ns.socket().listen()\n```\n", "BLOCKED")
    console.wait("Snippet · as checked", "Ctrl-B edit the policy · Ctrl-Y copy as a prompt")
    console.press("F7", "Rejected receipt", without=["policy ·", "a prompt"])
