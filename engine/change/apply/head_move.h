/* Moving the checked-out branch to another commit, as one set of changes for the journal: the files
 * that differ, git's index and the branch's ref. git only works out what they are to be, in a
 * borrowed repository, so no hook or filter runs. */
#pragma once

#include "engine/change/changes.h"
#include "engine/git/borrowed.h"

typedef struct {
    const char *id;        /* of the stage, whose store gets the new bytes */
    const char *top;       /* the working tree */
    const char *ref;       /* that it has checked out */
    const char *from, *to; /* commits */
} HeadMove;

/* Fills an empty set, and changes nothing real. Fails, and names it, if work that is not committed
 * is in the way. Other such work stays as it is, staged or not. */
bool head_move_prepare(const HeadMove *move, const GitHabits *habits, Changes *changes,
                       Error *error);

/* Takes git's own locks, and fails if the branch is no longer checked out at `from`. The second
 * also drops those that a kill left. The caller holds stage_lock. */
bool head_move_lock(const HeadMove *move, Error *error);
void head_move_unlock(const char *id);

/* Afterwards, as git would: a line for the reflogs, and the new files' times for the index. */
void head_move_settle(const HeadMove *move, const GitHabits *habits, const char *why);
