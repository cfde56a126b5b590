/* CageCheck's own files, which no command may be allowed to change: not by their names, and not by
 * swapping a folder or a link on the way to them. */
#pragma once

#include "engine/policy/policy.h"

typedef struct {
    Strings own;  /* the policy and the database, with their folders, with links resolved */
    Strings ways; /* those, and every folder and link that leads to one */
} OwnFiles;

OwnFiles own_files_make(Arena *arena, const Policy *policy);

/* Paths are absolute, with links resolved. */
bool own_files_holds(const OwnFiles *guard, const char *path);
bool own_files_forbids_allowing(const OwnFiles *guard, const char *path);
