/* What a sandbox lets its program do, as plain data. Whatever a plan does not name is closed. */
#pragma once

#include "engine/policy/policy.h"

#include <signal.h>
#include <sys/types.h>

enum { PLAN_STACK = 8 * 1024 * 1024 }; /* for each thread, where there are limits */

/* Each kind has a seccomp filter of its own. */
typedef enum {
    /* One program, in a session of its own that nothing can leave. A call is refused unless it is
     * listed, and no second program starts. */
    PLAN_CHECK,
    /* Any programs, in the caller's job. A call is let through unless it is listed. */
    PLAN_COMMAND,
    /* The same, less namespaces, keyrings and System V IPC. Not even root keeps a capability. */
    PLAN_AGENT,
    /* As an agent, in a session of its own, with every process traced. It opens no file of the
     * rehearsed folders by itself: a view answers for them. */
    PLAN_REHEARSAL,
    PLAN_NO_WALLS,
} PlanKind;

/* Under each, an outside Unix socket is reached only if `sockets` names it. */
typedef enum {
    NETWORK_NONE,  /* only socket pairs */
    NETWORK_LOCAL, /* its own Unix sockets too */
    NETWORK_PROXY, /* also its own TCP servers, and what the observer takes a connection for */
    NETWORK_OPEN,
} Network;

typedef struct {
    const char *path, *text;
} StandIn;

typedef VEC(StandIn) StandIns;

typedef struct {
    uint64_t file_size, data_size, cpu_seconds; /* for each process */
} ProcessLimits;

/* Paths are absolute and have their links resolved, unless a field says otherwise. */
typedef struct {
    PlanKind kind;
    bool unwitnessed;        /* for a command: the filter refuses what a witness would judge */
    int landlock_abi;        /* the newest to use, or 0 */
    NamespaceUse namespaces; /* for a check: an empty network stands behind seccomp */
    const char *decoy;       /* a file that this user can read and write, and the plan closes */

    /* What is started. */
    const char *const *argv, *const *envp; /* argv[0] is looked for on the PATH of `envp` */
    const char *folder;                    /* NULL for the caller's */
    int standard_streams[3];               /* where it is apart; others inherit every descriptor */
    sigset_t signal_mask;
    bool ignores_children; /* SIGCHLD is to be ignored */
    ProcessLimits limits;  /* where it is apart; 0 for none */
    mode_t umask;          /* the same */

    /* What may be read. Of the three, the deepest that holds a path counts. */
    Strings readable;
    Strings closed;
    Strings secrets; /* closed, but their folders can be listed */
    Strings system;  /* readable whole, by whatever links lead there */

    /* What may be written, and so read. */
    Strings writable;
    Strings streams; /* single files and devices, by whatever links lead there */
    /* Those of `secrets` that lie in `writable`, where Landlock can close nothing. If there are
     * any, the witness opens every file that is read. */
    Strings guarded;

    /* For a rehearsal. The thread that starts it can read only these folders besides the plan's,
     * and change only the one writable folder, for good. */
    Strings rehearsed;

    /* What the witness gives in the place of files that stay closed. */
    StandIns stand_ins;
    const char *shared_memory; /* a folder out of its reach, for /dev/shm; or NULL */
    const char *own_tmp;       /* a writable one, for a command's new names in /tmp; or NULL */
    bool own_processes;        /* their entries of /proc */
    bool own_terminals;        /* those that it makes */

    /* What may be reached. */
    Network network;
    bool no_servers; /* under NETWORK_PROXY, so every connection goes to the observer */
    Strings sockets; /* paths, and abstract names as @NAME */
} Plan;

/* A connection to this port always goes to the observer, since resolvers are often on loopback. */
enum { PLAN_NAMES_PORT = 53 };

/* Whether it runs in a session of its own, and its witness keeps the user's rights. */
bool plan_is_apart(const Plan *plan);
bool plan_is_writable(const Plan *plan, const char *path);
bool plan_is_readable(const Plan *plan, const char *path);
bool plan_is_secret(const Plan *plan, const char *path);
/* Whether no file is closed to reading. */
bool plan_reads_all(const Plan *plan);
