/* The paths, hosts and names that something reached for, spelled so that one finds all below it. */
#pragma once

#include "engine/receipt/receipt.h"

/* Set `arena`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    Strings levels;  /* each target, and each folder or domain above one; none twice */
    Strings stopped; /* those that were blocked, held or refused */
    Map seen;
} Targets;

typedef enum { TARGET_NAME, TARGET_PATH, TARGET_HOST } TargetKind;

/* A relative path is in `folder`, if that is not NULL. An absolute one is a path of any kind. */
void targets_add(Targets *targets, const char *target, TargetKind kind, const char *folder,
                 bool stopped);

/* Those of its findings, refusals and changes. */
void targets_of_receipt(Targets *targets, const Receipt *receipt);

/* The levels that a person may mean: a host or a name, and a path as given and with no links. */
Strings targets_meant(Arena *arena, const char *text);

/* On one line and of a bounded length, as an index holds it. NULL gives NULL. */
const char *targets_spell(Arena *arena, const char *text);
