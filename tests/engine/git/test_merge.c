#include "engine/git/merge.h"
#include "tests/unit.h"

static void assert_merged(const char *base, const char *mine, const char *theirs,
                          const char *wanted, size_t conflicts)
{
    AUTO_BUF Buf out = {0};
    assert_int_equal(merge_texts(bytes_of(base), bytes_of(mine), bytes_of(theirs), &out),
                     conflicts);
    assert_string_equal(buf_text(&out), wanted);
}

TEST(edits_of_different_lines_are_both_kept)
{
    assert_merged("a\nb\nc\n", "b\nc\n", "a\nb\nc\nd", "b\nc\nd", 0);
    assert_merged("a\nb\nc\n", "0\na\nb\nc\n", "a\nb\nC\n", "0\na\nb\nC\n", 0);
    assert_merged("a\nb\n", "A\nb\n", "A\nb\n", "A\nb\n", 0);
    assert_merged("", "", "a\n", "a\n", 0);
    assert_merged("a\n", "a\n", "", "", 0);
}

TEST(edits_of_one_line_are_both_shown)
{
    assert_merged("a\nb\nc", "a\nb\nmine", "A\nb\ntheirs",
                  "A\nb\n" MERGE_MARK "mine\n=======\ntheirs\n>>>>>>> in the file\n", 1);
    assert_merged("a\nb\n", "b\n", "a2\nb\n", MERGE_MARK "=======\na2\n>>>>>>> in the file\nb\n",
                  1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_of_different_lines_are_both_kept),
        cmocka_unit_test(edits_of_one_line_are_both_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
