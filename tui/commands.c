#include "tui/commands.h"

#include "tui/finder.h"
#include "tui/review/handlers.h"
#include "tui/term/terminal.h"
#include "tui/themes/chooser.h"

static void quit(Console *console)
{
    console->quitting = true;
}

static void use_terminal(void *state, Act act)
{
    (void)state;
    (act == ACT_SUSPEND ? terminal_suspend : terminal_repaint)();
}

static void toggle_mouse(Console *console)
{
    terminal_set_mouse(!terminal_has_mouse());
    console_notify(console, ROLE_NOTICE, "the mouse is %s",
                   terminal_has_mouse() ? "on; hold Shift to select text" : "off");
}

void commands_offer(const Console *console, Offers *offers)
{
    static const Handler rows[] = {
        {ACT_PALETTE, true, .run_anywhere = palette_open},
        {ACT_MOUSE, true, .run_anywhere = toggle_mouse},
        {ACT_QUIT, true, .run_anywhere = quit},
        {ACT_HELP, true, .run_anywhere = help_open},
        {ACT_THEME, true, .run_anywhere = chooser_open},
        {ACT_SHARE, true, .run_anywhere = share_ask},
        {ACT_REVIEW_BRANCH, true, .run_anywhere = branch_ask},
        {ACT_REPAINT, true, .run_act = use_terminal},
        {ACT_SUSPEND, true, .run_act = use_terminal},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
    if (console->current->view->find)
        finder_offer(offers);
}
