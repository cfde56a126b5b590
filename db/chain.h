/* The append-only hash chain. Every kind of record is one link. */
#pragma once

#include "db/handle.h"

/* What a kind has no use for is NULL or 0. Only the note of a decision or an apply can be erased,
 * so nothing else here may quote code. */
typedef struct {
    /* "receipt", "decision", "replay", "release", "apply", "erasure", "file", "agent" */
    const char *kind;
    const char *id, *at; /* made anew where NULL */
    const char *actor;   /* a receipt's origin; where NULL, the current user */
    int64_t subject;     /* the position of the receipt that this is about */
    const char *name;
    const char *sha256; /* as record_binding gives it */
    const char *state;  /* a verdict, a decision, or what was done */
    const char *rules;
    const char *review; /* a receipt's approve_held; the changes that an approval leaves out */
    const char *note;
    const char *content; /* chain_digest of the text that is stored beside it */
} Link;

/* SQL for the note of the link that a query calls c. */
#define NOTE_OF_C                                                                                  \
    "iif(c.content IS NULL, c.note, (SELECT note FROM notes WHERE position = c.position))"

/* SQL: whether a link is about the bytes with this hash, or about a rehearsal of them. */
#define CHAIN_IS_OF(hash) "(chain.sha256 BETWEEN " hash " AND " hash " || ';')"

#define TAG_DAY "day:" /* the one tag of tags.h that every link has */

/* Outside text as a link may hold it: masked, valid, and shortened. NULL gives NULL. */
const char *chain_storable(Arena *arena, const char *text);

/* The account that acts, as a link names it. */
const char *chain_current_user(Arena *arena);

/* Whether a link of this kind has its note beside it, where that can be erased. */
bool chain_sets_note_aside(const char *kind);

/* Call it inside a writing transaction. `position` may be NULL. */
bool chain_append(Db *db, Link link, int64_t *position, Error *error);

/* SHA-256 over each field as LENGTH:BYTES and a comma; a field without data is the comma alone. */
const char *chain_digest(Arena *arena, const Bytes *fields, size_t count);

/* The columns that a link's hash covers, in order. */
enum {
    LINK_POSITION,
    LINK_KIND,
    LINK_ID,
    LINK_AT,
    LINK_ACTOR,
    LINK_SUBJECT,
    LINK_NAME,
    LINK_SHA256,
    LINK_STATE,
    LINK_RULES,
    LINK_REVIEW,
    LINK_NOTE,
    LINK_CONTENT,
    LINK_FIELDS
};

/* A row as the file holds it, whatever was done to it. */
typedef struct {
    int64_t position;
    Bytes fields[LINK_FIELDS]; /* data is NULL for NULL */
    bool mistyped;             /* a blob hashes like the same text, and no query matches it */
    const char *hash;
    const char *previous;   /* the hash of the row before, or NULL */
    const char *subject_id; /* or NULL */
    Bytes note;             /* wherever it is stored; data is NULL for none, or an erased one */
    Bytes salt;             /* of a note that is stored beside the link */
} StoredLink;

/* The first link after this position, in the arena; NULL at the end. */
bool chain_read_next(Db *db, int64_t after, Arena *arena, const StoredLink **link, Error *error);

/* Whether its hash is that of its fields, were it at this position and after this hash. */
bool chain_follows(const StoredLink *link, int64_t position, Bytes previous);

/* The position at which this link's hash would be right, or 0. Its old predecessor stands where it
 * did, or has changed places with it or with its neighbour. */
bool chain_find_old_place(Db *db, const StoredLink *link, int64_t *place, Error *error);

/* The `content` of a link with this note. The salt goes with the note, or an erased one could be
 * guessed from its digest. */
const char *chain_note_digest(Arena *arena, Bytes salt, Bytes note);
