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
    Act act;
    if (key == K_ENTER)
        menu->chosen(console, dialog->context, (size_t)menu->list.selected);
    else if (key == K_PAGE_UP || key == K_PAGE_DOWN)
        dialog_scroll(dialog, key);
    else if (actions_find_for_widget(key, &act))
        list_move(&menu->list, act);
    return key == K_ENTER || key == 'q' ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void draw_choice(const void *context, int index, Pen *pen, Role role)
{
    const Menu *menu = context;
    pen_shortened(pen, role, menu->choices[index]);
}

static void draw_choices(Dialog *dialog, Rect area)
{
    Menu *menu = (Menu *)dialog;
    list_draw(&menu->list, area, true, draw_choice, menu);
}

Dialog *menu_new(const char *title, const char *const *choices, size_t count, MenuChosen *chosen,
                 void *context)
{
    static const DialogKind kind = {.key = on_key, .draw_controls = draw_choices};
    Menu *menu = dialog_new(sizeof *menu, &kind, title, context);
    menu->choices = choices;
    menu->chosen = chosen;
    menu->list.count = (int)count;
    menu->dialog.control_rows = (int)count;
    menu->dialog.scroll_hint = "PgUp and PgDn scroll";
    menu->dialog.width = MENU_WIDTH;
    menu->dialog.hints[0] = (DialogHint){"Enter", "Choose"};
    menu->dialog.hints[1] = (DialogHint){"Esc", "Cancel"};
    return &menu->dialog;
}
