#include "cli/command.h"
#include "tui/tui.h"

static Status run(const Args *args, Error *error)
{
    TuiOptions options = {.file = args_operand(args),
                          .policy = args_value(args, "policy"),
                          .python = args_value(args, "python"),
                          .project = args_value(args, "project"),
                          .folders = args_values(args, "in"),
                          .theme = args_value(args, "theme"),
                          .mouse = args_has(args, "mouse"),
                          .no_bell = args_has(args, "no-bell")};
    return tui_run(&options, error) ? STATUS_YES : STATUS_FAILED;
}

const Command cmd_tui = {
    .name = "tui",
    .summary = "Open the console: paste, check, review and decide",
    .operands = "[FILE]",
    .details = "FILE is opened in its editor. F1 shows the keys.",
    .kind = ARG_FILE,
    .options = OPTIONS(
        {"in", "DIR", "F5 rehearses in this folder, and F6 approves and applies", .repeats = true,
         .kind = ARG_FOLDER},
        OPTION_POLICY, OPTION_PYTHON, OPTION_PROJECT,
        {"theme", "NAME|FILE", "the colours, for this run; F12 lists the names", .kind = ARG_THEME},
        {"mouse", NULL, "click and scroll with the mouse; Shift then selects text"},
        {"no-bell", NULL, "neither ring nor notify when something comes to wait"}),
    .run = run,
};
