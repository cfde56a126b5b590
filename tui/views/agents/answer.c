/* Allowing a host and stopping a run. Each holds for the runs that there were at the question. */
#include "tui/views/agents/state.h"
#include "tui/widgets/menu.h"

enum { WIDE_DIALOG = 76 };

static void remember_agent(AgentsView *view)
{
    Arena *arena = &view->asked;
    const Workspace *shown = &agents_selected(view)->workspace;
    arena_free(arena);
    view->asked_of = (Workspace){shown->policy, arena_strdup(arena, shown->branch),
                                 arena_strdup(arena, shown->repo),
                                 .folder = arena_strdup(arena, shown->folder), .lock = -1};
    view->allowance = (Allowance){&view->asked_of, runs_find(arena, shown)};
}

static void answer(Console *console, void *context, size_t index)
{
    AUTO_ERROR Error error = {0};
    AgentsView *view = context;
    Allowance *allowance = &view->allowance;
    allowance->span = allowance->runs.len || !index ? (AllowSpan)index : ALLOW_FOR_GOOD;
    if (!allowance->runs.len && allowance->span == ALLOW_NOT)
        return;
    Db *db = console_db(console, &error);
    if (db && agent_allow(db, &view->asked, allowance, &error) == DECIDE_RECORDED &&
        (allowance->span != ALLOW_FOR_GOOD || console_reload_policy(console, &error)))
        console_notify(console, ROLE_NOTICE, "%s", allowance_words(&view->asked, allowance));
    else
        console_show_error(console, &error);
}

/* The first choice widens nothing, so that two stray Enters do not. */
void agents_ask_allow(Console *console, void *state)
{
    static const char *const running[] = {[ALLOW_NOT] = "Change nothing, and stop asking",
                                          [ALLOW_FOR_RUN] = "Allow it for this run",
                                          [ALLOW_FOR_GOOD] = "Allow it for good"};
    static const char *const stopped[] = {"Change nothing", "Allow it for good"};
    AgentsView *view = state;
    const Happening *refusal = agents_selected_refusal(view);
    remember_agent(view);
    Allowance *allowance = &view->allowance;
    allowance->host = arena_strdup(&view->asked, refusal->host);
    bool runs = allowance->runs.len;
    Dialog *dialog = menu_open(console, "Allow this host?", runs ? running : stopped,
                               runs ? ARRAY_LEN(running) : ARRAY_LEN(stopped), answer, view);
    dialog->decides = true;
    dialog->width = WIDE_DIALOG;
    Pager *body = &dialog->body;
    pager_add(body, ROLE_STRONG, allowance->host);
    pager_begin(body, 0, ROLE_TEXT, "for %s in %s", view->asked_of.branch, view->asked_of.repo);
    pager_lines(body, 0, ROLE_TEXT,
                "\nIt could then send this host anything but a known secret, even if that is on "
                "your own network.");
    pager_lines(body, 0, ROLE_MUTED, "For good, it is added for every agent under this policy:");
    pager_lines(body, 0, ROLE_MUTED, allowance_policy_path(&view->asked, allowance));
}

static void stop(Console *console, void *context, size_t index)
{
    AUTO_ERROR Error error = {0};
    AgentsView *view = context;
    if (!index)
        return;
    VEC_EACH (run, &view->allowance.runs)
        (void)runs_signal(run, index == 1 ? SIGTERM : SIGKILL, &error);
    if (error.message)
        console_show_error(console, &error);
}

void agents_ask_stop(Console *console, void *state)
{
    static const char *const choices[] = {"Leave it running", "Ask it to end", "Kill it"};
    AgentsView *view = state;
    remember_agent(view);
    Dialog *dialog =
        menu_open(console, "Stop this agent?", choices, ARRAY_LEN(choices), stop, view);
    dialog->decides = true;
    dialog->width = WIDE_DIALOG;
    pager_begin(&dialog->body, 0, ROLE_STRONG, "%s in %s", view->asked_of.branch,
                view->asked_of.repo);
    pager_lines(&dialog->body, 0, ROLE_TEXT, "Its clone and home are kept for its next run.");
}
