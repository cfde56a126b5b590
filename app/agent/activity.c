#include "app/agent/activity.h"

#include "app/agent/inbox.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/hosts.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/upstream.h"

enum { RECENT_ROWS = 300, OLDER_PUSHES = 20 };

#define UNLISTED "host_not_allowed"

/* The proxy's target is METHOD URL for a request, and HOST:PORT for a connection. */
static bool read_host(Arena *arena, const AgentEvent *event, Host *host)
{
    if (!text_is_among(text_or_empty(event->rule), UNLISTED " private_address"))
        return false;
    const char *site = event->target, *url = strchr(site, ' ');
    int usual = 0;
    if (text_equal(event->act, "request")) {
        if (!url || !(text_starts(url, " http://") || text_starts(url, " https://")))
            return false;
        usual = text_starts(url, " https") ? HTTPS_PORT : HTTP_PORT;
        site = strchr(url, '/') + 2;
    }
    if (!host_read(arena, text_until(arena, site, "/"), host))
        return false;
    host->port = host->port ? host->port : usual;
    return host->port && !text_equal(host->name, AGENT_SERVICES_HOST);
}

/* A run knows only the policy that it started with. */
static HostState host_state(const AgentActivity *agent, const char *at, Host host)
{
    if (!agent->runs.len)
        return hosts_are_naming(&agent->workspace.policy->egress_allow, host) ? HOST_GIVEN
                                                                              : HOST_LEFT;
    HostState state = HOST_GIVEN;
    VEC_EACH (run, &agent->runs) {
        if (hosts_are_naming(&run->allowed, host))
            continue;
        if (strcmp(at, run->started) >= 0 && !hosts_are_naming(&run->declined, host))
            return HOST_WAITS;
        state = HOST_LEFT;
    }
    return state;
}

bool activity_is_alike(const Happening *one, const Happening *other)
{
    return text_equal(one->host, other->host) &&
           (one->host || (text_equal(one->event.target, other->event.target) &&
                          text_equal(one->event.rule, other->event.rule)));
}

static void add_refusal(Arena *arena, AgentActivity *agent, Happening new)
{
    Host host = {0};
    if (read_host(arena, &new.event, &host))
        new.host = host_spell(arena, host);
    VEC_EACH (old, &agent->refusals)
        if (activity_is_alike(old, &new)) {
            old->times++;
            return;
        }
    if (new.host)
        new.state = host_state(agent, new.at, host);
    agent->waiting += new.state == HOST_WAITS;
    VEC_PUSH(arena, &agent->refusals, new);
}

static void add_rows(Arena *arena, AgentActivity *agent, const HistoryPage *rows)
{
    const char *origin = agent_origin(arena, &agent->workspace);
    VEC_EACH (row, rows) {
        /* A run may have been started from another worktree. */
        bool is_its = text_equal(row->origin, origin);
        VEC_EACH (run, &agent->runs)
            is_its |= text_equal(row->origin, run->origin);
        Happening new = {row->position, row->at, .times = 1};
        if (!is_its || !agent_log_read(arena, row, &(AgentName){0}, &new.event))
            continue;
        if (new.event.refused)
            add_refusal(arena, agent, new);
        if (!new.event.refused || text_equal(new.event.act, "push"))
            VEC_PUSH(arena, &agent->deeds, new);
    }
}

static int by_urgency(const void *a, const void *b)
{
    const Happening *one = a, *other = b;
    int waits = (other->state == HOST_WAITS) - (one->state == HOST_WAITS);
    return waits ? waits : (one->position < other->position) - (one->position > other->position);
}

/* A flood of other refusals hides neither a host nor a push. */
bool activity_read(Db *db, Arena *arena, AgentActivity *agent, Error *error)
{
    if (agent->is_read)
        return true;
    agent->is_read = true;
    const char *branch = secrets_mask_text(arena, agent->workspace.branch);
    HistoryFilter recent = {.origin = AGENT_ORIGIN, .branch = branch, .files = true};
    HistoryPage rows = {0};
    if (!history_list(db, &recent, RECENT_ROWS, arena, &rows, error))
        return false;
    HistoryFilter hosts = recent, pushes = recent;
    hosts.before = pushes.before = rows.len ? rows.items[rows.len - 1].position : 0;
    hosts.rule = UNLISTED;
    pushes.name = arena_printf(arena, BRANCH_REFS "%s", branch);
    if (rows.len == RECENT_ROWS && !(history_list(db, &hosts, RECENT_ROWS, arena, &rows, error) &&
                                     history_list(db, &pushes, OLDER_PUSHES, arena, &rows, error)))
        return false;
    add_rows(arena, agent, &rows);
    VEC_SORT(&agent->refusals, by_urgency);
    return true;
}

bool activity_list(Db *db, Arena *arena, const Policy *policy, AgentActivities *all, Error *error)
{
    Workspaces workspaces = {0};
    AgentActivities stopped = {0};
    bool ok = workspace_list(arena, policy, NULL, &workspaces, error);
    VEC_EACH (workspace, &workspaces) {
        AgentActivity agent = {*workspace, runs_find(arena, workspace),
                               inbox_list(arena, workspace, false).len};
        ok = ok && (!agent.runs.len || activity_read(db, arena, &agent, error));
        AgentActivities *list = agent.runs.len ? all : &stopped;
        VEC_PUSH(arena, list, agent);
    }
    VEC_EACH (agent, &stopped)
        VEC_PUSH(arena, all, *agent);
    return ok;
}
