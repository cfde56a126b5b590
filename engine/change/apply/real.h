/* Calls on the user's real files. None follows a link, in any part of a path: the paths of a set
 * have none, so one that is there now was put in the way. Each sets errno on failure. */
#pragma once

#include "engine/base/arena.h"

#include <sys/stat.h>

/* O_PATH, of a file of any type. */
int real_open(const char *path);

bool real_look(const char *path, struct stat *info);

/* Whether this errno means that nothing of ours has that path. */
bool real_is_absent(int cause);

/* None of these replaces anything. */
bool real_move(const char *from, const char *to);
bool real_link(const char *from, const char *to);
bool real_make(const char *path, const struct stat *info, const char *link); /* empty and private */

/* A folder must be empty. True also if it is not there. */
bool real_remove(const char *path);

/* `handle` is from real_open. */
bool real_set_mode(int handle, mode_t mode);
bool real_set_times(int handle, const struct stat *info);

/* The path without the ending of one of SQLite's journals. */
const char *real_database_of(Arena *arena, const char *path);
