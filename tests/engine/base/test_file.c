#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each test runs in a new, empty folder. */
static int enter_folder(void **state)
{
    char *folder = mem_strdup(P_tmpdir "/cagecheck-file-XXXXXX");
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *at __attribute__((unused)))
{
    return remove(path);
}

static int leave_folder(void **state)
{
    AUTO_FREE char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void assert_holds(const char *path, const char *expected)
{
    AUTO_BUF Buf content = {0};
    AUTO_ERROR Error error = {0};
    assert_true(file_read(path, 100, &content, &error));
    assert_string_equal(buf_text(&content), expected);
}

static void assert_no_draft(void)
{
    glob_t found;
    assert_int_equal(glob(".[!.]*", 0, NULL, &found), GLOB_NOMATCH);
}

static unsigned mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 07777;
}

TEST(saved_bytes_read_back_up_to_the_limit_and_no_further)
{
    static const size_t sizes[] = {1, 100, 65535, 65536, 65537, 200000};
    static char bytes[200000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)seeded_below(256);
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        AUTO_BUF Buf read = {0};
        AUTO_ERROR Error error = {0};
        assert_true(file_save("a", (Bytes){bytes, sizes[i]}, 0640, true, &error));
        assert_true(file_read("a", sizes[i], &read, &error));
        assert_int_equal(read.size, sizes[i]);
        assert_memory_equal(read.data, bytes, sizes[i]);
        assert_false(file_read("a", sizes[i] - 1, &read, &error));
        assert_int_equal(errno, EFBIG);
    }
    assert_int_equal(mode_of("a"), 0640);
}

TEST(a_failed_read_names_the_file_and_the_cause)
{
    AUTO_BUF Buf read = {0};
    AUTO_ERROR Error error = {0};
    assert_false(file_read("absent", 10, &read, &error));
    assert_int_equal(errno, ENOENT);
    assert_string_equal(error.message, "cannot read absent: No such file or directory");
    assert_false(file_read(".", 10, &read, &error));
    assert_string_equal(error.message, "cannot read .: Is a directory");
    assert_false(file_read("/dev/zero", 1024, &read, &error));
    assert_string_equal(error.message, "/dev/zero is larger than the limit of 1 KiB");
}

TEST(what_exists_is_not_replaced_unasked)
{
    AUTO_ERROR Error error = {0};
    assert_true(file_create("a", bytes_of("old"), 0600, &error));
    assert_false(file_create("a", bytes_of("new"), 0600, &error));
    assert_false(file_save("a", bytes_of("new"), 0600, false, &error));
    assert_int_equal(errno, EEXIST);
    assert_holds("a", "old");
    assert_no_draft();
}

TEST(writing_never_follows_a_link)
{
    AUTO_ERROR Error error = {0};
    assert_int_equal(symlink("target", "link"), 0);
    assert_false(file_create("link", bytes_of("x"), 0600, &error));
    assert_true(file_save("link", bytes_of("x"), 0600, true, &error));
    assert_int_equal(access("target", F_OK), -1);
}

TEST(a_write_that_is_cut_short_leaves_no_part_behind)
{
    AUTO_ERROR Error error = {0};
    assert_true(file_create("a", bytes_of("old"), 0600, &error));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool saved = file_save("a", bytes_of("too long"), 0600, true, &error);
    bool created = file_create("b", bytes_of("too long"), 0600, &error);
    int cause = errno;
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(saved || created);
    assert_int_equal(cause, EFBIG);
    assert_holds("a", "old");
    assert_no_draft();
    assert_int_equal(access("b", F_OK), -1);
}

TEST(a_folder_is_made_private_with_its_parents)
{
    AUTO_ERROR Error error = {0};
    assert_true(folder_make("a/b//c/", &error));
    assert_true(folder_make("a/b/c", &error));
    assert_int_equal(mode_of("a"), 0700);
    assert_int_equal(mode_of("a/b/c"), 0700);
}

TEST(a_file_or_a_broken_link_is_not_taken_for_a_folder)
{
    AUTO_ERROR Error error = {0};
    assert_true(file_create("file", bytes_of(""), 0600, &error));
    assert_int_equal(symlink("nowhere", "broken") | symlink(".", "sound"), 0);
    assert_false(folder_make("file", &error));
    assert_string_equal(error.message, "cannot make the folder file: Not a directory");
    assert_false(folder_make("file/under", &error));
    assert_false(folder_make("broken", &error));
    assert_true(folder_make("sound", &error));
}

TEST(the_real_path_resolves_links)
{
    AUTO_ARENA Arena arena = {0};
    assert_int_equal(mkdir("real", 0700) | symlink("real", "link"), 0);
    assert_string_equal(file_real_path(&arena, "link"),
                        path_join(&arena, file_real_path(&arena, "."), "real"));
    assert_null(file_real_path(&arena, "absent"));
}

TEST(links_are_followed_past_what_does_not_exist_and_a_loop_ends)
{
    AUTO_ARENA Arena arena = {0};
    const char *here = file_real_path(&arena, ".");
    assert_int_equal(mkdir("a", 0700) | mkdir("a/b", 0700) | symlink("a/b", "deep") |
                         symlink(path_join(&arena, here, "deep/new"), "broken") |
                         symlink("loop", "loop"),
                     0);
    static const char *const cases[][2] = {{"deep/..", "a"},
                                           {"./deep//x/", "a/b/x"},
                                           {"broken/x", "a/b/new/x"},
                                           {"absent/../deep", "a/b"},
                                           {"loop/x", "loop/x"}};
    for (size_t at = 0; at < ARRAY_LEN(cases); at++)
        assert_string_equal(link_resolve(&arena, cases[at][0]),
                            path_join(&arena, here, cases[at][1]));
    assert_string_equal(link_resolve(&arena, "/.."), "/");

    Strings ways = {0};
    link_resolve_noting(&arena, "broken", &ways);
    assert_true(strings_contain(&ways, path_join(&arena, here, "deep")));
    assert_string_equal(ways.items[ways.len - 1], path_join(&arena, here, "a/b/new"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(saved_bytes_read_back_up_to_the_limit_and_no_further,
                                        enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(a_failed_read_names_the_file_and_the_cause, enter_folder,
                                        leave_folder),
        cmocka_unit_test_setup_teardown(what_exists_is_not_replaced_unasked, enter_folder,
                                        leave_folder),
        cmocka_unit_test_setup_teardown(writing_never_follows_a_link, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(a_write_that_is_cut_short_leaves_no_part_behind,
                                        enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(a_folder_is_made_private_with_its_parents, enter_folder,
                                        leave_folder),
        cmocka_unit_test_setup_teardown(a_file_or_a_broken_link_is_not_taken_for_a_folder,
                                        enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(the_real_path_resolves_links, enter_folder, leave_folder),
        cmocka_unit_test_setup_teardown(links_are_followed_past_what_does_not_exist_and_a_loop_ends,
                                        enter_folder, leave_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
