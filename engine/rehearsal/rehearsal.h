/* Runs a program, or puts a diff, into a private view of some folders, and says what it would
 * change there. */
#pragma once

#include "engine/change/changes.h"
#include "engine/egress/placeholders.h"
#include "engine/receipt/receipt.h"
#include "engine/sandbox/plan.h"

/* One who follows a run as it goes, from another thread. `{0}` is nobody. */
typedef struct {
    void (*on_output)(void *context, int stream, Bytes piece);      /* raw. 0 is standard output */
    void (*on_progress)(void *context, int64_t ms, uint64_t files); /* several times a second */
    void (*on_end)(void *context);
    void *context;
    void (*on_installing)(void *context, int64_t ms); /* as often, before the run; or NULL */
} Onlooker;

/* A file that it finds at this absolute path, and cannot change. It is no change. */
typedef struct {
    const char *name;
    Bytes content;
    bool is_unlisted; /* its folder does not show it */
} SuppliedFile;

typedef struct {
    const Policy *policy;
    Limits limits;
    Strings folders;   /* absolute, with links resolved. None is `/` */
    const char *start; /* the working folder, in one of them */
    const char *store; /* an empty private folder, with links resolved, for what it writes */

    Strings argv;        /* argv[0] is absolute */
    Strings environment; /* NAME=VALUE, besides the user's own */
    Strings readable;    /* besides the system and the toolchains */
    Strings packages;    /* folders that it reads, though they are among CageCheck's own files */
    Bytes input;         /* its standard input */
    VEC(SuppliedFile) supplied;
    bool is_watched; /* see reports_ask_for */
    Bytes text;      /* of the code: what that does not name, it met in passing */
    Onlooker onlooker;
    GrantList grants;
    Placeholders placeholders; /* see granted_prepare */
    StandIns stand_ins;
} RehearsalRequest;

/* Whether its text has this name as a word. Neither os.environ nor process.env names .env. */
bool rehearsal_names(const RehearsalRequest *request, const char *name);

/* All of it is raw: not masked, and not always UTF-8. */
typedef struct {
    Run run;
    Bytes out, err; /* of a long one, its start and its end */
    Changes changes;
    Traffic traffic;
    /* Of watched Python: by line, whether that used a file or a program; and its plots, as files in
     * the store. */
    bool *lines_seen;
    Strings pictures;
} RehearsalResult;

/* The result lives in the findings' arena, and its changes' new bytes in the request's store. It
 * fails, with nothing run, if a wall cannot be built; and also once job_must_stop says so. Nothing
 * that it started outlives it. This process must have no other thread. */
bool rehearsal_run(const RehearsalRequest *request, Findings *findings, RehearsalResult *result,
                   Error *error);

/* The same with the request's `text` as a diff, and with nothing run. It is all or nothing: a path
 * that may not be touched gives a finding and no changes, and it fails if any part does not fit. */
bool rehearsal_patch(const RehearsalRequest *request, Findings *findings, RehearsalResult *result,
                     Error *error);
