/* Reading and making folders. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <dirent.h>

#define AUTO_FOLDER CLEANUP(folder_close)
#define FOLDER_EACH(entry, folder) for (const struct dirent *entry; (entry = folder_next(folder));)

/* To list it, through no link. An owner leaves its time of last use as it is. */
DIR *folder_open_real(const char *path);

/* The next entry other than . and .., or NULL. A folder that could not be opened is NULL, and has
 * none. At the end of an open one errno is 0, unless the listing was cut short. */
const struct dirent *folder_next(DIR *folder);

/* Whether this errno, from opening a folder, means that nobody with our rights could list one
 * there. After any other, such as a lack of descriptors, its contents are unknown. */
bool folder_is_unreachable(int cause);

/* Accepts a NULL folder, and leaves one. errno is kept. */
void folder_close(DIR **folder);

/* The paths of those entries whose names a shell would match with the glob. */
Strings folder_matching(Arena *arena, const char *path, const char *glob);

/* Both follow links. */
bool folder_exists(const char *path);
bool folder_has(const char *folder, const char *name);

/* Makes the folder and its missing parents, mode 0700. On failure errno holds the cause too. */
bool folder_make(const char *path, Error *error);

/* Makes each missing folder of a path that has no `..`, from the open folder `top`, and follows no
 * link. Gives the last as O_PATH, or -1 and errno. */
int folder_make_beneath(int top, const char *path);

/* Opens it and locks it as flock does; or -1 and errno. Closing it ends the lock. */
int folder_lock(const char *path, int how);
