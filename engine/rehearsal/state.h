/* What the parts of a rehearsal share while it runs. Only this folder includes it. */
#pragma once

#include "engine/check/cage/outcome.h"
#include "engine/policy/own_files.h"
#include "engine/rehearsal/output.h"
#include "engine/rehearsal/request.h"
#include "engine/shadow/view.h"

#include <limits.h>

enum { WATCHED_THREADS = 256 };

/* What a thread of Python said that it would do next. */
typedef struct {
    pid_t thread;
    int line;
    char name[NAME_MAX + 1]; /* of the file */
} NextCall;

typedef struct {
    Arena arena; /* every use of it is bounded */
    const RehearsalRequest *request;
    const Policy *policy;
    Findings *findings;
    RehearsalResult *result;
    OwnFiles own;
    Plan plan;
    Shadow shadow;
    ShadowView view;
    Sandbox sandbox; /* frozen once a limit is passed, which ends the run */
    Meter meter;
    Printed printed[2];
    bool refused;        /* something was stopped, so a failure may follow from that */
    uint64_t first_room; /* on the store's disk */
    bool searched;       /* the folders, for secrets with a second name */
    Map linked_secrets;  /* those, by inode */

    NextCall next[WATCHED_THREADS];
    int starting_line; /* that last started a program */
    Strings import_path;
    Failure failure;
} Rehearsal;
