/* A whole command in the cage: its boundary, and what it was refused. */
#pragma once

#include "engine/base/vec.h"
#include "engine/policy/rules.h"

#include <stdint.h>

/* Paths are absolute, with every link resolved. */
typedef struct {
    bool allow_all, hide_secrets, no_net, private_tmp;
    bool isolated;    /* their Unix sockets, and signals to them */
    Strings hosts;    /* if there are any, the only ones that it can reach */
    Strings sockets;  /* the outside ones that it can reach */
    Strings granted;  /* secret paths and variables that it gets after all */
    Strings writable; /* besides /dev/null and its own terminal and streams */
    Strings skipped;  /* asked for, and not there */
    Strings hidden;   /* secret files and folders that it cannot read */
    Strings samples;  /* files with a secret's name that are none; not stored */
    Strings scrubbed; /* names of the variables that it does not get */
} RunBoundary;

/* All the refusals about one target. */
typedef struct {
    RuleId rule;        /* of the first, or of a later one that is about a secret or the policy */
    Strings acts;       /* "write", "create", "delete", "rename", "change mode", "connect", ... */
    const char *target; /* a path, an address, or the name of a call */
    const char *allow;  /* the narrowest --allow that would grant all of them; NULL if none can */
    bool allow_is_missing; /* that path has to be made first */
    bool needs_secret;     /* --secret with its target would grant them */
    bool runs_later;       /* the target is a file that runs later, outside the cage */
    uint64_t count;
} Refused;

typedef struct {
    bool may_step_down; /* or else it should stay caged */
    const char *reason;
} Recommendation;

enum { RUN_MOST_REFUSALS = 200, RUN_MOST_NAMED = 100 };

typedef struct {
    Strings argv;
    const char *folder; /* where it started */
    RunBoundary boundary;

    Strings layers; /* "landlock", "seccomp", "namespaces"; none with allow_all */
    int landlock_abi;
    Strings self_test; /* the probes that were refused before the command started */
    bool witnessed;    /* if not, no refusal was seen */

    int exit; /* the exit status, or minus the signal that ended it */
    int64_t ms;
    uint64_t left_running; /* processes that outlived the command, and were ended */

    VEC(Refused) refusals;     /* in order, up to RUN_MOST_REFUSALS and RUN_MOST_NAMED grave ones */
    uint64_t refusals_omitted; /* calls that were refused about further targets */
    Strings runs_later; /* what it did write that runs later, outside; up to RUN_MOST_NAMED */
    Strings kept;       /* where what it left in its own /tmp is now; up to RUN_MOST_NAMED */
    Strings failures;   /* requests to its hosts that got no answer, and why */
    Recommendation recommendation; /* set when its receipt is made */
} CommandRun;
