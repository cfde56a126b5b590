#include "engine/policy/inputs.h"
#include "tests/engine/temporary_home.h"

#include <string.h>

static void assert_refused(Arena *arena, Inputs *inputs, const char *path, const char *cause)
{
    AUTO_ERROR Error error = {0};
    const char *glob = "*.lic";
    size_t count = inputs->files.len;
    assert_false(inputs_add_file(arena, inputs, path, &(Strings){&glob, 1, 1}, &error));
    assert_non_null(strstr(error.message, cause));
    assert_int_equal(inputs->files.len, count);
}

TEST(a_file_keeps_its_folders_only_under_the_working_directory)
{
    AUTO_ARENA Arena arena = {0};
    Inputs inputs = {0};
    Error error = {0};
    home_write("data/a.csv", bytes_of("1,2"));
    assert_true(inputs_add_file(&arena, &inputs, "./data//a.csv", NULL, &error));
    assert_string_equal(inputs_find(&inputs, "data/a.csv")->content.data, "1,2");
    assert_null(inputs_find(&inputs, "a.csv"));
    const char *absolute = path_join(&arena, *state, "data/a.csv");
    assert_true(inputs_add_file(&arena, &inputs, absolute, NULL, &error));
    assert_non_null(inputs_find(&inputs, "a.csv"));
    assert_refused(&arena, &inputs, absolute, "clashes");
}

TEST(a_secret_is_refused_by_name_by_link_and_by_glob)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Inputs inputs = {0};
    home_write(".env", bytes_of("decoy"));
    home_write("a.lic", bytes_of("decoy"));
    assert_int_equal(symlink(".env", "notes.txt"), 0);
    assert_refused(&arena, &inputs, ".env", "credentials");
    assert_refused(&arena, &inputs, "notes.txt", "credentials");
    assert_refused(&arena, &inputs, "a.lic", "credentials");
    assert_false(inputs_set_stdin(&arena, &inputs, "notes.txt", NULL, &error));
    assert_null(inputs.standard_input.data);
}

TEST(a_missing_file_a_folder_and_the_snippets_name_are_refused)
{
    AUTO_ARENA Arena arena = {0};
    Inputs inputs = {0};
    home_write(INPUTS_SNIPPET_NAME, bytes_of(""));
    assert_refused(&arena, &inputs, "absent", "No such file");
    assert_refused(&arena, &inputs, ".", "is a folder");
    assert_refused(&arena, &inputs, INPUTS_SNIPPET_NAME, "replace the snippet");
}

TEST(the_limit_counts_all_inputs_together)
{
    AUTO_ARENA Arena arena = {0};
    Inputs inputs = {0};
    Error error = {0};
    home_write("half", bytes_of(""));
    assert_true(inputs_set_stdin(&arena, &inputs, "half", NULL, &error));
    assert_non_null(inputs.standard_input.data);
    assert_int_equal(truncate("half", INPUTS_LIMIT / 2 + 1), 0);
    assert_true(inputs_set_stdin(&arena, &inputs, "half", NULL, &error));
    assert_refused(&arena, &inputs, "half", "limit of 32 MB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_HOME(a_file_keeps_its_folders_only_under_the_working_directory),
        IN_HOME(a_secret_is_refused_by_name_by_link_and_by_glob),
        IN_HOME(a_missing_file_a_folder_and_the_snippets_name_are_refused),
        IN_HOME(the_limit_counts_all_inputs_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
