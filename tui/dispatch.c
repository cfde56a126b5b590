#include "tui/dispatch.h"

#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "tui/term/spots.h"
#include "tui/term/terminal.h"

void offers_add(Offers *offers, const Handler *rows, size_t count)
{
    for (const Handler *row = rows; row < rows + count; row++) {
        offers->belongs[row->act] = true;
        if (row->applies)
            offers->of[row->act] = *row;
    }
}

Offers dispatch_offers(const Console *console)
{
    Offers offers = {0};
    console->offer(console, &offers);
    if (!console->dialog)
        console->current->view->offer(console->current->state, &offers);
    for (Act act = 0; console->dialog && act < ACT_COUNT; act++)
        offers.of[act].applies &= action_rows[act].in_dialogs;
    return offers;
}

OpenView *dispatch_view_shown_by(const Console *console, Act act)
{
    VEC_EACH (open, &console->views)
        if (open->view->shown_by == act)
            return open;
    return NULL;
}

static void refuse_early(Console *console, const char *what)
{
    console_notify(console, ROLE_ERROR, "that key came before this %s was drawn, so it did nothing",
                   what);
}

bool dispatch_action(Console *console, Act act, const InputEvent *event)
{
    /* These alone decide unasked, so where the key may not be one, they ask for a reason. */
    if (event->doubtful && (act == ACT_REJECT || act == ACT_REVOKE))
        act = ACT_REJECT_WITH_REASON;
    if (!console->dialog && dispatch_view_shown_by(console, act)) {
        console->current = dispatch_view_shown_by(console, act);
        return true;
    }
    AUTO_ERROR Error shown_on_approval = {0};
    if (act == ACT_APPROVE)
        console_reload_policy(console, &shown_on_approval);
    const Handler handler = dispatch_offers(console).of[act];
    if (!handler.applies)
        return false;
    if (event->early && action_rows[act].decides)
        refuse_early(console, "receipt");
    else if (handler.refusal)
        console_notify(console, ROLE_ERROR, "%s", handler.refusal->reason);
    else if (handler.run)
        handler.run(console, console->current->state);
    else if (handler.run_anywhere)
        handler.run_anywhere(console);
    else
        handler.run_act(console->current->state, act);
    return true;
}

static bool run_action(Console *console, const InputEvent *event)
{
    for (Act act = 0; action_rows[act].group < GROUP_MOVE; act++)
        if (actions_has_key(act, event->key) && dispatch_action(console, act, event))
            return true;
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
    if (console->too_small && (!leaves || (keys_is_printable(key) && console_is_typing(console))))
        return;
    if (console->dialog) {
        if (keys_is_printable(key) || !run_action(console, event))
            give_to_dialog(console, event);
    } else if (console_is_typing(console) && (keys_is_printable(key) || key == K_ENTER)) {
        current->view->type(current->state, key);
    } else if (!run_action(console, event) && act != ACT_NONE) {
        current->view->move(current->state, act);
    }
}

static void press(Console *console, const InputEvent *mouse, Key key, int times)
{
    for (; times > 0; times--)
        on_key(console, &(InputEvent){INPUT_KEY, key, .doubtful = true, .early = mouse->early});
}

/* The mouse only points and presses keys, and so decides nothing without a question. */
static void on_mouse(Console *console, const InputEvent *event)
{
    enum { WHEEL_ROWS = 3, DEEPEST = 4 };
    if (event->key != K_CLICK) {
        press(console, event, event->key == K_WHEEL_UP ? K_UP : K_DOWN, WHEEL_ROWS);
        return;
    }
    Spot spots[DEEPEST];
    size_t count = event->early ? 0 : spots_at(event->x, event->y, spots, DEEPEST);
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        if (spot->choice)
            *spot->choice = spot->value;
        if (spot->click)
            spot->click(spot, event->x, event->y);
        press(console, event, spot->key, spot->presses);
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
        if (open->view->paste && (open == console->current || !console_is_typing(console))) {
            console->current = open;
            open->view->paste(console, open->state, event->text);
            return;
        }
}

void dispatch_event(Console *console, const InputEvent *event)
{
    AUTO_ARENA Arena arena = {0};
    bool is_mouse = event->key >= K_CLICK && event->key <= K_WHEEL_DOWN;
    /* The release of a button is such a one. */
    if (event->key == K_UNKNOWN || (is_mouse && !terminal_has_mouse()))
        return;
    if (!actions_has_key(ACT_REPAINT, event->key) || keys_is_printable(event->key)) {
        pager_free(&console->notice);
        console->marks_matches = false;
    }
    console->key_is_early = event->early;
    if (is_mouse)
        on_mouse(console, event);
    else if (event->kind == INPUT_KEY)
        on_key(console, event);
    else if (event->kind == INPUT_PASTE)
        on_paste(console, event);
    else
        console_notify(console, ROLE_ERROR, "nothing was pasted: a snippet holds at most %s",
                       text_size(&arena, INTAKE_LIMIT));
    /* What they point to may be gone now. */
    spots_clear();
}
