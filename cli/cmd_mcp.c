#include "app/agent/inside.h"
#include "cli/command.h"
#include "cli/mcp/server.h"
#include "cli/output.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/check/cage/interpreter.h"

#include <unistd.h>

/* The interpreter is found once, so that no file written later has a say in which it is. */
static bool settle(const Args *args, Desk *desk, Error *error)
{
    CLEANUP(policy_free) Policy policy = {0};
    if (!policy_load(desk->policy, &policy, error))
        return false;
    const char *home = file_real_path(args->arena, policy.places.home);
    desk->root_is_too_wide =
        !args_has(args, "root") && path_within(home ? home : policy.places.home, desk->root.path);
    Interpreter python;
    if (!interpreter_find(args->arena, args_value(args, "python"), policy.places.home, NULL,
                          &python, error))
        return false;
    desk->python = python.path;
    desk->root.python = python.binary;
    AUTO_ERROR Error unusable = {0};
    bool has_own = !desk->root_is_too_wide &&
                   interpreter_find(args->arena, args_value(args, "python"), policy.places.home,
                                    desk->root.path, &python, &unusable);
    desk->root_python = has_own ? python.path : desk->python;
    return true;
}

static Status run(const Args *args, Error *error)
{
    Desk desk = {.origin = "mcp", .policy = args_value(args, "policy")};
    const char *root = args_value(args, "root");
    if (!root_open(args->arena, root ? root : ".", &desk.root, error))
        return STATUS_FAILED;
    bool ready = inside_is_caged() || settle(args, &desk, error);
    if (ready && isatty(STDIN_FILENO))
        output_message("waiting for an MCP client's lines; an agent starts this command by itself. "
                       "Ctrl-D ends it");
    bool served =
        ready && (inside_is_caged() ? inside_mcp(desk.root.path, error) : mcp_serve(&desk, error));
    db_close(&desk.db);
    fd_close(&desk.root.fd);
    return served ? STATUS_YES : STATUS_FAILED;
}

const Command cmd_mcp = {
    .name = "mcp",
    .summary = "Serve checks and contained file tools to a coding agent",
    .details =
        "It speaks the Model Context Protocol on standard input and output. The tools are "
        "check_python, try_code, get_receipt, read_file, list_dir and write_file. None "
        "approves, applies or changes the policy; what is HELD waits in the console's Queue.",
    .options = OPTIONS(
        {"root", "DIR", "where file tools and try_code work (default: here)", .kind = ARG_FOLDER},
        OPTION_POLICY, OPTION_PYTHON),
    .run = run,
};
