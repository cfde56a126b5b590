/* The narrowest grant that would let code past a finding. */
#pragma once

#include "engine/finding/finding.h"
#include "engine/policy/grant.h"

/* False if no grant can. `start` is the working folder, and `text` the code with its arguments. */
bool needed_for(Arena *arena, const Finding *finding, const char *start, Bytes text, Grant *grant);

/* For HOST:PORT, without a usual port. False if that is no host. */
bool needed_for_host(Arena *arena, GrantKind kind, const char *target, Grant *grant);

/* Whether it is about a host that only a run can name. */
bool needed_host_is_unknown(const Finding *finding);

/* For code that did not run and whose hosts the scan did not name: adds those of the URLs that are
 * written out in it, unless it has a host already or shows no way to use one. */
void needed_add_written_hosts(Arena *arena, const FindingList *findings, Bytes text,
                              GrantList *grants);

/* The path that a finding is about, with links resolved; of one known in part, its folder. */
const char *needed_path(Arena *arena, const Finding *finding, const char *start);
