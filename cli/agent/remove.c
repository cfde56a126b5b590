#include "cli/agent/commands.h"
#include "cli/agent/named.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/workspace/unsaved.h"
#include "engine/workspace/untracked.h"

enum { MOST_NAMED = 8 };

static Status check_saved(Arena *arena, const Policy *policy, const Workspace *workspace,
                          Error *error)
{
    Unsaved unsaved;
    Strings files = {0};
    if (!unsaved_find(arena, workspace, policy, &unsaved, error) ||
        !untracked_find(arena, workspace, policy, &files, error)) {
        error_set(error,
                  "cannot tell whether %s has unpushed work (%s); --force removes it all the same",
                  workspace->branch, error->message);
        return STATUS_FAILED;
    }
    const char *words = unsaved_words(arena, &unsaved);
    if (files.len)
        error_set(error,
                  "%s has %s%s%s outside git: %s; copy what you need from %s, and drop the rest "
                  "with --force",
                  workspace->branch, text_or_empty(words), words ? ", and " : "",
                  text_counted(arena, files.len, "file", "files"),
                  text_some_of(arena, files, MOST_NAMED), workspace->folder);
    else if (words)
        error_set(error, "%s has %s; start an agent on it to push that, or drop it with --force",
                  workspace->branch, words);
    return words || files.len ? STATUS_NO : STATUS_YES;
}

static Status remove_one(const Args *args, const Policy *policy, Workspace *workspace, Error *error)
{
    if (!workspace_claim(workspace, error))
        return workspace_is_used(workspace) ? STATUS_NO : STATUS_FAILED;
    Status status =
        args_has(args, "force") ? STATUS_YES : check_saved(args->arena, policy, workspace, error);
    if (status != STATUS_YES)
        return status;
    if (!workspace_remove(workspace, error))
        return STATUS_FAILED;
    output_prose("Removed the clone and home of %s. What it pushed, and its log, are kept.",
                 workspace->branch);
    return STATUS_YES;
}

Status agent_remove(const Args *args, Error *error)
{
    return with_named_workspace(args, remove_one, error);
}
