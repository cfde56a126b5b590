/* The process that starts a command, witnesses it and ends it. Only engine/run includes this. */
#pragma once

#include "engine/run/grants.h"
#include "engine/run/run.h"
#include "engine/run/steps.h"
#include "engine/run/watch.h"
#include "engine/scratch.h"

/* The witness acts for the command, and must have no right over files that it lacks. */
enum { WITNESS_CAPABILITIES = STEPS_CAPABILITIES | 1 << CAP_SYS_PTRACE };

typedef struct {
    const RunRequest *request;
    Relay *relay;
    Watch watch;
    Scratch scratch;
    Ruleset ruleset;
    Steps steps;
    Descriptors inherited;
    pid_t command; /* 0 once it is reaped */
} Keeper;

/* Works out the boundary, builds its ruleset, and fills in the steps that the command will take. */
bool keeper_prepare(Keeper *keeper, Error *error);
