#include "tui/help.h"

enum { KEYS_WIDTH = 23 };

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    (void)console;
    dialog_scroll(dialog, key);
    bool done = key == 'q' || key == K_ENTER || actions_has_key(ACT_HELP, key);
    return done ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void add_action(Pager *body, const ActionRow *row)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf keys = {0};
    for (size_t i = 0; i < ACTION_KEYS && row->keys[i]; i++)
        buf_printf(&keys, "%s%s", i ? " " : "", keys_name(&arena, row->keys[i]));
    pager_paragraph(body, KEYS_WIDTH);
    pager_printf(body, ROLE_KEY, "  %-*s", KEYS_WIDTH - 2, buf_text(&keys));
    pager_add(body, ROLE_TEXT, row->help);
}

void help_open(Console *console, bool (*is_listed)(const Console *console, Act act))
{
    static const DialogKind kind = {DIALOG_WIDTH, .key = on_key};
    Dialog *dialog = console_open_dialog(console, sizeof *dialog, &kind, "Keys", NULL);
    dialog->hints[0] = (DialogHint){"j k", "Scroll"};
    dialog->hints[1] = (DialogHint){"Esc", "Close"};
    Pager *body = &dialog->body;
    pager_add(body, ROLE_MUTED, "Letters are commands outside the editor. Tab leaves it.");
    pager_lines(body, 0, ROLE_MUTED, "No letter decides. Alt-6 to Alt-8 stand for F6 to F8.");
    const ActionRow *previous = NULL;
    for (Act act = 0; act < ACT_COUNT; act++) {
        const ActionRow *row = actions_row(act);
        if (!is_listed(console, act))
            continue;
        if (!previous || previous->group != row->group) {
            pager_paragraph(body, 0);
            pager_lines(body, 0, ROLE_STRONG, actions_group_name(row->group));
        }
        add_action(body, row);
        previous = row;
    }
}
