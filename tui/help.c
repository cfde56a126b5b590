/* The keys of the current view, from the table of actions. */
#include "engine/base/text.h"
#include "tui/commands.h"
#include "tui/dispatch.h"

enum { KEYS_WIDTH = 23 };

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    (void)console;
    dialog_scroll(dialog, key);
    bool done = key == 'q' || key == K_ENTER || actions_has_key(ACT_HELP, key);
    return done ? DIALOG_CLOSES : DIALOG_STAYS;
}

void help_open(Console *console)
{
    static const DialogKind kind = {DIALOG_WIDTH, .key = on_key};
    const Offers offers = dispatch_offers(console);
    Dialog *dialog = console_open_dialog(console, sizeof *dialog, &kind, "Keys", NULL);
    dialog->hints = "j k: Scroll, Esc: Close";
    Pager *body = &dialog->body;
    pager_add(body, ROLE_MUTED, "Letters are commands outside the editor. Tab leaves it.");
    pager_lines(body, 0, ROLE_MUTED, "No letter decides. Alt-6 to Alt-8 stand for F6 to F8.");
    const ActionRow *previous = NULL;
    for (Act act = 0; act < ACT_COUNT; act++) {
        const ActionRow *row = &action_rows[act];
        bool is_widgets =
            row->group == GROUP_MOVE || (row->group == GROUP_TYPE && console->current->view->type);
        if (!is_widgets && !offers.belongs[act] && !dispatch_view_shown_by(console, act))
            continue;
        AUTO_ARENA Arena arena = {0};
        if (!previous || previous->group != row->group)
            pager_lines(body, 0, ROLE_STRONG,
                        arena_printf(&arena, "\n%s", actions_group_name(row->group)));
        Strings keys = {0};
        for (size_t i = 0; i < ACTION_KEYS && row->keys[i]; i++)
            VEC_PUSH(&arena, &keys, keys_name(&arena, row->keys[i]));
        pager_begin(body, KEYS_WIDTH, ROLE_KEY, "  %-*s", KEYS_WIDTH - 2,
                    text_join_all(&arena, &keys, " "));
        pager_add(body, ROLE_TEXT, row->help);
        previous = row;
    }
}
