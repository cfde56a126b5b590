#include "app/gate.h"
#include "db/waiting.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/command_receipt.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/wording.h"
#include "tests/db/fixture.h"

#define WORDS(...) words((const char *[]){__VA_ARGS__, NULL})

static Strings words(const char **each)
{
    Strings list = {0};
    for (; *each; each++)
        VEC_PUSH(&arena, &list, *each);
    return list;
}

static CommandRun clean_run(void)
{
    return (CommandRun){
        .argv = WORDS("make"), .folder = "/src", .witnessed = true, .boundary.hide_secrets = true};
}

static Refused *refuse(CommandRun *run, const char *target, const char *allow)
{
    VEC_PUSH(&arena, &run->refusals,
             (Refused){RULE_OUTSIDE_WRITE, WORDS("write"), target, allow, .count = 1});
    return &run->refusals.items[run->refusals.len - 1];
}

/* As it is read back. */
static Record stored(CommandRun run)
{
    AUTO_RECORD Record made = {0};
    command_receipt_make(&made.receipt, &run, &(Policy){.name = "strict", .text = ""});
    assert_true(record_add(db, &made, (ApprovalPlace){0}, &error));
    return load(made.receipt.id);
}

static const char *part(const Record *record, CommandPart id, size_t most)
{
    Strings lines = command_wording_part(&arena, record->receipt.command, id, most).lines;
    return text_join_all(&arena, &lines, "\n");
}

static void expect_advice(CommandRun run, Verdict verdict, bool steps_down, const char *reason)
{
    AUTO_RECORD Record record = stored(run);
    assert_int_equal(record.receipt.verdict, verdict);
    assert_int_equal(record.receipt.command->recommendation.may_step_down, steps_down);
    assert_non_null(strstr(record.receipt.command->recommendation.reason, reason));
}

static void only_a_clean_witnessed_run_may_step_down(void **state)
{
    (void)state;
    CommandRun run = clean_run();
    expect_advice(run, VERDICT_CAGED, true, "this one run");
    run.exit = -9;
    expect_advice(run, VERDICT_CAGED, false, "signal 9");
    run = clean_run();
    run.runs_later = WORDS("/src/.git/config");
    expect_advice(run, VERDICT_CAGED, false, "runs later");
    run = clean_run();
    refuse(&run, "/a", "/a");
    expect_advice(run, VERDICT_REFUSED, false, "refused 1 call");
    run = clean_run();
    run.witnessed = false;
    expect_advice(run, VERDICT_CAGED, false, "No witness");
    run.boundary.allow_all = true;
    expect_advice(run, VERDICT_UNCAGED, false, "no walls");
}

static void a_run_without_a_witness_never_says_that_nothing_was_refused(void **state)
{
    (void)state;
    CommandRun run = clean_run();
    run.witnessed = false;
    AUTO_RECORD Record record = stored(run);
    assert_string_equal(wording_title(&arena, &record.receipt), "(no witness) make");
    assert_string_equal(command_wording_counts(&arena, record.receipt.command), "no witness");
    assert_non_null(strstr(part(&record, COMMAND_PART_OUTCOME, 1), "refusals were not seen"));
    for (CommandPart id = 0; id < COMMAND_PART_COUNT; id++)
        assert_null(strstr(part(&record, id, SIZE_MAX), "nothing refused"));
}

static void flags_leave_out_repeats_and_what_another_covers(void **state)
{
    (void)state;
    CommandRun run = clean_run();
    refuse(&run, "/a/b/c", "/a/b/c");
    refuse(&run, "/a/x", "/a");
    refuse(&run, "/a/y", "/a");
    refuse(&run, "/ab c/it's", "/ab c/it's")->allow_is_missing = true;
    refuse(&run, "/policy.ini", NULL)->rule = RULE_POLICY_TAMPER;
    AUTO_RECORD Record record = stored(run);
    assert_string_equal(part(&record, COMMAND_PART_GRANT, SIZE_MAX),
                        "--allow /a --allow '/ab c/it'\\''s'\nafter making: '/ab c/it'\\''s'");
    assert_string_equal(part(&record, COMMAND_PART_GRANT, 1), "--allow /a\nand 1 more");
    assert_string_equal(part(&record, COMMAND_PART_NO_GRANT, 1),
                        "CageCheck's own policy or database: /policy.ini");
    assert_string_equal(part(&record, COMMAND_PART_REFUSED, 1),
                        "write (1 time): /policy.ini\nand 4 more");
}

static void expect_line(Strings argv, const char *line)
{
    CommandRun run = clean_run();
    run.argv = argv;
    AUTO_RECORD Record record = stored(run);
    assert_string_equal(record.receipt.source.data, line);
}

static void a_value_is_masked_by_the_name_before_it(void **state)
{
    (void)state;
    expect_line(WORDS("db", "--password", "cat", "up"), "db --password MASKED_SECRET up");
    expect_line(WORDS("db", "--api-key=a b", "up"), "db '--api-key=MASKED_SECRET' up");
    expect_line(WORDS("sh", "-c", "PGPASSWORD=cat psql"), "sh -c 'PGPASSWORD=MASKED_SECRET psql'");
    expect_line(WORDS("sshpass", "-p", "Zr5Tn1Wc6Hy4"), "sshpass -p MASKED_PASSWORD");
    expect_line(WORDS("x", "--max-tokens", "5", "--key", "/a.pem"),
                "x --max-tokens 5 --key /a.pem");
}

static void it_has_no_bearing_on_a_snippet_of_the_same_text(void **state)
{
    (void)state;
    const char *held = add(VERDICT_HELD, "make");
    AUTO_RECORD Record record = stored(clean_run());
    assert_int_equal(decide(record.receipt.id, DECISION_REJECTED, NULL), DECIDE_REFUSED);
    assert_error_says("for snippets");
    size_t waiting;
    assert_true(waiting_count(db, QUEUE_WHOLE, &waiting, &error));
    assert_int_equal(waiting, 1);
    assert_int_equal(decide(held, DECISION_APPROVED, "read"), DECIDE_RECORDED);
    assert_int_equal(current(record.receipt.id), DECISION_NONE);
    assert_non_null(release_refusal(&record));

    Bytes hashed = {"\xff\0make", 6};
    Source source;
    Gate gate;
    assert_string_equal(record.receipt.sha256, digest_sha256(&arena, hashed));
    assert_false(intake_read(&arena, "a.py", hashed, &source, &error));
    assert_true(gate_judge(db, hashed, (ApprovalPlace){0}, &arena, &gate, &error));
    assert_int_equal(gate.state, GATE_UNCHECKED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DB_TEST(only_a_clean_witnessed_run_may_step_down),
        DB_TEST(a_run_without_a_witness_never_says_that_nothing_was_refused),
        DB_TEST(flags_leave_out_repeats_and_what_another_covers),
        DB_TEST(a_value_is_masked_by_the_name_before_it),
        DB_TEST(it_has_no_bearing_on_a_snippet_of_the_same_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
