/* Whether a coding agent's tool call may go on. What it stops for a finding is recorded. */
#pragma once

#include "engine/base/buf.h"
#include "engine/lang/shell/scan/effects.h"
#include "engine/policy/policy.h"

#define AUTO_HOOK_RULING CLEANUP(hook_ruling_free)

typedef enum { HOOK_PASS, HOOK_HOLD, HOOK_REFUSE } HookOutcome;

/* The texts are masked, and hold no control character but the line end. */
typedef struct {
    HookOutcome outcome;
    Buf for_model; /* why not, and what to do next */
    Buf for_user;  /* why they are asked, for HOOK_HOLD */
} HookRuling;

/* A call that brings no finding opens no database. Free the ruling either way. */
bool hook_judge(Effects *effects, const Policy *policy, HookRuling *ruling, Error *error);

void hook_ruling_free(HookRuling *ruling);
