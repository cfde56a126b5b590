#include "tui/help.h"
#include "engine/base/text.h"

enum { KEYS_WIDTH = 23 };

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    (void)console;
    dialog_scroll(dialog, key);
    bool done = key == 'q' || key == K_ENTER || actions_has_key(ACT_HELP, key);
    return done ? DIALOG_CLOSES : DIALOG_STAYS;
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
        const ActionRow *row = &action_rows[act];
        if (!is_listed(console, act))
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
