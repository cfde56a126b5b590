/* Paths as text. Nothing here touches the file system. */
#pragma once

#include "engine/base/vec.h"

/* Without `.`, `x/..`, and doubled or last slashes. A relative path stays relative, may begin with
 * `..`, and is "." when nothing is left. */
char *path_normal(Arena *arena, const char *path);

/* `path` if it is absolute, else `folder/path`. */
char *path_join(Arena *arena, const char *folder, const char *path);

/* Whether `path` is `folder` or lies under it. Both are normal. */
bool path_within(const char *path, const char *folder);
bool path_within_any(const char *path, const Strings *folders);

/* The path as seen from `folder`: "." for that itself, and as it is if it lies outside. */
const char *path_from(const char *path, const char *folder);

/* Whether it matches one of these globs, which spaces part. A * matches slashes too. */
bool path_matches_any(const char *path, const char *globs);

/* The length of the longest of these folders that it lies within, or 0. */
size_t path_deepest(const char *path, const Strings *folders);

/* Whether a normal path begins with `..`. */
bool path_climbs(const char *path);

/* What follows the last slash. */
const char *path_base(const char *path);

/* What comes before the last slash; "/" or "." where that is nothing. */
char *path_folder(Arena *arena, const char *path);
