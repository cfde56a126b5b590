/* Findings count lines in the program that intake took. This gives those of the file on disk, which
 * differ for a notebook, a chat answer or a transcript. */
#pragma once

#include "engine/base/vec.h"

typedef VEC(int) DiskLines;

/* One for each line of the program. A line that intake rewrote gets the place where its
 * neighbours put it. Empty if intake refuses the input. */
DiskLines disk_lines_find(Arena *arena, const char *name, Bytes input, bool as_saved);

/* Always a line that the file has: the first for 0, and the program's last for one past its end. */
int disk_lines_at(const DiskLines *lines, int line);
