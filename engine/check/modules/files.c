#include "engine/check/modules/files.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

const char *module_files_join(Arena *arena, const char *folder, const char *name)
{
    const char *path = path_normal(arena, arena_printf(arena, "./%s/%s", folder, name));
    return text_equal(path, ".") ? "" : path;
}

/* An extension may have its platform before the suffix. */
bool module_files_is_importable(const char *suffix)
{
    return text_equal(suffix, ".py") || text_equal(suffix, ".pyc") || text_ends(suffix, ".so");
}

static bool list(ModuleFiles *files, const char *folder, Error *error)
{
    Arena *arena = files->arena;
    if (!map_add(arena, &files->listed, bytes_of(folder)))
        return true;
    const char *path = path_join(arena, files->root, folder);
    AUTO_FOLDER DIR *listing = opendir(path);
    if (!listing && folder_is_unreachable(errno))
        return true;
    FOLDER_EACH (entry, listing) {
        const char *suffix = strchrnul(entry->d_name, '.');
        if (suffix == entry->d_name || !module_files_is_importable(suffix) ||
            entry->d_type == DT_DIR ||
            (entry->d_type == DT_LNK && !folder_has(path, entry->d_name)))
            continue;
        const char *name = module_files_join(arena, folder, entry->d_name);
        void **slot = map_put(arena, &files->by_stem, (Bytes){name, strlen(name) - strlen(suffix)});
        if (!*slot)
            *slot = ARENA_NEW(arena, Strings);
        VEC_PUSH(arena, (Strings *)*slot, name);
    }
    return !errno || error_set(error, "cannot look for modules in %s: %m", path);
}

bool module_files_of(ModuleFiles *files, const char *stem, Strings *names, Error *error)
{
    Arena *arena = files->arena;
    const char *const stems[] = {stem, module_files_join(arena, stem, "__init__")};
    for (size_t at = 0; at < ARRAY_LEN(stems); at++) {
        if (!list(files, path_folder(arena, stems[at]), error))
            return false;
        const Strings *found = map_get(&files->by_stem, bytes_of(stems[at]));
        if (found)
            strings_add_all(arena, names, found);
    }
    strings_sort(names);
    return true;
}

bool module_files_read(const char *root, const char *name, Buf *bytes, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int handle = open(path_join(&arena, root, name), O_PATH | O_CLOEXEC);
    struct stat info;
    const char *real = handle >= 0 ? fd_real_path(&arena, handle) : NULL;
    if (!real || fstat(handle, &info) < 0)
        return error_set(error, "%m");
    if (!path_within(real, root))
        return error_set(error, "it is a link that leads out of the project");
    if (!S_ISREG(info.st_mode))
        return error_set(error, "it is not a regular file");
    return file_read(fd_path(&arena, handle), MODULE_LARGEST, bytes, error) ||
           error_set(error, "%m");
}
