#include "engine/change/loss/table.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    LONGEST_NAME = 200,
    LONGEST_SAMPLE = 400,
    MOST_MATCHED_CELLS = 8 << 20,
    /* So many values of each of the first columns are counted exactly, and of each of the rest. */
    FIRST_COLUMNS = 32,
    EXACT_VALUES = 32768,
    FEW_VALUES = 512,
};

/* The rows of the new version are counted in, and those of the old one are then looked for. If
 * some only changed, the new one is read again for what the first of them became. */
typedef struct TableMatching {
    TableImpact *impact;
    const DataTable *old, *quoted;
    size_t key_pair;
    Tally rows, keys;
    uint64_t row, key, same;
    Buf text;
    Strings changed;
    uint64_t changed_keys[IMPACT_SAMPLES];
} TableMatching;

void table_name_column(DataTable *table, size_t column, Bytes name)
{
    if (column != table->columns.len || column == TABLE_MOST_COLUMNS)
        return;
    const char *text =
        name.size ? text_valid(table->arena, (Bytes){name.data, MIN(name.size, LONGEST_NAME)})
                  : arena_printf(table->arena, "#%zu", column + 1);
    VEC_PUSH(table->arena, &table->columns,
             (TableColumn){text,
                           {column < FIRST_COLUMNS ? EXACT_VALUES : FEW_VALUES},
                           secrets_is_name(text)});
}

size_t table_column(DataTable *table, Bytes name)
{
    size_t *known = map_get(&table->numbers, name), column = table->columns.len;
    if (known || column == TABLE_MOST_COLUMNS)
        return known ? *known : column;
    *(known = ARENA_NEW(table->arena, size_t)) = column;
    *map_put(table->arena, &table->numbers, arena_bytes(table->arena, name)) = known;
    table_name_column(table, column, name);
    return column;
}

void table_cell(DataTable *table, size_t column, Bytes value)
{
    TableMatching *matching = table->matching;
    table_name_column(table, column, (Bytes){0});
    if (column >= table->columns.len)
        return;
    /* A value that does not fit is left out whole, so that a secret can still be told. */
    if (matching && table == matching->quoted && matching->text.size < LONGEST_SAMPLE) {
        Bytes shown = value.size > LONGEST_SAMPLE ? bytes_of("…") : value;
        if (value.size && table->columns.items[column].is_secret)
            shown = bytes_of("MASKED_SECRET");
        buf_add_text(&matching->text, matching->text.size ? ", " : "");
        buf_add(&matching->text, shown.data, shown.size);
    }
    if (!value.size)
        return;
    uint64_t hash = tally_hash(value);
    size_t pair = table->columns.items[column].pair;
    if (!matching) {
        tally_note(&table->columns.items[column].values, hash);
        table->digest += tally_mix(hash, table->rows * TABLE_MOST_COLUMNS + column);
    } else if (pair) {
        matching->row += tally_mix(hash, pair);
        matching->key = pair == matching->key_pair ? hash : matching->key;
    }
}

static void look_for_row(Arena *arena, TableMatching *matching, uint64_t row)
{
    TableImpact *impact = matching->impact;
    bool has_key = matching->key && tally_take(&matching->keys, matching->key, 1);
    if (tally_take(&matching->rows, row, 1)) {
        matching->same++;
        return;
    }
    Strings *sample = has_key ? &matching->changed : &impact->sample;
    ++*(has_key ? &impact->changed : &impact->lost);
    if (has_key && sample->len < IMPACT_SAMPLES)
        matching->changed_keys[sample->len] = matching->key;
    if (sample->len < IMPACT_SAMPLES)
        VEC_PUSH(arena, sample, text_valid(arena, buf_bytes(&matching->text)));
}

static void quote_new_row(Arena *arena, TableMatching *matching)
{
    for (size_t at = 0; matching->key && at < matching->changed.len; at++)
        if (matching->changed_keys[at] == matching->key) {
            matching->changed_keys[at] = 0;
            matching->changed.items[at] =
                arena_printf(arena, "%s; now: %s", matching->changed.items[at],
                             text_valid(arena, buf_bytes(&matching->text)));
        }
}

void table_end_row(DataTable *table)
{
    TableMatching *matching = table->matching;
    if (!matching) {
        table->rows++;
        return;
    }
    if (table == matching->old) {
        look_for_row(table->arena, matching, tally_mix(matching->row, 0));
    } else if (table == matching->quoted) {
        quote_new_row(matching->old->arena, matching);
    } else {
        tally_add(&matching->rows, tally_mix(matching->row, 0), 1);
        tally_add(&matching->keys, matching->key | 1, 1);
    }
    matching->row = matching->key = 0;
    buf_resize(&matching->text, 0);
}

bool table_survey(DataTable *table)
{
    bool whole = table->read(table);
    VEC_EACH (column, &table->columns) {
        column->distinct = MIN(tally_distinct(&column->values), table->rows);
        tally_free(&column->values);
    }
    return whole;
}

static TableColumn *richest_unpaired(const DataTable *table)
{
    TableColumn *richest = NULL;
    VEC_EACH (column, &table->columns)
        if (!column->pair && (!richest || column->distinct > richest->distinct))
            richest = column;
    return richest;
}

/* By name; and those that are left, which may have been renamed, by how much they hold. Gives the
 * match of each old column, or NULL. */
static TableColumn **pair_columns(DataTable *before, DataTable *after)
{
    TableColumn **matches = arena_alloc(before->arena, before->columns.len * sizeof(void *));
    VEC_EACH (old, &before->columns)
        VEC_EACH (new, &after->columns)
            if (!old->pair && !new->pair && !strcasecmp(old->name, new->name)) {
                old->pair = new->pair = (size_t)(old - before->columns.items) + 1;
                matches[old->pair - 1] = new;
            }
    for (TableColumn *old, *new;
         (old = richest_unpaired(before)) && (new = richest_unpaired(after));) {
        old->pair = new->pair = (size_t)(old - before->columns.items) + 1;
        matches[old->pair - 1] = new;
    }
    return matches;
}

static bool tells_apart(const TableColumn *column, const DataTable *table)
{
    return column->distinct * 50 >= table->rows * 49;
}

static void match_rows(DataTable *before, DataTable *after, TableColumn **matches,
                       TableImpact *impact)
{
    impact->lost = before->rows - MIN(before->rows, after->rows);
    impact->added = after->rows - MIN(before->rows, after->rows);
    if (!before->rows || (before->rows + after->rows) * before->columns.len > MOST_MATCHED_CELLS)
        return;
    TableMatching matching = {impact, before, before, .rows = {SIZE_MAX}, .keys = {SIZE_MAX}};
    VEC_EACH (old, &before->columns)
        if (!matching.key_pair && old->pair && tells_apart(old, before) &&
            tells_apart(matches[old->pair - 1], after))
            matching.key_pair = old->pair;
    before->matching = after->matching = &matching;
    impact->lost = 0;
    if (!after->read || after->read(after))
        (void)before->read(before);
    matching.quoted = after;
    VEC_EACH (old, &before->columns)
        if (old->pair)
            matches[old->pair - 1]->is_secret |= old->is_secret;
    if (!impact->lost && matching.changed.len && after->read)
        (void)after->read(after);
    impact->added = after->rows - MIN(after->rows, matching.same + impact->changed);
    impact->sample = impact->lost ? impact->sample : matching.changed;
    before->matching = after->matching = NULL;
    tally_free(&matching.rows);
    tally_free(&matching.keys);
    buf_free(&matching.text);
}

static Strings names_of(const DataTable *table)
{
    Strings names = {0};
    VEC_EACH (column, &table->columns)
        VEC_PUSH(table->arena, &names, column->name);
    return names;
}

static uint64_t judge_columns(const DataTable *before, TableColumn **matches, const char *place,
                              Strings *loss)
{
    Arena *arena = before->arena;
    uint64_t lost = 0;
    VEC_EACH (old, &before->columns) {
        uint64_t left = old->pair ? matches[old->pair - 1]->distinct : 0;
        if (old->pair && 2 * left >= old->distinct)
            continue;
        lost += MAX(old->distinct - left, 1);
        const char *values =
            arena_printf(arena, "%s%s", old->distinct > old->values.room ? "about " : "",
                         text_counted(arena, old->distinct, "distinct value", "distinct values"));
        VEC_PUSH(arena, loss,
                 old->pair ? arena_printf(arena, "keeps %" PRIu64 " of %s in the column %s%s", left,
                                          values, old->name, place)
                           : arena_printf(arena, "loses the column %s%s, with %s", old->name, place,
                                          values));
    }
    return lost;
}

/* Where no name stays, the first row may be one of data, as after a sort. */
static void mask_names(const Strings *old, const DataTable *before, Strings *new)
{
    VEC_EACH (name, new)
        if (strings_contain(old, *name))
            return;
    for (size_t at = 0; at < MIN(old->len, new->len); at++)
        if (before->columns.items[at].is_secret)
            new->items[at] = "MASKED_SECRET";
}

uint64_t table_compare(DataTable *before, DataTable *after, TableImpact *impact, Strings *loss)
{
    Arena *arena = before->arena;
    impact->columns_before = names_of(before);
    impact->columns_after = names_of(after);
    mask_names(&impact->columns_before, before, &impact->columns_after);
    impact->rows_before = before->rows;
    impact->rows_after = after->rows;
    TableColumn **matches = pair_columns(before, after);
    if (before->digest != after->digest || before->rows != after->rows)
        match_rows(before, after, matches, impact);
    const char *place = impact->old_name ? arena_printf(arena, " of %s", impact->old_name) : "";
    const char *rows = text_counted(arena, before->rows, "row", "rows");
    if (before->read && !after->read) {
        strings_printf(arena, loss, "loses %s%s, with %s", *place ? "the table " : "its table",
                       text_or_empty(impact->old_name), rows);
        return MAX(before->rows, 1);
    }
    if (after->rows >= before->rows)
        return judge_columns(before, matches, place, loss);
    /* That the lost rows take their values along goes without saying. */
    strings_printf(arena, loss, "loses %" PRIu64 " of %s%s", before->rows - after->rows, rows,
                   place);
    VEC_EACH (old, &before->columns)
        if (old->pair && after->rows * 2 < before->rows)
            matches[old->pair - 1]->distinct = old->distinct;
    return before->rows - after->rows + judge_columns(before, matches, place, loss);
}
