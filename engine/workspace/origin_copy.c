#include "engine/workspace/origin_copy.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/workspace/new_clone.h"

#include <sys/file.h>

enum { ASK_SECONDS = 60 };

/* Whoever has the turn waits only for git, whose time is bounded, and never for the agent. */
int origin_copy_take_turn(const Workspace *workspace, Error *error)
{
    int turn = folder_lock(workspace->origin, LOCK_EX);
    if (turn < 0)
        error_set(error, "cannot lock %s: %m", workspace->origin);
    return turn;
}

bool origin_copy_branches(Arena *arena, const Workspace *workspace, Branches *branches,
                          Error *error)
{
    return branches_list(arena, &(GitCall){0}, workspace->origin, BRANCH_REFS, branches, error);
}

static bool is_current(Arena *arena, const OriginCopy *copy)
{
    AUTO_ERROR Error unreadable = {0};
    Branches own;
    bool same = origin_copy_branches(arena, copy->workspace, &own, &unreadable) &&
                own.all.len == copy->branches.all.len;
    for (size_t at = 0; same && at < own.all.len; at++)
        same = text_equal(own.all.items[at].name, copy->branches.all.items[at].name) &&
               text_equal(own.all.items[at].commit, copy->branches.all.items[at].commit);
    return same;
}

bool origin_copy_refresh(Arena *arena, const Workspace *workspace, bool tags, OriginCopy *copy,
                         Error *error)
{
    Repository repository;
    *copy = (OriginCopy){workspace};
    AUTO_CLOSE int turn = origin_copy_take_turn(workspace, error);
    if (turn < 0 || !repository_find(arena, workspace->repo, &repository, error) ||
        !upstream_find(arena, &repository, workspace->origin, &copy->upstream, error) ||
        !new_clone_trust_folders(arena, &copy->upstream, error))
        return false;
    GitCall quick = copy->upstream.call;
    quick.seconds = ASK_SECONDS;
    if (!branches_list(arena, &quick, UPSTREAM_REMOTE, BRANCH_REFS, &copy->branches, error) ||
        ((tags || !is_current(arena, copy)) &&
         !upstream_fetch(arena, &copy->upstream.call, UPSTREAM_REMOTE, BRANCH_REFS, error)))
        return error_set(error, "cannot reach upstream, %s: %s", copy->upstream.shown,
                         error->message);
    /* The user may check the agent's branch out, in a repository that is its own upstream. */
    const char *head = branches_default(&copy->branches);
    return !head || copy->upstream.is_itself || bare_set_head(workspace->origin, head, error);
}

void origin_copy_glance(const Workspace *workspace)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error stays = {0};
    Repository repository;
    OriginCopy copy;
    if (repository_find(&arena, workspace->repo, &repository, &stays) &&
        upstream_find(&arena, &repository, workspace->origin, &copy.upstream, &stays) &&
        copy.upstream.path)
        (void)origin_copy_refresh(&arena, workspace, false, &copy, &stays);
}

void origin_copy_tidy(const Workspace *workspace)
{
    AUTO_ERROR Error untidy = {0};
    git_call_quietly(&(GitCall){.git_dir = workspace->origin},
                     GIT_WORDS("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"), &untidy);
}
