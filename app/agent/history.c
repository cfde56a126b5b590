#include "app/agent/history.h"

#include "app/history.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/upstream.h"

#include <unistd.h>

/* A workspace may have been made from another worktree. */
static bool find_repos(Arena *arena, const char *given, Strings *repos, Error *error)
{
    Policy policy = {.places = places_find(arena)};
    Repository repository = {0};
    AUTO_ERROR Error none = {0};
    if (given && access(given, F_OK) < 0)
        repository.top = places_absolute(arena, policy.places.home, given);
    else if (!repository_find(arena, given ? given : ".", &repository, given ? error : &none))
        return !given;
    Workspaces all = {0};
    VEC_PUSH(arena, repos, secrets_mask_text(arena, repository.top));
    if (!workspace_list(arena, &policy, repository.top, &all, error))
        return false;
    VEC_EACH (workspace, &all)
        VEC_PUSH(arena, repos, secrets_mask_text(arena, workspace->repo));
    return true;
}

static AgentEvent event_of(Arena *arena, const HistoryRow *row)
{
    AgentEvent event = {.target = row->name, .rule = *row->rules ? row->rules : NULL};
    if (agent_log_read(arena, row, &(AgentName){0}, &event))
        return event;
    event.act = row->has_verdict ? "check" : "file";
    event.refused = !row->has_verdict && text_equal(row->state, "refused");
    if (!row->has_verdict)
        event.reason =
            event.refused ? row->title : arena_printf(arena, "%s; %s", row->state, row->title);
    return event;
}

static bool visit(const HistoryRow *row, Arena *arena, void *context)
{
    AgentHistory *history = context;
    AgentName name;
    return !agent_origin_read(arena, row->origin, &name) ||
           (history->repos.len && !strings_contain(&history->repos, name.repo)) ||
           history->visit(history, row, name, event_of(arena, row));
}

bool agent_history(Arena *arena, AgentHistory *history, Error *error)
{
    history->branch = history->branch ? branch_short_name(history->branch) : NULL;
    HistoryFilter filter = {.origin = AGENT_ORIGIN,
                            .branch = secrets_mask_text(arena, history->branch),
                            .files = true,
                            .oldest_first = true};
    AUTO_DB Db *db = find_repos(arena, history->repo, &history->repos, error)
                         ? db_open(NULL, DB_READ, error)
                         : NULL;
    return db && history_each(db, filter, SIZE_MAX, visit, history, error);
}
