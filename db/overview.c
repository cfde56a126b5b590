#include "db/overview.h"

#include "db/facts.h"
#include "db/selection.h"
#include "db/transaction.h"
#include "engine/base/clock.h"
#include "engine/base/line.h"
#include "engine/receipt/targets.h"

#include <sys/param.h>

enum { FEWEST_SUMMED = 48, MOST_NAMES = 20000, LONGEST_VERDICT = 48 };
enum { VERDICTS = FACET_COUNT, COLUMNS };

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

/* As line_take_until, and takes the end off too. Sums are long, and this is several times as fast.
 */
static Bytes take_piece(Bytes *rest, char end)
{
    const char *stop = memchr(rest->data, end, rest->size);
    Bytes piece = {rest->data, stop ? (size_t)(stop - rest->data) : rest->size};
    size_t taken = piece.size + (stop != NULL);
    *rest = (Bytes){rest->data + taken, rest->size - taken};
    return piece;
}

/* The columns of `facts` and `sums` are the facets, and then the verdict. */
static Bytes take_name(Bytes *names, int column)
{
    return take_piece(names, column == FACET_RULE || column == VERDICTS ? ' ' : '\n');
}

static bool has_name(Bytes names, int column, const char *wanted)
{
    while (names.size)
        if (line_is(take_name(&names, column), wanted))
            return true;
    return false;
}

static void count_names(Overview *overview, int which, Bytes names, uint64_t count)
{
    FacetCounts *facet = &overview->facets[which];
    while (names.size) {
        Bytes name = take_name(&names, which);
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

/* The conditions on what is counted anyway are met from the sums, which is far quicker than a
 * cursor over most of the record. */
typedef struct {
    Overview *overview;
    Selection selection;         /* by all other conditions */
    const char *wanted[COLUMNS]; /* or NULL */
} Counting;

/* The places in a block of facts.h that are selected. */
typedef struct {
    int64_t start, count;
    bool has[FACTS_BLOCK];
} Block;

static bool count_rows(const Counting *counting, const Block *block, Error *error)
{
    const Selection *selection = &counting->selection;
    Query row = sql_query(
        selection->db,
        "SELECT rules, targets, agent, repository, verdict, iif(?2 IS NULL, at, (SELECT d.at"
        " FROM chain c, chain d WHERE c.position = ?1 AND d.sha256 = c.sha256 AND d.state = ?2"
        " ORDER BY d.position DESC LIMIT 1)) FROM facts WHERE position = ?1",
        SQL_VALUES(sql_int(0), sql_text(selection->dated_by)));
    for (int place = FACTS_BLOCK; place--;) {
        if (!block->has[place])
            continue;
        sql_again(&row, block->start + place);
        const char *at = sql_next(&row) ? sql_column_view(&row, COLUMNS).data : NULL;
        bool counts = at && strcmp(at, selection->since) >= 0 && strcmp(at, selection->until) <= 0;
        for (int column = 0; counts && column < COLUMNS; column++)
            counts = !counting->wanted[column] ||
                     has_name(sql_column_view(&row, column), column, counting->wanted[column]);
        if (!counts)
            continue;
        count_verdict(counting->overview, at, sql_column_view(&row, VERDICTS).data, 1);
        for (int facet = 0; facet < FACET_COUNT; facet++)
            count_names(counting->overview, facet, sql_column_view(&row, facet), 1);
    }
    return sql_finish(&row, error);
}

static size_t place_at(Bytes places, size_t at)
{
    return (size_t)(places.data[at] & 63) * 64 + (places.data[at + 1] & 63);
}

static Block narrowed(const Block *block, Bytes sums, int column, const char *wanted)
{
    Block kept = {block->start};
    while (sums.size) {
        Bytes value = take_piece(&sums, '\x1e'), places = take_piece(&value, ' ');
        size_t size = has_name(value, column, wanted) ? places.size : 0;
        for (size_t at = 0; at + 1 < size; at += 2)
            kept.count += kept.has[place_at(places, at)] = block->has[place_at(places, at)];
    }
    return kept;
}

static void count_column(Overview *overview, const Block *block, Bytes sums, int column)
{
    while (sums.size) {
        Bytes value = take_piece(&sums, '\x1e'), places = take_piece(&value, ' ');
        uint64_t count = block->count == FACTS_BLOCK ? places.size / 2 : 0;
        for (size_t at = 0; block->count < FACTS_BLOCK && at + 1 < places.size; at += 2)
            count += block->has[place_at(places, at)];
        if (count && column < VERDICTS) {
            count_names(overview, column, value, count);
        } else if (count) {
            char quarter[LONGEST_VERDICT] = {0},
                 *verdict = memcpy(quarter, value.data, MIN(value.size, sizeof quarter - 1));
            if (strsep(&verdict, " ") && verdict)
                count_verdict(overview, quarter, verdict, count);
        }
    }
}

/* False if it has no sums, or they reach beyond the period. */
static bool count_sums(const Counting *counting, Block block)
{
    const Selection *selection = &counting->selection;
    AUTO_ERROR Error counted_by_row = {0};
    Query sums = sql_query(
        selection->db,
        "SELECT rules, targets, agent, repository, verdicts FROM sums"
        " WHERE start = ? AND earliest >= ? AND latest <= ?",
        SQL_VALUES(sql_int(block.start), sql_text(selection->since), sql_text(selection->until)));
    bool found = sql_next(&sums);
    for (int column = 0; found && column < COLUMNS; column++)
        if (counting->wanted[column])
            block =
                narrowed(&block, sql_column_view(&sums, column), column, counting->wanted[column]);
    for (int column = 0; found && block.count && column < COLUMNS; column++)
        count_column(counting->overview, &block, sql_column_view(&sums, column), column);
    (void)sql_finish(&sums, &counted_by_row);
    return found;
}

static bool count_stretch(Counting *counting, int64_t deadline, Error *error)
{
    Selection *selection = &counting->selection;
    bool takes_all = !selection->cursors.len;
    if (takes_all)
        selection_require_any(selection, true);
    int64_t position = 0;
    bool has_more = selection_next(selection, &position);
    while (has_more) {
        Block block = {position - position % FACTS_BLOCK};
        for (; has_more && position >= block.start; block.count++) {
            block.has[position - block.start] = true;
            if (takes_all && position > MAX(block.start, selection->first))
                position--;
            else
                has_more = selection_next(selection, &position);
        }
        bool is_summed =
            block.count >= FEWEST_SUMMED && !selection->dated_by && count_sums(counting, block);
        if (!is_summed && !count_rows(counting, &block, error))
            return false;
        counting->overview->filter.before = block.start;
        if (clock_ms() >= deadline)
            break;
    }
    counting->overview->is_whole = !has_more;
    return true;
}

bool overview_count(Db *db, Overview *overview, int64_t ms, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    HistoryFilter rest = overview->filter;
    Counting counting = {overview,
                         .wanted = {rest.rule, rest.stopped, facts_agent(&arena, rest.agent),
                                    targets_spell(&arena, rest.repository), rest.verdict}};
    rest.rule = rest.stopped = rest.agent = rest.repository = rest.verdict = NULL;
    if (!transaction_begin(db, DB_READ, error))
        return false;
    bool ok = selection_open(&counting.selection, db, &rest, error) &&
              count_stretch(&counting, clock_ms() + ms, error);
    return transaction_end(db, selection_close(&counting.selection, error) && ok, error);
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
