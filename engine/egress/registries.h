/* The registries that the user's own package tools are set to use. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"
#include "engine/policy/host.h"

typedef VEC(Host) HostVec;

typedef struct {
    Arena *arena; /* the caller sets these two */
    const char *home;
    HostVec configured;
    HostVec downloads;   /* those that no setting of the user's names, so never private */
    Strings environment; /* NAME=VALUE for the agent, so that its tools use the same */
} Registries;

/* Adds those of an ecosystem's list, such as "@npm". */
bool registries_add(Registries *found, const char *list, Error *error);
