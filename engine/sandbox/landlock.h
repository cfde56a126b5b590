/* The Landlock wall: no file can be opened, made, moved or removed except where a grant says so. */
#pragma once

#include "engine/sandbox/plan.h"

enum { LANDLOCK_ABI_TRUNCATION = 3, LANDLOCK_ABI_SCOPES = 6 };

typedef enum {
    RIGHT_LIST,   /* list folders, and read no file */
    RIGHT_READ,   /* list, read and execute */
    RIGHT_WRITE,  /* list, read, write, make and remove, but execute nothing and make no device */
    RIGHT_USE,    /* read, write and execute the files that are there, and make only sockets */
    RIGHT_CHANGE, /* anything but make a device */
} Right;

typedef struct {
    int fd;
    int abi;         /* the one in use */
    uint64_t closed; /* the rights over files that it governs */
    bool keeps_rules;
    Buf rules; /* for a check: each one's file and rights. Equal bytes mean equal grants */
} Ruleset;

/* The kernel's ABI, or 0 with errno set. */
int landlock_kernel_abi(void);

/* Starts a ruleset that grants nothing. From ABI 4 it also closes TCP, unless the plan's network is
 * open, and from 6 signals and abstract sockets that lead outside. */
bool landlock_open(Ruleset *ruleset, const Plan *plan, Error *error);

/* Grants a file, or a folder and all under it, following links. A path that is not there or is out
 * of reach is skipped, since that only leaves it closed. */
bool landlock_grant(Ruleset *ruleset, const char *path, Right right, Error *error);
/* The same for a path whose links were resolved. If it has one anywhere by now, it is skipped. */
bool landlock_grant_real(Ruleset *ruleset, const char *path, Right right, Error *error);

/* Lets be read, in the same way, an entry of an open folder, whose `type` its listing gave. */
bool landlock_grant_entry(Ruleset *ruleset, int folder, const char *path, unsigned char type,
                          Error *error);

/* Puts the ruleset on the calling thread, for good. Sets errno on failure. */
bool landlock_enforce(int ruleset_fd);
void landlock_close(Ruleset *ruleset);

/* grants.c: opens a ruleset, and grants what the plan says. Close it either way. */
bool grants_build(Ruleset *ruleset, const Plan *plan, Error *error);
/* For a rehearsal: puts the calling thread behind rules of its own. */
bool grants_confine_witness(const Plan *plan, Error *error);
