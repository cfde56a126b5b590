/* The Landlock wall: no file can be opened, made, moved or removed except where a grant says so. */
#pragma once

#include "engine/base/error.h"

#include <stdint.h>

typedef enum {
    GRANT_LIST,   /* list folders, and read no file */
    GRANT_READ,   /* list, read and execute */
    GRANT_WRITE,  /* list, read, write, make and remove, but execute nothing and make no device */
    GRANT_CHANGE, /* anything but make a device */
} Grant;

typedef enum {
    CLOSES_ALL,
    CLOSES_FILES,
    CLOSES_CHANGES, /* reading, listing and executing stay open */
} Closing;

typedef struct {
    int fd;
    int abi;         /* the one in use */
    uint64_t closed; /* the rights over files that it governs */
} Ruleset;

/* The kernel's ABI, or 0 with errno set. */
int landlock_kernel_abi(void);

/* Starts a ruleset that grants nothing. `abi_cap` is the newest ABI to use, or 0. From ABI 4 it
 * also closes TCP, and from 6 signals and abstract sockets that lead outside. */
bool landlock_open(Ruleset *ruleset, int abi_cap, Error *error);

/* The same, closing less. */
bool landlock_open_for(Ruleset *ruleset, int abi_cap, Closing closing, Error *error);

/* Grants a file, or a folder and all under it, following links. A path that cannot be reached is
 * skipped, since that only leaves it closed. */
bool landlock_grant(Ruleset *ruleset, const char *path, Grant grant, Error *error);

/* The same, but a link is not followed. */
bool landlock_grant_itself(Ruleset *ruleset, const char *path, Grant grant, Error *error);

/* The same for a path whose links were resolved. If it has one anywhere by now, it is skipped. */
bool landlock_grant_real(Ruleset *ruleset, const char *path, Grant grant, Error *error);

/* PATH_CLEAR is open with everything under it, which then need not be walked. */
typedef enum { PATH_CLOSED, PATH_OPEN, PATH_CLEAR } PathState;

/* Grants reading a tree, except the paths that `test` closes. Landlock has no exceptions, so
 * this walks the tree and grants each sibling of a closed path. Names stay visible. */
typedef PathState PathTest(const char *path, const void *context);
bool landlock_grant_except(Ruleset *ruleset, const char *real_path, PathTest *test,
                           const void *context, Error *error);

/* Puts the ruleset on the calling process, for good. Sets errno on failure. */
bool landlock_enforce(int ruleset_fd);

void landlock_close(Ruleset *ruleset);
