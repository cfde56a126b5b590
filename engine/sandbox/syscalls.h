/* The system call policy, as two tables. A call goes straight to the kernel only if the first table
 * lets it. Every other call stops and is shown to the witness, which the second table tells what
 * the call means; one that is in neither is refused. Rows go by name, and a name that an
 * architecture lacks is left out there. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* The child hands the listener to the witness through this descriptor, the only one on which
 * sendmsg works. It is also the hard limit on descriptors, so nothing can take its number later. */
enum { SYSCALLS_HANDOVER_FD = 1000 };

/* The flags with which a clone would get another view of the system, or another parent. */
enum {
    SYSCALLS_FOREIGN_CLONE = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                             CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT,
};

typedef enum {
    TEST_NONE,
    TEST_EQUAL,
    TEST_DIFFERS,
    TEST_ABOVE,
    TEST_BITS_CLEAR,
    TEST_BITS_SET,
    TEST_PART_IS
} ArgumentTest;

typedef struct {
    ArgumentTest test;
    unsigned index;
    uint64_t value;
    uint64_t mask; /* the part, for TEST_PART_IS */
} Condition;

/* What the filter settles by itself. */
typedef struct {
    const char *names; /* separated by spaces */
    Condition conditions[2];
    bool answered; /* not carried out: it returns `error`, which may be 0 */
    int error;
} FilterRule;

typedef enum {
    CALL_UNKNOWN,
    CALL_FOREIGN,
    CALL_FORBIDDEN,
    /* files */
    CALL_OPEN,
    CALL_CREAT,
    CALL_OPENAT2,
    CALL_STAT,
    CALL_STATX,
    CALL_ACCESS,
    CALL_READ_LINK,
    CALL_ENTER,
    CALL_PROBE, /* any other look at a file */
    CALL_WATCH,
    CALL_LIST,
    CALL_GET_FOLDER,
    CALL_UMASK,
    CALL_LOCK,
    CALL_MAKE,
    CALL_REMOVE,
    CALL_RENAME,
    CALL_LINK,
    CALL_TRUNCATE,
    CALL_CHMOD,
    CALL_CHOWN,
    CALL_TIMES,
    CALL_XATTR,
    CALL_READ_STDIN,
    /* the network */
    CALL_SOCKET,
    CALL_SOCKETPAIR,
    CALL_CONNECT,
    CALL_SENDTO,
    CALL_SENDMSG,
    CALL_BIND,
    CALL_LISTEN,
    CALL_SOCKET_NAME,
    /* processes */
    CALL_FORK,
    CALL_CLONE,
    CALL_EXEC,
    CALL_EXIT,
    CALL_SIGNAL,
    CALL_PIDFD_OPEN,
    CALL_ADJUST,
    CALL_MAP,
    CALL_CONTROL,
    CALL_TIMER,
    CALL_CONFINE,
    CALL_KIND_COUNT
} CallKind;

/* Positions of arguments count from 1, and 0 means that the call has none. */
typedef struct {
    const char *name;
    CallKind kind;
    uint8_t folder, path;   /* a folder's descriptor with no path means that file itself */
    uint8_t folder2, path2; /* where a rename or link leads */
    uint8_t flags;
    uint8_t value; /* the buffer, mode, length, times, address, process or request */
    bool no_follow;
    int number; /* for a call that libseccomp may not know; these are the same on every machine */
} WatchedCall;

extern const FilterRule syscalls_filtered[]; /* ends with NULL names */
/* What a check traps under an outer filter, besides the forbidden calls. See trace.h. */
extern const FilterRule syscalls_trapped[];
extern const WatchedCall syscalls_watched[]; /* ends with a NULL name */
