#include "tests/unit.h"

#include "tui/actions.h"
#include "tui/console.h"
#include "tui/term/input.h"

#include <string.h>

#define START "\033[200~"
#define END "\033[201~"
#define F5 "\033[15~"
#define F6 "\033[17~"

/* A keyboard on a clock of its own. What it makes of the bytes is noted as <key> and {paste}. */
typedef struct {
    Input input;
    int64_t now;
    Buf seen;
} Keyboard;

static void note(Buf *seen, const InputEvent *event)
{
    AUTO_ARENA Arena arena = {0};
    if (event->kind == INPUT_TOO_LARGE)
        buf_add_text(seen, "too large");
    else if (event->kind == INPUT_PASTE)
        buf_printf(seen, "{%s}", event->text.data);
    else if (event->key >= 0x80 && event->key < K_UP)
        buf_printf(seen, "<U+%04X>", (unsigned)event->key);
    else
        buf_printf(seen, "<%s>", keys_name(&arena, event->key));
}

static void send(Keyboard *keyboard, Bytes bytes, int pause_ms)
{
    input_feed(&keyboard->input, bytes, ++keyboard->now);
    keyboard->now += pause_ms;
    for (InputEvent event; input_next(&keyboard->input, keyboard->now, &event);)
        note(&keyboard->seen, &event);
}

static void assert_seen(Keyboard *keyboard, const char *expected)
{
    assert_string_equal(buf_text(&keyboard->seen), expected);
    assert_int_equal(input_wait_ms(&keyboard->input, keyboard->now), -1);
    input_free(&keyboard->input);
    buf_free(&keyboard->seen);
}

/* It must be understood within 50 ms, which a person does not notice. */
static void assert_burst(const char *bytes, const char *expected)
{
    Keyboard keyboard = {0};
    send(&keyboard, bytes_of(bytes), 50);
    assert_seen(&keyboard, expected);
}

TEST(only_a_key_that_is_text_or_only_moves_or_shows_need_not_wait)
{
    static const struct {
        Letters letters;
        const char *bytes;
        bool waits;
    } cases[] = {{LETTERS_TYPE, "y", false},   {LETTERS_TYPE, "\r", true},
                 {LETTERS_TYPE, "ab", true},   {LETTERS_COMMAND, "j", false},
                 {LETTERS_COMMAND, "f", true}, {LETTERS_COMMAND, "q", true},
                 {LETTERS_WAIT, "j", true},    {LETTERS_WAIT, F5, false},
                 {LETTERS_WAIT, F6, true},     {LETTERS_WAIT, F5 "y", true}};
    for (size_t at = 0; at < ARRAY_LEN(cases); at++) {
        Input input = {cases[at].letters};
        input_feed(&input, bytes_of(cases[at].bytes), 1);
        assert_int_equal(input_wait_ms(&input, 1) > 0, cases[at].waits);
        input_free(&input);
    }
}

TEST(keys_are_named_without_delay)
{
    assert_burst("\033", "<Esc>");
    assert_burst("q", "<q>");
    assert_burst("\033[1~\033[H\033OH\033[4~\033OF", "<Home><Home><Home><End><End>");
    assert_burst("\033[[E", "<F5>");
}

TEST(alt_keys_for_words_are_not_esc_and_a_letter)
{
    assert_burst("\033b\033f\033\177", "<Ctrl-Left><Ctrl-Right><Ctrl-W>");
    assert_burst("\033q", "<Esc><q>");
}

TEST(a_letter_is_never_an_arrow_key)
{
    assert_burst("ă", "<U+0103>");
}

TEST(quick_keys_round_a_paste_stay_keys)
{
    assert_burst(START "x\r" END F5, "{x\n}<F5>");
    assert_burst("a = 1\rb = 2\r" F5, "{a = 1\nb = 2\n}<F5>");
    assert_burst(F6 "y", "<F6><y>");
    assert_burst(F6 "looks fine\r\033[21~", "<F6>{looks fine\n}<F10>");
    assert_burst("ab\033[Dc", "{ab}<Left><c>");
    assert_burst("\t\tjj", "<Tab><Tab><j><j>");
}

TEST(keys_inside_a_paste_are_text)
{
    assert_burst("q\ra\r", "{q\na\n}");
    assert_burst("yes", "{yes}");
    assert_burst("\tx\r", "{\tx\n}");
    assert_burst("#" F6 "y\r\x03\f\rend", "{#" F6 "y\n\x03\f\nend}");
    assert_burst("s = '" F6 "y'", "{s = '" F6 "y'}");
    assert_burst(START "y" END, "{y}");
    assert_burst(START END F6 "y" END, "{" END F6 "y}");
}

TEST(two_pastes_stay_apart)
{
    assert_burst(START "a" END F5 START "b" END, "{a}<F5>{b}");
}

TEST(only_a_lone_carriage_return_becomes_a_newline)
{
    assert_burst(START "a\r\nb\rc\n" END, "{a\r\nb\nc\n}");
}

TEST(a_marked_paste_survives_a_pause_at_any_byte)
{
    const char *bytes = START "q\r\té" END;
    for (size_t cut = 1; cut < strlen(bytes); cut++) {
        Keyboard keyboard = {0};
        send(&keyboard, (Bytes){bytes, cut}, 300);
        send(&keyboard, bytes_of(bytes + cut), 50);
        assert_seen(&keyboard, cut == 1 ? "<Esc>{q\n\té}" : "{q\n\té}");
    }
}

TEST(an_unmarked_paste_may_trickle_in)
{
    const char *bytes = "q\r\ty界\r";
    Keyboard keyboard = {0};
    for (size_t at = 0; bytes[at]; at++)
        send(&keyboard, (Bytes){bytes + at, 1}, bytes[at + 1] ? 4 : 50);
    assert_seen(&keyboard, "{q\n\ty界\n}");
}

TEST(a_missing_end_marker_ends_the_paste_and_a_late_one_is_no_key)
{
    Keyboard keyboard = {0};
    send(&keyboard, bytes_of(START "abc"), 1000);
    send(&keyboard, bytes_of("q" END), 50);
    send(&keyboard, bytes_of(F5), 50);
    send(&keyboard, bytes_of(START "def"), 500);
    send(&keyboard, bytes_of(F6), 1000);
    assert_seen(&keyboard, "{abc}{q}<F5>{def}<F6>");
}

TEST(a_paste_past_the_limit_is_dropped_whole)
{
    enum { PIECE = 1024 * 1024 };
    AUTO_FREE char *piece = mem_alloc(PIECE);
    memset(piece, 'q', PIECE);
    Keyboard keyboard = {0};
    for (size_t sent = 0; sent <= INPUT_LIMIT; sent += PIECE)
        send(&keyboard, (Bytes){piece, PIECE}, 0);
    send(&keyboard, bytes_of("q"), 1000);
    assert_seen(&keyboard, "too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_key_that_is_text_or_only_moves_or_shows_need_not_wait),
        cmocka_unit_test(keys_are_named_without_delay),
        cmocka_unit_test(alt_keys_for_words_are_not_esc_and_a_letter),
        cmocka_unit_test(a_letter_is_never_an_arrow_key),
        cmocka_unit_test(quick_keys_round_a_paste_stay_keys),
        cmocka_unit_test(keys_inside_a_paste_are_text),
        cmocka_unit_test(two_pastes_stay_apart),
        cmocka_unit_test(only_a_lone_carriage_return_becomes_a_newline),
        cmocka_unit_test(a_marked_paste_survives_a_pause_at_any_byte),
        cmocka_unit_test(an_unmarked_paste_may_trickle_in),
        cmocka_unit_test(a_missing_end_marker_ends_the_paste_and_a_late_one_is_no_key),
        cmocka_unit_test(a_paste_past_the_limit_is_dropped_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
