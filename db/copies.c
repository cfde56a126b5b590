#include "db/copies.h"

#include "db/sql.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

#include <ctype.h>
#include <string.h>

/* A shorter source turns up by chance in a longer text. */
enum { SHORTEST_PART = 24 };

/* The next line that is not blank, without the space around it. It is empty at the end. */
static Bytes take_line(Bytes *rest)
{
    const char *start = rest->data, *end = start + rest->size;
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (rest->size >= mark && memcmp(start, BYTE_ORDER_MARK, mark) == 0)
        start += mark;
    while (start < end && isspace((unsigned char)*start))
        start++;
    const char *stop = start;
    while (stop < end && *stop != '\n' && *stop != '\r')
        stop++;
    *rest = (Bytes){stop, (size_t)(end - stop)};
    while (stop > start && isspace((unsigned char)stop[-1]))
        stop--;
    return (Bytes){start, (size_t)(stop - start)};
}

static bool is_masked_by(Bytes line, size_t offset)
{
    static const char mask[] = "MASKED_";
    size_t size = offset + strlen(mask);
    return memmem(line.data, size < line.size ? size : line.size, mask, strlen(mask)) != NULL;
}

/* Each check masks what it knows to be secret, so two copies agree only up to a line's first mask.
 */
static bool is_same_line(Bytes a, Bytes b, size_t *agreed)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    bool same =
        (size == a.size && size == b.size) || is_masked_by(a, size) || is_masked_by(b, size);
    *agreed += same ? size : 0;
    return same;
}

/* Whether the text has every line of the source, in order. */
static bool holds(Bytes text, Bytes source)
{
    size_t agreed = 0;
    bool has_more = false;
    Bytes wanted = take_line(&source);
    for (Bytes line; (line = take_line(&text)).size;) {
        if (wanted.size && is_same_line(line, wanted, &agreed))
            wanted = take_line(&source);
        else
            has_more = true;
    }
    return !wanted.size && agreed >= (has_more ? SHORTEST_PART : 1);
}

/* Of a source that was erased before, only the hash is left. */
static bool is_copy(Arena *arena, Bytes text, const char *sha256, const Receipt *receipt)
{
    if (text_equal(sha256, receipt->sha256) || holds(text, receipt->source))
        return true;
    /* It may be the notebook or the answer that the source was taken from. */
    AUTO_ERROR Error no_code = {0};
    Source program;
    return intake_read(arena, NULL, text, &program, &no_code) &&
           !bytes_equal(program.bytes, text) &&
           (holds(program.bytes, receipt->source) ||
            text_equal(digest_sha256(arena, program.bytes), receipt->sha256));
}

bool copies_find(Db *db, const Record *record, int64_t after, Arena *arena, Strings *hashes,
                 Error *error)
{
    if (verdict_is_command(record->receipt.verdict))
        return true;
    for (const char *sha256 = "";;) {
        AUTO_ARENA Arena scratch = {0};
        Query query = sql_query(db,
                                "SELECT sha256, content FROM inputs i WHERE sha256 > ? AND EXISTS"
                                " (SELECT 1 FROM uses WHERE sha256 = i.sha256 AND position > ?)"
                                " ORDER BY sha256 LIMIT 1",
                                SQL_VALUES(sql_text(sha256), sql_int(after)));
        sha256 = sql_next(&query) ? sql_column_text(&query, 0, arena) : NULL;
        Bytes content = sha256 ? sql_column_bytes(&query, 1, &scratch) : (Bytes){0};
        if (!sql_finish(&query, error))
            return false;
        if (!sha256)
            return true;
        if (!strings_contain(hashes, sha256) &&
            is_copy(&scratch, content, sha256, &record->receipt))
            VEC_PUSH(arena, hashes, sha256);
    }
}

static void empty_input(Receipt *receipt, const char *name, Bytes *content, const Strings *hashes)
{
    Arena *arena = &receipt->arena;
    if (!content->data || !strings_contain(hashes, digest_sha256(arena, *content)))
        return;
    *content = bytes_of("");
    VEC_PUSH(arena, &receipt->intake,
             arena_printf(arena,
                          "Erased %s, which held code that was forgotten, with the output and the "
                          "findings' targets.",
                          name));
}

void copies_remove(Receipt *receipt, const Strings *hashes)
{
    VEC_EACH (file, &receipt->inputs.files)
        empty_input(receipt, file->name, &file->content, hashes);
    empty_input(receipt, "standard input", &receipt->inputs.standard_input, hashes);
    VEC_EACH (finding, &receipt->findings) {
        finding->target = finding->policy_line = NULL;
        finding->message = rule_get(finding->rule)->message;
    }
    if (receipt->run) {
        receipt->run->out = receipt->run->err = "";
        receipt->run->files.len = 0;
    }
}
