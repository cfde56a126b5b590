#include "tests/unit.h"
#include "tui/console.h"

/* The only actions that may share a key: each row is one meaning, for different objects. */
static const struct {
    const char *meaning;
    Key keys[3];
    Act acts[10];
} shared[] = {
    {"run it", {K_F(5), 'c'}, {ACT_TRY_HERE, ACT_CHECK, ACT_CHECK_AGAIN, ACT_NONE}},
    {"say no", {K_F(7)}, {ACT_REVOKE, ACT_REJECT, ACT_NONE}},
    {"stop", {K_CTRL('C')}, {ACT_CANCEL, ACT_QUIT, ACT_NONE}},
    {"go back", {K_ESCAPE}, {ACT_CANCEL, ACT_LIFT, ACT_EDIT, ACT_BACK, ACT_NONE}},
    {"open what is selected",
     {K_ENTER},
     {ACT_LOAD_PRESET, ACT_OPEN_PICTURE, ACT_OPEN_CHANGE, ACT_GO_TO_LINE, ACT_OPEN_ROW, ACT_REOPEN,
      ACT_RULE_RECEIPTS, ACT_NONE}},
    {"grant", {K_ALT('+'), '+'}, {ACT_GRANT, ACT_ALLOW_HOST, ACT_NONE}},
    {"tick what is selected", {' '}, {ACT_LEAVE_OUT, ACT_MARK, ACT_NONE}},
    {"look for text", {K_ALT('/'), '/'}, {ACT_SEARCH, ACT_FIND, ACT_NONE}},
    {"open in the editor", {K_CTRL('O')}, {ACT_OPEN, ACT_REOPEN, ACT_NONE}},
    {"edit it here", {'e'}, {ACT_REOPEN, ACT_EDIT, ACT_NONE}},
    {"undo typing", {K_CTRL('U')}, {ACT_UNDO, ACT_ERASE_SEARCH, ACT_NONE}},
};

static bool may_share(Act act, Key key)
{
    for (size_t row = 0; row < ARRAY_LEN(shared); row++)
        for (const Key *known = shared[row].keys; *known; known++)
            for (const Act *each = shared[row].acts; *known == key && *each != ACT_NONE; each++)
                if (*each == act)
                    return true;
    return false;
}

static size_t actions_with(Key key)
{
    size_t count = 0;
    for (Act act = 0; act < ACT_COUNT; act++)
        count += actions_has_key(act, key);
    return count;
}

TEST(a_key_has_one_meaning_in_every_view)
{
    for (Act act = 0; act < ACT_COUNT; act++)
        for (size_t i = 0; i < ACTION_KEYS && action_rows[act].keys[i]; i++) {
            Key key = action_rows[act].keys[i];
            if (actions_with(key) > 1 && !may_share(act, key))
                fail_msg("\"%s\" gives a key a second meaning", action_rows[act].help);
        }
}

TEST(keys_that_once_decided_are_free)
{
    for (const char *key = "aArR"; *key; key++)
        assert_int_equal(actions_with(*key), 0);
}

TEST(no_letter_decides_and_other_function_keys_have_one)
{
    for (Act act = 0; act < ACT_COUNT; act++) {
        assert_non_null(action_rows[act].help);
        Key first = action_rows[act].keys[0];
        if (action_rows[act].decides ||
            (first >= K_F1 && first <= K_SHIFT_F8 && act != ACT_TRY_HERE))
            assert_true(keys_is_printable(actions_shown_key(act, false)) !=
                        action_rows[act].decides);
        if (action_rows[act].group == GROUP_SNIPPET)
            assert_false(keys_is_printable(first));
    }
}

TEST(every_key_with_alt_can_be_pressed)
{
    for (int pressed = '!'; pressed <= '~'; pressed++) {
        Key read = keys_read((Bytes){(char[]){K_ESCAPE, (char)pressed}, 2}).key;
        if (actions_with(K_ALT(pressed)))
            assert_int_equal(read, K_ALT(pressed));
    }
}

TEST(a_remedy_names_the_key_that_leads_to_it)
{
    AUTO_ARENA Arena arena = {0};
    static const Act acts[REMEDY_COUNT] = {[REMEDY_PYTHON] = ACT_OPTIONS,
                                           [REMEDY_PROJECT] = ACT_OPTIONS,
                                           [REMEDY_FOLDER] = ACT_FOLDER,
                                           [REMEDY_REVIEW] = ACT_SHOW_QUEUE};
    for (Remedy remedy = 0; remedy < REMEDY_COUNT; remedy++)
        if (acts[remedy])
            assert_non_null(
                strstr(console_terms[remedy], actions_key_name(&arena, acts[remedy], true)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_has_one_meaning_in_every_view),
        cmocka_unit_test(keys_that_once_decided_are_free),
        cmocka_unit_test(no_letter_decides_and_other_function_keys_have_one),
        cmocka_unit_test(every_key_with_alt_can_be_pressed),
        cmocka_unit_test(a_remedy_names_the_key_that_leads_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
