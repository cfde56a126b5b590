#include "engine/change/details.h"

#include "engine/base/text.h"
#include "engine/git/diff.h"
#include "engine/policy/secrets/secrets.h"

#include <inttypes.h>

enum { LONGEST_LINE = 200, MOST_COLUMNS = 8 };

const char *details_clipped(Arena *arena, Bytes line)
{
    size_t kept = 0;
    for (int32_t codepoint; kept < line.size && kept < LONGEST_LINE;)
        kept += text_next((Bytes){line.data + kept, line.size - kept}, &codepoint);
    return kept == line.size ? arena_text(arena, line)
                             : arena_printf(arena, "%.*s... (%zu more bytes)", (int)kept, line.data,
                                            line.size - kept);
}

/* Half a credential is not recognised, so the mask comes before the cut. */
PRINTF_LIKE(3) static void say(Arena *arena, Strings *lines, const char *format, ...)
{
    AUTO_ARENA Arena scratch = {0};
    va_list args;
    va_start(args, format);
    Bytes line = secrets_mask(&scratch, bytes_of(arena_vprintf(&scratch, format, args)));
    va_end(args);
    VEC_PUSH(arena, lines, details_clipped(arena, line));
}

static const char *counted(Arena *arena, const TableImpact *table, uint64_t before, uint64_t after,
                           const char *one, const char *many)
{
    const char *now = text_counted(arena, table->columns_after.len ? after : before, one, many);
    bool differs = table->columns_before.len && table->columns_after.len && before != after;
    return differs ? arena_printf(arena, "%" PRIu64 " -> %s", before, now) : now;
}

static void add_columns(Arena *arena, Strings *lines, const char *label, const Strings *these,
                        const Strings *others)
{
    Strings only = strings_lacking(arena, *these, *others);
    if (only.len && others->len)
        say(arena, lines, "  %s: %s", label, text_some_of(arena, only, MOST_COLUMNS));
}

static void add_table(Arena *arena, Strings *lines, const TableImpact *table)
{
    const Strings *before = &table->columns_before, *after = &table->columns_after;
    AUTO_BUF Buf line = {0};
    if (table->old_name && !text_equal(table->old_name, table->name))
        buf_printf(&line, "%s -> ", table->old_name);
    if (table->name)
        buf_printf(&line, "%s%s: ", table->name,
                   !before->len  ? " (new)"
                   : !after->len ? " (dropped)"
                                 : "");
    buf_add_text(&line,
                 counted(arena, table, table->rows_before, table->rows_after, "row", "rows"));
    const uint64_t counts[] = {table->added, table->changed, table->lost};
    static const char *const words[] = {"added", "changed", "lost"};
    Strings rows = {0};
    for (size_t at = 0; before->len && after->len && at < ARRAY_LEN(counts); at++)
        if (counts[at])
            strings_printf(arena, &rows, "%" PRIu64 " %s", counts[at], words[at]);
    if (rows.len)
        buf_printf(&line, " (%s)", text_join_all(arena, &rows, ", "));
    say(arena, lines, "%s, %s", buf_text(&line),
        counted(arena, table, before->len, after->len, "column", "columns"));
    add_columns(arena, lines, "columns gone", before, after);
    add_columns(arena, lines, "new columns", after, before);
}

Strings details_of_tables(Arena *arena, const Impact *impact)
{
    AUTO_ARENA Arena scratch = {0};
    Strings lines = {0};
    VEC_EACH (table, &impact->tables)
        add_table(arena, &lines, table);
    Diff schema = diff_lines(&scratch, bytes_of(text_or_empty(impact->schemas[0])),
                             bytes_of(text_or_empty(impact->schemas[1])));
    VEC_EACH (line, &schema)
        if (line->kind != DIFF_SAME)
            say(arena, &lines, "%c %.*s", line->kind == DIFF_ADDED ? '+' : '-',
                (int)strcspn(line->text.data, "\n"), line->text.data);
    VEC_EACH (table, &impact->tables)
        VEC_EACH (row, &table->sample)
            say(arena, &lines, "%s%s%s: %s", table->lost ? "lost" : "was",
                table->name ? " in " : "", text_or_empty(table->name), *row);
    return lines;
}

static void add_commits(Arena *arena, Strings *lines, const char *label, const Commits *commits)
{
    VEC_EACH (commit, &commits->newest)
        say(arena, lines, "%s %s", label, *commit);
    if (commits->count > commits->newest.len)
        say(arena, lines, "%s %" PRIu64 " older", label, commits->count - commits->newest.len);
}

Strings details_of_repository(Arena *arena, const RepositoryImpact *repository)
{
    Strings lines = {0};
    add_commits(arena, &lines, "lost commit", &repository->lost);
    add_commits(arena, &lines, "new commit", &repository->added);
    VEC_EACH (ref, &repository->refs)
        say(arena, &lines, "%s: %s -> %s", ref->name, ref->before ? ref->before : "none",
            ref->after ? ref->after : "deleted");
    return lines;
}
