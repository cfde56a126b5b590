#include "db/decisions.h"
#include "db/erase.h"
#include "db/facts.h"
#include "db/overview.h"
#include "db/tags.h"
#include "db/waiting.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "tests/db/fixture.h"

#include <time.h>

/* The positions of every match, as "3 1", fetched two at a time. */
static const char *matches(HistoryFilter filter)
{
    HistoryPage page = {0};
    for (size_t had = SIZE_MAX; had != page.len;) {
        had = page.len;
        filter.before = had ? page.items[had - 1].position : 0;
        if (!history_list(db, &filter, 2, &arena, &page, &error))
            fail_msg("%s", error.message);
        assert_true(page.len <= had + 2);
    }
    const char *text = "";
    VEC_EACH (row, &page)
        text = arena_printf(&arena, "%s%s%d", text, *text ? " " : "", (int)row->position);
    return text;
}

#define assert_matches(expected, ...)                                                              \
    assert_string_equal(matches((HistoryFilter){__VA_ARGS__}), expected)

TEST(filters_combine)
{
    Receipt pasted = receipt_of(VERDICT_HELD, "import socket");
    pasted.origin = "console";
    pasted.name = "b.py";
    add(VERDICT_PASSED, "print(1)");
    keep(pasted);
    add(VERDICT_BLOCKED, "os.system('socket')");
    decide(add(VERDICT_HELD, "import http"), DECISION_REJECTED, NULL);
    assert_matches("4 3 2 1", 0);
    assert_matches("4 2", .verdict = "HELD");
    assert_matches("3", .rule = "subprocess");
    assert_matches("2", .verdict = "HELD", .search = "socket");
    assert_matches("2", .origin = "console", .name = "b.py", .sha256 = pasted.sha256);
    assert_matches("4", .decision = "rejected");
    assert_matches("", .decision = "rejected", .origin = "console");
}

TEST(dates_hold_though_the_clock_was_set_back)
{
    const char *times[] = {"2026-01-02T00:00:00Z", "2026-01-03T00:00:00Z", "2026-01-01T12:00:00Z",
                           "2026-01-02T23:59:59Z"};
    for (size_t at = 0; at < ARRAY_LEN(times); at++) {
        Receipt receipt = receipt_of(VERDICT_PASSED, "a");
        receipt.at = times[at];
        keep(receipt);
    }
    assert_matches("4 1", .since = "2026-01-02", .until = "2026-01-02");
    assert_matches("4 2 1", .since = "2026-01-02");
    assert_matches("3", .until = "2026-01-01");
    assert_matches("", .since = "2027");
}

static void add_decision(const char *id, DecisionState state, const char *at)
{
    AUTO_RECORD Record record = load(id);
    Link link = {"decision", .at = at, .subject = record.position, .sha256 = record.receipt.sha256,
                 .state = decision_state_name(state)};
    int64_t position;
    assert_true(transaction_begin(db, DB_WRITE, &error));
    assert_true(transaction_end(db,
                                chain_append(db, link, &position, &error) &&
                                    decisions_mark(db, link.sha256, state, &error),
                                &error));
}

TEST(a_decision_is_found_by_its_own_day)
{
    const char *late = add(VERDICT_PASSED, "a"), *prompt = add(VERDICT_PASSED, "b");
    const char *revoked = add(VERDICT_PASSED, "c");
    add(VERDICT_PASSED, "d");
    add_decision(prompt, DECISION_APPROVED, "2026-03-04T06:00:00Z");
    add_decision(revoked, DECISION_APPROVED, "2026-03-04T07:00:00Z");
    add_decision(late, DECISION_APPROVED, "2026-03-09T23:59:59Z");
    add_decision(revoked, DECISION_REJECTED, "2026-03-10T00:00:00Z");
    assert_matches("2", .decision = "approved", .since = "2026-03-04", .until = "2026-03-04");
    assert_matches("1", .decision = "approved", .since = "2026-03-09", .until = "2026-03-09");
    assert_matches("1", .decision = "approved", .since = "2026-03-05");
    assert_matches("", .decision = "rejected", .until = "2026-03-09");
    assert_matches("3", .decision = "rejected", .since = "2026-03-10");
    assert_matches("4", .decision = "undecided", .until = "2026-03-04");
}

TEST(a_search_is_plain_words)
{
    add(VERDICT_PASSED, "def load_table(): return \"x\" or None");
    add(VERDICT_PASSED, "print('caf\u00e9 NEAR table')");
    assert_matches("2 1", .search = "TAB");
    assert_matches("1", .search = "load_table()");
    assert_matches("1", .search = "table OR \"x");
    assert_matches("2", .search = "NEAR( caf\u00e9");
    assert_matches("1", .search = "return = x");
    assert_matches("", .search = "source:table");
    assert_matches("", .search = "'; DROP TABLE chain; --");
    assert_matches("", .search = "\"*\xff");
    assert_matches("2 1", .search = "  ");
}

TEST(a_prefix_matches_whatever_its_length_and_however_many_words_it_starts)
{
    AUTO_BUF Buf many = {0};
    for (int at = 100; at < 200; at++)
        buf_printf(&many, "column%d ", at);
    add(VERDICT_PASSED, buf_text(&many));
    add(VERDICT_PASSED, "columnz = read_Tables(r\u00e9sum\u00e9s)");
    add(VERDICT_PASSED, "tablet.read()");
    assert_matches("2 1", .search = "col");
    assert_matches("2 1", .search = "Column");
    assert_matches("1", .search = "column19");
    assert_matches("2 1", .search = "colum");
    assert_matches("1", .search = "column1");
    assert_matches("", .search = "column2");
    assert_matches("3 2", .search = "TABLE");
    assert_matches("2", .search = "read_table");
    assert_matches("2", .search = "read_t");
    assert_matches("2", .search = "r\u00e9sum");
    assert_matches("", .search = "tablez");
    assert_matches("", .search = "()");
    add(VERDICT_PASSED, "internationalisation = internationalization");
    for (size_t size = 3; size <= strlen("internationalisation"); size++)
        assert_matches("4", .search = arena_copy(&arena, "internationalisation", size));
}

TEST(a_word_is_found_inside_text_that_has_no_spaces)
{
    add(VERDICT_PASSED, "print('请读取配置文件')");
    add(VERDICT_PASSED, "x = '配置JSON文件' # これはテストです");
    add(VERDICT_PASSED, "print(1)");
    assert_matches("2 1", .search = "配置");
    assert_matches("1", .search = "文件 print 读取");
    assert_matches("2", .search = "json文件 = テスト");
    assert_matches("", .search = "写入");
}

TEST(rare_and_common_conditions_meet_in_both_directions)
{
    assert_true(sql_script(db, "PRAGMA synchronous = OFF", &error));
    for (int at = 1; at <= 150; at++)
        add(at % 50 == 1 ? VERDICT_HELD : VERDICT_PASSED,
            arena_printf(&arena, "common %d %s", at, at % 60 ? "" : "scarce"));
    assert_matches("101 51 1", .verdict = "HELD", .search = "common", .origin = "cli");
    assert_matches("120 60", .verdict = "PASSED", .search = "scarce");
    HistoryPage page = {0};
    HistoryFilter rising = {
        .verdict = "HELD", .search = "common", .after = 1, .oldest_first = true};
    assert_true(history_list(db, &rising, 9, &arena, &page, &error));
    assert_int_equal(page.len, 2);
    assert_int_equal(page.items[0].position, 51);
}

TEST(an_event_with_no_source_or_receipt_is_a_row)
{
    int64_t position;
    decide(add(VERDICT_HELD, "a"), DECISION_REJECTED, NULL);
    assert_true(transaction_begin(db, DB_WRITE, &error));
    assert_true(
        transaction_end(db, chain_append(db, (Link){.kind = "other"}, &position, &error), &error));
    assert_matches("3 2 1", .events = true);
    assert_matches("1", 0);
    assert_matches("1", .events = true, .verdict = "HELD");
}

TEST(the_queue_holds_the_same_bytes_once)
{
    const char *first = add(VERDICT_HELD, "a");
    add(VERDICT_HELD, "b");
    add(VERDICT_HELD, "a");
    add(VERDICT_PASSED, "c");
    assert_matches("3 2", .queue = true);
    decide(first, DECISION_REJECTED, NULL);
    assert_matches("2", .queue = true);
    add(VERDICT_BLOCKED, "b");
    assert_matches("", .queue = true);
}

TEST(clearing_the_queue_revokes_no_approval)
{
    HistoryPage marked = {0};
    Cleared cleared;
    const char *approved = add(VERDICT_HELD, "a");
    decide(approved, DECISION_APPROVED, "fine");
    add(VERDICT_HELD, "a");
    add(VERDICT_HELD, "b");
    assert_matches("4", .queue = true);
    assert_true(sql_script(db, "INSERT INTO tags VALUES ('" TAG_QUEUE "', 3)", &error));
    assert_true(history_list(db, &(HistoryFilter){.queue = true}, 9, &arena, &marked, &error));
    assert_true(decision_clear_queue(db, &marked, DECISION_REJECTED, NULL, &cleared, &error));
    assert_int_equal(cleared.rejected, 1);
    assert_int_equal(cleared.dismissed, 1);
    assert_matches("", .queue = true);
    assert_int_equal(current(approved), DECISION_APPROVED);
}

/* Whether a receipt of these bytes that is newer than this one has taken its place. */
static bool superseded(const HistoryPage *page, const HistoryRow *row)
{
    for (const HistoryRow *newer = page->items; newer < row; newer++)
        if (text_equal(newer->sha256, row->sha256) &&
            (newer->verdict != VERDICT_PASSED || newer->earlier != DECISION_APPROVED))
            return true;
    return false;
}

static void assert_lists_agree_with_records(void)
{
    AUTO_ARENA Arena rows = {0};
    HistoryPage page = {0};
    size_t waiting = 0, queued;
    assert_true(history_list(db, &(HistoryFilter){0}, SIZE_MAX, &rows, &page, &error));
    VEC_EACH (row, &page) {
        AUTO_RECORD Record record = load(row->id);
        assert_int_equal(row->decision, record.decision.state);
        assert_int_equal(row->earlier, record.earlier.state);
        waiting += row->verdict == VERDICT_HELD && !record.current.state && !superseded(&page, row);
    }
    assert_true(waiting_count(db, QUEUE_WHOLE, &queued, &error));
    assert_int_equal(queued, waiting);
}

TEST(lists_agree_with_records_after_any_checks_and_decisions)
{
    static const char *const sources[] = {"a", "b", "c"};
    unsigned seed = 7;
    Strings ids = {0};
    for (int step = 0; step < 90; step++) {
        if (!ids.len || rand_r(&seed) % 2) {
            Verdict verdict = VERDICT_PASSED + rand_r(&seed) % 3;
            VEC_PUSH(&arena, &ids, add(verdict, sources[rand_r(&seed) % 3]));
        } else {
            const char *id = ids.items[ids.len - 1 - (size_t)rand_r(&seed) % 4 % ids.len];
            DecisionState wanted = rand_r(&seed) % 3 ? DECISION_APPROVED : DECISION_REJECTED;
            assert_int_not_equal(decide(id, wanted, "why"), DECIDE_FAILED);
        }
        assert_lists_agree_with_records();
    }
}

static const char *counted(HistoryFilter filter)
{
    AUTO_OVERVIEW Overview overview = {filter, ZONE_LOCAL};
    while (!overview.is_whole)
        assert_true(overview_count(db, &overview, 0, &error));
    Strings said = {0};
    VEC_EACH (day, &overview.days)
        strings_printf(&arena, &said, "%s %d %d", day->day.name, (int)day->verdicts[VERDICT_PASSED],
                       (int)day->verdicts[VERDICT_HELD]);
    for (Facet facet = 0; facet < FACET_COUNT; facet++) {
        NameCounts top = overview_top(&overview, facet, 9, &arena);
        VEC_EACH (tally, &top)
            strings_printf(&arena, &said, "%s %d", tally->name, (int)tally->count);
    }
    return text_join_all(&arena, &said, ", ");
}

TEST(sums_count_as_the_rows_do_and_forget_with_them)
{
    assert_true(transaction_begin(db, DB_WRITE, &error));
    for (int at = 1; at < FACTS_BLOCK + 200; at++) {
        Record record = {.receipt = receipt_of(at % 3 ? VERDICT_HELD : VERDICT_PASSED, "a")};
        record.receipt.at = clock_text(&arena, 1767225600 + at * 67);
        record.receipt.claim.agent = at == 1 ? "once" : at % 2 ? "odd\x1e one" : NULL;
        VEC_EACH (finding, &record.receipt.findings)
            finding->target = at % 5 ? "socket" : "two words";
        assert_true(store_write(db, &record, &error));
        record_free(&record);
    }
    assert_true(transaction_end(db, true, &error));
    assert_int_equal(setenv("TZ", "NPT-5:45", true), 0);
    tzset();
    const HistoryFilter filters[] = {{0},
                                     {.since = "2026-01-01T09"},
                                     {.until = "2026-01-03"},
                                     {.verdict = "HELD"},
                                     {.after = 70},
                                     {.rule = "network_import", .stopped = "two words"},
                                     {.verdict = "PASSED", .agent = "odd\x1e one"},
                                     {.search = "two", .before = 4000}};
    Strings summed = {0};
    for (size_t at = 0; at < ARRAY_LEN(filters); at++)
        VEC_PUSH(&arena, &summed, counted(filters[at]));
    assert_non_null(strstr(counted((HistoryFilter){.stopped = "two words"}), "two words 573"));
    assert_null(strstr(counted((HistoryFilter){.stopped = "two words"}), "socket"));
    assert_true(sql_script(db, "UPDATE sums SET agent = '@B summed'", &error));
    assert_non_null(strstr(counted(filters[0]), "summed 1"));
    assert_true(sql_script(db, "DELETE FROM sums", &error));
    for (size_t at = 0; at < ARRAY_LEN(filters); at++)
        assert_string_equal(counted(filters[at]), summed.items[at]);
    assert_true(facts_sum(db, FACTS_BLOCK, &error) && transaction_begin(db, DB_WRITE, &error));
    assert_true(transaction_end(
        db, erase_text(db, 1, &error) && erase_finish(db, &(Strings){0}, &error), &error));
    assert_true(strstr(summed.items[0], "once") && !strstr(counted(filters[0]), "once"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DB_TEST(filters_combine),
        DB_TEST(sums_count_as_the_rows_do_and_forget_with_them),
        DB_TEST(dates_hold_though_the_clock_was_set_back),
        DB_TEST(a_decision_is_found_by_its_own_day),
        DB_TEST(a_search_is_plain_words),
        DB_TEST(a_word_is_found_inside_text_that_has_no_spaces),
        DB_TEST(a_prefix_matches_whatever_its_length_and_however_many_words_it_starts),
        DB_TEST(rare_and_common_conditions_meet_in_both_directions),
        DB_TEST(an_event_with_no_source_or_receipt_is_a_row),
        DB_TEST(the_queue_holds_the_same_bytes_once),
        DB_TEST(clearing_the_queue_revokes_no_approval),
        DB_TEST(lists_agree_with_records_after_any_checks_and_decisions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
