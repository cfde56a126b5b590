/* The child's side of run_command: the steps that turn a forked process into the caged command. */
#pragma once

#include "engine/base/vec.h"
#include "engine/run/relay.h"
#include "engine/walls/landlock.h"
#include "engine/walls/setup.h"

#include <linux/capability.h>

/* What root keeps: its rights over files and its own processes, and none over the machine. */
enum {
    STEPS_CAPABILITIES = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER |
                         1 << CAP_FSETID | 1 << CAP_KILL | 1 << CAP_SETGID | 1 << CAP_SETUID |
                         1 << CAP_NET_BIND_SERVICE,
};

typedef struct {
    const char *const *argv, *const *envp;
    const Relay *relay;
    pid_t keeper;
    const char *folder; /* of an enclosure */

    const Ruleset *ruleset; /* NULL for no walls */
    unsigned filter;        /* as command_calls.h has it */
    Strings covered;        /* secrets that only a mount can hide */
    const char *decoy;      /* a file of this user's that the ruleset neither reads nor writes */
} Steps;

/* `channel` closes when the command starts. Never returns. */
_Noreturn void steps_take(const Steps *steps, int channel);

/* The probes that have been refused by then. */
Strings steps_probes(Arena *arena, const Steps *steps);

/* If it failed only for lack of a witness, why; else NULL. */
const char *steps_why_unwitnessed(SetupReport report);

/* Words the failure, and gives the exit status for it. */
int steps_explain(SetupReport report, const Steps *steps, Error *error);
