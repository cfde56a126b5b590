#include "db/chain.h"
#include "tests/db/fixture.h"

static Receipt full_receipt(void)
{
    Receipt receipt = receipt_of(VERDICT_HELD, "# coding: latin-1\nprint('\xe9')\n");
    receipt.source_masked = receipt.inputs_masked = receipt.observe = true;
    receipt.policy_path = "/policy.ini";
    receipt.limits = (Limits){1, 2, 3, 4, 5, 6, 7, UINT64_C(1) << 40};
    receipt.findings_omitted = 9;
    VEC_PUSH(&arena, &receipt.intake, "Took the fence.");
    VEC_PUSH(&arena, &receipt.findings,
             (Finding){RULE_CALLER_PATH, ACTION_NOTE, SEEN_BY_CAGE, 0, "u.py", "t", "m", "p"});
    VEC_PUSH(&arena, &receipt.inputs.files, (InputFile){"data/b.bin", {"\0\xff", 2}});
    VEC_PUSH(&arena, &receipt.inputs.files, (InputFile){"empty", {"", 0}});
    VEC_PUSH(&arena, &receipt.inputs.args, "--flag");
    receipt.inputs.standard_input = bytes_of("");

    Run *run = receipt.run = ARENA_NEW(&arena, Run);
    *run = (Run){-9,
                 true,
                 "out",
                 "err",
                 12,
                 34,
                 .python = "/python",
                 .python_version = "3.12",
                 .landlock_abi = 4};
    VEC_PUSH(&arena, &run->files, (RunFile){"made.txt", 5});
    VEC_PUSH(&arena, &run->never_called, (RunFunction){"A.f", 6});
    VEC_PUSH(&arena, &run->layers, "seccomp");
    VEC_PUSH(&arena, &run->self_test, "connect");
    return receipt;
}

TEST(a_receipt_comes_back_whole)
{
    Receipt receipt = full_receipt();
    keep(receipt);
    db_close(&db);
    db = db_open(path, DB_READ, &error);
    AUTO_RECORD Record record = load(receipt.id);
    AUTO_JSON json_t *written = receipt_to_json(&receipt);
    AUTO_JSON json_t *read_back = receipt_to_json(&record.receipt);
    assert_true(json_equal(written, read_back));
    assert_string_equal(record.receipt.source.data, receipt.source.data);
    assert_memory_equal(record.receipt.inputs.files.items[0].content.data, "\0\xff", 2);
    assert_non_null(record.receipt.inputs.standard_input.data);
}

TEST(no_standard_input_differs_from_an_empty_one)
{
    AUTO_RECORD Record record = load(add(VERDICT_PASSED, "a"));
    assert_null(record.receipt.inputs.standard_input.data);
}

TEST(an_id_may_be_any_unique_prefix)
{
    Receipt one = receipt_of(VERDICT_PASSED, "a"), other = one;
    one.id = "abf0000000000000";
    other.id = "abff000000000000";
    keep(one);
    keep(other);
    AUTO_RECORD Record record = load("ABFF");
    assert_string_equal(record.receipt.id, other.id);

    const char *refused[][2] = {
        {"abf", "more than one"}, {"ac", "no receipt"}, {"", "not a receipt"}, {"a%", "not a rec"}};
    for (size_t at = 0; at < ARRAY_LEN(refused); at++) {
        assert_false(record_load(db, refused[at][0], &record, &error));
        assert_error_says(refused[at][1]);
    }
}

TEST(the_record_is_append_only)
{
    add(VERDICT_BLOCKED, "a");
    const char *changes[] = {
        "UPDATE chain SET state = 'PASSED'",
        "DELETE FROM chain",
        "REPLACE INTO chain (position, kind, id, at, actor, hash) VALUES (1, '', '', '', '', '')",
        ("REPLACE INTO chain (position, kind, id, at, actor, hash)"
         " SELECT 2, kind, id, at, actor, hash FROM chain"),
        "UPDATE texts SET source = 'b'",
    };
    for (size_t at = 0; at < ARRAY_LEN(changes); at++) {
        assert_false(sql_script(db, changes[at], &error));
        assert_error_says("append-only");
    }
    assert_false(sql_script(db, "DELETE FROM texts", &error));
    assert_error_says("erasure is recorded first");
}

TEST(text_that_was_changed_or_taken_away_is_not_believed)
{
    const char *changes[] = {
        "UPDATE texts SET source = 'other' WHERE position = ?",
        "UPDATE texts SET details = replace(details, 'HELD', 'PASSED') WHERE position = ?",
        "UPDATE chain SET state = 'PASSED' WHERE position = ?",
        "UPDATE inputs SET content = 'other' WHERE ?",
        "DELETE FROM texts WHERE position = ?",
    };
    drop_triggers();
    for (size_t at = 0; at < ARRAY_LEN(changes); at++) {
        const char *id = keep(full_receipt());
        assert_true(sql_run(db, changes[at], SQL_VALUES(sql_int((int64_t)at + 1)), &error));
        Record record;
        assert_false(record_load(db, id, &record, &error));
        assert_error_says("not as it was recorded");
    }
}

TEST(a_recorded_erasure_leaves_the_verdict_and_forbids_approval)
{
    Receipt receipt = full_receipt();
    keep(receipt);
    Link link = {.kind = "erasure", .subject = 1, .sha256 = receipt.sha256, .state = "erased"};
    int64_t position;
    assert_true(chain_append(db, link, &position, &error));
    assert_true(sql_script(db, "DELETE FROM texts; DELETE FROM inputs", &error));

    AUTO_RECORD Record record = load(receipt.id);
    AUTO_JSON json_t *json = record_to_json(&record);
    assert_true(json_is_true(json_object_get(json, "erased")));
    assert_string_equal(json_string_value(json_object_get(json, "verdict")), "HELD");
    assert_int_equal(decide(receipt.id, DECISION_APPROVED, "fine"), DECIDE_REFUSED);
}

TEST(a_write_that_runs_out_of_room_at_any_page_leaves_nothing_behind)
{
    char *source = memset(arena_alloc(&arena, 40001), '#', 40000);
    int64_t pages, position, failures = 0;
    assert_true(sql_number(db, "PRAGMA page_count", NULL, &pages, &error));
    for (;; failures++) {
        assert_true(sql_script(
            db, arena_printf(&arena, "PRAGMA max_page_count = %d", (int)(pages + failures)),
            &error));
        AUTO_RECORD Record record = {.receipt = receipt_of(VERDICT_HELD, source)};
        assert_true(transaction_begin(db, DB_WRITE, &error));
        if (transaction_end(db, store_write(db, &record, &error), &error))
            break;
        assert_error_says("disk is full");
        assert_true(db_head(db, &position, &error));
        assert_int_equal(position, 0);
    }
    assert_true(failures > 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DB_TEST(a_receipt_comes_back_whole),
        DB_TEST(no_standard_input_differs_from_an_empty_one),
        DB_TEST(an_id_may_be_any_unique_prefix),
        DB_TEST(the_record_is_append_only),
        DB_TEST(text_that_was_changed_or_taken_away_is_not_believed),
        DB_TEST(a_recorded_erasure_leaves_the_verdict_and_forbids_approval),
        DB_TEST(a_write_that_runs_out_of_room_at_any_page_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
