/* What a set of changes leaves that acts after it is applied, and secrets that it gives other
 * names. */
#pragma once

#include "engine/change/loss/future.h"
#include "engine/finding/finding.h"

#define PERSISTENCE_OBEYED "is run or obeyed by another program later, outside any cage"

/* The other names under which real files are obeyed, as when a dotfile is a link. Set `arena`. */
typedef struct {
    Arena *arena;
    Map names;                          /* by the path that each leads to */
    Map linked, searched, repositories; /* folders that were looked at */
} Aliases;

/* Adds `runs_later` and `secret_path_read` for one of the future's changes, and for all that a
 * renamed folder takes along. Gives the words of the first, in the findings' arena; or NULL. */
const char *persistence_judge(const Future *future, const Strings *folders, const Change *change,
                              Aliases *aliases, Findings *findings);
