#include "db/overview.h"

#include "db/facts.h"
#include "db/selection.h"
#include "db/transaction.h"
#include "engine/base/clock.h"
#include "engine/base/line.h"

#include <sys/param.h>

enum { FEWEST_SUMMED = 48, MOST_NAMES = 20000 };

const FacetTerms overview_facets[FACET_COUNT] = {
    [FACET_RULE] = {"rules", "Commonest rules", "rule"},
    [FACET_TARGET] = {"targets", "Commonest targets", "stopped"},
    [FACET_AGENT] = {"agents", "Agents", "agent"},
    [FACET_REPOSITORY] = {"repositories", "Repositories", "repo"}};

static void add_name(FacetCounts *facet, Bytes name, uint64_t count)
{
    NameCount *tally = ARENA_NEW(&facet->arena, NameCount);
    *tally = (NameCount){arena_bytes(&facet->arena, name).data, count};
    *map_put(&facet->arena, &facet->counts, (Bytes){tally->name, name.size}) = tally;
}

/* Drops the rarest names, until at least half of the room is free. */
static void make_room(FacetCounts *facet)
{
    for (uint64_t least = 1; facet->counts.len > MOST_NAMES / 2; least *= 2) {
        FacetCounts kept = {.slack = facet->slack + least - least / 2};
        for (size_t at = 0; at < facet->counts.capacity; at++) {
            const NameCount *tally = facet->counts.slots[at].value;
            if (tally && tally->count > least)
                add_name(&kept, bytes_of(tally->name), tally->count);
        }
        arena_free(&facet->arena);
        *facet = kept;
    }
}

static void count_names(Overview *overview, int which, Bytes names, uint64_t count)
{
    FacetCounts *facet = &overview->facets[which];
    const char *between = which == FACET_RULE ? " " : "\n";
    for (; names.size; line_take(&names, between)) {
        Bytes name = line_take_until(&names, between);
        NameCount *tally = map_get(&facet->counts, name);
        if (!tally && facet->counts.len == MOST_NAMES)
            make_room(facet);
        if (tally)
            tally->count += count;
        else
            add_name(facet, name, count);
    }
}

/* Rows come in the order of their times, unless a clock was set back. */
static DayCounts *day_with(Overview *overview, const char *at)
{
    size_t place = overview->days.len;
    while (place && strcmp(at, overview->days.items[place - 1].day.last) > 0)
        place--;
    if (place && strcmp(at, overview->days.items[place - 1].day.first) >= 0)
        return &overview->days.items[place - 1];
    int64_t seconds;
    if (!clock_read(at, &seconds))
        return NULL;
    VEC_PUSH(&overview->arena, &overview->days, (DayCounts){0});
    DayCounts *day = overview->days.items + place;
    memmove(day + 1, day, (overview->days.len - 1 - place) * sizeof *day);
    *day = (DayCounts){day_of(&overview->arena, seconds, overview->zone)};
    return day;
}

static void count_verdict(Overview *overview, const char *at, const char *name, uint64_t count)
{
    Verdict verdict;
    if (!verdict_find(name, &verdict))
        return;
    DayCounts *day = day_with(overview, at);
    overview->verdicts[verdict] += count;
    if (day)
        day->verdicts[verdict] += count;
}

/* The places in a block of facts.h that meet the filter. */
typedef struct {
    int64_t start, count;
    bool has[FACTS_BLOCK];
} Block;

static bool count_rows(Overview *overview, const Selection *selection, const Block *block,
                       Error *error)
{
    Query row = sql_query(
        selection->db,
        "SELECT iif(?2 IS NULL, at, (SELECT d.at FROM chain c, chain d WHERE c.position = ?1"
        " AND d.sha256 = c.sha256 AND d.state = ?2 ORDER BY d.position DESC LIMIT 1)),"
        " verdict, rules, targets, agent, repository FROM facts WHERE position = ?1",
        SQL_VALUES(sql_int(0), sql_text(selection->dated_by)));
    for (int place = FACTS_BLOCK; place--;) {
        if (!block->has[place])
            continue;
        sql_again(&row, block->start + place);
        const char *at = sql_next(&row) ? sql_column_view(&row, 0).data : NULL;
        if (!at || strcmp(at, selection->since) < 0 || strcmp(at, selection->until) > 0)
            continue;
        count_verdict(overview, at, sql_column_view(&row, 1).data, 1);
        for (int facet = 0; facet < FACET_COUNT; facet++)
            count_names(overview, facet, sql_column_view(&row, 2 + facet), 1);
    }
    return sql_finish(&row, error);
}

static uint64_t count_places(const Block *block, const char *places, size_t size)
{
    if (block->count == FACTS_BLOCK)
        return size / 2;
    uint64_t count = 0;
    for (size_t at = 0; at + 1 < size; at += 2)
        count += block->has[(places[at] & 63) * 64 + (places[at + 1] & 63)];
    return count;
}

/* False if it has no sums, or they reach beyond the period. */
static bool count_sums(Overview *overview, const Selection *selection, const Block *block)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error counted_by_row = {0};
    Query sums = sql_query(
        selection->db,
        "SELECT verdicts, rules, targets, agent, repository FROM sums"
        " WHERE start = ? AND earliest >= ? AND latest <= ?",
        SQL_VALUES(sql_int(block->start), sql_text(selection->since), sql_text(selection->until)));
    bool found = sql_next(&sums);
    for (int column = 0; found && column <= FACET_COUNT; column++)
        for (char *rest = (char *)sql_column_bytes(&sums, column, &arena).data; rest && *rest;) {
            char *value = strsep(&rest, "\x1e");
            const char *places = strsep(&value, " ");
            uint64_t count = count_places(block, places, strlen(places));
            const char *at = column ? NULL : strsep(&value, " ");
            if (count && value && column)
                count_names(overview, column - 1, bytes_of(value), count);
            else if (count && value)
                count_verdict(overview, at, value, count);
        }
    (void)sql_finish(&sums, &counted_by_row);
    return found;
}

static bool count_stretch(Overview *overview, Selection *selection, int64_t deadline, Error *error)
{
    bool is_unfiltered = !selection->cursors.len;
    if (is_unfiltered)
        selection_require_any(selection, true);
    int64_t position = 0;
    bool has_more = selection_next(selection, &position);
    while (has_more) {
        Block block = {position - position % FACTS_BLOCK};
        for (; has_more && position >= block.start; block.count++) {
            block.has[position - block.start] = true;
            if (is_unfiltered && position > MAX(block.start, selection->first))
                position--;
            else
                has_more = selection_next(selection, &position);
        }
        bool is_summed = block.count >= FEWEST_SUMMED && !selection->dated_by &&
                         count_sums(overview, selection, &block);
        if (!is_summed && !count_rows(overview, selection, &block, error))
            return false;
        overview->filter.before = block.start;
        if (clock_ms() >= deadline)
            break;
    }
    overview->is_whole = !has_more;
    return true;
}

bool overview_count(Db *db, Overview *overview, int64_t ms, Error *error)
{
    if (!transaction_begin(db, DB_READ, error))
        return false;
    Selection selection;
    bool ok = selection_open(&selection, db, &overview->filter, error) &&
              count_stretch(overview, &selection, clock_ms() + ms, error);
    return transaction_end(db, selection_close(&selection, error) && ok, error);
}

static int commoner_first(const void *one, const void *other)
{
    const NameCount *a = one, *b = other;
    return a->count == b->count ? strcmp(a->name, b->name) : a->count > b->count ? -1 : 1;
}

NameCounts overview_top(const Overview *overview, Facet facet, size_t most, Arena *arena)
{
    const Map *counts = &overview->facets[facet].counts;
    NameCounts top = {0};
    for (size_t at = 0; at < counts->capacity; at++) {
        const NameCount *tally = counts->slots[at].value;
        if (!tally ||
            (top.len == most && top.items && commoner_first(tally, &top.items[most - 1]) > 0))
            continue;
        top.len -= top.len == most;
        VEC_PUSH(arena, &top, *tally);
        VEC_SORT(&top, commoner_first);
    }
    VEC_EACH (tally, &top)
        tally->name = arena_strdup(arena, tally->name);
    return top;
}

void overview_free(Overview *overview)
{
    for (int facet = 0; facet < FACET_COUNT; facet++)
        arena_free(&overview->facets[facet].arena);
    arena_free(&overview->arena);
    *overview = (Overview){0};
}
