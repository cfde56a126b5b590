/* What must differ in each known agent's settings for it to work in a cage: no sandbox of its own,
 * no helper that fetches a key, no calls home, and no question that the user has answered outside.
 */
#pragma once

#include "engine/base/json.h"
#include "engine/egress/vault.h"
#include "engine/policy/known_agents.h"
#include "engine/workspace/workspace.h"

typedef enum { SIGNED_OUT, SIGNED_IN_BY_KEY, SIGNED_IN_BY_SUBSCRIPTION } SignedIn;

/* Its main file, from the user's, which is scrubbed and may be empty. */
Bytes agent_settings_for_cage(Arena *arena, const KnownAgent *agent, const Workspace *workspace,
                              SignedIn signed_in, Bytes users);

/* Claude Code's .claude.json, from the user's own or NULL. */
Bytes agent_settings_claude_state(Arena *arena, const Vault *vault, const Workspace *workspace,
                                  json_t *users);
