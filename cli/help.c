#include "cli/help.h"

#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/base/version.h"

enum { SUMMARY_COLUMN = 13, OPTION_COLUMN = 26 };

static void heading(const char *text)
{
    output_end_line();
    output_whole(STYLE_STRONG, "%s", text);
}

static void summarise(const Command *command)
{
    output_text(STYLE_PLAIN, "  %s", command_word(command));
    output_pad(SUMMARY_COLUMN);
    output_prose("%s", command->summary);
}

void help_version(void)
{
    output_prose("cagecheck " CAGECHECK_VERSION);
}

void help_overview(void)
{
    output_prose("Usage: cagecheck [COMMAND] [OPTION]...");
    output_end_line();
    output_prose("Checks AI-written Python in a kernel-enforced cage, or rehearses code on a "
                 "stand-in of your files. It stamps it PASSED, HELD or BLOCKED, and keeps the "
                 "receipt. With no command, it opens the console.");
    heading("Commands:");
    for (const Command *const *command = command_table; *command; command++)
        summarise(*command);
    heading("Exit status:");
    output_prose("  0 PASSED or yes, 1 BLOCKED or no, 3 HELD, 2 it could not do its job");
    output_end_line();
    output_prose("Try `cagecheck check --preset ssh-key`. `cagecheck COMMAND --help` gives a "
                 "command's options, and `cagecheck --version` the version.");
}

static void describe(const Option *option)
{
    const char letter[] = {'-', option->letter, ',', '\0'};
    output_text(STYLE_PLAIN, "%5s --%s %s", option->letter ? letter : "", option->name,
                text_or_empty(option->value));
    output_pad(OPTION_COLUMN);
    output_prose("%s%s", option->help, option->repeats ? " (may be repeated)" : "");
}

static void usage(const char *label, const Command *command)
{
    const char *passed =
        command->passes_on == ARG_COMMAND ? " -- COMMAND [ARG]..." : " [-- ARG...]";
    output_text(STYLE_PLAIN, "%6s cagecheck %s ", label, command->name);
    output_prose("[OPTION]...%s%s%s", command->operands ? " " : "",
                 text_or_empty(command->operands), command->passes_on ? passed : "");
}

void help_command(const Command *command)
{
    const Command *first = command->subcommands;
    if (command->run)
        usage("Usage:", command);
    for (const Command *each = first; each && each->name; each++)
        usage(each == first && !command->run ? "Usage:" : "", each);
    output_end_line();
    output_prose("%s.%s%s", command->summary, command->details ? " " : "",
                 text_or_empty(command->details));
    if (first)
        heading("Commands:");
    for (const Command *each = first; each && each->name; each++)
        summarise(each);
    heading("Options:");
    AUTO_ARENA Arena arena = {0};
    Options options = command_options(&arena, command);
    VEC_EACH (option, &options)
        describe(*option);
}
