#include "engine/change/loss/caches.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <sys/param.h>

bool caches_is_file(const char *path)
{
    const char *name = path_base(path);
    return text_is_among(name, "Thumbs.db") ||
           text_is_among(text_or_empty(strrchr(name, '.')),
                         ".pyc .pyo .o .class .elc .tsbuildinfo .DS_Store .coverage .eslintcache "
                         ".stylelintcache");
}

CacheContent caches_of_folder(const char *path, const char *real)
{
    const char *name = path_base(path);
    if (text_is_among(name, "node_modules .tox .nox") ||
        (real && strstr(name, "env") && folder_has(real, "pyvenv.cfg")))
        return CACHE_PACKAGES;
    return text_is_among(name,
                         "__pycache__ .cache .pytest_cache .mypy_cache .ruff_cache .hypothesis "
                         ".ipynb_checkpoints .gradle .ccache .sass-cache .parcel-cache .next "
                         ".nuxt .turbo") ||
                   text_ends(path, ".egg-info") || (real && folder_has(real, "CACHEDIR.TAG"))
               ? CACHE_PLAIN
               : CACHE_NONE;
}

CacheContent caches_of(Arena *arena, Map *known, const char *root, const char *path, bool is_folder)
{
    static CacheContent answers[] = {CACHE_NONE, CACHE_PACKAGES, CACHE_PLAIN};
    if (!path_within(path, root) || text_equal(path, root))
        return CACHE_NONE;
    const CacheContent *answer = is_folder ? map_get(known, bytes_of(path)) : NULL;
    if (answer)
        return *answer;
    CacheContent above = caches_of(arena, known, root, path_folder(arena, path), true);
    CacheContent own = is_folder              ? caches_of_folder(path, path)
                       : caches_is_file(path) ? CACHE_PLAIN
                                              : CACHE_NONE;
    if (is_folder)
        *map_put(arena, known, bytes_of(path)) = &answers[MAX(above, own)];
    return MAX(above, own);
}
