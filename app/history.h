/* Listing the record, for `log`, an agent's log and `export`. */
#pragma once

#include "app/record.h"

/* The row lasts until it returns. False ends the listing. */
typedef bool HistoryVisit(const HistoryRow *row, Arena *arena, void *context);

/* Visits up to `limit` rows. No transaction is open meanwhile, so a slow reader holds nobody up. */
bool history_each(Db *db, HistoryFilter filter, size_t limit, HistoryVisit *visit, void *context,
                  Error *error);

/* For a row that is no receipt. The caller owns it. */
json_t *history_event_to_json(const HistoryRow *row);
