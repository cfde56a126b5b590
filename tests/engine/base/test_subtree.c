#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "tests/unit.h"

#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void a_folder_is_erased_though_it_is_shut_from_the_top(void **state __attribute__((unused)))
{
    /* Modes do not bind root. For anyone else this changes nothing. */
    (void)setfsuid(NOBODY);
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    char top[] = P_tmpdir "/cagecheck-subtree-XXXXXX";
    assert_non_null(mkdtemp(top));
    const char *inner = path_join(&arena, top, "inner");
    assert_int_equal(mkdir(inner, S_IRWXU), 0);
    assert_true(file_create(path_join(&arena, inner, "decoy"), bytes_of("text"), 0, &error));
    assert_int_equal(chmod(inner, 0) | chmod(top, 0), 0);

    assert_true(subtree_erase(top));
    assert_int_equal(access(top, F_OK), -1);
    (void)setfsuid(geteuid());
}

static bool go_on(const char *name, const struct stat *info, void *context)
{
    (void)name, (void)info, (void)context;
    return true;
}

static void a_walk_that_runs_out_of_descriptors_is_not_whole(void **state __attribute__((unused)))
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    char top[] = P_tmpdir "/cagecheck-subtree-XXXXXX";
    const char *deep = mem_require(mkdtemp(top));
    for (int depth = 0; depth < 40; depth++)
        deep = path_join(&arena, deep, "d");
    assert_true(folder_make(deep, &error));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, usual.rlim_max}), 0);
    bool whole = subtree_walk(top, go_on, NULL);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);

    assert_false(whole);
    assert_true(subtree_walk(top, go_on, NULL) && subtree_erase(top));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_is_erased_though_it_is_shut_from_the_top),
        cmocka_unit_test(a_walk_that_runs_out_of_descriptors_is_not_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
