#include "db/selection.h"

#include "db/facts.h"
#include "db/search.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/receipt/targets.h"

#include <inttypes.h>
#include <sys/param.h>

enum { INDEX_SEEK = 16, SEARCH_SEEK = 256, NO_SEEK = INT_MAX, SHORT_SPAN = 100000 };

/* The rows of any of the values. SQLite merges the parts of a union as it goes. */
static void require(Selection *selection, const char *select, const char *position, Strings values,
                    int steps_per_seek)
{
    Arena *arena = &selection->arena;
    bool rising = selection->rising;
    Strings parts = {0};
    VEC(SqlValue) bound = {0};
    VEC_PUSH(arena, &bound, sql_int(rising ? selection->first : selection->last));
    VEC_EACH (value, &values) {
        VEC_PUSH(arena, &bound, sql_text(*value));
        const char *own = arena_printf(arena, "?%zu", bound.len);
        strings_printf(arena, &parts, "%s AND %s %s ?1",
                       text_replace(arena, bytes_of(select), bytes_of("?2"), own).data, position,
                       rising ? ">=" : "<=");
    }
    VEC_PUSH(arena, &bound, (SqlValue){0});
    const char *sql = arena_printf(arena, "%s ORDER BY 1 %s",
                                   text_join_all(arena, &parts, " UNION "), rising ? "" : "DESC");
    VEC_PUSH(
        arena, &selection->cursors,
        (Cursor){sql_query(selection->db, sql, bound.items), .steps_per_seek = steps_per_seek});
}

#define ONLY(value) ((Strings){(const char *[]){value}, 1})

void selection_require_any(Selection *selection, bool with_files)
{
    require(selection, "SELECT position FROM chain WHERE NOT instr(?2, kind)", "position",
            ONLY(with_files ? "replay" : "replay file agent"), INDEX_SEEK);
}

static void require_any_tag(Selection *selection, const char *prefix, Strings values)
{
    VEC_EACH (value, &values)
        *value = arena_printf(&selection->arena, "%s%s", prefix, *value);
    require(selection, "SELECT position FROM tags WHERE tag = ?2", "position", values, INDEX_SEEK);
}

static void require_tag(Selection *selection, const char *prefix, const char *value)
{
    if (value)
        require_any_tag(selection, prefix, ONLY(value));
}

static bool require_filter(Selection *selection, const HistoryFilter *filter, Error *error)
{
    Arena *arena = &selection->arena;
    Search search = {0};
    if (filter->search && !search_prepare(selection->db, filter->search, arena, &search, error))
        return false;
    if (filter->queue)
        require(selection,
                arena_printf(arena, "SELECT position FROM %s AND ?2 <> ''",
                             tags_of_queue(filter->part)),
                "position", ONLY(TAG_QUEUE), INDEX_SEEK);
    require_tag(selection, "", filter->standing ? TAG_STANDING : NULL);
    require_tag(selection, "", filter->approved_holds ? TAG_APPROVED_HOLD : NULL);
    require_tag(selection, "verdict:", filter->verdict);
    require_tag(selection, "decision:", filter->decision);
    require_tag(selection, "rule:", filter->rule);
    require_tag(selection, "origin:", filter->origin);
    require_tag(selection, "branch:", filter->branch);
    require_tag(selection, "name:", filter->name);
    require_tag(selection, TAG_AGENT, facts_agent(arena, filter->agent));
    require_tag(selection, TAG_REPOSITORY, targets_spell(arena, filter->repository));
    require_tag(selection, TAG_STOPPED, filter->stopped);
    if (filter->target)
        require_any_tag(selection, TAG_TARGET, targets_meant(arena, filter->target));
    if (search.match)
        require(selection, "SELECT rowid FROM search WHERE search MATCH ?2", "rowid",
                ONLY(search.match), search.has_prefix ? NO_SEEK : SEARCH_SEEK);
    if (filter->sha256)
        require(selection,
                "SELECT position FROM chain INDEXED BY chain_by_bytes WHERE " CHAIN_IS_OF("?2"),
                "position", ONLY(filter->sha256), NO_SEEK);
    return true;
}

/* The distinct tags from ?1 to ?2, at one seek each. */
#define WITH_TAGS                                                                                  \
    "WITH RECURSIVE walk (tag) AS (SELECT min(tag) FROM tags WHERE tag >= ?1 UNION ALL"            \
    " SELECT (SELECT min(tag) FROM tags WHERE tag > walk.tag) FROM walk WHERE tag <= ?2) "

/* Clocks get set back, so days only narrow the positions, and each row is still looked at. */
static bool find_span(Selection *selection, const HistoryFilter *filter, Error *error)
{
    Arena *arena = &selection->arena;
    selection->since = text_or_empty(filter->since);
    /* "~" sorts after whatever can follow the start of a time. */
    selection->until = arena_printf(arena, "%s~", text_or_empty(filter->until));
    selection->first = filter->after + 1;
    selection->last = filter->before ? filter->before - 1 : INT64_MAX;
    selection->dated_by = filter->standing ? decision_state_name(DECISION_APPROVED) : NULL;
    if (!filter->since && !filter->until)
        return true;
    DecisionState state;
    if (filter->decision && decision_state_find(filter->decision, &state) && state != DECISION_NONE)
        selection->dated_by = filter->decision;
    Query query =
        sql_query(selection->db,
                  WITH_TAGS "SELECT min((SELECT min(position) FROM tags WHERE tag = walk.tag)),"
                            " max((SELECT max(position) FROM tags WHERE tag = walk.tag))"
                            " FROM walk WHERE tag <= ?2",
                  SQL_VALUES(sql_text(arena_printf(arena, TAG_DAY "%.10s", selection->since)),
                             sql_text(arena_printf(arena, TAG_DAY "%s", selection->until))));
    int64_t first = sql_next(&query) ? sql_column_int(&query, 0) : 0;
    int64_t last = sql_failed(&query) ? 0 : sql_column_int(&query, 1);
    selection->last = MIN(selection->last, last);
    /* A check comes before its decision, by any length of time. Where few links lie in the period,
     * its decisions lead to their checks. */
    if (!selection->dated_by)
        selection->first = MAX(selection->first, first);
    else if (last - first < SHORT_SPAN)
        require(selection,
                arena_printf(arena,
                             "SELECT position FROM chain INDEXED BY chain_by_bytes WHERE sha256 IN "
                             "(SELECT sha256 FROM chain WHERE state = ?2"
                             " AND position BETWEEN %" PRId64 " AND %" PRId64 ")",
                             first, last),
                "position", ONLY(selection->dated_by), NO_SEEK);
    return sql_finish(&query, error);
}

bool selection_open(Selection *selection, Db *db, const HistoryFilter *filter, Error *error)
{
    *selection = (Selection){db, .rising = filter->oldest_first};
    return find_span(selection, filter, error) && require_filter(selection, filter, error);
}

bool selection_close(Selection *selection, Error *error)
{
    bool ok = true;
    VEC_EACH (cursor, &selection->cursors)
        ok &= sql_finish(&cursor->query, error);
    arena_free(&selection->arena);
    return ok;
}

/* Moves to `target`, or to the first position past it. False at the end of the list. */
static bool advance(const Selection *selection, Cursor *cursor, int64_t target)
{
    for (int64_t steps = 0;
         !cursor->at || (selection->rising ? target > cursor->at : target < cursor->at); steps++) {
        if (steps == cursor->steps_per_seek)
            sql_again(&cursor->query, target);
        if (!sql_next(&cursor->query))
            return false;
        cursor->at = sql_column_int(&cursor->query, 0);
    }
    return true;
}

bool selection_next(Selection *selection, int64_t *position)
{
    int64_t target = *position           ? *position + (selection->rising ? 1 : -1)
                     : selection->rising ? selection->first
                                         : selection->last;
    for (size_t agreed = 0, turn = 0; agreed < selection->cursors.len; turn++) {
        turn = turn < selection->cursors.len ? turn : 0;
        Cursor *cursor = &selection->cursors.items[turn];
        if (!advance(selection, cursor, target) || cursor->at < selection->first ||
            cursor->at > selection->last)
            return false;
        agreed = cursor->at == target ? agreed + 1 : 1;
        target = cursor->at;
    }
    *position = target;
    return true;
}
