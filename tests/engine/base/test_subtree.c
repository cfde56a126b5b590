#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "tests/unit.h"

#include <stdio.h>
#include <sys/fsuid.h>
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_is_erased_though_it_is_shut_from_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
