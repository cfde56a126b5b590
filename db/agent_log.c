#include "db/agent_log.h"

#include "db/chain.h"
#include "db/sql.h"
#include "db/tags.h"
#include "engine/agent/confine.h"
#include "engine/base/text.h"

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
                 .name = chain_storable(&arena, event->target),
                 .state =
                     arena_printf(&arena, "%s%s", text_or_empty(chain_storable(&arena, event->act)),
                                  event->refused ? REFUSED : ""),
                 .rules = chain_storable(&arena, event->rule),
                 .note = chain_storable(&arena, event->reason)};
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

bool agent_log_record(Db *db, const Workspace *workspace, const AgentEvent *event, Error *error)
{
    bool is_push = text_equal(event->act, "push");
    if (event->refused && !agent_log_count_refusal(workspace) && !is_push)
        return true;
    /* The agent waits while its supervisor writes, and refusals come in bursts. */
    bool quiet = !is_push && !text_equal(event->act, "end");
    bool ok = chain_begin_event(db, quiet, error) && append(db, workspace, event, error);
    return chain_end_event(db, quiet, ok, error);
}

/* A read opens its side files, and it is left with no need of temporary ones. */
bool agent_log_confine(Db *db, const Workspace *workspace, const Policy *policy, Error *error)
{
    int64_t head;
    return sql_script(db, "PRAGMA temp_store = MEMORY", error) && db_head(db, &head, error) &&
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
