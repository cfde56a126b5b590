/* The one sandbox. It starts a plan's program behind Landlock and seccomp, and its witness answers
 * the calls that the filter stops. All that must be right for containment is in this folder;
 * docs/threat-model.md gives the order in which to read it. */
#pragma once

#include "engine/base/map.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/notice.h"
#include "engine/sandbox/plan.h"

#include <sys/stat.h>

typedef struct Call Call; /* these two are in call.h */
typedef struct Observer Observer;
typedef struct Redirect Redirect;

/* A thread of a rehearsal, or of a command that is followed. */
typedef struct {
    pid_t id;
    bool leads;               /* it is its process's first */
    uint64_t room, room_size; /* memory of the witness's in it, for other arguments */
    Redirect *redirect;       /* NULL unless one is under way */

    /* For follow.c. */
    struct seccomp_data call; /* the one that it is in, or zeros */
    off_t listed;
    unsigned steps;
    bool was_given_filter;
    bool has_filter; /* since before its last call, so a child that this made has it too */
    struct {
        void *folder;                /* its working folder; or NULL */
        bool is_native, is_entering; /* its last call may still change that */
        bool has_umask;
        mode_t umask;
    } known; /* to the view, which need not ask /proc again */
} Tracee;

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

/* Set the first three, for a rehearsal five, and leave the rest zero. */
typedef struct {
    const Plan *plan;
    const Observer *observer;
    void *context; /* the observer's */
    /* Gets each call first, and answers it or hands it to witness_pass. */
    Answer (*view)(Call *call);
    void *view_context;

    pid_t leader; /* the program. For a check, also the process group that nothing can leave */
    int listener; /* readable when a call waits for witness_serve; or -1 */
    int ended;    /* for a check: readable once the leader has exited */
    int tracees;  /* readable when trace_serve has work; or -1 */
    bool frozen;  /* the observer sets it to leave every caller waiting until it is killed */

    VEC(Tracee) threads; /* of a rehearsal: all that live */
    int status;          /* its leader's, as from wait, once `leader` is 0 */

    bool follows;     /* see trace_follow */
    const char *lack; /* what following, or failing to, kept from the command; or NULL */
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
    Map socket_names;   /* by inode: the address that an aimed bind asked for */
    size_t redirects;   /* under way */
    int door;           /* where proxied connections are paired; -1 until the first */
    VEC(int) terminals; /* handles on those that it made */
    bool traces;
    sigset_t untraced_mask;
    VEC(Notice) waiting; /* each traced thread's last call, if it was let through and may block */
} Sandbox;

/* Whether this process or thread is inside. */
bool sandbox_holds(const Sandbox *sandbox, pid_t process);

/* NULL unless it is a living thread of a rehearsal. Valid until the next one starts or ends. */
Tracee *sandbox_thread(const Sandbox *sandbox, pid_t thread);

/* "landlock", "seccomp", "namespaces" */
Strings sandbox_layers(Arena *arena, const Sandbox *sandbox);
