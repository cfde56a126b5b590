#include "tui/commands.h"

#include "tui/dispatch.h"
#include "tui/help.h"
#include "tui/palette.h"
#include "tui/review/branch.h"
#include "tui/review/share.h"
#include "tui/term/terminal.h"
#include "tui/themes/chooser.h"

static void quit(Console *console, void *state)
{
    (void)state;
    console->quitting = true;
}

static void help(Console *console, void *state)
{
    (void)state;
    help_open(console, dispatch_belongs_here);
}

static void use_terminal(void *state, Act act)
{
    (void)state;
    (act == ACT_SUSPEND ? terminal_suspend : terminal_repaint)();
}

static void toggle_mouse(Console *console, void *state)
{
    (void)state;
    terminal_set_mouse(!terminal_has_mouse());
    console_notify(console, ROLE_NOTICE, "the mouse is %s",
                   terminal_has_mouse() ? "on; hold Shift to select text" : "off");
}

static void palette(Console *console, void *state)
{
    (void)state;
    palette_open(console);
}

const Handler commands_handlers[] = {
    {ACT_PALETTE, palette},
    {ACT_MOUSE, toggle_mouse},
    {ACT_QUIT, quit},
    {ACT_HELP, help},
    {ACT_THEME, chooser_open},
    {ACT_SHARE, share_ask},
    {ACT_REVIEW_BRANCH, branch_ask},
    {ACT_REPAINT, .run_act = use_terminal},
    {ACT_SUSPEND, .run_act = use_terminal},
    {0},
};
