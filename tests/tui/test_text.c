#include "tests/unit.h"

#include "tui/text/outline.h"
#include "tui/text/words.h"

/* Lines count from 1 here; `last` is 0 where no function starts. */
static void assert_reach(const char *source, int line, int first, int last)
{
    AUTO_ARENA Arena arena = {0};
    CLEANUP(document_free) Document document = {0};
    document_replace(&document, 0, 0, bytes_of(source));
    CodeSpans spans = language_python.spans(&arena, bytes_of(source));
    Outline outline = {0};
    outline_read(&outline, &document, &spans);
    LineRange lines = {-1, -1};
    assert_int_equal(outline_function(&outline, line - 1, &lines), last != 0);
    assert_int_equal(lines.first + 1, first);
    assert_int_equal(lines.last + 1, last);
    VEC_FREE(&outline);
}

TEST(a_function_reaches_to_its_last_statement)
{
    assert_reach("def f(): pass\nf\n", 1, 1, 1);
    assert_reach("@a(\n1)\n@b\nasync def f():\n  pass\n\n# next\nx\n", 1, 4, 5);
    assert_reach("def f(\na):\n  '''\nb'''\n# c\n  return \\\nd\ne\n", 1, 1, 7);
    assert_reach("class C:\r\n\tdef f(s):\r\n\t\t1\r\n\tx = 2\r\n", 2, 2, 3);
    assert_reach("def f():\n  return f'{1}(' # \\\n\fran()\n", 1, 1, 2);
}

TEST(only_a_function_has_a_reach)
{
    assert_reach("", 1, 0, 0);
    assert_reach("if default:\n  ran()\n", 1, 0, 0);
    assert_reach("@a\n", 1, 0, 0);
    assert_reach("def f(): pass\n", 9, 0, 0);
}

TEST(any_words_are_read_back_as_they_were_written)
{
    static const char *const given[] = {"", "a b", "it's", "\"", "\\", "\\n", "$x *", "a\nb", ""};
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf line = {0};
    Strings words = {0};
    for (size_t i = 0; i < ARRAY_LEN(given); i++)
        words_add(&line, given[i]);
    assert_true(words_split(&arena, buf_text(&line), &words, &error));
    assert_int_equal(words.len, ARRAY_LEN(given));
    for (size_t i = 0; i < words.len; i++)
        assert_string_equal(words.items[i], given[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_reaches_to_its_last_statement),
        cmocka_unit_test(only_a_function_has_a_reach),
        cmocka_unit_test(any_words_are_read_back_as_they_were_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
