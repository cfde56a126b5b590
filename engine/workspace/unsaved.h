/* What an agent's clone holds that upstream never got. The clone is asked inside a cage, and its
 * answers are the agent's word. */
#pragma once

#include "engine/workspace/upstream.h"
#include "engine/workspace/workspace.h"

typedef struct {
    Strings subjects; /* of commits on any ref or a detached HEAD, newest first, after short ids */
    Strings changes;  /* files changed, or new and not ignored, as `git status --short` has them */
    size_t stashes;
    size_t worktrees; /* besides the clone's own; they are not looked into */
    Strings pushed;   /* "^ID" for each commit known to be upstream's */
} Unsaved;

/* Fails if it cannot tell. The caller must hold no open database. */
bool unsaved_find(Arena *arena, const Workspace *workspace, Unsaved *unsaved, Error *error);

/* How the clone's tracked files differ from the last commit of its HEAD that was pushed.
 * It is masked. */
bool unsaved_patch(Arena *arena, const Workspace *workspace, const Unsaved *unsaved, Bytes *patch,
                   Error *error);

/* "2 unpushed commits, 1 stash"; NULL if there is nothing. */
const char *unsaved_words(Arena *arena, const Unsaved *unsaved);
