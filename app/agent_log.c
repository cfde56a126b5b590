#include "app/agent_log.h"

#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/text.h"
#include "engine/workspace/confine.h"

#include <string.h>

#define KIND "agent"
#define REFUSED " refused"

static bool append(Db *db, const Workspace *workspace, const AgentEvent *event, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Link link = {.kind = KIND,
                 .actor = agent_origin(&arena, workspace),
                 .name = event->target,
                 .state = arena_printf(&arena, "%s%s", text_or_empty(event->act),
                                       event->refused ? REFUSED : ""),
                 .rules = event->rule,
                 .note = event->reason};
    const char *words =
        arena_printf(&arena, "%s\n%s\n%s\n%s\n%s", link.actor, link.state,
                     text_or_empty(link.rules), text_or_empty(link.name), text_or_empty(link.note));
    return store_event(db, link, words, error);
}

bool agent_log_count_refusal(const Workspace *workspace)
{
    return !workspace->refusals || ++*workspace->refusals <= AGENT_MOST_REFUSALS;
}

void agent_log_add(AgentBacklog *backlog, const Workspace *workspace, const AgentEvent *event)
{
    if (event->refused && !agent_log_count_refusal(workspace) && !text_equal(event->act, "push"))
        return;
    Arena *arena = &backlog->arena;
    VEC_PUSH(arena, &backlog->events,
             (AgentEvent){event->refused, chain_storable(arena, event->rule),
                          chain_storable(arena, event->act), chain_storable(arena, event->target),
                          chain_storable(arena, event->reason)});
}

bool agent_log_write(Db *db, const Workspace *workspace, const AgentBacklog *backlog, Error *error)
{
    if (!backlog->events.len)
        return true;
    if (!transaction_begin(db, DB_WRITE, error))
        return false;
    bool ok = true;
    VEC_EACH (event, &backlog->events)
        ok = ok && append(db, workspace, event, error);
    return transaction_end(db, ok, error);
}

void agent_log_clear(AgentBacklog *backlog)
{
    arena_free(&backlog->arena);
    *backlog = (AgentBacklog){0};
}

bool agent_log_record(Db *db, const Workspace *workspace, const AgentEvent *event, Error *error)
{
    CLEANUP(agent_log_clear) AgentBacklog one = {0};
    agent_log_add(&one, workspace, event);
    return agent_log_write(db, workspace, &one, error);
}

bool agent_log_confine(Db *db, const Workspace *workspace, Error *error)
{
    return db_hold_journal(db, error) && confine_to_agent(workspace, error);
}

bool agent_log_read(Arena *arena, const HistoryRow *row, AgentName *name, AgentEvent *event)
{
    if (!text_equal(row->kind, KIND) || !agent_origin_read(arena, text_or_empty(row->origin), name))
        return false;
    const char *state = text_or_empty(row->state);
    bool refused = text_ends(state, REFUSED);
    *event = (AgentEvent){
        .refused = refused,
        .rule = text_or_null(row->rules),
        .act = arena_copy(arena, state, strlen(state) - (refused ? strlen(REFUSED) : 0)),
        .target = text_or_empty(row->name),
        .reason = text_or_null(row->title)};
    return true;
}
