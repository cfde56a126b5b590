/* The system call policy for a whole command. Any program must work under it, so a call goes
 * straight to the kernel unless a rule here stops it, or it is newer than this table. What a
 * stopped call means is in syscalls_watched. */
#pragma once

#include "engine/sandbox/syscalls.h"

/* One filter is compiled for each set of the first four. */
enum {
    COMMAND_HIDES_SECRETS = 1 << 0,
    COMMAND_HAS_NO_NET = 1 << 1,
    COMMAND_UNWITNESSED = 1 << 2,
    COMMAND_UNSCOPED = 1 << 3, /* Landlock is too old to keep signals inside */
    COMMAND_ENCLOSED = 1 << 4,
    COMMAND_REHEARSED = 1 << 5,
    FILTER_AGENT = COMMAND_ENCLOSED | COMMAND_HIDES_SECRETS | COMMAND_HAS_NO_NET | COMMAND_UNSCOPED,
    FILTER_REHEARSAL = FILTER_AGENT | COMMAND_REHEARSED,
    FILTER_CHECK,
    FILTER_NESTED_CHECK, /* under an outer filter */
    FILTER_COUNT,
};

enum {
    COMMAND_LAST_PLAIN_CALL = 451, /* cachestat. All after it stop, and so do all of x32's */
    COMMAND_LAST_KNOWN_CALL = 469, /* file_setattr. The witness refuses all after it */
};

/* Of a stopped ioctl's request, the type and number; its size differs between word lengths. */
enum { IOCTL_NAME_MASK = 0xffff };

/* With a witness, a rule stops the call unless it is `answered`. Without, it returns the rule's
 * `error`, and with none the call goes through. */
typedef struct {
    FilterRule rule;
    unsigned only_for, not_for;
} CommandRule;

extern const CommandRule command_calls[]; /* ends with NULL names */
