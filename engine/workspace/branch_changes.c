#include "engine/workspace/branch_changes.h"

#include "engine/change/from_git.h"
#include "engine/git/objects.h"
#include "engine/workspace/upstream.h"

bool branch_changes(const Workspace *workspace, const char *before, const char *after,
                    Changes *changes, Error *error)
{
    Arena *arena = changes->arena;
    const char *head = bare_head(arena, workspace->origin, error);
    const char *base = head
                           ? objects_base(arena, &changes->git,
                                          arena_printf(arena, BRANCH_REFS "%s", head), after, error)
                           : NULL;
    return base && changes_of_commits(changes, workspace->repo, before ? before : base,
                                      before ? base : NULL, after, error);
}
