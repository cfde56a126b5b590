/* Where approved code is now, and what has become of it. The rows are those of a filter that asks
 * for `standing`. */
#pragma once

#include "app/record.h"
#include "db/history.h"

/* Sets the row's `path` and `code`, and whether it has lapsed. The file is the first that
 * still holds the code, of the one that was approved, the one that it was released to and those of
 * its later checks; or else the first of them that exists. */
void approved_file_review(Db *db, HistoryRow *row, Arena *arena);

/* "unchanged", "changed", "gone" */
const char *approved_file_state_name(CodeState state);

/* The code in that file now, as a receipt would keep it. NULL if there is none to show. */
const char *approved_file_code_now(Arena *arena, const HistoryRow *row);

/* The caller owns it. */
json_t *approved_file_to_json(const HistoryRow *row);
