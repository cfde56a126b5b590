/* Whether an agent would run its hook in this folder, and whether the hook then answers. */
#pragma once

#include "app/hook_settings.h"

typedef struct {
    const HookAgent *agent;
    const char *file; /* the user's settings */
    bool installed;
    bool trusted;   /* and not switched off */
    bool answering; /* its entry's command passed a harmless call, and refused a careless one */
    Strings faults; /* a sentence or two each, with the way out */
} HookStatus;

/* It runs only the user's own entry, never a project's, and records nothing. */
HookStatus hook_status(Arena *arena, const HookAgent *agent);
