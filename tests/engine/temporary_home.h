/* A temporary folder as both home and working directory, as a cmocka set-up and tear-down. */
#pragma once

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define IN_HOME(test) cmocka_unit_test_setup_teardown(test, home_enter, home_leave)

static inline int home_enter(void **state)
{
    char folder[] = "/tmp/cagecheck-test-XXXXXX";
    *state = mem_strdup(mem_require(mkdtemp(folder)));
    return setenv("HOME", folder, 1) || unsetenv("XDG_CONFIG_HOME") || chdir(folder);
}

static inline int home_leave(void **state)
{
    AUTO_FREE char *folder = *state;
    return chdir("/") || !subtree_erase(folder);
}

static inline void home_write(const char *path, Bytes content)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    assert_true(folder_make(path_folder(&arena, path), &error));
    assert_true(file_save(path, content, 0600, true, &error));
}
