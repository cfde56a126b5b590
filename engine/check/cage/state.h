/* A check's observer: what its parts share while a snippet runs. It sees each file, network and
 * process call, refuses those that break a rule, and names them. It trusts no byte from inside, and
 * no wall rests on it. Only engine/check/cage includes this. */
#pragma once

#include "engine/base/stamp.h"
#include "engine/check/cage/functions.h"
#include "engine/check/cage/request.h"
#include "engine/meter/meter.h"
#include "engine/sandbox/call.h"
#include "engine/sandbox/scratch.h"

/* Who made a call, as the boot script announced it. */
typedef struct {
    int line;
    const char *via; /* see locate() in boot.py; NULL if unannounced, as a call from C code is */
} Caller;

/* A line in one of the project's modules. Wherever a line is kept, -N stands for the Nth site. */
typedef struct {
    const char *file;
    int line;
    int from; /* the snippet's line that led there, or 0 */
} ModuleLine;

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
    const char *lack, *target; /* "module", "file", "memory", "arguments", "package" or "" */
} Failure;

/* A file of the project that the snippet writes a copy of. */
typedef struct {
    const char *name; /* from the project's top */
    int line;
} Rewrite;

/* A file as it was when Python's start-up asked for it. */
typedef struct {
    const char *path;
    FileStamp stamp;
} Sight;

typedef enum {
    CAGE_STARTING,
    CAGE_READY, /* Python waits for the code */
    CAGE_GIVEN,
} CageStage;

enum { CAGE_THREADS = 256, CAGE_PROCESSES = 4096 };

typedef struct {
    Arena arena; /* every use of it is bounded */
    const CageRequest *request;
    const Policy *policy;
    Findings *findings;
    Scratch scratch;
    Plan plan;
    Observer observer;
    Sandbox sandbox; /* frozen once a limit is passed, which ends the run */
    Meter meter;
    Buf output[2];

    CageStage stage;
    Notice pause; /* the report that it is ready, which is answered with the code */

    bool is_ahead, cannot_wait; /* for all of these, see ahead.h */
    VEC(Sight) sights;
    Map sighted;

    bool started; /* the interpreter's own start-up is over */
    bool compiled;
    bool exiting; /* a process has begun to exit, other than a program that was refused */
    bool refused; /* the cage stopped something, so an exception may follow from that */
    const char *version;
    Strings import_path; /* as it was at start-up */
    Strings granted; /* system paths and `read` lines with links resolved, once they are needed */
    Failure failure;
    Functions functions;
    Announcement announcements[CAGE_THREADS];
    size_t evictions;

    Strings written; /* names that it overwrote or would have, in the working folder */
    Map written_once;

    Map mirrored, filled, listed; /* see mirror.h */
    VEC(Rewrite) rewrites;
    Map input_lines; /* see overwrites.h */
    Strings modules;
    VEC(ModuleLine) sites;
    Map site_numbers;
    RunTests tests;
    uint64_t collected; /* the tests that pytest set out to run */

    bool forked, wrote;
    uint64_t processes, threads, files; /* upper bounds, counted anew when they pass a limit */
    VEC(int) workers;                   /* the line of each child that has not tried to exec */
    VEC(pid_t) programs;                /* the children that have */
    Announcement last_fork;
    VEC(pid_t) census;  /* the processes besides the leader, when they were last looked for */
    bool census_is_old; /* one may have started since */
    pid_t forking;      /* the thread whose fork may still be under way; -1 for several */
} Cage;

static inline Cage *cage_of(const Call *call)
{
    return call->context;
}

static inline void cage_assign(Cage *cage, const CageRequest *request, Findings *findings)
{
    cage->request = request;
    cage->policy = request->policy;
    cage->meter.limits = &request->policy->limits;
    cage->findings = cage->meter.findings = findings;
}

/* Whether the import system itself makes the call, and not a module that it is loading. */
bool caller_is_importing(Caller caller);

/* Whether this word is among those in the caller's `via`. */
bool caller_is(Caller caller, const char *word);

/* Records a refusal: as a note at start-up and for a known harmless probe, else under each rule.
 * Returns whether it counts against the snippet. */
bool cage_refuse(Cage *cage, RuleSet rules, Caller caller, const char *target);
void cage_add(Cage *cage, RuleId rule, int line, const char *target, const char *message);

/* The same for a finding that may have a remedy, and `value` to give for that, or NULL. */
void cage_advise(Cage *cage, Finding finding, const char *value);
