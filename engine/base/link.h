/* Where a path leads, also one that does not exist yet and could be made. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/vec.h"

/* As many as the kernel follows in one path. */
enum { MOST_LINKS = 40 };

/* The absolute, normal path with every link followed, a link to nothing included. */
const char *link_resolve(Arena *arena, const char *path);

/* The same, and adds each place on the way to `ways`. To replace one changes where it leads. */
const char *link_resolve_noting(Arena *arena, const char *path, Strings *ways);

/* The same where `read` says what each link holds, or gives NULL for what is none. */
typedef const char *LinkReader(const void *context, Arena *arena, const char *path);
const char *link_resolve_by(Arena *arena, const char *path, LinkReader *read, const void *context,
                            Strings *ways);

/* For a caller that walks a path by itself: "/a/b" becomes "/a", and "/a" becomes "". */
void link_step_back(Buf *path);
