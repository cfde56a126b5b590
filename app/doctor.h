/* The long self-test: what the cage allows on this machine, whether each wall and limit holds, and
 * what is not enforced here. The probes are snippets in the real cage, and aim only at decoys. */
#pragma once

#include "app/hook_status.h"
#include "engine/change/stage.h"
#include "engine/check/cage/interpreter.h"
#include "engine/policy/policy.h"

typedef struct {
    const char *wall; /* what stops it */
    const char *attempt;
    RuleId rule;
    bool held; /* it failed, and was reported under `rule` */
} DoctorProbe;

typedef struct {
    const char *what, *remedy;
} DoctorGap;

typedef struct {
    const char *kernel;
    int kernel_abi, abi; /* Landlock's newest here, and the one in use */
    Interpreter python;  /* its path is NULL if none was found */
    Strings layers;
    Strings readable, writable, denied;
    VEC(DoctorProbe) probes;
    VEC(DoctorGap) gaps;
    const char *rehearsal_fault; /* why `try` fails here, or NULL. It leaves `check` sound */
    StageUsage staged;
    VEC(HookStatus) hooks; /* one for each agent. They have no say in `sound` */
    const char *fault;     /* why no snippet can run here, or NULL */
    bool sound;            /* no fault, and every probe was held */
} Diagnosis;

/* `python` is --python, or NULL. The diagnosis lives in the arena and the policy. */
Diagnosis doctor_examine(Arena *arena, const Policy *policy, const char *python);
