/* Agents: who runs, what each was refused and has pushed. It follows them while it is not shown
 * too, for the header and the bell. */
#include "app/branch/subject.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "tui/alert.h"
#include "tui/review/handlers.h"
#include "tui/views/agents/state.h"

#include <sys/epoll.h>
#include <sys/inotify.h>
#include <unistd.h>

/* An agent can be refused, or print, thousands of times a second. */
enum { BETWEEN_READINGS_MS = 100 };

AgentActivity *agents_selected(const AgentsView *view)
{
    return view->all.len ? &view->all.items[view->agents.selected] : NULL;
}

const Happening *agents_selected_refusal(const AgentsView *view)
{
    const AgentActivity *agent = agents_selected(view);
    return agent && agent->refusals.len ? &agent->refusals.items[view->refusals.selected] : NULL;
}

static const AgentActivity *find_agent(const AgentActivities *all, const AgentActivity *like)
{
    VEC_EACH (agent, all)
        if (like && text_equal(agent->workspace.folder, like->workspace.folder))
            return agent;
    return NULL;
}

static const Happening *find_refusal(const AgentActivity *agent, const Happening *like)
{
    for (size_t at = 0; agent && like && at < agent->refusals.len; at++)
        if (activity_is_alike(&agent->refusals.items[at], like))
            return &agent->refusals.items[at];
    return NULL;
}

static void close_ends(AgentsView *view)
{
    VEC_EACH (end, &view->ends)
        fd_close(end);
    VEC_FREE(&view->ends);
    fd_close(&view->wakes);
}

static void add_wake(const AgentsView *view, int fd)
{
    (void)epoll_ctl(view->wakes, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN});
}

/* The record tells of most things. It does not of a run that is killed, or of what a run prints. */
static void watch(AgentsView *view)
{
    AUTO_ARENA Arena arena = {0};
    close_ends(view);
    if (!view->all.len)
        return;
    view->wakes = epoll_create1(EPOLL_CLOEXEC);
    if (view->files < 0)
        view->files = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    add_wake(view, view->files);
    VEC_EACH (agent, &view->all) {
        bool is_followed = view->shows_output && agent == agents_selected(view) &&
                           view->console->current && view->console->current->state == view;
        (void)inotify_add_watch(view->files, runs_folder(&arena, &agent->workspace),
                                IN_MOVED_TO | IN_DELETE | IN_DELETE_SELF |
                                    (is_followed ? IN_MODIFY : 0));
        VEC_EACH (run, &agent->runs) {
            int end = runs_watch(run);
            VEC_PUSH(NULL, &view->ends, end);
            add_wake(view, end);
            view->is_stale |= !runs_is_alive(run);
        }
    }
}

static void read_selected(AgentsView *view)
{
    AUTO_ERROR Error error = {0};
    AgentActivity *agent = agents_selected(view);
    Db *db = agent ? console_db(view->console, &error) : NULL;
    if (agent && !(db && activity_read(db, &view->arena, agent, &error)))
        view->failure = arena_strdup(&view->arena, error.message);
    view->refusals.count = agent ? (int)agent->refusals.len : 0;
    view->output =
        agent && view->shows_output ? agent_launch_output(&view->arena, &agent->workspace) : NULL;
    watch(view);
}

static void tell_of_new_hosts(AgentsView *view, const AgentActivities *before)
{
    AUTO_ARENA Arena arena = {0};
    Console *console = view->console;
    VEC_EACH (agent, &view->all)
        VEC_EACH (refusal, &agent->refusals) {
            if (refusal->state != HOST_WAITS)
                continue;
            const Happening *old = find_refusal(find_agent(before, agent), refusal);
            if (old && old->state == HOST_WAITS)
                continue;
            alert_ring(console, "an agent was refused a host");
            if (console->current->state != view && !console->dialog && !console->notice.text.size)
                console_notify(console, ROLE_NOTICE, "the agent on %s was refused %s; %s shows it",
                               agent->workspace.branch, refusal->host,
                               actions_key_name(&arena, ACT_SHOW_AGENTS, true));
        }
}

static void read_all(AgentsView *view)
{
    Console *console = view->console;
    AUTO_ERROR Error error = {0};
    Arena old = view->arena;
    AgentActivities before = view->all;
    const AgentActivity *agent = agents_selected(view);
    const Happening *refusal =
        view->focus == AGENTS_REFUSALS ? agents_selected_refusal(view) : NULL;
    char events[4096];
    for (int reads = 0; reads < 256 && read(view->files, events, sizeof events) > 0; reads++)
        continue;
    view->arena = (Arena){0};
    view->all = (AgentActivities){0};
    view->is_stale = false;
    Db *db = console_db(console, &error);
    if (db)
        (void)activity_list(db, &view->arena, &console->policy, &view->all, &error);
    view->failure = arena_strdup(&view->arena, error.message);
    agent = find_agent(&view->all, agent);
    view->agents.count = (int)view->all.len;
    view->agents.selected = agent ? (int)(agent - view->all.items) : 0;
    read_selected(view);
    refusal = find_refusal(agent, refusal);
    view->refusals.selected = refusal ? (int)(refusal - agent->refusals.items) : 0;
    console->has_agents = view->all.len;
    console->hosts_waiting = 0;
    VEC_EACH (each, &view->all)
        console->hosts_waiting += each->waiting;
    if (view->read_ms)
        tell_of_new_hosts(view, &before);
    view->changes = console->changes;
    view->read_ms = clock_ms();
    arena_free(&old);
}

static Wait wait_for_news(void *state)
{
    const AgentsView *view = state;
    int64_t left = view->read_ms + BETWEEN_READINGS_MS - clock_ms();
    if (view->is_stale || view->changes != view->console->changes)
        return (Wait){-1, left > 0 ? (int)left : 0};
    return (Wait){view->wakes, -1};
}

static bool wake(Console *console, void *state)
{
    AgentsView *view = state;
    view->is_stale = true;
    if (clock_ms() < view->read_ms + BETWEEN_READINGS_MS)
        return false;
    bool had_agents = view->all.len;
    read_all(view);
    return had_agents || view->all.len || console->current->state == view;
}

static void refresh(Console *console, void *state, bool entered)
{
    AgentsView *view = state;
    AUTO_ERROR Error shown_by_a_start = {0};
    if (!entered)
        return;
    (void)console_reload_policy(console, &shown_by_a_start);
    read_all(view);
    /* A person who comes for a host finds it selected. */
    for (int at = view->agents.count; at-- > 0 && !agents_selected(view)->waiting;)
        if (view->all.items[at].waiting) {
            view->agents.selected = at;
            view->focus = AGENTS_LIST;
            read_all(view);
        }
}

static void move(void *state, Act act)
{
    AgentsView *view = state;
    if (view->focus == AGENTS_DEEDS) {
        pager_move(&view->deeds, act);
    } else if (view->focus == AGENTS_REFUSALS) {
        list_move(&view->refusals, act);
    } else {
        list_move(&view->agents, act);
        read_selected(view);
        view->refusals.selected = 0;
        pager_free(&view->deeds);
    }
}

static void arrange(void *state, Act act)
{
    AgentsView *view = state;
    if (act == ACT_NEXT_PAGE || act == ACT_PREVIOUS_PAGE) {
        view->shows_output = !view->shows_output;
        read_selected(view);
        pager_free(&view->deeds);
    } else {
        int step = act == ACT_NEXT_PANE ? 1 : AGENTS_PANES - 1;
        view->focus = act == ACT_BACK ? AGENTS_LIST : (view->focus + step) % AGENTS_PANES;
    }
}

static void review(Console *console, void *state)
{
    const Workspace *workspace = &agents_selected(state)->workspace;
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    BranchSubject pushed;
    if (!branch_subject_of_agent(&arena, workspace, NULL, &pushed, &error))
        console_show_error(console, &error);
    else if (!pushed.branch.commit)
        console_notify(console, ROLE_ERROR, "the agent on %s has pushed nothing yet",
                       workspace->branch);
    else
        branch_show_review(console, workspace->repo, workspace->branch, false);
}

static void offer(void *state, Offers *offers)
{
    const AgentsView *view = state;
    const Happening *refusal = agents_selected_refusal(view);
    bool any = view->all.len, on_host = refusal && refusal->host;
    const Handler rows[] = {
        {ACT_ALLOW_HOST, on_host, agents_ask_allow},
        {ACT_OPEN_ROW, any, review, .label = "Review"},
        {ACT_OPEN_ROW, on_host && view->focus == AGENTS_REFUSALS, agents_ask_allow, .label = ""},
        {ACT_START_AGENT, true, agents_ask_start},
        {ACT_STOP_AGENT, any && agents_selected(view)->runs.len, agents_ask_stop},
        {ACT_NEXT_PAGE, any, .run_act = arrange, .label = view->shows_output ? "Pushes" : "Output"},
        {ACT_PREVIOUS_PAGE, any, .run_act = arrange},
        {ACT_NEXT_PANE, any, .run_act = arrange},
        {ACT_PREVIOUS_PANE, any, .run_act = arrange},
        {ACT_BACK, true, .run_act = arrange},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
}

static bool open_view(Console *console, void *state, Error *error)
{
    (void)error;
    *(AgentsView *)state = (AgentsView){console, .wakes = -1, .files = -1};
    read_all(state);
    return true;
}

static void close_view(void *state)
{
    AgentsView *view = state;
    close_ends(view);
    fd_close(&view->files);
    pager_free(&view->deeds);
    arena_free(&view->arena);
    arena_free(&view->asked);
}

const View agents_view = {
    .name = "Agents",
    .shown_by = ACT_SHOW_AGENTS,
    .offer = offer,
    .size = sizeof(AgentsView),
    .open = open_view,
    .close = close_view,
    .draw = agents_draw,
    .move = move,
    .refresh = refresh,
    .wait = wait_for_news,
    .wake = wake,
};
