/* Answers a rehearsal's calls from its tree. What leads outside goes on to the walls. */
#pragma once

#include "engine/policy/boundary.h"
#include "engine/shadow/place.h"

/* A sandbox's `view_context`. */
typedef struct {
    Shadow *shadow;
    /* Folders that are read-only and hold no link into the view, so that a look needs no lookup. */
    Strings plain;
    /* Is told, with the shadow's context, what a call would do outside. Returns as a Judge does. */
    int (*judge_outside)(void *context, Call *call, const char *path, Access access);
} ShadowView;

Answer view_answer(Call *call);
