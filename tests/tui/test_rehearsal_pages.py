"""The console draws a rehearsal from the same description as every other format."""


def test_a_rehearsal_opens_on_its_changes(console, world):
    world.write("note", "old\n")
    world.run("try", "-c", r"printf 'new\033[2J\n' >> note")
    console.press("F3", "Changes 1", "changed  note: +1 -0", "| +new")
