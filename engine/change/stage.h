/* The private folder in which a rehearsal's changes wait, `<data>/rehearsals/<receipt id>/`:
 *
 *     git/       of a branch: the borrowed repository in which its changes lie
 *     store/     the new bytes. Nothing alters them once they are saved
 *     manifest   the changes, their impacts and each new file's digest. The receipt has its own
 *     held/      the way back: what an apply replaced or removed
 *     journal    of the last apply or undo; until that has ended, it is `unfinished/<receipt id>`
 */
#pragma once

#include "engine/base/map.h"
#include "engine/change/changes.h"
#include "engine/change/loss/impact.h"

#define AUTO_STAGE CLEANUP(stage_close)

/* It is kept this long after the rehearsal, and after each apply or undo. */
enum { STAGE_DAYS = 7, STAGE_SECONDS = STAGE_DAYS * 24 * 60 * 60 };

/* One that is being made. `Stage stage = {0}` may be closed. */
typedef struct {
    const char *folder, *store; /* with links resolved */
    int lock;                   /* keeps it from being swept, and ends with the process */
    bool is_kept;               /* set this once a receipt on record names it */
} Stage;

bool stage_make(Arena *arena, const char *id, Stage *stage, Error *error);

/* Writes the manifest, gives its digest in the set's arena, and drops from the store what no change
 * needs. Each `before` is on disk, with its `info`. An `after` in memory is put in the store, and
 * the set then says so; one with no `info` is the user's, and written now. Every folder that is to
 * be made is a change of its own. */
bool stage_save(Stage *stage, Changes *changes, Impacts *impacts, const char **digest,
                Error *error);

/* For a set that is applied with no manifest: what stage_save notes of its old and new bytes.
 * `digests` gets those of the stored files, by their paths in the store. */
bool stage_take_digests(const char *store, Changes *changes, Map *digests, Error *error);

GitCall stage_git(Arena *arena, const char *id);

/* Erases it, unless it `is_kept`. */
void stage_close(Stage *stage);

/* The set as it was saved, into one that has only its arena. It fails if the stage has expired or
 * was erased, and unless the manifest has this digest. `impacts` may be NULL; they come masked. */
bool stage_load(const char *id, const char *digest, Changes *changes, Impacts *impacts,
                Error *error);

/* Its two halves, of which another process can do the first. */
bool stage_read(const char *id, const char *digest, Buf *manifest, Error *error);
bool stage_decode(const char *id, const Buf *manifest, Changes *changes, Impacts *impacts,
                  Error *error);

/* For showing a loaded set: where an apply took a file away, `before.file` becomes the way back.
 * New bytes are always in the store. */
void stage_find_old_bytes(const char *id, Changes *changes, size_t first, size_t count);

bool stage_exists(const char *id);

/* With its way back. True also if there is none. It fails while an apply or undo is unfinished. */
bool stage_erase(const char *id, Error *error);

typedef struct {
    size_t count;
    uint64_t bytes;
} StageUsage;

StageUsage stage_usage(void);

/* Once an hour, erases those that have expired and those of a run that was killed. Returns whether
 * some apply or undo is unfinished. */
bool stage_tidy(void);

/* The rest is for apply. Paths have their links resolved, and need not exist. */
char *stage_path(Arena *arena, const char *id, const char *name);
#define STAGE_UNFINISHED "unfinished" /* in the place of an id */

/* Its folder may then hold the only copy of a file that was merely being moved. */
bool stage_is_unfinished(const char *id);

/* The name in `held/` of the old file of the change at this index. */
char *stage_old_name(Arena *arena, size_t index);

/* The one lock under which anything is applied, undone or erased; or -1 with errno set. */
int stage_lock(bool waits);

/* Of a real or staged regular file, or NULL. Neither a link is followed nor its times changed. */
const char *stage_digest(Arena *arena, const char *file);

/* By which a real file is known again, whose place is `path`. It is the same but for git's index.
 */
const char *stage_fingerprint(Arena *arena, const char *file, const char *path);
