#include "engine/base/clock.h"
#include "engine/base/line.h"
#include "engine/change/from_git.h"
#include "tests/engine/temporary_home.h"
#include "tui/changes/changed_words.h"
#include "tui/changes/page.h"

enum { PATIENCE_MS = 20000 };

/* With the marked words in brackets. */
static void assert_marks(const char *old, const char *new, const char *wanted)
{
    const Bytes lines[] = {bytes_of(old), bytes_of(new)};
    Spans spans[2] = {0};
    AUTO_BUF Buf shown = {0};
    changed_words_mark(lines, (Role[]){ROLE_TEXT, ROLE_TEXT}, (Role[]){ROLE_HELD, ROLE_HELD},
                       spans);
    size_t at = 0;
    VEC_EACH (span, &spans[1]) {
        buf_printf(&shown, "%.*s%c", (int)(span->start - at), new + at,
                   "]["[span->role == ROLE_HELD]);
        at = span->start;
    }
    buf_printf(&shown, "%s%s", new + at, spans[1].len % 2 ? "]" : "");
    assert_string_equal(buf_text(&shown), wanted);
    VEC_FREE(&spans[0]);
    VEC_FREE(&spans[1]);
}

TEST(only_the_words_that_differ_are_marked)
{
    assert_marks("x = get(id) + get(2)", "x = fetch(id) + fetch(2)",
                 "x = [fetch](id) + [fetch](2)");
    assert_marks("total = 1", "total = 1  ", "total = 1[  ]");
    assert_marks("7,Zoë,Köln", "7,Zoé,Köln", "7,[Zoé],Köln");
    assert_marks("nothing in common", "quite another line", "quite another line");
    assert_marks("", "new", "[new]");
}

/* Lines too long for a row, of which the view has three. It is never drawn. */
TEST(moving_reaches_every_row_in_one_column_and_in_two)
{
    AUTO_ARENA Arena arena = {0};
    const char *hunks = arena_printf(&arena, "@@ -1,2 +1,2 @@\n-a\n-%0100d\n+b\n same\n", 0);
    const int widths[] = {44, 100}, rows[] = {8, 7};
    for (size_t at = 0; at < ARRAY_LEN(widths); at++) {
        DiffView view = {.width = widths[at], .height = 3};
        diff_view_remark(&view, ROLE_TEXT, "a.txt");
        diff_view_add_hunks(&view, bytes_of(hunks));
        int steps = 0;
        for (; view.cursor.line < 5 && steps < 20; steps++)
            diff_view_move(&view, ACT_DOWN);
        assert_int_equal(steps, rows[at] - 1);
        for (; steps > 0; steps--) {
            assert_true(view.cursor.line > 0);
            diff_view_move(&view, ACT_UP);
        }
        assert_int_equal(view.cursor.line, 0);
        diff_view_free(&view);
    }
}

static void commit(const GitCall *git, const char *text)
{
    AUTO_ERROR Error error = {0};
    home_write("a.txt", bytes_of(text));
    assert_true(git_call_quietly(git, GIT_WORDS("add", "a.txt"), &error));
    assert_true(git_call_quietly(
        git, GIT_WORDS("-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "a"), &error));
}

TEST(the_changes_of_commits_are_shown_like_any_others)
{
    AUTO_ERROR Error error = {0};
    Console console = {0};
    ChangesPage *page = changes_page_make();
    page->base = *state;
    page->changes.git = GIT_AS_USER(page->base);
    assert_true(git_call_quietly(&page->changes.git, GIT_WORDS("init"), &error));
    commit(&page->changes.git, "one\ntwo\n");
    commit(&page->changes.git, "one\nthree\n");
    assert_true(changes_of_commits(&page->changes, page->base, "HEAD~", "HEAD", &error));
    changes_page_open(page, &console);
    changes_page_fill_diff(page);
    assert_true(job_wait(&console.errand.job, clock_ms() + PATIENCE_MS) &&
                console_wake_errand(&console));
    assert_true(changes_page_find(page, "three", false));
    assert_true(line_is(page->diff.lines.items[0].text, "a.txt: +1 -1"));
    CommentPlace place = changes_page_place(page, &page->diff.lines.items[page->diff.cursor.line]);
    assert_string_equal(place.file, "a.txt");
    assert_true(place.line == 2 && !place.is_old);
    changes_page_free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_words_that_differ_are_marked),
        cmocka_unit_test(moving_reaches_every_row_in_one_column_and_in_two),
        IN_HOME(the_changes_of_commits_are_shown_like_any_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
