#include "db/search.h"

#include "db/sql.h"
#include "engine/base/buf.h"
#include "engine/base/line.h"
#include "engine/base/text.h"

#include <ctype.h>
#include <sys/param.h>

/* The schema has an index for the prefixes of each even length, from 4 up to the longest. */
enum { SHORTEST_PREFIX = 3, LONGEST_INDEXED = 12, MOST_ENDINGS = 64 };

/* The distinct starts, of `length` characters, of the terms that begin with `stem`, up to one too
 * many. Each takes one seek. */
static bool list_starts(Db *db, const char *stem, size_t length, Arena *arena, Strings *starts,
                        Error *error)
{
    for (const char *from = stem, *start; starts->len <= MOST_ENDINGS;) {
        if (!sql_word(db, "SELECT substr(term, 1, ?) FROM terms WHERE term >= ? LIMIT 1",
                      SQL_VALUES(sql_int((int64_t)length), sql_text(from)), arena, &start, error))
            return false;
        if (!start || !text_starts(start, stem))
            break;
        VEC_PUSH(arena, starts, start);
        from = arena_printf(arena, "%s%s", start, strlen(start) < length ? "\x01" : "\xff");
    }
    return true;
}

/* Lowers the word's last run of ASCII letters and digits, and returns it if FTS5 surely takes it
 * for one whole token. */
static const char *last_token(char *word)
{
    char *start = word + strlen(word);
    for (; start > word && isascii(start[-1]) && isalnum((unsigned char)start[-1]); start--)
        start[-1] = (char)(start[-1] | ' ');
    return *start && (start == word || isascii(start[-1])) ? start : NULL;
}

/* The matches of a whole term, or of a prefix with an index, are read only as far as the page
 * needs. So any other prefix is spelled out: as those that are one character longer, or past the
 * longest index as the terms that it stands for, where those are few. */
static bool add_prefix(Db *db, char *word, Arena *arena, Buf *out, Search *search, Error *error)
{
    const char *stem = last_token(word);
    size_t size = strlen(text_or_empty(stem));
    size_t length = size > LONGEST_INDEXED ? INT_MAX : MAX(size + size % 2, SHORTEST_PREFIX + 1);
    Strings starts = {0};
    if (stem && size < length && !list_starts(db, stem, length, arena, &starts, error))
        return false;
    if (!stem || size == length || starts.len > MOST_ENDINGS) {
        buf_printf(out, "\"%s\"*", word);
        search->has_prefix |= size != length;
        return true;
    }
    if (!starts.len)
        VEC_PUSH(arena, &starts, stem);
    VEC_EACH (start, &starts)
        buf_printf(out, "%s\"%.*s%s\"%s", start == starts.items ? "(" : " OR ", (int)(stem - word),
                   word, *start, strlen(*start) < length ? "" : "*");
    buf_add_char(out, ')');
    return true;
}

static bool has_token(const char *word)
{
    for (; *word; word++)
        if (!isascii(*word) || isalnum((unsigned char)*word))
            return true;
    return false;
}

/* FTS5 parts words only at spaces and punctuation, which these scripts do not put between them. So
 * each of their characters is made a word, and several are found as a phrase. */
static Bytes spaced(Arena *arena, Bytes text)
{
    static const int32_t ranges[][2] = {
        {0x0e00, 0x109f}, /* Thai, Lao, Tibetan, Myanmar */
        {0x1780, 0x17ff}, /* Khmer */
        {0x3040, 0x9fff}, /* kana and Han */
        {0xf900, 0xfaff}, {0xff66, 0xff9f}, {0x20000, 0x3ffff},
    };
    AUTO_BUF Buf out = {0};
    size_t done = 0;
    for (size_t at = 0; at < text.size; at++) {
        int32_t codepoint = 0;
        size_t length =
            (unsigned char)text.data[at] < 0xe0 ? 0 : text_next(line_skip(text, at), &codepoint);
        for (size_t range = 0; length && range < ARRAY_LEN(ranges); range++)
            if (codepoint >= ranges[range][0] && codepoint <= ranges[range][1]) {
                buf_add(&out, text.data + done, at - done);
                buf_printf(&out, " %.*s ", (int)length, text.data + at);
                done = at + length;
            }
    }
    if (!done)
        return text;
    buf_add(&out, text.data + done, text.size - done);
    return arena_bytes(arena, buf_bytes(&out));
}

/* Each word is quoted, so that none is an operator. */
bool search_prepare(Db *db, const char *text, Arena *arena, Search *search, Error *error)
{
    AUTO_BUF Buf out = {0};
    char *rest = NULL;
    bool has_words = false;
    *search = (Search){0};
    for (char *word = strtok_r(arena_strdup(arena, text), " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest)) {
        word = arena_strdup(arena, spaced(arena, bytes_of(word)).data);
        has_words = true;
        if (!has_token(word))
            continue;
        for (char *quote = word; (quote = strchr(quote, '"'));)
            *quote = ' ';
        buf_add_text(&out, out.size ? " AND " : "");
        if (strlen(word) < SHORTEST_PREFIX || ispunct((unsigned char)word[strlen(word) - 1]) ||
            text_ends(word, " "))
            buf_printf(&out, "\"%s\"", word);
        else if (!add_prefix(db, word, arena, &out, search, error))
            return false;
    }
    /* Punctuation is not indexed, so by itself it matches nothing. */
    if (has_words)
        search->match = out.size ? arena_strdup(arena, out.data) : "\"\"";
    return true;
}

/* FTS5 takes a row out by being told all that it was given for it. */
static bool tell_index(Db *db, const char *command, int64_t position, Bytes words, Bytes source,
                       Error *error)
{
    AUTO_ARENA Arena arena = {0};
    return sql_run(db, "INSERT INTO search (search, rowid, words, source) VALUES (?, ?, ?, ?)",
                   SQL_VALUES(sql_text(command), sql_int(position), sql_blob(spaced(&arena, words)),
                              sql_blob(spaced(&arena, source))),
                   error);
}

bool search_add(Db *db, int64_t position, const char *words, Bytes source, Error *error)
{
    return tell_index(db, NULL, position, bytes_of(words), source, error);
}

/* The notes of its decisions follow a row's words. Verdicts are in upper case, so the checks of its
 * bytes are passed over. */
static bool tell_rows(Db *db, const char *command, int64_t first, int64_t last,
                      int64_t notes_before, Error *error)
{
    Query rows = sql_query(
        db,
        "SELECT position, words || ifnull((SELECT group_concat(' ' || " NOTE_OF_C ", '')"
        " FROM chain c WHERE c.sha256 = (SELECT sha256 FROM chain WHERE position = texts.position)"
        " AND c.state > 'Z' AND c.kind = 'decision' AND c.subject = texts.position"
        " AND c.position < ?), ''), source FROM texts WHERE position BETWEEN ? AND ?",
        SQL_VALUES(sql_int(notes_before), sql_int(first), sql_int(last)));
    bool ok = true;
    while (ok && sql_next(&rows))
        ok = tell_index(db, command, sql_column_int(&rows, 0), sql_column_view(&rows, 1),
                        sql_column_view(&rows, 2), error);
    return sql_finish(&rows, error) && ok;
}

bool search_add_notes(Db *db, int64_t receipt, int64_t from, Error *error)
{
    return tell_rows(db, "delete", receipt, receipt, from, error) &&
           tell_rows(db, NULL, receipt, receipt, INT64_MAX, error);
}

bool search_rebuild(Db *db, Error *error)
{
    return sql_script(db, "INSERT INTO search (search) VALUES ('delete-all')", error) &&
           tell_rows(db, NULL, 0, INT64_MAX, INT64_MAX, error);
}
