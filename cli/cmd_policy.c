#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>

static Status show(const Args *args, Error *error)
{
    (void)error;
    const char *path = args->policy->path;
    AUTO_BUF Buf text = {0};
    buf_printf(&text, "# %s%s\n\n", path ? "From " : "Built in: there is no policy file",
               text_visible(args->arena, text_or_empty(path)));
    policy_write(args->policy, &text);
    output_lines(buf_text(&text));
    return STATUS_YES;
}

static Status print_path(const Args *args, Error *error)
{
    (void)error;
    output_line("%s", policy_locate(args->arena, args_value(args, "policy")));
    return STATUS_YES;
}

static Status init(const Args *args, Error *error)
{
    const char *path = policy_locate(args->arena, args_value(args, "policy"));
    AUTO_BUF Buf text = {0};
    policy_write_template(&text);
    if (!folder_make(path_folder(args->arena, path), error))
        return STATUS_FAILED;
    if (!file_save(path, buf_bytes(&text), 0600, false, error)) {
        if (errno == EEXIST)
            error_set(error, "%s exists and was left as it is; edit it, or move it away", path);
        return STATUS_FAILED;
    }
    output_line("Wrote %s", path);
    return STATUS_YES;
}

static const Command subcommands[] = {
    {"policy show", "Print every setting in force, as INI", .options = OPTIONS(OPTION_POLICY),
     .needs = NEEDS_POLICY, .run = show},
    {"policy path", "Print where the file is or would be", .options = OPTIONS(OPTION_POLICY),
     .run = print_path},
    {"policy init", "Write a commented file that means the same as the built-in policy",
     .details = "It never overwrites one.", .options = OPTIONS(OPTION_POLICY), .run = init},
    {0},
};

const Command cmd_policy = {
    .name = "policy",
    .summary = "Show the policy in force, say where its file is, or start one",
    .details = "Alone, it is `policy show`. See cagecheck-policy(5).",
    .options = OPTIONS(OPTION_POLICY),
    .subcommands = subcommands,
    .needs = NEEDS_POLICY,
    .run = show,
};
