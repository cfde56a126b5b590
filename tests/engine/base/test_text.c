#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <locale.h>
#include <string.h>

#define LITERAL(text) ((Bytes){text, sizeof(text) - 1})
#define REPLACED "\xef\xbf\xbd"

/* Whole characters, their fragments, and what terminals obey. */
static Bytes random_bytes(Arena *arena)
{
    static const int32_t characters[] = {'a', '\n', 0x1b, 0x9b, 0xe9, 0x202e, 0x4e2d, 0x1f600};
    AUTO_BUF Buf bytes = {0};
    for (size_t left = seeded_below(12); left; left--) {
        if (seeded_below(2))
            buf_add_char(&bytes, (char)seeded_below(256));
        else
            text_add_codepoint(&bytes, characters[seeded_below(ARRAY_LEN(characters))]);
        if (seeded_below(5) == 0)
            buf_resize(&bytes, bytes.size - 1);
    }
    return arena_bytes(arena, buf_bytes(&bytes));
}

/* The C library is the independent judge of UTF-8. */
static bool is_utf8(const char *text)
{
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    return mbstowcs(NULL, text, 0) != (size_t)-1;
}

TEST(valid_text_is_utf8_and_changes_nothing_twice)
{
    for (int round = 0; round < 10000; round++) {
        AUTO_ARENA Arena arena = {0};
        Bytes bytes = random_bytes(&arena);
        const char *valid = text_valid(&arena, bytes);
        assert_true(is_utf8(valid));
        assert_true(strlen(valid) >= bytes.size);
        assert_string_equal(text_valid(&arena, bytes_of(valid)), valid);
    }
}

TEST(valid_text_replaces_nul_surrogates_overlong_forms_and_cut_characters)
{
    AUTO_ARENA Arena arena = {0};
    assert_string_equal(text_valid(&arena, LITERAL("é\0中")), "é" REPLACED "中");
    assert_string_equal(text_valid(&arena, LITERAL("\xed\xa0\x80")), REPLACED REPLACED REPLACED);
    assert_string_equal(text_valid(&arena, LITERAL("\xc0\xaf")), REPLACED REPLACED);
    assert_string_equal(text_valid(&arena, (Bytes){"é", 1}), REPLACED);
    assert_string_equal(text_valid(&arena, (Bytes){0}), "");
}

TEST(visible_text_holds_nothing_that_a_terminal_obeys)
{
    for (int round = 0; round < 10000; round++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_BUF Buf shown = {0};
        text_add_visible(&shown, random_bytes(&arena), false);
        assert_true(is_utf8(buf_text(&shown)));
        wchar_t wide[200];
        size_t length = mbstowcs(wide, buf_text(&shown), ARRAY_LEN(wide));
        assert_int_equal(strlen(buf_text(&shown)), shown.size);
        for (size_t i = 0; i < length; i++)
            assert_false(wide[i] < ' ' || (wide[i] >= 0x7f && wide[i] < 0xa0) || wide[i] == 0x202e);
    }
}

static void assert_visible(const char *text, bool lines, const char *expected)
{
    AUTO_BUF Buf shown = {0};
    text_add_visible(&shown, bytes_of(text), lines);
    assert_string_equal(buf_text(&shown), expected);
}

TEST(visible_text_spells_out_what_is_hidden_and_keeps_the_rest)
{
    assert_visible("\x1b[2J\r\n", false, "\\x1b[2J\\x0d\\n");
    assert_visible("a\tb\r\n", true, "a\tb\\x0d\n");
    assert_visible("\xc2\x9b\xff", true, "\\u009b\\xff");
    assert_visible("\u200b\U000e0041", true, "\\u200b\\U000e0041");
    assert_visible("é中\U0001f469\u200d\U0001f4bb", false, "é中\U0001f469\u200d\U0001f4bb");
}

TEST(comparisons_take_null_and_short_texts)
{
    assert_true(text_equal(NULL, NULL));
    assert_false(text_equal("", NULL));
    assert_true(text_starts("abc", "ab"));
    assert_false(text_starts("a", "ab"));
    assert_true(text_ends("a.py", ".py"));
    assert_false(text_ends("py", ".py"));
}

TEST(a_size_takes_the_largest_unit_that_is_exact)
{
    AUTO_ARENA Arena arena = {0};
    assert_string_equal(text_size(&arena, 0), "0 bytes");
    assert_string_equal(text_size(&arena, 1025), "1025 bytes");
    assert_string_equal(text_size(&arena, 1536 << 10), "1536 KiB");
    assert_string_equal(text_size(&arena, 1), "1 byte");
    assert_string_equal(text_size(&arena, 256 << 20), "256 MB");
    assert_string_equal(text_size(&arena, (uint64_t)1 << 40), "1024 GB");
}

TEST(digests_and_ids_are_lower_case_hexadecimal)
{
    AUTO_ARENA Arena arena = {0};
    assert_string_equal(digest_sha256(&arena, bytes_of("abc")),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    const char *id = digest_random_id(&arena);
    assert_int_equal(strspn(id, "0123456789abcdef"), 16);
    assert_int_equal(strlen(id), 16);
    assert_string_not_equal(id, digest_random_id(&arena));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_text_is_utf8_and_changes_nothing_twice),
        cmocka_unit_test(valid_text_replaces_nul_surrogates_overlong_forms_and_cut_characters),
        cmocka_unit_test(visible_text_holds_nothing_that_a_terminal_obeys),
        cmocka_unit_test(visible_text_spells_out_what_is_hidden_and_keeps_the_rest),
        cmocka_unit_test(comparisons_take_null_and_short_texts),
        cmocka_unit_test(a_size_takes_the_largest_unit_that_is_exact),
        cmocka_unit_test(digests_and_ids_are_lower_case_hexadecimal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
