/* The child's side of a start: the steps that turn a forked process into the caged program. */
#pragma once

#include "engine/sandbox/sandbox.h"

#include <linux/capability.h>

typedef struct {
    enum {
        STEP_LISTENING, /* the listener is attached */
        STEP_READY,     /* every wall stands and was probed; only the exec is left */
        STEP_FAILED,
    } news;
    int step;
    int cause; /* errno, or 0 where a probe got through */
} StepReport;

/* `channel` takes the reports, and closes when the program starts. */
_Noreturn void steps_take(const Sandbox *sandbox, pid_t launcher, int channel);

/* Words a failed step, and sets the sandbox's `failure` and `cause`. Returns false. */
bool steps_explain(Sandbox *sandbox, StepReport report, Error *error);

/* The probes that are refused before this program starts. */
Strings steps_probes(Sandbox *sandbox);

/* What root keeps under this plan, by their bits. */
uint32_t steps_capabilities(const Plan *plan);
/* Gives up all others. Sets errno on failure. */
bool steps_keep_capabilities(uint32_t kept);
