/* Hands the Python findings that an accepted push brings in to the reviewer. */
#pragma once

#include "db/db.h"
#include "engine/workspace/push.h"

/* Each file with a new finding gets a receipt, so that a hold reaches the Queue and a block History
 * and the agent's log. Appends what the agent is told. */
bool push_review(Db *db, const Workspace *workspace, const Push *push, Buf *message, Error *error);
