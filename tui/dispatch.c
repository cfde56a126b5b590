#include "tui/dispatch.h"

#include "engine/base/text.h"
#include "engine/intake/intake.h"
#include "tui/help.h"
#include "tui/term/terminal.h"
#include "tui/themes/chooser.h"

static void quit(App *app, void *state)
{
    (void)state;
    app->quitting = true;
}

static void help(App *app, void *state)
{
    (void)state;
    app_open_dialog(app, help_new(app));
}

static void theme(App *app, void *state)
{
    (void)state;
    app_open_dialog(app, chooser_new(app));
}

static void repaint(App *app, void *state)
{
    (void)app, (void)state;
    terminal_repaint();
}

static void suspend(App *app, void *state)
{
    (void)app, (void)state;
    terminal_suspend();
}

static const Handler console_handlers[] = {
    {ACT_QUIT, quit},       {ACT_HELP, help},       {ACT_THEME, theme},
    {ACT_REPAINT, repaint}, {ACT_SUSPEND, suspend}, {0},
};

/* With `now`, it passes over those that do not apply at the moment. */
static const Handler *find_handler(const App *app, Act act, bool now)
{
    const Handler *const tables[] = {app->current->view->handlers,
                                     app->current->view->shared_handlers, console_handlers};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        for (const Handler *handler = tables[i]; handler && handler->run; handler++)
            if (handler->act == act &&
                (!now || !handler->applies || handler->applies(app->current->state)))
                return handler;
    return NULL;
}

static OpenView *view_shown_by(const App *app, Act act)
{
    VEC_EACH (open, &app->views)
        if (open->view->shown_by == act)
            return open;
    return NULL;
}

bool dispatch_is_typing(const App *app)
{
    const OpenView *current = app->current;
    return current->view->typing && current->view->typing(current->state);
}

bool dispatch_knows(const App *app, Act act)
{
    ActionGroup group = actions_row(act)->group;
    return group == GROUP_MOVE || (group == GROUP_TYPE && app->current->view->type) ||
           find_handler(app, act, false) || view_shown_by(app, act);
}

bool dispatch_offers(App *app, Act act, const Refusal **refusal)
{
    const Handler *handler = find_handler(app, act, true);
    void *state = app->current->state;
    if (!handler || (app->dialog && !actions_row(act)->in_dialogs))
        return false;
    *refusal = handler->refusal ? handler->refusal(app, state) : NULL;
    return true;
}

static void refuse_early(App *app, const char *what)
{
    app_notify(app, ROLE_ERROR, "that key came before this %s was drawn, so it did nothing", what);
}

static bool run_action(App *app, const InputEvent *event)
{
    AUTO_ERROR Error shown_on_approval = {0};
    for (Act act = 0; act < ACT_COUNT; act++) {
        const Refusal *refusal;
        if (!actions_has_key(act, event->key))
            continue;
        if (!app->dialog && view_shown_by(app, act)) {
            app->current = view_shown_by(app, act);
            return true;
        }
        if (act == ACT_APPROVE)
            app_reload_policy(app, &shown_on_approval);
        if (!dispatch_offers(app, act, &refusal))
            continue;
        if (event->early && actions_row(act)->decides)
            refuse_early(app, "receipt");
        else if (refusal)
            app_notify(app, ROLE_ERROR, "%s", refusal->reason);
        else
            find_handler(app, act, true)->run(app, app->current->state);
        return true;
    }
    return false;
}

/* The dialog is set aside meanwhile, since its callback may open the next one. */
static void give_to_dialog(App *app, const InputEvent *event)
{
    Dialog *dialog = app->dialog;
    if (dialog->decides && event->early && event->key != K_ESCAPE) {
        refuse_early(app, "question");
        return;
    }
    app->dialog = NULL;
    DialogOutcome outcome = DIALOG_CLOSES;
    if (event->kind == INPUT_PASTE)
        outcome = dialog->kind->paste(dialog, app, event);
    else if (event->key != K_ESCAPE)
        outcome = dialog->kind->key(dialog, app, event->key);
    else if (dialog->dismissed)
        dialog->dismissed(app, dialog->context);
    if (outcome == DIALOG_STAYS)
        app_open_dialog(app, dialog);
    else
        dialog_free(dialog);
}

static void on_key(App *app, const InputEvent *event)
{
    const OpenView *current = app->current;
    Key key = event->key;
    Act act;
    /* Nothing is run, decided or typed unseen. */
    bool leaves = actions_has_key(ACT_QUIT, key) || actions_has_key(ACT_SUSPEND, key);
    if (app->too_small && (!leaves || (keys_is_printable(key) && dispatch_is_typing(app))))
        return;
    if (app->dialog) {
        if (keys_is_printable(key) || !run_action(app, event))
            give_to_dialog(app, event);
    } else if (dispatch_is_typing(app) && (keys_is_printable(key) || key == K_ENTER)) {
        current->view->type(current->state, key);
    } else if (!run_action(app, event) && actions_find_for_widget(key, &act)) {
        current->view->move(current->state, act);
    }
}

static void on_paste(App *app, const InputEvent *event)
{
    if (app->dialog && app->dialog->kind->paste) {
        give_to_dialog(app, event);
        return;
    }
    app_open_dialog(app, NULL);
    VEC_EACH (open, &app->views)
        if (open->view->paste && (open == app->current || !dispatch_is_typing(app))) {
            app->current = open;
            open->view->paste(app, open->state, event->text);
            return;
        }
}

void dispatch_event(App *app, const InputEvent *event)
{
    AUTO_ARENA Arena arena = {0};
    if (!actions_has_key(ACT_REPAINT, event->key) || keys_is_printable(event->key))
        pager_free(&app->notice);
    if (event->kind == INPUT_KEY)
        on_key(app, event);
    else if (event->kind == INPUT_PASTE)
        on_paste(app, event);
    else
        app_notify(app, ROLE_ERROR, "nothing was pasted: a snippet holds at most %s",
                   text_size(&arena, INTAKE_LIMIT));
}
