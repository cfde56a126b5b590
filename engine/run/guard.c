#include "engine/run/guard.h"

#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

static const char *add(Arena *arena, Guard *guard, const char *path)
{
    const char *real = link_resolve_noting(arena, path, &guard->ways);
    VEC_PUSH(arena, &guard->own, real);
    return real;
}

Guard guard_make(Arena *arena, const Policy *policy)
{
    const Places *places = &policy->places;
    Guard guard = {0};
    add(arena, &guard, places->config);
    add(arena, &guard, places->data);
    Strings database = places_database_files(arena, add(arena, &guard, places->database));
    strings_add_all(arena, &guard.own, &database);
    if (policy->path)
        add(arena, &guard, policy->path);
    /* A named policy may be a link into a folder of dotfiles. */
    AUTO_FOLDER DIR *folder = opendir(places->config);
    FOLDER_EACH (entry, folder)
        if (text_ends(entry->d_name, ".ini"))
            add(arena, &guard, path_join(arena, places->config, entry->d_name));
    return guard;
}

bool guard_holds(const Guard *guard, const char *path)
{
    return path_within_any(path, &guard->own);
}

bool guard_forbids_allowing(const Guard *guard, const char *path)
{
    VEC_EACH (way, &guard->ways)
        if (path_within(*way, path))
            return true;
    return guard_holds(guard, path);
}
