/* A folder that an agent's paths cannot leave, by the kernel's own resolution, and what stays
 * closed inside it. A path is judged both as it was given and as it resolves. */
#pragma once

#include "engine/policy/policy.h"

#include <sys/stat.h>

#define AUTO_ROOT_FILE CLEANUP(root_file_close)

typedef struct {
    int fd;
    const char *path;   /* absolute, with links resolved */
    const char *alias;  /* absolute, as the user named it */
    const char *python; /* the real path of the checks' interpreter, closed to writing; or NULL */
} Root;

bool root_open(Arena *arena, const char *path, Root *root, Error *error);

typedef enum { ROOT_READ, ROOT_WRITE } RootUse;

/* A file or folder under the root, or the place for a new file. Its text is in the arena. */
typedef struct {
    int fd; /* O_PATH, so nothing was opened for its content; -1 for a file that is yet to be */
    struct stat info;
    const char *real; /* absolute, with links resolved */
    const char *name; /* the same, from the root */

    /* After a failure: its cause in a few words that quote nothing, and a way out or NULL. */
    const char *fault, *advice;
    bool refused; /* by a rule, and not by the file system */
} RootFile;

/* For writing, the file and its folders need not exist. An absolute path counts only if it starts
 * with the root's. Close the file either way. */
bool root_find(Arena *arena, const Root *root, const Policy *policy, const char *path, RootUse use,
               RootFile *file);

/* Leaves a failure in the file, and returns false. */
bool root_fail(RootFile *file, const char *fault, const char *advice);

/* Opens the very file or folder that was judged, whatever its name leads to by now. */
int root_file_open(const RootFile *file, int flags);

void root_file_close(RootFile *file);
