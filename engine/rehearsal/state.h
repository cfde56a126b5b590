/* What the parts of a rehearsal share while it runs. Only this folder includes it. */
#pragma once

#include "engine/policy/own_files.h"
#include "engine/rehearsal/request.h"
#include "engine/shadow/view.h"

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
    Sandbox sandbox;     /* frozen once a limit is passed, which ends the run */
    bool refused;        /* something was stopped, so a failure may follow from that */
    uint64_t first_room; /* on the store's disk */
    bool searched;       /* the folders, for secrets with a second name */
    Map linked_secrets;  /* those, by inode */
} Rehearsal;
