/* Copying and comparing open files of any size. Each sets errno on failure. */
#pragma once

#include <stdbool.h>

/* Into an empty file. Holes stay holes, and where the file system can, both share their blocks. */
bool copy_bytes(int from, int to);

/* Those extended attributes whose names begin so. */
bool copy_attributes(int from, int to, const char *prefix);

/* False also if either cannot be read. */
bool copy_is_same(int a, int b);
