/* Reviews the branch as an accepted push leaves it, for the Queue and for the agent. */
#pragma once

#include "app/branch/review.h"
#include "engine/workspace/push.h"

/* Appends what the agent is told. The draft is to be recorded once git has taken the push in, and
 * stays empty if the branch cannot be reviewed, which is then in the agent's log. */
bool push_review(Db *db, Arena *arena, const Workspace *workspace, const Push *push,
                 BranchDraft *draft, Buf *message, Error *error);
