#include "engine/change/loss/caches.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

bool caches_is_file(const char *path)
{
    const char *name = path_base(path);
    return text_is_among(name, "Thumbs.db") ||
           text_is_among(text_or_empty(strrchr(name, '.')),
                         ".pyc .pyo .o .class .elc .tsbuildinfo .DS_Store .coverage .eslintcache "
                         ".stylelintcache");
}

bool caches_is_folder(const char *path, const char *real)
{
    return text_is_among(path_base(path),
                         "__pycache__ node_modules .cache .pytest_cache .mypy_cache .ruff_cache "
                         ".hypothesis .tox .nox .ipynb_checkpoints .gradle .ccache .sass-cache "
                         ".parcel-cache .next .nuxt .turbo") ||
           text_ends(path, ".egg-info") ||
           (real && (folder_has(real, "CACHEDIR.TAG") ||
                     (strstr(path_base(path), "env") && folder_has(real, "pyvenv.cfg"))));
}

bool caches_hold(Arena *arena, Map *known, const char *root, const char *path, bool is_folder)
{
    static bool answers[] = {false, true};
    if (!path_within(path, root) || text_equal(path, root))
        return false;
    const bool *answer = is_folder ? map_get(known, bytes_of(path)) : NULL;
    if (answer)
        return *answer;
    bool holds = caches_hold(arena, known, root, path_folder(arena, path), true) ||
                 (is_folder ? caches_is_folder(path, path) : caches_is_file(path));
    if (is_folder)
        *map_put(arena, known, bytes_of(path)) = &answers[holds];
    return holds;
}
