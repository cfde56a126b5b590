#include "engine/finding/remedies.h"
#include "tests/unit.h"

#include <string.h>

/* As format 1 stored them. */
static const Finding released[] = {
    {RULE_RUN_ERROR, .remedy = REMEDY_FILE,
     .message = "Needs a.csv, which is not in the cage. Supply it with --file."},
    {RULE_RUN_ERROR, .remedy = REMEDY_PROJECT,
     .message = "Raised ImportError: attempted relative import with no known parent package (name "
                "its repository with --project)"},
    {RULE_RUN_ERROR, .remedy = REMEDY_ARGUMENTS,
     .message = "Raised IndexError: list index out of range (it was given no arguments; supply "
                "them after --)"},
    {RULE_MISSING_MODULE, .remedy = REMEDY_PROJECT,
     .message = "util lies near the file, and is not in the cage. Install nothing: check again "
                "with --project /src"},
    {RULE_DYNAMIC_CODE, .remedy = REMEDY_FILE,
     .message = "Looks for modules in a folder outside the cage, which the scan did not read. "
                "Supply them with --file."},
    {RULE_OUTSIDE_WRITE, .remedy = REMEDY_FILE_COPY,
     .message = "Would change the project, which is only ever read. A new relative name is made in "
                "the cage, and --file gives it a copy of a file to change."},
};

TEST(a_released_message_keeps_its_advice_in_any_terms)
{
    AUTO_ARENA Arena arena = {0};
    RemedyTerms keys = {[REMEDY_FILE] = "KEY",
                        [REMEDY_PROJECT] = "KEY",
                        [REMEDY_ARGUMENTS] = "KEY",
                        [REMEDY_FILE_COPY] = "KEY"};
    for (const Finding *each = released; each < released + ARRAY_LEN(released); each++) {
        assert_int_equal(remedy_recover(each), each->remedy);
        assert_string_equal(finding_message(&arena, each, remedy_flags), each->message);
        assert_non_null(strstr(finding_message(&arena, each, keys), "KEY"));
        assert_null(strstr(finding_message(&arena, each, keys), "--"));
    }
}

TEST(quoted_advice_neither_gives_a_remedy_nor_hides_the_real_one)
{
    AUTO_ARENA Arena arena = {0};
    for (const Finding *each = released; each < released + ARRAY_LEN(released); each++) {
        Finding quoting = {each->rule, .message = each->message};
        quoting.message = remedy_store(&arena, &quoting, NULL);
        assert_int_equal(remedy_recover(&quoting), REMEDY_NONE);

        Finding real = {RULE_RUN_ERROR, .message = each->message, .remedy = REMEDY_ARGUMENTS};
        real.message = remedy_store(&arena, &real, NULL);
        assert_int_equal(remedy_recover(&real), REMEDY_ARGUMENTS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_message_keeps_its_advice_in_any_terms),
        cmocka_unit_test(quoted_advice_neither_gives_a_remedy_nor_hides_the_real_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
