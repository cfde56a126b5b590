/* What tools make again by themselves. */
#pragma once

#include "engine/base/map.h"

/* Packages can be installed again, but what is written among them will run. */
typedef enum { CACHE_NONE, CACHE_PACKAGES, CACHE_PLAIN } CacheContent;

bool caches_is_file(const char *path);

/* By its name, or by a mark in the `real` folder, which may be NULL. */
CacheContent caches_of_folder(const char *path, const char *real);

/* The cache that it is, or lies in below `root`. `known` remembers the folders, and starts
 * empty. The path must outlast it. */
CacheContent caches_of(Arena *arena, Map *known, const char *root, const char *path,
                       bool is_folder);
