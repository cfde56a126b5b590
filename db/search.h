/* Plain words as an FTS5 query, and notes in its index, for the files of db/ alone. */
#pragma once

#include "db/chain.h"

/* SQL: the notes that meet this condition, of the decisions on a row of `texts`. The index has them
 * after its words. Verdicts are in upper case, so the checks of its bytes are passed over. */
#define SEARCH_NOTES(condition)                                                                    \
    "ifnull((SELECT group_concat(' ' || " NOTE_OF_C ", '') FROM chain c WHERE c.sha256 ="          \
    " (SELECT sha256 FROM chain WHERE position = texts.position) AND c.state > 'Z'"                \
    " AND c.kind = 'decision' AND c.subject = texts.position AND " condition "), '')"

typedef struct {
    const char *match; /* NULL if there are no words for the index */
    bool has_prefix;   /* with no index: FTS5 reads all its matches whenever the query starts */
    Strings unspaced;  /* words that the index cannot find, to be looked for in the text itself */
} Search;

/* Call it inside a transaction. */
bool search_prepare(Db *db, const char *text, Arena *arena, Search *search, Error *error);

/* Lets a search find a receipt by the notes on it from this position on, which were not in the
 * index before; and the same for all, after the index was made from `texts` alone. */
bool search_add_notes(Db *db, int64_t receipt, int64_t from, Error *error);
bool search_add_all_notes(Db *db, Error *error);
