#include "tui/widgets/menu.h"

#include "tui/widgets/list.h"

enum { MENU_WIDTH = 50 };

typedef struct {
    Dialog dialog;
    const char *const *choices;
    MenuChosen *chosen;
    ListView list;
} Menu;

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    Menu *menu = (Menu *)dialog;
    if (key == K_ENTER)
        menu->chosen(console, dialog->context, (size_t)menu->list.selected);
    else if (key == K_PAGE_UP || key == K_PAGE_DOWN)
        dialog_scroll(dialog, key);
    else
        list_move(&menu->list, actions_for_widget(key));
    return key == K_ENTER || key == 'q' ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void draw_choices(Dialog *dialog, Rect area)
{
    Menu *menu = (Menu *)dialog;
    list_draw(&menu->list, area, true, list_draw_text, menu->choices);
}

Dialog *menu_open(Console *console, const char *title, const char *const *choices, size_t count,
                  MenuChosen *chosen, void *context)
{
    static const DialogKind kind = {MENU_WIDTH, .scroll_hint = "PgUp and PgDn scroll",
                                    .key = on_key, .draw_controls = draw_choices};
    Menu *menu = console_open_dialog(console, sizeof *menu, &kind, title, context);
    menu->choices = choices;
    menu->chosen = chosen;
    menu->list.count = menu->dialog.control_rows = (int)count;
    menu->dialog.hints = "Enter: Choose, Esc: Cancel";
    return &menu->dialog;
}
