#include "db/agent_log.h"

#include "db/chain.h"
#include "db/sql.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/workspace/confine.h"

#include <string.h>

#define KIND "agent"
#define REFUSED " refused"

/* The search index is rebuilt from `texts`, so the words are kept there. */
static bool add_words(Db *db, int64_t position, const char *words, Error *error)
{
    const SqlValue *values = SQL_VALUES(sql_int(position), sql_text(words));
    return sql_run(db, "INSERT INTO texts VALUES (?, '', ?, '{}', x'')", values, error) &&
           sql_run(db, "INSERT INTO search (rowid, words, source) VALUES (?, ?, x'')", values,
                   error);
}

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
    int64_t position;
    return chain_append(db, link, &position, error) && add_words(db, position, words, error) &&
           tags_add_attempt(db, position, link.actor, link.name, link.rules, error);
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

static bool append_all(Db *db, const Workspace *workspace, const AgentBacklog *backlog,
                       Error *error)
{
    VEC_EACH (event, &backlog->events)
        if (!append(db, workspace, event, error))
            return false;
    return true;
}

bool agent_log_write(Db *db, const Workspace *workspace, const AgentBacklog *backlog, Error *error)
{
    bool ok =
        !backlog->events.len || (sql_begin(db, DB_WRITE, error) &&
                                 sql_end(db, append_all(db, workspace, backlog, error), error));
    /* A supervisor keeps its connection, whose cache would grow with the record. */
    sqlite3_db_release_memory(db->sqlite);
    return ok;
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

/* It is left with no need of temporary files. */
bool agent_log_confine(Db *db, const Workspace *workspace, const Policy *policy, Error *error)
{
    return sql_script(db, "PRAGMA temp_store = MEMORY", error) && db_hold_journal(db, error) &&
           confine_to_agent(workspace, policy, error);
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

void agent_log_add_json(const HistoryRow *row, json_t *json)
{
    AUTO_ARENA Arena arena = {0};
    AgentName name;
    AgentEvent event;
    if (agent_log_read(&arena, row, &name, &event))
        json_object_update_new(json,
                               json_pack("{ss, ss, ss, sb, ss?, ss}", "branch", name.branch, "repo",
                                         name.repo, "act", event.act, "refused", event.refused,
                                         "rule", event.rule, "target", event.target));
}
