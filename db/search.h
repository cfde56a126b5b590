/* Plain words as an FTS5 query, and its index, for the files of db/ alone. */
#pragma once

#include "db/chain.h"

typedef struct {
    const char *match; /* NULL if there are no words for the index */
    bool has_prefix;   /* with no index: FTS5 reads all its matches whenever the query starts */
} Search;

/* Call it inside a transaction. */
bool search_prepare(Db *db, const char *text, Arena *arena, Search *search, Error *error);

/* For a new row of `texts`. */
bool search_add(Db *db, int64_t position, const char *words, Bytes source, Error *error);

/* Lets a search find a receipt by the notes on it from this position on. */
bool search_add_notes(Db *db, int64_t receipt, int64_t from, Error *error);

bool search_rebuild(Db *db, Error *error);
