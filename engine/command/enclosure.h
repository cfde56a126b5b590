/* The tighter cage of an agent. The command reads only what is listed, has an environment of its
 * own, touches no outside process, and reaches the network only through whoever encloses it. */
#pragma once

#include "engine/base/vec.h"
#include "engine/policy/rules.h"
#include "engine/sandbox/plan.h"

/* Paths are absolute, with links resolved. */
typedef struct {
    const char *folder; /* where it starts */
    Strings writable;
    Strings readable;
    Strings closed;  /* under a readable path and still closed, unless a deeper one is listed */
    Strings secrets; /* the same, but their folders can be listed */
    Strings environment;
    StandIns stand_ins;

    /* The witness calls these two, so they must be quick. Either may be NULL. */
    void *context;
    /* Is lent the far end of a TCP connection that the command asked for. False refuses it. */
    bool (*connect)(void *context, int connection, const char *destination);
    /* Is told of each act on each target once. */
    void (*refused)(void *context, RuleId rule, const char *act, const char *target);
} Enclosure;
