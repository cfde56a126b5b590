#include "engine/cage/mirror.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MODULES = 2000 };

static bool has(const Map *set, const char *key)
{
    return map_get(set, bytes_of(key)) != NULL;
}

static void add(Witness *witness, Map *set, const char *key)
{
    *map_put(&witness->arena, set, arena_bytes(&witness->arena, bytes_of(key))) = witness;
}

bool mirror_holds(const Witness *witness, const char *path)
{
    return has(&witness->mirrored, path);
}

/* What the path stands for. NULL where nothing is to be shown: under what is closed, and in
 * __pycache__, whose bytecode need not be that of the source that a reviewer reads. */
static const char *original(Arena *arena, const Witness *witness, const char *path)
{
    const Project *project = witness->request->project;
    if (!project || !path_within(path, witness->scratch.work) ||
        witness->mirrored.len > PROJECT_MOST_FILES || strstr(path, "/__pycache__"))
        return NULL;
    const char *real =
        arena_printf(arena, "%s%s", project->root, path + strlen(witness->scratch.work));
    return path_within(real, witness->scratch.base) ||
                   project_is_closed(project, path_folder(arena, real))
               ? NULL
               : real;
}

/* None of these calls follows a link in the last place, or replaces what is there. */
static void place_in(Witness *witness, int folder, const char *path, const char *real,
                     const struct stat *info)
{
    const char *name = path_base(path);
    bool placed;
    if (S_ISDIR(info->st_mode))
        placed = mkdirat(folder, name, S_IRWXU) == 0;
    else if (project_is_closed(witness->request->project, real))
        placed = mknodat(folder, name, S_IFREG, 0) == 0;
    else
        placed = symlinkat(real, folder, name) == 0;
    if (placed)
        add(witness, &witness->mirrored, path);
}

void mirror_place(Witness *witness, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = mirror_holds(witness, path) ? NULL : original(&arena, witness, path);
    struct stat info;
    if (!real || text_equal(path, witness->scratch.work) || lstat(real, &info) < 0)
        return;
    AUTO_CLOSE int folder = scratch_open(&witness->scratch, path_folder(&arena, path));
    if (folder >= 0)
        place_in(witness, folder, path, real, &info);
}

void mirror_fill(Witness *witness, const char *folder)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = has(&witness->filled, folder) ? NULL : original(&arena, witness, folder);
    /* It was a folder when it was placed, and someone may have put a link there since. */
    int fd = real ? file_open_resolving(AT_FDCWD, real, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS)
                  : -1;
    AUTO_FOLDER DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    if (!listing) {
        fd_close(&fd);
        return;
    }
    add(witness, &witness->filled, folder);
    FOLDER_EACH (entry, listing)
        mirror_place(witness, path_join(&arena, folder, entry->d_name));
}

void mirror_note_listing(Witness *witness, const char *folder)
{
    const Project *project = witness->request->project;
    if (project && (has(&witness->filled, folder) || path_within(folder, project->root)) &&
        witness->listed.len < PROJECT_MOST_FILES && !has(&witness->listed, folder) &&
        access(folder, F_OK) == 0)
        add(witness, &witness->listed, folder);
}

bool mirror_was_listed(const Witness *witness, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    return has(&witness->listed, path_folder(&arena, path)) && lstat(path, &info) == 0;
}

void mirror_note_module(Witness *witness, const char *name)
{
    if (witness->modules.len < MOST_MODULES && !strings_contain(&witness->modules, name))
        VEC_PUSH(&witness->arena, &witness->modules, arena_strdup(&witness->arena, name));
}
