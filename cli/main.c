#include "app/agent/git_receive.h"
#include "app/apply.h"
#include "cli/agent/commands.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* A failed write must become an error and status 2, not a death. A handler, unlike SIG_IGN, is not
 * inherited by the programs that this one starts; a SIG_IGN that it was given stays, for them. */
static void survive(int signal_number)
{
    struct sigaction given, action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    if (sigaction(signal_number, NULL, &given) == 0 && given.sa_handler != SIG_IGN)
        sigaction(signal_number, &action, NULL);
}

/* A closed standard stream would lend its number to the next file opened. Its stand-in is opened
 * the wrong way round, so that using it still fails. */
static bool fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            return false;
    return true;
}

static Status show_help(const char *name, Error *error)
{
    const Command *command = name ? command_find(name, error) : NULL;
    if (command)
        help_command(command);
    else if (!name)
        help_overview();
    return command || !name ? STATUS_YES : STATUS_FAILED;
}

static Status dispatch(int argc, char **argv, Error *error)
{
    const char *first = argc > 1 ? argv[1] : NULL;
    if (text_equal(first, "--help") || text_equal(first, "-h") || text_equal(first, "help"))
        return show_help(argv[2], error);
    if (text_equal(first, "--version") || text_equal(first, "-V")) {
        help_version();
        return STATUS_YES;
    }

    AUTO_ARENA Arena arena = {0};
    Args args = {.arena = &arena};
    if (!command_parse(argc, argv, &args, error))
        return STATUS_FAILED;
    if (args_has(&args, "help")) {
        help_command(args.command);
        return STATUS_YES;
    }
    if (!cmd_agent_allows(&args, error))
        return STATUS_FAILED;
    Strings recovered = apply_catch_up(&arena);
    VEC_EACH (sentence, &recovered)
        output_message("%s", *sentence);
    return command_run(args, error);
}

int main(int argc, char **argv)
{
    if (argc < 1 || !fill_standard_streams())
        return STATUS_FAILED;
    survive(SIGPIPE);
    survive(SIGXFSZ);
    if (text_equal(path_base(argv[0]), GIT_HOOK_NAME))
        return git_hook_main();

    AUTO_ERROR Error error = {0};
    Status status = dispatch(argc, argv, &error);
    if (error.message)
        output_message("%s", error_word(&error, remedy_flags));
    error_free(&error);
    if (output_flush(&error))
        return (int)status;
    if (error.message)
        output_message("%s", error.message);
    return STATUS_FAILED;
}
