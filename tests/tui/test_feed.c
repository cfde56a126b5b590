#include "tests/db/fixture.h"
#include "tui/review/feed.h"

enum { RECEIPTS = 450 };

TEST(every_move_lands_where_it_would_in_the_whole_list)
{
    static const Act moves[] = {ACT_UP,        ACT_DOWN,      ACT_PAGE_UP,   ACT_PAGE_UP,
                                ACT_PAGE_DOWN, ACT_PAGE_DOWN, ACT_PAGE_DOWN, ACT_PAGE_UP};
    assert_true(sql_script(db, "PRAGMA synchronous = OFF", &error));
    for (int at = 0; at < RECEIPTS; at++)
        add(VERDICT_PASSED, arena_printf(&arena, "%d", at));
    CLEANUP(feed_free) Feed feed = {.list.height = 30};
    ListView whole = {.count = RECEIPTS, .height = 30};
    unsigned seed = 3;
    assert_true(feed_load(&feed, db, FEED_NEWEST, &error));
    for (int step = 1; step < 600; step++) {
        Act end = step % 200 ? ACT_BOTTOM : ACT_TOP;
        Act act = step % 100 ? moves[(size_t)rand_r(&seed) % ARRAY_LEN(moves)] : end;
        list_move(&whole, act);
        assert_true(feed_move(&feed, db, act, &error));
        assert_int_equal(feed_selected(&feed)->position, RECEIPTS - whole.selected);
        assert_true(feed.rows.len < RECEIPTS / 2);
    }
}

TEST(a_row_that_leaves_hands_the_selection_to_the_next)
{
    const char *oldest = add(VERDICT_HELD, "a"), *middle = add(VERDICT_HELD, "b");
    add(VERDICT_HELD, "c");
    CLEANUP(feed_free) Feed feed = {.filter.queue = true};
    decide(middle, DECISION_REJECTED, NULL);
    assert_true(feed_load(&feed, db, 2, &error));
    assert_int_equal(feed_selected(&feed)->position, 1);
    decide(oldest, DECISION_REJECTED, NULL);
    assert_true(feed_load(&feed, db, 1, &error));
    assert_int_equal(feed_selected(&feed)->position, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DB_TEST(every_move_lands_where_it_would_in_the_whole_list),
        DB_TEST(a_row_that_leaves_hands_the_selection_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
