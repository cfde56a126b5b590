/* The one sandbox. It starts a plan's program behind Landlock and seccomp, and its witness answers
 * the calls that the filter stops. All that must be right for containment is in this folder;
 * docs/threat-model.md gives the order in which to read it. */
#pragma once

#include "engine/base/map.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/notice.h"
#include "engine/sandbox/plan.h"

#include <sys/stat.h>

typedef struct Observer Observer; /* see call.h */

typedef enum {
    FAILED_AT_WALL,
    FAILED_AT_NAMESPACES,
    FAILED_AT_WITNESS, /* none can listen, and the error is only the reason */
    FAILED_AT_START,   /* the walls stood, and exec failed with `cause` */
} SandboxFailure;

/* A file under whatever name. Its birth tells it from a later file that gets its number. */
typedef struct {
    uint64_t device, inode, birth;
} FileIdentity;

enum { SANDBOX_RECENT_SOCKETS = 64 };

/* Set the first three, and leave the rest zero. */
typedef struct {
    const Plan *plan;
    const Observer *observer;
    void *context; /* the observer's */

    pid_t leader; /* the program. For a check, also the process group that nothing can leave */
    int listener; /* readable when a call waits for witness_serve; or -1 */
    int ended;    /* for a check: readable once the leader has exited */
    int tracees;  /* for a check: readable when trace_serve has work; or -1 */
    bool frozen;  /* the observer sets it to leave every caller waiting until it is killed */

    bool namespaces;
    Ruleset ruleset;
    Strings self_test; /* the probes that were refused; static texts, in the arena's vector */
    SandboxFailure failure;
    int cause;

    /* The rest is private to this folder. */
    Arena arena; /* every use of it is bounded */
    unsigned filter;
    bool started; /* the self-test is over */
    time_t started_at;
    int lifeline[2]; /* when these close, as at this process's death, the kernel kills the group */
    int was_subreaper;
    Map guarded; /* by FileIdentity */
    Map sockets; /* those that it may connect to: by FileIdentity, or abstract name */
    struct {
        ino_t inode;
        int type;
    } recent_sockets[SANDBOX_RECENT_SOCKETS]; /* the types of those that are no streams */
    size_t sockets_made;
    int door;           /* where proxied connections are paired; -1 until the first */
    VEC(int) terminals; /* handles on those that it made */
    bool traces;
    sigset_t untraced_mask;
    VEC(Notice) waiting; /* each traced thread's last call, if it was let through and may block */
} Sandbox;

/* Whether this process or thread is inside. */
bool sandbox_holds(const Sandbox *sandbox, pid_t process);

/* "landlock", "seccomp", "namespaces" */
Strings sandbox_layers(Arena *arena, const Sandbox *sandbox);
