/* A private repository that borrows the objects of others, and has none of their refs, hooks or
 * settings. No filter, driver or monitor is defined in it, so git starts no program there, whatever
 * a commit's attributes say. What it makes stays in it until it is handed over. */
#pragma once

#include "engine/git/git.h"

/* `lenders` are git folders, and `hash` is "sha1" or "sha256". The first is the user's. */
bool borrowed_make(const char *folder, const char *hash, const Strings *lenders, Error *error);

GitCall borrowed_call(Arena *arena, const char *folder);

/* Those of the user's settings that name no program. */
typedef struct {
    Strings settings;  /* as in a GitCall: who commits, and how files are checked out */
    const char *hooks; /* core.hooksPath, or NULL */
    enum { FORWARDS_IF_ABLE, FORWARDS_NEVER, FORWARDS_ONLY } forwards; /* merge.ff */
} GitHabits;

GitHabits borrowed_habits(Arena *arena, const char *top);

/* Makes `call` work on this working tree, with a copy of its index, whose path it gives; or NULL.
 */
const char *borrowed_enter(Arena *arena, GitCall *call, const char *top, const GitHabits *habits,
                           Error *error);

/* After borrowed_enter: a tree of all the files that git does not ignore, as they are now. */
const char *borrowed_snapshot(Arena *arena, const GitCall *call, Error *error);

/* Gives a lender the objects that `commit` has and `known` lacks. No ref of its changes. */
bool borrowed_hand_over(const GitCall *call, const char *lender, const char *commit,
                        const char *known, Error *error);
