/* Files that some other program runs or obeys later, outside any cage. */
#pragma once

#include <stdbool.h>

/* By its name alone. The path is absolute and normal. */
bool runs_later_matches(const char *path);
