/* What a person asks about an agent's work, and its removal. No database may be open. */
#pragma once

#include "engine/change/judge.h"
#include "engine/workspace/unsaved.h"

typedef struct {
    const Workspace *workspace;
    bool running;
    Pushed pushed;
    Unsaved unsaved;
    const char *fault; /* why those two are not known; or NULL */
} AgentStatus;

AgentStatus agent_status(Arena *arena, const Workspace *workspace);

typedef struct {
    Strings subjects;  /* of the commits that the default branch lacks, each after its short id */
    Bytes patch;       /* masked */
    JudgedFiles files; /* its code */
} PushedWork;

/* Fills one that is all zero. On failure it has what was found until then. */
bool agent_pushed_work(Arena *arena, const Workspace *workspace, const char *commit,
                       PushedWork *work, Error *error);

typedef struct {
    enum {
        REMOVAL_FAILED,
        REMOVAL_IN_USE,
        REMOVAL_UNSURE, /* it cannot be told whether work would be lost */
        REMOVAL_WOULD_LOSE,
        REMOVAL_DONE
    } outcome; /* the first three set the error */
    Unsaved unsaved;
    Strings untracked;
} Removal;

/* Without `force`, only if nothing is lost. Close the workspace afterwards. */
Removal agent_remove(Arena *arena, Workspace *workspace, bool force, Error *error);
