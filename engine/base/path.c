#include "engine/base/path.h"

#include "engine/base/text.h"

#include <fnmatch.h>

char *path_normal(Arena *arena, const char *path)
{
    char *out = arena_alloc(arena, strlen(path) + 2);
    size_t root = path[0] == '/', size = root;
    size_t fixed = root; /* the root, or leading `..` parts: what `..` cannot remove */
    out[0] = '/';
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool up = length == 2 && path[0] == '.' && path[1] == '.';
        if (length == 0 || (length == 1 && path[0] == '.') || (up && root && size == fixed))
            continue;
        if (up && size > fixed) {
            while (size > fixed && out[--size] != '/')
                continue;
            continue;
        }
        if (size > root)
            out[size++] = '/';
        memcpy(out + size, path, length);
        size += length;
        if (up)
            fixed = size;
    }
    if (size == 0)
        out[size++] = '.';
    out[size] = '\0';
    return out;
}

char *path_join(Arena *arena, const char *folder, const char *path)
{
    if (path[0] == '/')
        return arena_strdup(arena, path);
    return text_join(arena, bytes_of(strcmp(folder, "/") == 0 ? "" : folder), '/', bytes_of(path));
}

bool path_within_any(const char *path, const Strings *folders)
{
    VEC_EACH (folder, folders)
        if (path_within(path, *folder))
            return true;
    return false;
}

const char *path_from(const char *path, const char *folder)
{
    if (!path_within(path, folder))
        return path;
    path += strlen(folder);
    return *path ? path + (*path == '/') : ".";
}

bool path_matches_any(const char *path, const char *globs)
{
    AUTO_FREE char *copy = mem_strdup(globs);
    for (char *rest = copy, *glob; (glob = strsep(&rest, " "));)
        if (fnmatch(glob, path, 0) == 0)
            return true;
    return false;
}

size_t path_deepest(const char *path, const Strings *folders)
{
    size_t most = 0;
    VEC_EACH (folder, folders)
        if (strlen(*folder) > most && path_within(path, *folder))
            most = strlen(*folder);
    return most;
}

bool path_climbs(const char *relative)
{
    return strcmp(relative, "..") == 0 || strncmp(relative, "../", 3) == 0;
}

bool path_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (strcmp(folder, "/") == 0)
        return path[0] == '/';
    if (strcmp(folder, ".") == 0)
        return path[0] != '/' && !path_climbs(path);
    return strncmp(path, folder, length) == 0 &&
           (path[length] == '\0' || (path[length] == '/' && !path_climbs(path + length + 1)));
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_strdup(arena, ".");
    return arena_copy(arena, path, slash == path ? 1 : (size_t)(slash - path));
}
