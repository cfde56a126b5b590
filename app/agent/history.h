/* What agents did and were refused, oldest first. It outlasts their workspaces. */
#pragma once

#include "app/agent_log.h"

typedef struct AgentHistory AgentHistory;

struct AgentHistory {
    const char *repo;   /* NULL for the one that the process is in, and outside any for all */
    const char *branch; /* or NULL */
    /* A check, or a tool's attempt on a file, comes in the form of the other events. False stops.
     */
    bool (*visit)(AgentHistory *history, const HistoryRow *row, AgentName name, AgentEvent event);
    void *context;

    Strings repos; /* that were listed, as the record names them; none for all */
};

bool agent_history(Arena *arena, AgentHistory *history, Error *error);
