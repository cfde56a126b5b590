/* Plain words as an FTS5 query, for the files of db/ alone. */
#pragma once

#include "db/handle.h"

typedef struct {
    const char *match; /* NULL if there are no words for the index */
    bool has_prefix;   /* with no index: FTS5 reads all its matches whenever the query starts */
    Strings unspaced;  /* words that the index cannot find, to be looked for in the text itself */
} Search;

/* Call it inside a transaction. */
bool search_prepare(Db *db, const char *text, Arena *arena, Search *search, Error *error);
