/* Lets git take in a push, and has it wait for a judgement before it changes any ref. Its hook is
 * this very program, which only carries the question to the process that started git. */
#pragma once

#include "engine/git/git.h"

#define GIT_HOOK_NAME "pre-receive"
#define LARGEST_PACK_TEXT "256 MB"

typedef enum {
    RECEPTION_NOT_STARTED,
    RECEPTION_EMPTY, /* the sender had nothing to push */
    RECEPTION_UNFIT, /* git itself would not have what was sent */
    RECEPTION_REFUSED,
    RECEPTION_ACCEPTED,
} Reception;

/* Returns whether the push is accepted. The sender is shown the message either way. */
typedef bool PushJudge(const char *quarantine, Bytes commands, void *context, Buf *message,
                       Error *error);

Reception git_receive(int connection, const char *git_dir, PushJudge *judge, void *context,
                      Error *error);

/* The program's main, where it is started under GIT_HOOK_NAME. */
int git_hook_main(void);

/* Replaces this process by a git that serves a fetch in bounded memory. Returns only on failure. */
bool git_serve_fetch(int connection, const char *git_dir, const char *version, Error *error);
