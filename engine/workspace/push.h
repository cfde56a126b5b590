/* Judges a push by the refs and objects that were really sent, and carries it upstream. */
#pragma once

#include "engine/egress/event.h"
#include "engine/egress/vault.h"
#include "engine/workspace/origin_copy.h"

typedef struct {
    AgentEvent event;
    const char *way_out; /* of a refusal */
    const char *before;  /* the branch's commit until now; NULL if it is new */
    const char *after;
    GitCall call; /* sees the pushed objects */
} Push;

/* `commands` is a pre-receive hook's input, and `quarantine` the folder of the objects that came
 * with it. The caller has the copy's turn. Unless the event is a refusal, upstream has the commit.
 */
Push push_carry(Arena *arena, const OriginCopy *copy, const Vault *vault, const char *quarantine,
                Bytes commands);

/* For words of the agent's or of a server's: those, or a note in their place if they hold a secret.
 */
const char *push_quote(Arena *arena, const Vault *vault, const char *words);
