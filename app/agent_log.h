/* What a caged agent did and was refused, each as one link of the chain. */
#pragma once

#include "db/history.h"
#include "engine/egress/event.h"
#include "engine/workspace/agent_origin.h"

enum { AGENT_MOST_REFUSALS = 20000 };

/* Counts one more refusal of the run. False once there are too many to record. */
bool agent_log_count_refusal(const Workspace *workspace);

/* Its text is masked, and shortened if it is long. A link cannot be erased, so the event must not
 * quote a file's content. A receipt joins the agent's log by having agent_origin as its origin.
 * A refusal is counted here. Past the most, only that of a push is recorded. */
bool agent_log_record(Db *db, const Workspace *workspace, const AgentEvent *event, Error *error);

/* The same in two steps, so that a burst of events waits for the disk once. */
typedef struct {
    Arena arena;
    VEC(AgentEvent) events;
} AgentBacklog;

void agent_log_add(AgentBacklog *backlog, const Workspace *workspace, const AgentEvent *event);
bool agent_log_write(Db *db, const Workspace *workspace, const AgentBacklog *backlog, Error *error);
void agent_log_clear(AgentBacklog *backlog);

/* confine_to_agent, after which the database can no longer be opened, but stays usable. */
bool agent_log_confine(Db *db, const Workspace *workspace, Error *error);

/* False for a row of another kind. */
bool agent_log_read(Arena *arena, const HistoryRow *row, AgentName *name, AgentEvent *event);
