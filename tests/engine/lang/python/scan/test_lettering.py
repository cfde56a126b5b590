import pytest

from world import found


@pytest.mark.parametrize("text, target", [
    ("\u202e", "U+202E"), ("\u2066", "U+2066"), ("\x1b[2K", "U+001B"), ("\x08", "U+0008"),
    ("\rprint(2)", "U+000D")])
def test_text_that_hides_is_held_at_its_line(world, text, target):
    assert found(world.scan(f"a = 1\nprint(a)  # {text}\n")) == [("hidden_text", 2, target)]


@pytest.mark.parametrize("source", [
    "a = 1\r\nif a:\r\n\tprint('\\x1b[0m', 'שלום', '👩‍🔬')\r\n", "a = 1\n\x0c\nb = 2\n",
    "a = 1\rb = 2\r"])
def test_ordinary_text_is_not_hidden(world, source):
    assert found(world.scan(source)) == []


def test_text_that_hides_is_found_at_any_offset(world):
    source = "".join(f"#{' ' * size}\x1b{' ' * 31}\n" for size in range(40))
    assert [line for _, line, _ in found(world.scan(source))] == list(range(1, 41))


def test_a_coding_line_that_hides_code_is_held_and_the_code_is_read(world):
    rules = {rule for rule, _, _ in found(world.scan("# coding: utf-7\n#+AAo-open('/etc/x')\n"))}
    assert rules == {"hidden_text", "outside_read"}


def test_a_credential_is_held_and_not_repeated(world):
    token = "ghp_" + "q7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Pe5Hs0Ja7Uf2G"
    receipt = world.scan(f"a = 1\n\ntoken = '{token}'\n")
    assert [finding[:2] for finding in found(receipt)] == [("hardcoded_secret", 3)]
    assert token not in str(receipt)


def test_a_path_that_a_caller_supplies_is_a_note(world):
    receipt = world.scan("def load(path):\n    return open(path)\n")
    assert receipt["verdict"] == "CLEAR"
    assert [(f["rule"], f["line"]) for f in receipt["findings"]] == [("caller_path", 2)]
