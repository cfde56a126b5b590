/* What tools make again by themselves. */
#pragma once

#include "engine/base/map.h"

bool caches_is_file(const char *path);

/* By its name, or by a mark in the `real` folder, which may be NULL. */
bool caches_is_folder(const char *path, const char *real);

/* Whether it is a cache or lies in one below `root`. `known` remembers the folders, and starts
 * empty. The path must outlast it. */
bool caches_hold(Arena *arena, Map *known, const char *root, const char *path, bool is_folder);
