#include "tui/review/feed.h"

#include "app/approved_file.h"
#include "app/history.h"
#include "app/query.h"
#include "db/waiting.h"

enum { LEAST_REACH = 100 };

void feed_free(Feed *feed)
{
    arena_free(&feed->arena);
    feed->rows = (HistoryPage){0};
    feed->list.count = 0;
    feed->more_above = feed->more_below = false;
}

/* The queue's unfinished part stands below the other. */
static bool list_on(Db *db, HistoryFilter filter, size_t reach, Arena *arena, HistoryPage *rows,
                    Error *error)
{
    size_t end = rows->len + reach;
    QueuePart next = filter.oldest_first ? QUEUE_JUDGEMENT : QUEUE_UNFINISHED;
    if (!history_list(db, &filter, reach, arena, rows, error))
        return false;
    if (!filter.queue || filter.part == next || rows->len == end)
        return true;
    filter.part = next;
    filter.before = filter.after = 0;
    return history_list(db, &filter, end - rows->len, arena, rows, error);
}

void feed_ask(Feed *feed, const char *line)
{
    AUTO_ERROR Error error = {0};
    if (!feed->was_asked)
        feed->unasked = feed->filter;
    feed->was_asked = true;
    feed->filter = feed->unasked;
    arena_free(&feed->question);
    feed->fault = !*line || query_read(&feed->question, line, ZONE_LOCAL, &feed->filter, &error)
                      ? NULL
                      : arena_strdup(&feed->question, error.message);
    /* A question that cannot be read finds nothing, whoever else uses the filter. */
    feed->filter.verdict = feed->fault ? "" : feed->filter.verdict;
}

bool feed_load(Feed *feed, Db *db, int64_t position, Error *error)
{
    ListView *list = &feed->list;
    /* At the top, new rows come into view. Anywhere else, the selected row keeps its place. */
    bool at_top = !list->top && !feed->more_above;
    int row = list->selected - list->top;
    size_t reach = (size_t)int_max(LEAST_REACH, 3 * list->height);
    HistoryPage newer = {0};
    feed_free(feed);
    if (feed->fault)
        return error_set(error, "%s", feed->fault);
    QueuePart part = position == FEED_OLDEST ? QUEUE_UNFINISHED : QUEUE_JUDGEMENT;
    bool is_row = position != FEED_NEWEST && position != FEED_OLDEST;
    bool read = !feed->filter.queue || !is_row || waiting_part_of(db, position, &part, error);
    HistoryFilter up = feed->filter;
    up.part = feed->filter.queue ? part : QUEUE_WHOLE;
    HistoryFilter down = up;
    up.oldest_first = true;
    up.after = position;
    down.before = position == FEED_NEWEST   ? down.before
                  : position == FEED_OLDEST ? 1
                                            : position + 1;
    read = read && (position == FEED_NEWEST || list_on(db, up, reach, &feed->arena, &newer, error));
    for (size_t at = newer.len; at > 0; at--)
        VEC_PUSH(&feed->arena, &feed->rows, newer.items[at - 1]);
    if (!read || !list_on(db, down, reach, &feed->arena, &feed->rows, error)) {
        feed_free(feed);
        return false;
    }
    VEC_EACH (each, &feed->rows)
        if (feed->filter.standing)
            approved_file_review(db, each, &feed->arena);
        else
            history_review_row(db, each);
    feed->more_above = newer.len == reach;
    feed->more_below = feed->rows.len - newer.len == reach;
    list->count = (int)feed->rows.len;
    list->selected = int_clamp((int)newer.len, 0, list->count - 1);
    list->top = at_top ? 0 : int_max(0, list->selected - row);
    return true;
}

bool feed_move(Feed *feed, Db *db, Act act, Error *error)
{
    ListView *list = &feed->list;
    if ((act == ACT_TOP || act == ACT_HOME) && feed->more_above)
        return feed_load(feed, db, FEED_NEWEST, error);
    if ((act == ACT_BOTTOM || act == ACT_END) && feed->more_below)
        return feed_load(feed, db, FEED_OLDEST, error);
    list_move(list, act);
    bool near_edge = (feed->more_above && list->selected <= list->height) ||
                     (feed->more_below && list->count - list->selected <= list->height + 1);
    return !near_edge || feed_load(feed, db, feed_selected(feed)->position, error);
}

const HistoryRow *feed_selected(const Feed *feed)
{
    return feed->rows.len ? &feed->rows.items[feed->list.selected] : NULL;
}
