#include "db/erase.h"
#include "tests/db/fixture.h"

static int64_t head(void)
{
    int64_t position;
    assert_true(db_head(db, &position, &error));
    return position;
}

/* An approval written straight into the table, as a program that skips decision_make would. */
static bool insert_approval(const char *id, const char *note)
{
    return sql_run(db,
                   "INSERT INTO chain (position, kind, id, at, actor, subject, sha256, state, note,"
                   " hash) SELECT ?, 'decision', hex(randomblob(8)), at, 'someone', position,"
                   " sha256, 'approved', ?, '' FROM chain WHERE id = ?",
                   SQL_VALUES(sql_int(head() + 1), sql_text(note), sql_text(id)), &error);
}

TEST(the_function_alone_refuses_to_approve_blocked)
{
    const char *id = add(VERDICT_BLOCKED, "a");
    drop_triggers();
    assert_int_equal(decide(id, DECISION_APPROVED, "fine"), DECIDE_REFUSED);
    assert_error_says("BLOCKED");
    assert_int_equal(head(), 1);
    assert_true(insert_approval(id, "the triggers really were off"));
}

TEST(the_trigger_alone_refuses_to_approve_blocked)
{
    assert_true(insert_approval(add(VERDICT_PASSED, "a"), NULL));
    assert_false(insert_approval(add(VERDICT_BLOCKED, "b"), "fine"));
    assert_error_says("BLOCKED code cannot be approved");
}

TEST(the_trigger_refuses_blocked_bytes_under_another_receipt)
{
    add(VERDICT_PASSED, "a");
    add(VERDICT_BLOCKED, "b");
    assert_false(sql_script(db,
                            "INSERT INTO chain (position, kind, id, at, actor, subject, sha256,"
                            " state, hash) SELECT 3, 'decision', 'x', at, 'someone', 1, sha256,"
                            " 'approved', '' FROM chain WHERE position = 2",
                            &error));
    assert_error_says("names a receipt and its hash");
}

TEST(the_stored_verdict_counts_and_not_the_callers_copy)
{
    AUTO_RECORD Record record = load(add(VERDICT_BLOCKED, "a"));
    drop_triggers();
    record.receipt.verdict = VERDICT_PASSED;
    assert_int_equal(decision_make(db, &record, DECISION_APPROVED, NULL, NULL, &error),
                     DECIDE_REFUSED);
}

TEST(held_takes_a_note_that_can_be_read)
{
    const char *id = add(VERDICT_HELD, "a");
    const char *blanks[] = {NULL, "", " \t\r\n", "\u00a0", "\u200b\u200d\u3000", "\033"};
    for (size_t at = 0; at < ARRAY_LEN(blanks); at++) {
        assert_int_equal(decide(id, DECISION_APPROVED, blanks[at]), DECIDE_REFUSED);
        assert_error_says("takes a note");
    }
    assert_int_equal(decide(id, DECISION_APPROVED, "\u5b89\u5168"), DECIDE_RECORDED);
}

TEST(the_trigger_alone_wants_a_note_for_held)
{
    const char *id = add(VERDICT_HELD, "a");
    assert_false(insert_approval(id, NULL));
    assert_false(insert_approval(id, " \t\n"));
    assert_error_says("takes a note");
    assert_true(insert_approval(id, "read it"));
}

TEST(never_refuses_held_from_either_policy)
{
    Receipt receipt = receipt_of(VERDICT_HELD, "a");
    receipt.approve_held = false;
    assert_int_equal(decide(keep(receipt), DECISION_APPROVED, "fine"), DECIDE_REFUSED);
    assert_error_says("approve_held = never");
    assert_false(insert_approval(receipt.id, "fine"));

    const Policy never = {.approve_held = false};
    AUTO_RECORD Record held = load(add(VERDICT_HELD, "b"));
    AUTO_RECORD Record passed = load(add(VERDICT_PASSED, "c"));
    assert_int_equal(decision_make(db, &held, DECISION_APPROVED, "fine", &never, &error),
                     DECIDE_REFUSED);
    assert_int_equal(decision_make(db, &passed, DECISION_APPROVED, NULL, &never, &error),
                     DECIDE_RECORDED);
    assert_int_equal(passed.decision.state, DECISION_APPROVED);
}

TEST(the_newest_decision_on_the_bytes_stands)
{
    const char *first = add(VERDICT_PASSED, "a"), *second = add(VERDICT_PASSED, "a");
    const char *other = add(VERDICT_PASSED, "a ");
    decide(first, DECISION_APPROVED, NULL);
    assert_int_equal(current(second), DECISION_APPROVED);
    decide(second, DECISION_REJECTED, "on reflection");
    assert_int_equal(current(other), DECISION_NONE);

    AUTO_RECORD Record record = load(first);
    assert_int_equal(record.decision.state, DECISION_REJECTED);
    assert_string_equal(record.decision.note, "on reflection");
    assert_string_equal(record.decision.receipt, second);
}

TEST(a_new_check_is_undecided_and_knows_the_earlier_decision)
{
    decide(add(VERDICT_HELD, "a"), DECISION_REJECTED, "no");
    AUTO_RECORD Record record = load(add(VERDICT_HELD, "a"));
    assert_int_equal(record.decision.state, DECISION_NONE);
    assert_int_equal(record.earlier.state, DECISION_REJECTED);
}

TEST(a_later_block_ends_an_approval_and_forbids_another)
{
    const char *held = add(VERDICT_HELD, "a");
    assert_int_equal(decide(held, DECISION_APPROVED, "fine"), DECIDE_RECORDED);
    AUTO_RECORD Record stale = load(held);
    const char *blocked = add(VERDICT_BLOCKED, "a");
    assert_int_equal(current(held), DECISION_NONE);
    assert_false(insert_approval(held, "fine"));

    drop_triggers();
    assert_int_equal(decision_make(db, &stale, DECISION_APPROVED, "fine", NULL, &error),
                     DECIDE_REFUSED);
    assert_string_equal(stale.blocked_later, blocked);
}

TEST(an_earlier_block_warns_and_is_never_shown_as_approved)
{
    const char *blocked = add(VERDICT_BLOCKED, "a"), *held = add(VERDICT_HELD, "a");
    assert_int_equal(decide(held, DECISION_APPROVED, "expected now"), DECIDE_RECORDED);
    assert_int_equal(current(blocked), DECISION_NONE);
    AUTO_RECORD Record record = load(held);
    assert_string_equal(record.blocked_earlier, blocked);
    assert_int_equal(record.decision.state, DECISION_APPROVED);
}

TEST(an_approval_with_a_project_and_no_list_of_modules_does_not_stand)
{
    AUTO_RECORD Record old = {receipt_of(VERDICT_PASSED, "import lib"), .modules_unknown = true};
    old.receipt.project = folder;
    assert_true(record_add(db, &old, (ApprovalPlace){0}, &error));
    assert_int_equal(decide(old.receipt.id, DECISION_APPROVED, NULL), DECIDE_REFUSED);
    assert_true(insert_approval(old.receipt.id, NULL));
    assert_int_equal(current(old.receipt.id), DECISION_NONE);
    assert_true(erase_text(db, old.position, &error));
    assert_int_equal(current(old.receipt.id), DECISION_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DB_TEST(the_function_alone_refuses_to_approve_blocked),
        DB_TEST(the_trigger_alone_refuses_to_approve_blocked),
        DB_TEST(the_trigger_refuses_blocked_bytes_under_another_receipt),
        DB_TEST(the_stored_verdict_counts_and_not_the_callers_copy),
        DB_TEST(held_takes_a_note_that_can_be_read),
        DB_TEST(the_trigger_alone_wants_a_note_for_held),
        DB_TEST(never_refuses_held_from_either_policy),
        DB_TEST(the_newest_decision_on_the_bytes_stands),
        DB_TEST(a_new_check_is_undecided_and_knows_the_earlier_decision),
        DB_TEST(a_later_block_ends_an_approval_and_forbids_another),
        DB_TEST(an_earlier_block_warns_and_is_never_shown_as_approved),
        DB_TEST(an_approval_with_a_project_and_no_list_of_modules_does_not_stand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
