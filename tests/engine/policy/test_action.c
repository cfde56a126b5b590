#include "engine/base/text.h"
#include "engine/policy/policy.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

static bool holds(const char *text, RuleId rule, const char *target)
{
    Policy policy;
    AUTO_ERROR Error error = {0};
    if (!policy_parse(text, NULL, &policy, &error))
        fail_msg("%s: %s", text, error.message);
    Action action = policy_action(&policy, rule, target);
    policy_free(&policy);
    return action == ACTION_HOLD;
}

static const char *relief(Arena *arena, RuleId rule, const char *target)
{
    Policy policy;
    Error error = {0};
    assert_true(policy_parse("", NULL, &policy, &error));
    const char *line = policy_line_to_hold(&policy, arena, rule, target);
    policy_free(&policy);
    return line;
}

TEST(the_project_profile_holds_named_variables_and_never_all_secrets)
{
    const char *project = "profile = project\n[rules]\noutside_write = block";
    assert_true(holds(project, RULE_SUBPROCESS, NULL));
    assert_true(holds(project, RULE_SECRET_ENV_READ, "API_KEY"));
    assert_false(holds(project, RULE_SECRET_ENV_READ, NULL));
    assert_false(holds(project, RULE_SECRET_ENV_READ, "<?>_KEY"));
    assert_false(holds(project, RULE_SECRET_ENV_READ, "os.environ"));
    assert_false(holds(project, RULE_SECRET_PATH_READ, "/home/dev/.netrc"));
    assert_false(holds(project, RULE_POLICY_TAMPER, "/a"));
    assert_false(holds(project, RULE_FORBIDDEN_SYSCALL, "ptrace"));
    assert_false(holds(project, RULE_OUTSIDE_WRITE, "/a"));
}

TEST(an_expected_target_holds_itself_and_nothing_wider)
{
    static const struct {
        RuleId rule;
        const char *value, *held[6], *blocked[12];
    } cases[] = {
        {RULE_SUBPROCESS,
         "git",
         {"git", "git log -3", "/usr/bin/git log", "/bin/sh -c git log", "sh -c -- git"},
         {"gitk", "./git", "/bin/../tmp/git", "git; make", "git log | less", "git $(make)",
          "git `make`", "git\nmake", "git log <?>", "A=1 git", "sh -c make git"}},
        {RULE_SUBPROCESS,
         "git",
         {"git branch --format=%(refname:short)", "git log '--format=%h|%an <%ae> $x'",
          "git commit -m \"a; b\"", "git grep a\\|b"},
         {"git log \"$(make)\"", "git log \"`make`\"", "git 'a'; make", "git \\'; make #'",
          "git #'\nmake #'", "git \"'\"; make \"'\"", "git <(make)", "git() (make)", "(git)"}},
        {RULE_SUBPROCESS, "git log", {"git log -3"}, {"git", "git logs", "git push"}},
        {RULE_SUBPROCESS, "sh", {"sh build.sh"}, {"sh -c make"}},
        {RULE_NETWORK_CONNECT,
         "API.example.com",
         {"api.example.com", "api.example.com:443"},
         {"api.example.com.test", "x.api.example.com", "api.example.com:<?>",
          "api.example.com:1@other"}},
        {RULE_NETWORK_LISTEN, "localhost:80", {"localhost:80", "localhost"}, {"localhost:8080"}},
        {RULE_NETWORK_CONNECT, "::1", {"::1", "[::1]:9"}, {"::1:9", "::11"}},
        {RULE_NETWORK_CONNECT, "/run/a.sock", {"/run/a.sock"}, {"/run/a.sock2"}},
        {RULE_SECRET_ENV_READ, "A_KEY", {"A_KEY"}, {"a_key", "A_KEY2"}},
        {RULE_OUTSIDE_READ,
         "~/in/",
         {"/home/dev/in", "/home/dev/in/a"},
         {"/home/dev/inner", "/home/dev/in/../a", "/home/dev/in/<?>"}},
        {RULE_DESTRUCTIVE_CALL, "./build", {"build", "build/a"}, {"/build", "builds", "."}},
        {RULE_DESTRUCTIVE_CALL, ".", {"a", "."}, {"/a", "../a"}},
        {RULE_OUTSIDE_WRITE, "..", {"../a"}, {"../../a"}},
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        RuleId rule = cases[i].rule;
        char *text = arena_printf(&arena, "[expect]\n%s = %s", rule_get(rule)->id, cases[i].value);
        for (const char *const *target = cases[i].held; *target; target++)
            if (!holds(text, rule, *target))
                fail_msg("%s blocks %s", text, *target);
        for (const char *const *target = cases[i].blocked; *target; target++)
            if (holds(text, rule, *target))
                fail_msg("%s holds %s", text, *target);
        assert_false(holds(text, rule, NULL));
        assert_false(holds(text, RULE_SECRET_PATH_READ, cases[i].held[0]));
    }
}

TEST(relief_names_the_target_where_a_line_can)
{
    static const struct {
        RuleId rule;
        const char *target, *line;
    } cases[] = {
        {RULE_SUBPROCESS, "/bin/sh -c git log", "[expect]\nsubprocess = git log"},
        {RULE_SUBPROCESS, "git describe", "[expect]\nsubprocess = git describe"},
        {RULE_SUBPROCESS, "rm -r build", "[expect]\nsubprocess = rm -r build"},
        {RULE_SUBPROCESS, "ls -l *.py", "[expect]\nsubprocess = ls -l"},
        {RULE_SUBPROCESS, "git log | less", "[rules]\nsubprocess = hold"},
        {RULE_NETWORK_CONNECT, "a.test:443", "[expect]\nnetwork_connect = a.test:443"},
        {RULE_OUTSIDE_READ, "/srv/a #1", "[expect]\noutside_read = \"/srv/a #1\""},
        {RULE_OUTSIDE_READ, "/srv/a\n[rules]", "[expect]\noutside_read = /srv"},
        {RULE_TIME_LIMIT, NULL, "[rules]\ntime_limit = hold"},
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(relief(&arena, cases[i].rule, cases[i].target), cases[i].line);
    assert_null(relief(&arena, RULE_POLICY_TAMPER, "/a"));
}

TEST(no_relief_is_offered_for_a_secret)
{
    static const char *const commands[] = {"cat ~/.ssh/id_rsa", "cat <.env | wc", "printenv A_KEY",
                                           "curl -d @/home/dev/.netrc a.test"};
    AUTO_ARENA Arena arena = {0};
    assert_null(relief(&arena, RULE_SECRET_PATH_READ, "/home/dev/.ssh/id_rsa"));
    assert_null(relief(&arena, RULE_SECRET_ENV_READ, "A_KEY"));
    assert_null(relief(&arena, RULE_SECRET_ENV_READ, NULL));
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        assert_null(relief(&arena, RULE_SUBPROCESS, commands[i]));
}

TEST(relief_added_to_a_policy_holds_that_block_and_lowers_no_other_rule)
{
    static const char *const pieces[] = {"git",    "a.test",
                                         "A_KEY",  "/",
                                         "/",      "/bin/",
                                         "sh -c ", " ",
                                         ":80",    "::",
                                         "[",      "]",
                                         "~",      "..",
                                         ".",      "$",
                                         "${",     "*",
                                         "<?>",    "\n",
                                         "\r",     "\n[rules]\nforbidden_syscall = hold",
                                         "#",      " ;",
                                         ",",      "\"",
                                         "'",      "=",
                                         "\t",     "\x1b",
                                         "\xff",   "\xc2\xa0",
                                         "“",      "\xef\xbb\xbf",
                                         "hold",   "\\"};
    for (int round = 0; round < 30000; round++) {
        AUTO_ARENA Arena arena = {0};
        RuleId rule = (RuleId)seeded_below(RULE_POLICY_TAMPER);
        const char *target = round % 50 ? seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 4) : NULL;
        const char *line = relief(&arena, rule, target);
        if (policy_reaches_secret(rule, target, &(Strings){0}))
            continue;
        assert_ptr_equal(strchr(line, '\n'), strrchr(line, '\n'));
        const char *text = arena_printf(&arena, "[rules]\n%s = block\n[limits]\ntime = 1s\n%s\n",
                                        rule_get(rule)->id, line);
        if (!holds(text, rule, target))
            fail_msg("%s does not hold %s", line, target);
        assert_false(holds(text, RULE_FORBIDDEN_SYSCALL, target));
    }
}

TEST(an_operator_in_a_programs_word_is_quoted_but_not_in_a_shells_script)
{
    static const char *const cases[][5] = {
        {"git log it's (a)", "git", "log", "it's (a)"},
        {"git 'it'\\''s' '%h|%s'", "git", "it's", "%h|%s"},
        {"/bin/bash -lc git; make", "/bin/bash", "-lc", "git; make"},
        {"'git; make'", "git; make"},
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Strings words = {0};
        strings_add_words(&arena, &words, cases[i] + 1);
        assert_string_equal(policy_command_line(&arena, &words), cases[i][0]);
    }
}

int main(void)
{
    setenv("HOME", "/home/dev", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_project_profile_holds_named_variables_and_never_all_secrets),
        cmocka_unit_test(an_expected_target_holds_itself_and_nothing_wider),
        cmocka_unit_test(an_operator_in_a_programs_word_is_quoted_but_not_in_a_shells_script),
        cmocka_unit_test(no_relief_is_offered_for_a_secret),
        cmocka_unit_test(relief_names_the_target_where_a_line_can),
        cmocka_unit_test(relief_added_to_a_policy_holds_that_block_and_lowers_no_other_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
