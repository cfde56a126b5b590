/* Finding and erasing what `forget` takes out. Outside a transaction, a search holds nobody up. */
#pragma once

#include "db/record.h"

/* A decision's note, or the paths that an apply was limited to. */
typedef struct {
    int64_t position, subject;
    const char *sha256, *text;
} StoredNote;

typedef VEC(StoredNote) StoredNotes;

/* Each appends receipts that still have their text: those of these bytes; others that had this
 * input; and others after a position that name the hash, or have the word in an argument or in
 * their output. `word` may be NULL. */
bool erase_list_checks(Db *db, const char *sha256, Arena *arena, Positions *checks, Error *error);
bool erase_list_users(Db *db, const char *sha256, const char *input, Arena *arena,
                      Positions *checks, Error *error);
bool erase_list_mentions(Db *db, const char *sha256, const char *word, int64_t after, Arena *arena,
                         Positions *checks, Error *error);

/* Appends the id of every rehearsal of these bytes, erased or not. */
bool erase_list_rehearsals(Db *db, const char *sha256, Arena *arena, Strings *ids, Error *error);

bool erase_list_notes(Db *db, Arena *arena, StoredNotes *notes, Error *error);

/* Moves `*sha256` on, from "", to the next input that a check after this position had; NULL at the
 * end. The hash is in `arena` and the content in `scratch`. */
bool erase_next_input(Db *db, int64_t after, Arena *arena, const char **sha256, Arena *scratch,
                      Bytes *content, Error *error);

/* These record the erasure too, so call them inside a writing transaction. */
bool erase_text(Db *db, int64_t position, Error *error);
bool erase_note(Db *db, const StoredNote *note, Error *error);

/* Drops these inputs and those that nobody has any more, and rebuilds the search index. */
bool erase_finish(Db *db, const Strings *inputs, Error *error);

/* Whether an erasure is on record that covers the note at this position. */
bool erase_covers_note(Db *db, const char *sha256, int64_t position, bool *covers, Error *error);

/* Rewrites the file, so that no stale page keeps a copy. Call it outside a transaction. */
bool erase_scrub(Db *db, Error *error);
