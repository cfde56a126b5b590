#include "engine/policy/own_files.h"

#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

static const char *add(Arena *arena, OwnFiles *guard, const char *path)
{
    const char *real = link_resolve_noting(arena, path, &guard->ways);
    VEC_PUSH(arena, &guard->own, real);
    return real;
}

OwnFiles own_files_make(Arena *arena, const Policy *policy)
{
    const Places *places = &policy->places;
    OwnFiles guard = {0};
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

bool own_files_holds(const OwnFiles *guard, const char *path)
{
    return path_within_any(path, &guard->own);
}

bool own_files_forbids_allowing(const OwnFiles *guard, const char *path)
{
    VEC_EACH (way, &guard->ways)
        if (path_within(*way, path))
            return true;
    return own_files_holds(guard, path);
}
