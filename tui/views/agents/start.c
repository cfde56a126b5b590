/* Starting an agent: its repository if that is not plain, its branch, its command and its place. */
#include "engine/base/text.h"
#include "engine/workspace/upstream.h"
#include "tui/text/words.h"
#include "tui/views/agents/state.h"
#include "tui/widgets/menu.h"
#include "tui/widgets/prompt.h"
#include "tui/widgets/task.h"

#define TITLE "Start an agent"

static bool work(void *context, Buf *answer, Error *error)
{
    const AgentLaunch *launch = context;
    if (!agent_launch(launch, error))
        return false;
    task_say(answer, ROLE_TEXT,
             "The agent on %s was started %s. It goes on if you quit the console.", launch->branch,
             launch->place == LAUNCH_IN_TMUX ? "in its own window"
                                             : "in the background, and F9 shows its output");
    return true;
}

static void take_place(Console *console, void *context, size_t index)
{
    AgentsView *view = context;
    view->launch.place = (LaunchPlace)index;
    task_open(console, TITLE, "Making its clone and its cage", work, &view->launch, NULL);
}

static bool take_command(Console *console, void *context, const char *text, Error *error)
{
    static const char *const places[] = {[LAUNCH_IN_BACKGROUND] =
                                             "In the background, with no input",
                                         [LAUNCH_IN_TMUX] = "In a new tmux window"};
    AgentsView *view = context;
    view->launch.argv = (Strings){0};
    if (!words_split(&view->asked, text, &view->launch.argv, error))
        return false;
    if (!view->launch.argv.len)
        return error_set(error, "name the agent's command");
    if (agent_launch_has_tmux())
        menu_open(console, TITLE, places, ARRAY_LEN(places), take_place, view);
    else
        take_place(console, view, LAUNCH_IN_BACKGROUND);
    return true;
}

/* The record spells a control character out, and that would be another command. */
static const char *last_command(AgentsView *view)
{
    AUTO_ERROR Error offers_none = {0};
    Db *db = console_db(view->console, &offers_none);
    VEC_EACH (agent, &view->all) {
        if (!db || !text_equal(agent->workspace.branch, view->launch.branch) ||
            !text_equal(agent->workspace.repo, view->launch.repo) ||
            !activity_read(db, &view->arena, agent, &offers_none))
            continue;
        VEC_EACH (deed, &agent->deeds)
            if (text_equal(deed->event.act, "start"))
                return strstr(deed->event.target, "\\x") ? "" : deed->event.target;
    }
    return "";
}

static bool take_branch(Console *console, void *context, const char *text, Error *error)
{
    AgentsView *view = context;
    view->launch.branch = text_trim(&view->asked, text);
    if (!*view->launch.branch)
        return error_set(error, "name a branch, such as fix-login");
    Dialog *dialog = prompt_open(console, TITLE, "Command", "Start", take_command, view);
    dialog->decides = true;
    pager_begin(&dialog->body, 0, ROLE_STRONG, "%s in %s", view->launch.branch, view->launch.repo);
    pager_lines(&dialog->body, 0, ROLE_MUTED,
                agent_launch_has_tmux()
                    ? "Such as claude, or claude -p \"Fix the login\". No shell reads it."
                    : "Such as claude -p \"Fix the login\". It gets no input: to talk to "
                      "one, run this console in tmux.");
    prompt_prepare(dialog, PROMPT_TEXT, last_command(view));
    return true;
}

static bool take_repository(Console *console, void *context, const char *text, Error *error)
{
    AgentsView *view = context;
    Repository repository;
    const char *folder = places_absolute(&view->asked, console->policy.places.home, text);
    if (!repository_find(&view->asked, folder, &repository, error))
        return false;
    view->launch.repo = repository.top;
    const AgentActivity *shown = agents_selected(view);
    bool resumes = shown && !shown->runs.len && text_equal(shown->workspace.repo, repository.top);
    Dialog *dialog = prompt_open(console, TITLE, "Branch", "Next", take_branch, view);
    pager_begin(&dialog->body, 0, ROLE_STRONG, "In %s", repository.top);
    pager_lines(&dialog->body, 0, ROLE_MUTED,
                "It gets a private clone, and can push only this branch.");
    prompt_prepare(dialog, PROMPT_TEXT, resumes ? shown->workspace.branch : "");
    return true;
}

void agents_ask_start(Console *console, void *state)
{
    AUTO_ERROR Error error = {0}, is_none = {0};
    AgentsView *view = state;
    const AgentActivity *shown = agents_selected(view);
    const Strings *folders = &console->options->folders;
    arena_free(&view->asked);
    view->launch = (AgentLaunch){&console->policy};
    if (!console_reload_policy(console, &error))
        console_show_error(console, &error);
    else if (!take_repository(console, view, folders->len ? folders->items[0] : ".", &is_none))
        prompt_prepare(prompt_open(console, TITLE, "Repository", "Next", take_repository, view),
                       PROMPT_FILE, shown ? shown->workspace.repo : "");
}
