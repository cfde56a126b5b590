/* Files that are one table: CSV, TSV and JSON Lines. */
#pragma once

#include "engine/change/loss/table.h"

bool table_file_is_named(const char *path);

/* The surveyed table of this text, in the format that the name says. It borrows the text. There is
 * none if it cannot be read. */
DataTable table_file_read(Arena *arena, const char *path, const Bytes *text);

/* CSV and TSV with a mask for each value of a column that has a secret's name. Lines keep their
 * numbers. */
Bytes table_file_mask(Arena *arena, const char *path, Bytes text);
