#include "tui/widgets/confirm.h"

typedef struct {
    Dialog dialog;
    Confirmed *confirmed;
    const char *verb;
} Confirm;

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    if (key == 'y' || key == 'Y') {
        ((Confirm *)dialog)->confirmed(console, dialog->context);
        return DIALOG_CLOSES;
    }
    dialog_scroll(dialog, key);
    /* So that somebody who types on, unaware of the question, never gets as far as a y. */
    return keys_is_printable(key) && key != 'j' && key != 'k' ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void draw_answers(Dialog *dialog, Rect area)
{
    Pen pen = pen_at(area, 0);
    pen_text(&pen, ROLE_BRAND, " y ");
    pen_printf(&pen, ROLE_TEXT, " %s    ", ((Confirm *)dialog)->verb);
    pen_text(&pen, ROLE_BRAND, " n ");
    pen_text(&pen, ROLE_TEXT, " Cancel");
}

Dialog *confirm_open(Console *console, const char *title, const char *verb, Confirmed *confirmed,
                     void *context)
{
    static const DialogKind kind = {DIALOG_WIDTH, .key = on_key, .draw_controls = draw_answers};
    Confirm *confirm = console_open_dialog(console, sizeof *confirm, &kind, title, context);
    confirm->confirmed = confirmed;
    confirm->dialog.decides = true;
    confirm->dialog.control_rows = 1;
    confirm->verb = verb;
    confirm->dialog.hints = arena_printf(&confirm->dialog.arena, "y: %s, n: Cancel", verb);
    return &confirm->dialog;
}

Dialog *confirm_overwrite(Console *console, const char *path, Confirmed *confirmed, void *context)
{
    Dialog *dialog = confirm_open(console, "Overwrite this file?", "Overwrite", confirmed, context);
    pager_add(&dialog->body, ROLE_STRONG, path);
    pager_add(&dialog->body, ROLE_TEXT, " exists. What it holds now would be lost.");
    return dialog;
}
