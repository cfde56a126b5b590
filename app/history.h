/* Listing the record, for `log`, an agent's log and `export`. */
#pragma once

#include "app/record.h"

/* The row lasts until it returns. False ends the listing. */
typedef bool HistoryVisit(const HistoryRow *row, Arena *arena, void *context);

/* Visits up to `limit` rows. No transaction is open meanwhile, so a slow reader holds nobody up. */
bool history_each(Db *db, HistoryFilter filter, size_t limit, HistoryVisit *visit, void *context,
                  Error *error);

/* Asks of an approved row whether that still stands, which the list itself cannot know. */
void history_review_row(Db *db, HistoryRow *row);

/* What became of a receipt's row: "approved", "lapsed", "applied"; "" for nothing yet. */
const char *history_row_standing(const HistoryRow *row);

/* The same for an approval's own row, which may have been "ended" by a block or a later check. */
const char *history_approval_fate(const HistoryRow *row);

/* For a row that is no receipt: its note in words, and all of it. The caller owns the second. */
const char *history_event_note(Arena *arena, const HistoryRow *row);
json_t *history_event_to_json(const HistoryRow *row);
