#include "engine/base/buf.h"
#include "engine/git/diff.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <sys/param.h>

enum { MOST_LINES = 12 };

/* Checks that the script holds both texts, rightly numbered, and returns its edits. */
static size_t edits_between(const char *old, const char *new)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf before = {0}, after = {0};
    Diff diff = diff_lines(&arena, bytes_of(old), bytes_of(new));
    size_t edits = 0;
    int old_number = 0, new_number = 0;
    VEC_EACH (line, &diff) {
        old_number += line->kind != DIFF_ADDED;
        new_number += line->kind != DIFF_REMOVED;
        buf_add(&before, line->text.data, line->kind != DIFF_ADDED ? line->text.size : 0);
        buf_add(&after, line->text.data, line->kind != DIFF_REMOVED ? line->text.size : 0);
        assert_int_equal(line->number, line->kind == DIFF_REMOVED ? old_number : new_number);
        edits += line->kind != DIFF_SAME;
    }
    assert_string_equal(buf_text(&before), old);
    assert_string_equal(buf_text(&after), new);
    return edits;
}

static size_t random_lines(Buf *text)
{
    size_t count = seeded_below(MOST_LINES + 1);
    for (size_t at = 0; at < count; at++)
        buf_printf(text, "%zu\n", seeded_below(3));
    return count;
}

TEST(the_script_holds_both_texts)
{
    for (int round = 0; round < 50; round++) {
        AUTO_BUF Buf old = {0}, new = {0};
        size_t n = random_lines(&old), m = random_lines(&new);
        assert_in_range(edits_between(buf_text(&old), buf_text(&new)), MAX(n, m) - MIN(n, m),
                        n + m);
    }
}

TEST(a_missing_last_newline_is_a_change)
{
    assert_int_equal(edits_between("a\nb\n", "a\nb"), 2);
}

TEST(thousands_of_edits_are_each_found)
{
    AUTO_BUF Buf old = {0}, new = {0};
    for (int at = 0; at < 2000; at++) {
        buf_printf(&old, "same %d\nold %d\n", at, at);
        buf_printf(&new, "same %d\nnew %d\n@@ -1 +1 @@\n", at, at);
    }
    assert_int_equal(edits_between(buf_text(&old), buf_text(&new)), 3 * 2000);
}

TEST(without_git_no_change_is_hidden)
{
    setenv("PATH", "/nonexistent", true);
    assert_int_equal(edits_between("a\nb\nc\n", "a\nc\n"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_script_holds_both_texts),
        cmocka_unit_test(a_missing_last_newline_is_a_change),
        cmocka_unit_test(thousands_of_edits_are_each_found),
        cmocka_unit_test(without_git_no_change_is_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
