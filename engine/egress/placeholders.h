/* What code gets in the place of the secrets that are granted to it. */
#pragma once

#include "engine/base/error.h"
#include "engine/policy/grant.h"

#define PLACEHOLDER_START "cagecheck-placeholder-"

typedef struct {
    const char *name, *value, *placeholder;
    const char *host; /* to which the value may go; or NULL for none */
} Placeholder;

typedef struct {
    const char *path;
    Bytes content;
    bool is_real; /* and else a .env file with placeholders */
} LentFile;

typedef struct {
    VEC(Placeholder) list;
    Strings variables; /* NAME=PLACEHOLDER, for its environment */
    VEC(LentFile) files;
    Strings in_files; /* the names of all that those set */
} Placeholders;

const char *placeholders_make(Arena *arena);

/* An agent's for this name. It is the same on each run, and tells nothing of the value. */
const char *placeholders_named(Arena *arena, const char *name);

/* Whether a setting's value is a secret, by its name or its looks. */
bool placeholders_is_secret(Arena *arena, const char *name, const char *value);

/* Reads the granted variables and files. The result holds their real values. */
bool placeholders_gather(Arena *arena, const GrantList *grants, Placeholders *all, Error *error);
