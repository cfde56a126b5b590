/* Reviews that a person has sent back to an agent. They lie outside its cage, and outlast its runs.
 * It asks the supervisor for them, so nothing inside can write one. */
#pragma once

#include "app/feedback.h"
#include "engine/workspace/workspace.h"

/* What an agent is told while a message is unread. */
#define INBOX_NOTICE "a message from the reviewer waits; read it with `cagecheck agent inbox`"

/* The workspace of the agent whose work this receipt is about. */
bool inbox_addressee(Arena *arena, const Policy *policy, const Receipt *receipt,
                     Workspace *workspace);

/* As one message, and on record. It refuses one that says nothing, or holds a secret. */
bool inbox_send(Db *db, const Workspace *workspace, const Feedback *feedback, Error *error);

/* "Sent 2 comments to fix-login, which is running" */
const char *inbox_sent_words(Arena *arena, const Workspace *workspace, const Feedback *feedback);

/* Their files, oldest first. */
Strings inbox_list(Arena *arena, const Workspace *workspace, bool with_read);

bool inbox_read(const Strings *files, Buf *text, Error *error);

/* Records that the agent was given those that it had not been. */
bool inbox_mark_read(Db *db, const Workspace *workspace, const Strings *files, Error *error);

/* Until there is an unread one, or something happens on `connection`. */
bool inbox_wait(const Workspace *workspace, int connection, Error *error);

/* Removes the messages that quote this receipt. */
bool inbox_forget(const Receipt *receipt, Error *error);
