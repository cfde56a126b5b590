/* The real folders as they will be once some changes are applied. With none, they are as now. Paths
 * are absolute and normal, and no link is followed. */
#pragma once

#include "engine/base/map.h"
#include "engine/change/changes.h"

/* `Future future = {arena}` has no changes. */
typedef struct {
    Arena *arena;
    Map placed, left; /* changes, by their paths after and before */
    Map folders;      /* each that has one of those paths under it */
} Future;

Future future_of(Arena *arena, const Changes *changes);

/* What will be there. A folder's `file` is the real one whose entries come along, or NULL. */
Content future_at(const Future *future, const char *path);
/* The trimmed text that a file will have. "" if it is not there, or is long. */
const char *future_text(const Future *future, const char *folder, const char *name);

/* What is there now, as the changes saw it. */
Content future_was(const Future *future, const char *path);

/* Where what lies at this path now will be. NULL if it is removed. */
const char *future_place(const Future *future, const char *path);

/* Whether a change names anything under this folder, before or after. */
bool future_alters(const Future *future, const char *folder);

/* Gets each entry, with the change that put it there or NULL. Returns whether to enter it. The path
 * and the content last until it returns. */
typedef bool FutureVisit(void *context, const char *path, Content content, const Change *change);
void future_walk(const Future *future, const char *folder, FutureVisit *visit, void *context);
