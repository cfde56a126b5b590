/* The throwaway folders of one run, under $TMPDIR/cagecheck-UID. A run holds a lock on its folder,
 * and each start clears the folders whose lock is free, so a killed run leaves nothing for long. */
#pragma once

#include "engine/base/buf.h"
#include "engine/policy/inputs.h"

/* Paths have every link resolved. */
typedef struct {
    const char *base;   /* holds every run of this user */
    const char *root;   /* holds the next three */
    const char *work;   /* the snippet's working folder */
    const char *temp;   /* its TMPDIR and caches, under a name that `..` cannot guess */
    const char *decoy;  /* for the self-test */
    const char *script; /* in `work`; NULL until it is filled */
    int fd;             /* `root`, locked */
} Scratch;

/* `script` is the source's path from the working folder. */
bool scratch_make(Arena *arena, const char *script, Bytes source, const Inputs *inputs,
                  Scratch *scratch, Error *error);
/* Its two halves. Remove it even if they fail. */
bool scratch_make_empty(Arena *arena, Scratch *scratch, Error *error);
bool scratch_fill(Arena *arena, Scratch *scratch, const char *script, Bytes source,
                  const Inputs *inputs, Error *error);
/* Whether some tool makes a cache of this name in /tmp, and looks for it there again. */
bool scratch_is_cache(const char *name);
/* Only `temp`. Remove it even if this fails. */
bool scratch_make_temp(Arena *arena, Scratch *scratch, Error *error);
/* Only `root`, and in this folder for $TMPDIR. */
bool scratch_make_in(Arena *arena, const char *folder, Scratch *scratch, Error *error);
void scratch_remove(Scratch *scratch);

/* Fails if its disk is full: the code may have taken another way, or left files cut off. */
bool scratch_had_room(const Scratch *scratch, Error *error);

/* Makes the folder that holds the scratch of every run, and gives its real path or NULL. */
const char *scratch_base(Arena *arena, Error *error);

/* An O_PATH descriptor for a path under `root`, or -1 with errno set. The kernel keeps the lookup
 * inside and follows no link, however the snippet races it. */
int scratch_open(const Scratch *scratch, const char *path);

/* Reads the regular file at this path under `root`, if it has no more than `limit` bytes. */
bool scratch_read(const Scratch *scratch, const char *path, size_t limit, Buf *content);

/* Whether the file at this path under `root` holds exactly these bytes. */
bool scratch_holds(const Scratch *scratch, const char *path, Bytes bytes);

/* The text with this run's folders called /cage, so that receipts are alike from run to run. */
Bytes scratch_anonymous(Arena *arena, const Scratch *scratch, Bytes text);
