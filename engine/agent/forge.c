#include "engine/agent/forge.h"

#include "engine/base/text.h"

#include <string.h>

#define NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

const char *forge_repo_of(Arena *arena, const char *upstream)
{
    const char *path = upstream + strcspn(upstream, ":/");
    if (*path != ':' || text_starts(upstream, "file:"))
        return NULL;
    path = text_starts(path, "://") ? path + 3 + strcspn(path + 3, "/") : path + 1;
    path += *path == '/';
    size_t owner = strspn(path, NAME);
    if (!owner || path[owner] != '/')
        return NULL;
    size_t size = owner + 1 + strspn(path + owner + 1, NAME);
    if (path[size] && !text_equal(path + size, "/"))
        return NULL;
    char *repo = arena_copy(arena, path, size);
    if (text_ends(repo, ".git"))
        repo[size - strlen(".git")] = '\0';
    return repo[owner + 1] ? repo : NULL;
}
