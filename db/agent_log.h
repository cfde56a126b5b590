/* What a caged agent did and was refused, each as one link of the chain. */
#pragma once

#include "db/history.h"
#include "engine/agent/event.h"
#include "engine/agent/origin.h"

/* Its text is masked, and shortened if it is long. A link cannot be erased, so the event must not
 * quote a file's content. A receipt joins the agent's log by having agent_origin as its origin. */
bool agent_log_record(Db *db, const Workspace *workspace, const AgentEvent *event, Error *error);

/* How many refusals were recorded for it after that position, by any process. */
bool agent_log_count_refusals(Db *db, const Workspace *workspace, int64_t after, int64_t *count,
                              Error *error);

/* confine_to_agent, after which the database can no longer be opened, but stays usable. */
bool agent_log_confine(Db *db, const Workspace *workspace, const Policy *policy, Error *error);

/* False for a row of another kind. */
bool agent_log_read(Arena *arena, const HistoryRow *row, AgentName *name, AgentEvent *event);

/* Adds `branch`, `repo`, `act`, `refused`, `rule` and `target` to the object, for such a row. */
void agent_log_add_json(const HistoryRow *row, json_t *json);
