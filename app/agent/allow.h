/* A person's answer to a host that an agent was refused. It is on record before it takes effect. */
#pragma once

#include "app/decide.h"
#include "engine/workspace/runs.h"

typedef enum { ALLOW_NOT, ALLOW_FOR_RUN, ALLOW_FOR_GOOD } AllowSpan;

typedef struct {
    const Workspace *workspace;
    AgentRuns runs;   /* that the person means */
    const char *host; /* HOST[:PORT]; agent_allow leaves its normal spelling */
    AllowSpan span;
} Allowance;

/* The policy that ALLOW_FOR_GOOD adds to: the newest run's, or with none the workspace's. */
const char *allowance_policy_path(Arena *arena, const Allowance *allowance);

/* ALLOW_NOT changes nothing for the agent: the host only stops waiting for an answer. */
DecideResult agent_allow(Db *db, Arena *arena, Allowance *allowance, Error *error);

/* What it has brought about, as a message. */
const char *allowance_words(Arena *arena, const Allowance *allowance);
