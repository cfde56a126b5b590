/* One change in the form that a person can judge. Its words are raw: they may hold any bytes, and
 * are not masked. Its hunks are. */
#pragma once

#include "engine/change/changes.h"

/* What a change does above all, the gravest first. */
typedef enum {
    VERB_LOST,
    VERB_REMOVED,
    VERB_CHANGED,
    VERB_MODE,
    VERB_ADDED,
    VERB_RENAMED,
    VERB_MOVED, /* under the same last name */
    VERB_TOUCHED,
    VERB_COUNT
} ChangeVerb;

/* These two read no file. Whether it is lost is for its impact to say. */
ChangeVerb shown_verb(const Change *change);
bool shown_has_new_bytes(const Change *change);

const char *shown_verb_name(ChangeVerb verb);

/* The side that there will be, or else the one that there was. */
const Content *shown_content(const Change *change);

/* Set `change`, and leave the rest zero. One with no change is passed over. */
typedef struct {
    const Change *change;
    bool is_text;     /* then `hunks` make its new bytes of the old; a link's text is text */
    Bytes hunks;      /* of a unified diff. None if the bytes stay */
    bool is_masked;   /* a mask stands in them */
    bool is_stale;    /* a side is no longer what it was, and was not read */
    bool is_picture;  /* in its new bytes, or in the old if it has none */
    const char *size; /* what the hunks come to, such as "+3 -1"; or NULL */
    Strings facts;    /* what hunks cannot say: sizes, modes, times */
    Strings details;  /* more of that, a line each: digests, where a picture lies */
} ShownChange;

/* Reads no more than `limit` bytes of a file, and none of a secret. `git` is their set's. */
void shown_read(Arena *arena, const GitCall *git, ShownChange *list, size_t count, size_t limit);

/* `path` is the change's own, or its former one. From `base`, if it lies there, and with a last
 * slash for a folder. */
const char *shown_path(Arena *arena, const char *base, const Change *change, const char *path);

/* Its path, and the one that it had: "a.txt -> docs/a.txt". */
const char *shown_name(Arena *arena, const char *base, const Change *change);

/* The deepest folder that holds all of these. */
const char *shown_base(Arena *arena, const Strings *folders);
