"""The scan's allowance reaches for real code."""

import unittest.mock


def test_a_library_module_with_many_calls_of_one_method_is_read_whole(world):
    with open(unittest.mock.__file__, encoding="utf-8") as file:
        receipt = world.scan(file.read())
    assert "unscanned" not in {finding["rule"] for finding in receipt["findings"]}
