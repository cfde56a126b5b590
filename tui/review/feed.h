/* A live list of the record's rows. It holds only those near the selected one, so it costs the same
 * however long the record is. */
#pragma once

#include "db/history.h"
#include "tui/widgets/list.h"

/* Set `filter`, which has no text, and leave the rest zero. */
typedef struct {
    HistoryFilter filter;
    HistoryFilter unasked; /* as it was before the first question */
    bool was_asked;
    Arena question;
    const char *fault; /* in the question, or NULL */
    ListView list;
    Arena arena;
    HistoryPage rows; /* newest first; in the queue, part by part */
    bool more_above, more_below;
} Feed;

#define FEED_NEWEST INT64_MAX
#define FEED_OLDEST 0

/* Reads the rows afresh, and selects the one at `position`, or the next older one, or the oldest.
 * On failure the feed is empty. */
bool feed_load(Feed *feed, Db *db, int64_t position, Error *error);

/* Narrows the filter by a line of app/query.h, for the next load. "" frees what that took. */
void feed_ask(Feed *feed, const char *line);

bool feed_move(Feed *feed, Db *db, Act act, Error *error);

/* NULL if there are no rows. It lasts until the next load or move. */
const HistoryRow *feed_selected(const Feed *feed);

void feed_free(Feed *feed);
