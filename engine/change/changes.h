/* A set of changes to files, wherever it came from: the index, the working tree, a pushed branch or
 * a tool call. A change says where its contents are, and making one reads none of them. */
#pragma once

#include "engine/git/git.h"
#include "engine/receipt/rehearsed.h"

#include <sys/stat.h>

typedef enum { CONTENT_NONE, CONTENT_IN_MEMORY, CONTENT_ON_DISK, CONTENT_IN_GIT } ContentPlace;

/* One side of a change. `{0}` is a side that has no such file. */
typedef struct {
    ContentPlace place;
    unsigned mode; /* as stat gives it */
    union {
        Bytes bytes;      /* in memory, with a NUL after them */
        const char *file; /* on disk: an absolute path */
        const char *blob; /* in git: an id */
    };
    /* Only where a set is to be applied, which may then hold files of any type. */
    const struct stat *info; /* its owner, size and time; and before, all that stat said */
    const char *link;        /* a link's text */
    const char *digest;      /* of a staged file, and of a small one that is to go; or NULL */
} Content;

/* A regular file of these bytes, or none if their data is NULL. */
Content content_in_memory(Bytes bytes);

typedef struct {
    const char *root; /* the repository or folder that it belongs to, with links resolved */
    const char *path; /* from there; absolute if it lies outside */
    Content before, after;
    Content merged;   /* on a second parent. What it had there is not new either */
    const char *from; /* its path before */
    ChangeKind kind;
    bool is_code;   /* whatever its name and first line say */
    bool untracked; /* it counts only as a place that code may have moved to. These come last */

    /* Of a set that is to be applied. `before.file` is where the file lies now. `after.file` is a
     * staged file; or a real one, whose bytes and identity are kept. Changes with the same
     * `after.file` are names of one file. A renamed folder takes along all that no change names. */
    Content linked; /* for an added name of a real file, that file as it was seen */
    bool in_place;  /* the real file was written, so it keeps its owner and its access list */
    bool is_secret; /* the real bytes are never to be read or shown */
    bool is_spared; /* it was no loss only since what it drops stood elsewhere */
    /* Of a removal: the absolute path to which it had been moved when it went; or NULL. */
    const char *last_path;
    int line; /* of the code that made it, or 0 */
} Change;

/* Where the files that the set does not name are, as they will be: on disk, or in git. */
typedef enum { CHANGES_OF_FILES, CHANGES_OF_INDEX } ChangesSource;

/* Set `arena`, which owns it all, and leave the rest zero. */
typedef struct {
    Arena *arena;
    GitCall git; /* that reads the blobs */
    ChangesSource source;
    const char *base; /* the commit that the index or the working tree is compared with */
    size_t workers;   /* that may scan its files side by side; 0 for this process alone */
    VEC(Change) list;
} Changes;

/* Absolute. */
const char *change_path(Arena *arena, const Change *change);
const char *change_old_path(Arena *arena, const Change *change);

/* Whether what it leaves is a real file as it stands. */
bool change_keeps_bytes(const Change *change);

/* Appends what tells a change in git from every other. */
void change_add_identity(Buf *out, const Change *change);

/* Works out its kind. Give `from` only for a rename. */
void changes_add(Changes *changes, Change change);
