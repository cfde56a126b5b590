/* The tests that a file defines and skips, in the usual languages, by their looks. */
#pragma once

#include "engine/base/vec.h"

/* By its path from the repository's top: one that a test runner would take; and one that may hold
 * tests or a runner's settings. */
bool suite_is_test_file(const char *path);
bool suite_may_have_tests(const char *path);

Strings suite_tests(Arena *arena, Bytes text);

/* How often it skips a test, expects one to fail, or runs only some. */
size_t suite_count_skips(Bytes text);
