/* A stopped call, as the witness sees it. It trusts no byte from inside.
 *
 * A plan's observer sees the call first, to name it. It can refuse the call, and cannot let it
 * through: what it passes on meets the walls of walls.h, which go by the plan alone. So no fault of
 * an observer's opens the sandbox. */
#pragma once

#include "engine/policy/rules.h"
#include "engine/sandbox/notice.h"
#include "engine/sandbox/sandbox.h"
#include "engine/sandbox/syscalls.h"

/* The file that a call aims at, found as the kernel would find it for the caller. The caller can
 * change its path afterwards, so a wall acts on `fd` or not at all. */
typedef struct {
    const char *spelled; /* absolute and normal, with links as they were written */
    const char *path;    /* with links resolved, as far as they could be */
    int fd;              /* an O_PATH descriptor of that very file, or -1 */
    int cause;           /* errno, where there is none */
    struct stat info;    /* where there is one */
    bool is_nameless;    /* a pipe, a socket or a memory file, whose `path` is in /proc */
} Target;

struct Call {
    Sandbox *sandbox;
    const Plan *plan;
    void *context; /* the observer's */
    Notice notice;
    const WatchedCall *row; /* for a call that has none, one with no name */
    uint64_t flags;         /* as its row finds them; for any open, open's */
    Arena arena;
    char *given[2];    /* see call_given */
    Target targets[2]; /* see call_target */
    bool is_aimed[2];  /* see call_aim */
    Strings words;     /* for an aimed exec: what takes the place of its first argument, if any */
};

typedef enum {
    TOPIC_UNKNOWN, /* a call with no row */
    TOPIC_FOREIGN, /* one through another system call ABI */
    TOPIC_FORBIDDEN,
    TOPIC_OPEN,
    TOPIC_PROBE,
    TOPIC_MAKE,
    TOPIC_REMOVE,
    TOPIC_MOVE,
    TOPIC_ATTRIBUTES,
    TOPIC_INPUT,
    TOPIC_SOCKET,
    TOPIC_ADDRESS,
    TOPIC_FORK,
    TOPIC_EXEC,
    TOPIC_EXIT,
    TOPIC_AFFECT,
    TOPIC_MAP,
    TOPIC_CONTROL,
    TOPIC_OTHER,
    TOPIC_COUNT
} Topic;

/* Returns 0 to pass the call on, an errno to refuse it, JUDGE_PRETEND to have it succeed undone, or
 * JUDGE_HOLD to leave the caller waiting for that. */
typedef int Judge(Call *call);
enum { JUDGE_PRETEND = -1, JUDGE_HOLD = -2 };

/* Any member may be NULL. None is called during the self-test. */
struct Observer {
    Judge *judges[TOPIC_COUNT];
    void (*notice)(Call *call); /* of every call, before its judge */
    /* Is told of an address or a process that a wall refused. */
    void (*refused)(Call *call, RuleId rule, const char *act, const char *target);
    /* Is told of each path just before a lookup needs it, and may put something there. */
    void (*visit)(void *context, const char *path);
    /* May aim a call at another path, before its judge sees it. */
    void (*aim)(Call *call);
    /* For NETWORK_PROXY: is lent the far end of a TCP connection. False refuses it. */
    bool (*connect)(void *context, int connection, const char *destination);
    /* Is lent a socket on which a question to a name server will come, which goes nowhere. */
    void (*question)(Call *call, int asked, const char *server);
};

/* `position` counts from 1. */
uint64_t call_argument(const Call *call, unsigned position);

/* A wall's refusal, for the observer. */
void call_refused(Call *call, RuleId rule, const char *act, const char *target);

/* Results last as long as the call. On failure they are NULL, and errno is ENOENT, EBADF
 * or ENAMETOOLONG where the call would fail so, and else says why it cannot be read. */

/* The call's first path, or its `second`, as passed; "" where a descriptor names the file. */
char *call_given(Call *call, bool second);
const Target *call_target(Call *call, bool second);
/* The descriptor from which that path starts, and whether a link in its last place is followed. */
int call_folder(const Call *call, bool second);
bool call_follows(const Call *call, bool second, const char *path);
/* For a view: the call is to be about this absolute path instead. The walls judge it as ever. */
void call_aim(Call *call, bool second, const char *path);
/* For a socket's path, which takes the place of the first. */
const Target *call_target_named(Call *call, const char *path, bool follow);

/* For /proc/PID/ENTRY, gives ENTRY and the process; else NULL. */
const char *target_proc_entry(const char *path, pid_t *process);

/* stand_ins.c: whether it is a terminal of the program's own, or the way to make one. */
bool stand_ins_has_terminal(const Call *call, const Target *target);
/* The plan's text that this open gets in the place of its file, or NULL. */
const StandIn *stand_ins_text(const Call *call, const Target *target);

/* tcp.c: under NETWORK_PROXY, the loopback address of the program's own servers, whichever address
 * they ask for. `witness` is the process that calls sandbox_start. */
const char *tcp_own_host(Arena *arena, pid_t witness);
