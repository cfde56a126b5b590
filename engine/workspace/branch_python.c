#include "engine/workspace/branch_python.h"

#include "engine/workspace/upstream.h"

bool branch_python_read(const GitCall *call, const Workspace *workspace, const Policy *policy,
                        const char *before, const char *after, Changes *changes, Error *error)
{
    *changes = (Changes){{policy}, workspace->repo};
    Arena *arena = &changes->new_findings.arena;
    const char *head = bare_head(arena, workspace->origin, error);
    const char *base =
        head ? objects_base(arena, call, arena_printf(arena, BRANCH_REFS "%s", head), after, error)
             : NULL;
    TreeChanges whole = {0}, step = {0};
    if (!base ||
        !objects_changes(arena, call, GIT_WORDS(base, after), &(Strings){0}, &whole, error))
        return false;
    if (!before)
        return changes_add_from_git(changes, call, &whole, NULL, error);
    return objects_changes(arena, call, GIT_WORDS(before, after), &(Strings){0}, &step, error) &&
           changes_add_from_git(changes, call, &step, &whole, error);
}
