/* The user's sign-in to an agent by subscription. It stays in the agent's own file, outside the
 * cage, and is read from there at each use, since the user's other runs renew it too. */
#pragma once

#include "engine/base/json.h"
#include "engine/policy/known_agents.h"

typedef struct {
    const KnownAgent *agent;
    const char *path;
    json_t *file, *tokens;        /* the second lies in the first */
    const char *access, *refresh; /* the second may be NULL */
} SignIn;

#define AUTO_SIGN_IN CLEANUP(sign_in_free)

/* False if the user has none. Free it either way. */
bool sign_in_read(Arena *arena, const KnownAgent *agent, const Policy *policy, SignIn *sign_in);
void sign_in_free(SignIn *sign_in);

/* `field` is the form's `access` or `refresh`. */
const char *sign_in_placeholder(Arena *arena, const KnownAgent *agent, const char *field);

/* The file that the cage gets. The caller owns it. */
json_t *sign_in_for_cage(const SignIn *sign_in);

/* Saves the new tokens of OAuth's answer, since the old ones may be void now. Gives the answer for
 * the cage, which the caller owns; or NULL. */
json_t *sign_in_renew(SignIn *sign_in, json_t *answer, Error *error);
