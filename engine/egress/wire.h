/* What the supervisor and the proxy say to each other. A message is a row of words, each ended by a
 * NUL, since a path or a URL need not be UTF-8.
 *
 * The set-up is the proxy's standard input. The rest crosses a SOCK_SEQPACKET channel: first
 * WIRE_READY and the agent's variables, or WIRE_FAILED and why; then events one way, and the other
 * way destinations, each with its connection. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/vec.h"

#define WIRE_READY "ready"
#define WIRE_FAILED "failed"

enum { WIRE_CHANNEL = 3, WIRE_MESSAGE_LIMIT = 64 * 1024 };

enum {
    SETUP_POLICY_TEXT,
    SETUP_POLICY_PATH,
    SETUP_FOLDER,
    SETUP_REPO,
    SETUP_UPSTREAM,
    SETUP_BRANCH,
    SETUP_WORDS,
};

enum { REFUSAL_RULE, REFUSAL_ACT, REFUSAL_TARGET, REFUSAL_REASON, REFUSAL_WORDS };

/* NULL is written as an empty word. */
void wire_join(Buf *out, const char *const *words, size_t count);

/* `fd` goes along unless it is negative. `flags` are those of sendmsg. */
bool wire_send(int channel, const char *const *words, size_t count, int fd, int flags);

/* Waits for a message; no words mean that the other side is gone. `fd` may be NULL, and is set only
 * if a descriptor came. */
Strings wire_receive(int channel, Arena *arena, int *fd);
