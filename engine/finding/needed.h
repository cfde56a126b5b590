/* The narrowest grant that would let code past a finding. */
#pragma once

#include "engine/finding/finding.h"
#include "engine/policy/grant.h"

/* False if no grant can. `start` is the working folder, and `text` the code with its arguments. */
bool needed_for(Arena *arena, const Finding *finding, const char *start, Bytes text, Grant *grant);

/* For HOST:PORT, without a usual port. False if that is no host. */
bool needed_for_host(Arena *arena, GrantKind kind, const char *target, Grant *grant);

/* The path that a finding is about, with links resolved; of one known in part, its folder. */
const char *needed_path(Arena *arena, const Finding *finding, const char *start);
