#include "app/agent/escapes.h"
#include "engine/base/text.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#define ST "\033\\"

static Arena arena;

/* The same whole, and a byte at a time. */
static const char *shown(const char *written)
{
    AUTO_BUF Buf whole = {0};
    AUTO_BUF Buf pieces = {0};
    OutputFilter filter = {0};
    escapes_filter_output(&(OutputFilter){0}, bytes_of(written), &whole);
    for (const char *at = written; *at; at++)
        escapes_filter_output(&filter, (Bytes){at, 1}, &pieces);
    assert_string_equal(buf_text(&whole), buf_text(&pieces));
    return arena_strdup(&arena, buf_text(&whole));
}

TEST(what_draws_passes_unchanged)
{
    static const char *const kept[] = {
        "plain\ttext\r\n\a\b\016q\017",
        "caf\u00e9 \u00a9 \u201cq\u201d \u00dd \u0410 \u0e01 \U0001f642 and Latin-1: \xe9t\xe9 "
        "\xc2 ",
        "\033[?1049h\033[2J\033[3;4H\033[38:2::1:2:3m\033[?2004h\033[?1006h\033[2 q\033[!p",
        "\033[>1u\033[?u\033[c\033[>q\033[6n\033[?2026$p\033[18t\033[22;0;0t",
        "\0337\0338\033M\033=\033(0\033(B\033#8\033c",
        "\033]0;\u2733 title\a\033]11;?" ST "\033]104\a\033]8;;https://example.com/a" ST,
        "\033]9;Done\a\033]9;4;1;50\a\033]777;notify;a;b\a\033]133;A\a",
        "\033P+q544e;524742" ST "\033P$qm" ST "\033P$q q" ST,
    };
    for (size_t i = 0; i < ARRAY_LEN(kept); i++)
        assert_string_equal(shown(kept[i]), kept[i]);
}

TEST(what_reaches_beyond_the_screen_is_dropped)
{
    static const char *const dropped[] = {
        "\033]52;c;?\a",
        "\033]52;;?" ST,
        "\033]052;p;?\a",
        "\033]5\001"
        "2;c;?\a",
        "\033]52;c;aGk=\a",
        "\x9d"
        "52;c;?\x9c",
        "\xc2\x9d"
        "52;c;?\xc2\x9c",
        "\033]5522;type=read;Lg==" ST,
        "\033]1337;Copy=:aGk=\a",
        "\033]5113;ac=send" ST,
        "\033]7;file:///a\a",
        "\033]9;7;a\a",
        "\033]83;paste .\a",
        "\033Ptmux;\033\033]52;c;?\a" ST,
        "\033Ptmux;\033\033Ptmux;\033\033\033\033]52;c;?\a\033" ST ST,
        "\033P\033]5" ST "\033P2;c;?\a" ST,
        "\033P@kitty-cmd{}" ST,
        "\033P$q;a command" ST,
        "\033_Gt=f;L2E=" ST,
        "\033kname" ST,
        "\033[21t\033[021t\033[5i\033[1;1;1;1;1;1*y\033%@\033 G",
    };
    for (size_t i = 0; i < ARRAY_LEN(dropped); i++)
        assert_string_equal(shown(arena_printf(&arena, "a%sb", dropped[i])), "ab");
}

TEST(an_escape_that_never_ends_costs_a_line_at_most)
{
    assert_string_equal(shown("a\033]0;open\nb\033]5"), "a\nb");
    assert_string_equal(shown(arena_printf(&arena, "\033]0;%9000s\ab", "")), "b");
}

TEST(no_mix_of_pieces_leaves_a_command_for_the_clipboard)
{
    static const char *const pieces[] = {"\033", "\033", "]",    "]",    "52;",  "52;",  "0;", "[",
                                         "P",    "\\",   "\a",   "\030", "\177", "\001", "(",  "\n",
                                         "\x9d", "\x9c", "\xc2", "\xc3", "\xe0", "\x82"};
    for (int round = 0; round < 30000; round++) {
        AUTO_BUF Buf written = {0};
        AUTO_BUF Buf obeyed = {0};
        for (size_t count = 2 + seeded_below(9); count; count--)
            buf_add_text(&written, pieces[seeded_below(ARRAY_LEN(pieces))]);
        for (const char *at = shown(written.data); *at; at++)
            if (!strchr("\001\177\n", *at))
                buf_add_char(&obeyed, *at);
        assert_null(strstr(buf_text(&obeyed), "\033]52"));
        assert_null(strstr(buf_text(&obeyed), "\x9d"
                                              "52"));
    }
}

static const char *heard(const char *typed)
{
    KeyFilter filter = {0};
    char *keys = arena_strdup(&arena, typed);
    size_t size = 0;
    for (const char *at = typed; *at; at++) {
        keys[size] = *at;
        size += escapes_filter_keys(&filter, keys + size, 1);
    }
    return arena_copy(&arena, keys, size);
}

TEST(a_reply_about_the_clipboard_is_emptied_and_keys_pass)
{
    assert_string_equal(heard("a\033]52;c;aGk=\ab"), "a\033]52;\ab");
    assert_string_equal(heard("\x9d"
                              "52;c;aGk=\x9c"),
                        "\x9d"
                        "52;\x9c");
    assert_string_equal(heard("\033]5522;type=read:status=DATA;aGk=" ST), "\033]5522;" ST);
    const char *keys = "\033[A]52;c;\033]11;rgb:0/0/0" ST "\033[200~pasted\033[201~\033]\033";
    assert_string_equal(heard(keys), keys);
}

static const char *piped(PipeFilter filter, const char *written)
{
    char *bytes = arena_strdup(&arena, written);
    for (char *at = bytes; *at; at++)
        escapes_filter_pipe(&filter, at, 1);
    return bytes;
}

TEST(in_a_pipe_only_a_command_for_the_clipboard_is_cancelled)
{
    static const char *const starts[] = {
        "\033]52", "\033]0052",  "\033\n\xff]5\001\1772", "\033]5522", "\033]1337",
        "\23552",  "\302\23552", "\033]4294967348",       "\033Ptmux", "\033P1tmux"};
    for (size_t i = 0; i < ARRAY_LEN(starts); i++)
        assert_string_equal(piped((PipeFilter){0}, arena_printf(&arena, "a%s;c;?\a", starts[i])),
                            arena_printf(&arena, "a%s\030c;?\a", starts[i]));
    const char *kept = "\033[52;1m]52; tmux; \033]8;;a" ST "\033_G\xff\x90\033]520;\033]5\0302;";
    assert_string_equal(piped((PipeFilter){0}, kept), kept);
    assert_string_equal(piped((PipeFilter){.is_binary = true}, "\23552;\302\23552;"),
                        "\23552;\302\23552\030");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_pipe_only_a_command_for_the_clipboard_is_cancelled),
        cmocka_unit_test(what_draws_passes_unchanged),
        cmocka_unit_test(what_reaches_beyond_the_screen_is_dropped),
        cmocka_unit_test(an_escape_that_never_ends_costs_a_line_at_most),
        cmocka_unit_test(no_mix_of_pieces_leaves_a_command_for_the_clipboard),
        cmocka_unit_test(a_reply_about_the_clipboard_is_emptied_and_keys_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
