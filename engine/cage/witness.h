/* The witness: what the parts of the cage share while a snippet runs. It sees each file, network
 * and process call, refuses those that break a rule, and names them. It trusts no byte from inside.
 * Only engine/cage includes this. */
#pragma once

#include "engine/cage/cage.h"
#include "engine/cage/functions.h"
#include "engine/cage/stopwatch.h"
#include "engine/scratch.h"
#include "engine/walls/notice.h"
#include "engine/walls/syscalls.h"
#include "engine/walls/walls.h"

/* A line in one of the project's modules. Wherever a line is kept, -N stands for the Nth site. */
typedef struct {
    const char *file;
    int line;
    int from; /* the snippet's line that led there, or 0 */
} Site;

/* Who made a call, as the boot script announced it. */
typedef struct {
    int line;
    const char *via; /* see locate() in boot.py; NULL if unannounced, as a call from C code is */
} Caller;

/* A thread's newest announcement. It owns its texts. */
typedef struct {
    pid_t thread;
    int line;
    char *via, *subject;
    bool resolving; /* a name lookup is on record, so its packets to port 53 need not be */
} Announcement;

/* How the snippet ended, if by an exception. */
typedef struct {
    int line;
    const char *type, *text;
    const char *lack, *target; /* "module", "file", "memory", "arguments" or "", and which */
} Failure;

/* A block of multiprocessing.shared_memory, which pool.c owns. A free place has no path. */
typedef struct {
    char *path;
    int fd;
} SharedBlock;

enum { WITNESS_THREADS = 256, WITNESS_PROCESSES = 4096, WITNESS_BLOCKS = 32 };

typedef struct {
    Arena arena; /* every use of it is bounded */
    const CageRequest *request;
    const Policy *policy;
    Findings *findings;
    Scratch scratch;
    Walls walls;
    ino_t input; /* the memory file that is standard input */

    bool started; /* the interpreter's own start-up is over */
    bool compiled;
    bool exiting; /* a process has begun to exit, other than a program that was refused */
    bool refused; /* the cage stopped something, so an exception may follow from that */
    bool over;    /* a limit was passed: end the run */
    const char *version;
    Strings import_path; /* as it was at start-up */
    Strings granted; /* system paths and `read` lines with links resolved, once they are needed */
    Failure failure;
    Functions functions;
    Announcement announcements[WITNESS_THREADS];
    size_t evictions;

    Strings written; /* names that it overwrote or would have, in the working folder */
    Map written_once;

    Map mirrored, filled, listed; /* see mirror.h */
    Strings modules;
    VEC(Site) sites;
    Map site_numbers;
    RunTests tests;
    uint64_t collected; /* the tests that pytest set out to run */

    Stopwatch stopwatch;
    bool forked, wrote;
    uint64_t processes, threads, files; /* upper bounds, counted anew when they pass a limit */
    VEC(int) workers;                   /* the line of each child that has not tried to exec */
    VEC(pid_t) programs;                /* the children that have */
    Announcement last_fork;
    VEC(pid_t) census;  /* the processes besides the leader, when they were last looked for */
    bool census_is_old; /* one may have started since */
    pid_t forking;      /* the thread whose fork may still be under way; -1 for several */
    SharedBlock blocks[WITNESS_BLOCKS];
} Witness;

typedef struct {
    Witness *witness;
    Notice notice;
    const WatchedCall *row;
    Arena arena;
} Call;

/* Judges and answers the next stopped call. */
void witness_serve(Witness *witness);
void witness_free(Witness *witness);

/* Records a refusal: as a note at start-up and for a known harmless probe, else under each rule.
 * Returns whether it counts against the snippet. */
bool witness_refuse(Witness *witness, RuleSet rules, Caller caller, const char *target);
void witness_add(Witness *witness, RuleId rule, int line, const char *target, const char *message);

bool witness_holds_process(const Witness *witness, pid_t process);

/* Whether the import system itself makes the call, and not a module that it is loading. */
bool caller_is_importing(Caller caller);

/* Whether this word is among those in the caller's `via`. */
bool caller_is(Caller caller, const char *word);

uint64_t call_argument(const Call *call, unsigned position);

/* The answer for a call whose arguments could not be read, which blocks. */
Answer call_unreadable(Call *call);

/* reports.c: what the boot script says. */
#define REPORT_PREFIX "/.cagecheck/"
Answer reports_receive(Call *call, char *text);
Announcement *reports_announcement(Witness *witness, pid_t thread);
void reports_announce(Announcement *slot, Caller caller, const char *subject);

/* Who makes this call about this subject: a file's last name, "/network", "/process" or "/stdin".
 * Unless `keep`, the announcement is used up. */
Caller reports_caller(Call *call, const char *subject, bool keep);

/* One handler for each kind of call, by file. */
Answer files_open(Call *call);
Answer files_probe(Call *call);
Answer files_make(Call *call);
Answer files_remove(Call *call);
Answer files_move(Call *call);
Answer files_read_stdin(Call *call);
Answer attributes_change(Call *call);
Answer network_socket(Call *call);
Answer network_use(Call *call);
Answer processes_fork(Call *call);
Answer processes_exec(Call *call);
Answer processes_exit(Call *call);
Answer processes_affect(Call *call);
