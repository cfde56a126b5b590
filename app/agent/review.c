#include "app/agent/review.h"

#include "engine/change/from_git.h"
#include "engine/git/objects.h"
#include "engine/workspace/patch.h"
#include "engine/workspace/untracked.h"

AgentStatus agent_status(Arena *arena, const Workspace *workspace)
{
    AUTO_ERROR Error fault = {0};
    AgentStatus status = {workspace, workspace_is_used(workspace)};
    if (!pushed_find(arena, workspace, &status.pushed, &fault) ||
        !unsaved_find(arena, workspace, &status.unsaved, &fault))
        status.fault = arena_strdup(arena, fault.message);
    return status;
}

static Bytes diff(Arena *arena, const GitCall *call, const char *context, const char *base,
                  const char *commit, Error *error)
{
    return git_call_text(arena, call,
                         GIT_WORDS("diff-tree", "-r", "-M", "--stat=80", "--patch", context,
                                   "--ignore-submodules=none", base, commit),
                         error);
}

/* From the supervisor's repository, where no attribute or setting of the agent's hides a line. */
bool agent_pushed_work(Arena *arena, const Workspace *workspace, const char *commit,
                       PushedWork *work, Error *error)
{
    GitCall call = {.git_dir = workspace->origin};
    git_call_set(arena, &call, "core.attributesFile", "/dev/null");
    git_call_set(arena, &call, "attr.tree", "");
    const char *base = objects_base(arena, &call, "HEAD", commit, error);
    const char *const *list =
        GIT_WORDS("rev-list", "--oneline", "--ignore-missing", commit, "^HEAD");
    Strings subjects;
    Bytes patch, whole;
    if (!base || !git_call_lines(arena, &call, list, &subjects, error) ||
        !(patch = diff(arena, &call, PATCH_USUAL, base, commit, error)).data ||
        !(whole = diff(arena, &call, PATCH_WHOLE, base, commit, error)).data)
        return error_set(error, "cannot compare %s with %s: %s; fetch the branch, and use git diff",
                         workspace->branch, workspace->default_branch, error->message);
    *work = (PushedWork){subjects, patch_mask(arena, patch, whole)};
    Changes *changes = ARENA_NEW(arena, Changes);
    *changes = (Changes){arena, call};
    return changes_of_commits(changes, workspace->repo, base, NULL, commit, error) &&
           changes_judge(changes, workspace->policy, "cli", &work->files, error);
}

Removal agent_remove(Arena *arena, Workspace *workspace, bool force, Error *error)
{
    Removal removal = {REMOVAL_FAILED};
    if (!workspace_claim(workspace, error))
        removal.outcome = workspace_is_used(workspace) ? REMOVAL_IN_USE : REMOVAL_FAILED;
    else if (!force && !(unsaved_find(arena, workspace, &removal.unsaved, error) &&
                         untracked_find(arena, workspace, &removal.untracked, error)))
        removal.outcome = REMOVAL_UNSURE;
    else if (removal.untracked.len || unsaved_words(arena, &removal.unsaved))
        removal.outcome = REMOVAL_WOULD_LOSE;
    else if (workspace_remove(workspace, error))
        removal.outcome = REMOVAL_DONE;
    return removal;
}
