#include "tui/dispatch.h"

#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "tui/help.h"
#include "tui/term/terminal.h"
#include "tui/themes/chooser.h"

static void quit(Console *console, void *state)
{
    (void)state;
    console->quitting = true;
}

static void help(Console *console, void *state);

static void use_terminal(void *state, Act act)
{
    (void)state;
    (act == ACT_SUSPEND ? terminal_suspend : terminal_repaint)();
}

static const Handler console_handlers[] = {
    {ACT_QUIT, quit},
    {ACT_HELP, help},
    {ACT_THEME, chooser_open},
    {ACT_REPAINT, .run_act = use_terminal},
    {ACT_SUSPEND, .run_act = use_terminal},
    {0},
};

/* With `now`, it passes over those that do not apply at the moment. */
static const Handler *find_handler(const Console *console, Act act, bool now)
{
    const Handler *const tables[] = {console->current->view->handlers,
                                     console->current->view->shared_handlers, console_handlers};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        for (const Handler *handler = tables[i]; handler && (handler->run || handler->run_act);
             handler++)
            if (handler->act == act &&
                (!now || !handler->applies || handler->applies(console->current->state)))
                return handler;
    return NULL;
}

static OpenView *view_shown_by(const Console *console, Act act)
{
    VEC_EACH (open, &console->views)
        if (open->view->shown_by == act)
            return open;
    return NULL;
}

bool dispatch_is_typing(const Console *console)
{
    const OpenView *current = console->current;
    return current->view->typing && current->view->typing(current->state);
}

/* Whether the action belongs to the current view at all. */
static bool belongs_here(const Console *console, Act act)
{
    ActionGroup group = action_rows[act].group;
    return group == GROUP_MOVE || (group == GROUP_TYPE && console->current->view->type) ||
           find_handler(console, act, false) || view_shown_by(console, act);
}

static void help(Console *console, void *state)
{
    (void)state;
    help_open(console, belongs_here);
}

const Handler *dispatch_has(Console *console, Act act, const Refusal **refusal)
{
    const Handler *handler = find_handler(console, act, true);
    void *state = console->current->state;
    if (!handler || (console->dialog && !action_rows[act].in_dialogs))
        return NULL;
    *refusal = handler->refusal ? handler->refusal(console, state) : NULL;
    return handler;
}

static void refuse_early(Console *console, const char *what)
{
    console_notify(console, ROLE_ERROR, "that key came before this %s was drawn, so it did nothing",
                   what);
}

static bool run_action(Console *console, const InputEvent *event)
{
    /* F7 alone decides unasked, so where it may not be one, it asks as F8 does. */
    Key key = event->doubtful && event->key == K_F(7) ? K_F(8) : event->key;
    AUTO_ERROR Error shown_on_approval = {0};
    for (Act act = 0; act < ACT_COUNT; act++) {
        const Refusal *refusal;
        if (!actions_has_key(act, key))
            continue;
        if (!console->dialog && view_shown_by(console, act)) {
            console->current = view_shown_by(console, act);
            return true;
        }
        if (act == ACT_APPROVE)
            console_reload_policy(console, &shown_on_approval);
        const Handler *handler = dispatch_has(console, act, &refusal);
        if (!handler)
            continue;
        if (event->early && action_rows[act].decides)
            refuse_early(console, "receipt");
        else if (refusal)
            console_notify(console, ROLE_ERROR, "%s", refusal->reason);
        else if (handler->run)
            handler->run(console, console->current->state);
        else
            handler->run_act(console->current->state, act);
        return true;
    }
    return false;
}

/* The dialog is set aside meanwhile, since its callback may open the next one. */
static void give_to_dialog(Console *console, const InputEvent *event)
{
    Dialog *dialog = console->dialog;
    if (dialog->decides && event->early && event->key != K_ESCAPE) {
        refuse_early(console, "question");
        return;
    }
    bool says_yes =
        event->key == K_ENTER || (!dialog->kind->paste && (event->key == 'y' || event->key == 'Y'));
    if (dialog->decides && event->doubtful && says_yes) {
        console_notify(console, ROLE_ERROR,
                       "that key may have been part of a paste, so it did nothing");
        return;
    }
    console->dialog = NULL;
    DialogOutcome outcome = DIALOG_CLOSES;
    if (event->kind == INPUT_PASTE)
        outcome = dialog->kind->paste(dialog, console, event);
    else if (event->key != K_ESCAPE)
        outcome = dialog->kind->key(dialog, console, event->key);
    else if (dialog->dismissed)
        dialog->dismissed(console, dialog->context);
    if (outcome == DIALOG_STAYS && !console->dialog)
        console->dialog = dialog;
    else
        dialog_free(dialog);
}

static void on_key(Console *console, const InputEvent *event)
{
    const OpenView *current = console->current;
    Key key = event->key;
    Act act = actions_for_widget(key);
    /* Nothing is run, decided or typed unseen. */
    bool leaves = actions_has_key(ACT_QUIT, key) || actions_has_key(ACT_SUSPEND, key);
    if (console->too_small && (!leaves || (keys_is_printable(key) && dispatch_is_typing(console))))
        return;
    if (console->dialog) {
        if (keys_is_printable(key) || !run_action(console, event))
            give_to_dialog(console, event);
    } else if (dispatch_is_typing(console) && (keys_is_printable(key) || key == K_ENTER)) {
        current->view->type(current->state, key);
    } else if (!run_action(console, event) && act != ACT_NONE) {
        current->view->move(current->state, act);
    }
}

static void on_paste(Console *console, const InputEvent *event)
{
    if (console->dialog && console->dialog->kind->paste) {
        give_to_dialog(console, event);
        return;
    }
    console_close_dialog(console);
    VEC_EACH (open, &console->views)
        if (open->view->paste && (open == console->current || !dispatch_is_typing(console))) {
            console->current = open;
            open->view->paste(console, open->state, event->text);
            return;
        }
}

void dispatch_event(Console *console, const InputEvent *event)
{
    AUTO_ARENA Arena arena = {0};
    if (!actions_has_key(ACT_REPAINT, event->key) || keys_is_printable(event->key))
        pager_free(&console->notice);
    if (event->kind == INPUT_KEY)
        on_key(console, event);
    else if (event->kind == INPUT_PASTE)
        on_paste(console, event);
    else
        console_notify(console, ROLE_ERROR, "nothing was pasted: a snippet holds at most %s",
                       text_size(&arena, INTAKE_LIMIT));
}
