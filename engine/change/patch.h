/* The one reader of diffs: git's, with or without its mail; `diff -u`; and Codex's, from
 * `*** Begin Patch` on. It takes them as models write them too, with prose and fences around them,
 * wrong or no numbers, and context that has lost its space. It touches no file. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <sys/types.h>

enum { PATCH_MOST_LINES = 500 * 1000 };

typedef struct {
    char sign;          /* a space, + or - */
    Bytes text;         /* without its sign and its ending */
    const char *ending; /* "" where the file is to have none */
    size_t number;      /* in the diff, from 1 */
} HunkLine;

typedef struct {
    VEC(HunkLine) lines;
    size_t number;       /* of its first line in the diff */
    Bytes header;        /* all that follows @@ */
    Bytes heading;       /* that, trimmed and without its numbers */
    bool is_counted;     /* it has numbers, and its counts are right */
    long start, becomes; /* how many lines they say come before it, in the old and the new file */
    size_t blanks;       /* its last so many lines are bare, and may only part it from the next */
    bool at_end;
} Hunk;

typedef enum { PATCH_EDIT, PATCH_ADD, PATCH_DELETE, PATCH_RENAME, PATCH_COPY } PatchKind;
typedef enum { PATCH_UNIFIED, PATCH_GIT, PATCH_CODEX } PatchForm;

typedef struct {
    PatchForm form;
    PatchKind kind;
    const char *old, *new;     /* without a/ and b/. For /dev/null, the other side's name */
    mode_t old_mode, new_mode; /* or 0 where it says none */
    bool begins_commit;
    VEC(Hunk) hunks;
} FilePatch;

typedef struct {
    VEC(FilePatch) files;
    Strings steps; /* what was left out, as sentences */
    long work;     /* done so far by patch_fit */
} Patch;

/* Whether these bytes are a diff or an answer that holds one, and not a program that does. */
bool patch_is_likely(Bytes text);

/* Points into the text, which a NUL follows. It fails if any part cannot be read or is no change to
 * text, and then still gives all the files that it could make out. */
bool patch_read(Arena *arena, Bytes text, Patch *patch, Error *error);

/* Without Unicode's white space: at its end, or on both sides. */
Bytes patch_right_trimmed(Bytes line);
Bytes patch_trimmed(Bytes line);
