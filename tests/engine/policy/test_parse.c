#include "engine/base/text.h"
#include "engine/policy/policy.h"
#include "tests/engine/seeded.h"
#include "tests/engine/temporary_home.h"

#define AUTO_POLICY CLEANUP(policy_free)

static char *meaning(Arena *arena, const char *text)
{
    AUTO_POLICY Policy policy = {0};
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf out = {0};
    if (!policy_parse(text, NULL, &policy, &error))
        fail_msg("%s: %s", text, error.message);
    policy_write(&policy, &out);
    return arena_strdup(arena, out.data);
}

static void assert_load_refused(const char *choice, const char *cause)
{
    Policy policy;
    AUTO_ERROR Error error = {0};
    assert_false(policy_load(choice, &policy, &error));
    if (!strstr(error.message, cause))
        fail_msg("%s", error.message);
}

TEST(the_built_in_policy_has_the_documented_limits)
{
    AUTO_POLICY Policy policy = {0};
    Error error = {0};
    assert_true(policy_load(NULL, &policy, &error));
    Limits wanted = {5000, 256 << 20, 1 << 20, 64 << 20, 10000, 64 << 10, 16, 128};
    assert_memory_equal(&policy.limits, &wanted, sizeof wanted);
    assert_string_equal(policy.name, "strict");
    assert_null(policy.path);
    assert_true(policy.approve_held);
}

TEST(every_key_reaches_its_field)
{
    AUTO_POLICY Policy policy = {0};
    Error error = {0};
    assert_true(
        policy_parse("[limits]\ntime=500ms\nmemory=1.5GB\nfile_size=2 mb\ndisk=3M\nfiles=7\n"
                     "output=100 bytes\nprocesses=2\nthreads=9\n[cage]\nread=~/a/../b/\n"
                     "read=/srv\nnamespaces=off\nlandlock_abi=2\n[secrets]\npath=*.vault\n"
                     "[review]\napprove_held=never",
                     NULL, &policy, &error));
    Limits wanted = {500, 1536 << 20, 2 << 20, 3 << 20, 7, 100, 2, 9};
    assert_memory_equal(&policy.limits, &wanted, sizeof wanted);
    assert_int_equal(policy.readable.len, 2);
    assert_string_equal(policy.readable.items[0], path_join(&policy.arena, *state, "b"));
    assert_int_equal(policy.namespaces, NAMESPACES_OFF);
    assert_int_equal(policy.landlock_abi, 2);
    assert_string_equal(policy.secret_paths.items[0], "*.vault");
    assert_false(policy.approve_held);
}

TEST(a_file_as_people_type_it_means_the_same_as_a_clean_one)
{
    static const char *const forms[] = {
        "[rules]\r\ntime_limit = block\r\n[limits]\r\ntime = 2s\r\n",
        "[rules]\rtime_limit = block\r[limits]\rtime = 2s",
        "\xef\xbb\xbf[rules]\ntime_limit=block\n[limits]\ntime=2s",
        "[ RULES ] # why\nTime_Limit = BLOCK\n[Limits] ; why\nTIME = 2 S\n",
        "[rules]\ntime_limit = \"block\" # why\n[limits]\ntime: '2 seconds';why\n",
        "[rules]\ntime_limit = block ; why\n[limits]\ntime = 2000ms\t# why\n",
        "[rules]\n  subprocess = block\n    time_limit = block\n  [limits]\n\ttime = 2.0s\n",
        "[rules]\n\xc2\xa0time_limit\xc2\xa0= block\n[cage]\n[limits]\ntime = 2s\ntime = 2 s\n",
    };
    AUTO_ARENA Arena arena = {0};
    const char *clean = meaning(&arena, "[rules]\ntime_limit = block\n[limits]\ntime = 2s\n");
    assert_string_not_equal(clean, meaning(&arena, ""));
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        assert_string_equal(meaning(&arena, forms[i]), clean);
}

TEST(a_long_line_is_neither_cut_nor_split)
{
    AUTO_ARENA Arena arena = {0};
    for (size_t size = 180; size < 420; size++) {
        const char *filler = seeded_word(&arena, "ab", size);
        assert_string_equal(meaning(&arena, arena_printf(&arena, "#%s profile=project", filler)),
                            meaning(&arena, ""));
        const char *text = arena_printf(&arena, "[cage]\nread = /%s/end\n", filler);
        assert_non_null(strstr(meaning(&arena, text), text + strlen("[cage]")));
    }
}

TEST(what_is_not_understood_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"profile = lax", "line 1: profile cannot be \"lax\"; write strict or project"},
        {"\n\n[rule]\n", "line 3: unknown section [rule]"},
        {"[]\nprofile = project", "line 1: unknown section []"},
        {"[rules] time_limit = block", "line 1: a section is"},
        {"[rules", "line 1: a section is"},
        {"[rules]\r\ntime_limit block\r\n", "line 2: this is not a setting"},
        {"[rules]\ntime_limit ; = block\n", "line 2: this is not a setting"},
        {"[expect]\nsubprocess = git\n  make\n", "line 3: this is not a setting"},
        {"[rules]\ntimelimit = block", "line 2: unknown rule"},
        {"[rules]\n= block", "line 2: unknown rule"},
        {"[rules]\nsubprocess = allow", "write block or hold"},
        {"[rules]\nsubprocess = note", "write block or hold"},
        {"[rules]\nsubprocess = # later", "has no value"},
        {"[rules]\npolicy_tamper = hold", "no policy can lower"},
        {"[rules]\ncaller_path = block", "is a note"},
        {"[rules]\nsubprocess = block\nsubprocess = hold", "line 3: line 2 already sets"},
        {"[rules]\nprofile = project", "belongs at the top"},
        {"time = 5s", "belongs under [limits]"},
        {"subprocess = hold", "belongs under [rules]"},
        {"profile = strict\nprofile = project", "line 2: line 1 already sets"},
        {"profile = \"strict", "quotes"},
        {"profile = “strict”", "curly"},
        {"profile = str\x1bict", "invisible"},
        {"[limits]\ntime = 5", "its unit"},
        {"[limits]\ntime = -5s", "its unit"},
        {"[limits]\ntime = 0s", "out of range; choose from 100ms to 1h"},
        {"[limits]\nmemory = 1,5GB", "its unit"},
        {"[limits]\nmemory = 99999999999999999999999GB", "out of range"},
        {"[limits]\nfiles = 10.000", "whole number"},
        {"[limits]\nspeed = 1", "one of: time, memory"},
        {"[expect]\npolicy_tamper = ~/.config", "takes no target"},
        {"[expect]\nsubprocess = git, make", "one value a line"},
        {"[expect]\nsubprocess = hold", "belongs under [rules]"},
        {"[expect]\nnetwork_connect = https://example.com", "not a URL"},
        {"[expect]\nnetwork_connect = *.example.com", "no wildcard"},
        {"[cage]\nread = data", "begins with /"},
        {"[cage]\nread = $HOME/data", "only ~/"},
        {"[cage]\nread = /srv\nread = ~/.ssh", "line 3: "},
        {"[cage]\nread = /srv/safe\n[secrets]\npath = safe", "line 2: /srv/safe holds credentials"},
        {"[secrets]\npath = *.{a}", "one glob a line"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Policy policy;
        AUTO_ERROR Error error = {0};
        if (policy_parse(cases[i][0], "/p.ini", &policy, &error))
            fail_msg("accepted: %s", cases[i][0]);
        if (!text_starts(error.message, "/p.ini, line ") || !strstr(error.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.message);
    }
}

TEST(the_template_means_the_built_in_policy_and_its_settings_are_valid)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    policy_write_template(&text);
    assert_string_equal(meaning(&arena, text.data), meaning(&arena, ""));
    for (char *at = text.data; (at = strstr(at, "\n;"));)
        *++at = ' ';
    assert_non_null(strstr(meaning(&arena, text.data), "\nsubprocess = git\n"));
}

TEST(any_accepted_policy_is_written_as_one_that_means_the_same)
{
    static const char *const pieces[] = {"profile = project\n",
                                         "\n[rules]\nsecret_env_read = hold\n",
                                         "\n[limits]\ntime = 1.5 min\n",
                                         "\n[expect]\noutside_read = ",
                                         "\n[expect]\nsubprocess = ",
                                         "\n[cage]\nread = /",
                                         "\n[secrets]\npath = ",
                                         "\n[expect]\nnetwork_listen = ",
                                         "a",
                                         "b c",
                                         "./~",
                                         "./^",
                                         "c$/",
                                         "~/",
                                         "\"",
                                         "'",
                                         " #",
                                         ";",
                                         ",",
                                         ":",
                                         "[",
                                         "]",
                                         "=",
                                         "é",
                                         "..",
                                         "/"};
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        AUTO_POLICY Policy policy = {0};
        AUTO_ERROR Error error = {0};
        AUTO_ARENA Arena arena = {0};
        const char *text = seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 5);
        if (!policy_parse(text, NULL, &policy, &error))
            continue;
        accepted++;
        const char *written = meaning(&arena, text);
        assert_string_equal(meaning(&arena, written), written);
    }
    assert_true(accepted > 1000);
}

TEST(a_path_with_both_quotes_is_written_as_it_was_meant)
{
    AUTO_ARENA Arena arena = {0};
    const char *written = meaning(&arena, "[expect]\nsubprocess = /3\" ' /\noutside_read = ./#\"'");
    assert_string_equal(meaning(&arena, written), written);
}

TEST(a_name_picks_a_file_beside_the_default_and_never_one_here)
{
    home_write("policy.ini", bytes_of("profile = project"));
    home_write("team.ini", bytes_of("profile = project"));
    assert_load_refused("team", "no policy named \"team\"");
    assert_load_refused("./absent.ini", "does not exist");
    home_write(".config/cagecheck/team.ini", bytes_of("[limits]\nfiles = 3"));
    AUTO_POLICY Policy usual = {0}, named = {0}, file = {0};
    Error error = {0};
    assert_true(policy_load(NULL, &usual, &error) && policy_load("team", &named, &error) &&
                policy_load("team.ini", &file, &error));
    assert_int_equal(usual.profile, PROFILE_STRICT);
    assert_string_equal(named.name, "team");
    assert_int_equal(named.limits.files, 3);
    assert_int_equal(file.profile, PROFILE_PROJECT);
}

TEST(a_default_policy_that_cannot_be_read_is_no_missing_one)
{
    assert_int_equal(symlink("gone", ".config"), 0);
    assert_load_refused(NULL, "link to nothing");
    assert_int_equal(unlink(".config"), 0);
    home_write(".config/cagecheck/policy.ini", (Bytes){"[\0r\0", 4});
    assert_load_refused(NULL, "save it as UTF-8");
    assert_int_equal(unlink(".config/cagecheck/policy.ini"), 0);
    assert_int_equal(symlink("gone", ".config/cagecheck/policy.ini"), 0);
    assert_load_refused(NULL, "link to nothing");
    home_write(".config/cagecheck/gone/file", bytes_of(""));
    assert_load_refused(NULL, "Is a directory");
}

TEST(read_refuses_a_link_to_a_secret)
{
    home_write(".aws/config", bytes_of(""));
    assert_int_equal(symlink(".aws", "data"), 0);
    home_write("p.ini", bytes_of("[cage]\nread = ~/data"));
    assert_load_refused("p.ini", "holds credentials");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_HOME(the_built_in_policy_has_the_documented_limits),
        IN_HOME(every_key_reaches_its_field),
        IN_HOME(a_file_as_people_type_it_means_the_same_as_a_clean_one),
        IN_HOME(a_long_line_is_neither_cut_nor_split),
        IN_HOME(what_is_not_understood_is_refused_with_its_line_and_cause),
        IN_HOME(the_template_means_the_built_in_policy_and_its_settings_are_valid),
        IN_HOME(any_accepted_policy_is_written_as_one_that_means_the_same),
        IN_HOME(a_path_with_both_quotes_is_written_as_it_was_meant),
        IN_HOME(a_name_picks_a_file_beside_the_default_and_never_one_here),
        IN_HOME(a_default_policy_that_cannot_be_read_is_no_missing_one),
        IN_HOME(read_refuses_a_link_to_a_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
