#include "db/search.h"

#include "db/sql.h"
#include "engine/base/buf.h"
#include "engine/base/text.h"

#include <ctype.h>
#include <string.h>

/* The schema has an index for prefixes of the first two lengths. */
enum { SHORTEST_PREFIX = 3, LONGEST_INDEXED = 4, MOST_ENDINGS = 64 };

/* The indexed terms that start with `stem`, up to one too many. Each takes one seek. */
static bool list_terms(Db *db, const char *stem, Arena *arena, Strings *terms, Error *error)
{
    for (const char *from = stem; from && terms->len <= MOST_ENDINGS;) {
        const char *term;
        if (!sql_word(db, "SELECT term FROM terms WHERE term >= ? LIMIT 1",
                      SQL_VALUES(sql_text(from)), arena, &term, error))
            return false;
        from = NULL;
        if (term && strncmp(term, stem, strlen(stem)) == 0) {
            VEC_PUSH(arena, terms, term);
            from = arena_printf(arena, "%s\x01", term);
        }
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

/* A whole term's matches are read only as far as the page needs, so a prefix with no index is
 * spelled out as the terms that it stands for, where those are few. */
static bool add_prefix(Db *db, char *word, Arena *arena, Buf *out, Search *search, Error *error)
{
    const char *stem = last_token(word);
    Strings terms = {0};
    bool indexed = stem && strlen(stem) >= SHORTEST_PREFIX && strlen(stem) <= LONGEST_INDEXED;
    if (stem && !indexed && !list_terms(db, stem, arena, &terms, error))
        return false;
    if (!stem || indexed || terms.len > MOST_ENDINGS) {
        buf_printf(out, "\"%s\"*", word);
        search->has_prefix |= !indexed;
        return true;
    }
    if (!terms.len)
        VEC_PUSH(arena, &terms, stem);
    VEC_EACH (term, &terms)
        buf_printf(out, "%s\"%.*s%s\"", term == terms.items ? "(" : " OR ", (int)(stem - word),
                   word, *term);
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

/* FTS5 parts words only at spaces and punctuation, which these scripts do not put between them. */
static bool is_unspaced(const char *word)
{
    static const int32_t ranges[][2] = {
        {0x0e00, 0x109f}, /* Thai, Lao, Tibetan, Myanmar */
        {0x1780, 0x17ff}, /* Khmer */
        {0x3040, 0x9fff}, /* kana and Han */
        {0xf900, 0xfaff}, {0xff66, 0xff9f}, {0x20000, 0x3ffff},
    };
    for (Bytes rest = bytes_of(word); rest.size;) {
        int32_t codepoint;
        size_t length = text_next(rest, &codepoint);
        for (size_t at = 0; at < ARRAY_LEN(ranges); at++)
            if (codepoint >= ranges[at][0] && codepoint <= ranges[at][1])
                return true;
        rest = (Bytes){rest.data + length, rest.size - length};
    }
    return false;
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
        if (is_unspaced(word)) {
            VEC_PUSH(arena, &search->unspaced, word);
            continue;
        }
        has_words = true;
        if (!has_token(word))
            continue;
        for (char *quote = word; (quote = strchr(quote, '"'));)
            *quote = ' ';
        buf_add_text(&out, out.size ? " AND " : "");
        if (strlen(word) < SHORTEST_PREFIX || ispunct((unsigned char)word[strlen(word) - 1]))
            buf_printf(&out, "\"%s\"", word);
        else if (!add_prefix(db, word, arena, &out, search, error))
            return false;
    }
    /* Punctuation is not indexed, so by itself it matches nothing. */
    if (out.size || (has_words && !search->unspaced.len))
        search->match = out.size ? arena_strdup(arena, out.data) : "\"\"";
    return true;
}

/* FTS5 takes a row out by being told all that it was given for it. */
bool search_add_notes(Db *db, int64_t receipt, int64_t from, Error *error)
{
    static const char take_out[] =
        "INSERT INTO search (search, rowid, words, source) SELECT 'delete', position,"
        " words || " SEARCH_NOTES("c.position < ?2") ", source FROM texts WHERE position = ?1";
    static const char put_in[] =
        "INSERT INTO search (rowid, words, source) SELECT position,"
        " words || " SEARCH_NOTES("1") ", source FROM texts WHERE position = ?";
    return sql_run(db, take_out, SQL_VALUES(sql_int(receipt), sql_int(from)), error) &&
           sql_run(db, put_in, SQL_VALUES(sql_int(receipt)), error);
}

bool search_add_all_notes(Db *db, Error *error)
{
    Query query = sql_query(db,
                            "SELECT DISTINCT subject FROM chain c WHERE kind = 'decision'"
                            " AND " NOTE_OF_C " IS NOT NULL ORDER BY 1",
                            NULL);
    bool ok = true;
    while (ok && sql_next(&query))
        ok = search_add_notes(db, sql_column_int(&query, 0), 0, error);
    return sql_finish(&query, error) && ok;
}
